//! A call that finds no library says so, even if another thread loads one before the call returns.

use std::sync::Barrier;
use std::sync::mpsc::channel;
use std::{ptr, thread};

use cudabind_core::__private::Symbol;
use cudabind_core::Error;
use cudabind_driver::v13_0 as cu;
use cudabind_tests_support::{Child, DRIVER, isolated};

use crate::{driver, here};

fn with_a_driver_to_load_later(child: Child) -> Child {
    child.copy("later.so", driver().build()).env_path(DRIVER.variable(), "absent.so")
}

fn symbol(name: &'static str) -> &'static Symbol {
    Box::leak(Box::new(Symbol::new(ptr::null_mut(), cu::library(), name, 11, 8)))
}

/// Takes a wrapper's two steps, the call and the question after it, with the load between them.
#[test]
fn a_load_between_a_call_and_its_check_does_not_change_the_answer() {
    for has_status in [true, false] {
        isolated(with_a_driver_to_load_later, || {
            let symbol = symbol("cuInit");
            assert!(symbol.bind().is_null());
            let other = thread::spawn(|| {
                cu::load_from(here("later.so")).unwrap();
                assert!(!symbol.bind().is_null());
                assert_eq!(symbol.check(), Ok(()));
                assert_eq!(symbol.error(303, 0).status(), Some(303), "the library's own status");
            });
            other.join().unwrap();
            let error = if has_status { symbol.error(303, 0) } else { symbol.check().unwrap_err() };
            assert!(matches!(error, Error::NoLibrary(_)), "{error}");

            assert_eq!(symbol.bind(), symbol.address(), "the next call patches the slot");
            assert_eq!(symbol.check(), Ok(()));
        });
    }
}

/// A raw call asks nothing afterwards, so its miss is still there at the thread's next call.
#[test]
fn a_raw_call_that_missed_does_not_spoil_later_calls() {
    isolated(with_a_driver_to_load_later, || {
        let symbol = symbol("cuInit");
        let ((missed, wait_for_miss), (loaded, wait_for_load)) = (channel(), channel());
        let other = thread::spawn(move || {
            assert!(symbol.bind().is_null());
            missed.send(()).unwrap();
            wait_for_load.recv().unwrap();
            assert_eq!(symbol.bound(), symbol.address());
            assert_eq!(symbol.check(), Ok(()));
        });
        wait_for_miss.recv().unwrap();
        cu::load_from(here("later.so")).unwrap();
        assert_eq!(symbol.resolve(), Ok(()));
        loaded.send(()).unwrap();
        other.join().unwrap();
        assert!(!symbol.address().is_null());
    });
}

#[test]
fn wrappers_that_race_a_load_give_no_library_or_success() {
    for _ in 0..20 {
        isolated(with_a_driver_to_load_later, || {
            let start = Barrier::new(9);
            thread::scope(|scope| {
                for _ in 0..8 {
                    scope.spawn(|| {
                        let mut result = cu::device_get_count();
                        start.wait();
                        while let Err(Error::NoLibrary(_)) = result {
                            result = cu::device_get_count();
                        }
                        assert_eq!(result, Ok(3));
                    });
                }
                start.wait();
                // A panic would wait for ever for the other threads.
                if let Err(error) = cu::load_from(here("later.so")) {
                    eprintln!("{error}");
                    std::process::exit(1);
                }
            });
        });
    }
}
