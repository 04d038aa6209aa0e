//! The steps that only toolkit libraries need: their folders, their majors and their companions.
//!
//! They are reached through [`STEPS`] and are `#[inline]`, so a program that uses only the driver
//! or NVML neither compiles nor links them.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::{fs, io};

use super::paths::join;
use super::{Handle, HostWalk, Search, Source};
use crate::spec::{Spec, native};
use crate::version;

pub(crate) struct Steps {
    pub(super) walk: fn(&mut HostWalk<'_>, &Spec, u8),
    pub(super) refuse: fn(&mut Search, Source, &OsStr, Handle) -> bool,
    pub(super) conclude: fn(&mut Search, bool),
}

const STEPS: Steps = Steps { walk, refuse, conclude };

impl Steps {
    #[inline]
    pub(crate) const fn of(spec: &Spec) -> Option<&'static Self> {
        if spec.toolkit || spec.major != 0 || !spec.companion.is_empty() {
            Some(&STEPS)
        } else {
            None
        }
    }
}

#[inline]
fn walk(walk: &mut HostWalk<'_>, spec: &Spec, major: u8) {
    walk.toolkit(spec, major, list);
}

/// Refuses a file that is known to be of another major.
#[inline]
fn refuse(search: &mut Search, source: Source, path: &OsStr, handle: Handle) -> bool {
    let Some(major) = other_major(search, handle) else { return false };
    note_major(search, source, path, major);
    true
}

/// The soname decides where it can, because libcudart 11 does not tell its version without a driver.
#[inline]
fn other_major(search: &Search, handle: Handle) -> Option<u8> {
    let spec = search.failure.spec;
    if search.major == 0 || handle.is_named(search.name) {
        return None;
    }
    for &(major, linux, windows) in spec.other_majors {
        if handle.is_named(native(linux, windows)) {
            return Some(major);
        }
    }
    let major = (version::ask(spec, handle)? / 1000) as u8;
    if major == search.major { None } else { Some(major) }
}

#[inline]
fn note_major(search: &mut Search, source: Source, path: &OsStr, major: u8) {
    search.failure.other_major = Some(major);
    search.note(source, path, &format!("refused: it belongs to CUDA {}", u32::from(major)));
}

/// Loads the companions of a file that was found. If `everywhere` was searched in vain, looks for
/// another major, only to explain the failure.
#[inline]
fn conclude(search: &mut Search, everywhere: bool) {
    let spec = search.failure.spec;
    if let Some(loaded) = &search.found {
        if !spec.companion.is_empty()
            && !preload_companions(spec.companion, &loaded.path)
            && let Ok(real) = fs::canonicalize(&loaded.path)
        {
            preload_companions(spec.companion, &real);
        }
    } else if everywhere {
        let mut others = spec.other_majors;
        // Newest first, since that is the one to suggest.
        while let ([older @ .., (major, linux, windows)], None) =
            (others, search.failure.other_major)
        {
            let mut other = Search::new(spec, search.steps);
            (other.major, other.name) = (*major, native(linux, windows));
            other.everywhere();
            if let Some(found) = &other.found {
                note_major(search, found.source, found.path.as_os_str(), *major);
                found.handle.close();
            }
            others = older;
        }
    }
}

/// Loads the neighbours that the library will ask for by bare name, which the system loader would
/// not find in a wheel's folder, and says whether there were any. If one is missing, the library
/// reports that when it needs the file.
#[inline]
fn preload_companions(companion: &str, library: &Path) -> bool {
    let Some(folder) = library.parent() else { return false };
    let mut any = false;
    for name in &list(folder.as_os_str()).unwrap_or_default() {
        // An `.alt` file goes with an alternative build of the library, which is never searched for.
        if let Some(text) = name.to_str()
            && text.contains(companion)
            && text.contains(native(".so", ".dll"))
            && !text.contains(".alt")
        {
            any |= Handle::open(&join(folder.as_os_str(), name, cfg!(windows))).is_ok();
        }
    }
    any
}

#[inline]
fn list(folder: &OsStr) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name());
    }
    Ok(names)
}
