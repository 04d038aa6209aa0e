//! The text of a record: a line for each form of an item, with the releases that have it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::format_1::Promise;
use crate::input::FORMAT;
use crate::release::Release;

const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct ApiRecord {
    /// Ascending.
    pub(super) releases: Vec<Release>,
    /// Releases by name and digest. A digest only meets those of the same name, so 32 bits do.
    pub(super) items: BTreeMap<String, BTreeMap<u32, BTreeSet<Release>>>,
}

impl ApiRecord {
    pub(super) fn of(promises: &[Promise]) -> ApiRecord {
        let (mut record, mut all) = (ApiRecord::default(), BTreeSet::new());
        for Promise { name, digest, releases } in promises.iter().filter(|p| !p.releases.is_empty())
        {
            record.add(name, (digest ^ (digest >> 32)) as u32, releases);
            all.extend(releases);
        }
        record.releases = all.into_iter().collect();
        record
    }

    fn add(&mut self, name: &str, digest: u32, releases: &[Release]) {
        self.items.entry(name.to_owned()).or_default().entry(digest).or_default().extend(releases);
    }

    pub(super) fn render(&self) -> String {
        let releases: Vec<_> = self.releases.iter().map(Release::to_string).collect();
        let mut text = format!(
            "# Written by `cudabind regen`. Do not edit.\n\
             # Each public item, a digest of its form, and the releases that have it so.\n\
             format = {FORMAT}\nreleases = {}\n\n",
            releases.join(" ")
        );
        for (name, forms) in &self.items {
            let mut forms: Vec<_> = forms.iter().collect();
            forms.sort_by_key(|(_, releases)| releases.first());
            for (digest, releases) in forms {
                text += &format!("{name} {digest:08x} {}\n", self.ranges(releases, true));
            }
        }
        text
    }

    /// Such as `11.8,12.2-12.4`. With `open`, a range that reaches the newest release is written
    /// `13.0-`, so that adding a release leaves the lines of unchanged items alone.
    pub(super) fn ranges(&self, releases: &BTreeSet<Release>, open: bool) -> String {
        let runs = self.releases.split(|release| !releases.contains(release));
        let range = |run: &[Release]| {
            let (first, last) = (run.first()?, run.last()?);
            Some(if open && Some(last) == self.releases.last() {
                format!("{first}-")
            } else if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            })
        };
        runs.filter_map(range).collect::<Vec<_>>().join(",")
    }

    pub(super) fn read(path: &Path) -> Result<ApiRecord> {
        let limit = MAX_BYTES >> 20;
        ensure!(path.metadata()?.len() <= MAX_BYTES, "it is larger than the limit of {limit} MiB");
        ApiRecord::parse(&fs::read_to_string(path)?)
    }

    pub(super) fn parse(text: &str) -> Result<ApiRecord> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let mut value = |key: &str| {
            let value = lines.next().and_then(|(line, _)| line.strip_prefix(key));
            value.with_context(|| format!("it lacks the line `{key}...`"))
        };
        let format = value("format = ")?;
        ensure!(format == FORMAT.to_string(), "this cudabind reads only format {FORMAT}");
        let releases: Result<BTreeSet<Release>, _> =
            value("releases = ")?.split_whitespace().map(str::parse).collect();
        let releases = releases.ok().context("its list of releases is damaged")?;
        let mut record =
            ApiRecord { releases: releases.into_iter().collect(), ..ApiRecord::default() };
        for (line, number) in lines {
            record.parse_item(line).with_context(|| format!("line {number} is damaged"))?;
        }
        ensure!(!record.items.is_empty(), "it lists no item");
        Ok(record)
    }

    fn parse_item(&mut self, line: &str) -> Option<()> {
        let (rest, ranges) = line.rsplit_once(' ')?;
        let (name, digest) = rest.rsplit_once(' ')?;
        let digest = u32::from_str_radix(digest, 16).ok()?;
        for range in ranges.split(',') {
            let index = |text: &str| self.releases.binary_search(&text.parse().ok()?).ok();
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let end = if last.is_empty() { self.releases.len() } else { index(last)? + 1 };
            let releases = self.releases.get(index(first)?..end)?.to_vec();
            self.add(name, digest, &releases);
        }
        Some(())
    }
}
