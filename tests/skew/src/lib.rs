//! Wrappers of one release on libraries of another: right values or an error, and never an overrun.

#![cfg(all(test, target_os = "linux"))]

mod fields;
mod functions;
mod statistics;
mod struct_versions;
mod updates;

use cudabind_core::{Error, Release, Result};

/// The module that a refused call names.
#[track_caller]
fn refused<T>(result: Result<T>) -> Option<Release> {
    match result.err() {
        Some(Error::IncompatibleCall { module, .. }) => module,
        other => panic!("the call was not refused: {other:?}"),
    }
}
