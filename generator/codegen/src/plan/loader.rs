//! Plans what a crate tells the loader: its shared libraries, their statuses and their functions.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Files, variable};
use super::needs::{self, Needs, Partners};
use super::planner::Planner;
use super::raw::symbol;
use gen_analysis::ReleaseInput;
use gen_analysis::classify::item_id;
use gen_analysis::merge::{Item, Merged, QueryShape, VersionQuery};
use gen_c::{Kind, Lookup};
use gen_policy::release::Release;
use gen_policy::{Encoding, Pattern, Version};

pub struct Loader<'a> {
    /// What goes before a release's number in messages.
    pub line: &'a str,
    pub is_of_toolkit: bool,
    pub closes_at_exit: bool,
    /// The symbols that stay open even so.
    pub spared_at_exit: BTreeSet<&'a str>,
    /// Whether the crate's `state` has code that asks for the reason of a failure.
    pub is_explained: bool,
    pub cure: &'a str,
    /// The environment variable that names the file to load.
    pub variable: String,
    /// The variable of the library whose statuses it returns.
    pub statuses_of: String,
    /// One for each file that the releases load.
    pub libraries: Vec<SharedLibrary<'a>>,
    pub partners: Partners,
    /// Each status's name. Where releases differ, it is the newest one's.
    pub statuses: BTreeMap<i32, &'a str>,
    /// The statuses that are no failure, besides zero.
    pub warnings: BTreeSet<i32>,
    /// Whether it has some, or returns the statuses of a base that has.
    pub has_warnings: bool,
    /// What a raw call returns when it cannot be made, by name and number.
    pub no_library: (&'a str, i128),
    pub no_function: (&'a str, i128),
    /// The status that refuses a struct's version, or 0.
    pub version_mismatch: i128,
    /// If it can be recorded, each field of core's `Recorded` that is a status.
    pub recording: Option<[(&'static str, i128); 5]>,
    /// The variables of the libraries that it is built on.
    pub bases: Vec<String>,
    /// The most parameters that a function has.
    pub arity: usize,
    pub catalog: Vec<CatalogEntry<'a>>,
}

impl Loader<'_> {
    /// Whether its libraries need more than the search for one file of the driver's.
    pub fn needs_full_search(&self) -> bool {
        let is_plain = |SharedLibrary { files, needs, .. }: &SharedLibrary<'_>| {
            files.major == 0
                && files.also_linux.is_empty()
                && files.also_windows.is_empty()
                && needs.parts.is_empty()
                && needs.linked.is_empty()
                && needs.opens.is_empty()
        };
        self.is_of_toolkit || !matches!(&self.libraries[..], [only] if is_plain(only))
    }
}

pub struct SharedLibrary<'a> {
    /// The name of its static.
    pub name: String,
    /// As the policy's `Load::instance` gives it.
    pub instance: u8,
    /// The oldest release that loads it.
    pub oldest: Release,
    pub newest: Release,
    pub files: Files,
    pub needs: Needs,
    /// Its releases by their major, if those are the toolkit's.
    pub cuda_majors: BTreeMap<u8, Vec<Release>>,
    /// The symbol that gives its version, and how.
    pub version_query: Option<(&'a str, VersionQuery)>,
    /// What the major and the minor are multiplied by in that version.
    pub factors: [u32; 2],
    /// Whether the patch level is part of `versions`.
    pub patch: bool,
    /// The number that each release's library gives.
    pub versions: Vec<(u32, Release)>,
    pub early: Vec<EarlyBuild<'a>>,
}

/// Builds that report `release` and behave as `like`, if `symbol` gives a version under `below`.
pub struct EarlyBuild<'a> {
    pub release: Release,
    pub symbol: &'a str,
    pub below: &'a str,
    /// Empty if it is not known.
    pub below_on_windows: &'a str,
    pub like: Release,
}

/// A name that a program can ask about, and what it stands for in some releases.
pub struct CatalogEntry<'a> {
    pub name: &'a str,
    pub symbol: &'a str,
    pub since: Release,
    pub feature: Option<&'a str>,
    pub releases: Vec<Release>,
}

