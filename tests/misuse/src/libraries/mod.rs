//! Each library's settings, calls and programs.

// The files in `cuda` are compiled once for the driver and once for the runtime.
#![allow(clippy::duplicate_mod)]

/// The calls that the build script wrote for one library. They name its module `api`.
macro_rules! planned_calls {
    ($library:literal) => {{
        #[allow(unused, clippy::all)]
        const CALLS: &[crate::draw::Call] = {
            use cudabind_tests_misuse_fixtures::Guarded;

            use crate::draw::{Call, Kind};
            use crate::wild::{indexes, unnamed, wild};
            include!(concat!(env!("OUT_DIR"), "/", $library, ".rs"))
        };
        CALLS
    }};
}

mod codecs;
mod compilers;
mod compute;
mod driver;
mod nvml;
mod nvrtc;
mod runtime;
mod services;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cudabind_core::Result;

use crate::Checked;
use crate::draw::Call;
use crate::scene::Scene;
use crate::setting::Setting;

/// Whether the case that this process runs needs a GPU.
pub static IS_ON_GPU: AtomicBool = AtomicBool::new(false);

/// Every library of the suite.
pub const ALL: [&Library; 24] = [
    &driver::LIBRARY,
    &runtime::LIBRARY,
    &nvrtc::LIBRARY,
    &nvml::LIBRARY,
    &codecs::nvcomp::LIBRARY,
    &compilers::nvfatbin::LIBRARY,
    &compilers::nvjitlink::LIBRARY,
    &compilers::nvvm::LIBRARY,
    &compute::cublas::LIBRARY,
    &compute::cublaslt::LIBRARY,
    &compute::cudnn::LIBRARY,
    &compute::cudss::LIBRARY,
    &compute::cufft::LIBRARY,
    &compute::curand::LIBRARY,
    &compute::cusolver::LIBRARY,
    &compute::cusolvermg::LIBRARY,
    &compute::cusparse::LIBRARY,
    &compute::cusparselt::LIBRARY,
    &compute::cutensor::LIBRARY,
    &services::cufile::LIBRARY,
    &services::cupti::LIBRARY,
    &services::nccl::LIBRARY,
    &services::nvtx::LIBRARY,
    // It is last because its calls take many seconds while other processes make contexts.
    &codecs::nvjpeg::LIBRARY,
];

/// One library's part of the suite.
pub struct Library {
    /// The end of its crate's name.
    pub name: &'static str,
    /// Why its cases cannot run on this host, if they cannot.
    pub lack: fn() -> Option<String>,
    /// Makes the calling thread ready for its calls.
    pub enter: fn() -> Result<()>,
    /// The scenes that its list names.
    pub settings: &'static [Setting],
    /// The listed wrappers that are safe.
    pub calls: &'static [Call],
    /// Its cases that are written by hand.
    pub programs: &'static [&'static [Program]],
}

impl Library {
    /// What the libraries on top of the driver have alike. A case that needs a GPU runs in its context.
    const FURTHER: Self = Self {
        name: "",
        lack: || None,
        enter: || if IS_ON_GPU.load(Ordering::Relaxed) { driver::enter() } else { Ok(()) },
        settings: &[],
        calls: &[],
        programs: &[],
    };

    /// A scene with a new object from each of the setting's wrappers that makes one from nothing.
    fn unset(&self, setting: &str) -> Result<Scene> {
        let calls = self.calls.iter().filter(|call| call.setting == setting);
        let parts = calls.filter_map(|call| Some(call.make?().map(|object| (call.name, object))));
        Ok(Scene { parts: parts.collect::<Result<_>>()? })
    }

    /// Whether a listed wrapper is safe, and so may be misused.
    pub fn promises(&self, wrapper: &str) -> bool {
        self.calls.iter().any(|call| call.name == wrapper)
    }

    /// The calls that are made on the scenes of `setting`.
    pub fn calls_in(&self, setting: &Setting) -> Vec<&'static Call> {
        self.calls.iter().filter(|call| call.setting == setting.name).collect()
    }
}

/// Why the cases that need a GPU cannot run on this host, if they cannot.
pub fn lack_of_gpu() -> Option<&'static str> {
    static LACK: LazyLock<Option<String>> = LazyLock::new(driver::lack);
    LACK.as_deref()
}

fn lack_of(loaded: Result<()>) -> Option<String> {
    loaded.err().map(|error| error.to_string())
}

/// A case that is written by hand.
pub struct Program {
    /// The end of the case's name.
    pub name: &'static str,
    /// The listed wrappers that it puts to the test. If one is not safe, the case is left out.
    pub wrappers: &'static [&'static str],
    /// Runs it, repeating any race for the given time.
    pub run: fn(Duration) -> Checked,
}

/// Lists functions as programs, each with its wrappers.
macro_rules! programs {
    ($($function:ident: $($wrapper:expr),+;)*) => {
        pub const PROGRAMS: &[crate::libraries::Program] = &[$(crate::libraries::Program {
            name: stringify!($function),
            wrappers: &[$($wrapper),+],
            run: $function,
        },)*];
    };
}
use programs;

/// Prints what a call gave, for whoever reads the report, and passes it on.
fn show<T>(what: &str, result: Result<T>) -> Result<T> {
    println!("{what}: {}", crate::kinds::status(&result));
    result
}
