//! Modules of several releases in one program, on a driver that has only some of their functions.

use cudabind_core::{Error, Release};
use cudabind_driver::{v11_8, v13_0, v13_4};
use cudabind_tests_support::{Child, Controls, DRIVER, StandIn, isolated};

fn driver(child: Child) -> Child {
    child.stand_in(&StandIn::new(DRIVER, "12.4", include_str!("../c/driver.c")))
}

#[test]
fn a_handle_passes_between_releases_and_no_version_is_asked_for() {
    isolated(driver, || {
        let library = Controls::of(DRIVER);
        let stream = v11_8::stream_create(0).unwrap();
        assert_eq!(v13_4::stream_synchronize(&stream), Ok(()));
        let moved: v13_0::OwnedStream = stream;
        drop(moved);
        assert_eq!((library.get("destroyed"), library.get("version_calls")), (1, 0));
    });
}

#[test]
fn a_missing_function_names_itself_its_release_and_the_version_loaded() {
    isolated(driver, || {
        let error = v13_0::logs_current(0).unwrap_err();
        let Error::NoFunction { function, .. } = error else { panic!("{error}") };
        assert_eq!((function.name(), function.since()), ("cuLogsCurrent", Release::new(12, 9)));
        assert_eq!(
            error.to_string(),
            "cuLogsCurrent is missing from the loaded CUDA driver library (version 12.4): \
             it came with CUDA 12.9, so a newer library is needed"
        );
        assert_eq!(v13_0::require("cuLogsCurrent"), Err(error));
        assert!(!v13_0::is_available("cuLogsCurrent") && v13_0::is_available("cuStreamDestroy"));

        let dropped = v11_8::device_get_count().unwrap_err().to_string();
        assert!(
            dropped.ends_with("11.8 or earlier, so this build has dropped it or leaves it out"),
            "{dropped}"
        );
        assert_eq!(Controls::of(DRIVER).get("version_calls"), 1);
    });
}
