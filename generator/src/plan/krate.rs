//! One library among the others of its project.

use super::group::{Group, Placed, file_name};
use crate::analysis::Library;
use crate::c::Topic;
use crate::markdown::link;
use crate::merge::Item;
use crate::policy::Policy;
use crate::release::Release;

#[derive(Clone, Copy)]
pub(super) struct Crate<'a> {
    pub library: &'a Library<'a>,
    pub all: &'a [Library<'a>],
}

impl<'a> Crate<'a> {
    pub fn name(self) -> &'a str {
        self.library.name()
    }

    pub fn policy(self) -> &'a Policy {
        &self.library.input.file.policy
    }

    pub fn other(self, name: &str) -> Option<Self> {
        let library = self.all.iter().find(|library| library.name() == name)?;
        Some(Self { library, ..self })
    }

    pub fn base(self) -> Option<Self> {
        self.other(self.policy().library.base.as_deref()?)
    }

    pub fn is_base(self) -> bool {
        let base = |other: &'a Library<'_>| other.input.file.policy.library.base.as_deref();
        self.all.iter().any(|other| base(other) == Some(self.name()))
    }

    pub fn group(self, item: &Item, releases: &[Release]) -> Group {
        Group::new(item, releases, &self.library.merged.releases)
    }

    /// Places `item`, which is made of the C item `source` in `releases`.
    pub fn place<T>(self, source: &Item, releases: &[Release], item: T) -> Placed<T> {
        Placed { group: self.group(source, releases), file: file_name(&source.decl.topic), item }
    }

    /// The name of the static that stands for the shared library of `release`.
    pub fn instance(self, release: Release) -> String {
        match self.policy().load.instance(release) {
            0 => "LIBRARY".to_owned(),
            major => format!("LIBRARY_{major}"),
        }
    }

    /// Says when something came, for its docs.
    pub fn since(self, release: Release) -> String {
        let oldest = self.library.merged.scopes[0].release == release;
        format!("Since CUDA {release}{}.", if oldest { " or earlier" } else { "" })
    }

    /// A link to the vendor's page for `topic`.
    pub fn reference(self, topic: &Topic) -> String {
        let library = &self.policy().library;
        match (&library.topic_docs, &topic.group) {
            (Some(page), Some(group)) => {
                link(&topic.title, &page.replace("{group}", &group.replace('_', "__")))
            }
            _ => link(&library.title, &library.docs),
        }
    }
}
