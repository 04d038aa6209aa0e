//! CUPTI's safe wrappers, and NVTX's with CUPTI as their tool. Nothing here profiles or samples.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{ptr, thread};

use cudabind_cupti::v13_0::{self as cupti, key, sys};
use cudabind_driver::v13_0 as cu;
use cudabind_nvtx::v13_0 as nvtx;

use crate::{Checked, ensure};

const WILD: [u32; 5] = [1000, 65536, i32::MAX as u32, 1 << 31, u32::MAX];

static DRIVER_CALLS: AtomicUsize = AtomicUsize::new(0);
static NVTX_CALLS: AtomicUsize = AtomicUsize::new(0);
static RECORD_BYTES: AtomicUsize = AtomicUsize::new(0);

extern "C" fn count(_: *mut c_void, domain: sys::CUpti_CallbackDomain, _: u32, _: *const c_void) {
    match domain {
        sys::CUPTI_CB_DOMAIN_DRIVER_API => DRIVER_CALLS.fetch_add(1, Relaxed),
        sys::CUPTI_CB_DOMAIN_NVTX => NVTX_CALLS.fetch_add(1, Relaxed),
        _ => 0,
    };
}

/// The few buffers that this check needs are never freed.
pub unsafe extern "C" fn give_buffer(
    buffer: *mut *mut u8,
    size: *mut usize,
    most_records: *mut usize,
) {
    let memory = vec![0u64; 1 << 17].leak();
    // SAFETY: CUPTI passes three places to write to.
    unsafe {
        (*size, *buffer, *most_records) = (size_of_val(memory), memory.as_mut_ptr().cast(), 0)
    };
}

extern "C" fn take_buffer(_: cu::sys::CUcontext, _: u32, _: *mut u8, _: usize, filled: usize) {
    RECORD_BYTES.fetch_add(filled, Relaxed);
}

/// A crash has no message, so each step says that it begins.
fn step(name: &str) {
    eprintln!("cupti: {name}");
}

fn ids() -> Checked {
    step("ids of devices, contexts and streams");
    let device = cu::device_get(0)?;
    let context = cu::device_primary_ctx_retain(device)?;
    ensure(cupti::device_supported(device)? == 1, "the device is not supported")?;
    cupti::device_virtualization_mode(device)?;
    cupti::get_context_id(context)?;
    cupti::get_thread_id_type()?;
    let (named, current) = (cupti::get_device_id(Some(context))?, cupti::get_device_id(None)?);
    ensure(named == current, "the current context is on another device")?;
    let (one, other) = (cu::stream_create(0)?, cu::stream_create(0)?);
    let id = cupti::get_stream_id_ex(Some(context), &one, 0)?;
    ensure(id != cupti::get_stream_id_ex(Some(context), &other, 0)?, "two streams have one id")?;

    step("the constant streams, with and without a current context");
    let constants = move || {
        for stream in [cu::NULL_STREAM, cu::LEGACY_STREAM, cu::PER_THREAD_STREAM] {
            for context in [None, Some(context)] {
                let _ = cupti::get_stream_id(context, stream);
                let _ = [0, 1, 255].map(|flag| cupti::get_stream_id_ex(context, stream, flag));
            }
        }
        let _ = cupti::get_device_id(None);
    };
    constants();
    thread::spawn(constants).join().map_err(|_| "the thread panicked")?;

    step("wild devices and stream ids");
    for wild in WILD {
        let is_supported = cupti::device_supported(wild as i32);
        ensure(!matches!(is_supported, Ok(1)), format!("device {wild} is supported"))?;
        let _ = cupti::device_virtualization_mode(wild as i32);
        for context in [None, Some(context)] {
            // SAFETY: the step before this one has subscribed.
            let _ = unsafe { cupti::activity_get_num_dropped_records(context, wild) };
        }
    }
    let _ = cupti::get_last_error();
    cupti::get_last_error().map_err(|error| format!("the last error was not cleared: {error}"))?;
    Ok(())
}

