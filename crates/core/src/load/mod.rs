//! The search: tries each place in order, and refuses the files that must not be used.

mod os;
mod outcome;
mod places;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) use os::Handle;
pub use outcome::{Attempt, LoadFailure, Loaded, Source};
use places::Environment;

use crate::spec::{Spec, native};
use crate::version;

const STUB: &str = "refused: a toolkit stub, which is only for linking";
const WORKING_DIRECTORY: &str =
    "refused: the library path leads to a copy under the working directory";

/// Searches in the documented order.
pub(crate) fn search(spec: &'static Spec) -> Result<Loaded, LoadFailure> {
    let mut search = Search::new(spec, spec.major, spec.file_name());
    match variable(spec.variable) {
        _ if search.name.is_empty() => {}
        Some(path) if !path.is_empty() => search.named(Source::Variable, Path::new(&path)),
        _ => {
            search.everywhere();
            let mut others = spec.other_majors;
            // Only to explain the failure; newest first, since that is the one to suggest.
            while let ([older @ .., (major, linux, windows)], None, None) =
                (others, &search.found, search.failure.other_major)
            {
                let mut other = Search::new(spec, *major, native(linux, windows));
                other.everywhere();
                if let Some(found) = &other.found {
                    search.wrong_major(found.source, &found.path, *major);
                    found.handle.close();
                }
                others = older;
            }
        }
    }
    search.finish()
}

/// Tries the one file that the program names.
pub(crate) fn from_path(spec: &'static Spec, path: &Path) -> Result<Loaded, LoadFailure> {
    let mut search = Search::new(spec, spec.major, spec.file_name());
    if !search.name.is_empty() {
        search.named(Source::LoadFrom, &anchored(path));
    }
    search.finish()
}

/// Makes `./name` and `folder/name` absolute. A bare name stays relative, and so is refused.
fn anchored(path: &Path) -> PathBuf {
    match (path.parent(), std::path::absolute(path)) {
        (Some(folder), Ok(absolute)) if !folder.as_os_str().is_empty() => absolute,
        _ => path.to_path_buf(),
    }
}

impl Loaded {
    /// Whether `path` is the loaded file, under whatever name.
    pub(crate) fn is_file(&self, path: &Path) -> bool {
        let Some(handle) = Handle::existing(anchored(path).as_os_str()) else { return false };
        handle.close();
        handle == self.handle
    }
}

struct Search {
    major: u8,
    name: &'static str,
    found: Option<Loaded>,
    failure: LoadFailure,
}

impl Search {
    fn new(spec: &'static Spec, major: u8, name: &'static str) -> Self {
        Self {
            major,
            name,
            found: None,
            failure: LoadFailure { spec, attempts: Vec::new(), other_major: None },
        }
    }

    fn finish(self) -> Result<Loaded, LoadFailure> {
        let Some(loaded) = self.found else { return Err(self.failure) };
        preload_companions(self.failure.spec.companion, &loaded.path);
        Ok(loaded)
    }

    fn named(&mut self, source: Source, path: &Path) {
        if places::is_absolute(path.as_os_str(), cfg!(windows)) {
            self.open(source, path);
        } else {
            self.note(source, path, "refused: not an absolute path");
        }
    }

    fn everywhere(&mut self) {
        let name = Path::new(self.name);
        if let Some(handle) = Handle::existing(name.as_os_str()) {
            self.judge(Source::Process, handle);
        }
        if self.found.is_none() && self.system_loader_is_safe() {
            match Handle::open(name.as_os_str()) {
                Ok(handle) => self.judge(Source::System, handle),
                Err(reason) => self.note(Source::System, name, &reason),
            }
        }
        if self.found.is_some() {
            return;
        }
        let order = if cfg!(windows) { places::windows } else { places::linux };
        order(
            self.failure.spec,
            self.major,
            &Environment { variable, list },
            &mut |source, folder| {
                if self.found.is_none() {
                    let path = Path::new(folder).join(name);
                    if path.exists() {
                        self.open(source, &path);
                    } else if source != Source::System {
                        self.note(source, &path, "no such file");
                    }
                }
            },
        );
    }

