//! The raw layer: each item of `sys`, under its C name.

mod accessors;
mod constants;
mod functions;
mod types;

use anyhow::Result;
use quote::quote;
use rayon::prelude::*;

use super::group::Group;
use super::layer::{Layer, Piece, file_name};
use super::names::{Names, bare};
use super::text::{NOTICE, docs, ident, link, plain, pretty};
use super::{Crate, Promise};
use crate::c::{Kind, Lookup, Topic};
use crate::merge::{Item, Scope, digest};

pub(super) fn emit(krate: Crate<'_>) -> Result<Layer<'_>> {
    let merged = &krate.library.merged;
    // Enumerators that follow each other and differ only in name and value share one macro call.
    let together =
        |a: &std::sync::Arc<Item>, b: &std::sync::Arc<Item>| constants::same_list(krate, a, b);
    let runs: Vec<_> = merged.items.chunk_by(together).collect();
    let shared = types::Shared::new(krate);
    let piece = |run: &&[std::sync::Arc<Item>]| {
        let item = &run[0];
        let names = Names::new(krate, merged.scope_of(item));
        let mut promises: Vec<_> = run.iter().map(|item| promise(item)).collect();
        let text = match &item.decl.kind {
            Kind::Opaque => format!("pub use crate::generated::opaque::{};\n", ident(item.name())),
            Kind::Record(record) => {
                types::record(&names, item, record)?
                    + &accessors::emit(&names, item, &mut promises)?
                    + &shared.returned(&names, item)?
            }
            Kind::Enum(repr) => {
                shared.enumeration(&names, item, *repr, &mut promises)?
                    + &shared.returned(&names, item)?
            }
            Kind::Alias(ty) => types::alias(&names, item, ty)?,
            Kind::Enumerator { ty, value } | Kind::Constant { ty, value, .. } => {
                constants::numbers(&names, run, ty, *value)?
            }
            Kind::Text(text) => constants::text(&names, item, text)?,
            Kind::Formula(formula) => constants::formula(&names, item, formula)?,
            Kind::Function(signature) => functions::exported(&names, item, signature)?,
            Kind::Mapping(target) => rename(&names, item, target),
            Kind::Defaulting { .. } => functions::defaulting(&names, item)?,
        };
        let defines = run.iter().map(|item| ident(bare(item)).to_string()).collect();
        Ok(Piece {
            group: Group::of(item),
            file: file_name(&item.decl.topic),
            text,
            imports: names.into_imports(),
            defines,
            promises,
        })
    };
    let pieces: Vec<_> = runs.par_iter().map(piece).collect::<Result<_>>()?;
    Ok(Layer::new("raw", &merged.releases, pieces))
}

fn promise(item: &Item) -> Promise {
    let facts = format!("{} {:?} {:?}", item.shape, item.version, item.decl.topic.feature);
    Promise {
        name: format!("sys::{}", item.name()),
        digest: digest(&facts),
        releases: item.releases.clone(),
    }
}

/// Makes `item` another name for `target`, in every namespace.
fn rename(names: &Names<'_>, item: &Item, target: &str) -> String {
    let line = |target: &Item| {
        format!(
            "pub use {}::{} as {};\n",
            names.home(target),
            ident(bare(target)),
            ident(bare(item))
        )
    };
    names.scope.get(target).map(|target| line(target)).unwrap_or_default()
}

/// The structs that C only points to. No feature gates them, so that all releases and crates share them.
pub(super) fn opaque(krate: Crate<'_>) -> Result<String> {
    let of = |krate: Crate<'_>| -> std::collections::BTreeMap<String, String> {
        let items = krate.library.merged.items.iter().filter(|item| item.decl.kind == Kind::Opaque);
        items.map(|item| (item.name().to_owned(), krate.since(item.since))).collect()
    };
    let inherited = krate.base().map(of).unwrap_or_default();
    let mut text = format!("// {NOTICE}\n");
    for (name, since) in of(krate) {
        text += "\n";
        text += &match krate.base().filter(|_| inherited.contains_key(&name)) {
            Some(base) => format!(
                "pub use cudabind_{}::__generated::opaque::{};\n",
                base.name(),
                ident(&name)
            ),
            None => {
                let (name, docs) = (ident(&name), docs(&[format!("Opaque. {since}")]));
                pretty(quote!(#docs #[repr(C)] pub struct #name([u8; 0]);))?
            }
        };
    }
    Ok(text)
}

/// Aliases for a release's `sys` that hide its deprecated types. A type cannot carry the mark
/// itself, because the releases before the deprecation share it.
pub(super) fn deprecated_types(krate: Crate<'_>, scope: &Scope) -> Result<String> {
    let names = Names::new(krate, scope);
    let is_due = |item: &Item| item.deprecated_in.is_some_and(|first| first <= scope.release);
    let mut text = String::new();
    for item in scope.items.iter().filter(|item| item.decl.kind.is_type() && is_due(item)) {
        let (name, docs) = (ident(item.name()), docs(&facts(&names, item)));
        let home: syn::Path = syn::parse_str(&names.home(item))?;
        let gate = item.decl.topic.feature.iter();
        text += &pretty(quote! {
            #docs #(#[cfg(feature = #gate)])* #[deprecated] pub type #name = #home::#name;
        })?;
    }
    Ok(text)
}

/// A link to the vendor's page for `topic`.
pub(super) fn reference(krate: Crate<'_>, topic: &Topic) -> String {
    let library = &krate.policy().library;
    match (&library.topic_docs, &topic.group) {
        (Some(page), Some(group)) => {
            link(&topic.title, &page.replace("{group}", &group.replace('_', "__")))
        }
        _ => link(&library.title, &library.docs),
    }
}

/// The paragraphs that every raw item has. Constants go without a link, since they are many.
fn facts(names: &Names<'_>, item: &Item) -> Vec<String> {
    let mut first = names.krate.since(item.since);
    if let Some(release) = item.deprecated_in {
        first += &format!(" Deprecated in CUDA {release}.");
    }
    if names.scope.value(item.name()).is_none() {
        first += &format!(" See {}.", reference(names.krate, &item.decl.topic));
    }
    let unexported = names
        .krate
        .policy()
        .raw
        .unexported
        .iter()
        .filter(|(pattern, _)| crate::policy::matches(pattern, bare(item)));
    let unexported =
        unexported.map(|(_, reason)| format!("Not every library exports it: {}", plain(reason)));
    [first].into_iter().chain(unexported).chain(names.krate.library.hazards.notes(item)).collect()
}
