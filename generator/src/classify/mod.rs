//! The classify stage: decides each function's wrapper, by exception, then type, then convention.

mod accessors;
mod arrays;
mod entries;
mod function;
mod handles;
mod naming;
mod roles;
mod safety;
mod shape;
mod usage;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub(crate) use naming::snake;
pub(crate) use shape::{
    Access, Accessor, Content, Element, Filling, HandleKind, ItemId, Life, Method, Pointee,
    Returns, Rule, Slot, Usage, Wrapper,
};

use crate::c::Kind;
use crate::hazard::Hazards;
use crate::merge::{Item, Merged, Scope};
use crate::policy::{Audit, Policy};
use crate::release::Release;

/// What becomes of one function in some of its releases.
pub(crate) struct Variant {
    pub function: Arc<Item>,
    pub releases: Vec<Release>,
    pub verdict: Verdict,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Verdict {
    Wrapped(Box<Wrapper>),
    /// With the reason.
    RawOnly(String),
}

pub(crate) struct Classified {
    /// In the order of the headers, oldest first.
    pub variants: Vec<Variant>,
    /// The names of each function's wrapper, which may differ between its releases.
    pub wrappers: HashMap<ItemId, BTreeSet<String>>,
    pub handles: Vec<HandleKind>,
    pub accessors: HashMap<ItemId, Vec<Accessor>>,
}

/// What holds for a whole library.
struct Context<'a> {
    policy: &'a Policy,
    audit: &'a Audit,
    handles: Vec<HandleKind>,
    accessors: HashMap<ItemId, Vec<Accessor>>,
    /// The largest size that a struct of each name has in any release.
    largest: HashMap<&'a str, u64>,
    types: roles::TypeRules<'a>,
}

pub(crate) fn item_id(item: &Item) -> ItemId {
    (item.name().to_owned(), item.releases[0])
}

pub(crate) fn classify(
    merged: &Merged,
    hazards: &Hazards,
    base: Option<&Classified>,
    policy: &Policy,
    audit: &Audit,
) -> Classified {
    let context = Context {
        policy,
        audit,
        handles: handles::kinds(merged, base, policy, audit),
        accessors: accessors::all(merged, policy, audit),
        largest: usage::largest(merged),
        types: roles::TypeRules::new(policy),
    };
    let mut variants: Vec<Variant> = Vec::new();
    let mut known: HashMap<(ItemId, Verdict), usize> = HashMap::new();
    let mut entries = HashMap::new();
    for scope in &merged.scopes {
        for named in naming::functions(scope, &context) {
            let item = named.function;
            let Kind::Function(signature) = &item.decl.kind else { continue };
            let entries = entries
                .entry((item.name(), named.c_name))
                .or_insert_with(|| entries::Entries::of(&named, &context));
            let verdict = match entries.raw_only {
                Some(reason) => Verdict::RawOnly(reason.clone()),
                None => {
                    let function =
                        function::Function { context: &context, scope, named: &named, entries };
                    let Some(wrapper) = function.wrapper(signature, hazards) else { continue };
                    Verdict::Wrapped(Box::new(wrapper))
                }
            };
            let index =
                *known.entry((item_id(item), verdict)).or_insert_with_key(|(_, verdict)| {
                    variants.push(Variant {
                        function: item.clone(),
                        releases: Vec::new(),
                        verdict: verdict.clone(),
                    });
                    variants.len() - 1
                });
            variants[index].releases.push(scope.release);
        }
    }
    let mut wrappers = HashMap::<_, BTreeSet<_>>::new();
    for variant in &variants {
        if let Verdict::Wrapped(wrapper) = &variant.verdict {
            wrappers.entry(wrapper.function.clone()).or_default().insert(wrapper.name.clone());
        }
    }
    Classified { variants, wrappers, handles: context.handles, accessors: context.accessors }
}

impl Context<'_> {
    /// The function that destroys handles called `kind` in this release.
    fn destroyer<'s>(&self, scope: &'s Scope, kind: &str) -> Option<&'s Arc<Item>> {
        scope.function(self.policy.handles.get(kind)?.destroy.as_deref()?)
    }
}
