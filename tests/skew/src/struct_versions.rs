//! A library that refuses the version of a module's struct.

use cudabind_nvml::{v12_4, v13_0};
use cudabind_tests_support::{Controls, NVML, StandIn, isolated};

/// Runs `body` on a library with the structs of 12.4, which reports these versions.
#[track_caller]
fn on(version: i32, driver: i32, body: impl FnOnce(Controls)) {
    let source = include_str!("../c/nvml_struct_versions.c");
    isolated(
        |child| child.stand_in(&StandIn::new(NVML, "12.4", source)),
        || {
            let library = Controls::of(NVML);
            library.set("version", version);
            library.set("driver_major", driver);
            body(library);
        },
    );
}

#[test]
fn the_error_names_a_module_that_works_and_no_call_asks_for_the_version() {
    // The second is the same driver under a forward-compatibility package.
    for version in [12040, 13000] {
        on(version, 550, |library| {
            let device = v13_0::device_get_handle_by_index(0).unwrap();
            let error = v13_0::device_get_gpu_fabric_info_v(device).unwrap_err();
            assert_eq!(v12_4::device_get_gpu_fabric_info_v(device).unwrap().cliqueId, 5);
            assert_eq!((error.status(), library.get("version_calls")), (Some(25), 0));
            assert!(error.to_string().ends_with("matches it best is v12_4"), "{error}");

            let other = v13_0::device_get_handle_by_index(1).unwrap_err();
            assert!(other.to_string().ends_with("NVML_ERROR_INVALID_ARGUMENT (2)"), "{other}");
        });
    }
}

#[test]
fn no_module_is_named_for_a_library_newer_than_all() {
    on(99000, 990, |_| {
        let device = v13_0::device_get_handle_by_index(0).unwrap();
        let error = v13_0::device_get_gpu_fabric_info_v(device).unwrap_err();
        assert!(error.to_string().contains("no module"), "{error}");
    });
}
