//! Releases, and sets of them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What the toolkit's line of releases is called, as in "CUDA 12.8".
pub const TOOLKIT_LINE: &str = "CUDA";

/// What a module is named after: a CUDA release, such as 12.8, or the first two numbers of a version
/// of a library that has its own line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Release {
    pub major: u8,
    pub minor: u8,
}

impl Release {
    /// The name of the release's module and feature, such as `v12_8`.
    pub fn module(self) -> String {
        format!("v{}_{}", self.major, self.minor)
    }

    /// The feature that switches the module on without its wrappers.
    pub fn sys_feature(self) -> String {
        format!("{}_sys", self.module())
    }

    /// The name of the module and feature that serve every later release too, such as `v12_8_up`.
    pub fn up_module(self) -> String {
        format!("{}_up", self.module())
    }

    /// The feature that switches that module on without its wrappers.
    pub fn up_sys_feature(self) -> String {
        format!("{}_sys", self.up_module())
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (major, minor) = text.split_once('.')?;
            Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
        };
        parse().ok_or_else(|| format!("`{text}` is not a release: write major.minor, such as 13.5"))
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

/// `some` as unbroken stretches of `all`, each its first and last. One that reaches the end has no last.
pub fn runs(some: &[Release], all: &[Release]) -> Vec<(Release, Option<Release>)> {
    let position = |release: &Release| all.partition_point(|other| other < release);
    let run =
        |run: &[Release]| (run[0], run.last().filter(|&last| Some(last) != all.last()).copied());
    some.chunk_by(|a, b| position(a) + 1 == position(b)).map(run).collect()
}
