//! Handle types. No feature gates them, so that they are the same in every release and crate.

use anyhow::Result;
use proc_macro2::Ident;
use quote::quote;

use crate::c::Type;
use crate::classify::{HandleKind, Life};
use crate::emit::group::Group;
use crate::emit::names::Names;
use crate::emit::text::{NOTICE, docs, ident, number, pretty};
use crate::emit::{Crate, Promise};
use crate::merge::digest;
use crate::release::Release;

pub(super) const MODULE: &str = "crate::generated::handles";

pub(super) fn is_forever(names: &Names<'_>, kind: &str) -> bool {
    names
        .krate
        .library
        .classified
        .handles
        .iter()
        .any(|handle| handle.name == kind && handle.forever)
}

/// The name of the borrowed or owned type for `kind`.
pub(super) fn path(names: &Names<'_>, kind: &str, life: &Life) -> Ident {
    let Life::Owned((function, _)) = life else { return names.import(MODULE, kind) };
    let releases = &names.krate.library.merged.releases;
    let group = names
        .scope
        .get(function)
        .map(|function| Group::of(function).name(releases))
        .unwrap_or_default();
    names.import(&format!("crate::generated::wrappers::{group}"), &format!("Owned{kind}"))
}

pub(in crate::emit) fn file(krate: Crate<'_>) -> Result<String> {
    let handles = &krate.library.classified.handles;
    let kinds = handles.iter().map(|handle| kind(krate, handle));
    let summary = docs(&["What each handle stands for. These types have no values."]);
    let mut text =
        format!("// {NOTICE}\n\n{}", pretty(quote!(#summary pub mod kind { #(#kinds)* }))?);
    for handle in handles {
        let (name, c_name) = (ident(&handle.name), &handle.c_name);
        let threads = if handle.one_thread { " It stays on one thread." } else { "" };
        let (lifetime, generics, about) = match handle.forever {
            true => (
                quote!('static),
                quote!(),
                format!("A `{c_name}`, which only an unsafe call can end.{threads}"),
            ),
            false => (quote!('a), quote!(<'a>), format!("A borrowed `{c_name}`.{threads}")),
        };
        let about = docs(&[about]);
        let constants = handle.constants.iter().map(|(constant, value)| {
            let (about, constant, value) = (docs(&[format!("A [`{name}`] that is always valid.")]), ident(constant), number(*value));
            quote!(#about pub const #constant: cudabind_core::Handle<'static, kind::#name> = unsafe { #name::from_raw(#value as _) };)
        });
        text += "\n";
        text += &pretty(quote! {
            #about
            pub type #name #generics = cudabind_core::Handle<#lifetime, kind::#name>;
            #(#constants)*
        })?;
    }
    Ok(text)
}

fn kind(krate: Crate<'_>, handle: &HandleKind) -> proc_macro2::TokenStream {
    let (name, label) = (ident(&handle.name), &handle.name);
    if let (Some(base), Some(inherited)) = (krate.base(), &handle.inherited) {
        let (base, inherited) = (ident(&format!("cudabind_{}", base.name())), ident(inherited));
        return quote!(#[doc(no_inline)] pub use #base::kind::#inherited as #name;);
    }
    let raw = match &handle.raw {
        Type::Pointer { to, constant } => {
            let to = match &**to {
                Type::Named(opaque) => {
                    let opaque = ident(opaque);
                    quote!(crate::generated::opaque::#opaque)
                }
                _ => quote!(std::ffi::c_void),
            };
            if *constant { quote!(*const #to) } else { quote!(*mut #to) }
        }
        Type::Prim(prim) => {
            let (module, prim) =
                (prim.rust().starts_with("c_").then(|| quote!(std::ffi::)), ident(prim.rust()));
            quote!(#module #prim)
        }
        _ => quote!(()),
    };
    let about = docs(&[format!("A `{}`.", handle.c_name)]);
    let shared =
        (!handle.one_thread).then(|| quote!(unsafe impl cudabind_core::Shared for #name {}));
    quote! {
        #about
        pub enum #name {}
        impl cudabind_core::Kind for #name {
            type Raw = #raw;
            const NAME: &'static str = #label;
        }
        #shared
    }
}

fn offered(handle: &HandleKind) -> impl Iterator<Item = &String> {
    [&handle.name].into_iter().chain(handle.constants.iter().map(|(name, _)| name))
}

/// The line by which a release's module offers its handles.
pub(in crate::emit) fn exports(krate: Crate<'_>, release: Release) -> Result<String> {
    let handles =
        krate.library.classified.handles.iter().filter(|handle| handle.releases.contains(&release));
    let names: Vec<_> = handles.flat_map(offered).map(|name| ident(name)).collect();
    if names.is_empty() {
        Ok(String::new())
    } else {
        pretty(quote!(pub use crate::generated::handles::{#(#names),*};))
    }
}

pub(in crate::emit) fn promises(krate: Crate<'_>) -> impl Iterator<Item = Promise> {
    krate.library.classified.handles.iter().flat_map(|handle| {
        let digest = digest(&format!(
            "{} {} {} {}",
            handle.raw,
            handle.forever,
            handle.one_thread,
            handle.inherited.is_some()
        ));
        offered(handle).map(move |name| Promise {
            name: name.clone(),
            digest,
            releases: handle.releases.clone(),
        })
    })
}
