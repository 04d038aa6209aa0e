//! Every NVML module on the drivers of the 535 series, which report one release and differ.

use cudabind_core::{Error, Release};
use cudabind_nvml::{v12_0, v12_2, v13_0};
use cudabind_tests_support::{Controls, NVML, StandIn, isolated, update_headers};

use crate::refused;

/// A driver with the header that 12.2 is pinned to, or else that of `update`.
fn driver(number: &str, update: Option<&str>) -> StandIn {
    let stand_in = StandIn::new(NVML, "12.2", include_str!("../c/nvml_updates.c"))
        .define(&format!("DRIVER=\"{number}\""));
    let Some(update) = update else { return stand_in.define("ENTRY_BYTES=24") };
    let headers = update_headers("nvml", update);
    stand_in.define("ENTRY_BYTES=32").flag(&format!("-I{}", headers.display()))
}

/// Checks both forms of one list of one module.
macro_rules! check_list {
    ($module:ident, $count:ident, $first_pid:literal, $growing:ident, $into:ident) => {{
        use cudabind_nvml::$module as nvml;
        let fields = |it: &nvml::sys::nvmlProcessInfo_t| {
            (it.pid, it.usedGpuMemory, it.gpuInstanceId, it.computeInstanceId)
        };
        let wanted = (0..$count).map(|i| ($first_pid + i, (1 << 32) + u64::from(i), 7, 9));
        let (wanted, device): (Vec<_>, _) =
            (wanted.collect(), nvml::device_get_handle_by_index(0).unwrap());
        let list = nvml::$growing(device).unwrap();
        assert_eq!(list.iter().map(fields).collect::<Vec<_>>(), wanted, stringify!($module));
        // On the heap and of the exact length, so that valgrind sees any overrun.
        let mut buffer = vec![Default::default(); $count as usize];
        let list = nvml::$into(device, &mut buffer).unwrap();
        assert_eq!(list.iter().map(fields).collect::<Vec<_>>(), wanted, stringify!($module));
    }};
}

macro_rules! check_modules {
    ($count:ident, $($module:ident)*) => {$(
        check_list!($module, $count, 1000, device_get_compute_running_processes, device_get_compute_running_processes_into);
        check_list!($module, $count, 2000, device_get_graphics_running_processes, device_get_graphics_running_processes_into);
        check_list!($module, $count, 3000, device_get_mps_compute_running_processes, device_get_mps_compute_running_processes_into);
    )*};
}

#[track_caller]
fn every_module_gets_the_right_lists(stand_in: impl FnOnce() -> StandIn) {
    isolated(
        |child| child.stand_in(&stand_in()).valgrind(),
        || {
            for count in [0_u32, 1, 2, 49, 64, 200] {
                Controls::of(NVML).set("processes", count as i32);
                check_modules!(count, v11_8 v12_0 v12_1 v12_2 v12_3 v12_4 v12_5 v12_6);
                check_modules!(count, v12_8 v12_9 v13_0 v13_1 v13_2 v13_3 v13_4 v13_5);
            }
        },
    );
}

#[test]
fn process_lists_are_right_where_v3_has_longer_entries() {
    every_module_gets_the_right_lists(|| driver("535.54.03", Some("12.2.81")));
    every_module_gets_the_right_lists(|| driver("535.86.10", Some("12.2.128")));
}

#[test]
fn process_lists_are_right_where_either_version_is_missing() {
    every_module_gets_the_right_lists(|| driver("535.98", None).define("WITHOUT_V3"));
    every_module_gets_the_right_lists(|| driver("535.104.05", None).define("WITHOUT_V2"));
}

#[test]
fn where_both_are_missing_the_error_names_the_modules_own() {
    let stand_in = || driver("535.98", None).define("WITHOUT_V2").define("WITHOUT_V3");
    isolated(
        |child| child.stand_in(&stand_in()),
        || {
            let device = v13_0::device_get_handle_by_index(0).unwrap();
            let error = v13_0::device_get_compute_running_processes(device).unwrap_err();
            let Error::NoFunction { function, .. } = error else { panic!("{error}") };
            assert_eq!(function.name(), "nvmlDeviceGetComputeRunningProcesses_v3");
        },
    );
}

#[test]
fn the_first_version_of_a_function_is_reached_under_its_plain_symbol() {
    use v13_0::sys;
    isolated(
        |child| child.stand_in(&driver("535.104.05", None)),
        || {
            Controls::of(NVML).set("processes", 2);
            let device = v13_0::device_get_handle_by_index(0).unwrap().as_raw();
            let (mut count, mut list) = (2, [sys::nvmlProcessInfo_v1_t::default(); 2]);
            // SAFETY: the list has as many entries as the count says.
            let status = unsafe {
                sys::nvmlDeviceGetComputeRunningProcesses_v1(device, &mut count, list.as_mut_ptr())
            };
            assert_eq!((status, list.map(|it| it.pid)), (sys::NVML_SUCCESS, [4000, 4001]));
        },
    );
}

#[test]
fn the_schedulers_flag_is_never_taken_for_its_mode() {
    for (number, update) in [("535.54.03", "12.2.81"), ("535.86.10", "12.2.128")] {
        isolated(
            |child| child.stand_in(&driver(number, Some(update))),
            || {
                let device = v12_2::device_get_handle_by_index(0).unwrap();
                let named = refused(v12_2::device_get_vgpu_scheduler_state(device));
                assert_eq!(named, Some(Release::new(12, 0)));
                assert_eq!(v12_0::device_get_vgpu_scheduler_state(device).unwrap().isEnabledARR, 1);
            },
        );
    }
    isolated(
        |child| child.stand_in(&driver("535.104.05", None)),
        || {
            let device = v12_2::device_get_handle_by_index(0).unwrap();
            assert_eq!(v12_2::device_get_vgpu_scheduler_state(device).unwrap().arrMode, 2);
            let named = refused(v12_0::device_get_vgpu_scheduler_state(device));
            assert_eq!(named, Some(Release::new(12, 2)));
        },
    );
}
