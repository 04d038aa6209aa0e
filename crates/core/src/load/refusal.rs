//! The files that are never used: toolkit stubs, and whatever lies in the working directory.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::places::{is_absolute, next_entry};

pub(super) const STUB: &str = "refused: a toolkit stub, which is only for linking";
pub(super) const WORKING_DIRECTORY: &str =
    "refused: the library path leads to a copy under the working directory";

/// glibc looks in these subfolders of every entry, nested up to `NESTING` deep.
const SUBFOLDERS: &[&str] = &[
    "glibc-hwcaps",
    "x86-64-v2",
    "x86-64-v3",
    "x86-64-v4",
    "tls",
    "haswell",
    "xeon_phi",
    "avx512_1",
    "atomics",
    std::env::consts::ARCH,
];
const NESTING: u32 = 4;

/// Toolkits keep link-time stand-ins for the driver's libraries in a folder named `stubs`.
pub(super) fn is_stub(path: &Path) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let Some(folder) = real.parent() else { return false };
    matches!(
        folder.as_os_str().as_encoded_bytes(),
        [.., b'/' | b'\\', b's', b't', b'u', b'b', b's']
    )
}

/// A file that the system loader might load for `name` and we would refuse, with the reason.
pub(super) fn on_library_path(library_path: &OsStr, name: &str) -> Option<(PathBuf, &'static str)> {
    // An empty entry means the working directory, but an empty value has no entries.
    let mut rest = if library_path.is_empty() { None } else { Some(library_path) };
    while let Some(entry) = next_entry(&mut rest, false) {
        let folder = Path::new(entry);
        if is_absolute(entry, false) {
            let path = folder.join(name);
            if is_stub(&path) {
                return Some((path, STUB));
            }
        } else if let Some(path) = find(&Path::new(".").join(folder), name, NESTING) {
            return Some((path, WORKING_DIRECTORY));
        }
    }
    None
}

fn find(folder: &Path, name: &str, depth: u32) -> Option<PathBuf> {
    let path = folder.join(name);
    if path.exists() {
        return Some(path);
    }
    if depth > 0 && folder.exists() {
        for &child in SUBFOLDERS {
            if let Some(path) = find(&folder.join(child), name, depth - 1) {
                return Some(path);
            }
        }
    }
    None
}
