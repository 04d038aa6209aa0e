//! The merge stage: one item for all the releases in which a name and its structure agree.

mod items;
mod layouts;
mod lending;
mod load;
mod names;
mod query;
mod raw;
mod recording;
mod shape;
mod status;

use std::sync::Arc;

pub use items::{Item, Merged, Scope};
pub use query::{QueryShape, VersionQuery};
pub use shape::Digest;

use crate::model::Api;
use gen_c::{Decl, Kind, Lookup, Type};
use gen_policy::release::Release;
use gen_policy::{Audit, Policy};
use rustc_hash::FxHashMap;

/// For a release, the scopes of the libraries that lend their items to it, the nearest first.
pub type Lent<'a> = &'a (dyn Fn(Release) -> Vec<&'a Scope> + Sync);

/// Merges `releases`, which ascend. What is `lent` under the same name is left to its library.
pub fn merge(
    library: &str,
    releases: Vec<(Release, Api)>,
    lent: Lent<'_>,
    policy: &Policy,
    audit: &Audit,
) -> Merged {
    let library: Arc<str> = library.into();
    let (releases, mut apis): (Vec<_>, Vec<_>) = releases.into_iter().unzip();
    if policy.load.has_windows() {
        apis.iter_mut().for_each(|api| api.hold_to_windows(&policy.raw, audit));
    }
    let measures: Vec<_> = apis.iter_mut().map(|api| std::mem::take(&mut api.measures)).collect();
    let lent: FxHashMap<_, _> = releases.iter().map(|&release| (release, lent(release))).collect();
    let inherited = |release: Release, name: &str| {
        // What is behind one of the base's features may not be compiled, unless all of the base is included.
        let is_there =
            |item: &&Arc<Item>| item.decl.topic.feature.is_none() || policy.library.includes_base;
        lent[&release].iter().find_map(|scope| scope.get(name).filter(is_there))
    };
    let is_lent = |index: usize, name: &str| {
        !policy.library.bases.is_empty() && inherited(releases[index], name).is_some()
    };
    let apis = names::settle(apis, is_lent);

    let mut items: Vec<Item> = Vec::new();
    let mut known = FxHashMap::<_, usize>::default();
    let mut of_any_library = FxHashMap::<_, Vec<usize>>::default();
    let mut since: FxHashMap<_, Release> = FxHashMap::default();
    let mut members: Vec<FxHashMap<&str, usize>> = Vec::new();
    for (&release, api) in releases.iter().zip(&apis) {
        let mut shapes = shape::Shapes::new(api, true);
        let mut own = FxHashMap::default();
        if !policy.library.bases.is_empty() {
            lent[&release].iter().for_each(|scope| lending::check(api, scope, release, audit));
        }
        for decl in api.decls().iter().filter(|decl| inherited(release, &decl.name).is_none()) {
            let shape = shapes.of(&decl.name);
            let calls = decl.kind.needs_library();
            // A deprecation must not split a type, which has to stay the same in every release.
            let key = (
                shape,
                shapes.details(&decl.name),
                calls && decl.deprecated,
                (decl.topic.feature.as_deref(), decl.topic.is_legacy),
            );
            let instance = if calls { policy.load.instance(release) } else { 0 };
            let index = *known.entry((key.clone(), instance)).or_insert_with(|| {
                let alike = of_any_library.entry(key).or_default();
                let shared =
                    alike.iter().find(|&&index| can_share(&items[index].decl, decl, policy));
                if let Some(&index) = shared {
                    return index;
                }
                let since = *since.entry((&decl.name, decl.kind.label())).or_insert(release);
                let (decl, library, releases) = (decl.clone(), library.clone(), Vec::new());
                alike.push(items.len());
                items.push(Item {
                    decl,
                    library,
                    releases,
                    since,
                    deprecated_in: None,
                    shape,
                    version: None,
                });
                items.len() - 1
            });
            items[index].releases.push(release);
            if decl.deprecated {
                items[index].deprecated_in.get_or_insert(release);
            }
            own.insert(decl.name.as_str(), index);
        }
        for (name, version) in versions(api, policy, audit) {
            if let Some(&index) = own.get(name) {
                items[index].version = items[index].version.or(Some(version));
            }
        }
        members.push(own);
    }

    for index in 0..items.len() {
        let first = releases.partition_point(|&release| release < items[index].releases[0]);
        let everywhere = |name: &str| {
            let Some(&other) = members[first].get(name) else {
                let lender = |&release: &Release| inherited(release, name).map(Arc::as_ptr);
                return items[index]
                    .releases
                    .iter()
                    .all(|it| lender(it) == lender(&releases[first]));
            };
            items[other].holds_in(&items[index].releases)
        };
        let mut kind = items[index].decl.kind.clone();
        kind.types_mut().into_iter().for_each(|ty| expand(ty, &apis[first], &everywhere));
        items[index].decl.kind = kind;
        check_version(&items[index], policy, audit);
    }

    let items: Vec<Arc<Item>> = items.into_iter().map(Arc::new).collect();
    let scope = |((&release, api), own): ((&Release, &Api), &FxHashMap<&str, usize>)| {
        let item = |name: &str| own.get(name).map(|&index| &items[index]);
        let items: Vec<_> =
            api.decls().iter().filter_map(|decl| item(&decl.name).cloned()).collect();
        let asked = lending::asked(&lent[&release], policy, audit);
        let borrowed = lending::borrowed(api, &asked, &|name| inherited(release, name));
        let names = items.iter().chain(&borrowed).map(|it| (it.name().to_owned(), it.clone()));
        Scope { release, names: names.collect(), items, borrowed }
    };
    let scopes = releases.iter().zip(&apis).zip(&members).map(scope).collect();
    let merged = Merged { items, releases, scopes };
    for (scope, measures) in merged.scopes.iter().zip(&measures) {
        layouts::check(scope, measures, audit);
    }
    if !policy.library.bases.is_empty() {
        lending::check_status(&merged, policy, audit);
    }
    for verify in [raw::verify, status::verify, load::verify, recording::verify] {
        verify(&merged, policy, audit);
    }
    merged
}

/// Whether one item can stand for two functions of the same shape in the libraries of two majors.
fn can_share(earlier: &Decl, later: &Decl, policy: &Policy) -> bool {
    // Wrappers take the names of parameters, outputs' fields and vouches from these.
    let names = |decl: &'_ Decl| match &decl.kind {
        Kind::Function(signature) | Kind::Defaulting { signature, .. } => {
            signature.params.iter().map(|param| param.name.clone()).collect()
        }
        _ => Vec::new(),
    };
    // An owner has one body for all of its function's releases, and a check is of one library.
    let is_checked = !policy.hazards.resolved.matching(&later.name).is_empty();
    names(earlier) == names(later) && earlier.topic == later.topic && !is_checked
}

