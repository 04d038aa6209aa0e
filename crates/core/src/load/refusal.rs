//! The files that are never used: toolkit stubs, and whatever lies in the working directory.

use std::ffi::{OsStr, OsString};
use std::fs;

use super::paths::{exists, is_absolute, join, next_entry};

pub(super) const STUB: &str = "refused: a toolkit stub, which is only for linking";
pub(super) const WORKING_DIRECTORY: &str =
    "refused: the library path leads to a copy under the working directory";

/// glibc looks in these subfolders of every entry, nested up to `NESTING` deep.
const SUBFOLDERS: &str = "glibc-hwcaps:x86-64-v2:x86-64-v3:x86-64-v4:\
    tls:haswell:xeon_phi:avx512_1:x86_64:aarch64:atomics";
const NESTING: u32 = 4;

/// Toolkits keep link-time stand-ins for the driver's libraries in a folder named `stubs`.
#[inline(never)]
pub(super) fn is_stub(path: &OsStr) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let mut bytes = real.as_os_str().as_encoded_bytes();
    while let [folder @ .., last] = bytes {
        if let b'/' | b'\\' = last {
            return matches!(folder, [.., b'/' | b'\\', b's', b't', b'u', b'b', b's']);
        }
        bytes = folder;
    }
    false
}

/// A file that the system loader might load for `name` from its `folders` and we would refuse, with
/// the reason.
pub(super) fn in_folders(
    folders: &[impl AsRef<OsStr>],
    name: &OsStr,
) -> Option<(OsString, &'static str)> {
    for folder in folders {
        let folder = folder.as_ref();
        if is_absolute(folder, false) {
            let path = join(folder, name, false);
            if is_stub(&path) {
                return Some((path, STUB));
            }
        } else if let Some(path) = find(folder, name, NESTING) {
            return Some((path, WORKING_DIRECTORY));
        }
    }
    None
}

fn find(folder: &OsStr, name: &OsStr, depth: u32) -> Option<OsString> {
    let path = join(folder, name, false);
    if exists(&path) {
        return Some(path);
    }
    let mut rest = if depth > 0 && exists(folder) { Some(SUBFOLDERS.as_ref()) } else { None };
    loop {
        let child = join(folder, next_entry(&mut rest, false)?, false);
        if let Some(path) = find(&child, name, depth - 1) {
            return Some(path);
        }
    }
}
