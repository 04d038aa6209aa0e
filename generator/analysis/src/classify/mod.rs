//! The classify stage: decides what each function's wrapper does with each parameter.
//!
//! Each module below uses only those before it.

// The result.
mod accessor;
mod shape;
// What holds for a whole library.
mod naming;
mod value_types;

mod meanings;

mod entries;
mod handles;
mod keys;
mod struct_fields;

mod context;
// From a function's parameters to their roles,
mod conventions;
mod decide;
// from each role to a usage,
mod elements;

mod arrays;
mod keyed;
mod usage;

mod slots;
// and from those to a wrapper.
mod owners;
mod precautions;
mod safety;
mod wrapper;
// What can be checked only when every wrapper is known.
mod references;

use std::collections::{HashMap, HashSet};

pub use accessor::{Accessor, Filler, Special};
pub use keys::{AttributeKey, KeyPair, Keys, Shown, Tagged};
pub use naming::{MODULE_ITEMS, snake, stem};
pub use shape::{
    Access, Content, Duty, Element, Ending, Filling, HandWritten, HandleKind, Hold, InlineArray,
    ItemId, Keyed, Life, Obligation, Origin, Owning, Pointee, Reach, Returns, Sizing, Slot,
    Treatment, Usage, Variant, Wrapper, item_id,
};
pub use value_types::{ValueType, ValueTypes};

use crate::hazard::Hazards;
use crate::merge::Merged;
use context::{Callee, Context};
use entries::Entries;
use gen_c::Kind;
use gen_policy::{Audit, Policy, Table};

pub struct Classified {
    /// In the order of the headers, oldest first.
    pub variants: Vec<Variant>,
    pub handles: Vec<HandleKind>,
    pub accessors: HashMap<ItemId, Vec<Accessor>>,
    pub keys: Keys,
    pub value_types: ValueTypes,
    /// The functions that every thread may call while the process exits.
    pub spared_at_exit: HashSet<ItemId>,
}

impl Classified {
    /// Whether some kind of handle is a type of its own for each of the library's files.
    pub fn has_per_file_handles(&self) -> bool {
        self.handles.iter().any(|kind| kind.is_per_file)
    }
}

/// `bases` are the libraries whose handles and conditions this one shares.
pub fn classify(
    merged: &Merged,
    hazards: &Hazards,
    bases: &[(&Policy, &Classified)],
    by_hand: &Table<String>,
    policy: &Policy,
    audit: &Audit,
) -> Classified {
    let inherited: Vec<_> = bases.iter().flat_map(|(_, it)| it.handles.clone()).collect();
    context::note_matches(merged, policy);
    let value_types = value_types::all(merged, policy, audit);
    let context = Context {
        policy,
        bases: bases.iter().map(|(policy, _)| *policy).collect(),
        by_hand,
        audit,
        hazards,
        handles: handles::kinds(merged, &inherited, policy, audit),
        accessors: struct_fields::all(merged, &value_types, policy, audit),
        keys: keys::all(merged, policy, audit),
        largest: context::largest_sizes(merged),
    };
    let mut variants = Vec::<Variant>::new();
    let mut known: HashMap<(ItemId, Treatment), usize> = HashMap::new();
    let (mut entries, mut spared_at_exit) = (HashMap::new(), HashSet::new());
    for scope in &merged.scopes {
        for named in naming::functions(scope, policy, audit) {
            let item = named.function;
            let Kind::Function(signature) = &item.decl.kind else { continue };
            if audit.listed(&["exit", "spares"], &policy.exit.spares, &named.names()) {
                spared_at_exit.insert(item_id(item));
            }
            let all = entries
                .entry((item.name(), named.c_name))
                .or_insert_with(|| Entries::of(&named, policy, audit));
            for entries in all.iter().filter(|it| it.hold_in(scope.release)) {
                let callee = Callee { context: &context, scope, named: &named, signature, entries };
                let Some(treatment) = callee.treatment() else { continue };
                let index = *known.entry((item_id(item), treatment)).or_insert_with_key(|key| {
                    let (function, treatment) = (item.clone(), key.1.clone());
                    variants.push(Variant { function, releases: Vec::new(), treatment });
                    variants.len() - 1
                });
                variants[index].releases.push(scope.release);
            }
        }
    }
    references::check(&context, merged, &variants);
    let Context { handles, accessors, keys, .. } = context;
    Classified { variants, handles, accessors, keys, value_types, spared_at_exit }
}