/// Replaces the aliases in `ty` that some of its releases lack by what they stand for.
fn expand(ty: &mut Type, api: &Api, everywhere: &dyn Fn(&str) -> bool) {
    ty.leaves_mut(&mut |leaf| {
        if let Type::Named(name) = &*leaf
            && !everywhere(name)
            && let Some(target) = api.alias_target(leaf)
        {
            *leaf = target.clone();
            expand(leaf, api, everywhere);
        }
    });
}

/// Each versioned struct with its version: a macro that takes its size, or the one that policy names.
fn versions<'a>(api: &'a Api, policy: &'a Policy, audit: &Audit) -> Vec<(&'a str, i128)> {
    let defined = |name: &'a str| match api.kind(name)? {
        Kind::Alias(ty) => Some(api.nominal(ty)?.0),
        _ => Some(name),
    };
    let measured = api.decls().iter().filter_map(|decl| match &decl.kind {
        Kind::Constant { value, measures: Some(name), .. } => Some((defined(name)?, *value)),
        _ => None,
    });
    let stated = policy.raw.versions.iter().filter_map(|(name, constant)| {
        let (record, version) = (defined(name)?, api.value(constant));
        if version.is_some() || constant == "none" {
            audit.used(&["raw", "versions", name]);
        }
        Some((record, version?))
    });
    let field = policy.raw.version_field.as_deref().unwrap_or_default();
    let has_field = |name: &str| matches!(api.kind(name), Some(Kind::Record(record)) if record.field(field).is_some());
    measured.chain(stated).filter(|(name, _)| has_field(name)).collect()
}

fn check_version(item: &Item, policy: &Policy, audit: &Audit) {
    if let (Kind::Record(record), Some(field), None) =
        (&item.decl.kind, &policy.raw.version_field, item.version)
        && record.field(field).is_some()
        && !policy.raw.versions.contains_key(item.name())
    {
        let question =
            format!("`{}` has a `{field}` field, and no macro takes its size", item.name());
        audit.decide(
            "raw.versions",
            item.name(),
            question,
            format!("{} = \"none\" # or the constant that it must hold", item.name()),
        );
    }
}
