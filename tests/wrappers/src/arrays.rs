//! Arrays whose contents matter, and arrays on their way in. `every` has the counts of all outputs.

use std::ptr;

use cudabind_core::{Error, OptionSlot, Result};
use cudabind_cufile::v13_0 as cufile;
use cudabind_driver::v13_0 as cu;
use cudabind_nvml::v13_0 as nvml;
use cudabind_tests_support::{CUFILE, DRIVER, NVML};

use crate::on;

fn is_length<T>(result: Result<T>) -> bool {
    matches!(result, Err(Error::Length { .. }))
}

#[test]
fn an_event_wait_returns_a_prefix_of_the_same_slots() {
    on(NVML, |library| {
        let set = nvml::system_event_set_create().unwrap();
        let mut slots = vec![nvml::sys::nvmlSystemEventData_v1_t::default(); 8];
        let start = slots.as_ptr();
        for count in [0, 3, 8] {
            library.set("events", count);
            let events = nvml::system_event_set_wait(&set, 100, &mut slots).unwrap();
            assert!(events.iter().map(|event| event.gpuId).eq(1..=count as u32));
            assert!(events.as_ptr() == start && events.iter().all(|event| event.eventType == 100));
        }
        library.set("events", 9);
        let error = nvml::system_event_set_wait(&set, 100, &mut slots).err().unwrap();
        assert!(matches!(error, Error::Overflow { count: 9, .. }), "{error}");

        // A timeout defines no count, whatever is left in it.
        library.set("status", 10);
        assert!(nvml::system_event_set_wait(&set, 100, &mut slots).unwrap().is_empty());
        assert_eq!(slots.len(), 8);
    });
}

#[test]
fn a_batch_reports_what_finished_in_the_order_that_it_did() {
    use cufile::sys::{CUFILE_COMPLETE, CUFILE_FAILED, CUfileIOParams_t};
    on(CUFILE, |_| {
        let batch = cufile::batch_io_set_up(4).unwrap();
        let mut requests = [10, 11, 12, 13].map(|cookie| {
            let mut request = CUfileIOParams_t {
                cookie: ptr::without_provenance_mut(cookie),
                ..Default::default()
            };
            request.u.batch.size = 4096;
            request
        });
        // SAFETY: the stand-in transfers nothing.
        unsafe { cufile::batch_io_submit(&batch, &mut requests, 0) }.unwrap();
        let mut slots = [Default::default(); 4];
        let events = cufile::batch_io_get_status(&batch, 1, None, &mut slots).unwrap();
        let events: Vec<_> =
            events.iter().map(|it| (it.cookie.addr(), it.status, it.ret)).collect();
        assert_eq!(events, [(13, CUFILE_FAILED, 0), (11, CUFILE_COMPLETE, 2048)]);
    });
}

#[test]
fn an_async_read_takes_addresses_that_outlast_the_call() {
    on(CUFILE, |library| {
        let (size, result) = (Box::into_raw(Box::new(1usize)), Box::into_raw(Box::new(0isize)));
        // SAFETY: the stand-in keeps the two addresses only, and they are freed after its last use.
        let transferred = unsafe {
            let (file, none) = (cufile::handle_register(3).unwrap(), ptr::null_mut());
            cufile::read_async(&file, ptr::null_mut(), size, none, none, result, cu::NULL_STREAM)
                .unwrap();
            *size = 4096;
            library.symbol::<extern "C" fn()>("run_stream")();
            drop(Box::from_raw(size));
            *Box::from_raw(result)
        };
        assert_eq!(transferred, 4096);
    });
}

#[test]
fn inputs_are_null_when_empty_and_parallel_ones_must_agree() {
    on(DRIVER, |library| {
        let graph = cu::graph_create(0).unwrap();
        let first = cu::graph_add_empty_node(&graph, &[]).unwrap();
        let second = cu::graph_add_empty_node(&graph, &[first]).unwrap();
        assert_eq!(second.as_raw().addr(), 17);

        assert!(is_length(cu::graph_add_dependencies(&graph, &[first], &[], None)));
        assert!(is_length(cu::graph_add_dependencies(&graph, &[first], &[second], Some(&[]))));
        // SAFETY: the call is refused.
        assert!(is_length(unsafe {
            cu::module_load_data_ex(b"\0", &[], &[OptionSlot::default()])
        }));
        assert_eq!(library.get("calls"), 0);
        assert_eq!(cu::graph_add_dependencies(&graph, &[first], &[second], None), Ok(()));
    });
}

