//! Counts devices with nvml-wrapper.

fn main() -> Result<(), nvml_wrapper::error::NvmlError> {
    println!("{}", nvml_wrapper::Nvml::init()?.device_count()?);
    Ok(())
}
