//! Sorts a layer's items into one module for each group, and one file in it for each topic.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::spell::{Imports, module, uses};
use super::text::{NOTICE, block, ident, line};
use crate::plan::Group;
use crate::release::Release;

/// Some items of one file, formatted, with the names that they use and define.
pub(super) struct Piece<'a> {
    pub group: &'a Group,
    pub file: &'a str,
    pub text: String,
    pub imports: Imports,
    pub defines: Vec<String>,
}

#[derive(Default)]
struct TopicFile {
    text: String,
    imports: Imports,
    defines: BTreeSet<String>,
}

/// The raw items or the wrappers of one crate.
pub(super) struct Layer<'a> {
    name: &'static str,
    groups: BTreeMap<&'a Group, BTreeMap<&'a str, TopicFile>>,
}

impl<'a> Layer<'a> {
    pub fn new(name: &'static str, pieces: Vec<Piece<'a>>) -> Self {
        let mut layer = Self { name, groups: BTreeMap::new() };
        for piece in pieces {
            let file = layer.groups.entry(piece.group).or_default().entry(piece.file).or_default();
            file.text.extend(["\n", &piece.text]);
            file.defines.extend(piece.defines);
            for (module, names) in piece.imports {
                file.imports.entry(module).or_default().extend(names);
            }
        }
        layer
    }

    fn path(&self, group: &Group) -> String {
        format!("crate::generated::{}::{}", self.name, group.name)
    }

    /// The lines that import all of a release's groups, for its plain or per-thread module.
    pub fn globs(&self, release: Release, per_thread: bool) -> String {
        let holds =
            |group: &&&Group| group.per_thread == per_thread && group.releases.contains(&release);
        let glob = |group: &&Group| {
            let gate = group.feature.iter().map(|feature| line(quote!(#[cfg(feature = #feature)])));
            let path = module(&self.path(group));
            gate.collect::<String>() + &line(quote!(pub use #path::*;))
        };
        self.groups.keys().filter(holds).map(glob).collect()
    }

    /// The files, by their path from `src/generated`.
    pub fn files(&self) -> Result<Vec<(String, String)>> {
        let (mut files, mut index) = (Vec::new(), format!("// {NOTICE}\n"));
        for (group, topics) in &self.groups {
            let mut members = String::new();
            for (topic, file) in topics {
                let name = ident(topic);
                members += &(line(quote!(mod #name;)) + &line(quote!(pub use self::#name::*;)));
                let mut imports = file.imports.clone();
                if let Some(own) = imports.get_mut(&self.path(group)) {
                    own.retain(|name| !file.defines.contains(name));
                }
                let text = format!("// {NOTICE}\n\n{}{}", uses(&imports)?, file.text);
                files.push((format!("{}/{}/{topic}.rs", self.name, group.name), text));
            }
            let name = ident(&group.name);
            index.extend(["\n", &line(gate(group)), &block(quote!(pub mod #name), &members)]);
        }
        files.push((format!("{}/mod.rs", self.name), index));
        Ok(files)
    }
}

/// The attribute that compiles a group only if one of its releases is switched on.
fn gate(group: &Group) -> TokenStream {
    let any = match &group.releases.iter().map(|it| it.module()).collect::<Vec<_>>()[..] {
        [one] => quote!(feature = #one),
        many => quote!(any(#(feature = #many),*)),
    };
    match &group.feature {
        Some(feature) => quote!(#[cfg(all(feature = #feature, #any))]),
        None => quote!(#[cfg(#any)]),
    }
}
