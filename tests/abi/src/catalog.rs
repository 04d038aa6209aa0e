//! A crate's `catalog.txt`, from which it answers whether a function is available.

use std::collections::BTreeMap;

use cudabind_gen::Release;
use cudabind_tests_support::workspace;

use crate::facts::Facts;
use crate::library::Library;

/// The symbol of each function's path from `sys` in one release.
pub fn symbols(library: &Library, release: Release) -> BTreeMap<String, String> {
    let path = workspace().join(format!("crates/{}/src/generated/catalog.txt", library.name));
    let parse = |text: &str| text.parse::<Release>().expect("the catalog names a release");
    let entry = |line: &str| {
        let [name, symbol, first, last, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
        else {
            panic!("{}: cannot read `{line}`", path.display());
        };
        let holds = parse(first) <= release && (last == "*" || release <= parse(last));
        holds.then(|| (name.to_owned(), symbol.to_owned()))
    };
    crate::read(&path).lines().filter(|line| !line.starts_with('#')).filter_map(entry).collect()
}

/// Where the catalog and C differ on a release's functions or their symbols.
pub fn differences(library: &Library, release: Release, facts: &Facts) -> Vec<String> {
    let (mut listed, skipped) = (symbols(library, release), library.excused("skip"));
    let label = format!("{} {release}", library.name);
    let mut problems = Vec::new();
    for (path, function) in facts.paths().filter(|(_, it)| library.declares(it)) {
        let (wanted, found) = (&function.symbol, listed.remove(&path));
        if found.as_ref() != Some(wanted) && (found.is_some() || !skipped.matches(&path)) {
            let found = found.as_deref().unwrap_or("nothing");
            problems.push(format!("{label}: {path} is {wanted} in C, and {found} in the catalog"));
        }
    }
    problems.extend(listed.keys().map(|path| format!("{label}: only the catalog has {path}")));
    problems
}
