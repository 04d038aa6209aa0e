//! Finds where one symbol of one library means different things in different releases.
//!
//! `find` compares each declaration with its predecessor and sets the harmless changes aside by
//! rule; `resolve` turns the rest into checks, as policy says. See `docs/policy.md`.

mod between;
mod compare;
mod fields;
mod find;
mod finding;
mod hazards;
mod notes;
mod older;
mod renumber;
mod resolve;
mod tables;
mod updates;

pub(crate) use between::functions_upset;
pub(crate) use compare::Comparison;
pub(crate) use finding::value_text;
pub use finding::{Finding, Rule, UpdateReport, Verdict, symbol};
pub use hazards::{Check, Hazards};
pub use older::{Passing, Substitute};
pub(crate) use resolve::LEAST_ROOM;
pub use tables::Eras;
pub(crate) use updates::Update;

use crate::merge::Merged;
use gen_policy::{Audit, Policy};

pub fn detect(merged: &Merged, policy: &Policy, audit: &Audit) -> Hazards {
    let lineage = |release| (release, policy.load.lineage(release));
    let mut hazards = Hazards {
        findings: find::find(merged, policy, audit),
        substitutes: older::substitutes(merged, policy, audit),
        lineages: merged.releases.iter().copied().map(lineage).collect(),
        ..Hazards::default()
    };
    resolve::resolve(&mut hazards, merged, policy, audit);
    hazards.notes = notes::write(&hazards, policy.load.line());
    hazards
}
