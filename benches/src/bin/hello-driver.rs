//! Counts devices with cudabind's driver wrappers.

use cudabind_driver::v13_0 as cu;

fn main() -> Result<(), cudabind_driver::Error> {
    cu::init(0)?;
    println!("{}", cu::device_get_count()?);
    Ok(())
}
