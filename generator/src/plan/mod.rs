//! The plan stage: settles every public item's name, signature, obligations and docs.
//!
//! What comes after only reads the plan: `emit` prints it, and `guard` compares it with the record.
//! Each module below uses only those before it.

mod rust;

mod group;

mod krate;

mod names;

mod handles;
mod raw;
mod wrappers;

mod loader;
mod modules;

use rayon::prelude::*;

pub(crate) use group::{Group, Placed};
pub(crate) use handles::BorrowedHandle;
pub(crate) use loader::{Loader, SharedLibrary};
pub(crate) use modules::ReleaseModule;
pub(crate) use names::HANDLES;
pub(crate) use raw::Opaque;
pub(crate) use raw::item::*;
pub(crate) use rust::{Constant, FnSignature, Import, Ty, Typed, identifier};
pub(crate) use wrappers::item::*;

use crate::analysis::Library;
use crate::classify::Variant;
use crate::hazard::Hazards;
use crate::release::Release;
use krate::Crate;

/// All that one library's crate and reports hold.
pub(crate) struct CratePlan<'a> {
    /// The end of the crate's name.
    pub name: &'a str,
    pub title: &'a str,
    /// The address of the vendor's reference.
    pub reference: &'a str,
    /// The library whose handles it shares.
    pub base: Option<&'a str>,
    /// Whether `sys` holds all of the base's too.
    pub includes_base: bool,
    /// Whether another library has this one as its base.
    pub is_base: bool,
    /// Ascending.
    pub releases: &'a [Release],
    /// The Cargo features that switch further headers on.
    pub features: Vec<&'a str>,
    pub loader: Loader<'a>,
    pub modules: Vec<ReleaseModule>,
    pub opaque: Vec<Opaque>,
    pub handles: Vec<BorrowedHandle<'a>>,
    pub raw: Vec<Placed<RawItem<'a>>>,
    pub wrappers: Vec<Placed<WrapperItem<'a>>>,
    /// What became of each function, those with no wrapper too.
    pub functions: &'a [Variant],
    pub hazards: &'a Hazards,
}

pub(crate) fn plan<'a>(libraries: &'a [Library<'a>]) -> Vec<CratePlan<'a>> {
    libraries.par_iter().map(|library| one(Crate { library, all: libraries })).collect()
}

fn one(krate: Crate<'_>) -> CratePlan<'_> {
    let (policy, library) = (krate.policy(), krate.library);
    CratePlan {
        name: krate.name(),
        title: &policy.library.title,
        reference: &policy.library.docs,
        base: krate.base().map(Crate::name),
        includes_base: policy.library.includes_base,
        is_base: krate.is_base(),
        releases: &library.merged.releases,
        features: policy.parse.features.keys().map(String::as_str).collect(),
        loader: loader::plan(krate),
        modules: library.merged.scopes.iter().map(|scope| modules::plan(krate, scope)).collect(),
        opaque: raw::opaque(krate),
        handles: handles::all(krate),
        raw: raw::items(krate),
        wrappers: wrappers::items(krate),
        functions: &library.classified.variants,
        hazards: &library.hazards,
    }
}
