//! The libraries under test: their headers, and the omissions that their policies own up to.

use wildmatch::WildMatch;

/// One library and its crate.
#[derive(Debug, PartialEq, Eq)]
pub struct Library {
    /// The name in `cudabind-<name>` and `headers-config/<name>.toml`.
    pub name: &'static str,
    /// The headers that are always bound.
    pub headers: &'static [&'static str],
    /// Cargo features, each with the header it adds.
    pub features: &'static [(&'static str, &'static str)],
    /// The first release that has the library, as `(major, minor)`.
    pub first: (u8, u8),
    /// Whether the headers have a per-thread default stream mode.
    pub per_thread: bool,
    /// Whether NVIDIA ships it for Windows.
    pub windows: bool,
}

const PLAIN: Library = Library {
    name: "",
    headers: &[],
    features: &[],
    first: (0, 0),
    per_thread: false,
    windows: true,
};

/// The driver API.
pub const DRIVER: Library = Library {
    name: "driver",
    headers: &["cuda.h", "cudaProfiler.h"],
    features: &[("gl", "cudaGL.h"), ("egl", "cudaEGL.h")],
    per_thread: true,
    ..PLAIN
};

/// The runtime API.
pub const RUNTIME: Library = Library {
    name: "runtime",
    headers: &["cuda_runtime_api.h", "cuda_profiler_api.h"],
    features: &[("gl", "cuda_gl_interop.h"), ("egl", "cuda_egl_interop.h")],
    per_thread: true,
    ..PLAIN
};

/// The management library.
pub const NVML: Library = Library { name: "nvml", headers: &["nvml.h"], ..PLAIN };

/// GPUDirect Storage.
pub const CUFILE: Library =
    Library { name: "cufile", headers: &["cufile.h"], first: (12, 6), windows: false, ..PLAIN };

/// The run-time compiler.
pub const NVRTC: Library = Library { name: "nvrtc", headers: &["nvrtc.h"], ..PLAIN };

/// Every library. The driver comes first because the others share its types.
pub const ALL: [&Library; 5] = [&DRIVER, &RUNTIME, &NVML, &CUFILE, &NVRTC];

impl Library {
    /// Whether `release` has this library.
    pub fn is_in(&self, release: cudabind_gen::Release) -> bool {
        let (major, minor) = self.first;
        release >= format!("{major}.{minor}").parse().expect("two numbers are a release")
    }

    /// The variable that names the file to load.
    pub fn variable(&self) -> String {
        format!("CUDABIND_{}_LIBRARY", self.name.to_uppercase())
    }

    /// The names excused by the `[raw.<table>]` table of this library's policy.
    pub fn excused(&self, table: &str) -> Globs {
        let path = crate::workspace().join(format!("headers-config/{}.toml", self.name));
        let policy: toml::Table = crate::read(&path).parse().expect("the policy is TOML");
        let entries = policy.get("raw").and_then(|raw| raw.get(table)?.as_table());
        Globs(entries.into_iter().flatten().map(|(glob, _)| WildMatch::new(glob)).collect())
    }
}

/// Patterns over C names.
pub struct Globs(Vec<WildMatch>);

impl Globs {
    /// Whether any pattern matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }
}
