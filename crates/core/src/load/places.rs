//! Where to look, in order: a pure function of the environment, so any host can test each order.

use std::ffi::{OsStr, OsString};

use super::Source;
use crate::spec::{Spec, is_below};

/// The questions that the order depends on.
pub(super) struct Environment {
    /// A variable's value, unless it is unset or not to be trusted.
    pub variable: fn(&str) -> Option<OsString>,
    /// The names in a folder, in any order.
    pub list: fn(&OsStr) -> Vec<OsString>,
}

/// Receives each folder to search, after the process and the system loader have been asked.
pub(super) type Visit<'a> = &'a mut dyn FnMut(Source, &OsStr);

const TOOLKIT_ROOTS: &[(Source, &str)] =
    &[(Source::CudaPath, "CUDA_PATH"), (Source::CudaHome, "CUDA_HOME")];

const ARM: bool = cfg!(target_arch = "aarch64");
const MULTIARCH: &str =
    if ARM { "/usr/lib/aarch64-linux-gnu" } else { "/usr/lib/x86_64-linux-gnu" };
const TARGET: &str = if ARM { "targets/sbsa-linux/lib" } else { "targets/x86_64-linux/lib" };

pub(super) fn linux(spec: &Spec, major: u8, environment: &Environment, visit: Visit<'_>) {
    let walk = &mut Walk { environment, visit, windows: false, source: Source::System };
    let root = OsStr::new("");
    // The loader's own folders again, for when it had to be bypassed or stopped at a bad file.
    walk.search_path("LD_LIBRARY_PATH");
    walk.each(root, &[MULTIARCH, "/usr/lib64", "/usr/lib"]);
    if !spec.toolkit {
        walk.source = Source::UsualFolder;
        walk.each(
            root,
            &[
                "/usr/lib/wsl/lib",
                "/usr/local/nvidia/lib64",
                "/usr/local/nvidia/lib",
                "/run/opengl-driver/lib",
            ],
        );
        walk.each(OsStr::new("/run/nvidia/driver"), &[MULTIARCH, "usr/lib64"]);
        return;
    }
    for &(source, variable) in
        &[(Source::VirtualEnv, "VIRTUAL_ENV"), (Source::Conda, "CONDA_PREFIX")]
    {
        if let Some(prefix) = walk.root(source, variable) {
            if source == Source::Conda {
                walk.each(&prefix, &["lib", TARGET]);
            }
            for python in &walk.newest_first(&walk.join(&prefix, "lib"), "python") {
                walk.wheels(spec, major, &walk.join(python, "site-packages/nvidia"), &["lib"]);
            }
        }
    }
    for &(source, variable) in TOOLKIT_ROOTS {
        if let Some(toolkit) = walk.root(source, variable) {
            walk.each(&toolkit, &["lib64", "lib", TARGET]);
        }
    }
    walk.source = Source::UsualFolder;
    walk.each(root, &["/usr/local/cuda/lib64"]);
    for toolkit in &walk.newest_first(OsStr::new("/usr/local"), "cuda-") {
        walk.each(toolkit, &["lib64"]);
    }
    walk.each(root, &["/opt/cuda/lib64"]);
}

pub(super) fn windows(spec: &Spec, major: u8, environment: &Environment, visit: Visit<'_>) {
    let walk = &mut Walk { environment, visit, windows: true, source: Source::System };
    // The flags that keep the loader out of the working directory keep it off PATH too.
    walk.search_path("PATH");
    if spec.toolkit {
        for &(source, variable) in
            &[(Source::VirtualEnv, "VIRTUAL_ENV"), (Source::Conda, "CONDA_PREFIX")]
        {
            if let Some(prefix) = walk.root(source, variable) {
                if source == Source::Conda {
                    walk.each(&prefix, &["Library/bin/x64", "Library/bin", "bin"]);
                }
                walk.wheels(
                    spec,
                    major,
                    &walk.join(&prefix, "Lib/site-packages/nvidia"),
                    &["bin/x86_64", "bin"],
                );
            }
        }
        for &(source, variable) in TOOLKIT_ROOTS {
            if let Some(toolkit) = walk.root(source, variable) {
                walk.each(&toolkit, &["bin/x64", "bin"]);
            }
        }
    }
    if let Some(programs) = walk.root(Source::UsualFolder, "ProgramFiles") {
        if spec.toolkit {
            for toolkit in
                &walk.newest_first(&walk.join(&programs, "NVIDIA GPU Computing Toolkit/CUDA"), "v")
            {
                walk.each(toolkit, &["bin/x64", "bin"]);
            }
        }
        if !spec.windows_folder.is_empty() {
            walk.each(&programs, &[spec.windows_folder]);
        }
    }
}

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

struct Walk<'a> {
    environment: &'a Environment,
    visit: Visit<'a>,
    windows: bool,
    source: Source,
}

impl Walk<'_> {
    /// Moves on to the folders under a variable, if it holds an absolute path.
    fn root(&mut self, source: Source, variable: &str) -> Option<OsString> {
        self.source = source;
        let value = (self.environment.variable)(variable)?;
        if is_absolute(&value, self.windows) { Some(value) } else { None }
    }

    fn search_path(&mut self, variable: &str) {
        let Some(value) = (self.environment.variable)(variable) else { return };
        let mut rest = Some(value.as_os_str());
        while let Some(folder) = next_entry(&mut rest, self.windows) {
            if is_absolute(folder, self.windows) {
                (self.visit)(self.source, folder);
            }
        }
    }

    fn each(&mut self, parent: &OsStr, children: &[&str]) {
        for child in children {
            let folder = self.join(parent, child);
            (self.visit)(self.source, &folder);
        }
    }

    /// From CUDA 13 the wheels share a folder per major; before, each library had its own.
    fn wheels(&mut self, spec: &Spec, major: u8, nvidia: &OsStr, children: &[&str]) {
        if spec.wheel_folder.is_empty() {
            return;
        }
        if !matches!(major, 1..=12) {
            for shared in &self.newest_first(nvidia, "cu") {
                self.each(shared, children);
            }
        }
        if major <= 12 {
            self.each(&self.join(nvidia, spec.wheel_folder), children);
        }
    }

    /// The children of `parent` that are named `prefix` and a version.
    fn newest_first(&self, parent: &OsStr, prefix: &str) -> Vec<OsString> {
        let mut found: Vec<OsString> = Vec::new();
        for name in &(self.environment.list)(parent) {
            if let Some(name) = name.to_str()
                && let Some([b'0'..=b'9', ..]) = name.as_bytes().strip_prefix(prefix.as_bytes())
            {
                // An insertion sort, because the standard one adds kilobytes to every program.
                let (path, mut place) = (self.join(parent, name), 0);
                while place < found.len()
                    && is_below(path.as_encoded_bytes(), found[place].as_encoded_bytes())
                {
                    place += 1;
                }
                found.insert(place, path);
            }
        }
        found
    }

    /// Joins with the separator of the platform that is searched, which may not be the host.
    fn join(&self, parent: &OsStr, child: &str) -> OsString {
        let mut path = parent.to_os_string();
        let mut rest = child;
        while !rest.is_empty() {
            let mut end = 0;
            while end < rest.len() && rest.as_bytes()[end] != b'/' {
                end += 1;
            }
            if !matches!(path.as_encoded_bytes(), [.., b'/' | b'\\']) {
                path.push(if self.windows { "\\" } else { "/" });
            }
            path.push(rest.get(..end).unwrap_or(""));
            rest = rest.get(end + 1..).unwrap_or("");
        }
        path
    }
}