fn keys() -> Checked {
    step("every key of tracing");
    let sizes = [
        key::CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE,
        key::CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_CDP,
        key::CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS,
        key::CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT,
        key::CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE,
    ];
    for (at, key) in sizes.into_iter().enumerate() {
        let size = cupti::activity_get_attribute_typed(key)?;
        ensure((1..1 << 32).contains(&size), format!("size {at} of tracing is {size}"))?;
    }
    let zeroed = key::CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER;
    ensure(!cupti::activity_get_attribute_typed(zeroed)?, "buffers must be zeroed at first")?;
    cupti::activity_get_attribute_typed(key::CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED)?;
    cupti::activity_get_attribute_typed(key::CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER)?;
    // The header says that these are no longer supported, so any answer will do.
    let _ = [
        key::CUPTI_ACTIVITY_ATTR_PROFILING_SEMAPHORE_POOL_SIZE,
        key::CUPTI_ACTIVITY_ATTR_PROFILING_SEMAPHORE_POOL_LIMIT,
        key::CUPTI_ACTIVITY_ATTR_PROFILING_SEMAPHORE_PRE_ALLOCATE_VALUE,
    ]
    .map(cupti::activity_get_attribute_typed);
    Ok(())
}

fn correlation() -> Checked {
    step("external correlation");
    let kind = sys::CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0;
    cupti::activity_push_external_correlation_id(kind, 1)?;
    cupti::activity_push_external_correlation_id(kind, u64::MAX)?;
    let pop = || cupti::activity_pop_external_correlation_id(kind);
    let popped = [pop()?, pop()?, pop()?];
    ensure(popped == [Some(u64::MAX), Some(1), None], format!("popped {popped:?}"))?;
    for wild in WILD.map(sys::CUpti_ExternalCorrelationKind) {
        let is_refused = cupti::activity_push_external_correlation_id(wild, 1).is_err()
            && cupti::activity_pop_external_correlation_id(wild).is_err();
        ensure(is_refused, format!("the kind {wild:?} was taken"))?;
    }
    Ok(())
}

fn subscribe() -> Checked<cupti::OwnedSubscriber> {
    // SAFETY: the callback has no data, and only counts. No other thread is in CUDA when it ends.
    Ok(unsafe { cupti::subscribe(Some(count), ptr::null_mut()) }?)
}

fn callbacks() -> Checked {
    step("callbacks");
    let driver = sys::CUPTI_CB_DOMAIN_DRIVER_API;
    let id = sys::CUPTI_DRIVER_TRACE_CBID_cuDeviceGetCount.0;
    ensure(cupti::supported_domains()?.contains(&driver), "the driver is no domain")?;
    let subscriber = subscribe()?;
    // SAFETY: no other thread is in a call of CUDA's.
    let enable = |domain, id| unsafe { cupti::enable_callback(1, &subscriber, domain, id) };
    enable(driver, id)?;
    ensure(cupti::get_callback_state(&subscriber, driver, id)? != 0, "the callback is off")?;
    cu::device_get_count()?;
    let calls = DRIVER_CALLS.load(Relaxed);
    ensure(calls == 2, format!("{calls} callbacks for one call's entry and exit"))?;

    step("wild domains and callbacks");
    for wild in WILD {
        let domain = sys::CUpti_CallbackDomain(wild);
        // SAFETY: no other thread is in a call of CUDA's.
        let outcome = unsafe { cupti::enable_domain(wild, &subscriber, domain) };
        ensure(outcome.is_err(), "a wild domain is on")?;
        let _ = enable(domain, id);
        let _ = cupti::get_callback_state(&subscriber, domain, id);
        for &domain in cupti::supported_domains()? {
            let _ = enable(domain, wild);
            let _ = cupti::get_callback_state(&subscriber, domain, wild);
        }
    }

    step("a subscriber that is dropped on another thread, with its callbacks on");
    // SAFETY: no other thread is in a call of CUDA's.
    unsafe { cupti::enable_all_domains(1, &subscriber) }?;
    thread::spawn(move || drop(subscriber)).join().map_err(|_| "the thread panicked")?;
    let before = DRIVER_CALLS.load(Relaxed);
    cu::device_get_count()?;
    ensure(DRIVER_CALLS.load(Relaxed) == before, "a callback came after its subscriber ended")
}

