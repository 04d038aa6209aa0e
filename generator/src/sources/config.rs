//! `sources.toml`: which packages hold the headers, and which of their files are wanted.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::input::Source;
use crate::release::Release;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Config {
    #[serde(rename = "format")]
    _format: u32,
    /// The package whose metadata names each release's components.
    pub(super) meta: Word,
    /// The platform tags among which a new pin's wheel is chosen, the preferred one first.
    #[serde(default)]
    pub(super) platforms: Vec<Word>,
    #[serde(default)]
    pub(super) installed: Installed,
    pub(super) components: BTreeMap<String, Component>,
    pub(super) libclang: Option<Libclang>,
}

/// What an installed toolkit says about itself.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Installed {
    /// A JSON file at the toolkit's root, of the form `{ key: { "version": .. } }`.
    pub(super) manifest: Option<Word>,
    pub(super) release_macro: Option<ReleaseMacro>,
}

/// A macro whose value is `major * self.major + minor * self.minor`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReleaseMacro {
    pub(super) header: Word,
    pub(super) name: Word,
    pub(super) major: u16,
    pub(super) minor: u16,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Component {
    /// Extras of the meta package; the first that a release has names the component's package.
    pub(super) extras: Vec<String>,
    /// Picks the package where the extra names several.
    pub(super) package: Option<String>,
    /// Patterns below `include/`. The first tells whether an installed toolkit has the component.
    pub(super) headers: Vec<String>,
    /// Patterns below `lib/`.
    #[serde(default)]
    pub(super) libraries: Vec<String>,
    /// Whether to read the headers out of the wheel without downloading the rest.
    #[serde(default)]
    pub(super) large: bool,
    pub(super) manifest_key: Option<String>,
    /// Versions to pin in place of those that the meta package names.
    #[serde(default)]
    pub(super) versions: BTreeMap<Release, Word>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Libclang {
    pub(super) package: Word,
    pub(super) version: Word,
    /// By host, as `<architecture>-<system>` in the words of `std::env::consts`.
    pub(super) hosts: BTreeMap<String, HostWheel>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HostWheel {
    pub(super) platform: Word,
    pub(super) sha256: Sha256,
}

impl Config {
    pub(super) fn parse(source: &Source) -> Result<Config> {
        let config: Config = source.parse()?;
        for (name, component) in &config.components {
            if let Err(message) = Word::try_from(name.clone()) {
                bail!(source.report(&["components", name], &message, None));
            }
            if component.headers.is_empty() {
                let (keys, help) = (["components", name, "headers"], "name at least one header");
                bail!(source.report(&keys, "a component without headers", Some(help)));
            }
        }
        Ok(config)
    }
}

/// A name, version or tag that can be neither an option of pip's nor a path.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub(super) struct Word(pub(super) String);

impl TryFrom<String> for Word {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let plain = text.len() <= 100
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
        if !plain {
            return Err(format!(
                "`{text}` is not a plain name: write up to 100 letters, digits and `._-+`, \
                 starting with a letter or digit"
            ));
        }
        Ok(Word(text))
    }
}

/// A SHA-256 in lower-case hexadecimal.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Sha256(pub(super) String);

impl TryFrom<String> for Sha256 {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.len() != 64 || !text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err("not a SHA-256: write 64 hexadecimal digits");
        }
        Ok(Sha256(text.to_ascii_lowercase()))
    }
}
