//! The names of NVIDIA's libraries, stated apart from the policies so that tests check those too.

use std::path::PathBuf;

/// One of NVIDIA's libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    variable: &'static str,
    /// `{major}` stands for the release's major.
    soname: &'static str,
    /// What follows that major in CUDA 11.
    suffix_of_11: &'static str,
}

/// `libcuda`.
pub const DRIVER: Library =
    Library { variable: "CUDABIND_DRIVER_LIBRARY", soname: "libcuda.so.1", suffix_of_11: "" };
/// `libcudart`.
pub const RUNTIME: Library = Library {
    variable: "CUDABIND_RUNTIME_LIBRARY",
    soname: "libcudart.so.{major}",
    suffix_of_11: ".0",
};
/// `libnvidia-ml`.
pub const NVML: Library =
    Library { variable: "CUDABIND_NVML_LIBRARY", soname: "libnvidia-ml.so.1", suffix_of_11: "" };
/// `libcufile`.
pub const CUFILE: Library =
    Library { variable: "CUDABIND_CUFILE_LIBRARY", soname: "libcufile.so.0", suffix_of_11: "" };
/// `libnvrtc`.
pub const NVRTC: Library = Library {
    variable: "CUDABIND_NVRTC_LIBRARY",
    soname: "libnvrtc.so.{major}",
    suffix_of_11: ".2",
};

impl Library {
    /// The environment variable that names the file to load.
    pub fn variable(self) -> &'static str {
        self.variable
    }

    /// The soname in `release`, such as "13.0".
    pub fn soname(self, release: &str) -> String {
        let major = release.split('.').next().unwrap_or(release);
        let suffix = if major == "11" { self.suffix_of_11 } else { "" };
        self.soname.replace("{major}", &format!("{major}{suffix}"))
    }

    /// NVIDIA's own file from the wheels of `release`. The driver and NVML have none.
    pub fn real(self, release: &str) -> PathBuf {
        let path = crate::fetch(release, self == NVRTC).join("lib").join(self.soname(release));
        assert!(path.is_file(), "the wheels of CUDA {release} have no {}", self.soname(release));
        path
    }
}
