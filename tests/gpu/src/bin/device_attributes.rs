//! Reads every device attribute of the newest release, through the driver and through the runtime.

use cudabind_core::Result;
use cudabind_driver::v13_5 as cu;
use cudabind_runtime::v13_5 as cuda;
use cudabind_tests_gpu::{Checked, ensure};

/// Each attribute below `end` gives a value, or the status for one that the driver does not know.
fn read(api: &str, end: u32, unknown: &str, get: impl Fn(u32) -> Result<i32>) -> Checked {
    let failed: Vec<_> = (1..end).filter_map(|number| Some((number, get(number).err()?))).collect();
    let numbers: Vec<_> = failed.iter().map(|(number, _)| number).collect();
    println!("{api}: {} values; {unknown} for {numbers:?}", end as usize - 1 - failed.len());
    failed
        .iter()
        .try_for_each(|(_, error)| ensure(error.status_name() == Some(unknown), error.to_string()))
}

fn main() -> Checked {
    cu::init(0)?;
    let device = cu::device_get(0)?;
    let driver = |number| cu::device_get_attribute(cu::sys::CUdevice_attribute(number), device);
    let runtime = |number| cuda::device_get_attribute(cuda::sys::cudaDeviceAttr(number), 0);
    read("driver", cu::sys::CU_DEVICE_ATTRIBUTE_MAX.0, "CUDA_ERROR_INVALID_VALUE", driver)?;
    read("runtime", cuda::sys::cudaDevAttrMax.0, "cudaErrorInvalidValue", runtime)?;

    let processors =
        cu::device_get_attribute(cu::sys::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)?;
    println!("{processors} multiprocessors");
    ensure(
        processors == cuda::get_device_properties(0)?.multiProcessorCount,
        "the runtime counts others",
    )
}
