//! The table from which a program learns which functions a release has. Core's `Module` reads it.

use super::Crate;
use super::names::bare;
use super::text::NOTICE;
use crate::c::Kind;
use crate::merge::Item;
use crate::release::{Release, runs};

pub(super) fn emit(krate: Crate<'_>) -> String {
    let merged = &krate.library.merged;
    let mut entries = std::collections::BTreeMap::<_, Vec<Release>>::new();
    for item in &merged.items {
        let scope = merged.scope_of(item);
        let exported: Option<&Item> =
            scope.function(item.name()).and_then(|function| match &function.decl.kind {
                Kind::Defaulting { target, .. } => scope.get(target).map(|target| &**target),
                _ => Some(function),
            });
        if let Some(function) = exported {
            let feature = item.decl.topic.feature.as_deref().unwrap_or("-");
            let label = match &function.decl.kind {
                Kind::Function(signature) => signature.label.as_deref(),
                _ => None,
            };
            entries
                .entry((item.name(), label.unwrap_or(bare(function)), function.since, feature))
                .or_default()
                .extend(&item.releases);
        }
    }
    let mut text = format!("# {NOTICE}\n# name symbol first last since feature\n");
    for ((name, symbol, since, feature), mut releases) in entries {
        releases.sort();
        for (first, last) in runs(&releases, &merged.releases) {
            let last = last.map_or("*".to_owned(), |last| last.to_string());
            text += &format!("{name} {symbol} {first} {last} {since} {feature}\n");
        }
    }
    text
}