#[test]
fn a_length_that_does_not_fit_the_count_is_an_error() {
    use cudabind_tests_support::{Controls, StandIn, isolated};
    // Without valgrind, which would touch the buffer that the system only promises.
    isolated(
        |child| child.stand_in(&StandIn::new(DRIVER, "13.0", include_str!("../c/driver.c"))),
        || {
            let layout = std::alloc::Layout::array::<u8>(1 << 31).unwrap();
            // SAFETY: the layout is not empty, and the zeroed memory is never freed.
            let buffer = unsafe {
                let start = std::alloc::GlobalAlloc::alloc_zeroed(&std::alloc::System, layout);
                assert!(!start.is_null());
                std::slice::from_raw_parts_mut(start, layout.size())
            };
            assert!(is_length(cu::device_get_name_into(0, buffer)));
            assert_eq!(Controls::of(DRIVER).get("calls"), 0);
        },
    );
}

#[test]
fn metrics_go_through_an_inline_array_and_back() {
    on(NVML, |library| {
        let samples = [(); 2].map(|()| nvml::gpm_sample_alloc().unwrap());
        let metric = |id| nvml::sys::nvmlGpmMetric_t { metricId: id, ..Default::default() };
        let mut metrics = [1, 2, 7].map(metric);
        nvml::gpm_metrics_get(&samples[0], &samples[1], &mut metrics).unwrap();
        assert_eq!(metrics.map(|metric| metric.value), [10.0, 20.0, 70.0]);

        assert!(is_length(nvml::gpm_metrics_get(
            &samples[0],
            &samples[1],
            &mut vec![metric(1); 1000]
        )));
        assert_eq!(library.get("calls"), 1);
    });
}

#[test]
fn a_struct_gives_views_of_its_pointers_and_bounds_its_inline_arrays() {
    on(DRIVER, |_| {
        let graph = cu::graph_create(0).unwrap();
        let node = cu::graph_add_empty_node(&graph, &[]).unwrap();
        let params = cu::graph_mem_alloc_node_get_params(node).unwrap();
        // SAFETY: the node is alive and unchanged.
        let access = unsafe { params.access_descs().as_slice() };
        assert!(access.iter().map(|each| each.location.id).eq([3, 4]));
    });
    let forged = nvml::sys::nvmlUnitFanSpeeds_t { count: u32::MAX, ..Default::default() };
    assert_eq!(forged.fans().len(), forged.fans.len());
    let null = cu::sys::CUDA_MEM_ALLOC_NODE_PARAMS { accessDescCount: 5, ..Default::default() };
    assert!(null.access_descs().is_empty());
}

#[test]
fn the_first_calls_of_a_program_need_no_annotations() {
    on(NVML, |library| {
        library.set("events", 3);
        let monitor = || -> Result<_> {
            let mask = 1;
            nvml::init()?;
            let gpu = nvml::device_get_handle_by_index(0)?;
            let name: String = nvml::device_get_name(gpu)?;
            let all: Vec<_> = nvml::device_get_compute_running_processes(gpu)?;
            let mut buffer = [Default::default(); 64];
            let some: &[_] = nvml::device_get_compute_running_processes_into(gpu, &mut buffer)?;

            let set = nvml::system_event_set_create()?;
            nvml::system_register_events(&set, mask)?;
            let mut slots = [Default::default(); 8];
            let events: &[_] = nvml::system_event_set_wait(&set, 100, &mut slots)?;
            Ok((name.starts_with("GPU"), all[0].pid, some[0].pid, events.len()))
        };
        assert_eq!(monitor(), Ok((true, 42, 42, 3)));
    });
    on(DRIVER, |library| {
        let capture = || -> Result<_> {
            let (flags, stream) = (0, cu::stream_create(0)?);
            cu::init(0)?;
            let count = cu::device_get_count()?;
            let event = cu::event_create(flags)?;
            let done: bool = cu::event_query(&event)?;
            let info = cu::stream_get_capture_info(&stream)?;
            // SAFETY: no call on the stream follows.
            let nodes = unsafe { info.dependencies.as_slice() };
            Ok((count, done, nodes[0].as_raw().addr()))
        };
        assert_eq!((capture(), library.get("recorded")), (Ok((2, true, 16)), 0));
    });
    on(CUFILE, |_| assert_eq!(cudabind_cufile::v13_0::get_stats_l1().unwrap().read_bytes, 7));
}
