//! Each call reaches exactly the symbol, and the library, that its release's header names.

use std::ffi::{CStr, c_char};
use std::ptr::{null, null_mut};

use cudabind_core::{Error, Release};
use cudabind_driver::{v11_8, v12_8, v13_0};
use cudabind_tests_support::{Controls, DRIVER, Library, RUNTIME, isolated};

use crate::{assert_says, driver, runtime};

/// The symbol that the call which returned `status` reached.
#[track_caller]
fn reached(library: Library, status: impl Into<i64>) -> &'static str {
    assert_eq!(status.into(), 0);
    // SAFETY: `reached` points to one of the stand-in's string constants.
    let name =
        unsafe { CStr::from_ptr(*Controls::of(library).symbol::<*const *const c_char>("reached")) };
    name.to_str().unwrap()
}

#[test]
fn each_release_calls_the_version_that_its_header_names() {
    isolated(
        |child| child.stand_in(&driver()),
        // SAFETY: the stand-in uses no argument.
        || unsafe {
            let at = |status: v13_0::sys::CUresult| reached(DRIVER, status.0);
            assert_eq!(at(v11_8::sys::cuCtxCreate(null_mut(), 0, 0)), "cuCtxCreate_v2");
            assert_eq!(at(v13_0::sys::cuCtxCreate(null_mut(), null_mut(), 0, 0)), "cuCtxCreate_v4");
            assert_eq!(at(v12_8::sys::cuCtxCreate(null_mut(), 0, 0)), "cuCtxCreate_v2");
            assert_eq!(
                at(v12_8::sys::cuCtxCreate_v3(null_mut(), null_mut(), 0, 0, 0)),
                "cuCtxCreate_v3"
            );
            assert_eq!(
                at(v12_8::sys::cuCtxCreate_v4(null_mut(), null_mut(), 0, 0)),
                "cuCtxCreate_v4"
            );
        },
    );
}

#[test]
fn per_thread_calls_reach_their_own_symbols() {
    isolated(
        |child| child.stand_in(&driver()).stand_in(&runtime("13.0")),
        // SAFETY: the stand-ins use no argument.
        || unsafe {
            use cudabind_runtime::v13_0::sys as rt;
            use v13_0::sys::{self, per_thread};
            let at = |status: sys::CUresult| reached(DRIVER, status.0);
            let stream = null_mut();
            assert_eq!(at(sys::cuStreamSynchronize(stream)), "cuStreamSynchronize");
            assert_eq!(at(per_thread::cuStreamSynchronize(stream)), "cuStreamSynchronize_ptsz");
            assert_eq!(at(sys::cuMemcpyHtoD(0, null(), 0)), "cuMemcpyHtoD_v2");
            assert_eq!(at(per_thread::cuMemcpyHtoD(0, null(), 0)), "cuMemcpyHtoD_v2_ptds");
            let status = per_thread::cuMemcpyHtoDAsync(0, null(), 0, stream);
            assert_eq!(at(status), "cuMemcpyHtoDAsync_v2_ptsz");

            let at = |status: rt::cudaError_t| reached(RUNTIME, status.0);
            assert_eq!(at(rt::cudaStreamSynchronize(stream)), "cudaStreamSynchronize");
            assert_eq!(
                at(rt::per_thread::cudaStreamSynchronize(stream)),
                "cudaStreamSynchronize_ptsz"
            );
        },
    );
}

#[test]
fn a_missing_function_fails_alone() {
    isolated(
        |child| child.stand_in(&driver().define("WITHOUT_V4")),
        || {
            for _ in 0..2 {
                // SAFETY: the stand-in uses no argument.
                unsafe {
                    let status = v13_0::sys::cuCtxCreate(null_mut(), null_mut(), 0, 0);
                    assert_eq!(status, v13_0::sys::CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND);
                    assert_eq!(reached(DRIVER, v13_0::sys::cuInit(0).0), "cuInit");
                }
            }
            assert!(v12_8::is_available("cuCtxCreate") && !v13_0::is_available("cuCtxCreate"));
            assert!(v13_0::is_available("per_thread::cuMemcpyHtoD"));

            let error = v13_0::require("cuCtxCreate").unwrap_err();
            assert!(matches!(error, Error::NoFunction { .. }));
            assert_eq!(error.function().unwrap().since(), Release::new(12, 5));
            assert_says(error, &["cuCtxCreate_v4", "CUDA 12.5", "version 12.8"]);
            assert!(matches!(v13_0::require("cuCtxCreat"), Err(Error::UnknownName { .. })));
        },
    );
}

#[test]
fn each_major_reaches_its_own_runtime() {
    use cudabind_runtime::{v11_8, v12_8, v13_0};
    isolated(
        |mut child| {
            for release in ["11.8", "12.8", "13.0"] {
                let file = format!("lib/{}", RUNTIME.soname(release));
                child = child.copy(&file, runtime(release).build());
            }
            child.env_path("LD_LIBRARY_PATH", "lib")
        },
        || {
            let mut versions = [0; 3];
            for _ in 0..2 {
                // SAFETY: each pointer is to an `int`.
                unsafe {
                    assert_eq!(v12_8::sys::cudaRuntimeGetVersion(&mut versions[1]).0, 0);
                    assert_eq!(v13_0::sys::cudaRuntimeGetVersion(&mut versions[2]).0, 0);
                    assert_eq!(v11_8::sys::cudaRuntimeGetVersion(&mut versions[0]).0, 0);
                }
                assert_eq!(versions, [11080, 12080, 13000]);
            }
        },
    );
}
