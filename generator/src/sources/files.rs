//! Sets of files, taken from a wheel or a folder, and their digests.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use wildmatch::WildMatch;

/// The most bytes unpacked from one wheel.
const MAX_UNPACKED: u64 = 1 << 30;

/// Contents by relative path, with `/`.
#[derive(Debug, Default)]
pub(super) struct Files(pub(super) BTreeMap<String, Vec<u8>>);

impl Files {
    /// The members of a wheel whose paths below a folder called `folder` match one of `patterns`.
    pub(super) fn unpack(wheel: &Path, folder: &str, patterns: &[String]) -> Result<Files> {
        let (wanted, folder) = (matcher(patterns), format!("/{folder}/"));
        Files::unpack_as(wheel, |member| {
            let member = format!("/{member}");
            member.split_once(&folder).map(|(_, name)| name.to_owned()).filter(|name| wanted(name))
        })
    }

    /// The members of a wheel to which `rename` gives a name.
    pub(super) fn unpack_as(
        wheel: &Path,
        rename: impl Fn(&str) -> Option<String>,
    ) -> Result<Files> {
        let unpack = || -> Result<Files> {
            let mut archive = zip::ZipArchive::new(BufReader::new(File::open(wheel)?))?;
            let (mut files, mut room) = (Files::default(), MAX_UNPACKED);
            for index in 0..archive.len() {
                let member = archive.by_index(index)?;
                let Some(name) = rename(&member.name()?).filter(|_| !member.is_dir()) else {
                    continue;
                };
                ensure!(is_plain(&name), "the member {name:?} would land outside its folder");
                let mut bytes = Vec::new();
                room -= member.take(room).read_to_end(&mut bytes)? as u64;
                ensure!(room > 0, "it unpacks to more than the limit of 1 GiB");
                files.0.insert(name, bytes);
            }
            Ok(files)
        };
        let name = wheel.file_name().unwrap_or_default().display();
        unpack()
            .with_context(|| format!("cannot unpack {name}; check that it is the right package"))
    }

    /// The files below `folder` whose relative paths satisfy `wanted`.
    pub(super) fn read(folder: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<Files> {
        let mut files = Files::default();
        let mut pending = vec![String::new()];
        while let Some(prefix) = pending.pop() {
            for entry in fs::read_dir(folder.join(&prefix))? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().display());
                if entry.file_type()?.is_dir() {
                    pending.push(name + "/");
                } else if wanted(&name) && entry.path().is_file() {
                    files.0.insert(name, fs::read(entry.path())?);
                }
            }
        }
        Ok(files)
    }

    /// The same with `\n` line endings, so that a digest does not depend on the toolkit's system.
    pub(super) fn into_text(mut self) -> Files {
        for bytes in self.0.values_mut().filter(|bytes| bytes.contains(&b'\r')) {
            let kept = (0..bytes.len()).filter(|&index| !bytes[index..].starts_with(b"\r\n"));
            *bytes = kept.map(|index| bytes[index]).collect();
        }
        self
    }

    /// Adds `files` below `folder`.
    pub(super) fn graft(&mut self, folder: &str, files: Files) {
        self.0.extend(files.0.into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
    }

    /// The SHA-256 of `name NUL length NUL content` for each file, in order of name.
    pub(super) fn digest(&self) -> String {
        let mut hash = Sha256::new();
        for (name, bytes) in &self.0 {
            hash.update(format!("{name}\0{}\0", bytes.len()));
            hash.update(bytes);
        }
        hex(&hash.finalize())
    }
}

/// Whether a name matches any of `patterns`, in which `*` and `?` are wild.
pub(super) fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool + use<> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    move |name| patterns.iter().any(|pattern| pattern.matches(name))
}

/// Whether `path` is relative and stays below its folder on every system.
pub(crate) fn is_plain(path: &str) -> bool {
    path.split('/')
        .all(|part| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':', '\0']))
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
