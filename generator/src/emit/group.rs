//! A group: the items that hold for the same releases. It is one module, which each of them imports.

use crate::c::PER_THREAD;
use crate::merge::Item;
use crate::release::{Release, runs};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub releases: Vec<Release>,
    pub feature: Option<String>,
    pub per_thread: bool,
}

impl Group {
    pub fn of(item: &Item) -> Self {
        Self {
            releases: item.releases.clone(),
            feature: item.decl.topic.feature.clone(),
            per_thread: item.name().starts_with(PER_THREAD),
        }
    }

    /// The module's name. A group that reaches the newest of `all` keeps it when a release is added.
    pub fn name(&self, all: &[Release]) -> String {
        let digits = |release: Release| format!("{}_{}", release.major, release.minor);
        let run = |(first, last): (Release, Option<Release>)| match last {
            None => format!("since_{}", digits(first)),
            Some(last) if last == first => format!("only_{}", digits(first)),
            Some(last) => format!("from_{}_to_{}", digits(first), digits(last)),
        };
        let mut name =
            runs(&self.releases, all).into_iter().map(run).collect::<Vec<_>>().join("_and_");
        for suffix in
            self.feature.as_deref().into_iter().chain(self.per_thread.then_some("per_thread"))
        {
            name = format!("{name}_{suffix}");
        }
        name
    }

    /// The attribute that compiles the group only if one of its releases is switched on.
    pub fn gate(&self) -> String {
        let features: Vec<_> = self
            .releases
            .iter()
            .map(|release| format!("feature = \"{}\"", release.module()))
            .collect();
        let any = match &features[..] {
            [one] => one.clone(),
            many => format!("any({})", many.join(", ")),
        };
        match &self.feature {
            Some(feature) => format!("#[cfg(all(feature = \"{feature}\", {any}))]\n"),
            None => format!("#[cfg({any})]\n"),
        }
    }
}
