//! Finds each parameter's role: an exception's, else its type's, else a convention's.

use std::collections::HashMap;

use super::function::Function;
use super::shape::Rule;
use crate::c::{Kind, Lookup, Member, Prim, Type};
use crate::policy::{Entry, Policy, Role, Roles, Verb, matches, matches_any};

/// The key under which a table of fields says that the whole struct is returned.
pub(super) const WHOLE: &str = "self";

/// A pattern of parameter names, the key of its entry in `[types]`, and its role.
type TypeRule<'a> = (Option<&'a str>, &'a str, &'a Role);

/// The `[types]` section by C type.
pub(super) struct TypeRules<'a>(HashMap<&'a str, Vec<TypeRule<'a>>>);

impl<'a> TypeRules<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let mut rules: HashMap<_, Vec<_>> = HashMap::new();
        for (key, role) in &policy.types {
            let (ty, names) =
                key.split_once(':').map_or((key.as_str(), None), |(ty, names)| (ty, Some(names)));
            rules.entry(ty.trim()).or_default().push((names, key.as_str(), role));
        }
        rules.values_mut().for_each(|list| list.sort_by_key(|(names, ..)| names.is_none()));
        Self(rules)
    }

    fn find(&self, member: &Member) -> Option<(&'a str, &'a Role)> {
        let rules = self.0.get(member.ty.to_string().as_str())?;
        let rule = rules
            .iter()
            .find(|(names, ..)| names.is_none_or(|names| matches(names, &member.name)))?;
        Some((rule.1, rule.2))
    }
}

/// A role or a table of fields, and the keys of the entry that gave it.
#[derive(Clone)]
pub(super) struct Decision<'a> {
    pub choice: Choice<'a>,
    pub rule: Rule,
    pub keys: Vec<&'a str>,
}

#[derive(Clone)]
pub(super) enum Choice<'a> {
    Role(Role),
    Fields(&'a Roles),
}

impl Decision<'_> {
    pub fn role(&self) -> Option<&Role> {
        if let Choice::Role(role) = &self.choice { Some(role) } else { None }
    }

    /// Whether this makes the sibling `name` its count.
    pub fn claims(&self, name: &str) -> bool {
        self.role().is_some_and(|role| role.counts().iter().any(|count| count == name))
    }
}

/// The entry of `roles`, which is found under `keys`, for the member `name`.
pub(super) fn exception<'a>(
    keys: &[&'a str],
    roles: &'a Roles,
    name: &str,
) -> Option<Decision<'a>> {
    // The model has a keyword such as `type` with an underscore behind it, and policy as C has it.
    let name = name.strip_suffix('_').filter(|_| !roles.contains_key(name)).unwrap_or(name);
    let (key, entry) = roles
        .get_key_value(name)
        .or_else(|| roles.iter().find(|(key, _)| *key != WHOLE && matches(key, name)))?;
    let choice = match entry {
        Entry::Role(role) => Choice::Role(role.clone()),
        Entry::Fields(fields) => Choice::Fields(fields),
    };
    Some(Decision { choice, rule: Rule::Exception, keys: [keys, &[key]].concat() })
}

impl<'a> Function<'a> {
    /// A decision for each parameter. A count, and a pointer that no rule covers, have none.
    pub(super) fn decide(&self, params: &[Member]) -> Vec<Option<Decision<'a>>> {
        let audit = self.context.audit;
        let excepted = |param: &Member| {
            self.entries
                .roles
                .iter()
                .find_map(|(key, roles)| exception(&["functions", key], roles, &param.name))
        };
        let typed = |param: &Member| {
            let (key, role) = self.context.types.find(param)?;
            Some(Decision {
                choice: Choice::Role(role.clone()),
                rule: Rule::Type,
                keys: vec!["types", key],
            })
        };
        let conventional = |role: Role| Decision {
            choice: Choice::Role(role),
            rule: Rule::Convention,
            keys: Vec::new(),
        };
        let mut decisions: Vec<_> =
            params.iter().map(|param| excepted(param).or_else(|| typed(param))).collect();
        for index in 0..params.len() {
            if decisions[index].is_none() {
                decisions[index] =
                    self.counted_by_next(params, &decisions, index).map(conventional);
            }
        }

