//! All the hazards of one library, and what they ask of each wrapper.

use std::collections::BTreeMap;

use super::finding::{Finding, UpdateReport};
use super::older::Substitute;
use super::renumber::Renumbering;
use super::tables::Eras;
use crate::merge::Item;
use gen_c::Kind;
use gen_policy::release::Release;

/// What a wrapper does before its call. `table` is a static in the crate's `generated::hazards`,
/// and `variant` the first release that agrees with the wrapper's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// `table.check(symbol, variant)?`.
    Agree { table: String, variant: Release },
    /// `table.forward(symbol, variant, entries, id)?` on a slice of `record`, and `.back` after.
    Translate { table: String, variant: Release, record: String, field: String },
}

/// The libraries that one function may be called on.
#[derive(Debug)]
pub struct Guard {
    pub table: String,
    pub eras: Eras,
    pub refuses_newer: bool,
}

/// A declaration's name, and the [lineage](gen_policy::Load::lineage) of its library.
pub(super) type Key = (String, u8);

#[derive(Debug, Default)]
pub struct Hazards {
    /// By release, then name.
    pub findings: Vec<Finding>,
    pub guards: BTreeMap<Key, Guard>,
    pub renumberings: Vec<Renumbering>,
    /// By release, then version.
    pub updates: Vec<UpdateReport>,
    /// By function and release.
    pub(super) substitutes: BTreeMap<(String, Release), Substitute>,
    pub(super) lineages: BTreeMap<Release, u8>,
    pub(super) notes: BTreeMap<Key, Vec<String>>,
    /// By function, the positions of the parameters behind which a library may write.
    pub(super) room: BTreeMap<Key, Vec<usize>>,
}

impl Hazards {
    /// The checks of `function`'s wrapper in `release`.
    pub fn checks(&self, function: &Item, release: Release) -> Vec<Check> {
        let Some(key) = self.key(function, release) else { return Vec::new() };
        let agree = self.guards.get(&key).and_then(|guard| {
            Some(Check::Agree { table: guard.table.clone(), variant: guard.eras.variant(release)? })
        });
        let translations = self.renumberings.iter().filter(|each| each.lineage == key.1);
        let translations = translations.filter_map(|each| {
            Some(Check::Translate {
                record: each.records.get(&(key.0.clone(), release))?.clone(),
                table: each.table.clone(),
                variant: each.eras.variant(release)?,
                field: each.field.clone(),
            })
        });
        agree.into_iter().chain(translations).collect()
    }

    /// The older function that the wrappers of `function` may call in `release`.
    pub fn substitute(&self, function: &Item, release: Release) -> Option<Substitute> {
        self.substitutes.get(&(function.name().to_owned(), release)).cloned()
    }

    /// The positions of the parameters of `function` that its wrapper must own and leave room behind.
    pub fn needs_room(&self, function: &Item, release: Release) -> &[usize] {
        self.key(function, release).and_then(|key| self.room.get(&key)).map_or(&[], Vec::as_slice)
    }

    /// Sentences for the docs of a raw item or its wrapper, in Markdown. They hold no text from policy.
    pub fn notes(&self, item: &Item) -> Vec<String> {
        let mut keys: Vec<_> =
            item.releases.iter().filter_map(|&release| self.key(item, release)).collect();
        keys.dedup();
        keys.iter().filter_map(|key| self.notes.get(key)).flatten().cloned().collect()
    }

    fn key(&self, item: &Item, release: Release) -> Option<Key> {
        let name = match &item.decl.kind {
            Kind::Mapping(target) | Kind::Defaulting { target, .. } => target,
            _ => item.name(),
        };
        Some((name.to_owned(), *self.lineages.get(&release)?))
    }
}
