//! Sends an event to a second process, which waits for it.

use std::env;
use std::error::Error;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use cudabind_driver::v12_4::{self as cu, sys};

fn main() -> Result<(), Box<dyn Error>> {
    cu::init(0)?;
    cu::ctx_set_current(Some(cu::device_primary_ctx_retain(cu::device_get(0)?)?))?;
    if env::args().nth(1).as_deref() == Some("--receive") { receive() } else { send() }
}

fn send() -> Result<(), Box<dyn Error>> {
    // An interprocess event cannot be timed. Creating it records nothing.
    let event = cu::event_create((sys::CU_EVENT_INTERPROCESS | sys::CU_EVENT_DISABLE_TIMING).0)?;
    let bytes = cu::ipc_get_event_handle(&event)?.to_bytes();
    let stream = cu::stream_create(0)?;
    cu::event_record(&event, &stream)?;

    let mut receiver =
        Command::new(env::current_exe()?).arg("--receive").stdin(Stdio::piped()).spawn()?;
    receiver.stdin.take().ok_or("the receiver has no input")?.write_all(&bytes)?;
    println!("sender: sent {} bytes", bytes.len());
    // The event has to live until the other process has done with it.
    if receiver.wait()?.success() { Ok(()) } else { Err("the receiver failed".into()) }
}

fn receive() -> Result<(), Box<dyn Error>> {
    let mut bytes = [0; 64];
    io::stdin().read_exact(&mut bytes)?;
    // SAFETY: these are the sender's bytes, and it keeps the event until this process ends.
    let event = unsafe { cu::ipc_open_event_handle(sys::CUipcEventHandle::from_bytes(bytes)) }?;
    cu::event_synchronize(&event)?;
    println!("receiver: the event has happened: {}", cu::event_query(&event)?);
    Ok(())
}
