//! Finds where one symbol of one library means different things in different releases.

use crate::merge::{Item, Merged};
use crate::policy::{Audit, Policy};
use crate::release::Release;

/// What a wrapper does before its call. `table` is a static in the crate's `generated::hazards`,
/// and `variant` the first release that agrees with the wrapper's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// `table.check(symbol, variant)?`.
    Agree { table: String, variant: Release },
    /// `table.forward(symbol, variant, entries, id)?` on a slice of `record`, and `.back` after.
    Translate { table: String, variant: Release, record: String, field: String },
}

#[derive(Debug, Default)]
pub(crate) struct Hazards {}

impl Hazards {
    /// The checks of `function`'s wrapper in `release`.
    pub fn checks(&self, _function: &Item, _release: Release) -> Vec<Check> {
        Vec::new()
    }

    /// Sentences for the docs of a raw item.
    pub fn notes(&self, _item: &Item) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) fn detect(_merged: &Merged, _policy: &Policy, _audit: &Audit) -> Hazards {
    Hazards::default()
}
