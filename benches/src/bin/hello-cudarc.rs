//! Counts devices with cudarc's wrappers.

use cudarc::driver::{DriverError, result};

fn main() -> Result<(), DriverError> {
    result::init()?;
    println!("{}", result::device::get_count()?);
    Ok(())
}
