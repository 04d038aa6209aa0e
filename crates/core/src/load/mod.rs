//! The search: tries each place in order, and refuses the files that must not be used.

mod os;
mod outcome;
mod places;
mod refusal;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) use os::Handle;
pub use outcome::{Attempt, LoadFailure, Loaded, Source};
use places::Environment;
use refusal::{STUB, WORKING_DIRECTORY, is_stub};

use crate::spec::{Spec, native};
use crate::version;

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
        let companion = self.failure.spec.companion;
        if !companion.is_empty()
            && !preload_companions(companion, &loaded.path)
            && let Ok(real) = fs::canonicalize(&loaded.path)
        {
            preload_companions(companion, &real);
        }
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
        if self.found.is_none() {
            self.ask_system_loader();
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

    fn ask_system_loader(&mut self) {
        // Windows is told where not to look. On Linux, to refuse a file afterwards is too late:
        // its constructors have run by then.
        if !cfg!(windows)
            && let Some(library_path) = &variable("LD_LIBRARY_PATH")
            && let Some((path, reason)) = &refusal::on_library_path(library_path, self.name)
        {
            return self.note(Source::System, path, reason);
        }
        match Handle::open(self.name.as_ref()) {
            Ok(handle) => self.judge(Source::System, handle),
            Err(reason) => self.note(Source::System, self.name.as_ref(), &reason),
        }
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
        // The system loader's folders are walked again, and may lead to the same refusal.
        for known in &self.failure.attempts {
            if known.path.as_os_str() == path.as_os_str() {
                return;
            }
        }
        self.failure.attempts.push(Attempt {
            path: path.to_path_buf(),
            source,
            reason: reason.to_owned(),
        });
    }
}

/// Loads the neighbours that the library will ask for by bare name, which the system loader would
/// not find in a wheel's folder, and says whether there were any. If one is missing, the library
/// reports that when it needs the file.
fn preload_companions(companion: &str, library: &Path) -> bool {
    let Some(folder) = library.parent() else { return false };
    let mut any = false;
    for name in &list(folder.as_os_str()) {
        // An `.alt` file goes with an alternative build of the library, which is never searched for.
        if contains(name, companion)
            && contains(name, native(".so", ".dll"))
            && !contains(name, ".alt")
        {
            any |= Handle::open(folder.join(name).as_os_str()).is_ok();
        }
    }
    any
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

/// A set-uid process trusts no variable, since whoever started it has fewer rights.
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
