//! Data flows one way: no module of the generator imports, however indirectly, one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The text of a file, or of all the files in a folder, without tests and comments.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return String::new();
    }
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap_or_default();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
        }
    }
}

/// For each module in `folder`, the others that it names after `prefix`.
fn imports(folder: &Path, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut texts = BTreeMap::<String, String>::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        *texts.entry(name).or_default() += &code(&path);
    }
    // An item that is reached through the parent counts as the parent's.
    let parent = if texts.contains_key("lib") { "lib" } else { "mod" };
    let start = format!("\nuse {prefix}");
    let named = |own: &String, text: &str| {
        let starts = text.split(&start).skip(1);
        let lists = starts.map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap(),
            None => rest.split([':', ';']).next().unwrap(),
        });
        let names =
            lists.flat_map(|list| list.split(',')).map(str::trim).filter(|it| !it.is_empty());
        let modules = names.map(|name| if texts.contains_key(name) { name } else { parent });
        modules.filter(|name| name != own).map(str::to_owned).collect()
    };
    let mut all: BTreeMap<_, _> =
        texts.iter().map(|(name, text)| (name.clone(), named(name, text))).collect();
    all.insert(parent.to_owned(), texts.keys().filter(|name| *name != parent).cloned().collect());
    all
}

#[track_caller]
fn assert_layered(mut imports: BTreeMap<String, BTreeSet<String>>) {
    assert!(imports.values().flatten().count() > 2 * imports.len(), "too few imports were found");
    let is_lowest =
        |all: &BTreeMap<_, _>, used: &BTreeSet<String>| used.iter().all(|it| !all.contains_key(it));
    while let Some((name, _)) = imports.iter().find(|(_, used)| is_lowest(&imports, used)) {
        imports.remove(&name.clone());
    }
    let left: Vec<_> = imports.keys().cloned().collect();
    imports.values_mut().for_each(|used| used.retain(|name| left.contains(name)));
    assert!(imports.is_empty(), "a cycle is among these: {imports:?}");
}

#[test]
fn the_stages_form_layers() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut stages = imports(&source, "crate::");
    stages.remove("golden");
    for earlier in ["merge", "model", "parse"] {
        assert!(!stages["emit"].contains(earlier), "emit has to get this from the plan: {earlier}");
    }
    assert_layered(stages);
    assert_layered(imports(&source.join("classify"), "super::"));
    assert_layered(imports(&source.join("policy"), "super::"));
}
