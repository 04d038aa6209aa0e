//! Enumerators and macros.

use std::ffi::CString;
use std::sync::Arc;

use anyhow::Result;
use proc_macro2::{Delimiter, Group, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::facts;
use crate::c::{Formula, Kind, Term, Type};
use crate::emit::Crate;
use crate::emit::names::Names;
use crate::emit::text::{docs, ident, invoke, number, pretty};
use crate::merge::Item;

/// The enum of an enumerator that needs no docs of its own.
fn listed<'a>(krate: Crate<'_>, item: &'a Item) -> Option<&'a str> {
    match &item.decl.kind {
        Kind::Enumerator { ty: Type::Named(owner), .. }
            if krate.library.hazards.notes(item).is_empty() =>
        {
            Some(owner)
        }
        _ => None,
    }
}

pub(super) fn same_list(krate: Crate<'_>, a: &Item, b: &Item) -> bool {
    (a.since, &a.releases, &a.decl.topic) == (b.since, &b.releases, &b.decl.topic)
        && listed(krate, a).is_some_and(|owner| Some(owner) == listed(krate, b))
}

/// A `run` of enumerators, or one other constant. `ty` and `value` are those of the first.
pub(super) fn numbers(
    names: &Names<'_>,
    run: &[Arc<Item>],
    ty: &Type,
    value: i128,
) -> Result<String> {
    let item = &run[0];
    if let Some(owner) = listed(names.krate, item) {
        let mut body = format!("{}, {:?}:\n", names.named(owner), names.krate.since(item.since));
        for (item, (_, value)) in
            run.iter().filter_map(|item| Some((item, item.decl.kind.constant()?)))
        {
            body += &format!("{} = {value},\n", ident(item.name()));
        }
        return Ok(invoke(&names.core("enumerators").to_string(), &body));
    }
    let (name, docs, value, ty) =
        (ident(item.name()), docs(&facts(names, item)), names.constant(ty, value), names.ty(ty));
    pretty(quote!(#docs pub const #name: #ty = #value;))
}

pub(super) fn text(names: &Names<'_>, item: &Item, text: &str) -> Result<String> {
    let (name, docs, ty) =
        (ident(item.name()), docs(&facts(names, item)), names.import("std::ffi", "CStr"));
    let literal = Literal::c_string(&CString::new(text)?);
    pretty(quote!(#docs pub const #name: &#ty = #literal;))
}

pub(super) fn formula(names: &Names<'_>, item: &Item, formula: &Formula) -> Result<String> {
    let changes = formula.signature.ret == Type::Void;
    let params = formula.signature.params.iter().map(|param| {
        let name = ident(&param.name);
        match &param.ty {
            Type::Pointer { to, .. } => {
                let (to, access) = (names.ty(to), changes.then(|| quote!(mut)));
                quote!(#name: &#access #to)
            }
            other => {
                let ty = names.ty(other);
                quote!(#name: #ty)
            }
        }
    });
    let (name, docs) = (ident(item.name()), docs(&facts(names, item)));
    let body = term(&formula.body, &names.ty(&Type::Prim(formula.number)));
    let ret = (!changes).then(|| names.ty(&formula.signature.ret)).into_iter();
    pretty(quote!(#docs #[inline] pub const fn #name(#(#params),*) #(-> #ret)* { #body }))
}

fn term(term: &Term, integer: &TokenStream) -> TokenStream {
    // An invisible group keeps the tree's shape, and the formatter adds only the brackets that it needs.
    let part = |inner: &Term| Group::new(Delimiter::None, self::term(inner, integer));
    match term {
        Term::Number(value) => number(*value).into_token_stream(),
        Term::Parameter(name) => ident(name).into_token_stream(),
        Term::Field(base, field) => {
            let (base, field) = (part(base), ident(field));
            quote!(#base.#field)
        }
        Term::Index(base, index) => {
            let (base, index) = (part(base), part(index));
            quote!(#base[#index as usize])
        }
        Term::Unwrap(inner) => {
            let inner = part(inner);
            quote!(#inner.0)
        }
        Term::Abs(inner) => {
            let inner = part(inner);
            quote!(#inner.wrapping_abs())
        }
        // C does not stop at an overflow, and a debug build of Rust would.
        Term::Binary(operator @ ("+" | "-" | "*"), left, right) => {
            let (left, right) = (part(left), part(right));
            match *operator {
                "+" => quote!(#integer::wrapping_add(#left, #right)),
                "-" => quote!(#integer::wrapping_sub(#left, #right)),
                _ => quote!(#integer::wrapping_mul(#left, #right)),
            }
        }
        Term::Binary(operator, left, right) => {
            let (left, right, operator) =
                (part(left), part(right), operator.parse::<TokenStream>().unwrap_or_default());
            quote!(#left #operator #right)
        }
        Term::Choice(condition, yes, no) => {
            let (condition, yes, no) = (part(condition), part(yes), part(no));
            quote!(if #condition { #yes } else { #no })
        }
    }
}
