//! Each module copies memory there and back, with three majors of libcudart in one process.

use cudabind_runtime::{v11_8, v12_9, v13_0};
use cudabind_tests_gpu::{Checked, ensure};

use crate::{bundled, rows};

macro_rules! copy {
    ($module:ident) => {{
        use cudabind_runtime::$module::{self as cuda, sys};
        let (sent, mut back) = ((0..1000).collect::<Vec<u32>>(), vec![0u32; 1000]);
        let (buffer, stream) = (cuda::malloc(4000)?, cuda::stream_create()?);
        // SAFETY: all three buffers have 4000 bytes, and the copies are waited for.
        unsafe {
            cuda::memcpy_async(
                buffer,
                sent.as_ptr().cast(),
                4000,
                sys::cudaMemcpyHostToDevice,
                &stream,
            )?;
            cudabind_driver::v13_0::stream_synchronize(&stream)?;
            cuda::memcpy(back.as_mut_ptr().cast(), buffer, 4000, sys::cudaMemcpyDeviceToHost)?;
            cuda::free(buffer)?;
        }
        ensure(sent == back, "the copy differs")?;

        // This struct has another layout in each major.
        let properties = cuda::get_device_properties(0)?;
        let processors = cuda::device_get_attribute(sys::cudaDevAttrMultiProcessorCount, 0)?;
        ensure(properties.multiProcessorCount == processors, "a shifted field")?;
        let lacking = crate::lacking(cudabind_runtime::MODULES, stringify!($module))?;
        Ok(format!(
            "libcudart {}: copied, {processors} multiprocessors; {lacking}",
            cuda::runtime_get_version()?
        ))
    }};
}

/// `newest` is the release whose libcudart serves major 13.
pub fn check(newest: &str) -> Checked {
    v11_8::load_from(bundled("11.8", "libcudart.so.11.0")?)?;
    v12_9::load_from(bundled("12.9", "libcudart.so.12")?)?;
    v13_0::load_from(bundled(newest, "libcudart.so.13")?)?;
    crate::print(&format!("runtime 11.8, 12.9 and {newest}"), &rows!(copy))
}
