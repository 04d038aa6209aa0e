//! Keeps a record of what each release module offers, and refuses output that takes from it.

mod format_1;
mod record;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::input::harmless;
use crate::plan::CratePlan;
use crate::release::Release;
use crate::tree::Output;
use format_1::Promise;
use record::ApiRecord;

/// Holds one record for each library, and nothing else.
const FOLDER: &str = "headers-config/api";
/// The most items listed for one library.
const MAX_LISTED: usize = 50;

/// Adds the records of the plans to the output.
pub(crate) fn record(plans: &[CratePlan<'_>], output: &mut Output) {
    for plan in plans {
        output.files.insert(path(plan.name), ApiRecord::of(&format_1::promises(plan)).render());
    }
    output.owned.push(FOLDER.to_owned());
}

/// Fails unless `surface` has all that the records under `root` have.
pub(crate) fn check(root: &Path, plans: &[CratePlan<'_>]) -> Result<()> {
    let surface: BTreeMap<String, Vec<Promise>> =
        plans.iter().map(|plan| (plan.name.to_owned(), format_1::promises(plan))).collect();
    let mut libraries = recorded(root)?;
    libraries.extend(surface.keys().cloned());
    let mut lines = Vec::new();
    for library in &libraries {
        let Some(old) = read(root, library)? else { continue };
        let new = ApiRecord::of(surface.get(library).map_or(&[], Vec::as_slice));
        let losses = losses(&old, &new);
        lines.extend(losses.iter().take(MAX_LISTED).map(|loss| format!("  {library}: {loss}")));
        if let more @ 1.. = losses.len().saturating_sub(MAX_LISTED) {
            lines.push(format!("  {library}: ... and {more} more"));
        }
    }
    if !lines.is_empty() {
        bail!(
            "regenerating would break the users of committed release modules; nothing was written\n\
             {}\nhelp: undo the change, or pass `--accept-breaking` and raise the crates' version\n\
             help: where a new release gives an enumerator another value, [raw.pinned] in the \
             policy keeps its associated constant",
            harmless(&lines.join("\n"))
        );
    }
    Ok(())
}

fn path(library: &str) -> String {
    format!("{FOLDER}/{library}.txt")
}

/// The libraries that have a record, among them any whose policy is gone.
fn recorded(root: &Path) -> Result<BTreeSet<String>> {
    let entries = match fs::read_dir(root.join(FOLDER)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries.and_then(Iterator::collect::<Result<Vec<_>, _>>),
    };
    let entries = entries.with_context(|| format!("cannot read {FOLDER}"))?;
    let library = |name: &str| Some(name.strip_suffix(".txt")?.to_owned());
    Ok(entries.iter().filter_map(|entry| library(entry.file_name().to_str()?)).collect())
}

/// None for a library that has never been generated.
fn read(root: &Path, library: &str) -> Result<Option<ApiRecord>> {
    const CURE: &str =
        "restore it from version control, or pass `--accept-breaking` to write it anew";
    let name = path(library);
    if !root.join(&name).is_file() {
        if root.join("crates").join(library).join("src/generated").exists() {
            bail!("{name} is missing, so nothing shows what crates/{library} offered: {CURE}");
        }
        return Ok(None);
    }
    match ApiRecord::read(&root.join(&name)) {
        Ok(record) => Ok(Some(record)),
        Err(error) => bail!("cannot read {}: {error:#}; {CURE}", harmless(&name)),
    }
}

/// A line for each release module that is gone, then for each item that is gone or different.
fn losses(old: &ApiRecord, new: &ApiRecord) -> Vec<String> {
    let gone = old.releases.iter().filter(|release| !new.releases.contains(release));
    let mut lines: Vec<_> =
        gone.map(|release| format!("module {} goes", release.module())).collect();
    let none = BTreeMap::new();
    for (name, forms) in &old.items {
        let now = new.items.get(name).unwrap_or(&none);
        let (mut removed, mut changed) = (BTreeSet::new(), BTreeSet::new());
        for (digest, releases) in forms {
            let has = |releases: &BTreeSet<Release>, release| releases.contains(release);
            for release in releases.iter().filter(|release| new.releases.contains(release)) {
                if !now.values().any(|releases| has(releases, release)) {
                    removed.insert(*release);
                } else if !now.get(digest).is_some_and(|releases| has(releases, release)) {
                    changed.insert(*release);
                }
            }
        }
        for (verb, releases) in [("goes from", removed), ("changes in", changed)] {
            if !releases.is_empty() {
                lines.push(format!("`{name}` {verb} {}", old.ranges(&releases, false)));
            }
        }
    }
    lines
}
