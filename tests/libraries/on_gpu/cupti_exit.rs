//! A tracer that flushes in its exit handler, when CUPTI is closed to other threads.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cudabind_cupti::v13_0::{self as cupti, sys};
use cudabind_driver::v13_0 as cu;

use crate::Checked;
use crate::cupti::give_buffer;

const CALLS: usize = 100;

static RECORDS: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> i32;
}

unsafe extern "C" fn count(
    _: cu::sys::CUcontext,
    _: u32,
    buffer: *mut u8,
    _: usize,
    filled: usize,
) {
    let mut record = ptr::null_mut();
    // SAFETY: CUPTI has filled so much of the buffer, and `record` is null or its last answer.
    while unsafe { sys::cuptiActivityGetNextRecord(buffer, filled, &mut record) }
        == sys::CUPTI_SUCCESS
    {
        RECORDS.fetch_add(1, Relaxed);
    }
}

extern "C" fn flush() {
    // SAFETY: no other thread uses CUPTI, and this is no callback.
    unsafe { cupti::activity_flush_all(sys::CUPTI_ACTIVITY_FLAG_FLUSH_FORCED.into()) }.unwrap();
    assert_eq!(RECORDS.load(Relaxed), CALLS, "records were lost at the exit");
}

pub fn run() -> Checked<String> {
    // SAFETY: the buffers are aligned and stay valid, and no other thread uses CUPTI or CUDA.
    unsafe {
        cupti::activity_register_callbacks(Some(give_buffer), Some(count))?;
        cupti::activity_enable(sys::CUPTI_ACTIVITY_KIND_DRIVER)?;
    }
    (0..CALLS).try_for_each(|_| cu::ctx_synchronize())?;
    atexit(flush);
    Ok(format!("a flush at the exit, which must find {CALLS} records"))
}
