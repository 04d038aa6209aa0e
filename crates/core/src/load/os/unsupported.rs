//! Platforms without CUDA, where programs build and every load fails.

use std::ffi::{OsStr, OsString, c_void};

use super::Handle;

pub(crate) fn is_privileged() -> bool {
    false
}

impl Handle {
    pub(crate) fn open(_: &OsStr) -> Result<Self, String> {
        Err("this operating system has no CUDA".to_owned())
    }

    pub(crate) fn existing(_: &OsStr) -> Option<Self> {
        None
    }

    pub(in crate::load) fn close(self) {}

    pub(crate) fn find(self, _: &str) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(crate) fn path(self) -> OsString {
        OsString::new()
    }

    pub(crate) fn is_named(self, _: &str) -> bool {
        false
    }
}