        let stated = decisions.clone();
        for (index, param) in params.iter().enumerate() {
            if stated.iter().flatten().any(|decision| decision.claims(&param.name)) {
                // A rule for the count's type gives way; an exception for it would be a contradiction.
                decisions[index].take_if(|decision| decision.rule != Rule::Exception);
                continue;
            }
            let Some(decision) = &stated[index] else {
                decisions[index] = self.convention(params, &stated, index).map(conventional);
                continue;
            };
            let mut without = stated.clone();
            without[index] = None;
            let by_type = typed(param)
                .filter(|_| decision.rule == Rule::Exception)
                .and_then(|decision| decision.role().cloned());
            let otherwise = by_type
                .or_else(|| self.counted_by_next(params, &without, index))
                .or_else(|| self.convention(params, &without, index));
            let settles_count = self.is_count(param)
                && (0..params.len()).any(|other| {
                    let guess = |stated| {
                        self.counted_by_next(params, stated, other)
                            .or_else(|| self.convention(params, stated, other))
                    };
                    other != index && stated[other].is_none() && guess(&stated) != guess(&without)
                });
            if decision.rule != Rule::Convention {
                audit.matched(
                    &decision.keys,
                    settles_count || otherwise.is_none() || otherwise.as_ref() != decision.role(),
                );
                audit.used(&decision.keys[..2.min(decision.keys.len() - 1)]);
            }
        }
        decisions
    }

    fn is_count(&self, param: &Member) -> bool {
        let number = self.pointee(&param.ty).map_or(&param.ty, |(to, _)| to);
        self.scope.prim(number).is_some_and(Prim::is_integer)
            && matches_any(&self.context.policy.conventions.counts, &param.name)
    }

    /// Whether the parameter at `index` looks like a count and nothing has accounted for it.
    fn is_loose_count(
        &self,
        params: &[Member],
        stated: &[Option<Decision<'_>>],
        index: usize,
    ) -> bool {
        let param = &params[index];
        stated[index].is_none()
            && self.is_count(param)
            && !stated.iter().flatten().any(|decision| decision.claims(&param.name))
    }

    /// A text buffer or an input array, followed at once by its length.
    fn counted_by_next(
        &self,
        params: &[Member],
        stated: &[Option<Decision<'_>>],
        index: usize,
    ) -> Option<Role> {
        let next = params
            .get(index + 1)
            .filter(|next| stated[index + 1].is_none() && self.is_count(next))?;
        let (to, constant) = self.pointee(&params[index].ty)?;
        let verb = match (self.scope.resolve(to), constant) {
            (Type::Prim(Prim::Char), false) => Verb::Text,
            (Type::Prim(Prim::Char) | Type::Void, _) | (_, false) => return None,
            (_, true) if self.pointee(&next.ty).is_some() => return None,
            (_, true) => Verb::Slice,
        };
        Some(Role::new(verb, &[&next.name]))
    }

    fn convention(
        &self,
        params: &[Member],
        stated: &[Option<Decision<'_>>],
        index: usize,
    ) -> Option<Role> {
        let role = |verb| Some(Role::new(verb, &[]));
        let Some((to, constant)) = self.pointee(&params[index].ty) else {
            return role(Verb::Value);
        };
        let handle = self.context.handle(self.scope, to);
        if handle.is_some_and(|kind| {
            self.entries.creates.contains(&kind.name.as_str()) || self.destroys(&kind.name)
        }) && !constant
        {
            return role(Verb::Out);
        }
        if (self.scope.resolve(to), constant) == (&Type::Prim(Prim::Char), true) {
            return role(Verb::Str);
        }
        // Beside a count that nothing accounts for, any pointer may be an array.
        let doubtful = (0..params.len())
            .any(|other| other != index && self.is_loose_count(params, stated, other));
        if doubtful && !self.is_count(&params[index]) {
            return None;
        }
        match (self.scope.resolve(to), self.scope.nominal(to)) {
            (Type::Void | Type::Prim(Prim::Char), _) | (_, Some((_, Kind::Opaque))) => None,
            (Type::Pointer { .. }, _) if constant => None,
            _ if constant => role(Verb::In),
            (Type::Pointer { to: inner, .. }, _)
                if handle.is_none() && *self.scope.resolve(inner) != Type::Void =>
            {
                None
            }
            // The library may follow a pointer in the struct, so someone has to say what it is.
            (_, Some((_, Kind::Record(_))))
                if self.entries.getter && !self.has_data_pointer(to) =>
            {
                role(Verb::Out)
            }
            (_, Some((_, Kind::Record(_)))) if self.entries.setter && !self.entries.getter => {
                role(Verb::In)
            }
            (_, Some((_, Kind::Record(_)))) => None,
            _ => role(Verb::Out),
        }
    }
}
