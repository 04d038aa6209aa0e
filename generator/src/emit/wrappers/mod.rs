//! The wrappers: for each function its one or two forms, and the owner that a destroy function gives.

mod body;
mod docs;
mod function;
mod handles;
mod inputs;
mod outputs;
mod room;

use anyhow::Result;
use quote::quote;
use rayon::prelude::*;

pub(super) use docs::index;
pub(super) use handles::{exports, file as handles, promises as handle_promises};

use super::group::Group;
use super::layer::{Layer, Piece, file_name};
use super::names::Names;
use super::text::{docs, ident, pretty};
use super::{Crate, Promise};
use crate::classify::{Content, Element, Life, Method, Usage, Variant, Verdict, Wrapper};
use crate::merge::digest;
use body::{Body, Form};

pub(super) fn emit(krate: Crate<'_>) -> Result<Layer<'_>> {
    let pieces = |variant: &Variant| match &variant.verdict {
        Verdict::Wrapped(wrapper) => pieces(krate, variant, wrapper),
        Verdict::RawOnly(_) => Ok(Vec::new()),
    };
    let pieces: Vec<_> =
        krate.library.classified.variants.par_iter().map(pieces).collect::<Result<_>>()?;
    Ok(Layer::new("wrappers", &krate.library.merged.releases, pieces.into_iter().flatten()))
}

/// Items, and for each public one its name and what its users depend on.
struct Items {
    tokens: Vec<proc_macro2::TokenStream>,
    offers: Vec<(String, String)>,
}

/// The forms of a wrapper, each with the end of its name.
pub(super) fn forms(wrapper: &Wrapper) -> &'static [(Form, &'static str)] {
    match &wrapper.filling {
        None => &[(Form::Plain, "")],
        Some(filling) if filling.method == Method::Caller => &[(Form::Into, "")],
        Some(filling) if filling.content == Content::Flexible => &[(Form::Growing, "")],
        Some(_) => &[(Form::Growing, ""), (Form::Into, "_into")],
    }
}

fn pieces(krate: Crate<'_>, variant: &Variant, wrapper: &Wrapper) -> Result<Vec<Piece>> {
    let piece = |releases: &[crate::release::Release], make: &dyn Fn(&Names<'_>) -> Items| {
        let merged = &krate.library.merged;
        let names = Names::new(
            krate,
            merged.scope(releases[0]).unwrap_or(merged.scope_of(&variant.function)),
        );
        let Items { tokens, offers } = make(&names);
        let group = Group { releases: releases.to_vec(), ..Group::of(&variant.function) };
        let promise = |(name, facts): &(String, String)| Promise {
            name: name.clone(),
            digest: digest(facts),
            releases: releases.to_vec(),
        };
        Ok(Piece {
            group,
            file: file_name(&variant.function.decl.topic),
            text: tokens.into_iter().map(pretty).collect::<Result<Vec<_>>>()?.join("\n"),
            imports: names.into_imports(),
            promises: offers.iter().map(promise).collect(),
            defines: offers.into_iter().map(|(name, _)| name).collect(),
        })
    };
    let consumed = wrapper.all_slots().into_iter().find_map(|slot| match &slot.usage {
        Usage::Consumed(element) => Some(element),
        _ => None,
    });
    let Some(element) = consumed else {
        return Ok(vec![piece(&variant.releases, &|names| {
            function::items(names, variant, wrapper)
        })?]);
    };
    let closer = piece(&variant.releases, &|names| closer(names, variant, wrapper, element));
    // The owner holds for all of the function's releases, whatever its wrapper is called in each.
    let is_first = variant.releases[0] == variant.function.releases[0];
    let owner = is_first
        .then(|| piece(&variant.function.releases, &|names| owner(names, wrapper, element)));
    owner.into_iter().chain([closer]).collect()
}

fn kind_of(element: &Element) -> &str {
    element.handle.as_ref().map_or("", |(kind, _)| kind)
}

/// The owned form of a handle, which a destroy function's wrapper ends.
fn owner(names: &Names<'_>, wrapper: &Wrapper, element: &Element) -> Items {
    let kind = kind_of(element);
    let (owned, destroyer, raw) =
        (ident(&format!("Owned{kind}")), ident(&format!("{kind}Destroyer")), names.ty(&element.ty));
    let docs = docs(&[format!(
        "An owned [`{kind}`]({}::{kind}), which [`{}`] ends when it is dropped or closed.",
        handles::MODULE,
        wrapper.function.0
    )]);
    let (kinds, kind) = (names.import(handles::MODULE, "kind"), ident(kind));
    let (result, block) = (
        names.import("cudabind_core", "Result"),
        Body::new(names, wrapper, Form::Plain).finish().block,
    );
    let tokens = vec![
        quote!(#docs pub type #owned = cudabind_core::Owned<#destroyer>;),
        quote! {
            #[doc(hidden)]
            pub enum #destroyer {}
            impl cudabind_core::Destroy for #destroyer {
                type Kind = #kinds::#kind;
                #[inline]
                unsafe fn destroy(owned: #raw) -> #result<()> { #block }
            }
        },
    ];
    Items { tokens, offers: vec![(owned.to_string(), wrapper.function.0.clone())] }
}

fn closer(names: &Names<'_>, variant: &Variant, wrapper: &Wrapper, element: &Element) -> Items {
    let kind = kind_of(element);
    let (name, owned) =
        (ident(&wrapper.name), handles::path(names, kind, &Life::Owned(wrapper.function.clone())));
    let (attributes, result) = (
        docs::attributes(names, variant, wrapper, Form::Plain, &[]),
        names.import("cudabind_core", "Result"),
    );
    names.named(&wrapper.function.0);
    let tokens = quote!(#attributes pub fn #name(handle: #owned) -> #result<()> { handle.close() });
    Items { tokens: vec![tokens], offers: vec![(name.to_string(), format!("closes {owned}"))] }
}
