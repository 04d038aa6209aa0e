//! NVIDIA's own libraries from the wheels, which load and answer without a GPU.

use std::os::unix::fs::symlink;
use std::ptr::{null, null_mut};

use cudabind_core::{Error, Release};
use cudabind_nvrtc::v13_0::sys as nvrtc;
use cudabind_tests_support::{CUFILE, NVRTC, RUNTIME, StandIn, isolated, toolkit};

use crate::assert_says;

#[test]
fn three_runtimes_answer_in_one_process() {
    use cudabind_runtime::{v11_8, v12_8, v13_0};
    isolated(
        |child| {
            let folders = ["11.8", "12.8", "13.0"].map(|release| toolkit(release).join("lib"));
            child.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap())
        },
        || {
            // SAFETY: each pointer is to an `int`.
            let statuses = unsafe {
                [
                    v11_8::sys::cudaGetDeviceCount(&mut 0).0,
                    v12_8::sys::cudaGetDeviceCount(&mut 0).0,
                    v13_0::sys::cudaGetDeviceCount(&mut 0).0,
                ]
            };
            assert!(v11_8::library().loaded().unwrap().path().ends_with("libcudart.so.11.0"));
            assert_eq!(v12_8::library().version().unwrap().number(), 12080);
            assert_eq!(v13_0::library().version().unwrap().number(), 13000);
            if cudabind_driver::load().is_err() {
                assert_eq!(statuses, [v13_0::sys::cudaErrorInsufficientDriver.0; 3]);
            }
        },
    );
}

/// It reports no version without a driver, so its soname has to give it away.
#[test]
fn the_real_runtime_of_cuda_11_is_refused_by_later_modules() {
    isolated(
        |child| child.copy("renamed.so", RUNTIME.real("11.8")),
        || {
            let error = cudabind_runtime::v12_8::load_from("./renamed.so").unwrap_err();
            assert!(matches!(error, Error::IncompatibleLibrary(_)));
            assert_says(error, &["needs CUDA 12", "is CUDA 11"]);
            cudabind_runtime::v11_8::load_from("./renamed.so").unwrap();
        },
    );
}

#[test]
fn cufile_tells_its_version() {
    use cudabind_cufile::v12_8::{library, sys};
    for (release, number) in [(Release::new(12, 8), 1130), (Release::new(13, 0), 1150)] {
        isolated(
            |child| child.env(CUFILE.variable(), CUFILE.real(&release.to_string())),
            || {
                let mut version = 0;
                // SAFETY: the pointer is to an `int`.
                let status = unsafe { sys::cuFileGetVersion(&mut version) };
                assert_eq!((status.err, version), (sys::CU_FILE_SUCCESS, number));
                assert_eq!(library().version().unwrap().release(), Some(release));
            },
        );
    }
}

#[test]
fn builtins_are_found_beside_a_stand_in_for_nvrtc() {
    const SOURCE: &str = r#"
        #include <dlfcn.h>
        #include <nvrtc.h>
        nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
            void *builtins = dlopen("libnvrtc-builtins.so.13.0", RTLD_LAZY);
            return builtins ? NVRTC_SUCCESS : NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
        }
    "#;
    const BUILTINS: &str = "libnvrtc-builtins.so.13.0";
    for named in ["wheel/libnvrtc.so.13", "link.so"] {
        isolated(
            |child| {
                symlink("wheel/libnvrtc.so.13", child.folder().join("link.so")).unwrap();
                let builtins = StandIn::new(NVRTC, "13.0", "").soname(BUILTINS);
                let library = StandIn::new(NVRTC, "13.0", SOURCE).flag("-ldl");
                let child = child.copy(&format!("wheel/{BUILTINS}"), builtins.build());
                child
                    .copy("wheel/libnvrtc.so.13", library.build())
                    .env_path(NVRTC.variable(), named)
            },
            || {
                // SAFETY: the stand-in uses no argument.
                let status = unsafe { nvrtc::nvrtcCompileProgram(null_mut(), 0, null()) };
                assert_eq!(status, nvrtc::NVRTC_SUCCESS);
            },
        );
    }
}

/// The one test that needs a large wheel, so it uses a single release.
#[test]
fn the_real_nvrtc_compiles_a_kernel_from_outside_the_loaders_path() {
    isolated(
        |child| child.env(NVRTC.variable(), NVRTC.real("13.0")),
        // SAFETY: the strings end with a NUL, and the buffer has the size that NVRTC asked for.
        || unsafe {
            let source = c"extern \"C\" __global__ void twice(float *x) { x[threadIdx.x] *= 2; }";
            let (mut program, mut size, ok) = (null_mut(), 0, nvrtc::NVRTC_SUCCESS);
            let status =
                nvrtc::nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null());
            assert_eq!(status, ok);
            assert_eq!(nvrtc::nvrtcCompileProgram(program, 0, null()), ok);
            assert_eq!(nvrtc::nvrtcGetPTXSize(program, &mut size), ok);
            let mut ptx = vec![0u8; size];
            assert_eq!(nvrtc::nvrtcGetPTX(program, ptx.as_mut_ptr().cast()), ok);
            assert_says(String::from_utf8_lossy(&ptx), &[".entry twice"]);
            assert_eq!(nvrtc::nvrtcDestroyProgram(&mut program), ok);
        },
    );
}
