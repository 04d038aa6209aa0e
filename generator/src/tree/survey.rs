//! Finds what on disk differs from the output, without following a symlink.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Output, STAGING};
use crate::sources::is_plain;

#[derive(Default)]
pub(super) struct Survey<'a> {
    pub(super) outdated: Vec<Outdated<'a>>,
    pub(super) strays: Vec<PathBuf>,
    /// Folders within owned ones that hold no file of the output.
    pub(super) stray_folders: Vec<PathBuf>,
}

pub(super) struct Outdated<'a> {
    pub(super) path: &'a str,
    pub(super) old: Option<String>,
    pub(super) new: &'a str,
}

impl<'a> Survey<'a> {
    pub(super) fn of(root: &Path, output: &'a Output) -> Result<Self> {
        let owned: BTreeSet<_> =
            output.owned.iter().map(|path| path.trim_end_matches('/')).collect();
        let files = || output.files.keys().map(String::as_str);
        for path in files().chain(owned.iter().copied()) {
            ensure!(
                is_plain(path),
                "{path:?} is not a path inside the tree: mend the name in policy"
            );
        }
        let is_owned = |path: &str| parents(path).any(|parent| owned.contains(parent));
        let needed: BTreeSet<_> = files().flat_map(parents).collect();

        let reached = owned.iter().flat_map(|&folder| parents(folder).chain([folder]));
        for folder in reached.chain(needed.iter().copied()).collect::<BTreeSet<_>>() {
            let path = root.join(folder);
            match kind(&path)? {
                Some(kind) if kind.is_symlink() => bail!(
                    "{} is a symlink, which is never followed: make it a real folder",
                    path.display()
                ),
                Some(kind) if !kind.is_dir() && !is_owned(folder) => {
                    bail!("{} is a file where a folder belongs: move it away", path.display())
                }
                _ => {}
            }
        }

        let mut survey = Survey::default();
        for (name, new) in &output.files {
            let path = root.join(name);
            let old = match kind(&path)? {
                Some(kind) if kind.is_dir() && !is_owned(name) => {
                    bail!("{} is a folder where a file belongs: move it away", path.display())
                }
                Some(kind) if kind.is_file() => {
                    Some(read(&path, new.len()).with_context(|| unreadable(&path))?)
                }
                _ => None,
            };
            if old.as_ref() != Some(new) {
                survey.outdated.push(Outdated { path: name, old, new });
            }
        }

        let outermost = owned.iter().copied().filter(|folder| !is_owned(folder));
        let mut pending: Vec<_> = outermost.chain([STAGING]).map(PathBuf::from).collect();
        let files: BTreeSet<_> = files().map(Path::new).collect();
        let needed: BTreeSet<_> = needed.into_iter().map(Path::new).collect();
        while let Some(name) = pending.pop() {
            let path = root.join(&name);
            match kind(&path)? {
                Some(kind) if kind.is_dir() => {
                    for entry in fs::read_dir(&path).with_context(|| unreadable(&path))? {
                        pending
                            .push(name.join(entry.with_context(|| unreadable(&path))?.file_name()));
                    }
                    if !needed.contains(&*name) {
                        survey.stray_folders.push(path);
                    }
                }
                Some(_) if !files.contains(&*name) => survey.strays.push(path),
                _ => {}
            }
        }
        survey.strays.sort();
        Ok(survey)
    }
}

/// `a` and `a/b` for `a/b/c`.
fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(index, _)| &path[..index])
}

fn kind(path: &Path) -> Result<Option<fs::FileType>> {
    match path.symlink_metadata() {
        Ok(metadata) => Ok(Some(metadata.file_type())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error).with_context(|| unreadable(path)),
    }
}

/// The text with `\n` line endings, cut off where it can no longer equal one of `expected` bytes.
fn read(path: &Path, expected: usize) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(expected + 1);
    File::open(path)?.take(2 * expected as u64 + (1 << 20)).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text.into_owned() })
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}; check its permissions", path.display())
}
