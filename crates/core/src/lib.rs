//! The loader, errors, views and owned handles shared by the cudabind crates.
//!
//! Programs depend on a binding crate such as `cudabind-driver`, and meet these types through it:
//! a [`Library`] says which file is loaded, a [`Module`] which functions it has, and an [`Error`]
//! why a call failed.

mod entry;
mod error;
mod hazard;
mod ledger;
mod library;
mod load;
mod module;
mod release;
mod spec;
mod status;
mod symbol;
mod types;
mod version;

pub use error::{Error, Result};
pub use library::Library;
pub use load::{Attempt, LoadFailure, Loaded, Source};
pub use module::Module;
pub use release::Release;
pub use symbol::Function;
pub use version::Version;

/// What generated code is written against. It may change in any version.
#[doc(hidden)]
pub mod __private {
    pub use std::mem::transmute;
    pub use std::option::Option;

    pub use crate::hazard::{Hazard, Renumbered, Renumbering};
    pub use crate::spec::{Early, Spec};
    pub use crate::symbol::Symbol;
    pub use crate::types::debug_enum;
    pub use crate::{anonymous_member, c_enum, c_flags, c_union, enumerators, function, zeroed};
    pub use crate::{fallback, fallbacks, loader, release, status};
}
