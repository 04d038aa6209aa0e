//! Paths and search paths, by the rules of the platform that is searched, which may not be the host.

use std::ffi::{OsStr, OsString};
use std::{fs, io};

/// Whether a path means the same from every working directory.
pub(super) fn is_absolute(path: &OsStr, windows: bool) -> bool {
    match path.as_encoded_bytes() {
        [b'/', ..] if !windows => true,
        [b'a'..=b'z' | b'A'..=b'Z', b':', b'\\' | b'/', ..] | [b'\\' | b'/', b'\\' | b'/', ..] => {
            windows
        }
        _ => false,
    }
}

/// Takes the first entry off a search path, which is `None` once it is used up.
#[inline(never)]
pub(super) fn next_entry<'a>(path: &mut Option<&'a OsStr>, windows: bool) -> Option<&'a OsStr> {
    let bytes = path.take()?.as_encoded_bytes();
    let (mut end, mut quoted) = (0, false);
    while end < bytes.len() && (quoted || (bytes[end] != b';' && (windows || bytes[end] != b':'))) {
        quoted ^= windows && bytes[end] == b'"';
        end += 1;
    }
    let (entry, rest) = bytes.split_at(end);
    let entry = match entry {
        [b'"', inner @ .., b'"'] if windows => inner,
        _ => entry,
    };
    // SAFETY: both parts come from an `OsStr`, and are cut next to ASCII characters.
    unsafe {
        if let [_, rest @ ..] = rest {
            *path = Some(OsStr::from_encoded_bytes_unchecked(rest));
        }
        Some(OsStr::from_encoded_bytes_unchecked(entry))
    }
}

#[inline(never)]
pub(super) fn join(parent: &OsStr, child: &OsStr, windows: bool) -> OsString {
    let separator = match parent.as_encoded_bytes() {
        [.., b'/'] => "",
        [.., b'\\'] if windows => "",
        _ if windows => "\\",
        _ => "/",
    };
    let mut path = OsString::new();
    for part in &[parent, separator.as_ref(), child] {
        path.push(part);
    }
    path
}

#[inline(never)]
pub(super) fn exists(path: &OsStr) -> bool {
    fs::metadata(path).is_ok()
}

/// Whether there is known to be no such file, as opposed to one that cannot be reached.
pub(super) fn is_absent(path: &OsStr) -> bool {
    fs::metadata(path).is_err_and(|error| means_absent(&error))
}

pub(super) fn means_absent(error: &io::Error) -> bool {
    // The numbers weigh less than `kind`. They say: no such file, and no such folder on the way.
    const CODES: &[i32] = if cfg!(windows) { &[2, 3, 267] } else { &[2, 20] };
    error.raw_os_error().is_some_and(|code| CODES.contains(&code))
}
