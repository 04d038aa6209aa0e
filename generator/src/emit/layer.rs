//! Sorts a layer's items into one module for each group, and one file in it for each topic.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;
use heck::ToSnakeCase;

use super::group::Group;
use super::names::Imports;
use super::text::{NOTICE, ident, pretty};
use super::{Part, Promise};
use crate::c::Topic;
use crate::release::Release;

/// Some items, formatted, and what they need around them.
pub(super) struct Piece {
    pub group: Group,
    /// The file's name, from [`file_name`].
    pub file: String,
    pub text: String,
    pub imports: Imports,
    pub defines: Vec<String>,
    pub promises: Vec<Promise>,
}

pub(super) fn file_name(topic: &Topic) -> String {
    let words: String =
        topic.title.replace(|c: char| !c.is_ascii_alphanumeric(), " ").chars().take(60).collect();
    match words.to_snake_case().as_str() {
        // Windows keeps these names for devices.
        name @ ("" | "con" | "nul" | "aux" | "prn") => format!("{name}_items"),
        name => ident(name).to_string(),
    }
}

#[derive(Default)]
struct File {
    text: String,
    imports: Imports,
    defines: BTreeSet<String>,
}

/// The raw items or the wrappers of one crate.
pub(super) struct Layer<'a> {
    name: &'static str,
    releases: &'a [Release],
    groups: BTreeMap<Group, BTreeMap<String, File>>,
    promises: Vec<Promise>,
}

impl<'a> Layer<'a> {
    pub fn new(
        name: &'static str,
        releases: &'a [Release],
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Self {
        let mut layer = Self { name, releases, groups: BTreeMap::new(), promises: Vec::new() };
        for piece in pieces {
            let file = layer.groups.entry(piece.group).or_default().entry(piece.file).or_default();
            file.text = std::mem::take(&mut file.text) + "\n" + &piece.text;
            file.defines.extend(piece.defines);
            piece
                .imports
                .into_iter()
                .for_each(|(module, names)| file.imports.entry(module).or_default().extend(names));
            layer.promises.extend(piece.promises);
        }
        layer
    }

    /// The lines that import all of a release's groups, for its plain or per-thread module.
    pub fn globs(&self, release: Release, per_thread: bool) -> String {
        let mut text = String::new();
        for group in self
            .groups
            .keys()
            .filter(|group| group.per_thread == per_thread && group.releases.contains(&release))
        {
            if let Some(feature) = &group.feature {
                let _ = writeln!(text, "#[cfg(feature = \"{feature}\")]");
            }
            let _ = writeln!(
                text,
                "pub use crate::generated::{}::{}::*;",
                self.name,
                group.name(self.releases)
            );
        }
        text
    }

    /// The files, by their path from `src/generated`.
    pub fn finish(self) -> Result<Part> {
        let mut part = Part { files: Vec::new(), promises: self.promises };
        let mut index = format!("// {NOTICE}\n");
        for (group, files) in self.groups {
            let name = group.name(self.releases);
            let _ = write!(index, "\n{}pub mod {name} {{\n", group.gate());
            for (topic, file) in files {
                let _ = writeln!(index, "    mod {topic};\n    pub use self::{topic}::*;");
                let own = format!("crate::generated::{}::{name}", self.name);
                let text = format!(
                    "// {NOTICE}\n\n{}{}",
                    uses(file.imports, &own, &file.defines)?,
                    file.text
                );
                part.files.push((format!("{}/{name}/{topic}.rs", self.name), text));
            }
            index += "}\n";
        }
        part.files.push((format!("{}/mod.rs", self.name), index));
        Ok(part)
    }
}

/// The `use` lines of a file in the module `own` that `defines` some names itself.
pub(super) fn uses(imports: Imports, own: &str, defines: &BTreeSet<String>) -> Result<String> {
    let mut text = String::new();
    for (module, mut names) in imports {
        names.retain(|name| module != own || !defines.contains(name));
        if !names.is_empty() {
            let _ = write!(text, "use {module}::{{{}}};", Vec::from_iter(names).join(", "));
        }
    }
    pretty(text.parse().map_err(|error| anyhow::anyhow!("{error} in {text}"))?)
}
