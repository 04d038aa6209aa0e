//! Threads that are at work in a toolkit library when another ends the process.

use std::ffi::c_int;
use std::thread;

use cudabind_core::{Error, Result};
use cudabind_runtime::v13_0 as cuda;
use cudabind_tests_support::{Child, Controls, RUNTIME, isolated};

const DESTROYED: &str = "the library was destroyed";

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

fn with_runtime(child: Child) -> Child {
    child.stand_in(&super::stand_in(RUNTIME, "13.0", include_str!("../../c/unruly/runtime.c")))
}

/// Leaves a thread that repeats `call` until the end, and returns once it is in the library.
fn leave_at_work(name: &'static str, call: fn() -> Result<()>) {
    let library = Controls::of(RUNTIME);
    let before = library.get("begun");
    thread::spawn(move || {
        let error = std::iter::repeat_with(call).find_map(Result::err).unwrap();
        assert!(matches!(error, Error::Exiting { .. }), "{error}");
        println!("{name}: {error}");
    });
    while library.get("begun") == before {
        thread::yield_now();
    }
}

#[test]
fn other_threads_get_an_error_before_the_library_is_destroyed() {
    isolated(
        |child| {
            let child = with_runtime(child).prints(DESTROYED);
            let child =
                child.prints("counts: cudaGetDeviceCount was not called: the process is exiting");
            child.prints("names: cudaGetErrorName was not called").prints("streams: cudaStream")
        },
        || {
            drop(cuda::stream_create().unwrap());
            leave_at_work("counts", || cuda::get_device_count().map(|count| assert_eq!(count, 3)));
            leave_at_work("names", || {
                cuda::get_error_name(cuda::sys::cudaSuccess).map(|name| assert_eq!(name, c"named"))
            });
            leave_at_work("streams", || cuda::stream_create()?.close());
        },
    );
}

#[test]
fn the_exit_waits_for_a_handle_that_is_being_made() {
    isolated(
        |child| with_runtime(child).prints(DESTROYED),
        || {
            drop(cuda::stream_create().unwrap());
            // That is longer than the exit waits for a thread that is only busy.
            Controls::of(RUNTIME).set("sleep_ms", 230);
            leave_at_work("streams", || cuda::stream_create().map(drop));
        },
    );
}

#[test]
fn any_thread_may_exit_during_the_call_that_registers_a_destructor() {
    let test = || {
        isolated(
            |child| with_runtime(child).prints(DESTROYED),
            || {
                Controls::of(RUNTIME).set("sleep_ms", 30);
                leave_at_work("streams", || cuda::stream_create().map(drop));
            },
        );
    };
    // `isolated` knows the test by its thread's name.
    let other = thread::Builder::new().name(thread::current().name().unwrap().to_owned());
    other.spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_call_that_never_ends_does_not_keep_the_process_or_change_its_status() {
    isolated(with_runtime, || {
        drop(cuda::stream_create().unwrap());
        Controls::of(RUNTIME).set("sleep_ms", 1_000_000);
        leave_at_work("streams", || cuda::stream_create().map(drop));
    });
}

#[test]
fn another_thread_opens_no_library_once_the_exit_has_begun() {
    extern "C" fn at_exit() {
        let refusal = thread::spawn(|| cudabind_nvrtc::v13_0::load().unwrap_err()).join().unwrap();
        println!("at exit: {refusal}");
    }
    isolated(
        |child| with_runtime(child).prints("NVRTC library was not loaded: the process is exiting"),
        || {
            assert_eq!(atexit(at_exit), 0);
            cuda::get_device_count().unwrap();
        },
    );
}

#[test]
fn the_thread_that_exits_may_go_on_calling() {
    extern "C" fn at_exit() {
        let name = cuda::get_error_name(cuda::sys::cudaSuccess);
        println!("at exit: {:?}, {name:?}", cuda::get_device_count());
    }
    isolated(
        |child| with_runtime(child).prints("at exit: Ok(3), Ok(\"named\")"),
        || {
            cuda::get_device_count().unwrap();
            assert_eq!(atexit(at_exit), 0);
            // A first call puts the handler that closes the slots before that one.
            drop(cuda::stream_create().unwrap());
        },
    );
}
