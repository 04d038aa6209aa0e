//! How a wrapper finds the room for the arrays that the library fills.

use proc_macro2::TokenStream;
use quote::quote;

use super::body::{Body, Form, symbol};
use crate::c::Lookup;
use crate::classify::{Content, ItemId, Method};
use crate::emit::text::number;

impl Body<'_> {
    fn too_small(&self) -> proc_macro2::Literal {
        let status = self.names.krate.policy().status.too_small.as_ref();
        number(status.and_then(|name| self.names.scope.value(name)).unwrap_or(0))
    }

    /// Statements that leave the count from another function in `needed`.
    fn ask(&self, (function, _): &ItemId, arguments: &[Option<String>]) -> TokenStream {
        let arguments = arguments.iter().map(|argument| {
            match self.wrapper.slots.iter().find(|slot| Some(&slot.name) == argument.as_ref()) {
                Some(slot) => quote::ToTokens::into_token_stream(self.local(slot)),
                None => quote!(&mut needed),
            }
        });
        let (name, symbol, rt) =
            (self.names.named(function), symbol(self.names, function), self.rt());
        quote!(let mut needed = 0; unsafe { #name(#(#arguments),*) }.check(#symbol)?; let needed = #rt::length(needed);)
    }

    pub(super) fn sizing(&self) -> TokenStream {
        let (rt, symbol, too_small) = (self.rt(), &self.symbol, self.too_small());
        let Some(filling) = &self.wrapper.filling else { return quote!() };
        let (first, start) = match &filling.method {
            Method::Counted { function, arguments } => {
                (self.ask(function, arguments), quote!(exact(#symbol, needed)))
            }
            Method::Bounded(most) => {
                let most = number(*most);
                (quote!(), quote!(exact(#symbol, #most)))
            }
            Method::Probed => (quote!(), quote!(probed(#symbol, #too_small))),
            _ if filling.content == Content::Text => (quote!(), quote!(text(#symbol, #too_small))),
            _ => (quote!(), quote!(list(#symbol, #too_small))),
        };
        quote!(#first let mut sizing = #rt::Sizing::#start;)
    }

    /// Statements that leave in `room` how much of the caller's buffers the library may use.
    pub(super) fn callers_room(&self) -> TokenStream {
        let (rt, symbol) = (self.rt(), &self.symbol);
        let mut buffers = self.buffers.iter().map(|buffer| &buffer.name);
        let first = buffers.next();
        let agree =
            quote!(let room = #first.len(); #(#rt::require(#symbol, #buffers.len() == room)?;)*);
        let needed = match self.wrapper.filling.as_ref().map(|filling| &filling.method) {
            Some(Method::Counted { function, arguments }) => self.ask(function, arguments),
            Some(Method::Probed) => {
                let probe = Body::new(self.names, self.wrapper, Form::Probe);
                let (before, outcome, reported, too_small) = (
                    &probe.before,
                    probe.answered(&probe.call()),
                    &probe.reported,
                    self.too_small(),
                );
                quote!(let needed = { #(#before)* let outcome = #outcome; #rt::Sizing::probe(#too_small, outcome, #reported)? };)
            }
            Some(Method::Bounded(most)) => {
                let most = number(*most);
                return quote!(#agree #rt::require(#symbol, room >= #most)?;);
            }
            _ => return agree,
        };
        quote!(#agree #needed let room = #rt::within(#symbol, needed, room)?;)
    }
}
