//! A crate's root: its docs, its modules, and what the loader must know of the shared library.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use proc_macro2::TokenStream;
use quote::quote;

use super::Crate;
use super::text::{NOTICE, ident, link, module_docs, number, pretty};
use crate::analysis::ReleaseInput;
use crate::c::{Kind, Lookup, Type};
use crate::release::Release;

pub(super) fn lib(krate: Crate<'_>) -> Result<String> {
    let library = &krate.policy().library;
    let docs = module_docs(&[
        format!("Bindings for {}, loaded at run time.", link(&library.title, &library.docs)),
        "Each CUDA release is a module behind a Cargo feature of the same name, and any set of them builds together. \
         A module holds the wrappers, indexed by topic, and its `sys` holds the C interface. A search for a C name finds the raw function, which names its wrapper."
            .to_owned(),
    ]);
    let hidden = if krate.is_base() {
        "#[doc(hidden)]\npub use generated::shared as __generated;\n"
    } else {
        ""
    };
    Ok(format!(
        "// {NOTICE}\n\n{docs}\n#[rustfmt::skip]\nmod generated;\n\n\
         pub use generated::public::*;\n{hidden}"
    ))
}

pub(super) fn generated(krate: Crate<'_>) -> Result<String> {
    let (policy, merged) = (krate.policy(), &krate.library.merged);
    let mut text = format!("// {NOTICE}\n\n");
    text += &pretty(quote! {
        #![allow(dead_code, deprecated, non_camel_case_types, non_snake_case, non_upper_case_globals)]
        #![allow(clippy::missing_safety_doc, clippy::needless_lifetimes, clippy::precedence, clippy::too_many_arguments, clippy::upper_case_acronyms)]
    })?;
    text += "\n// Fields have no docs of their own: the vendor's sentences are not ours to copy.\n#[allow(missing_docs)]\npub mod raw;\n#[allow(unused_imports)]\npub mod opaque;\nmod handles;\nmod hazards;\nmod wrappers;\n";
    if krate.is_base() {
        text += "\n/// What the crates of other libraries use of this one.\npub mod shared {\n    pub use super::{opaque, raw};\n}\n";
    }

    text += "\n#[path = \".\"]\npub mod public {\n";
    for module in merged.releases.iter().map(|release| release.module()) {
        text += &format!("    #[cfg(feature = \"{module}\")]\n    pub mod {module};\n");
    }
    let module = |release: &Release| {
        format!(
            "        Module::new(Release::new({}, {}), &super::{}, super::CATALOG),\n",
            release.major,
            release.minor,
            krate.instance(*release)
        )
    };
    text += "\n    pub use super::handles::kind;\n    pub use cudabind_core::*;\n";
    text += "\n    /// Every release, oldest first, whether or not its feature is on.\n    pub static MODULES: &[Module] = &[\n";
    text.extend(merged.releases.iter().map(module));
    text += "    ];\n";
    if policy.load.instance(merged.releases[0]) == 0 {
        text += "\n    cudabind_core::__private::loader!(LIBRARY);\n";
    }
    text += "}\n\npub(crate) static CATALOG: &str = include_str!(\"catalog.txt\");\n\n";

    let newest = &merged.scopes[merged.scopes.len() - 1];
    let code = |name: &str| newest.value(name).unwrap_or_default();
    let (no_library, no_function) =
        (code(&policy.status.no_library), code(&policy.status.no_function));
    text += &format!("cudabind_core::__private::fallbacks!({no_library}, {no_function});\n");
    let arity = |item: &std::sync::Arc<crate::merge::Item>| match &item.decl.kind {
        Kind::Function(signature) => signature.params.len(),
        _ => 0,
    };
    let arguments: Vec<_> = (0..merged.items.iter().map(arity).max().unwrap_or(0))
        .map(|index| format!("A{index}"))
        .collect();
    text += &format!("cudabind_core::__private::arguments!({});\n\n", arguments.join(" "));
    text += &statuses(krate);
    let instances: BTreeSet<u8> =
        merged.releases.iter().map(|&release| policy.load.instance(release)).collect();
    for &instance in &instances {
        text += "\n";
        text += &pretty(library(krate, instance, &instances))?;
    }
    Ok(text)
}

