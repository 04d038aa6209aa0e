//! Parses each library's headers once, and keeps the result in the cache under a digest of its inputs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::Project;
use crate::analysis::ReleaseInput;
use crate::parse::{self, Parsed};
use crate::policy::PolicyFile;
use crate::release::Release;
use crate::sources::{hex, say, use_libclang};

/// Changes whenever the parser may give another result for the same headers. See the build script.
const PARSER_DIGEST: &str = env!("PARSER_DIGEST");

/// One library in one release.
struct Job<'a> {
    file: &'a PolicyFile,
    release: Release,
}

/// The releases of each of `files`.
pub(super) fn load(
    project: &Project,
    files: &[PolicyFile],
    reparse: bool,
) -> Result<Vec<Vec<ReleaseInput>>> {
    // Releases whose headers are the same bytes share one entry.
    let (mut jobs, mut wanted) = (BTreeMap::new(), Vec::new());
    for file in files {
        let mut own = Vec::new();
        for release in project.releases() {
            if let Some(pin) = project.sources.pin(release, &file.policy.parse.components[0]) {
                let job = Job { file, release };
                let entry = job.entry(project)?;
                own.push((release, pin.version.clone(), entry.clone()));
                jobs.entry(entry).or_insert(job);
            }
        }
        wanted.push(own);
    }
    let cached = |(entry, _): (&PathBuf, _)| Some((entry.clone(), Arc::new(read(entry)?)));
    let mut results: BTreeMap<PathBuf, Arc<Parsed>> =
        jobs.par_iter().filter(|_| !reparse).filter_map(cached).collect();
    jobs.retain(|entry, _| !results.contains_key(entry));
    if !jobs.is_empty() {
        results.extend(parse_all(project, &jobs)?);
    }
    let input = |(release, version, entry)| ReleaseInput {
        release,
        version,
        parsed: results[&entry].clone(),
    };
    Ok(wanted.into_iter().map(|own| own.into_iter().map(input).collect()).collect())
}

/// The variables that are set, of those through which bindgen and libclang take more arguments.
pub(crate) fn meddling_variables() -> Vec<OsString> {
    let meddles = |name: &str| {
        name.starts_with("BINDGEN_EXTRA_CLANG_ARGS") || matches!(name, "CPATH" | "C_INCLUDE_PATH")
    };
    let names = std::env::vars_os().map(|(name, _)| name);
    names.filter(|name| name.to_str().is_some_and(meddles)).collect()
}

fn parse_all(
    project: &Project,
    jobs: &BTreeMap<PathBuf, Job<'_>>,
) -> Result<Vec<(PathBuf, Arc<Parsed>)>> {
    if let Some(name) = meddling_variables().first() {
        bail!("{} would change how the headers are read: unset it", name.display());
    }
    let Project { sources, cache, .. } = project;
    let needed: Vec<_> =
        jobs.values().flat_map(|job| job.components().map(|name| (job.release, name))).collect();
    sources.fetch(cache, &needed)?;
    let libclang = sources.libclang(cache)?;
    say("Parsing", format_args!("{} sets of headers", jobs.len()));
    let bar = ProgressBar::new(jobs.len() as u64)
        .with_style(ProgressStyle::with_template("{bar:40} {pos}/{len}")?);
    let run = |(entry, job): (&PathBuf, &Job<'_>)| {
        use_libclang(libclang.as_deref())?;
        let include: Vec<_> = job
            .components()
            .filter_map(|name| sources.include_dir(cache, job.release, name))
            .collect();
        let parsed = parse::parse(&job.file.policy.parse, &include).with_context(|| {
            format!("cannot parse the headers of {} {}", job.file.name, job.release)
        })?;
        // A cache that cannot be written only makes the next run slower.
        let _ = store(entry, &parsed);
        bar.inc(1);
        Ok((entry.clone(), Arc::new(parsed)))
    };
    let results = jobs.iter().par_bridge().map(run).collect();
    bar.finish_and_clear();
    results
}

impl Job<'_> {
    fn components(&self) -> impl Iterator<Item = &str> {
        self.file.policy.parse.components.iter().map(String::as_str)
    }

    fn entry(&self, project: &Project) -> Result<PathBuf> {
        let mut key = Sha256::new();
        // This file decides what the parser is given, and how an entry is laid out.
        key.update(include_str!("parsed.rs"));
        key.update(serde_json::to_string(&self.file.policy.parse)?);
        self.components()
            .filter_map(|name| project.sources.pin(self.release, name))
            .for_each(|pin| key.update(&pin.headers));
        let name = format!("{PARSER_DIGEST}-{}", hex(&key.finalize()[..16]));
        Ok(project.cache.root().join("parsed").join(name))
    }
}

/// An entry is the SHA-256 of its JSON, then the JSON. A damaged one is as good as none.
fn read(entry: &Path) -> Option<Parsed> {
    let bytes = fs::read(entry).ok()?;
    let (seal, json) = bytes.split_at_checked(32)?;
    (Sha256::digest(json)[..] == *seal).then(|| serde_json::from_slice(json).ok())?
}

fn store(entry: &Path, parsed: &Parsed) -> Result<()> {
    let folder = entry.parent().unwrap_or(entry);
    fs::create_dir_all(folder)?;
    let json = serde_json::to_vec(parsed)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Sha256::digest(&json))?;
    file.write_all(&json)?;
    file.persist(entry)?;
    Ok(())
}
