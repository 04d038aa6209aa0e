//! Works out what a wrapper's caller must uphold. A wrapper is safe only where that is nothing.

use super::context::Callee;
use super::shape::{Access, Duty, Element, Obligation, Pointee, Slot, Usage, flatten};
use crate::c::{Lookup, Type};

impl Callee<'_> {
    pub(super) fn obligations(&self, slots: &[Slot]) -> Vec<Obligation> {
        let mut obligations = Vec::new();
        for slot in flatten(slots) {
            for duty in self.duties(slot) {
                match self.entries.unread_pointers.filter(|_| duty == Duty::ValidContents) {
                    Some(key) => self.context.audit.used(&["safe", key]),
                    None => {
                        obligations.push(Obligation::Argument { name: slot.name.clone(), duty })
                    }
                }
            }
        }
        let stated = |&text: &&str| Obligation::Condition { text: text.to_owned() };
        obligations.extend(self.entries.conditions.iter().map(stated));
        obligations
    }

    fn duties(&self, slot: &Slot) -> Vec<Duty> {
        let duty = match &slot.usage {
            Usage::Value(Element { ty, handle: None }) => match self.scope.resolve(ty) {
                _ if self.is_address(ty) => Some(Duty::DeviceAddress),
                Type::Callback(_) => Some(Duty::SoundCallback),
                _ if self.handle(ty).is_some() => Some(Duty::LiveHandle),
                Type::Pointer { .. } => Some(Duty::ValidPointer),
                _ => self.can_be_forged(ty).then_some(Duty::ValidContents),
            },
            Usage::Slice { access: Access::OptionSlots, .. } => Some(Duty::FittingSlots),
            Usage::Slice { access: Access::Bytes { write: false }, .. } => Some(Duty::NoPadding),
            Usage::Slice { access: Access::Bytes { write: true }, .. } => Some(Duty::AnyBytes),
            Usage::Slice { access: Access::Strings, .. } => None,
            Usage::Slice { count: None, .. } => Some(Duty::WholeImage),
            Usage::In(Pointee { element, .. })
            | Usage::InOut(Pointee { element, .. })
            | Usage::Slice { element, .. } => (element.handle.is_none()
                && self.can_be_forged(&element.ty))
            .then_some(Duty::ValidContents),
            _ => None,
        };
        duty.into_iter().collect()
    }

    /// Whether safe code could make up something in a `ty` that the library would trust.
    fn can_be_forged(&self, ty: &Type) -> bool {
        self.contains(ty, &|ty| {
            matches!(self.scope.resolve(ty), Type::Pointer { .. } | Type::Callback(_))
                || self.is_address(ty)
                || self.handle(ty).is_some()
        })
    }
}
