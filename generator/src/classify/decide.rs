//! Finds each parameter's role: its function's entry gives it, else its type's, else a convention.

use super::context::Callee;
use super::conventions::Standing;
use super::shape::Origin;
use crate::c::Member;
use crate::policy::{Entry, Pattern, Role, Roles, TypeRule};

/// The key under which a table of fields says that the whole struct is returned.
pub(super) const WHOLE: &str = "self";

/// A role or a table of fields, and the keys of the entry that gave it.
#[derive(Clone)]
pub(super) struct Decision<'a> {
    pub choice: Choice<'a>,
    pub origin: Origin,
    pub keys: Vec<&'a str>,
}

#[derive(Clone)]
pub(super) enum Choice<'a> {
    Role(Role),
    Fields(&'a Roles),
}

impl Decision<'_> {
    fn conventional(role: Role) -> Self {
        Self { choice: Choice::Role(role), origin: Origin::Convention, keys: Vec::new() }
    }

    pub fn role(&self) -> Option<&Role> {
        if let Choice::Role(role) = &self.choice { Some(role) } else { None }
    }

    /// Whether this makes the sibling `name` its count.
    pub fn claims(&self, name: &str) -> bool {
        self.role().is_some_and(|role| role.counts().any(|count| count == name))
    }
}

/// The entries of `roles`, which is found under `keys`, that fit the member `name` best.
pub(super) fn exceptions<'a>(keys: &[&'a str], roles: &'a Roles, name: &str) -> Vec<Decision<'a>> {
    // The model has a keyword such as `type` with an underscore behind it, and policy as C has it.
    let name = name.strip_suffix('_').filter(|_| roles.get(name).is_none()).unwrap_or(name);
    let decision = |(key, entry): (&'a Pattern, &'a Entry)| Decision {
        choice: match entry {
            Entry::Role(role) => Choice::Role(role.clone()),
            Entry::Fields(fields) => Choice::Fields(fields),
        },
        origin: Origin::Exception,
        keys: [keys, &[key.as_str()]].concat(),
    };
    roles.closest(name).into_iter().map(decision).collect()
}

impl<'a> Callee<'a> {
    /// A decision for each parameter. A count, and a pointer that no rule covers, have none.
    pub(super) fn decide(&self) -> Vec<Option<Decision<'a>>> {
        let params = &self.signature.params;
        let mut decisions: Vec<_> = params
            .iter()
            .map(|param| self.by_function(param).or_else(|| self.by_type(param)))
            .collect();
        for index in 0..params.len() {
            if decisions[index].is_none() {
                let role = self.counted_by_next(&self.standings(&decisions), index);
                decisions[index] = role.map(Decision::conventional);
            }
        }

        let (stated, standings) = (decisions.clone(), self.standings(&decisions));
        for (index, param) in params.iter().enumerate() {
            if stated.iter().flatten().any(|decision| decision.claims(&param.name)) {
                // A rule for the count's type gives way; an exception for it would be a contradiction.
                decisions[index].take_if(|decision| decision.origin != Origin::Exception);
                continue;
            }
            match &stated[index] {
                None => {
                    decisions[index] = self.single(&standings, index).map(Decision::conventional)
                }
                Some(Decision { origin: Origin::Convention, .. }) => {}
                Some(Decision { keys, .. }) => {
                    self.context.audit.matched(keys, self.is_needed(&stated, index));
                    self.context.audit.used(&keys[..keys.len() - 1]);
                }
            }
        }
        decisions
    }

    fn by_function(&self, param: &Member) -> Option<Decision<'a>> {
        let mut entries = self.entries.roles.iter();
        entries
            .find_map(|entry| exceptions(&entry.keys, entry.roles, &param.name).into_iter().next())
    }

    fn by_type(&self, param: &Member) -> Option<Decision<'a>> {
        let rules = self.context.policy.types.0.get(&param.ty.to_string())?;
        let by_name =
            |rule: &&TypeRule| rule.names.as_ref().is_some_and(|names| names.matches(&param.name));
        let rule = rules.iter().find(by_name).or(rules.iter().find(|rule| rule.names.is_none()))?;
        Some(Decision {
            choice: Choice::Role(rule.role.clone()),
            origin: Origin::Type,
            keys: vec!["types", &rule.key],
        })
    }

    fn standings(&self, decisions: &[Option<Decision<'_>>]) -> Vec<Standing> {
        let standing = |(param, decision): (&Member, &Option<_>)| match decision {
            Some(_) => Standing::Decided,
            None if decisions.iter().flatten().any(|other| other.claims(&param.name)) => {
                Standing::Claimed
            }
            None => Standing::Open,
        };
        self.signature.params.iter().zip(decisions).map(standing).collect()
    }

    /// Whether any role would differ without the entry that decides the parameter at `index`.
    fn is_needed(&self, stated: &[Option<Decision<'_>>], index: usize) -> bool {
        let (param, mut others) = (&self.signature.params[index], stated.to_vec());
        let Some(decision) = others[index].take() else { return false };
        let (with, without) = (self.standings(stated), self.standings(&others));
        let guess = |standings: &[Standing], index: usize| {
            self.counted_by_next(standings, index).or_else(|| self.single(standings, index))
        };
        let by_type = self.by_type(param).filter(|_| decision.origin == Origin::Exception);
        let otherwise =
            by_type.and_then(|typed| typed.role().cloned()).or_else(|| guess(&without, index));
        let settles =
            |other: usize| stated[other].is_none() && guess(&with, other) != guess(&without, other);
        otherwise.is_none()
            || otherwise.as_ref() != decision.role()
            || self.is_count(param) && (0..stated.len()).any(settles)
    }
}
