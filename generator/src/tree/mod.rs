//! The last stage: compares generated files with those on disk, or writes them there.

mod difference;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs, io};

use anyhow::{Context, Result};

pub(crate) use difference::Difference;
use survey::Survey;

use crate::sources::{Cache, Guard};

/// Inside the tree, since only a rename within one file system is atomic.
const STAGING: &str = ".cudabind-staging";

/// What the tree should hold.
#[derive(Debug, Default)]
pub(crate) struct Output {
    /// Text by path, relative to the root and with `/`.
    pub(crate) files: BTreeMap<String, String>,
    /// Folders in which any other file is a stray.
    pub(crate) owned: Vec<String>,
}

/// How many files [`write`] touched.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub(crate) created: usize,
    pub(crate) changed: usize,
    pub(crate) removed: usize,
    pub(crate) unchanged: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { created, changed, removed, unchanged } = self;
        if created + changed + removed == 0 {
            return write!(f, "{unchanged} files, all up to date");
        }
        write!(
            f,
            "{created} files created, {changed} changed, {removed} removed, {unchanged} unchanged"
        )
    }
}

/// Keeps other runs that share `cache` out of the tree at `root`, first waiting for any inside.
pub(crate) fn lock(root: &Path, cache: &Cache) -> Result<Guard> {
    let root = root
        .canonicalize()
        .with_context(|| format!("cannot open {}; check that the folder exists", root.display()))?;
    cache.lock(root.as_os_str().as_encoded_bytes(), &format!("working in {}", root.display()))
}

/// Every way in which the tree differs from `output`, line endings aside. Writes nothing.
pub(crate) fn compare(root: &Path, output: &Output) -> Result<Vec<Difference>> {
    let survey = Survey::of(root, output)?;
    let outdated = survey.outdated.iter().map(|file| match &file.old {
        Some(old) => Difference::changed(file.path, old, file.new),
        None => Difference::Missing { path: file.path.to_owned() },
    });
    let strays = survey.strays.iter().map(|stray| Difference::stray(root, stray));
    Ok(outdated.chain(strays).collect())
}

/// Makes the tree hold `output`, touching only what differs. The caller holds the [`lock`].
///
/// Nothing changes until every new file is staged, and each then replaces the old one whole.
pub(crate) fn write(root: &Path, output: &Output) -> Result<Summary> {
    let staging = root.join(STAGING);
    remove(&staging).with_context(|| unwritable(&staging))?;
    let survey = Survey::of(root, output)?;
    let applied = apply(root, &staging, &survey);
    let cleared = remove(&staging).with_context(|| unwritable(&staging));
    applied.and(cleared)?;
    let changed = survey.outdated.iter().filter(|file| file.old.is_some()).count();
    Ok(Summary {
        created: survey.outdated.len() - changed,
        changed,
        removed: survey.strays.len(),
        unchanged: output.files.len() - survey.outdated.len(),
    })
}

fn apply(root: &Path, staging: &Path, survey: &Survey<'_>) -> Result<()> {
    if !survey.outdated.is_empty() {
        fs::create_dir_all(staging).with_context(|| unwritable(staging))?;
    }
    let staged = |index: usize| staging.join(index.to_string());
    for (index, file) in survey.outdated.iter().enumerate() {
        fs::write(staged(index), file.new).with_context(|| unwritable(staging))?;
    }
    // Strays go first: one may have the name of a new folder, or lie in one named like a new file.
    for path in survey.strays.iter().chain(&survey.stray_folders) {
        remove(path).with_context(|| unwritable(path))?;
    }
    for (index, file) in survey.outdated.iter().enumerate() {
        let path = root.join(file.path);
        fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::rename(staged(index), &path))
            .with_context(|| unwritable(&path))?;
    }
    Ok(())
}

/// Removes whatever is at `path`; of a symlink, only the link.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}; check permissions and free space, then run again", path.display())
}
