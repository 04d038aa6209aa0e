//! Brings pinned headers and libraries into the cache, and checks those that are there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};

use super::cache::{Cache, Writer};
use super::config::Component;
use super::files::{Files, sha256};
use super::pins::Pin;
use super::pip::Wheel;
use super::{Sources, parallel, say};
use crate::release::Release;

/// A pinned component of a release.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) release: Release,
    pub(super) name: &'a str,
    pub(super) component: &'a Component,
    pub(super) pin: &'a Pin,
}

impl Item<'_> {
    /// Named for its contents, so releases with the same headers share one.
    ///
    /// The patterns are part of a download's name: otherwise a warm cache would hide an edit to
    /// them that fails on every other machine.
    pub(super) fn folder(&self, cache: &Cache) -> PathBuf {
        let origin = match self.pin.wheel {
            Some(_) => sha256(self.component.headers.join("\n")),
            None => "imported".to_owned(),
        };
        cache.root().join("headers").join(format!("{:.24}-{origin:.8}", self.pin.headers))
    }

    pub(super) fn is_cached(&self, cache: &Cache) -> bool {
        Files::read(&self.folder(cache), |_| true).is_ok_and(|f| f.digest() == self.pin.headers)
    }

    pub(super) fn wheel(&self) -> Result<&Wheel> {
        let Item { release, name, .. } = self;
        self.pin.wheel.as_ref().with_context(|| {
            format!(
                "`{name}` of {release} was pinned from an installed toolkit, and this cache has no \
                 intact copy: run `cudabind add-release {release} --from TOOLKIT_DIR` here, or \
                 `cudabind add-release {release}` to pin its wheels instead"
            )
        })
    }

    /// Installs the headers in the zip file at `path`, if they are the pinned ones.
    pub(super) fn install(&self, writer: &Writer<'_>, path: &Path) -> Result<()> {
        let Item { release, name, .. } = self;
        let files = Files::unpack(path, "include", &self.component.headers)?.into_text();
        ensure!(
            files.digest() == self.pin.headers,
            "the headers of `{name}` in {} do not have the digest in releases.lock: if its `headers` \
             in sources.toml changed, run `cudabind add-release {release}`, else restore the lock",
            self.wheel()?,
        );
        writer.install(&self.folder(writer.cache), &files)
    }
}

impl Sources {
    /// Makes sure that the cache holds the pinned headers of `wanted`, passing over any unpinned.
    pub(crate) fn fetch(&self, cache: &Cache, wanted: &[(Release, &str)]) -> Result<()> {
        let items = wanted.iter().filter_map(|&(release, name)| self.item(release, name));
        let distinct: BTreeMap<_, _> = items.map(|item| (item.folder(cache), item)).collect();
        let missing = uncached(cache, distinct.into_values().collect())?;
        if missing.is_empty() {
            return Ok(());
        }
        let writer = cache.writer()?;
        // The run that held the lock may have been fetching the same.
        let mut missing = uncached(cache, missing)?;
        missing.sort_by_key(|item| (item.release, item.name));
        for item in &missing {
            item.wheel()?;
            if item.folder(cache).exists() {
                say("Repairing", format_args!("the cached `{}` of {}", item.name, item.release));
            }
        }
        // Small wheels go first because only a plain download can say why the index is unusable.
        let (large, small): (Vec<_>, _) = missing.into_iter().partition(|i| i.component.large);
        self.fetch_whole(&writer, &small)?;
        self.fetch_whole(&writer, &self.fetch_ranges(&writer, large)?)
    }

    /// A folder with every component's headers in `include/` and its real libraries in `lib/`.
    ///
    /// The libraries of large components are there only with `large`.
    pub(crate) fn toolkit(&self, cache: &Cache, release: Release, large: bool) -> Result<PathBuf> {
        let names = self.components();
        let items: Vec<_> = names.iter().filter_map(|name| self.item(release, name)).collect();
        if items.is_empty() {
            bail!("{release} is not in releases.lock: run `cudabind add-release {release}`");
        }
        self.fetch(cache, &items.iter().map(|item| (release, item.name)).collect::<Vec<_>>())?;
        let mut with_libraries = items.clone();
        with_libraries.retain(|Item { component, pin, .. }| {
            pin.wheel.is_some() && !component.libraries.is_empty() && (large || !component.large)
        });
        let mut key: Vec<&str> = items.iter().map(|item| item.pin.headers.as_str()).collect();
        for item in &with_libraries {
            key.push(&item.wheel()?.sha256);
            key.extend(item.component.libraries.iter().map(String::as_str));
        }
        cache.sealed(&format!("toolkits/{release}-{:.12}", sha256(key.join("\n"))), |writer| {
            let mut files = Files::default();
            for item in &items {
                let folder = item.folder(cache);
                let headers = Files::read(&folder, |_| true)
                    .with_context(|| format!("cannot read {}; run again", folder.display()))?;
                files.graft("include", headers);
            }
            self.with_wheels(writer, &with_libraries, |item, path| {
                files.graft("lib", Files::unpack(path, "lib", &item.component.libraries)?);
                Ok(())
            })?;
            Ok(files)
        })
    }

