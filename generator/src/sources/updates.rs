//! Pins and fetches *updates*: the other published versions of a component within one release.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::add::store;
use super::cache::{Cache, Writer};
use super::fetch::{Item, uncached};
use super::files::Files;
use super::pins::Pin;
use super::{Sources, parallel, say};
use crate::release::Release;

/// A key that sorts dotted versions by their numbers.
pub(crate) fn version_order(version: &str) -> Vec<u64> {
    version.split('.').map(|part| part.parse().unwrap_or(0)).collect()
}

/// Whether two versions of a component come from one release, which its first two numbers tell.
fn share_a_release(a: &str, b: &str) -> bool {
    a.split('.').take(2).eq(b.split('.').take(2))
}

impl Sources {
    /// The pinned updates of a release's component, oldest first.
    pub(crate) fn updates(&self, release: Release, component: &str) -> &[Pin] {
        self.updates.get(&release).and_then(|all| all.get(component)).map_or(&[], Vec::as_slice)
    }

    /// Where [`Sources::fetch_updates`] puts the headers of one of a component's updates.
    pub(crate) fn update_dir(
        &self,
        cache: &Cache,
        (release, component, pin): (Release, &str, &Pin),
    ) -> Option<PathBuf> {
        Some(Item { pin, ..self.item(release, component)? }.folder(cache))
    }

    /// Pins in memory each update of `components` in `releases` that the index has and the lock
    /// lacks. One that the index has withdrawn stays, since users may still have it.
    pub(crate) fn add_updates(
        &mut self,
        cache: &Cache,
        releases: &[Release],
        components: &[String],
    ) -> Result<()> {
        let (mut published, mut wanted) = (BTreeMap::new(), Vec::new());
        for (&release, name) in
            releases.iter().flat_map(|it| components.iter().map(move |name| (it, name)))
        {
            let Some(item) = self.item(release, name) else { continue };
            // An installed toolkit names no package whose versions could be listed.
            let Some(wheel) = &item.pin.wheel else { continue };
            if !published.contains_key(&wheel.package) {
                published
                    .insert(&wheel.package, self.pip.versions(&wheel.package, self.platforms())?);
            }
            let known = self.pins.values().filter_map(|pins| pins.get(name));
            let known: Vec<_> = known.chain(self.updates(release, name)).collect();
            let new = published[&wheel.package].iter().filter(|&version| {
                share_a_release(version, &wheel.version)
                    && known.iter().all(|pin| pin.version != *version)
            });
            wanted.extend(new.map(|version| (item, format!("{}=={version}", wheel.package))));
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let writer = cache.writer()?;
        let pinned = parallel(&wanted, |(item, requirement)| {
            Ok((item.release, item.name.to_owned(), self.pin_update(&writer, item, requirement)?))
        })?;
        for (release, name, pin) in pinned {
            say("Pinned", format_args!("{release} {name} {}, as an update", pin.version));
            let others = self.updates.entry(release).or_default().entry(name).or_default();
            others.push(pin);
            others.sort_by_key(|pin| (version_order(&pin.version), pin.version.clone()));
        }
        Ok(())
    }

    /// The wheel comes whole this once, since the lock holds its digest. It is not kept.
    fn pin_update(&self, writer: &Writer<'_>, own: &Item<'_>, requirement: &str) -> Result<Pin> {
        say("Fetching", requirement);
        let scratch = writer.scratch()?;
        let saved =
            self.pip.download(&[requirement.to_owned()], self.platforms(), scratch.path())?;
        let (wheel, path) = (saved.into_iter().next())
            .with_context(|| format!("pip saved no {requirement}: check its settings"))?;
        let headers = Files::unpack(&path, "include", &own.component.headers)?.into_text();
        ensure!(
            !headers.0.is_empty(),
            "{wheel} holds none of the `headers` of `{}`: mend them in sources.toml",
            own.name
        );
        let version = wheel.version.clone();
        let pin = Pin { version, headers: headers.digest(), wheel: Some(wheel) };
        store(writer, &Item { pin: &pin, ..*own }, &headers)?;
        Ok(pin)
    }

    /// Makes sure that the cache holds the headers of these updates.
    pub(crate) fn fetch_updates(
        &self,
        cache: &Cache,
        wanted: &[(Release, &str, &Pin)],
    ) -> Result<()> {
        let items = (wanted.iter())
            .filter_map(|&(release, name, pin)| Some(Item { pin, ..self.item(release, name)? }));
        let distinct: BTreeMap<_, _> = items.map(|item| (item.folder(cache), item)).collect();
        let missing = uncached(cache, distinct.into_values().collect())?;
        if missing.is_empty() {
            return Ok(());
        }
        let writer = cache.writer()?;
        // The run that held the lock may have been fetching the same.
        let whole = self.fetch_ranges(&writer, uncached(cache, missing)?)?;
        // One pip for each, since it takes only one version of a package.
        parallel(&whole, |item| {
            let scratch = writer.scratch()?;
            let paths = self.pip.download_pinned(&[item.wheel()?], scratch.path())?;
            paths.iter().try_for_each(|path| item.install(&writer, path))
        })?;
        Ok(())
    }

    fn platforms(&self) -> impl Iterator<Item = &str> {
        self.config.platforms.iter().map(|platform| platform.0.as_str())
    }
}
