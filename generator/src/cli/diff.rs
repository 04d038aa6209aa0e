//! `diff`: prints what differs between two pinned releases.

use anyhow::{Result, bail};

use super::{Diff, print};
use crate::analysis;
use crate::project::Project;

pub(super) fn run(project: &Project, &Diff { from, to, json }: &Diff) -> Result<()> {
    let pinned = project.releases();
    if let Some(release) = [from, to].iter().find(|release| !pinned.contains(release)) {
        let pinned: Vec<_> = pinned.iter().map(ToString::to_string).collect();
        bail!(
            "{release} is not pinned: run `cudabind add-release {release}`, or choose among [{}]",
            pinned.join(", ")
        );
    }
    let inputs = project.gather(false)?;
    let diff = crate::diff::between(&analysis::analyse(&inputs)?, from, to);
    print(&if json { diff.json() } else { diff.markdown() })
}
