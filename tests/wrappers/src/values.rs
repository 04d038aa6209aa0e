//! Statuses, enums, versions, names and tagged values.

use std::ptr;

use cudabind_core::{Error, OptionSlot, Result, Value};
use cudabind_cufile::v13_0 as cufile;
use cudabind_driver::v13_0 as cu;
use cudabind_nvml::v13_0 as nvml;
use cudabind_runtime::v13_0 as cuda;
use cudabind_tests_support::{CUFILE, DRIVER, NVML, RUNTIME};

use crate::on;

fn gpu() -> nvml::Device {
    nvml::device_get_handle_by_index(0).unwrap()
}

#[test]
fn unknown_statuses_and_enum_values_are_kept_and_printed_as_numbers() {
    on(NVML, |library| {
        library.set("status", 12345);
        let error = nvml::init().unwrap_err();
        assert_eq!((error.status(), error.status_name()), (Some(12345), None));
        assert!(error.to_string().contains("nvmlInit_v2") && error.to_string().contains("12345"));

        let mode = nvml::device_get_compute_mode(gpu()).unwrap();
        assert!(mode.0 == 9999 && format!("{mode:?}").contains("9999"));
    });
}

#[test]
fn getters_and_setters_send_the_right_version() {
    on(NVML, |library| {
        assert_eq!(nvml::device_get_memory_info_v2(gpu()).unwrap().total, 80);
        let sensor = nvml::sys::nvmlTemperatureSensors_t(2);
        assert_eq!(nvml::device_get_temperature_v(gpu(), sensor), Ok(42));

        let value = nvml::sys::nvmlPowerValue_v2_t { version: 0, powerScope: 0, powerValueMw: 300 };
        assert_eq!(nvml::device_set_power_management_limit_v2(gpu(), &value), Ok(()));
        assert_eq!((library.get("limit"), value.version), (300, 0));
    });
}

#[test]
fn the_bytes_of_a_bad_or_unterminated_name_stay_reachable() {
    on(NVML, |_| {
        assert_eq!(nvml::device_get_name(gpu()).unwrap(), "GPU \u{fffd}");
        assert_eq!(nvml::device_get_name_into(gpu(), &mut [0; 16]).unwrap(), b"GPU \xff");

        let pci = Box::new(nvml::device_get_pci_info(gpu()).unwrap());
        assert_eq!((pci.bus_id_legacy(), pci.bus_id()), (Some(c"0:1"), None));
        assert_eq!(pci.bus_id_bytes(), [b'x'; 32]);
    });
}

#[test]
fn a_value_is_decoded_by_its_tag() {
    on(NVML, |_| {
        let field = |id| nvml::sys::nvmlFieldValue_t { fieldId: id, ..Default::default() };
        let mut fields = [0, 1, 2, 3, 4, 5, 6, 77].map(field);
        nvml::device_get_field_values(gpu(), &mut fields).unwrap();
        let expected = [
            Value::Float(1.5),
            Value::Unsigned(u32::MAX.into()),
            Value::Unsigned(u64::MAX),
            Value::Unsigned(u64::MAX),
            Value::Signed(-1),
            Value::Signed(-1),
            Value::Unsigned(u16::MAX.into()),
            Value::Unknown(77),
        ];
        assert_eq!(fields.map(|field| field.value()), expected);
    });
}

#[test]
fn some_statuses_are_answers() {
    on(DRIVER, |library| {
        let event = cu::event_create(0).unwrap();
        for (status, answer) in [(0, Ok(true)), (600, Ok(false)), (700, Err(Some(700)))] {
            library.set("status", status);
            assert_eq!(cu::event_query(&event).map_err(|error| error.status()), answer);
        }
        // Only for the functions that policy names.
        library.set("status", 600);
        assert_eq!(cu::init(0).unwrap_err().status_name(), Some("CUDA_ERROR_NOT_READY"));
    });
    on(RUNTIME, |library| {
        library.set("status", 600);
        assert_eq!(cuda::stream_query(cuda::NULL_STREAM), Ok(false));
        assert_eq!(cuda::get_error_name(cuda::sys::cudaSuccess), Ok(c"named"));
    });
    on(NVML, |library| {
        let set = nvml::event_set_create().unwrap();
        let (device, event) = nvml::event_set_wait(&set, 0).unwrap().unwrap();
        assert_eq!((device, event.eventData), (gpu(), 79));
        library.set("status", 10);
        assert!(nvml::event_set_wait(&set, 0).unwrap().is_none());
    });
}

#[test]
fn null_from_the_library_is_none_or_empty() {
    on(DRIVER, |_| {
        assert_eq!(cu::ctx_get_current(), Ok(None));
        assert_eq!(cu::get_error_name(cu::sys::CUDA_SUCCESS), Ok(c"fine"));
        assert_eq!(cu::get_error_name(cu::sys::CUresult(12345)), Ok(c""));
    });
}

#[test]
fn cufile_has_three_ways_to_fail() {
    on(CUFILE, |library| {
        library.set("driver_status", 700);
        assert_eq!(cufile::driver_open(), Ok(()));
        library.set("status", 5011);
        let error = cufile::driver_open().unwrap_err();
        assert!(matches!(error, Error::Status { code: 5011, detail: 700, .. }), "{error}");

        library.set("status", 0);
        // SAFETY: the stand-in uses neither the descriptor nor the memory.
        let file = unsafe { cufile::handle_register(3) }.unwrap();
        let read = |result, errno| -> Result<usize> {
            library.set("result", result);
            library.set("read_errno", errno);
            // SAFETY: as above.
            unsafe { cufile::read(&file, ptr::null_mut(), 0, 0, 0) }
        };
        assert_eq!(read(4096, 5), Ok(4096));
        for error in [read(-5027, 0), read(-1, 5027)].map(Result::unwrap_err) {
            assert_eq!(error.status_name(), Some("CU_FILE_HANDLE_NOT_REGISTERED"));
        }
        assert!(matches!(read(-1, 5), Err(Error::Os { errno: 5, .. })));
    });
}

#[test]
fn jit_outputs_are_read_back_from_their_slots() {
    use cu::sys::*;
    on(DRIVER, |library| {
        for status in [0, 218] {
            library.set("status", status);
            let mut log = [0u8; 64];
            let options =
                [CU_JIT_WALL_TIME, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES];
            let slots = [
                OptionSlot::default(),
                OptionSlot::from_ptr(log.as_mut_ptr()),
                OptionSlot::from_number(64),
            ];
            // SAFETY: the image ends in a NUL, and the log is as large as stated.
            let module = unsafe { cu::module_load_data_ex(b"ptx\0", &options, &slots) };
            assert_eq!(module.is_ok(), status == 0);
            assert_eq!((slots[0].as_f32(), &log[..slots[2].as_u32() as usize]), (2.5, &b"ptx"[..]));
        }
    });
}

#[test]
fn an_ipc_handle_goes_through_bytes() {
    on(DRIVER, |_| {
        let bytes = cu::ipc_get_event_handle(&cu::event_create(0).unwrap()).unwrap().to_bytes();
        assert_eq!((bytes[0], bytes[63]), (200, 7));
        let handle = cu::sys::CUipcEventHandle::from_bytes(bytes);
        // SAFETY: these are the bytes that it exported.
        assert!(unsafe { cu::ipc_open_event_handle(handle) }.is_ok());
    });
}
