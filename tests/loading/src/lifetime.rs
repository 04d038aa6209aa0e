//! A library is loaded once, by the first call, and stays until the process has gone.

use std::ffi::c_int;
use std::sync::Barrier;
use std::{fs, thread};

use cudabind_driver::v13_0::{self as cu, sys};
use cudabind_tests_support::{Controls, DRIVER, isolated};

use crate::driver;

fn device(ordinal: c_int) -> c_int {
    let mut device = 0;
    // SAFETY: the pointer is to a device.
    assert_eq!(unsafe { sys::cuDeviceGet(&mut device, ordinal) }, sys::CUDA_SUCCESS);
    device
}

fn device_count() -> c_int {
    let mut count = 0;
    // SAFETY: the pointer is to an `int`.
    assert_eq!(unsafe { sys::cuDeviceGetCount(&mut count) }, sys::CUDA_SUCCESS);
    count
}

#[test]
fn loading_is_lazy_and_initialises_nothing() {
    let mapped = || fs::read_to_string("/proc/self/maps").unwrap().contains("libcuda.so");
    isolated(
        |child| child.stand_in(&driver()).valgrind(),
        || {
            assert!(cu::library().loaded().is_none() && !mapped());
            assert!(cu::is_available("cuInit") && mapped());
            assert_eq!(cu::library().version().unwrap().to_string(), "12.8");
            assert_eq!(Controls::of(DRIVER).get("initialisations"), 0);
        },
    );
}

#[test]
fn racing_first_calls_share_one_load() {
    for _ in 0..5 {
        isolated(
            |child| {
                let child = child.copy("lib/libcuda.so.1", driver().define("SLOW").build());
                child.env_path("LD_LIBRARY_PATH", "lib")
            },
            || {
                let start = &Barrier::new(64);
                thread::scope(|scope| {
                    for number in 0..64 {
                        scope.spawn(move || {
                            start.wait();
                            for turn in number..number + 20 {
                                match turn % 2 {
                                    0 => assert_eq!(device(turn), turn + 100),
                                    _ => assert_eq!(device_count(), 3),
                                }
                            }
                        });
                    }
                });
                assert_eq!(Controls::open(crate::here("lib/libcuda.so.1")).get("loads"), 1);
            },
        );
    }
}

#[test]
fn calls_work_while_the_process_exits() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    // Registered before the load, so it runs after anything that the load might register.
    extern "C" fn at_exit() {
        println!("at exit: {} and, on its first call, {}", device_count(), device(1));
    }
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            println!("in a destructor: {}", device_count());
        }
    }
    thread_local!(static GUARD: Guard = const { Guard });
    isolated(
        |child| {
            let child = child.stand_in(&driver()).prints("in a destructor: 3");
            child.prints("at exit: 3 and, on its first call, 101")
        },
        || {
            assert_eq!(atexit(at_exit), 0);
            GUARD.with(|_| assert_eq!(device_count(), 3));
        },
    );
}
