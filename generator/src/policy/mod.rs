//! One library's policy file: the facts that its headers do not state. See `docs/policy.md`.

mod audit;
mod pattern;
mod raw;
mod role;
mod wrappers;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Deserialize;

pub(crate) use audit::Audit;
pub(crate) use pattern::{ByPattern, Pattern, matches_any};
pub(crate) use raw::{Early, Load, Parse, Raw, Status};
pub(crate) use role::{Amount, Owner, Role};
pub(crate) use wrappers::{
    Action, Conventions, Entry, Handle, Hazards, Resolution, Roles, Tagged, TypeRule, TypeRules,
};

use crate::c::is_identifier;
use crate::input::Source;
use crate::release::Release;

pub(crate) type Table<T> = BTreeMap<String, T>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Policy {
    #[serde(rename = "format")]
    _format: u32,
    pub library: About,
    pub parse: Parse,
    pub load: Load,
    pub status: Status,
    #[serde(default)]
    pub raw: Raw,
    #[serde(default)]
    pub conventions: Conventions,
    #[serde(default)]
    pub handles: Table<Handle>,
    /// Roles by C type, or by type and parameter name.
    #[serde(default)]
    pub types: TypeRules,
    /// Roles of single functions' parameters.
    #[serde(default)]
    pub functions: ByPattern<Roles>,
    /// Roles of fields, which give structs their accessors.
    #[serde(default)]
    pub structs: ByPattern<ByPattern<Role>>,
    #[serde(default)]
    pub unions: Table<Tagged>,
    /// Statuses that are answers, each with the functions that give it as one.
    #[serde(default)]
    pub answers: Table<Vec<Pattern>>,
    /// Conditions that a caller must uphold, each with the functions that have it.
    #[serde(default, rename = "unsafe")]
    pub conditions: Table<Vec<Pattern>>,
    /// The calls that end a view, each with the functions and structs that give such views.
    #[serde(default)]
    pub views: Table<Vec<Pattern>>,
    /// Functions that are safe although a struct that they read holds pointers, with the reason.
    #[serde(default)]
    pub safe: ByPattern<String>,
    #[serde(default)]
    pub raw_only: ByPattern<String>,
    #[serde(default)]
    pub hazards: Hazards,
}

/// The `[library]` section.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct About {
    pub title: String,
    /// Dropped from the front of a function's name to give its wrapper's.
    pub prefix: String,
    /// The library whose handles this one shares.
    pub base: Option<String>,
    /// Whether the header includes the base's, so that `sys` holds all of the base's too.
    #[serde(default)]
    pub includes_base: bool,
    /// The vendor's reference page.
    pub docs: String,
    /// The page of one topic, with `{group}` for its Doxygen name.
    pub topic_docs: Option<String>,
    /// The oldest and newest release that the entries describe.
    pub written_for: Option<(Release, Release)>,
}

/// A policy with the name of its library and the text that it was read from.
pub(crate) struct PolicyFile {
    pub name: String,
    pub source: Source,
    pub policy: Policy,
}

impl PolicyFile {
    pub fn new(name: &str, source: Source) -> Result<Self> {
        if !is_lower_name(name) {
            bail!(
                "`{name}` cannot name a library: use lower-case letters and digits in the file's name"
            );
        }
        let policy: Policy = source.parse()?;
        let refuse = |keys: &[&str], message: &str| bail!("{}", source.report(keys, message, None));
        if let Some(feature) = policy.parse.features.keys().find(|name| !is_lower_name(name)) {
            refuse(
                &["parse", "features", feature],
                "a feature's name is lower-case letters and digits",
            )?;
        }
        for (name, handle) in &policy.handles {
            if !name.starts_with(|c: char| c.is_ascii_uppercase())
                || !is_identifier(name)
                || name == "Self"
            {
                refuse(
                    &["handles", name],
                    "a handle's name is a Rust type name, such as `Stream`",
                )?;
            }
            if let Some(constant) = handle.constants.keys().find(|name| !is_identifier(name)) {
                refuse(&["handles", name, "constants", constant], "this is not an identifier")?;
            }
        }
        if policy.parse.components.is_empty() || policy.parse.headers.is_empty() {
            refuse(&["parse"], "a library needs at least one component and one header")?;
        }
        Ok(Self { name: name.to_owned(), source, policy })
    }
}

fn is_lower_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        && name != "core"
}
