//! The libraries under test: their headers, and the omissions that their policies own up to.

use cudabind_gen::Release;
use cudabind_tests_support as support;
use wildmatch::WildMatch;

use crate::facts::Function;

/// One library and its crate.
#[derive(Debug, PartialEq, Eq)]
pub struct Library {
    /// The name in `cudabind-<name>` and `headers-config/<name>.toml`.
    pub name: &'static str,
    /// Its file's names.
    pub file: support::Library,
    /// The headers that are always bound.
    pub headers: &'static [&'static str],
    /// Cargo features, each with the header it adds.
    pub features: &'static [(&'static str, &'static str)],
    /// The first release that has the library, as `(major, minor)`.
    pub first: (u8, u8),
    /// Whether the headers have a per-thread default stream mode.
    pub per_thread: bool,
    /// Handles, each with the driver's name for the same type.
    pub handles: &'static [(&'static str, &'static str)],
    /// Whether NVIDIA ships it for Windows.
    pub windows: bool,
    /// What the headers declare for Windows alone. The crates have one API, which is Linux's.
    pub windows_only: &'static [&'static str],
}

const PLAIN: Library = Library {
    name: "",
    file: support::DRIVER,
    headers: &[],
    features: &[],
    first: (0, 0),
    per_thread: false,
    handles: &[],
    windows: true,
    windows_only: &[],
};

/// The driver API.
pub const DRIVER: Library = Library {
    name: "driver",
    headers: &["cuda.h", "cudaProfiler.h"],
    features: &[("gl", "cudaGL.h"), ("egl", "cudaEGL.h")],
    windows_only: &["CUDAAPI", "CUDA_CB", "HGPUNV", "cuWGLGetDevice"],
    per_thread: true,
    ..PLAIN
};

/// The runtime API.
pub const RUNTIME: Library = Library {
    name: "runtime",
    file: support::RUNTIME,
    headers: &["cuda_runtime_api.h", "cuda_profiler_api.h"],
    features: &[("gl", "cuda_gl_interop.h"), ("egl", "cuda_egl_interop.h")],
    handles: &[
        ("cudaStream_t", "CUstream"),
        ("cudaEvent_t", "CUevent"),
        ("cudaGraph_t", "CUgraph"),
    ],
    windows_only: &["CUDART_CB", "HGPUNV", "cudaWGLGetDevice"],
    per_thread: true,
    ..PLAIN
};

/// The management library.
pub const NVML: Library = Library {
    name: "nvml",
    file: support::NVML,
    headers: &["nvml.h"],
    windows_only: &["DECLDIR"],
    ..PLAIN
};

/// GPUDirect Storage.
pub const CUFILE: Library = Library {
    name: "cufile",
    file: support::CUFILE,
    headers: &["cufile.h"],
    first: (12, 6),
    handles: &[("CUstream", "CUstream")],
    windows: false,
    ..PLAIN
};

/// The run-time compiler.
pub const NVRTC: Library =
    Library { name: "nvrtc", file: support::NVRTC, headers: &["nvrtc.h"], ..PLAIN };

/// Every library. The driver comes first because the others share its types.
pub const ALL: [&Library; 5] = [&DRIVER, &RUNTIME, &NVML, &CUFILE, &NVRTC];

impl Library {
    /// The pinned releases that have this library, oldest first.
    pub fn releases(&self) -> Vec<Release> {
        let (major, minor) = self.first;
        let first = format!("{major}.{minor}").parse().expect("two numbers are a release");
        let mut releases = crate::project().releases();
        releases.retain(|release| *release >= first);
        releases
    }

    /// Whether this library exports `function`. cuFile's header also brings in the driver's.
    pub fn declares(&self, function: &Function) -> bool {
        self == &DRIVER || function.header != "cuda.h"
    }

    /// The entries of `[raw.<table>]` in this library's policy.
    pub fn policy(&self, table: &str) -> toml::Table {
        let path = support::workspace().join(format!("headers-config/{}.toml", self.name));
        let policy: toml::Table = crate::read(&path).parse().expect("the policy is TOML");
        let entries = policy.get("raw").and_then(|raw| raw.get(table)?.as_table());
        entries.cloned().unwrap_or_default()
    }

    /// The patterns that `[raw.<table>]` excuses, with alternatives taken apart.
    pub fn excused(&self, table: &str) -> Globs {
        let entries = self.policy(table);
        let patterns = entries.keys().flat_map(|key| key.split('|'));
        Globs(patterns.map(|pattern| WildMatch::new(pattern.trim())).collect())
    }
}

/// Patterns over C names.
pub struct Globs(pub Vec<WildMatch>);

impl Globs {
    /// Whether any pattern matches `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }
}
