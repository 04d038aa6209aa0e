//! A release's module, which imports the groups that hold for it.

use anyhow::Result;

use super::Crate;
use super::layer::Layer;
use super::text::{NOTICE, module_docs, plain};
use crate::merge::Scope;

pub(super) fn emit(
    krate: Crate<'_>,
    scope: &Scope,
    raw: &Layer<'_>,
    wrappers: &Layer<'_>,
) -> Result<String> {
    let (release, title) = (scope.release, plain(&krate.policy().library.title));
    let mut text = format!("// {NOTICE}\n\n");
    text += &module_docs(&[format!(
        "{title} as of CUDA {release}: wrappers here, and the C interface in [`sys`]."
    )]);
    text += "//!\n";
    text += &super::wrappers::index(krate, scope);
    let library = krate.instance(release);
    text += &format!(
        "\ncudabind_core::__private::release!({library}, {}, {});\n\n",
        release.major, release.minor
    );

    text += &super::wrappers::exports(krate, release)?;
    text += &wrappers.globs(release, false);
    text += "\n";

    let mut sys = raw.globs(release, false) + &super::raw::deprecated_types(krate, scope)?;
    if let Some(base) = krate.included() {
        sys += &format!(
            "#[doc(no_inline)]\npub use cudabind_{}::{}::sys::*;\n",
            base.name(),
            release.module()
        );
    }
    let per_thread = raw.globs(release, true);
    if !per_thread.is_empty() {
        let docs =
            "The functions that differ with a per-thread default stream, under their usual names.";
        sys += &module(docs, "per_thread", &per_thread);
    }
    let docs = "Everything that a C program can name after including this release's headers.\n\n\
        Every function is unsafe, and needs what the vendor's reference says. If the library or the\n\
        function is missing, a call returns a failing status.";
    Ok(text + &module(docs, "sys", &sys))
}

fn module(docs: &str, name: &str, body: &str) -> String {
    let docs: String =
        docs.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect();
    let body: String =
        body.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    format!("{docs}pub mod {name} {{\n{body}}}\n")
}