pub(super) fn plan(planner: Planner<'_>) -> Loader<'_> {
    let (policy, merged) = (planner.policy(), &planner.library.merged);
    let code = |name: &str| merged.scopes.last().and_then(|it| it.value(name)).unwrap_or_default();
    let arity = |item: &Item| match &item.decl.kind {
        Kind::Function(signature) => signature.params.len(),
        _ => 0,
    };
    let instances: BTreeSet<u8> =
        merged.releases.iter().map(|&it| policy.load.instance(it)).collect();
    let mut partners = Partners::new();
    let libraries = instances.into_iter().map(|it| library(planner, it, &mut partners)).collect();
    let catalog = catalog(planner);
    let spared = &planner.library.classified.spared_at_exit;
    let spared = merged.items.iter().filter(|item| spared.contains(&item_id(item)));
    Loader {
        line: policy.load.line(),
        is_of_toolkit: policy.load.toolkit,
        closes_at_exit: policy.closes_at_exit(),
        spared_at_exit: spared.map(|item| symbol(item)).collect(),
        is_explained: policy.status.explained,
        cure: &policy.load.cure,
        variable: variable(planner.name()),
        statuses_of: variable(planner.status_owner()),
        libraries,
        partners,
        statuses: statuses(planner),
        warnings: every_status(planner)
            .filter(|(name, _)| Pattern::any(&policy.status.warnings, name))
            .map(|(_, code)| code)
            .collect(),
        has_warnings: (planner.bases().filter(|it| it.name() == planner.status_owner()))
            .map(|base| base.policy())
            .chain([policy])
            .any(|it| !it.status.warnings.is_empty()),
        no_library: (&policy.status.no_library, code(&policy.status.no_library)),
        no_function: (&policy.status.no_function, code(&policy.status.no_function)),
        version_mismatch: policy.status.version_mismatch.as_deref().map_or(0, code),
        recording: policy.recording.as_ref().map(|it| {
            [
                ("unrecorded", code(&it.unrecorded)),
                ("unreadable", code(&it.unreadable)),
                ("too_small", policy.status.too_small.as_deref().map_or(0, code)),
                ("timed_out", it.waits.as_ref().map_or(0, |it| code(&it.status))),
                ("lost", it.lost.as_ref().map_or(0, |it| code(&it.status))),
            ]
        }),
        bases: planner.bases().map(|base| variable(base.name())).collect(),
        arity: merged.items.iter().map(|item| arity(item)).max().unwrap_or(0),
        catalog,
    }
}

/// Each status of each release, the newest release's first.
fn every_status(planner: Planner<'_>) -> impl Iterator<Item = (&str, i32)> {
    let (scopes, ty) = (planner.library.merged.scopes.iter().rev(), &planner.policy().status.ty);
    // An error holds an unsigned status in the bits of an `i32`.
    scopes.flat_map(|it| it.enumerators_of(ty)).map(|(name, value)| (name, value as i32))
}

fn statuses(planner: Planner<'_>) -> BTreeMap<i32, &str> {
    let mut names = BTreeMap::new();
    every_status(planner).for_each(|(name, code)| _ = names.entry(code).or_insert(name));
    names
}

fn library<'a>(planner: Planner<'a>, instance: u8, partners: &mut Partners) -> SharedLibrary<'a> {
    let (load, all) = (&planner.policy().load, &planner.library.input.releases);
    let mut own: Vec<_> = all.iter().map(|each| each.release).collect();
    own.retain(|&release| load.instance(release) == instance);
    let (oldest, newest) = (own[0], own[own.len() - 1]);
    let (merged, status) = (&planner.library.merged, &planner.policy().status);
    let (version, scope) = (load.version.as_ref(), merged.scope(newest));
    let version_query = version.zip(scope).and_then(|(version, scope)| {
        let query = VersionQuery::of(version, merged, scope, status)?;
        Some((symbol(scope.function(&version.function)?), query))
    });
    let early = version.iter().flat_map(|version| &version.early).filter_map(|early| {
        let function = scope?.function(&early.function)?;
        let fits = QueryShape::Text.misfit(merged, &early.function, status).is_none();
        let (release, below, like) = (early.release, &early.below, early.like);
        let branch = Some(below).filter(|it| !it.contains('.'));
        let below_on_windows =
            early.below_on_windows.as_ref().or(branch).map_or("", String::as_str);
        fits.then(|| EarlyBuild {
            release,
            symbol: symbol(function),
            below,
            below_on_windows,
            like,
        })
    });
    let encoding = version.map(|version| version.encoding_of(newest)).unwrap_or_default();
    let lineage = load.lineage(newest);
    let known = all.iter().filter(|each| load.lineage(each.release) == lineage);
    let known = known.filter(|_| !version.is_some_and(|version| version.unrelated));
    let mut cuda_majors = BTreeMap::<u8, Vec<Release>>::new();
    for &release in own.iter().filter(|_| load.toolkit && load.own_line.is_none()) {
        cuda_majors.entry(release.major).or_default().push(release);
    }
    let mut builds =
        BTreeSet::from_iter(own.iter().map(|&it| planner.library.input.toolkit(it).major));
    // A library with a line of its own is also built for the major before the one that it is read with.
    if load.own_line.is_some() {
        builds.extend(builds.first().and_then(|oldest| oldest.checked_sub(1)));
    }
    SharedLibrary {
        name: planner.instance(newest),
        instance,
        oldest,
        newest,
        files: Files::of(load, &own),
        needs: needs::plan(load, &own, &builds, partners),
        cuda_majors,
        version_query,
        factors: [encoding.major, encoding.minor],
        patch: version.is_some_and(|version| version.patch),
        versions: known.map(|it| (reported(it, merged, version, encoding), it.release)).collect(),
        early: early.collect(),
    }
}

