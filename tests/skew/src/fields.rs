//! NVML's field identifiers, which have three numberings.

use cudabind_core::{Release, Result};
use cudabind_nvml::{v12_0, v12_6, v12_8, v12_9, v13_0};
use cudabind_tests_support::{Controls, NVML, StandIn, isolated};

use crate::refused;

/// Runs `body` on a library with the numbers of `release`, which reports these versions.
#[track_caller]
fn on(release: &str, version: i32, driver: (i32, i32), body: impl FnOnce(Controls)) {
    isolated(
        |child| child.stand_in(&StandIn::new(NVML, release, include_str!("../c/nvml.c"))),
        || {
            let library = Controls::of(NVML);
            library.set("version", version);
            library.set("driver_major", driver.0);
            library.set("driver_minor", driver.1);
            body(library);
        },
    );
}

/// Each module's `ask`, and its numbers of the stand-in's metrics 1, 2 and so on.
macro_rules! modules {
    ($($ask:ident $metrics:ident $module:ident [$($field:ident)*];)*) => {$(
        const $metrics: &[u32] = &[
            $module::sys::NVML_FI_DEV_ECC_CURRENT,
            $module::sys::NVML_FI_DEV_IS_MIG_MODE_INDEPENDENT_MIG_QUERY_CAPABLE,
            $($module::sys::$field),*
        ];

        /// The value of each field, with 0 where it is not supported.
        fn $ask(ids: &[u32]) -> Result<Vec<u32>> {
            let entry = |&id| $module::sys::nvmlFieldValue_t { fieldId: id, ..Default::default() };
            let mut entries: Vec<_> = ids.iter().map(entry).collect();
            let outcome = $module::device_get_field_values($module::device_get_handle_by_index(0)?, &mut entries);
            assert!(entries.iter().map(|each| &each.fieldId).eq(ids), "the identifiers changed");
            // SAFETY: the stand-in sets this member, and the entries began zeroed.
            outcome.map(|()| entries.iter().map(|each| unsafe { each.value.uiVal }).collect())
        }
    )*};
}

modules! {
    ask_12_6 OF_12_6 v12_6 [];
    ask_12_8 OF_12_8 v12_8 [NVML_FI_PWR_SMOOTHING_ENABLED NVML_FI_PWR_SMOOTHING_ADMIN_OVERRIDE_RAMP_DOWN_HYST_VAL];
    ask_12_9 OF_12_9 v12_9 [NVML_FI_PWR_SMOOTHING_ENABLED NVML_FI_PWR_SMOOTHING_ADMIN_OVERRIDE_RAMP_DOWN_HYST_VAL NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN];
    ask_13_0 OF_13_0 v13_0 [NVML_FI_PWR_SMOOTHING_ENABLED NVML_FI_PWR_SMOOTHING_ADMIN_OVERRIDE_RAMP_DOWN_HYST_VAL NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN];
}

#[test]
fn every_module_gets_the_metric_that_it_asks_for() {
    for (headers, version, driver, last) in [
        ("12.8", 12080, (570, 86), 0),
        ("12.9", 12090, (575, 57), 5),
        ("13.0", 13000, (580, 82), 5),
        ("13.5", 13050, (620, 1), 5),
        // The first 13.0 drivers, and older ones under a forward-compatibility package.
        ("12.9", 13000, (580, 65), 5),
        ("12.9", 99000, (575, 57), 5),
        ("12.8", 12090, (570, 86), 0),
    ] {
        on(headers, version, driver, |library| {
            assert_eq!(ask_12_6(OF_12_6), Ok(vec![1, 2]));
            assert_eq!(ask_12_8(OF_12_8), Ok(vec![1, 2, 3, 4]));
            assert_eq!(ask_12_9(OF_12_9), Ok(vec![1, 2, 3, 4, last]));
            assert_eq!(ask_13_0(OF_13_0), Ok(vec![1, 2, 3, 4, last]));
            assert_eq!((library.get("version_calls"), library.get("driver_calls")), (1, 1));
        });
    }
}

#[test]
fn clearing_is_translated_and_a_failed_call_restores_the_identifiers() {
    on("13.0", 13000, (580, 178), |library| {
        let mut entries =
            [v12_9::sys::nvmlFieldValue_t { fieldId: OF_12_9[4], ..Default::default() }];
        let device = v12_9::device_get_handle_by_index(0).unwrap();
        assert_eq!(v12_9::device_clear_field_values(device, &mut entries), Ok(()));
        assert_eq!((library.get("cleared"), entries[0].fieldId), (5, OF_12_9[4]));

        library.set("status", 15);
        assert_eq!(ask_12_9(OF_12_9).unwrap_err().status(), Some(15));
    });
}

#[test]
fn an_identifier_without_a_number_in_the_library_is_refused() {
    on("12.6", 12060, (560, 35), |library| {
        assert_eq!(refused(ask_13_0(OF_13_0)), Some(Release::new(12, 6)));
        assert_eq!(library.get("field_calls"), 0);
        assert_eq!(ask_13_0(&OF_13_0[..2]), Ok(vec![1, 2]));
    });
}

#[test]
fn where_the_numbering_is_unknown_only_uncontested_identifiers_pass() {
    // Newer than all; between 12.6 and 12.8, which disagree; no version; no driver version.
    for (version, driver) in [(99000, 990), (12070, 565), (0, 580), (13000, 0)] {
        on("13.0", version, (driver, 100), |library| {
            assert_eq!(ask_12_9(&OF_12_9[..1]), Ok(vec![1]));
            assert_eq!(library.get("version_calls"), 0);
            assert_eq!([refused(ask_12_9(OF_12_9)), refused(ask_13_0(OF_13_0))], [None; 2]);
            assert_eq!(library.get("field_calls"), 1);
        });
    }
}

#[test]
fn a_field_whose_meaning_changed_is_refused_but_not_on_a_newer_library() {
    for (version, driver, module) in [(13000, 580, Some(Release::new(13, 0))), (99000, 990, None)] {
        on("13.0", version, (driver, 100), |_| {
            let device = v12_0::device_get_handle_by_index(0).unwrap();
            let named = refused(v12_0::device_get_vgpu_scheduler_state(device));
            assert!(named.is_some() && module.is_none_or(|module| named == Some(module)));
            assert_eq!(v13_0::device_get_vgpu_scheduler_state(device).unwrap().arrMode, 1);
        });
    }
}
