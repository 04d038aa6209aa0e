//! Each module loads PTX and adds vectors, on a stream that the oldest module made.

use cudabind_tests_gpu::{Checked, ensure};

use crate::rows;

const PTX: &str = concat!(include_str!("../../../../../examples/vector_add.ptx"), "\0");

macro_rules! add {
    ($module:ident) => {{
        use cudabind_driver::$module as cu;
        cu::init(0)?;
        let device = cu::device_get(0)?;
        cu::ctx_set_current(Some(cu::device_primary_ctx_retain(device)?))?;
        let (stream, done) = (cudabind_driver::v11_8::stream_create(0)?, cu::event_create(0)?);
        let (values, mut sums) =
            ((0..1000u16).map(f32::from).collect::<Vec<_>>(), vec![0f32; 1000]);
        let (mut input, mut output, mut count) =
            (cu::mem_alloc(4000)?, cu::mem_alloc(4000)?, 1000u32);
        let arguments = [
            (&raw mut input).cast(),
            (&raw mut input).cast(),
            (&raw mut output).cast(),
            (&raw mut count).cast(),
        ];
        // SAFETY: the PTX is whole, and the kernel stays within its 1000 floats and is waited for.
        unsafe {
            let module = cu::module_load_data(PTX.as_bytes())?;
            let kernel = cu::module_get_function(&module, c"vector_add")?;
            cu::memcpy_htod(input, &values)?;
            cu::launch_kernel(kernel, 4, 1, 1, 256, 1, 1, 0, &stream, &arguments, &[])?;
            cu::event_record(&done, &stream)?;
            cu::event_synchronize(&done)?;
            cu::memcpy_dtoh(&mut sums, output)?;
            cu::mem_free(input)?;
            cu::mem_free(output)?;
        }
        ensure(sums.iter().zip(&values).all(|(sum, value)| *sum == 2.0 * value), "wrong sums")?;

        let graph = cu::graph_create(0)?;
        let node = cu::graph_add_empty_node(&graph, &[])?;
        ensure(cu::graph_get_nodes(&graph)? == [node], "wrong nodes")?;
        Ok(format!(
            "1000 sums on {}; {}",
            cu::device_get_name(device)?,
            crate::lacking(cudabind_driver::MODULES, stringify!($module))?
        ))
    }};
}

pub fn check() -> Checked {
    let version = cudabind_driver::library().version().ok_or("no driver")?;
    crate::print(&format!("driver {version}"), &rows!(add))
}
