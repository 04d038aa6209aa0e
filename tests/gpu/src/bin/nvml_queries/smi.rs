//! Compares the wrappers' readings of the first card with nvidia-smi's.

use std::process::Command;

use cudabind_driver::v13_0 as cu;
use cudabind_nvml::v13_0::{self as nvml, sys};
use cudabind_tests_gpu::{Checked, ensure};

fn smi(query: &str) -> Checked<Vec<String>> {
    let done = Command::new("nvidia-smi")
        .args(["--id=0", query, "--format=csv,noheader,nounits"])
        .output()?;
    ensure(done.status.success(), format!("nvidia-smi {query} failed"))?;
    Ok(String::from_utf8(done.stdout)?.lines().map(str::to_owned).collect())
}

/// Readings move, so the two get a few tries at agreeing.
fn agree(query: &str, ours: impl Fn() -> Checked<Vec<String>>) -> Checked {
    for _ in 0..5 {
        let (mut theirs, mut ours) = (smi(query)?, ours()?);
        theirs.sort();
        ours.sort();
        println!("{query}\n  nvidia-smi {theirs:?}\n  cudabind   {ours:?}");
        if theirs == ours {
            return Ok(());
        }
    }
    Err("they differ".into())
}

pub fn compare() -> Checked {
    // So that the card has a process, and memory in use.
    cu::init(0)?;
    cu::ctx_set_current(Some(cu::device_primary_ctx_retain(cu::device_get(0)?)?))?;
    cu::mem_alloc(256 << 20)?;

    let gpu = nvml::device_get_handle_by_index(0)?;
    agree("--query-gpu=name,uuid", || {
        Ok(vec![format!("{}, {}", nvml::device_get_name(gpu)?, nvml::device_get_uuid(gpu)?)])
    })?;
    agree("--query-gpu=memory.total,memory.used", || {
        let memory = nvml::device_get_memory_info_v2(gpu)?;
        // nvidia-smi rounds up.
        Ok(vec![format!("{}, {}", memory.total.div_ceil(1 << 20), memory.used.div_ceil(1 << 20))])
    })?;
    agree("--query-gpu=clocks.sm,clocks.mem,clocks.max.sm", || {
        let [sm, memory] = [sys::NVML_CLOCK_SM, sys::NVML_CLOCK_MEM]
            .map(|it| nvml::device_get_clock_info(gpu, it));
        Ok(vec![format!(
            "{}, {}, {}",
            sm?,
            memory?,
            nvml::device_get_max_clock_info(gpu, sys::NVML_CLOCK_SM)?
        )])
    })?;
    agree("--query-compute-apps=pid,used_memory", || {
        let processes = nvml::device_get_compute_running_processes(gpu)?;
        Ok(processes.iter().map(|it| format!("{}, {}", it.pid, it.usedGpuMemory >> 20)).collect())
    })
}
