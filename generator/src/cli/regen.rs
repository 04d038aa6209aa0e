//! `regen`: generates, then writes or compares.

use anyhow::{Result, bail};

use super::{Regen, print};
use crate::analysis::{self, Inputs, Library};
use crate::project::{Project, claim_former_crates};
use crate::sources::say;
use crate::tree::{self, Difference, Output};
use crate::{emit, guard, plan};

/// Further changed files are only named, since one edit to the generator can change hundreds.
const MAX_DIFFS: usize = 10;

pub(super) fn run(project: &Project, options: &Regen) -> Result<()> {
    let inputs = project.gather(options.reparse)?;
    let (output, verdict) = generate(project, &inputs, &analysis::analyse(&inputs)?)?;
    if options.check {
        // The diff is printed either way, and the guard's word is the more urgent.
        return verdict.and(check(project, &output));
    }
    if !options.accept_breaking {
        verdict?;
    }
    say("Generated", tree::write(&project.root, &output)?);
    Ok(())
}

/// All that the tree should hold, and the guard's verdict on writing it.
pub(super) fn generate(
    project: &Project,
    inputs: &Inputs,
    libraries: &[Library<'_>],
) -> Result<(Output, Result<()>)> {
    let plans = plan::plan(libraries)?;
    let mut output = emit::emit(inputs, &plans)?;
    guard::record(&plans, &mut output);
    claim_former_crates(&project.root, &mut output)?;
    Ok((output, guard::check(&project.root, &plans)))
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
