//! Finds the entries of a policy that speak of one function.

use super::Context;
use super::naming::{Named, stem};
use crate::policy::{Roles, Table, matches};

pub(super) struct Entries<'a> {
    /// Keys of `[functions]` and their roles, the most particular first.
    pub roles: Vec<(&'a str, &'a Roles)>,
    pub raw_only: Option<&'a String>,
    /// The key in `[safe]`.
    pub safe: Option<&'a str>,
    pub conditions: Vec<&'a str>,
    pub answers: Vec<&'a str>,
    pub until: Option<&'a str>,
    /// The handles that it creates.
    pub creates: Vec<&'a str>,
    pub getter: bool,
    pub setter: bool,
}

impl<'a> Entries<'a> {
    /// An entry may name the symbol, the name that C programs call, or that name without its `_vN`.
    pub fn of(named: &Named<'_>, context: &Context<'a>) -> Self {
        let Context { policy, audit, .. } = *context;
        let names = [named.function.name(), named.c_name, stem(named.c_name)];
        let rank = |key: &str| {
            let exact =
                names.iter().position(|name| key.split('|').any(|part| part.trim() == *name));
            exact.or_else(|| names.iter().any(|name| matches(key, name)).then_some(names.len()))
        };
        let mut roles: Vec<_> = policy
            .functions
            .iter()
            .filter_map(|(key, roles)| Some((rank(key)?, key.as_str(), roles)))
            .collect();
        roles.sort_by_key(|(rank, ..)| *rank);
        let listing = |section: &str, table: &'a Table<Vec<String>>| -> Vec<&'a str> {
            let listed = table
                .iter()
                .filter(|(key, patterns)| audit.listed(&[section, key], patterns, &names));
            listed.map(|(key, _)| key.as_str()).collect()
        };
        let creates = policy.handles.iter().filter(|(kind, handle)| {
            audit.listed(&["handles", kind, "create"], &handle.create, &names)
        });
        Self {
            roles: roles.into_iter().map(|(_, key, roles)| (key, roles)).collect(),
            raw_only: names
                .iter()
                .find_map(|name| audit.lookup(&["raw_only"], &policy.raw_only, name)),
            safe: policy.safe.keys().map(String::as_str).find(|key| rank(key).is_some()),
            conditions: listing("unsafe", &policy.conditions),
            answers: listing("answers", &policy.answers),
            until: listing("views", &policy.views).first().copied(),
            creates: creates.map(|(kind, _)| kind.as_str()).collect(),
            getter: policy.conventions.getters.iter().any(|pattern| rank(pattern).is_some()),
            setter: policy.conventions.setters.iter().any(|pattern| rank(pattern).is_some()),
        }
    }
}
