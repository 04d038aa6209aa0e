//! Gives the generator two facts about sources: a digest of its own parser, and the files of
//! cudabind-core, which it carries for projects that lack them.

#[path = "build/parser_digest.rs"]
mod parser_digest;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let parser = parser_digest::of(Path::new(""))?;
    println!("cargo::rustc-env=PARSER_DIGEST={}", parser.digest);
    for path in parser.inputs {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    list_core()
}

fn list_core() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    // `cargo package` copies what these links lead to. A checkout without links has stubs there.
    let (folder, manifest) = match Path::new("core-src").is_dir() {
        true => ("core-src", "core-manifest.toml"),
        false => ("../crates/core/src", "../crates/core/Cargo.toml"),
    };
    println!("cargo::rustc-env=CORE_MANIFEST={manifest}");
    println!("cargo::rerun-if-changed={folder}");
    let mut names = Vec::new();
    list(Path::new(folder), "", &mut names).map_err(|error| {
        io::Error::other(format!("cannot read the sources of cudabind-core in {folder}: {error}"))
    })?;
    names.sort();
    let entry = |name: &String| {
        let path = format!("/{folder}/{name}");
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n")
    };
    let entries: String = names.iter().map(entry).collect();
    fs::write(variable("OUT_DIR")?.join("core.rs"), format!("&[\n{entries}]\n"))
}

fn list(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder.join(prefix))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            list(folder, &format!("{name}/"), names)?;
        } else if name.ends_with(".rs") {
            names.push(name);
        }
    }
    Ok(())
}
