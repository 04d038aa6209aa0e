//! Plans what a crate takes from the crates of its bases, and what it offers to those built on it.

use std::collections::BTreeMap;

use super::group::Placed;
use super::names::Names;
use super::planner::Planner;
use super::rust::Import;
use gen_c::{Kind, Type};
use gen_policy::release::Release;

pub struct Sharing<'a> {
    /// The crates that it depends on.
    pub bases: Vec<&'a str>,
    /// The base whose whole `sys` is part of its own.
    pub included: Option<&'a str>,
    /// Whether another crate depends on it.
    pub is_base: bool,
    /// Whether its types are compiled without its plain functions: for another crate, or an `_up` module.
    pub has_types_features: bool,
    /// The features of the releases, each with those that it implies, as a manifest writes them.
    pub features: Vec<(String, Vec<String>)>,
    /// The bases' types and constants that its headers declare, and so its `sys` has.
    pub borrowed: Vec<Placed<Borrowed>>,
    /// Whether its functions return a base's status.
    pub has_base_status: bool,
}

/// A base's type or constant.
pub struct Borrowed {
    pub name: Import,
    pub(super) c_name: String,
    /// What it is to the functions of this crate that return it.
    pub returned_as: Option<ReturnedAs>,
}

#[derive(Clone, Copy)]
pub enum ReturnedAs {
    Status,
    Data,
}

impl Sharing<'_> {
    /// The feature that switches a release's types and constants on.
    pub fn types_feature(&self, release: Release) -> String {
        if self.has_types_features { types_feature(release) } else { release.sys_feature() }
    }
}

fn types_feature(release: Release) -> String {
    format!("{}_types", release.module())
}

fn has_types_features(planner: Planner<'_>) -> bool {
    planner.library.input.lends_types || planner.library.survival.is_some()
}

pub(super) fn plan(planner: Planner<'_>) -> Sharing<'_> {
    let (library, included) = (planner.library, planner.library.bases.included);
    Sharing {
        bases: library.bases.all.clone(),
        included,
        is_base: library.input.is_base,
        has_types_features: has_types_features(planner),
        features: library.merged.releases.iter().flat_map(|&it| features(planner, it)).collect(),
        borrowed: borrowed(planner, included),
        has_base_status: planner.status_owner() != planner.name(),
    }
}

/// A release's features, from the largest down. Each implies the next, and its like in the bases.
fn features(planner: Planner<'_>, release: Release) -> Vec<(String, Vec<String>)> {
    let (library, toolkit) = (planner.library, planner.library.input.toolkit(release));
    let included =
        |feature| library.bases.included.map(|base| format!("cudabind-{base}/{feature}"));
    let has_it = |name: &&str| {
        planner.other(name).is_some_and(|it| it.library.merged.scope(toolkit).is_some())
    };
    let lenders = library.bases.of_types().filter(has_it);
    let of_types = lenders.map(|base| format!("cudabind-{base}/{}", types_feature(toolkit)));
    let whole = |sys| {
        [sys, "cudabind-core/wrappers".to_owned()].into_iter().chain(included(toolkit.module()))
    };
    let mut all = vec![(release.module(), whole(release.sys_feature()).collect())];
    let lowest = included(toolkit.sys_feature()).into_iter().chain(of_types).collect();
    if has_types_features(planner) {
        all.push((release.sys_feature(), vec![types_feature(release)]));
        all.push((types_feature(release), lowest));
    } else {
        all.push((release.sys_feature(), lowest));
    }
    if library.survival.is_some() {
        all.push((release.up_module(), whole(release.up_sys_feature()).collect()));
        let implied = vec![types_feature(release), "cudabind-core/any-major".to_owned()];
        all.push((release.up_sys_feature(), implied));
    }
    all
}

fn borrowed(planner: Planner<'_>, included: Option<&str>) -> Vec<Placed<Borrowed>> {
    let (mut all, mut returned) = (BTreeMap::new(), BTreeMap::new());
    let status = Type::named(&planner.policy().status.ty);
    for scope in &planner.library.merged.scopes {
        let results = scope.items.iter().filter_map(|item| match &item.decl.kind {
            Kind::Function(signature) => scope.definition(&signature.ret),
            _ => None,
        });
        let results = results.map(|item| (item, ReturnedAs::Data));
        for (item, meaning) in
            results.chain(scope.definition(&status).zip(Some(ReturnedAs::Status)))
        {
            returned.insert((&*item.library, item.id()), meaning);
        }
        let items = scope
            .borrowed
            .iter()
            .filter(|it| !it.decl.kind.needs_library() && Some(&*it.library) != included);
        for item in items {
            let entry = || (item, Names { planner, scope }.item(item), Vec::new());
            all.entry((&*item.library, item.id())).or_insert_with(entry).2.push(scope.release);
        }
    }
    let placed = all.into_iter().map(|(id, (source, name, releases))| {
        // A file of their own, since those of topics import the same names privately.
        Placed {
            group: planner.group(source, &releases),
            file: format!("shared_with_{}", source.library),
            item: Borrowed {
                name,
                c_name: source.name().to_owned(),
                returned_as: returned.get(&id).copied(),
            },
        }
    });
    placed.collect()
}
