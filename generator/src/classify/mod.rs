//! The classify stage: decides what each function's wrapper does with each parameter.
//!
//! Each module below uses only those before it.

// The result.
mod shape;
// What holds for a whole library.
mod naming;

mod accessors;
mod entries;
mod handles;

mod context;
// From a function's parameters to their roles,
mod conventions;
mod decide;
// from each role to a usage,
mod elements;

mod arrays;
mod usage;

mod slots;
// and from those to a wrapper.
mod safety;
mod wrapper;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use naming::snake;
pub(crate) use shape::{
    Access, Accessor, Content, Duty, Element, Filling, HandleKind, InlineArray, ItemId, Life,
    Obligation, Origin, Pointee, Returns, Sizing, Slot, Usage, Wrapper, item_id,
};

use crate::c::Kind;
use crate::hazard::Hazards;
use crate::merge::{Item, Merged};
use crate::policy::{Audit, Policy};
use crate::release::Release;
use context::{Callee, Context};
use entries::Entries;

/// What becomes of one function in some of its releases.
pub(crate) struct Variant {
    pub function: Arc<Item>,
    pub releases: Vec<Release>,
    pub treatment: Treatment,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Treatment {
    Wrapped(Box<Wrapper>),
    RawOnly { reason: String },
}

impl Variant {
    pub fn wrapper(&self) -> Option<&Wrapper> {
        if let Treatment::Wrapped(wrapper) = &self.treatment { Some(wrapper) } else { None }
    }
}

pub(crate) struct Classified {
    /// In the order of the headers, oldest first.
    pub variants: Vec<Variant>,
    pub handles: Vec<HandleKind>,
    pub accessors: HashMap<ItemId, Vec<Accessor>>,
}

pub(crate) fn classify(
    merged: &Merged,
    hazards: &Hazards,
    base: Option<&Classified>,
    policy: &Policy,
    audit: &Audit,
) -> Classified {
    let inherited = base.map_or(&[][..], |base| &base.handles);
    let context = Context::new(merged, hazards, inherited, policy, audit);
    let mut variants: Vec<Variant> = Vec::new();
    let mut known: HashMap<(ItemId, Treatment), usize> = HashMap::new();
    let mut entries = HashMap::new();
    for scope in &merged.scopes {
        for named in naming::functions(scope, policy, audit) {
            let item = named.function;
            let Kind::Function(signature) = &item.decl.kind else { continue };
            let entries = entries
                .entry((item.name(), named.c_name))
                .or_insert_with(|| Entries::of(&named, policy, audit));
            let callee = Callee { context: &context, scope, named: &named, signature, entries };
            let treatment = match entries.raw_only {
                Some(reason) => Treatment::RawOnly { reason: reason.clone() },
                None => match callee.wrapper() {
                    Some(wrapper) => Treatment::Wrapped(Box::new(wrapper)),
                    None => continue,
                },
            };
            let index = *known.entry((item_id(item), treatment)).or_insert_with_key(|key| {
                let (function, treatment) = (item.clone(), key.1.clone());
                variants.push(Variant { function, releases: Vec::new(), treatment });
                variants.len() - 1
            });
            variants[index].releases.push(scope.release);
        }
    }
    Classified { variants, handles: context.handles, accessors: context.accessors }
}
