//! Works out what a wrapper's caller must uphold. A wrapper is safe only where that is nothing.

use super::function::Function;
use super::shape::flatten;
use super::{Access, Element, Pointee, Slot, Usage, snake};
use crate::c::{Lookup, Type};
use crate::policy::matches_any;

impl Function<'_> {
    pub(super) fn conditions(&self, slots: &[Slot]) -> Vec<String> {
        let policy = self.context.policy;
        // One sentence for each reason, naming all the parameters that have it.
        let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
        for slot in flatten(slots) {
            let Some(reason) = self.reason(slot) else { continue };
            if let Some(key) = self.entries.safe.filter(|_| reason == CARRIES) {
                self.context.audit.used(&["safe", key]);
                continue;
            }
            let name = format!("`{}`", snake(&slot.name, policy));
            match reasons.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, names)) => names.push(name),
                None => reasons.push((reason, vec![name])),
            }
        }
        let found =
            reasons.into_iter().map(|(reason, names)| format!("{}: {reason}", names.join(", ")));
        found.chain(self.entries.conditions.iter().map(|&text| text.to_owned())).collect()
    }

    fn reason(&self, slot: &Slot) -> Option<&'static str> {
        match &slot.usage {
            Usage::Value(Element { ty, handle: None }) => match self.scope.resolve(ty) {
                _ if self.is_address(ty) => Some(ADDRESS),
                Type::Callback(_) => Some(CALLBACK),
                _ if self.context.handle(self.scope, ty).is_some() => Some(HANDLE),
                Type::Pointer { .. } => Some(POINTER),
                _ => self.carries(ty).then_some(CARRIES),
            },
            Usage::Slice { access: Access::OptionSlots, .. } => Some(SLOTS),
            Usage::Slice { access: Access::Bytes { write: false }, .. } => Some(BYTES_READ),
            Usage::Slice { access: Access::Bytes { write: true }, .. } => Some(BYTES_WRITTEN),
            Usage::Slice { access: Access::Strings, .. } => None,
            Usage::Slice { count: None, .. } => Some(UNSIZED),
            Usage::In(Pointee { element, .. })
            | Usage::InOut(Pointee { element, .. })
            | Usage::Slice { element, .. } => {
                (element.handle.is_none() && self.carries(&element.ty)).then_some(CARRIES)
            }
            _ => None,
        }
    }

    fn is_address(&self, ty: &Type) -> bool {
        self.scope
            .spellings(ty)
            .iter()
            .any(|name| matches_any(&self.context.policy.conventions.addresses, name))
    }

    /// Whether `test` holds for `ty`, or for something that is laid out inside it.
    fn contains(&self, ty: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
        test(ty)
            || match (self.scope.resolve(ty), self.scope.record(ty)) {
                (Type::Array(element, _), _) => self.contains(element, test),
                (_, record) => record.is_some_and(|record| {
                    record.fields.iter().any(|field| self.contains(&field.ty, test))
                }),
            }
    }

    /// Whether safe code could forge something in a `ty` that the library would trust.
    fn carries(&self, ty: &Type) -> bool {
        self.contains(ty, &|ty| {
            matches!(self.scope.resolve(ty), Type::Pointer { .. } | Type::Callback(_))
                || self.is_address(ty)
                || self.context.handle(self.scope, ty).is_some()
        })
    }

    pub(super) fn has_data_pointer(&self, ty: &Type) -> bool {
        self.contains(ty, &|ty| self.pointee(ty).is_some())
    }
}

const ADDRESS: &str = "must be a device address that is valid for all that the call does with it, until that work is complete.";
const CALLBACK: &str = "must be sound to call whenever, and on whichever thread, the library calls it, and must not unwind.";
const HANDLE: &str = "must be a live handle of its kind.";
const POINTER: &str =
    "must be valid for all that the function does with it, for as long as the library uses it.";
const CARRIES: &str = "every pointer, handle and device address in it must be valid for as long as the library uses it, and agree with the counts and tags beside it.";
const SLOTS: &str = "each slot must hold what its option needs, and a buffer that it points to must be as large as stated.";
const BYTES_READ: &str = "is read as bytes, so its element type must have no padding.";
const BYTES_WRITTEN: &str = "is written as bytes, which must be valid values of its element type.";
const UNSIZED: &str = "the library is not told its length, so it must be whole and well formed, and text must end in a NUL.";
