//! Each module reads the card, and asks for fields whose numbers differ between releases.

use cudabind_nvml::v13_0 as own;
use cudabind_tests_gpu::{Checked, ensure};

use crate::rows;

/// The status and type of a field, which unlike its value do not move.
macro_rules! field {
    ($nvml:ident, $gpu:expr, $field:ident) => {{
        let mut fields =
            [$nvml::sys::nvmlFieldValue_t { fieldId: $nvml::sys::$field, ..Default::default() }];
        $nvml::device_get_field_values($gpu, &mut fields)?;
        ensure(fields[0].fieldId == $nvml::sys::$field, "the identifier changed")?;
        (fields[0].nvmlReturn.0, fields[0].valueType.0)
    }};
}

macro_rules! read {
    ($module:ident $(, $field:ident)*) => {{
        use cudabind_nvml::$module as nvml;
        nvml::init()?;
        let gpu = nvml::device_get_handle_by_index(0)?;
        let (name, memory) = (nvml::device_get_name(gpu)?, nvml::device_get_memory_info_v2(gpu)?);
        ensure(memory.total == own::device_get_memory_info_v2(gpu)?.total, "another total")?;
        let pids: Vec<_> = nvml::device_get_compute_running_processes(gpu)?.iter().map(|it| it.pid).collect();
        ensure(own::device_get_compute_running_processes(gpu)?.iter().map(|it| it.pid).eq(pids.clone()), "other processes")?;
        ensure(field!(nvml, gpu, NVML_FI_DEV_ECC_CURRENT) == field!(own, gpu, NVML_FI_DEV_ECC_CURRENT), "another field")?;
        let renumbered: &[String] = &[$({
            let seen = field!(nvml, gpu, $field);
            ensure(seen == field!(own, gpu, $field), concat!("another metric for ", stringify!($field)))?;
            format!("field {} gives status {}; ", nvml::sys::$field, seen.0)
        }),*];
        let lacking = crate::lacking(cudabind_nvml::MODULES, stringify!($module))?;
        Ok(format!("{name}, {} MiB, {} processes; {}{lacking}", memory.total >> 20, pids.len(), renumbered.concat()))
    }};
}

macro_rules! read_renumbered {
    ($module:ident) => {
        read!(
            $module,
            NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN,
            NVML_FI_PWR_SMOOTHING_ENABLED
        )
    };
}

pub fn check() -> Checked {
    own::init()?;
    let older = rows!(read: v11_8 v12_0 v12_1 v12_2 v12_3 v12_4 v12_5 v12_6 v12_8);
    let newer = rows!(read_renumbered: v12_9 v13_0 v13_1 v13_2 v13_3 v13_4 v13_5);
    crate::print(
        &format!("NVML of driver {}", own::system_get_driver_version()?),
        &[&older[..], &newer].concat(),
    )
}