/// Each status's number and name. Where releases differ, the newest one's name is used.
fn statuses(krate: Crate<'_>) -> String {
    let mut names = BTreeMap::new();
    let status = Type::named(&krate.policy().status.ty);
    for scope in krate.library.merged.scopes.iter().rev() {
        for item in &scope.items {
            if let Kind::Enumerator { ty, value } = &item.decl.kind
                && scope.resolve(ty) == scope.resolve(&status)
            {
                names.entry(*value).or_insert(item.name());
            }
        }
    }
    let lines: String =
        names.iter().map(|(value, name)| format!("    {value} {name} \\\n")).collect();
    format!("const STATUSES: &str = \"\\\n{lines}\";\n")
}

fn library(krate: Crate<'_>, instance: u8, instances: &BTreeSet<u8>) -> TokenStream {
    let (policy, input) = (krate.policy(), krate.library.input);
    let load = &policy.load;
    let releases: Vec<_> =
        input.releases.iter().filter(|each| load.instance(each.release) == instance).collect();
    let release = |release: Release| {
        let (major, minor) = (number(release.major), number(release.minor));
        quote!(cudabind_core::Release::new(#major, #minor))
    };
    let newest = releases[releases.len() - 1].release;
    let function = |name: &str| krate.library.merged.scope(newest)?.function(name);
    let version = load.version.as_ref().and_then(|version| function(&version.function));
    let version_symbol = version.map_or("", |function| function.name());
    let version_pair = matches!(version.map(|function| &function.decl.kind), Some(Kind::Function(signature)) if signature.params.len() == 2);
    let versions = releases.iter().map(|each| {
        let (reported, release) = (
            number(reported(
                each,
                load.version.as_ref().is_some_and(|version| version.of_component),
            )),
            release(each.release),
        );
        quote!((#reported, #release))
    });
    let early = load.version.iter().flat_map(|version| &version.early).map(|early| {
        let (symbol, below) = (&early.function, &early.below);
        let (release, like) = (release(early.release), release(early.like));
        quote!(cudabind_core::__private::Early { release: #release, symbol: #symbol, below: #below, like: #like })
    });
    let others = instances.iter().filter(|&&other| other != instance).map(|&other| {
        let (major, (linux, windows)) = (number(other), load.files(other));
        quote!((#major, #linux, #windows))
    });
    let (name, major, (linux, windows)) =
        (ident(&krate.instance(newest)), number(instance), load.files(instance));
    let variable = format!("CUDABIND_{}_LIBRARY", krate.name().to_uppercase());
    let (title, crate::policy::Load { toolkit, wheel_folder, windows_folder, companion, cure, .. }) =
        (&policy.library.title, load);
    quote! {
        pub(crate) static #name: cudabind_core::Library = cudabind_core::Library::new(&cudabind_core::__private::Spec {
            title: #title,
            variable: #variable,
            toolkit: #toolkit,
            major: #major,
            linux: #linux,
            windows: #windows,
            other_majors: &[#(#others),*],
            wheel_folder: #wheel_folder,
            windows_folder: #windows_folder,
            companion: #companion,
            cure: #cure,
            statuses: STATUSES,
            version_symbol: #version_symbol,
            version_pair: #version_pair,
            versions: &[#(#versions),*],
            early: &[#(#early),*],
        });
    }
}

/// The number that a release's library gives as its version.
fn reported(input: &ReleaseInput, of_component: bool) -> u32 {
    let mut parts = input.version.split('.').map(|part| part.parse::<u16>().map_or(0, u32::from));
    let (major, minor) = match of_component {
        true => (parts.next().unwrap_or(0), parts.next().unwrap_or(0)),
        false => (input.release.major.into(), input.release.minor.into()),
    };
    1000 * major + 10 * minor
}
