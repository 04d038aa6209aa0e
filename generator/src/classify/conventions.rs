//! The roles that a parameter's type and name propose, where policy states none.

use super::context::Callee;
use crate::c::{Kind, Lookup, Member, Prim, Type};
use crate::policy::{Amount, Role};

/// What is known of one parameter before a convention is asked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Open,
    /// It has a role.
    Decided,
    /// It has none, but another parameter's role names it as a count.
    Claimed,
}

impl Callee<'_> {
    pub(super) fn is_count(&self, param: &Member) -> bool {
        let number = self.pointee(&param.ty).map_or(&param.ty, |(to, _)| to);
        self.scope.prim(number).is_some_and(Prim::is_integer)
            && self.context.policy.conventions.counts.iter().any(|count| count.matches(&param.name))
    }

    /// The role of a text buffer or an input array that is followed at once by its length.
    pub(super) fn counted_by_next(&self, standings: &[Standing], index: usize) -> Option<Role> {
        let params = &self.signature.params;
        let next = params
            .get(index + 1)
            .filter(|next| standings[index + 1] != Standing::Decided && self.is_count(next))?;
        let (to, constant) = self.pointee(&params[index].ty)?;
        let count = next.name.clone();
        match (self.scope.resolve(to), constant) {
            (Type::Prim(Prim::Char), false) => Some(Role::Text { length: Amount::Named(count) }),
            (Type::Prim(Prim::Char) | Type::Void, _) | (_, false) => None,
            (_, true) if self.pointee(&next.ty).is_some() => None,
            (_, true) => Some(Role::Slice { count: Some(count), optional: false }),
        }
    }

    /// The role of a parameter that is no array.
    pub(super) fn single(&self, standings: &[Standing], index: usize) -> Option<Role> {
        let params = &self.signature.params;
        let Some((to, constant)) = self.pointee(&params[index].ty) else {
            return Some(Role::VALUE);
        };
        let handle = self.handle(to);
        if handle.is_some_and(|kind| self.creates(kind) || self.destroys(kind)) && !constant {
            return Some(Role::OUT);
        }
        if (self.scope.resolve(to), constant) == (&Type::Prim(Prim::Char), true) {
            return Some(Role::Str { optional: false });
        }
        // Beside a count that nothing accounts for, any pointer may be an array.
        let is_loose = |other: usize| {
            other != index && standings[other] == Standing::Open && self.is_count(&params[other])
        };
        if (0..params.len()).any(is_loose) && !self.is_count(&params[index]) {
            return None;
        }
        let has_data_pointer = || self.contains(to, &|ty| self.pointee(ty).is_some());
        match (self.scope.resolve(to), self.scope.nominal(to)) {
            (Type::Void | Type::Prim(Prim::Char), _) | (_, Some((_, Kind::Opaque))) => None,
            (Type::Pointer { .. }, _) if constant => None,
            _ if constant => Some(Role::IN),
            (Type::Pointer { to: inner, .. }, _)
                if handle.is_none() && *self.scope.resolve(inner) != Type::Void =>
            {
                None
            }
            // The library may follow a pointer in the struct, so someone has to say what it is.
            (_, Some((_, Kind::Record(_)))) if self.entries.getter => {
                (!has_data_pointer()).then_some(Role::OUT)
            }
            (_, Some((_, Kind::Record(_)))) => self.entries.setter.then_some(Role::IN),
            _ => Some(Role::OUT),
        }
    }
}