/// The number that a release's library gives as its version.
fn reported(
    input: &ReleaseInput,
    merged: &Merged,
    version: Option<&Version>,
    encoding: Encoding,
) -> u32 {
    let stated = version.and_then(|it| merged.scope(input.release)?.value(it.by_macro.as_ref()?));
    if let Some(number) = stated.and_then(|number| u32::try_from(number).ok()) {
        return number;
    }
    let mut parts = input.version.split('.').map(|part| part.parse::<u16>().map_or(0, u32::from));
    let [major, minor, patch] = std::array::from_fn(|_| parts.next().unwrap_or(0));
    let (major, minor) = match version.is_some_and(|version| version.of_component) {
        true => (major, minor),
        false => (input.release.major.into(), input.release.minor.into()),
    };
    let patch = if version.is_some_and(|version| version.patch) { patch } else { 0 };
    let parts = [(major, encoding.major), (minor, encoding.minor), (patch, 1)];
    let number: u64 = parts.iter().map(|&(part, factor)| u64::from(part) * u64::from(factor)).sum();
    number.min(i32::MAX as u64) as u32
}

fn catalog(planner: Planner<'_>) -> Vec<CatalogEntry<'_>> {
    let merged = &planner.library.merged;
    let mut entries = BTreeMap::<_, Vec<Release>>::new();
    for item in &merged.items {
        let scope = merged.scope_of(item);
        let exported = scope.function(item.name()).and_then(|function| match &function.decl.kind {
            Kind::Defaulting { target, .. } => scope.get(target),
            _ => Some(function),
        });
        if let Some(function) = exported {
            // Like those behind a feature, older entry points are not counted as missing.
            let topic = &item.decl.topic;
            let feature = topic.feature.as_deref().or(topic.is_legacy.then_some("legacy"));
            let key = (item.name(), symbol(function), function.since, feature);
            entries.entry(key).or_default().extend(&item.releases);
        }
    }
    let entry = |((name, symbol, since, feature), mut releases): (_, Vec<Release>)| {
        releases.sort();
        CatalogEntry { name, symbol, since, feature, releases }
    };
    entries.into_iter().map(entry).collect()
}
