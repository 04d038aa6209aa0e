//! The loader, errors, views and owned handles shared by the cudabind crates.
//!
//! Programs depend on a binding crate such as `cudabind-driver`, and meet these types through it:
//! a [`Library`] says which file is loaded, a [`Module`] which functions it has, and an [`Error`]
//! why a call failed.

mod c_types;
#[cfg(feature = "intercept")]
mod call;
#[cfg(feature = "toolkit")]
mod candidates;
mod checks;
#[cfg(feature = "any-major")]
mod differences;
mod dispatch;
mod dotted;
mod error;
#[cfg(feature = "exit")]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]
mod exit;
mod explain;
mod fields;
mod hazard;
mod hook;
#[cfg(feature = "intercept")]
mod intercept;
mod ledger;
mod library;
mod load;
mod loading;
mod module;
mod packed;
mod reasons;
#[cfg(feature = "recording")]
mod recording;
mod release;
#[cfg_attr(not(feature = "any-major"), allow(dead_code))]
mod resolver;
#[cfg(feature = "serde")]
mod serializing;
mod source;
mod spec;
mod status;
mod symbol;
mod trust;
#[cfg(feature = "intercept")]
mod turn;
mod uuid;
mod value_names;
mod version;
mod warning;
mod wrap;

pub use error::{Error, Result};
pub use fields::Entries;
#[cfg(feature = "intercept")]
pub use intercept::{Fake, ProcessFake};
pub use library::Library;
pub use load::copies::OtherCopy;
pub use load::outcome::{Attempt, LoadFailure, Loaded};
#[cfg(feature = "toolkit")]
pub use load::toolkit::{
    installation::{Installation, InstallationKind},
    needs::Relation,
    survey::{Candidate, Dependency},
};
pub use module::Module;
pub use packed::Unaligned;
#[cfg(feature = "recording")]
pub use recording::{Recording, Replay};
pub use release::Release;
pub use source::Source;
pub use status::Status;
pub use symbol::Function;
pub use uuid::{ParseUuidError, Uuid};
pub use version::Version;
#[cfg(feature = "wrappers")]
pub use wrap::address::{Address, ReadAs, host_ptr};
#[cfg(feature = "wrappers")]
pub use wrap::elements::{Given, Held, Taken};
#[cfg(feature = "wrappers")]
pub use wrap::flexible::Flexible;
pub use wrap::frozen::{Freezable, Frozen, Reads};
pub use wrap::handle::{Destroy, Handle, Kind, Owned, Shared};
#[cfg(feature = "wrappers")]
pub use wrap::holder::{Child, Children, Holder};
#[cfg(feature = "wrappers")]
pub use wrap::key::{Key, Keys, StoredAs};
#[cfg(feature = "wrappers")]
pub use wrap::launch::KernelArgs;
#[cfg(feature = "wrappers")]
pub use wrap::owners::{Ending, Guard, Memory, NoHandle, OnHost, Plain};
pub use wrap::slot::OptionSlot;
#[cfg(feature = "wrappers")]
pub use wrap::tagged::TaggedKey;
pub use wrap::value::Value;
pub use wrap::view::View;

/// What generated code is written against. It may change in any version.
#[doc(hidden)]
pub mod __private {
    pub use std::mem::transmute;
    pub use std::option::Option;

    #[cfg(feature = "half")]
    pub use half;

    pub use crate::c_types::debug_enum;
    #[cfg(feature = "any-major")]
    pub use crate::differences::Differences;
    #[cfg(feature = "exit")]
    pub use crate::exit::Running;
    pub use crate::explain::{with_log, with_reason};
    pub use crate::fields::{IfAvailable, Printed, Quoted, debug_member, debug_struct, entries};
    pub use crate::hazard::{Hazard, Renumbered, Renumbering, falling_back, preferring};
    pub use crate::load::os::variable;
    pub use crate::load::plugin::Plugin;
    pub use crate::packed::{bits, set_bits};
    pub use crate::spec::{
        Also, BuiltIn, Early, Encoding, Explainer, OtherFile, Part, Recorded, Spec, VersionQuery,
    };
    pub use crate::status::{BaseStatus, has_failed};
    pub use crate::symbol::Symbol;
    pub use crate::trust::Trust;
    pub use crate::value_names::{Names, name_of, names_of_bits, print_bits, print_choice};
    pub use crate::warning::{note_warning, take_warning};
    pub use crate::wrap::arrays::*;
    pub use crate::wrap::families::Families;
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::filling::{Scratch, mark, unmarked};
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::flexible::flexible;
    pub use crate::wrap::frozen::read;
    pub use crate::wrap::handle::raw;
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::holding::{end_unless_held, note_kind};
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::key::{ValueRoom, set_member};
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::launch::AsOwner;
    pub use crate::wrap::locks::{HandleLocks, Lock};
    pub use crate::wrap::registers::{HandleSet, Homes};
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::room::Room;
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::sizing::Sizing;
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::stack::on_large_stack;
    #[cfg(feature = "wrappers")]
    pub use crate::wrap::storage::Storage;
    pub use crate::wrap::value::member;
    pub use crate::wrap::view::view;
    pub use crate::{anonymous_member, c_enum, c_flags, c_struct, c_union, enumerators};
    pub use crate::{arguments, fallback, fallbacks, flag_bits, loader, release, status};
    pub use crate::{byte_string, c_uuid, named_values};
    #[cfg(feature = "serde")]
    pub use {crate::serialized, crate::serializing::IfSet, serde};

    /// What the macro of the `serde` feature uses.
    #[cfg(feature = "serde")]
    pub mod serialize {
        pub use crate::serializing::{bits, choice, enumerator};
    }

    #[cfg(not(feature = "intercept"))]
    pub use crate::function;
    #[cfg(feature = "recording")]
    pub use crate::{
        call::shape::{Field, Mark, Shape, Shaped, shape_of},
        replayed, shape,
    };
    #[cfg(feature = "intercept")]
    pub use crate::{either_function as function, fake, intercepted_arguments};

    #[cfg(feature = "intercept")]
    pub use crate::{intercept::Simulator, turn::Turn};

    /// The hook that a crate gives its libraries.
    #[cfg(feature = "intercept")]
    pub const HOOK: Option<&dyn crate::hook::Hook> = Some(&crate::intercept::Interceptor);
    /// The hook that a crate gives its libraries.
    #[cfg(not(feature = "intercept"))]
    pub const HOOK: Option<&dyn crate::hook::Hook> = None;

    /// What the macros of the `intercept` feature use.
    #[cfg(feature = "intercept")]
    pub mod intercept {
        pub use crate::call::{About, Query, Returns};
        pub use crate::intercept::{call, install};

        /// The words in which a function's roles are written.
        pub mod roles {
            pub use crate::call::Capacity::*;
            pub use crate::call::Number::*;
            pub use crate::call::Role::*;
        }
    }
}

/// The folder that this crate was compiled from.
#[cfg(feature = "source-folder")]
#[doc(hidden)]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");
