//! What a project outside cudabind's own workspace needs besides its bindings.

use anyhow::{Context, Result};
use gen_codegen::Output;
use gen_codegen::mark::{COPY_NOTICE, LICENCES, NOTICE};

/// The manifest and the sources of cudabind-core, each by its path in the crate. A program that only
/// works on projects with a `crates/core` of their own gives none.
pub type CoreFiles = &'static [(&'static str, &'static str)];

const MANIFEST: &str = "Cargo.toml";

/// Adds `crates/core`. Generated code uses core's hidden items, so only this very version will do.
pub(crate) fn add_core(core: CoreFiles, output: &mut Output) -> Result<()> {
    let (_, original) = core.iter().find(|(path, _)| *path == MANIFEST).context(
        "crates/core is missing or a copy, and this program cannot write one: run `cudabind`",
    )?;
    let manifest = format!(
        r#"# {COPY_NOTICE}

[package]
name = "cudabind-core"
description = "Loader, errors, views and owned handles shared by the cudabind crates"
version = "{}"
edition = "2024"
rust-version = "{}"
license = "{}"

[lib]
test = false
doctest = false

{}
"#,
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_RUST_VERSION"),
        env!("CARGO_PKG_LICENSE"),
        dependencies(original),
    );
    let mut add = |path: &str, text: &str| {
        // The generator may have been built from a checkout with converted line endings.
        output.files.insert(format!("crates/core/{path}"), text.replace('\r', ""));
    };
    add(MANIFEST, &manifest);
    LICENCES.iter().for_each(|(path, text)| add(path, text));
    for (path, text) in core.iter().filter(|(path, _)| *path != MANIFEST) {
        add(path, &format!("// {NOTICE}\n\n{text}"));
    }
    output.owned.push("crates/core/src".to_owned());
    Ok(())
}

/// The tables of core's own manifest that its library needs. The rest rely on its workspace.
///
/// In a published package, each dependency has a table of its own.
fn dependencies(manifest: &str) -> String {
    let mut wanted = false;
    let lines = manifest.lines().filter(|line| {
        if line.starts_with('[') {
            wanted =
                *line == "[features]" || line.split(['[', '.', ']']).any(|it| it == "dependencies");
        }
        wanted
    });
    lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

/// Adds a root manifest, which belongs to the project from then on.
pub(crate) fn add_workspace(output: &mut Output) {
    let manifest = "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n";
    output.files.insert(MANIFEST.to_owned(), manifest.to_owned());
}
