//! Reads a file into device memory, at once and as a batch: `cufile_read [FOLDER]`.
//!
//! The file is made in `FOLDER`. That is `/dev/shm` unless given, since cuFile refuses disk files
//! where there is no udev data, as in most containers. Files there need cuFile 1.18 or later.

use std::error::Error;

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), Box<dyn Error>> {
    // This says that cuFile exists only for Linux.
    Ok(cudabind_cufile::load()?)
}

#[cfg(target_os = "linux")]
fn main() -> Result<(), Box<dyn Error>> {
    use std::io::Write;
    use std::os::fd::AsRawFd;
    use std::ptr;

    use cudabind_cufile::v13_0::{self as cufile, sys};
    use cudabind_driver::v13_0 as cu;

    const PIECES: usize = 4;
    const PIECE: usize = 1 << 18;

    cu::init(0)?;
    cu::ctx_set_current(Some(cu::device_primary_ctx_retain(cu::device_get(0)?)?))?;
    cufile::driver_open()?;

    let written: Vec<u8> = (0..PIECES * PIECE).map(|index| (index % 251) as u8).collect();
    let mut file =
        tempfile::NamedTempFile::new_in(std::env::args().nth(1).as_deref().unwrap_or("/dev/shm"))?;
    file.write_all(&written)?;
    // SAFETY: `file` was declared first, so it is closed after the handle is dropped.
    let handle = unsafe { cufile::handle_register(file.as_raw_fd()) }?;

    let buffer = cu::mem_alloc(written.len())?;
    let base = ptr::without_provenance_mut(buffer as usize);
    let check = |what: &str| -> Result<(), Box<dyn Error>> {
        let mut read = vec![0u8; written.len()];
        // SAFETY: the buffer is that long, and no transfer is under way.
        unsafe {
            cu::memcpy_dtoh(&mut read, buffer)?;
            cu::memset_d8(buffer, 0, read.len())?;
        }
        cu::ctx_synchronize()?;
        println!("{what}: {} bytes, equal: {}", read.len(), read == written);
        if read == written { Ok(()) } else { Err("the bytes differ".into()) }
    };

    // SAFETY: the buffer is as long as the file.
    unsafe { cufile::read(&handle, base, written.len(), 0, 0) }?;
    check("plain read")?;

    let batch = cufile::batch_io_set_up(PIECES as u32)?;
    let mut requests: [_; PIECES] = std::array::from_fn(|piece| {
        let offset = (piece * PIECE) as _;
        let batch = sys::CUfileIOParams_t_u_batch {
            devPtr_base: base,
            file_offset: offset,
            devPtr_offset: offset,
            size: PIECE,
        };
        sys::CUfileIOParams_t {
            mode: sys::CUFILE_BATCH,
            u: sys::CUfileIOParams_t_u { batch },
            fh: handle.as_raw(),
            opcode: sys::CUFILE_READ,
            cookie: ptr::without_provenance_mut(piece),
        }
    });
    // SAFETY: the pieces lie within the buffer, and the loop below waits for all of them.
    unsafe { cufile::batch_io_submit(&batch, &mut requests, 0) }?;
    let (mut slots, mut finished, mut whole) = ([Default::default(); PIECES], 0, 0);
    while finished < PIECES {
        // They finish in any order, and the cookie tells which one this is.
        for event in cufile::batch_io_get_status(&batch, 1, None, &mut slots)? {
            println!("piece {}: {:?}, {} bytes", event.cookie.addr(), event.status, event.ret);
            whole += usize::from(event.status == sys::CUFILE_COMPLETE && event.ret == PIECE);
            finished += 1;
        }
    }
    check(&format!("batch read, {whole} whole pieces"))?;

    drop((batch, handle));
    // SAFETY: no transfer uses the buffer any more, and no handle is left.
    unsafe {
        cu::mem_free(buffer)?;
        cufile::driver_close()?;
    }
    Ok(())
}
