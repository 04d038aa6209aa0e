//! The read-only queries that came after CUDA 13.0. Nothing that changes a setting may be listed.

use cudabind_nvml::v13_5 as nvml;
use cudabind_tests_gpu::Checked;

use crate::{Outcomes, absent, zero};

pub fn call() -> Checked<Outcomes> {
    let (gpu, instance, set) =
        (nvml::device_get_handle_by_index(0)?, absent(), nvml::event_set_create()?);
    Ok(queries! {
        device_get_accounting_stats_v2(gpu, std::process::id())
        device_get_adaptive_tgp_mode_info(gpu)
        device_get_bank_remapper_status(gpu)
        device_get_bbx_time_data(gpu)
        device_get_gpu_fabric_info_v4(gpu)
        device_get_gpu_fabric_info_v5(gpu)
        device_get_gpu_uptime(gpu)
        device_get_memory_limits(gpu, c"/")
        device_get_nvlink_info_v3(gpu)
        device_get_nvlink_nvle_private_info(gpu)
        device_get_nvlink_remap_table_info(gpu)
        device_get_nvlink_telemetry_sample_count(gpu, 0, 0)
        device_get_nvlink_telemetry_samples(gpu, 0, 0, &mut [zero(); 16])
        device_get_remapped_rows_v2(gpu)
        device_get_unrepairable_memory_flag(gpu)
        device_get_vgpu_scheduler_log_v2(gpu, 0)
        device_get_vgpu_scheduler_state_v2(gpu, 0)
        device_perf_metrics_get_samples(gpu)
        device_read_prm_counters(gpu, &mut [zero(); 16])
        event_set_get_context_count(&set)
        event_set_get_context_data(&set, 0)
        event_set_get_context_info(&set, 0)
        event_set_get_gpu_operational_event_context_legacy_xid(&set, 0)
        event_set_wait_v3(&set, 0)
        gpu_instance_get_vgpu_scheduler_log_v2(instance, 0)
        gpu_instance_get_vgpu_scheduler_state_v2(instance, 0)
        system_get_conf_compute_settings_v2()
        system_get_cper(&mut zero(), &mut [zero(); 16])
    })
}
