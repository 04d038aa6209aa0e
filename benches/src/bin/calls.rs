//! `calls WAY TURNS`: adds up the device count `TURNS` times, for callgrind to count.

use std::hint::black_box;
use std::mem::MaybeUninit;

use cudabind_driver::v13_0 as cu;

unsafe extern "C" {
    /// The same loop in c/linked.c.
    safe fn linked_device_count(turns: u64) -> i32;
}

macro_rules! raw_loop {
    ($name:ident, $($sys:ident)::+) => {
        #[inline(never)]
        fn $name(turns: u64) -> i32 {
            use $($sys)::+::{CUresult, cuDeviceGetCount};
            let mut total = 0;
            for _ in 0..turns {
                let mut count = MaybeUninit::uninit();
                // SAFETY: the pointer is to an `int`, which is written on success.
                unsafe {
                    if cuDeviceGetCount(count.as_mut_ptr()) != CUresult::CUDA_SUCCESS {
                        return -1;
                    }
                    total += count.assume_init();
                }
            }
            total
        }
    };
}
raw_loop!(raw, cu::sys);
raw_loop!(cudarc_raw, cudarc::driver::sys);

#[inline(never)]
fn wrapper(turns: u64) -> cudabind_driver::Result<i32> {
    let mut total = 0;
    for _ in 0..turns {
        total += cu::device_get_count()?;
    }
    Ok(total)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, way, turns] = &arguments[..] else { return Err("usage: calls WAY TURNS".into()) };
    let turns = black_box(turns.parse()?);
    let total = match way.as_str() {
        "c" => linked_device_count(turns),
        "raw" => raw(turns),
        "wrapper" => wrapper(turns)?,
        "cudarc" => cudarc_raw(turns),
        _ => return Err("the ways are c, raw, wrapper and cudarc".into()),
    };
    if u64::try_from(total) != Ok(turns) {
        return Err("not every call reached the stand-in".into());
    }
    Ok(())
}
