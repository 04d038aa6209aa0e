//! Reads what a binding crate offers from its source.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::{Item, ItemStruct, Signature};

pub struct Wrapper {
    /// The newest release that has this variant.
    pub release: (u8, u8),
    pub signature: Signature,
    /// The struct of its outputs.
    pub output: Option<ItemStruct>,
}

#[derive(Default)]
pub struct Surface {
    pub wrappers: Vec<Wrapper>,
    pub handles: BTreeSet<String>,
    /// The accessor, field and count of each inline array, by every name of its struct.
    pub inline: BTreeMap<String, BTreeSet<[String; 3]>>,
}

pub fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn items(path: &Path) -> Vec<Item> {
    syn::parse_file(&text(path)).expect("generated code is Rust").items
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

pub fn read(generated: &Path) -> Surface {
    let mut surface = Surface { inline: inline(&generated.join("raw")), ..Surface::default() };
    for item in items(&generated.join("handles.rs")) {
        if let Item::Type(handle) = item {
            surface.handles.insert(handle.ident.to_string());
        }
    }
    let release = |path: &PathBuf| {
        let (major, minor) = path.file_stem()?.to_str()?.strip_prefix('v')?.split_once('_')?;
        Some(((major.parse().ok()?, minor.parse().ok()?), text(path)))
    };
    let modules: BTreeMap<(u8, u8), _> = entries(generated).iter().filter_map(release).collect();
    // Later releases replace earlier ones.
    let mut groups = BTreeMap::new();
    for (&release, module) in &modules {
        let names = module.lines().filter_map(|line| between(line, "::wrappers::", "::*"));
        groups.extend(names.map(|name| (name, release)));
    }
    for (group, release) in groups {
        for items in entries(&generated.join("wrappers").join(group)).iter().map(|it| items(it)) {
            for (index, item) in items.iter().enumerate() {
                let Item::Fn(function) = item else { continue };
                let output = match items.get(index + 1) {
                    Some(Item::Struct(output)) => Some(output.clone()),
                    _ => None,
                };
                surface.wrappers.push(Wrapper { release, signature: function.sig.clone(), output });
            }
        }
    }
    surface
}

fn inline(raw: &Path) -> BTreeMap<String, BTreeSet<[String; 3]>> {
    let (mut arrays, mut aliases) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new());
    for source in entries(raw).iter().flat_map(|group| entries(group)).map(|file| text(&file)) {
        let alias = |line| Some((between(line, "pub type ", " =")?, between(line, "= ", ";")?));
        let found = source.lines().filter_map(alias);
        aliases.extend(found.map(|(name, target)| (name.to_owned(), target.to_owned())));
        for block in source.split("\nimpl ").skip(1) {
            let name = block.split(' ').next().unwrap_or_default();
            for method in block.split("pub fn ").skip(1) {
                let method: String = method.split_whitespace().collect();
                let field = between(&method, "{rt::prefix(&self.", ",");
                if let Some((field, count)) = field.zip(between(&method, "length(self.", ")")) {
                    let accessor = method.split('(').next().unwrap_or_default();
                    let array = [accessor, field, count].map(str::to_owned);
                    arrays.entry(name.to_owned()).or_default().insert(array);
                }
            }
        }
    }
    for (name, target) in aliases {
        if let Some(found) = arrays.get(&target).cloned() {
            arrays.entry(name).or_default().extend(found);
        }
    }
    arrays
}
