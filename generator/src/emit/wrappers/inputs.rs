//! The slots that the caller provides.

use proc_macro2::TokenStream;
use quote::quote;

use super::body::{At, Body, Parameter};
use super::handles;
use crate::c::{Lookup, Prim, Type};
use crate::classify::{Access, Element, Life, Pointee, Slot, Usage};
use crate::emit::text::{ident, number};

impl Body<'_> {
    fn take(&mut self, at: At<'_>, ty: TokenStream) -> proc_macro2::Ident {
        let name = self.local(at.slot);
        let ty = if at.slot.optional { quote!(Option<#ty>) } else { ty };
        let is_handle = matches!(at.slot.usage, Usage::Value(Element { handle: Some(_), .. }));
        self.parameters.push(Parameter { name: name.clone(), ty, is_handle });
        name
    }

    pub(super) fn value(&mut self, at: At<'_>, element: &Element) {
        let Some((kind, life)) = &element.handle else {
            let name = self.take(at, self.names.ty(&element.ty));
            return self.give(at, quote!(#name));
        };
        let path = handles::path(self.names, kind, life);
        let lends = at.parent.is_none() && self.wrapper.lenders.contains(&at.slot.name);
        let ty = match life {
            Life::Forever => quote!(#path),
            _ => {
                let lifetime = self.lifetime(if lends { "'a" } else { "'h" });
                if at.slot.optional {
                    quote!(#path<#lifetime>)
                } else {
                    quote!(impl Into<#path<#lifetime>>)
                }
            }
        };
        let name = self.take(at, ty);
        self.once.push(match life {
            _ if at.slot.optional => {
                quote!(let #name = #name.map(#path::as_raw).unwrap_or_default();)
            }
            Life::Forever => quote!(let #name = #name.as_raw();),
            _ => {
                let rt = self.rt();
                quote!(let #name = #rt::raw(#name);)
            }
        });
        self.give(at, quote!(#name));
    }

    fn is_mutable(&self, slot: &Slot) -> bool {
        self.target(slot).is_some_and(|(_, constant)| !constant)
    }

    pub(super) fn string(&mut self, at: At<'_>) {
        let ty = self.names.import("std::ffi", "CStr");
        let name = self.take(at, quote!(&#ty));
        let cast = self.is_mutable(at.slot).then(|| quote!(.cast_mut()));
        let start = if at.slot.optional {
            quote!(#name.map_or(std::ptr::null(), #ty::as_ptr))
        } else {
            quote!(#name.as_ptr())
        };
        self.give(at, quote!(#start #cast));
    }

    /// A copy of the struct behind the reference `from`, with room behind it and its own version.
    fn copy(&self, pointee: &Pointee, from: &TokenStream) -> TokenStream {
        let (rt, spare) = (self.rt(), number(pointee.spare.unwrap_or(0)));
        let room = quote!(#rt::Room::<_, #spare>);
        match &pointee.version {
            Some((field, version)) => {
                let (ty, field, version) =
                    (self.names.ty(&pointee.element.ty), ident(field), number(*version));
                quote!(#room::new(#ty { #field: #version, ..*#from }))
            }
            None => quote!(#room::new(*#from)),
        }
    }

    /// Refuses a struct whose count would send the library past the end of its inline array.
    fn bound(&mut self, at: At<'_>, pointee: &Pointee) {
        for (array, count) in &pointee.inline {
            let (name, rt, symbol) = (self.local(at.slot), self.rt(), &self.symbol);
            let (array, count) = (ident(array), ident(count));
            let holds = quote!(#rt::length(#name.#count) <= #name.#array.len());
            let holds =
                if at.slot.optional { quote!(#name.is_none_or(|#name| #holds)) } else { holds };
            self.once.push(quote!(#rt::require(#symbol, #holds)?;));
        }
    }

    pub(super) fn reference(&mut self, at: At<'_>, pointee: &Pointee) {
        let ty = self.shown(&pointee.element);
        let name = self.take(at, quote!(&#ty));
        self.bound(at, pointee);
        let (cast, optional) = (self.cast(at.slot, &pointee.element), at.slot.optional);
        // Through a mutable pointer the library may write, which a shared reference does not allow.
        let start = if pointee.version.is_some() || pointee.has_text || self.is_mutable(at.slot) {
            let copy = self.copy(pointee, &quote!(#name));
            self.once.push(if optional {
                quote!(let mut #name = #name.map(|#name| #copy);)
            } else {
                quote!(let mut #name = #copy;)
            });
            if optional {
                quote!(#name.as_mut().map_or(std::ptr::null_mut(), |entry| entry.start()))
            } else {
                quote!(#name.start())
            }
        } else if optional {
            quote!(#name.map_or(std::ptr::null(), std::ptr::from_ref))
        } else if cast.is_some() {
            quote!(std::ptr::from_ref(#name))
        } else {
            quote!(#name)
        };
        self.give(at, quote!(#start #cast));
    }

    pub(super) fn mutable(&mut self, at: At<'_>, pointee: &Pointee) {
        let ty = self.shown(&pointee.element);
        let name = self.take(at, quote!(&mut #ty));
        if at.parent.is_some() {
            let place = self.place(at);
            self.always.push(quote!(*#name = #place;));
            return self.give(at, quote!(*#name));
        }
        if pointee.spare.is_none() {
            return self.give(at, quote!(#name));
        }
        self.bound(at, pointee);
        let (copy, value) = (
            ident(&format!("{}_copy", name.to_string().trim_end_matches('_'))),
            self.copy(pointee, &quote!(#name)),
        );
        self.before.push(quote!(let mut #copy = #value;));
        self.always.push(quote!(*#name = #copy.value;));
        self.check_inline(pointee, &quote!(#name));
        self.give(at, quote!(#copy.start()));
    }

    pub(super) fn flexible(&mut self, at: At<'_>, ty: &Type) {
        let (flexible, ty) = (self.names.import("cudabind_core", "Flexible"), self.names.ty(ty));
        let name = self.take(at, quote!(&#flexible<#ty>));
        self.give(at, quote!(#name.as_ptr().cast_mut()));
    }

    pub(super) fn slice(&mut self, at: At<'_>, element: &Element, access: Access) {
        let (entry, cast) = match access {
            Access::Bytes { .. } => (quote!(impl Copy), Some(quote!(.cast()))),
            Access::OptionSlots => {
                let slot = self.names.import("cudabind_core", "OptionSlot");
                (quote!(#slot), Some(quote!(.cast())))
            }
            Access::Strings => {
                let text = self.names.import("std::ffi", "CStr");
                (quote!(&#text), None)
            }
            _ => (self.shown(element), self.cast(at.slot, element)),
        };
        let writes =
            matches!(access, Access::Write | Access::Bytes { write: true } | Access::Inline(_));
        let (name, rt) = (
            self.take(at, if writes { quote!(&mut [#entry]) } else { quote!(&[#entry]) }),
            self.rt(),
        );
        let start = match access {
            Access::Inline(_) => {
                let (place, symbol) = (self.place(at), &self.symbol);
                self.before.push(quote!(#rt::require(#symbol, #name.len() <= #place.len())?; #place[..#name.len()].copy_from_slice(#name);));
                return self.after.push(quote!(#name.copy_from_slice(&#place[..#name.len()]);));
            }
            Access::Strings => {
                self.once.push(quote!(let #name = #rt::addresses(#name);));
                quote!(#rt::start(&#name))
            }
            _ if writes => quote!(#rt::start_mut(#name)),
            _ if at.slot.optional => quote!(#rt::start(#name.unwrap_or_default())),
            _ => quote!(#rt::start(#name)),
        };
        self.give(at, quote!(#start #cast));
    }

    /// `length` as the count that `slot` is or points to. Only a narrower type needs a check.
    pub(super) fn as_count(&self, slot: &Slot, length: &TokenStream) -> TokenStream {
        let ty = self.target(slot).map_or_else(|| slot.ty.clone(), |(to, _)| to);
        if self.names.scope.prim(&ty) == Some(Prim::Usize) {
            return length.clone();
        }
        let (rt, symbol) = (self.rt(), &self.symbol);
        quote!(#rt::count(#symbol, #length)?)
    }

    /// The count of the sibling slices that name it, which must all agree.
    pub(super) fn length(&mut self, at: At<'_>) {
        let counted = |slot: &&Slot| matches!(&slot.usage, Usage::Slice { count: Some(count), .. } if *count == at.slot.name);
        let mut slices: Vec<_> = at.siblings.iter().filter(counted).collect();
        slices.sort_by_key(|slot| slot.optional);
        let size = |slot: &Slot| {
            let name = self.local(slot);
            match slot.usage {
                Usage::Slice { access: Access::Bytes { .. }, .. } => quote!(size_of_val(#name)),
                _ => quote!(#name.len()),
            }
        };
        let Some((&first, others)) = slices.split_first() else { return };
        let (name, length) = (self.local(first), size(first));
        let length = if first.optional { quote!(#name.map_or(0, |#name| #length)) } else { length };
        let (count, rt, symbol) = (self.local(at.slot), self.rt(), &self.symbol);
        let agree = others.iter().map(|other| {
            let (name, size) = (self.local(other), size(other));
            let holds = if other.optional {
                quote!(#name.is_none_or(|#name| #size == #length))
            } else {
                quote!(#size == #length)
            };
            quote!(#rt::require(#symbol, #holds)?;)
        });
        let value = self.as_count(at.slot, &length);
        let statements = quote!(#(#agree)* let #count = #value;);
        self.once.push(statements);
        self.scalar(at, quote!(#count));
    }
}
