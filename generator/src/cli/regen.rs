//! `regen`: generates, then writes or compares.

use anyhow::{Result, bail};

use super::{Regen, print};
use crate::analysis::{self, Inputs, Library};
use crate::emit;
use crate::project::Project;
use crate::sources::say;
use crate::tree::{self, Difference, Output};

/// Further changed files are only named, since one edit to the generator can change hundreds.
const MAX_DIFFS: usize = 10;

pub(super) fn run(project: &Project, options: &Regen) -> Result<()> {
    let inputs = project.gather(options.reparse)?;
    let output = output(project, &inputs, &analysis::analyse(&inputs)?, options.accept_breaking)?;
    if options.check {
        return check(project, &output);
    }
    say("Generated", tree::write(&project.root, &output)?);
    Ok(())
}

/// All that the tree should hold.
pub(super) fn output(
    _project: &Project,
    inputs: &Inputs,
    libraries: &[Library<'_>],
    _accept_breaking: bool,
) -> Result<Output> {
    Ok(emit::emit(inputs, libraries)?.output)
}

fn check(project: &Project, output: &Output) -> Result<()> {
    let differences = tree::compare(&project.root, output)?;
    if differences.is_empty() {
        say("Checked", format_args!("{} files, all up to date", output.files.len()));
        return Ok(());
    }
    let mut diffs = 0;
    for difference in &differences {
        diffs += usize::from(matches!(difference, Difference::Changed { .. }));
        match difference {
            Difference::Changed { path, .. } if diffs > MAX_DIFFS => {
                print(&format!("changed: {path}"))?
            }
            _ => print(&difference.to_string())?,
        }
    }
    bail!(
        "the tree differs from what the generator writes (files: {}): run `regen` without \
         `--check`, and put any edit into the policy instead",
        differences.len()
    )
}
