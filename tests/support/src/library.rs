//! The names of NVIDIA's libraries, stated apart from the policies so that tests check those too.

use std::path::PathBuf;

/// One of NVIDIA's libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Library {
    variable: &'static str,
    /// `{major}` stands for the release's major.
    soname: &'static str,
    /// The majors that break that pattern, each with its soname.
    exceptions: &'static [(&'static str, &'static str)],
}

/// `libcuda`.
pub const DRIVER: Library =
    Library { variable: "CUDABIND_DRIVER_LIBRARY", soname: "libcuda.so.1", exceptions: &[] };
/// `libcudart`.
pub const RUNTIME: Library = Library {
    variable: "CUDABIND_RUNTIME_LIBRARY",
    soname: "libcudart.so.{major}",
    exceptions: &[("11", "libcudart.so.11.0")],
};
/// `libnvidia-ml`.
pub const NVML: Library =
    Library { variable: "CUDABIND_NVML_LIBRARY", soname: "libnvidia-ml.so.1", exceptions: &[] };
/// `libcufile`.
pub const CUFILE: Library =
    Library { variable: "CUDABIND_CUFILE_LIBRARY", soname: "libcufile.so.0", exceptions: &[] };
/// `libnvrtc`.
pub const NVRTC: Library = Library {
    variable: "CUDABIND_NVRTC_LIBRARY",
    soname: "libnvrtc.so.{major}",
    exceptions: &[("11", "libnvrtc.so.11.2")],
};

impl Library {
    /// The names that the `[load]` table of the policy `name` states.
    pub(crate) fn of(name: &str, load: &toml::Value) -> Self {
        let linux =
            |files: &toml::Value| &*files["linux"].as_str().expect("a name").to_owned().leak();
        let majors = load.get("majors").and_then(toml::Value::as_table).into_iter().flatten();
        let exceptions = majors.map(|(major, files)| (&*major.clone().leak(), linux(files)));
        let variable = format!("CUDABIND_{}_LIBRARY", name.to_uppercase()).leak();
        Self { variable, soname: linux(load), exceptions: Vec::from_iter(exceptions).leak() }
    }

    /// The environment variable that names the file to load.
    pub fn variable(self) -> &'static str {
        self.variable
    }

    /// The soname in `release`, such as "13.0".
    pub fn soname(self, release: &str) -> String {
        let major = release.split('.').next().unwrap_or(release);
        let exception = self.exceptions.iter().find(|(own, _)| *own == major);
        exception.map_or(self.soname, |(_, soname)| soname).replace("{major}", major)
    }

    /// NVIDIA's own file from the wheels of `release`. The driver and NVML have none.
    pub fn real(self, release: &str) -> PathBuf {
        let path = crate::fetch(release, self == NVRTC).join("lib").join(self.soname(release));
        assert!(path.is_file(), "the wheels of CUDA {release} have no {}", self.soname(release));
        path
    }
}
