//! What each of a case's two threads is about to do, kept in a file so that it outlives a crash.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{LazyLock, Mutex};

/// The environment variable that names the file.
pub const VARIABLE: &str = "CUDABIND_MISUSE_STEPS";

/// The length of a thread's line, which each of its steps overwrites.
const WIDTH: usize = 256;

/// Notes the next step of the first or second thread.
pub fn note(thread: usize, step: &str) {
    static FILE: LazyLock<Option<Mutex<File>>> =
        LazyLock::new(|| File::create(std::env::var_os(VARIABLE)?).ok().map(Mutex::new));
    let Some(Ok(mut file)) = FILE.as_ref().map(Mutex::lock) else { return };
    let mut line = step.as_bytes().to_vec();
    line.resize(WIDTH - 1, b' ');
    line.push(b'\n');
    // The verdict does not depend on the note.
    let _ = file.seek(SeekFrom::Start((thread * WIDTH) as u64)).and_then(|_| file.write_all(&line));
}

/// The last step of each thread.
pub fn read(path: &Path) -> Vec<String> {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes)
        .lines()
        .map(|line| line.trim_matches([' ', '\0']).to_owned())
        .collect()
}
