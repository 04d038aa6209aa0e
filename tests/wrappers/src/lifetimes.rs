//! Owned handles. The stand-ins allocate them, so valgrind sees a leak or a second destruction.

use std::panic::catch_unwind;

use cudabind_core::Result;
use cudabind_cufile::v13_0 as cufile;
use cudabind_driver::v13_0 as cu;
use cudabind_nvml::v13_0 as nvml;
use cudabind_runtime::v13_0 as cuda;
use cudabind_tests_support::{CUFILE, DRIVER, NVML, RUNTIME};

use crate::on;

/// One of each of the driver's main kinds of handle.
fn one_of_each() -> Vec<Result<Box<dyn std::fmt::Debug>>> {
    fn boxed(made: Result<impl std::fmt::Debug + 'static>) -> Result<Box<dyn std::fmt::Debug>> {
        made.map(|handle| Box::new(handle) as _)
    }
    // SAFETY: the stand-in follows no pointer but the image's.
    unsafe {
        vec![
            boxed(cu::event_create(0)),
            boxed(cu::stream_create(0)),
            boxed(cu::graph_create(0)),
            boxed(cu::graph_instantiate_with_flags(cu::Graph::from_raw(16 as _), 0)),
            boxed(cu::mem_pool_create(&Default::default())),
            boxed(cu::link_create(&[], &[])),
            boxed(cu::module_load_data_ex(b"\0", &[], &[])),
            boxed(cu::library_load_data(b"\0", &[], &[], &[], &[])),
        ]
    }
}

#[test]
fn a_handle_is_owned_only_after_success_and_destroyed_once() {
    on(DRIVER, |library| {
        library.set("status", 2);
        assert!(one_of_each().iter().all(Result::is_err));
        assert_eq!(library.get("destroyed"), 0);

        library.set("status", 0);
        let handles = one_of_each();
        assert!(handles.iter().all(Result::is_ok) && library.get("destroyed") == 0);
        drop(handles);
        assert_eq!(library.get("destroyed"), 8);
    });
    on(CUFILE, |library| {
        // SAFETY: the stand-in does not use the descriptor.
        let register = || unsafe { cufile::handle_register(3) };
        drop((register().unwrap(), cufile::batch_io_set_up(1).unwrap()));
        library.set("status", 5027);
        assert!(register().is_err());
        assert_eq!(library.get("destroyed"), 2);
    });
}

#[test]
fn a_failure_of_the_next_step_destroys_the_handle_once() {
    on(NVML, |library| {
        let subscribe = |mask| -> Result<_> {
            let set = nvml::system_event_set_create()?;
            nvml::system_register_events(&set, mask)?;
            Ok(set)
        };
        assert_eq!((subscribe(0).unwrap_err().status(), library.get("freed")), (Some(2), 1));
        library.set("status", 20);
        assert_eq!((subscribe(1).unwrap_err().status(), library.get("freed")), (Some(20), 1));
    });
}

#[test]
fn destroys_that_fail_while_a_panic_unwinds_do_not_abort() {
    on(DRIVER, |library| {
        let outcome = catch_unwind(|| {
            let _handles = one_of_each();
            cudabind_tests_support::Controls::of(DRIVER).set("status", 999);
            std::panic::resume_unwind(Box::new(()));
        });
        assert!(outcome.is_err());
        assert_eq!(library.get("destroyed"), 8);
    });
}

#[test]
fn closing_returns_the_error_and_raw_conversions_destroy_nothing() {
    on(NVML, |library| {
        let raw = nvml::event_set_create().unwrap().into_raw();
        // SAFETY: the handle is live, and has no other owner.
        let (borrowed, set) =
            unsafe { (nvml::EventSet::from_raw(raw), nvml::OwnedEventSet::from_raw(raw)) };
        assert_eq!((borrowed, library.get("freed")), (set.as_handle(), 0));

        let sample = nvml::gpm_sample_alloc().unwrap();
        library.set("status", 999);
        assert_eq!(set.close().unwrap_err().status(), Some(999));
        assert_eq!(nvml::gpm_sample_free(sample).unwrap_err().status(), Some(999));
        assert_eq!(library.get("freed"), 2);
    });
}

#[test]
fn a_handle_that_is_only_looked_up_is_never_destroyed() {
    on(DRIVER, |library| {
        let pool: cu::MemoryPool<'static> = cu::device_get_default_mem_pool(0).unwrap();
        assert!(!pool.as_raw().is_null() && library.get("destroyed") == 0);
    });
}

#[test]
fn the_runtime_s_streams_are_the_driver_s_and_cufile_s() {
    on(RUNTIME, |library| {
        let stream = cuda::stream_create().unwrap();
        let as_driver: cu::Stream<'_> = stream.as_handle();
        let as_cufile: cufile::Stream<'_> = as_driver;
        assert_eq!(cuda::stream_query(as_cufile), Ok(true));
        drop(stream);
        assert_eq!(library.get("destroyed"), 1);
    });
}
