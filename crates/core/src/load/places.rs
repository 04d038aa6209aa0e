//! Where to look, in order: a pure function of the environment, so any host can test each order.
//!
//! Lists of folders are written as search paths, which weigh far less than arrays of strings.

use std::ffi::{OsStr, OsString};

use super::Source;
use super::paths::{is_absolute, join, next_entry};
use crate::spec::{Spec, is_below};

/// The target's folder under `/usr/lib`, or under a toolkit's `targets`.
#[cfg(not(target_arch = "aarch64"))]
macro_rules! target {
    (system) => {
        "x86_64-linux-gnu"
    };
    (toolkit) => {
        "x86_64-linux"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! target {
    (system) => {
        "aarch64-linux-gnu"
    };
    (toolkit) => {
        "sbsa-linux"
    };
}

const LINUX_SYSTEM: &str = concat!("/usr/lib/", target!(system), ":/usr/lib64:/usr/lib");
const LINUX_DRIVER: &str = concat!(
    "/usr/lib/wsl/lib:/usr/local/nvidia/lib64:/usr/local/nvidia/lib:/run/opengl-driver/lib:",
    "/run/nvidia/driver/usr/lib/",
    target!(system),
    ":/run/nvidia/driver/usr/lib64"
);

/// One pass over the folders that come after the process and the system loader.
pub(super) struct Walk<'a, const WINDOWS: bool> {
    /// A variable's value, unless it is unset or not to be trusted.
    pub variable: fn(&str) -> Option<OsString>,
    pub visit: &'a mut dyn FnMut(Source, &OsStr),
}

/// Gives the names in a folder, in any order.
pub(super) type List = fn(&OsStr) -> Vec<OsString>;

impl<const WINDOWS: bool> Walk<'_, WINDOWS> {
    /// The system loader's own folders again, for when it had to be bypassed or stopped at a bad
    /// file. On Windows, the flags that keep it out of the working directory keep it off `PATH` too.
    pub fn system(&mut self) {
        if let Some(value) = &(self.variable)(if WINDOWS { "PATH" } else { "LD_LIBRARY_PATH" }) {
            self.absolute(Source::System, value);
        }
        if !WINDOWS {
            self.absolute(Source::System, LINUX_SYSTEM.as_ref());
        }
    }

    /// What follows for a library that comes with the driver.
    pub fn driver(&mut self, spec: &Spec) {
        if !WINDOWS {
            self.absolute(Source::UsualFolder, LINUX_DRIVER.as_ref());
        } else {
            self.own_folder(spec);
        }
    }

    /// What follows for a library that comes with the toolkit.
    pub fn toolkit(&mut self, spec: &Spec, major: u8, list: List) {
        if let Some(prefix) = &self.root("VIRTUAL_ENV") {
            self.wheels(Source::VirtualEnv, prefix, spec, major, list);
        }
        if let Some(prefix) = &self.root("CONDA_PREFIX") {
            let linux = concat!("lib:targets/", target!(toolkit), "/lib");
            let children = if WINDOWS { r"Library\bin\x64;Library\bin;bin" } else { linux };
            self.under(Source::Conda, prefix, children);
            self.wheels(Source::Conda, prefix, spec, major, list);
        }
        let linux = concat!("lib64:lib:targets/", target!(toolkit), "/lib");
        let children = if WINDOWS { r"bin\x64;bin" } else { linux };
        for &(source, variable) in
            &[(Source::CudaPath, "CUDA_PATH"), (Source::CudaHome, "CUDA_HOME")]
        {
            if let Some(toolkit) = &self.root(variable) {
                self.under(source, toolkit, children);
            }
        }
        if !WINDOWS {
            (self.visit)(Source::UsualFolder, "/usr/local/cuda/lib64".as_ref());
            for toolkit in &Self::newest_first("/usr".as_ref(), "local", "cuda-", list) {
                self.under(Source::UsualFolder, toolkit, "lib64");
            }
            (self.visit)(Source::UsualFolder, "/opt/cuda/lib64".as_ref());
        } else if let Some(programs) = &self.root("ProgramFiles") {
            for toolkit in
                &Self::newest_first(programs, r"NVIDIA GPU Computing Toolkit\CUDA", "v", list)
            {
                self.under(Source::UsualFolder, toolkit, children);
            }
            self.own_folder(spec);
        }
    }

    fn own_folder(&mut self, spec: &Spec) {
        if !spec.windows_folder.is_empty()
            && let Some(programs) = &self.root("ProgramFiles")
        {
            self.under(Source::UsualFolder, programs, spec.windows_folder);
        }
    }

    /// From CUDA 13 the wheels share a folder per major; before, each library had its own.
    fn wheels(&mut self, source: Source, prefix: &OsStr, spec: &Spec, major: u8, list: List) {
        if spec.wheel_folder.is_empty() {
            return;
        }
        let (pythons, nvidia, children) = if WINDOWS {
            (vec![join(prefix, "Lib".as_ref(), true)], r"site-packages\nvidia", r"bin\x86_64;bin")
        } else {
            (Self::newest_first(prefix, "lib", "python", list), "site-packages/nvidia", "lib")
        };
        for python in &pythons {
            if !matches!(major, 1..=12) {
                for shared in &Self::newest_first(python, nvidia, "cu", list) {
                    self.under(source, shared, children);
                }
            }
            if major <= 12 {
                let nvidia = join(python, nvidia.as_ref(), WINDOWS);
                self.under(source, &join(&nvidia, spec.wheel_folder.as_ref(), WINDOWS), children);
            }
        }
    }

    /// A variable's value, if it is an absolute path.
    fn root(&self, variable: &str) -> Option<OsString> {
        let value = (self.variable)(variable)?;
        if is_absolute(&value, WINDOWS) { Some(value) } else { None }
    }

    #[inline(never)]
    fn absolute(&mut self, source: Source, search_path: &OsStr) {
        let mut rest = Some(search_path);
        while let Some(folder) = next_entry(&mut rest, WINDOWS) {
            if is_absolute(folder, WINDOWS) {
                (self.visit)(source, folder);
            }
        }
    }

    #[inline(never)]
    fn under(&mut self, source: Source, parent: &OsStr, children: &str) {
        let mut rest = Some(children.as_ref());
        while let Some(child) = next_entry(&mut rest, WINDOWS) {
            (self.visit)(source, &join(parent, child, WINDOWS));
        }
    }

    /// The children of `root`'s `folder` that are named `prefix` and a version.
    fn newest_first(root: &OsStr, folder: &str, prefix: &str, list: List) -> Vec<OsString> {
        let parent = join(root, folder.as_ref(), WINDOWS);
        let mut found: Vec<OsString> = Vec::new();
        for name in &list(&parent) {
            if let Some([b'0'..=b'9', ..]) = name.as_encoded_bytes().strip_prefix(prefix.as_bytes())
            {
                // An insertion sort, because the standard one adds kilobytes to every program.
                let (path, mut place) = (join(&parent, name, WINDOWS), 0);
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
}
