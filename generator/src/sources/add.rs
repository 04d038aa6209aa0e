//! Pins a release, from its wheels or from an installed toolkit.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::cache::{Cache, Writer};
use super::fetch::{Item, keep};
use super::files::Files;
use super::pins::Pin;
use super::{Sources, installed, requirement, say};
use crate::release::Release;

impl Sources {
    /// Pins `release` in memory, in place of any earlier pin, and puts its headers in the cache.
    pub(crate) fn add(
        &mut self,
        cache: &Cache,
        release: Release,
        from: Option<&Path>,
    ) -> Result<()> {
        let writer = cache.writer()?;
        let pins = match from {
            Some(toolkit) => self.pin_installed(&writer, release, toolkit)?,
            None => self.pin_wheels(&writer, release)?,
        };
        for (name, pin) in &pins {
            say("Pinned", format_args!("{release} {name} {}", pin.version));
        }
        if let Some((earlier, had)) = self.pins.range(..=release).next_back() {
            for name in had.keys().filter(|name| !pins.contains_key(*name)) {
                say("Warning", format_args!("found no `{name}`, which the lock has for {earlier}"));
            }
        }
        if let Some(updates) = self.updates.get_mut(&release) {
            updates.retain(|name, others| {
                others.retain(|it| pins.get(name).is_some_and(|pin| pin.version != it.version));
                !others.is_empty()
            });
        }
        self.pins.insert(release, pins);
        Ok(())
    }

    fn pin_installed(
        &self,
        writer: &Writer<'_>,
        release: Release,
        toolkit: &Path,
    ) -> Result<BTreeMap<String, Pin>> {
        let mut pins = BTreeMap::new();
        for found in installed::read(&self.config, release, toolkit)? {
            let installed::InstalledComponent { name, component, version, headers } = found;
            let pin = Pin { version, headers: headers.digest(), wheel: None };
            store(writer, &Item { release, name, component, pin: &pin }, &headers)?;
            pins.insert(name.to_owned(), pin);
        }
        Ok(pins)
    }

    fn pin_wheels(&self, writer: &Writer<'_>, release: Release) -> Result<BTreeMap<String, Pin>> {
        let metadata = self.metadata(writer, release)?;
        let mut named = Vec::new();
        for (name, component) in &self.config.components {
            if let Some((package, version)) =
                requirement::find(&metadata, release, name, component)?
            {
                named.push((name, component, format!("{package}=={version}"), package));
            }
        }
        let meta = &self.config.meta.0;
        ensure!(!named.is_empty(), "{meta} {release} has none of the `extras`: mend sources.toml");

        let requirements: Vec<_> = named.iter().map(|(_, _, line, _)| line.clone()).collect();
        say("Fetching", requirements.join(", "));
        let scratch = writer.scratch()?;
        let platforms = self.config.platforms.iter().map(|platform| platform.0.as_str());
        let saved = self.pip.download(&requirements, platforms, scratch.path())?;

        let (mut pins, mut paths) = (BTreeMap::new(), Vec::new());
        for (name, component, _, package) in &named {
            let found = saved.iter().find(|(wheel, _)| wheel.package == *package);
            let (wheel, path) =
                found.with_context(|| format!("pip saved no {package}: check its settings"))?;
            let headers = Files::unpack(path, "include", &component.headers)?.into_text();
            ensure!(
                !headers.0.is_empty(),
                "{wheel} holds none of the `headers` of `{name}`: mend them in sources.toml"
            );
            let version = wheel.version.clone();
            let pin = Pin { version, headers: headers.digest(), wheel: Some(wheel.clone()) };
            store(writer, &Item { release, name, component, pin: &pin }, &headers)?;
            pins.insert((*name).clone(), pin);
            paths.push(path);
        }
        for (((name, pin), (_, component, ..)), path) in pins.iter().zip(&named).zip(paths) {
            keep(writer, &Item { release, name, component, pin }, path)?;
        }
        Ok(pins)
    }

    /// The metadata of the newest update of the meta package.
    fn metadata(&self, writer: &Writer<'_>, release: Release) -> Result<String> {
        let wanted = format!("{}=={release}.*", self.config.meta.0);
        say("Fetching", &wanted);
        let scratch = writer.scratch()?;
        let platforms = self.config.platforms.iter().map(|platform| platform.0.as_str());
        let saved = self.pip.download(std::slice::from_ref(&wanted), platforms, scratch.path());
        let saved = saved.map_err(|error| {
            anyhow!(
                "{error:#}\nWithout wheels, pin an installed toolkit with `--from TOOLKIT_DIR`."
            )
        })?;
        let (_, path) =
            saved.first().with_context(|| format!("pip saved no {wanted}: check its settings"))?;
        let is_metadata = |member: &str| member.ends_with(".dist-info/METADATA");
        let files = Files::unpack_as(path, |member| is_metadata(member).then(|| member.into()))?;
        Ok(files.0.values().map(|bytes| String::from_utf8_lossy(bytes)).collect())
    }
}

/// Leaves an intact entry alone, since another run may be reading it.
pub(super) fn store(writer: &Writer<'_>, item: &Item<'_>, headers: &Files) -> Result<()> {
    if item.is_cached(writer.cache) {
        return Ok(());
    }
    writer.install(&item.folder(writer.cache), headers)
}
