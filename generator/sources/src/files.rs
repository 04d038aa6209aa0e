//! Sets of files, taken from a wheel or a folder, and their digests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use wildmatch::WildMatch;

/// The most bytes of headers that are unpacked from one wheel, into memory.
const MAX_UNPACKED: u64 = 1 << 30;
/// The most bytes of libraries that are extracted from one wheel, onto the disk.
const MAX_EXTRACTED: u64 = 8 << 30;

/// Contents by relative path, with `/`.
#[derive(Debug, Default)]
pub(super) struct Files(pub(super) BTreeMap<String, Vec<u8>>);

impl Files {
    /// The members of a wheel to which `rename` gives a name.
    pub(super) fn unpack(wheel: &Path, rename: impl Fn(&str) -> Option<String>) -> Result<Files> {
        let mut files = Files::default();
        each_member(wheel, rename, MAX_UNPACKED, |name, member| {
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes)?;
            files.0.insert(name, bytes);
            Ok(())
        })?;
        Ok(files)
    }

    /// The files below `folder` whose relative paths satisfy `wanted`.
    pub(super) fn read(folder: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<Files> {
        let read = |name: String| fs::read(folder.join(&name)).map(|bytes| (name, bytes));
        names(folder, wanted)?.into_iter().map(read).collect::<io::Result<_>>().map(Files)
    }

    /// The same with `\n` line endings, so that a digest does not depend on the toolkit's system.
    pub(super) fn into_text(mut self) -> Files {
        for bytes in self.0.values_mut().filter(|bytes| bytes.contains(&b'\r')) {
            let kept = (0..bytes.len()).filter(|&index| !bytes[index..].starts_with(b"\r\n"));
            *bytes = kept.map(|index| bytes[index]).collect();
        }
        self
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

/// Writes what [`Files::unpack`] would give into `target`. Libraries are too large for memory.
pub(super) fn extract(
    wheel: &Path,
    rename: impl Fn(&str) -> Option<String>,
    target: &Path,
) -> Result<()> {
    each_member(wheel, rename, MAX_EXTRACTED, |name, member| {
        let path = target.join(name);
        fs::create_dir_all(path.parent().unwrap_or(target))?;
        let mut file = BufWriter::with_capacity(1 << 20, File::create(path)?);
        io::copy(member, &mut file)?;
        file.flush()
    })
}

/// What [`Files::digest`] gives for the files that [`Files::read`] would, without holding them.
pub(super) fn digest_of_folder(folder: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<String> {
    let mut hash = Sha256::new();
    for name in names(folder, wanted)? {
        let path = folder.join(&name);
        hash.update(format!("{name}\0{}\0", path.metadata()?.len()));
        feed(&mut hash, &path)?;
    }
    Ok(hex(&hash.finalize()))
}

pub(super) fn sha256_of_file(path: &Path) -> io::Result<String> {
    let mut hash = Sha256::new();
    feed(&mut hash, path)?;
    Ok(hex(&hash.finalize()))
}

fn feed(hash: &mut Sha256, path: &Path) -> io::Result<()> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    while let length @ 1.. = file.fill_buf()?.len() {
        hash.update(file.buffer());
        file.consume(length);
    }
    Ok(())
}

/// Names a wheel's member by its path below one of `folders`, if that matches one of `patterns`.
pub(super) fn below(folders: &[String], patterns: &[String]) -> impl Fn(&str) -> Option<String> {
    let folders: Vec<_> = folders.iter().map(|folder| format!("/{folder}/")).collect();
    let wanted = matcher(patterns);
    move |member| {
        let member = format!("/{member}");
        let mut names = folders.iter().filter_map(|folder| Some(member.split_once(folder)?.1));
        names.find(|name| wanted(name)).map(str::to_owned)
    }
}

/// Calls `visit` with each member to which `rename` gives a name, for up to `limit` bytes in all.
fn each_member(
    wheel: &Path,
    rename: impl Fn(&str) -> Option<String>,
    limit: u64,
    mut visit: impl FnMut(String, &mut dyn Read) -> io::Result<()>,
) -> Result<()> {
    let mut unpack = || -> Result<()> {
        let mut archive =
            zip::ZipArchive::new(BufReader::with_capacity(1 << 16, File::open(wheel)?))?;
        let mut room = limit;
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            let Some(name) = rename(&member.name()?).filter(|_| !member.is_dir()) else {
                continue;
            };
            ensure!(is_plain(&name), "the member {name:?} would land outside its folder");
            let mut member = member.take(room);
            visit(name, &mut member)?;
            room = member.limit();
            ensure!(room > 0, "it unpacks to more than the limit of {} GiB", limit >> 30);
        }
        Ok(())
    };
    let name = wheel.file_name().unwrap_or_default().display();
    unpack().with_context(|| format!("cannot unpack {name}; check that it is the right package"))
}

/// The relative paths of the files below `folder` that satisfy `wanted`.
fn names(folder: &Path, wanted: impl Fn(&str) -> bool) -> io::Result<BTreeSet<String>> {
    let (mut names, mut pending) = (BTreeSet::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        for entry in fs::read_dir(folder.join(&prefix))? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                pending.push(name + "/");
            } else if wanted(&name) && entry.path().is_file() {
                names.insert(name);
            }
        }
    }
    Ok(names)
}

/// Whether a name matches any of `patterns`, in which `*` and `?` are wild.
pub(super) fn matcher(patterns: &[String]) -> impl Fn(&str) -> bool + use<> {
    let patterns: Vec<_> = patterns.iter().map(|pattern| WildMatch::new(pattern)).collect();
    move |name| patterns.iter().any(|pattern| pattern.matches(name))
}

/// Whether `path` is relative and stays below its folder on every system.
pub fn is_plain(path: &str) -> bool {
    path.split('/')
        .all(|part| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':', '\0']))
}

pub(super) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
