//! The emit stage: turns analysed libraries into the text of their crates and reports.

mod catalog;
pub(crate) mod external;
mod group;
mod hazards;
mod layer;
mod names;
mod package;
mod raw;
mod release;
mod report;
mod root;
pub(crate) mod text;
mod wrappers;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rayon::prelude::*;

use crate::analysis::{Inputs, Library};
use crate::merge::Digest;
use crate::policy::Policy;
use crate::release::Release;
use crate::tree::Output;

const REPORTS: &str = "headers-config/reports";

pub(crate) struct Emitted {
    pub output: Output,
    /// What each library's release modules offer, by the library's name.
    pub surface: BTreeMap<String, Vec<Promise>>,
}

/// One public item of some release modules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Promise {
    /// Its path from the release module, such as `sys::per_thread::f`.
    pub name: String,
    /// Changes when a program that uses the item might notice.
    pub digest: Digest,
    pub releases: Vec<Release>,
}

/// Files by path, and the promises that they make.
#[derive(Default)]
struct Part {
    files: Vec<(String, String)>,
    promises: Vec<Promise>,
}

/// A library among the others.
#[derive(Clone, Copy)]
struct Crate<'a> {
    library: &'a Library<'a>,
    all: &'a [Library<'a>],
}

impl<'a> Crate<'a> {
    fn name(self) -> &'a str {
        self.library.name()
    }

    fn policy(self) -> &'a Policy {
        &self.library.input.file.policy
    }

    fn other(self, name: &str) -> Option<Self> {
        self.all
            .iter()
            .find(|library| library.name() == name)
            .map(|library| Self { library, ..self })
    }

    fn base(self) -> Option<Self> {
        self.other(self.policy().library.base.as_deref()?)
    }

    /// The base, if its `sys` is part of this crate's.
    fn included(self) -> Option<Self> {
        self.base().filter(|_| self.policy().library.includes_base)
    }

    fn is_base(self) -> bool {
        self.all
            .iter()
            .any(|other| other.input.file.policy.library.base.as_deref() == Some(self.name()))
    }

    /// The name of the static that stands for the shared library of `release`.
    fn instance(self, release: Release) -> String {
        match self.policy().load.instance(release) {
            0 => "LIBRARY".to_owned(),
            major => format!("LIBRARY_{major}"),
        }
    }

    /// Says when something came, for its docs.
    fn since(self, release: Release) -> String {
        let oldest = self.library.merged.scopes[0].release == release;
        format!("Since CUDA {release}{}.", if oldest { " or earlier" } else { "" })
    }

    fn emit(self) -> Result<Part> {
        let (raw, wrappers) = (raw::emit(self)?, wrappers::emit(self)?);
        let mut sources = vec![
            ("mod.rs".to_owned(), root::generated(self)?),
            ("opaque.rs".to_owned(), raw::opaque(self)?),
            ("handles.rs".to_owned(), wrappers::handles(self)?),
            ("hazards.rs".to_owned(), hazards::tables(self.library)),
            ("catalog.txt".to_owned(), catalog::emit(self)),
        ];
        for scope in &self.library.merged.scopes {
            sources.push((
                format!("{}.rs", scope.release.module()),
                release::emit(self, scope, &raw, &wrappers)?,
            ));
        }
        let mut part =
            Part { files: Vec::new(), promises: wrappers::handle_promises(self).collect() };
        for layer in [raw.finish()?, wrappers.finish()?] {
            sources.extend(layer.files);
            part.promises.extend(layer.promises);
        }
        let sources =
            sources.into_iter().map(|(path, text)| (format!("src/generated/{path}"), text));
        let own =
            sources.chain(package::emit(self)).chain([("src/lib.rs".to_owned(), root::lib(self)?)]);
        part.files =
            own.map(|(path, text)| (format!("crates/{}/{path}", self.name()), text)).collect();
        let (name, report) = hazards::report(self.library);
        part.files.push((format!("{REPORTS}/{name}"), report));
        part.files.push((format!("{REPORTS}/{}-wrappers.txt", self.name()), report::emit(self)));
        part.promises.sort();
        Ok(part)
    }
}

pub(crate) fn emit(inputs: &Inputs, libraries: &[Library<'_>]) -> Result<Emitted> {
    let one = |library| {
        Crate { library, all: libraries }
            .emit()
            .with_context(|| format!("cannot generate {}", library.name()))
    };
    let parts: Vec<Part> = libraries.par_iter().map(one).collect::<Result<_>>()?;
    let mut emitted = Emitted { output: Output::default(), surface: BTreeMap::new() };
    for (library, part) in libraries.iter().zip(parts) {
        emitted.output.files.extend(part.files);
        emitted.output.owned.push(format!("crates/{}/src", library.name()));
        emitted.surface.insert(library.name().to_owned(), part.promises);
    }
    external::add(inputs, &mut emitted.output);
    emitted.output.owned.push(REPORTS.to_owned());
    Ok(emitted)
}
