//! Files that are found and must not be used: stubs, the working directory's, another major's.

use std::os::unix::fs::symlink;

use cudabind_core::{Error, Source};
use cudabind_driver::v13_0 as cu;
use cudabind_runtime::{v12_8, v13_0};
use cudabind_tests_support::{Controls, DRIVER, RUNTIME, isolated};

use crate::{
    assert_loaded, assert_says, driver, failure, forbidden_driver, here, host_interferes, runtime,
};

#[test]
fn a_stub_before_the_real_driver_is_passed_over() {
    // As toolkits ship it, and with the link that container images add to it.
    for linked in [false, true] {
        isolated(
            |child| {
                let path = format!("{0}/stubs:{0}/real", child.folder().display());
                let child = child.copy("stubs/libcuda.so", forbidden_driver());
                if linked {
                    symlink("libcuda.so", child.folder().join("stubs/libcuda.so.1")).unwrap();
                }
                child.copy("real/libcuda.so.1", driver().build()).env("LD_LIBRARY_PATH", path)
            },
            || {
                cu::load().unwrap();
                assert_loaded(cu::library(), Source::System, "real/libcuda.so.1");
            },
        );
    }
}

#[test]
fn a_stub_in_the_process_is_passed_over() {
    isolated(
        |child| {
            let child = child.copy("stubs/libcuda.so", driver().build());
            child.copy("real/libcuda.so.1", driver().build()).env_path("LD_LIBRARY_PATH", "real")
        },
        || {
            Controls::open(here("stubs/libcuda.so"));
            cu::load().unwrap();
            assert_loaded(cu::library(), Source::System, "real/libcuda.so.1");
        },
    );
}

#[test]
fn a_stub_is_refused_even_by_name() {
    isolated(
        |child| child.copy("stubs/libcuda.so", forbidden_driver()),
        || assert_says(failure(cu::load_from(here("stubs/libcuda.so"))), &["a toolkit stub"]),
    );
}

#[test]
fn the_working_directory_is_never_searched() {
    let cases = [
        ("libcuda.so.1", "UNRELATED", ""),
        ("libcuda.so.1", "LD_LIBRARY_PATH", "/nowhere:"),
        ("libcuda.so.1", "LD_LIBRARY_PATH", "."),
        ("lib/libcuda.so.1", "LD_LIBRARY_PATH", "lib"),
        ("glibc-hwcaps/x86-64-v2/libcuda.so.1", "LD_LIBRARY_PATH", ":"),
        ("tls/libcuda.so.1", "LD_LIBRARY_PATH", ":"),
        ("libcuda.so.1", DRIVER.variable(), "libcuda.so.1"),
        ("libcuda.so.1", DRIVER.variable(), "./libcuda.so.1"),
    ];
    for (file, variable, value) in cases {
        isolated(
            |child| child.copy(file, forbidden_driver()).env(variable, value),
            || {
                let result = cu::load();
                if !host_interferes(cu::library()) && !value.is_empty() {
                    assert_says(failure(result), &["refused"]);
                }
                assert!(cu::load_from("libcuda.so.1").is_err() || result.is_ok());
            },
        );
    }
}

/// The system loader keeps the `LD_LIBRARY_PATH` that the process started with.
#[test]
fn unsetting_the_library_path_lifts_no_refusal() {
    let cases =
        [("libcuda.so.1", ":"), ("libcuda.so.1", "/nowhere:"), ("stubs/libcuda.so.1", "{}/stubs")];
    for (file, value) in cases {
        for real in [false, true] {
            isolated(
                |child| {
                    let value = if real { format!("{value}:{{}}/real") } else { value.to_owned() };
                    let value = value.replace("{}", child.folder().to_str().unwrap());
                    let child = child.copy("real/libcuda.so.1", driver().build());
                    child.copy(file, forbidden_driver()).env("LD_LIBRARY_PATH", value)
                },
                || {
                    // SAFETY: no other thread of the child uses the environment.
                    unsafe { std::env::remove_var("LD_LIBRARY_PATH") };
                    let result = cu::load();
                    if real {
                        assert_loaded(cu::library(), Source::System, "real/libcuda.so.1");
                    } else if !host_interferes(cu::library()) {
                        assert_says(failure(result), &["refused"]);
                    }
                },
            );
        }
    }
}

#[test]
fn a_copy_in_the_working_directory_does_not_hide_the_real_one() {
    isolated(
        |child| {
            let path = format!(":{}/real", child.folder().display());
            let child = child.copy("libcuda.so.1", forbidden_driver());
            child.copy("real/libcuda.so.1", driver().build()).env("LD_LIBRARY_PATH", path)
        },
        || {
            cu::load().unwrap();
            assert_loaded(cu::library(), Source::System, "real/libcuda.so.1");
        },
    );
}

fn assert_12_is_refused_and_13_serves() {
    let result = v12_8::load();
    if host_interferes(v12_8::library()) {
        return;
    }
    assert!(matches!(result, Err(Error::IncompatibleLibrary(_))), "{result:?}");
    assert_says(result.unwrap_err(), &["needs CUDA 12", "is CUDA 13", "v13_*"]);
    // SAFETY: the pointer is to an `int`.
    let status = unsafe { v12_8::sys::cudaRuntimeGetVersion(&mut 0) };
    assert_eq!(status, v12_8::sys::cudaErrorSharedObjectInitFailed);
    assert_eq!(v13_0::library().version().map(|version| version.number()), Some(13000));
}

#[test]
fn another_major_is_refused_naming_both() {
    isolated(
        |child| {
            let child = child.copy("lib/libcudart.so.13", runtime("13.0").build());
            child.env_path("LD_LIBRARY_PATH", "lib")
        },
        assert_12_is_refused_and_13_serves,
    );
    isolated(|child| child.stand_in(&runtime("13.0")), assert_12_is_refused_and_13_serves);
}

#[test]
fn another_major_is_refused_in_disguise() {
    isolated(
        |child| {
            let child = child.copy("lib/libcudart.so.13", runtime("13.0").build());
            symlink("libcudart.so.13", child.folder().join("lib/libcudart.so.12")).unwrap();
            child.env_path("LD_LIBRARY_PATH", "lib")
        },
        assert_12_is_refused_and_13_serves,
    );
    // Wheels that bundle a copy give it a soname of their own, so only its version tells.
    isolated(
        |child| child.env(RUNTIME.variable(), runtime("13.0").soname("libcudart-1a2b.so").build()),
        assert_12_is_refused_and_13_serves,
    );
}