    /// Returns the items that range requests did not bring.
    pub(super) fn fetch_ranges<'a>(
        &self,
        writer: &Writer<'_>,
        items: Vec<Item<'a>>,
    ) -> Result<Vec<Item<'a>>> {
        if items.is_empty() {
            return Ok(items);
        }
        say("Fetching", format_args!("only the headers of {} wheels", items.len()));
        let scratch = writer.scratch()?;
        let jobs = items.iter().map(|item| Ok((item.wheel()?, &item.component.headers[..])));
        let paths = self.pip.read_ranges(&jobs.collect::<Result<Vec<_>>>()?, scratch.path());
        let failed =
            items.iter().zip(paths).filter(|(item, zip)| item.install(writer, zip).is_err());
        let failed: Vec<_> = failed.map(|(item, _)| *item).collect();
        if !failed.is_empty() {
            say("Note", format_args!("{} cannot be read in part, so come whole", failed.len()));
        }
        Ok(failed)
    }

    /// One pip per release: it is slow to start, but takes only one version of a package.
    fn fetch_whole(&self, writer: &Writer<'_>, items: &[Item<'_>]) -> Result<()> {
        let batches: Vec<_> = items.chunk_by(|a, b| a.release == b.release).collect();
        let started = AtomicUsize::new(1);
        parallel(&batches, |batch| {
            let names: Vec<_> = batch.iter().map(|item| item.name).collect();
            let (number, all) = (started.fetch_add(1, Ordering::Relaxed), batches.len());
            say(
                "Fetching",
                format_args!("[{number}/{all}] {}: {}", batch[0].release, names.join(", ")),
            );
            self.with_wheels(writer, batch, |item, path| item.install(writer, path))
        })?;
        Ok(())
    }

    /// Calls `visit` with the verified wheel of each of one release's items.
    fn with_wheels(
        &self,
        writer: &Writer<'_>,
        items: &[Item<'_>],
        mut visit: impl FnMut(&Item<'_>, &Path) -> Result<()>,
    ) -> Result<()> {
        let mut absent = Vec::new();
        for item in items {
            let wheel = item.wheel()?;
            let kept = kept_wheel(writer.cache, wheel);
            if fs::read(&kept).is_ok_and(|bytes| sha256(bytes) == wheel.sha256) {
                visit(item, &kept)?;
            } else {
                absent.push((item, wheel));
            }
        }
        if absent.is_empty() {
            return Ok(());
        }
        let scratch = writer.scratch()?;
        let wheels: Vec<_> = absent.iter().map(|&(_, wheel)| wheel).collect();
        let paths = self.pip.download_pinned(&wheels, scratch.path())?;
        for (&(item, _), path) in absent.iter().zip(&paths) {
            visit(item, path)?;
        }
        absent.iter().zip(&paths).try_for_each(|((item, _), path)| keep(writer, item, path))
    }
}

/// Keeps a small wheel, so that its libraries and any repair need no second download.
pub(super) fn keep(writer: &Writer<'_>, item: &Item<'_>, path: &Path) -> Result<()> {
    // A wheel that serves two components has been moved already.
    if item.component.large || !path.exists() {
        return Ok(());
    }
    writer.adopt(path, &kept_wheel(writer.cache, item.wheel()?))
}

fn kept_wheel(cache: &Cache, wheel: &Wheel) -> PathBuf {
    let Wheel { package, version, sha256, .. } = wheel;
    cache.root().join("wheels").join(format!("{package}-{version}-{sha256:.12}.whl"))
}

pub(super) fn uncached<'a>(cache: &Cache, items: Vec<Item<'a>>) -> Result<Vec<Item<'a>>> {
    let missing = parallel(&items, |item| Ok((!item.is_cached(cache)).then_some(*item)))?;
    Ok(missing.into_iter().flatten().collect())
}