/// Gives CUPTI what no careful program would: ranges that do not match, and names of nothing.
fn annotate() -> Checked {
    let (stream, event) = (cu::stream_create(0)?, cu::event_create(0)?);
    nvtx::range_pop()?;
    for domain in [nvtx::DEFAULT_DOMAIN, nvtx::domain_create_a(c"")?, nvtx::domain_create_a(c"")?] {
        nvtx::domain_range_pop(domain)?;
        nvtx::domain_register_string_a(domain, c"text")?;
        nvtx::domain_is_enabled(domain)?;
        nvtx::domain_sync_user_releasing(nvtx::domain_sync_user_create(domain, c"lock")?)?;
        for wild in WILD {
            nvtx::domain_name_category_a(domain, wild, c"category")?;
            nvtx::domain_mark_ex(domain, wild, wild, c"")?;
            let range = nvtx::domain_range_start_ex(domain, wild, wild, c"ended twice")?;
            nvtx::domain_range_end(domain, range)?;
            nvtx::range_end(range)?;
            nvtx::domain_range_end(domain, u64::from(wild) << 31)?;
        }
        let unclosed = thread::spawn(move || nvtx::domain_range_push_ex(domain, 0, 0, c"open"));
        unclosed.join().map_err(|_| "the thread panicked")??;
    }
    step("NVTX's names");
    for wild in WILD {
        nvtx::name_os_thread_a(wild, c"no thread")?;
        nvtx::name_cu_device_a(wild as i32, c"no device")?;
        nvtx::name_cuda_device_a(wild as i32, c"no device")?;
    }
    for stream in [(&stream).into(), cu::NULL_STREAM, cu::LEGACY_STREAM, cu::PER_THREAD_STREAM] {
        nvtx::name_cu_stream_a(stream, c"stream")?;
        nvtx::name_cuda_stream_a(stream, c"stream")?;
    }
    nvtx::name_cu_event_a(&event, c"event")?;
    nvtx::name_cuda_event_a(&event, c"event")?;
    nvtx::name_cu_context_a(cu::device_primary_ctx_retain(cu::device_get(0)?)?, c"context")?;
    nvtx::timestamp_get()?;
    Ok(())
}

fn annotations() -> Checked {
    step("NVTX's marks and ranges");
    let kinds = [
        sys::CUPTI_ACTIVITY_KIND_MARKER,
        sys::CUPTI_ACTIVITY_KIND_MARKER_DATA,
        sys::CUPTI_ACTIVITY_KIND_NAME,
    ];
    let subscriber = subscribe()?;
    // SAFETY: the buffers are aligned and stay valid, and no other thread uses CUPTI or CUDA.
    unsafe {
        cupti::enable_domain(1, &subscriber, sys::CUPTI_CB_DOMAIN_NVTX)?;
        cupti::activity_register_callbacks(Some(give_buffer), Some(take_buffer))?;
        kinds.into_iter().try_for_each(|kind| cupti::activity_enable(kind))?;
    }
    annotate()?;
    // SAFETY: no other thread uses CUPTI, and this is no callback.
    unsafe {
        kinds.into_iter().try_for_each(|kind| cupti::activity_disable(kind))?;
        cupti::activity_flush_all(sys::CUPTI_ACTIVITY_FLAG_FLUSH_FORCED.into())?;
    }
    ensure(NVTX_CALLS.load(Relaxed) > 0, "no call of NVTX reached the subscriber")?;
    ensure(RECORD_BYTES.load(Relaxed) > 0, "no call of NVTX was recorded")
}

pub fn run() -> Checked<String> {
    cupti::load()?;
    nvtx::load()?;
    let file = cupti::library().loaded().ok_or("CUPTI is not loaded")?.path();
    // SAFETY: this program has no other thread that uses the environment.
    unsafe { std::env::set_var("NVTX_INJECTION64_PATH", file) };
    let start = cupti::get_timestamp()?;
    // A step that fails does not hide the later ones.
    let steps = [callbacks, ids, keys, correlation, annotations];
    let failures: Vec<_> = steps.iter().filter_map(|it| Some(it().err()?.to_string())).collect();
    ensure(failures.is_empty(), failures.join("; "))?;
    ensure(cupti::get_timestamp()? > start, "the clock stands still")?;
    Ok("callbacks, ids, keys, correlation and NVTX's annotations, with wild values".into())
}
