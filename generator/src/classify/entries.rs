//! Finds the entries of a policy that speak of one function.

use super::naming::{Named, stem};
use crate::policy::{Audit, Pattern, Policy, Roles, Table};

pub(super) struct Entries<'a> {
    /// The entries of `[functions]`, the most particular first.
    pub roles: Vec<RolesEntry<'a>>,
    pub raw_only: Option<&'a String>,
    /// The key in `[safe]`.
    pub unread_pointers: Option<&'a str>,
    pub conditions: Vec<&'a str>,
    pub answers: Vec<&'a str>,
    pub until: Option<&'a str>,
    /// The handles that it creates.
    pub creates: Vec<&'a str>,
    pub getter: bool,
    pub setter: bool,
}

#[derive(Clone)]
pub(super) struct RolesEntry<'a> {
    /// Lower for an entry that names the function more exactly.
    pub rank: usize,
    pub keys: Vec<&'a str>,
    pub roles: &'a Roles,
}

impl<'a> Entries<'a> {
    /// An entry may name the symbol, the name that C programs call, or that name without its `_vN`.
    pub fn of(named: &Named<'_>, policy: &'a Policy, audit: &Audit) -> Self {
        let names = [named.function.name(), named.c_name, stem(named.c_name)];
        let matches = |key: &Pattern| key.matches_one_of(&names);
        let entry = |(key, roles): (&'a Pattern, &'a Roles)| RolesEntry {
            rank: names.iter().position(|name| key.spells(name)).unwrap_or(names.len()),
            keys: vec!["functions", key.as_str()],
            roles,
        };
        let mut roles: Vec<_> =
            policy.functions.iter().filter(|(key, _)| matches(key)).map(entry).collect();
        roles.sort_by_key(|entry| entry.rank);
        let listing = |section: &str, table: &'a Table<Vec<Pattern>>| -> Vec<&'a str> {
            let listed = table
                .iter()
                .filter(|(key, patterns)| audit.listed(&[section, key], patterns, &names));
            listed.map(|(key, _)| key.as_str()).collect()
        };
        let creates = policy.handles.iter().filter(|(kind, handle)| {
            audit.listed(&["handles", kind, "create"], &handle.create, &names)
        });
        Self {
            roles,
            raw_only: names
                .iter()
                .find_map(|name| audit.lookup(&["raw_only"], &policy.raw_only, name)),
            unread_pointers: policy
                .safe
                .iter()
                .map(|(key, _)| key)
                .find(|key| matches(key))
                .map(Pattern::as_str),
            conditions: listing("unsafe", &policy.conditions),
            answers: listing("answers", &policy.answers),
            until: listing("views", &policy.views).first().copied(),
            creates: creates.map(|(kind, _)| kind.as_str()).collect(),
            getter: policy.conventions.getters.iter().any(matches),
            setter: policy.conventions.setters.iter().any(matches),
        }
    }
}