    /// Whether asking by name avoids the working directory and stubs. To find out afterwards is
    /// too late: the file's constructors have run by then.
    fn system_loader_is_safe(&mut self) -> bool {
        if cfg!(windows) {
            return true;
        }
        let value = variable("LD_LIBRARY_PATH").unwrap_or_default();
        let mut rest = if value.is_empty() { None } else { Some(value.as_os_str()) };
        while let Some(entry) = places::next_entry(&mut rest, false) {
            let (folder, relative) = (Path::new(entry), !places::is_absolute(entry, false));
            let path = folder.join(self.name);
            // glibc also looks in these subfolders of every entry.
            let subfolders = [
                self.name,
                "glibc-hwcaps",
                "tls",
                "haswell",
                "xeon_phi",
                "avx512_1",
                "atomics",
                env::consts::ARCH,
            ];
            for child in &subfolders {
                if relative && folder.join(child).exists() {
                    self.note(Source::System, &path, WORKING_DIRECTORY);
                    return false;
                }
            }
            if is_stub(&path) {
                return false;
            }
        }
        true
    }

    fn open(&mut self, source: Source, path: &Path) {
        if is_stub(path) {
            return self.note(source, path, STUB);
        }
        match Handle::open(path.as_os_str()) {
            Ok(handle) => self.judge(source, handle),
            Err(reason) => self.note(source, path, &reason),
        }
    }

    /// Accepts an open file or closes it again, so that it cannot shadow the right one.
    fn judge(&mut self, source: Source, handle: Handle) {
        let path = handle.path();
        if is_stub(&path) {
            self.note(source, &path, STUB);
        } else if source == Source::System && !places::is_absolute(path.as_os_str(), cfg!(windows))
        {
            self.note(source, &path, WORKING_DIRECTORY);
        } else if let Some(major) = self.other_major(handle) {
            self.wrong_major(source, &path, major);
        } else {
            self.found = Some(Loaded { handle, path, source });
            return;
        }
        handle.close();
    }

    /// The file's major, if it is known not to be the one wanted. The soname decides where it can,
    /// because libcudart 11 does not tell its version without a driver.
    fn other_major(&self, handle: Handle) -> Option<u8> {
        let spec = self.failure.spec;
        if self.major == 0 || handle.is_named(self.name) {
            return None;
        }
        for &(major, linux, windows) in spec.other_majors {
            if handle.is_named(native(linux, windows)) {
                return Some(major);
            }
        }
        let major = (version::ask(spec, handle)? / 1000) as u8;
        if major == self.major { None } else { Some(major) }
    }

    fn wrong_major(&mut self, source: Source, path: &Path, major: u8) {
        self.failure.other_major = Some(major);
        self.note(source, path, &format!("refused: it belongs to CUDA {}", u32::from(major)));
    }

    fn note(&mut self, source: Source, path: &Path, reason: &str) {
        self.failure.attempts.push(Attempt {
            path: path.to_path_buf(),
            source,
            reason: reason.to_owned(),
        });
    }
}

/// Toolkits keep link-time stand-ins for the driver's libraries in a folder named `stubs`.
fn is_stub(path: &Path) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let Some(folder) = real.parent() else { return false };
    matches!(
        folder.as_os_str().as_encoded_bytes(),
        [.., b'/' | b'\\', b's', b't', b'u', b'b', b's']
    )
}

/// Loads the neighbours that the library will ask for by bare name, which the system loader would
/// not find in a wheel's folder. If one fails, the library reports that when it needs the file.
fn preload_companions(companion: &str, library: &Path) {
    let Some(folder) = library.parent() else { return };
    if companion.is_empty() {
        return;
    }
    for name in &list(folder.as_os_str()) {
        if contains(name, companion)
            && contains(name, native(".so", ".dll"))
            && !contains(name, ".alt")
        {
            let _ = Handle::open(folder.join(name).as_os_str());
        }
    }
}

/// `str::contains` brings a search algorithm that is a tenth of the loader's size.
fn contains(name: &OsStr, part: &str) -> bool {
    let mut bytes = name.as_encoded_bytes();
    while let [_, rest @ ..] = bytes {
        if bytes.starts_with(part.as_bytes()) {
            return true;
        }
        bytes = rest;
    }
    false
}

fn variable(name: &str) -> Option<OsString> {
    if os::is_privileged() { None } else { env::var_os(name) }
}

fn list(folder: &OsStr) -> Vec<OsString> {
    let mut names = Vec::new();
    if let Ok(mut entries) = fs::read_dir(folder) {
        while let Some(Ok(entry)) = entries.next() {
            names.push(entry.file_name());
        }
    }
    names
}
