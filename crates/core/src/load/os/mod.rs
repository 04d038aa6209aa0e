//! The system loader. Each platform gives `Handle` the same methods.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "unsupported.rs")]
mod platform;

use std::ffi::c_void;

pub(super) use platform::is_privileged;

/// An open library. Dropping the handle leaves the library loaded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Handle(*mut c_void);

// SAFETY: the pointer is a token for the system loader, which any thread may use.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}
