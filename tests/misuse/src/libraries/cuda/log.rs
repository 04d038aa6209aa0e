//! Programs that misuse the log.

use std::ffi::CString;
use std::time::Duration;

use cudabind_core::Result;
use cudabind_tests_misuse_fixtures::Guarded;

use super::api;
use super::scenes::fail_some_calls;
use crate::libraries::programs;
use crate::{Checked, ensure, steps};

programs! {
    log_dumped_into_short_buffers: "logs_dump_to_memory";
    log_dumped_to_memory_from_a_made_up_position: "logs_dump_to_memory";
    log_dumped_to_a_file_from_a_made_up_position: "logs_dump_to_file";
}

fn log_dumped_into_short_buffers(_: Duration) -> Checked {
    let start = api::logs_current(0)?;
    fail_some_calls();
    let (mut overruns, mut most) = (Vec::new(), 0);
    for length in 0..1200 {
        let (mut buffer, mut position) = (Guarded::new(0, length), start);
        most = most
            .max(api::logs_dump_to_memory(&mut position, 0, buffer.slice()).map_or(0, <[u8]>::len));
        overruns.extend(buffer.check().err());
    }
    ensure(most > 0, "the failed calls left nothing in the log")?;
    let Some(first) = overruns.first() else { return Ok(()) };
    Err(format!("{} of 1200 lengths overran; the first {first}", overruns.len()).into())
}

/// Dumps from positions that the library never gave, before and after its ring of lines is full.
fn from_made_up_positions(dump: impl Fn(u32) -> Checked<Result<usize>>) -> Checked {
    for batches in [0, 1, 50] {
        (0..batches).for_each(|_| fail_some_calls());
        let tail = api::logs_current(0)?;
        let mut seen = Vec::new();
        for position in [0, tail + 1, tail + 99, tail + 101, 1 << 20, 1 << 31, u32::MAX] {
            steps::note(0, &format!("from {position}, with the tail at {tail}"));
            let size = dump(position)?;
            seen.push(format!(
                "{position}: {}",
                size.map_or_else(|_| crate::kinds::status(&size), |size| format!("{size} bytes"))
            ));
        }
        println!("tail {tail}; {}", seen.join(", "));
    }
    Ok(())
}

fn log_dumped_to_memory_from_a_made_up_position(_: Duration) -> Checked {
    from_made_up_positions(|mut position| {
        let mut buffer = Guarded::new(0, 1 << 16);
        let size = api::logs_dump_to_memory(&mut position, 0, buffer.slice()).map(<[u8]>::len);
        buffer.check()?;
        Ok(size)
    })
}

fn log_dumped_to_a_file_from_a_made_up_position(_: Duration) -> Checked {
    from_made_up_positions(|mut position| {
        let file = tempfile::NamedTempFile::new_in(".")?;
        let path = CString::new(file.path().as_os_str().as_encoded_bytes())?;
        let dumped = api::logs_dump_to_file(&mut position, &path, 0);
        let size = std::fs::read(&file)?.len();
        Ok(dumped.map(|()| size))
    })
}
