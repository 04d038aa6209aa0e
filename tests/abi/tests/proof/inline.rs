//! The per-thread `cuGetProcAddress` is an inline function, which changes its flags on the way.

use cudabind_tests_abi::rust::Program;
use cudabind_tests_abi::scratch::Scratch;
use cudabind_tests_abi::{assert_none, output};
use cudabind_tests_support::DRIVER;
use cudabind_tests_support::StandIn;

/// The symbol returns the flags that it got, and `cuInit` calls it as a C program would.
const SOURCE: &str = "
    #define CUDA_API_PER_THREAD_DEFAULT_STREAM
    #include <cuda.h>
    #if CUDA_VERSION < 12000
    CUresult cuInit(unsigned flags) { return cuGetProcAddress(0, 0, 0, flags); }
    #undef cuGetProcAddress
    CUresult cuGetProcAddress(const char *a, void **b, int c, cuuint64_t flags) { return flags; }
    #else
    CUresult cuInit(unsigned flags) { return cuGetProcAddress(0, 0, 0, flags, 0); }
    #undef cuGetProcAddress_v2
    CUresult cuGetProcAddress_v2(const char *a, void **b, int c, cuuint64_t flags,
                                 CUdriverProcAddressQueryResult *d) { return flags; }
    #endif
";

#[test]
fn the_per_thread_lookup_passes_the_flags_that_c_does() {
    let releases = [("11.8", "v11_8", ""), ("13.0", "v13_0", "0 as _")];
    let program = |(_, module, status): (&str, &str, &str)| {
        let mut program = Program::default();
        program.code(&format!(
            "use cudabind_driver::{module}::sys::{{cuInit, per_thread::cuGetProcAddress}};
             fn main() {{ for flags in 0..8 {{ unsafe {{
                 let rust = cuGetProcAddress(0 as _, 0 as _, 0, flags as _, {status});
                 assert_eq!(rust, cuInit(flags));
                 print!(\"{{}}\", rust.0);
             }} }} }}"
        ));
        (format!("inline_{module}"), program)
    };
    let scratch = Scratch::new(&crate::root(), "inline", releases.map(program).into());
    assert_none(&scratch.build());
    for (release, module, _) in releases {
        let file = StandIn::new(DRIVER, release, SOURCE).build();
        let mut command = scratch.command(&format!("inline_{module}"));
        assert_eq!(output(command.env(DRIVER.variable(), file)), "21236567");
    }
}
