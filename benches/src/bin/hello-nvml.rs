//! Counts devices with cudabind's NVML wrappers.

use cudabind_nvml::v13_0 as nvml;

fn main() -> Result<(), cudabind_nvml::Error> {
    nvml::init()?;
    println!("{}", nvml::device_get_count()?);
    Ok(())
}
