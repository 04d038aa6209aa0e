//! Exported functions, and the inline ones that stand in front of them.

use anyhow::Result;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::facts;
use crate::c::{Kind, Signature};
use crate::classify::item_id;
use crate::emit::names::{Names, bare};
use crate::emit::text::{docs, ident, invoke, number, pretty};
use crate::merge::Item;

/// The attributes and the parameters of a function.
fn head(
    names: &Names<'_>,
    item: &Item,
    signature: &Signature,
) -> (TokenStream, Vec<Ident>, Vec<TokenStream>) {
    let mut paragraphs = facts(names, item);
    // First, where a search for the C name shows it: rustdoc drops the aliases of re-exported items.
    if let Some(wrappers) = names.krate.library.classified.wrappers.get(&item_id(item)) {
        let wrappers: Vec<_> = wrappers.iter().map(|name| format!("`{name}`")).collect();
        paragraphs[0] = format!("Wrapped by {}. {}", wrappers.join(" or "), paragraphs[0]);
    }
    let docs = docs(&paragraphs);
    let deprecated = item.decl.deprecated.then(|| quote!(#[deprecated]));
    let params = signature.params.iter().map(|param| ident(&param.name)).collect();
    (
        quote!(#docs #deprecated),
        params,
        signature.params.iter().map(|param| names.ty(&param.ty)).collect(),
    )
}

pub(super) fn exported(names: &Names<'_>, item: &Item, signature: &Signature) -> Result<String> {
    let (attributes, params, types) = head(names, item, signature);
    let (symbol, ret) = (bare(item), names.returned(signature));
    let (name, slot) = (ident(symbol), ident(&format!("__{symbol}")));
    let symbol = signature.label.as_deref().unwrap_or(symbol);
    let library = names.import("crate::generated", &names.krate.instance(item.releases[0]));
    let (major, minor) = (number(item.since.major), number(item.since.minor));
    let body = pretty(quote! {
        #attributes pub fn #name(#(#params: #types),*) -> #ret;
    })?;
    let body = format!("{body}static {slot}: Symbol = ({library}, {symbol:?}, {major}, {minor});");
    Ok(invoke(&names.core("function").to_string(), &body))
}

pub(super) fn defaulting(names: &Names<'_>, item: &Item) -> Result<String> {
    let Kind::Defaulting { target, signature, parameter, mask, set } = &item.decl.kind else {
        return Ok(String::new());
    };
    let (attributes, params, types) = head(names, item, signature);
    // By its path, because the per-thread module has another function of the same name.
    let home = names.scope.get(target).map(|target| names.home(target)).unwrap_or_default();
    let (home, target) =
        (home.split("::").map(|part| Ident::new(part, Span::call_site())), ident(target));
    let (name, ret) = (ident(bare(item)), names.returned(signature));
    let (flags, mask, set) = (&params[*parameter], number(*mask), number(*set));
    pretty(quote! {
        #attributes
        #[inline]
        pub unsafe fn #name(#(#params: #types),*) -> #ret {
            let #flags = if #flags & #mask == 0 { #flags | #set } else { #flags };
            unsafe { #(#home::)*#target(#(#params),*) }
        }
    })
}
