//! Prints a table of the cards and their processes.

#![forbid(unsafe_code)]

use cudabind_nvml::Result;
// An older module works on more drivers, and this one has all that the table needs.
use cudabind_nvml::v12_4::{self as nvml, sys};

const MIB: u64 = 1 << 20;

fn main() -> Result<()> {
    nvml::init()?;
    println!("Driver {}", nvml::system_get_driver_version()?);
    println!(
        "GPU {:<28} {:>21} {:>5} {:>6} {:>7} {:>9}",
        "Name", "Memory", "Busy", "Temp", "Power", "SM clock"
    );
    for index in 0..nvml::device_get_count()? {
        let gpu = nvml::device_get_handle_by_index(index)?;
        let memory = nvml::device_get_memory_info_v2(gpu);
        let memory = memory.map(|memory| format!("{} / {}", memory.used / MIB, memory.total / MIB));
        println!(
            "{index:>3} {:<28} {:>21} {:>5} {:>6} {:>7} {:>9}",
            nvml::device_get_name(gpu)?,
            cell(memory, "MiB")?,
            cell(nvml::device_get_utilization_rates(gpu).map(|rates| rates.gpu), "%")?,
            cell(nvml::device_get_temperature(gpu, sys::NVML_TEMPERATURE_GPU), "C")?,
            cell(nvml::device_get_power_usage(gpu).map(|milliwatts| milliwatts / 1000), "W")?,
            cell(nvml::device_get_clock_info(gpu, sys::NVML_CLOCK_SM), "MHz")?,
        );
        for process in nvml::device_get_compute_running_processes(gpu)? {
            // The process may have ended since, or belong to another container.
            let name = nvml::system_get_process_name(process.pid).unwrap_or_else(|_| "?".into());
            match process.usedGpuMemory {
                u64::MAX => println!("    {:>8} {name}", process.pid),
                bytes => println!("    {:>8} {name}, {} MiB", process.pid, bytes / MIB),
            }
        }
    }
    Ok(())
}

/// A reading and its unit. Not every card has every sensor, nor every user the right to read it.
fn cell(reading: Result<impl std::fmt::Display>, unit: &str) -> Result<String> {
    match reading {
        Ok(value) => Ok(format!("{value} {unit}")),
        Err(error) => match error.status_name() {
            Some("NVML_ERROR_NOT_SUPPORTED" | "NVML_ERROR_NO_PERMISSION") => Ok("-".into()),
            _ => Err(error),
        },
    }
}
