//! Loads PTX, adds two vectors on the GPU and checks the result.

use std::error::Error;
use std::ptr;

use cudabind_driver::v12_4 as cu;

const PTX: &str = concat!(include_str!("vector_add.ptx"), "\0");
const COUNT: u32 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    cu::init(0)?;
    let device = cu::device_get(0)?;
    cu::ctx_set_current(Some(cu::device_primary_ctx_retain(device)?))?;

    // SAFETY: the PTX is whole, and ends in a NUL.
    let module = unsafe { cu::module_load_data(PTX.as_bytes()) }?;
    let kernel = cu::module_get_function(&module, c"vector_add")?;
    let stream = cu::stream_create(0)?;

    let a: Vec<f32> = (0..COUNT).map(|index| index as f32).collect();
    let b: Vec<f32> = a.iter().map(|value| value * 2.0).collect();
    let mut sum = vec![0f32; a.len()];
    let bytes = size_of_val(&a[..]);
    let buffers = [cu::mem_alloc(bytes)?, cu::mem_alloc(bytes)?, cu::mem_alloc(bytes)?];
    let count = COUNT;
    let arguments =
        [argument(&buffers[0]), argument(&buffers[1]), argument(&buffers[2]), argument(&count)];

    // SAFETY: each buffer holds `COUNT` floats, which is all that the kernel touches. The arguments
    // are the kernel's, and it has finished before the buffers are read and freed.
    unsafe {
        cu::memcpy_htod(buffers[0], &a)?;
        cu::memcpy_htod(buffers[1], &b)?;
        cu::launch_kernel(
            kernel,
            COUNT.div_ceil(256),
            1,
            1,
            256,
            1,
            1,
            0,
            &stream,
            &arguments,
            &[],
        )?;
        cu::stream_synchronize(&stream)?;
        cu::memcpy_dtoh(&mut sum, buffers[2])?;
        buffers.into_iter().try_for_each(|buffer| cu::mem_free(buffer))?;
    }

    if !sum.iter().zip(&a).all(|(sum, a)| *sum == 3.0 * a) {
        return Err("the sums are wrong".into());
    }
    println!("{COUNT} sums are right on {}", cu::device_get_name(device)?);
    Ok(())
}

/// A launch takes the address of each argument, and only reads it.
fn argument<T>(value: &T) -> *mut std::ffi::c_void {
    ptr::from_ref(value).cast_mut().cast()
}
