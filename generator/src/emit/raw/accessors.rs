//! The methods of structs and unions.

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use crate::c::Prim;
use crate::classify::{Accessor, item_id};
use crate::emit::Promise;
use crate::emit::names::Names;
use crate::emit::text::{docs, ident, number, plain, pretty};
use crate::merge::{Item, digest};

struct Method {
    name: String,
    about: String,
    /// The parameters and the return type.
    signature: TokenStream,
    body: TokenStream,
}

pub(super) fn emit(names: &Names<'_>, item: &Item, promises: &mut Vec<Promise>) -> Result<String> {
    let accessors = names.krate.library.classified.accessors.get(&item_id(item));
    let methods: Vec<_> =
        accessors.into_iter().flatten().flat_map(|accessor| methods(names, accessor)).collect();
    if methods.is_empty() {
        return Ok(String::new());
    }
    promises.extend(methods.iter().map(|method| Promise {
        name: format!("sys::{}::{}", item.name(), method.name),
        digest: digest(&method.signature.to_string().replace(' ', "")),
        releases: item.releases.clone(),
    }));
    let methods = methods.iter().map(|Method { name, about, signature, body }| {
        let (name, docs) = (ident(name), docs(&[about]));
        quote!(#docs #[inline] pub fn #name #signature { #body })
    });
    let name = ident(item.name());
    pretty(quote!(impl #name { #(#methods)* }))
}

fn methods(names: &Names<'_>, accessor: &Accessor) -> Vec<Method> {
    let method = |name: &str, about: String, signature, body| Method {
        name: name.to_owned(),
        about,
        signature,
        body,
    };
    let value = || names.import("cudabind_core", "Value");
    match accessor {
        Accessor::Text { name, field } => {
            let (text, own, rt) = (names.import("std::ffi", "CStr"), ident(field), names.runtime());
            vec![
                method(
                    name,
                    format!("`{field}`, or `None` if it has no NUL."),
                    quote!((&self) -> Option<&#text>),
                    quote!(#rt::text(&self.#own)),
                ),
                method(
                    &format!("{name}_bytes"),
                    format!("`{field}` up to its NUL or its end."),
                    quote!((&self) -> &[u8]),
                    quote!(#rt::text_bytes(&self.#own)),
                ),
            ]
        }
        Accessor::Inline { name, field, count, element } => {
            let about =
                format!("The first `{count}` entries of `{field}`, and never more than it has.");
            let (field, count, element, rt) =
                (ident(field), ident(count), names.ty(element), names.runtime());
            vec![method(
                name,
                about,
                quote!((&self) -> &[#element]),
                quote!(#rt::prefix(&self.#field, #rt::length(self.#count))),
            )]
        }
        Accessor::View { name, field, count, element, until } => {
            let about = format!(
                "The array that `{field}` points to. Where the library filled this struct, it ends with {}.",
                plain(until)
            );
            let (view, field, element, rt) = (
                names.import("cudabind_core", "View"),
                ident(field),
                names.ty(element),
                names.runtime(),
            );
            let (stated, length) = match count.as_deref().map(ident) {
                Some(count) => (quote!(), quote!(#rt::length(self.#count))),
                None => (quote!(, length: usize), quote!(length)),
            };
            vec![method(
                name,
                about,
                quote!((&self #stated) -> #view<'_, #element>),
                quote!(#rt::view(self.#field.cast(), #length)),
            )]
        }
        Accessor::Member { name, field, ty } => {
            let (about, ty, rt) = (
                format!("The union's bytes as `{field}`, whichever member was written."),
                names.ty(ty),
                names.runtime(),
            );
            vec![method(name, about, quote!((&self) -> #ty), quote!(unsafe { #rt::member(self) }))]
        }
        Accessor::Decode { tag, members } => {
            let (tag, value, rt) = (names.ty(tag), value(), names.runtime());
            let arms = members.iter().map(|&(tag, prim)| {
                let variant = if let Prim::F32 | Prim::F64 = prim {
                    "Float"
                } else if prim.is_signed() {
                    "Signed"
                } else {
                    "Unsigned"
                };
                let (tag, variant, prim) = (number(tag), ident(variant), names.prim(prim));
                quote!(#tag => #value::#variant(unsafe { #rt::member::<_, #prim>(self) } as _),)
            });
            let body = quote!(match tag.0 { #(#arms)* other => #value::Unknown(other as _) });
            vec![method(
                "decode",
                "The member that `tag` names.".to_owned(),
                quote!((&self, tag: #tag) -> #value),
                body,
            )]
        }
        Accessor::Tagged { name, field, tag } => {
            let (about, field, tag, value) =
                (format!("`{field}`, read as `{tag}` says."), ident(field), ident(tag), value());
            vec![method(
                name,
                about,
                quote!((&self) -> #value),
                quote!(self.#field.decode(self.#tag)),
            )]
        }
        Accessor::Bytes { field, length } => {
            let (field, length) = (ident(field), number(*length));
            vec![
                method(
                    "to_bytes",
                    "The bytes, to send to another process.".to_owned(),
                    quote!((&self) -> [u8; #length]),
                    quote!(self.#field.map(|byte| byte as _)),
                ),
                method(
                    "from_bytes",
                    "The value that has these bytes.".to_owned(),
                    quote!((bytes: [u8; #length]) -> Self),
                    quote!(Self { #field: bytes.map(|byte| byte as _) }),
                ),
            ]
        }
    }
}
