//! What was parsed is used again only by the same parser.

#[path = "../../build/parser_digest.rs"]
mod parser_digest;

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::support::{Run, files, put, replaced, said};
use crate::toy::Toy;

fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn digest(package: &Path) -> String {
    parser_digest::of(package).unwrap().digest
}

fn copy_of_the_generator() -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (name, text) in files(&package().join("src")) {
        put(copy.path(), &format!("src/{name}"), text);
    }
    fs::copy(package().join("Cargo.toml"), copy.path().join("Cargo.toml")).unwrap();
    copy
}

/// The digest of `package` with `edit` applied to the file `name`, which is then put back.
fn edited(package: &Path, name: &str, edit: impl Fn(&str) -> String) -> String {
    let text = fs::read_to_string(package.join(name)).unwrap();
    put(package, name, edit(&text));
    let digest = digest(package);
    put(package, name, text);
    digest
}

/// Building a generator for each edit would take minutes. So this shows that the command files its
/// results under the digest of its sources, and plants them under that of the edited ones.
#[test]
fn results_of_another_parser_or_bindgen_are_not_used() {
    let (toy, copy) = (Toy::generated(), copy_of_the_generator());
    let (ours, copy) = (digest(copy.path()), copy.path());
    let parses = || {
        let output = toy.run("regen --check").output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        said(&output).contains("Parsing")
    };
    assert!(!parses());
    let entry = fs::read_dir(toy.cache.join("parsed")).unwrap().next().unwrap().unwrap();
    let name = entry.file_name().into_string().unwrap();
    for theirs in [
        edited(copy, "src/c/types.rs", |text| format!("{text}// An edit.\n")),
        edited(copy, "src/parse/mod.rs", |text| format!("{text}// An edit.\n")),
        edited(copy, "Cargo.toml", |text| {
            replaced(text, "bindgen = { version = \"=", "bindgen = { version = \"=1")
        }),
    ] {
        let planted = entry.path().with_file_name(replaced(&name, &ours, &theirs));
        fs::rename(entry.path(), planted).unwrap();
        assert!(parses());
        assert!(!parses());
    }
    assert_eq!(edited(copy, "src/emit/mod.rs", |text| format!("{text}fn parse() {{}}\n")), ours);
}

#[test]
fn a_warm_run_needs_no_libclang() {
    let toy = Toy::generated();
    // The toy pins none, so asking for the pinned one fails as soon as one is needed.
    let without = |arguments| {
        let mut command = toy.run(arguments);
        command.env("CUDABIND_LIBCLANG", "pinned");
        command
    };
    without("regen --check").succeeds();
    without("regen --check --reparse").fails(&["pins no libclang"]);
}

#[test]
fn the_digest_follows_what_the_parser_uses_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path();
    for (name, text) in [
        ("Cargo.toml", "[package]\n[dependencies.bindgen]\nversion = \"=1.2.3\"\n"),
        ("src/parse/mod.rs", "use crate::{near::used}; #[cfg(test)] use crate::aside::tested;"),
        ("src/near/mod.rs", "mod inner; pub use inner::{unused, used};"),
        ("src/near/inner.rs", "use crate::far::Deep; fn used() { Deep } fn unused() { 1 }"),
        ("src/far.rs", "struct Deep; impl Deep { fn method() { 1 } }"),
        ("src/aside.rs", "fn tested() { 1 }"),
    ] {
        put(package, name, text);
    }
    let parser_digest::ParserDigest { digest: ours, inputs } = parser_digest::of(package).unwrap();
    let counts = |name| edited(package, name, |text| replaced(text, "1", "2")) != ours;
    assert!(counts("Cargo.toml") && counts("src/far.rs"));
    assert!(!counts("src/near/inner.rs") && !counts("src/aside.rs"));
    assert!(inputs.contains(&package.join("src/far.rs")), "cargo watches {inputs:?}");

    put(package, "src/c/new/table.txt", "A file that no list names.");
    assert_ne!(digest(package), ours);
    put(package, "Cargo.toml", "[dependencies]\nbindgen = { version = \"1.2.3\" }\n");
    assert!(parser_digest::of(package).err().unwrap().to_string().contains("exact bindgen"));
}
