//! The API and ABI differences between two releases.

mod changes;
mod library;
mod markdown;

pub use changes::Diff;

use crate::hazard::Hazards;
use crate::library::Library;
use crate::merge::Merged;
use gen_policy::PolicyFile;
use gen_policy::release::Release;

/// Raised whenever the JSON changes other than by gaining a key.
const FORMAT: u32 = 1;

/// What a diff reads of a library.
pub struct Compared<'a> {
    pub file: &'a PolicyFile,
    pub merged: &'a Merged,
    pub hazards: &'a Hazards,
}

impl<'a> From<&'a Library<'_>> for Compared<'a> {
    fn from(library: &'a Library<'_>) -> Self {
        Self { file: &library.input.file, merged: &library.merged, hazards: &library.hazards }
    }
}

/// `from` may be the later release.
pub fn between<'a>(
    libraries: impl IntoIterator<Item: Into<Compared<'a>>>,
    line: &str,
    from: Release,
    to: Release,
) -> Diff {
    let compare = |Compared { file, merged, hazards }| {
        let load = &file.policy.load;
        let same_file = load.lineage(from) == load.lineage(to);
        library::compare(&file.name, merged, hazards, same_file, from, to)
    };
    Diff {
        format: FORMAT,
        line: line.to_owned(),
        from,
        to,
        libraries: libraries.into_iter().map(Into::into).filter_map(compare).collect(),
    }
}
