//! The slots that the library writes.

use proc_macro2::TokenStream;
use quote::quote;

use super::body::{At, Body, Form, Output, Parameter};
use super::handles;
use crate::c::{Lookup, Type};
use crate::classify::{Content, Element, Life, Pointee, Usage};
use crate::emit::text::ident;

impl Body<'_> {
    fn returns(&mut self, at: At<'_>, ty: TokenStream, value: TokenStream) {
        self.outputs.push(Output { name: self.local(at.slot), ty, value });
    }

    pub(super) fn out(&mut self, at: At<'_>, pointee: &Pointee) {
        let place = self.blank(at, pointee);
        self.output(at, pointee, place);
    }

    /// Returns what the library left at `place`.
    pub(super) fn output(&mut self, at: At<'_>, pointee: &Pointee, place: TokenStream) {
        self.check_inline(pointee, &place);
        let (mut ty, mut value) = (self.shown(&pointee.element), place.clone());
        if let Some((kind, life)) = &pointee.element.handle {
            let path = handles::path(self.names, kind, life);
            value = quote!(unsafe { #path::from_raw(#place) });
            if at.slot.optional {
                let is_pointer =
                    matches!(self.names.scope.resolve(&pointee.element.ty), Type::Pointer { .. });
                let absent =
                    if is_pointer { quote!(#place.is_null()) } else { quote!(#place == 0) };
                (ty, value) =
                    (quote!(Option<#ty>), quote!(if #absent { None } else { Some(#value) }));
            }
            // Owned before any check can fail, so that such a failure destroys it.
            if let Life::Owned(_) = life {
                let name = self.local(at.slot);
                if self.wrapper.all_slots().len() > 1 {
                    self.after.insert(0, quote!(let #name = #value;));
                    value = quote!(#name);
                }
            }
        }
        self.returns(at, ty, value);
    }

    /// Fails if the library left a count that its inline array cannot hold.
    pub(super) fn check_inline(&mut self, pointee: &Pointee, place: &TokenStream) {
        for (array, count) in &pointee.inline {
            let (array, count, rt, symbol) = (ident(array), ident(count), self.rt(), &self.symbol);
            self.after.push(
                quote!(#rt::within(#symbol, #rt::length(#place.#count), #place.#array.len())?;),
            );
        }
    }

    pub(super) fn filled(&mut self, at: At<'_>, element: &Element) {
        let content =
            self.wrapper.filling.as_ref().map_or(Content::Entries, |filling| filling.content);
        match self.form {
            Form::Growing => self.own_array(at, element, content),
            Form::Probe => self.give(at, quote!(std::ptr::null_mut())),
            Form::Into | Form::Plain => self.callers_array(at, element, content),
        }
    }

    fn own_array(&mut self, at: At<'_>, element: &Element, content: Content) {
        let (name, entry, rt, cast) =
            (self.local(at.slot), self.shown(element), self.rt(), self.cast(at.slot, element));
        if content == Content::Flexible {
            let flexible = self.names.import("cudabind_core", "Flexible");
            self.once.push(quote!(let mut #name = Vec::new();));
            self.give(at, quote!(sizing.flexible_room(&mut #name)?));
            return self.returns(
                at,
                quote!(#flexible<#entry>),
                quote!(unsafe { #rt::flexible(#name, filled) }),
            );
        }
        self.once.push(quote!(let mut #name: Vec<#entry> = Vec::new();));
        let mut blank = quote!(Default::default());
        if let Some((kind, life)) = &element.handle {
            let (path, null) =
                (handles::path(self.names, kind, life), ident(&format!("no_{name}")));
            self.once.push(quote!(let #null = unsafe { #path::from_raw(#blank) };));
            blank = quote!(#null);
        }
        self.give(at, quote!(sizing.room(&mut #name, #blank)? #cast));
        self.after.push(quote!(#name.truncate(filled);));
        if content == Content::Text {
            self.reported = Some(quote!(#rt::text_length(&#name)));
            return self.returns(at, quote!(String), quote!(#rt::string(#name)));
        }
        self.returns(at, quote!(Vec<#entry>), quote!(#name));
    }

    fn callers_array(&mut self, at: At<'_>, element: &Element, content: Content) {
        let (name, entry, rt, cast) =
            (self.local(at.slot), self.shown(element), self.rt(), self.cast(at.slot, element));
        // Safe code has no blank handle to fill a buffer with.
        let (blank, prefix) = match element.handle {
            Some(_) => (
                quote!(std::mem::MaybeUninit<#entry>),
                quote!(unsafe { #rt::written(#name, filled) }),
            ),
            None => (entry.clone(), quote!(#rt::prefix(#name, filled))),
        };
        let lifetime = self.lifetime("'b");
        self.buffers.push(Parameter {
            name: name.clone(),
            ty: quote!(&#lifetime mut [#blank]),
            is_handle: false,
        });
        self.give(at, quote!(#rt::start_mut(&mut #name[..room]) #cast));
        if content == Content::Text {
            self.reported = Some(quote!(#rt::text_length(&#name[..room])));
        }
        self.returns(at, quote!(&#lifetime [#entry]), prefix);
    }

    pub(super) fn capacity(&mut self, at: At<'_>, reports: bool) {
        let value = match self.form {
            Form::Growing => quote!(sizing.capacity()?),
            Form::Probe => quote!(0),
            Form::Into | Form::Plain => self.as_count(at.slot, &quote!(room)),
        };
        self.scalar(at, value);
        if reports {
            self.report(at);
        }
    }

    pub(super) fn count(&mut self, at: At<'_>, of_filled: bool) {
        if at.parent.is_none() {
            self.scalar(at, quote!(0));
        }
        if of_filled {
            self.report(at);
        }
    }

    fn report(&mut self, at: At<'_>) {
        let (rt, place) = (self.rt(), self.place(at));
        self.reported = Some(quote!(#rt::length(#place)));
    }

    /// A lent array or string, or a view.
    pub(super) fn library_memory(
        &mut self,
        at: At<'_>,
        element: &Element,
        count: Option<&str>,
        tied: bool,
    ) {
        if at.parent.is_none() {
            self.scalar(at, quote!(Default::default()));
        }
        let lifetime = if tied { self.lifetime("'a") } else { syn::parse_quote!('static) };
        let (start, rt) = (self.place(at), self.rt());
        let Some(count) = at.siblings.iter().find(|slot| Some(slot.name.as_str()) == count) else {
            let text = self.names.import("std::ffi", "CStr");
            return self.returns(
                at,
                quote!(&#lifetime #text),
                quote!(unsafe { #rt::lent_text(#start) }),
            );
        };
        let (entry, count) = (self.shown(element), self.place(At { slot: count, ..at }));
        let arguments = quote!(#start.cast(), #rt::length(#count));
        if let Usage::View { .. } = at.slot.usage {
            let view = self.names.import("cudabind_core", "View");
            return self.returns(
                at,
                quote!(#view<#lifetime, #entry>),
                quote!(#rt::view(#arguments)),
            );
        }
        self.returns(at, quote!(&#lifetime [#entry]), quote!(unsafe { #rt::lent(#arguments) }));
    }
}
