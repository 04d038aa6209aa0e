//! The sections of a policy that shape parsing, loading and the raw layer.

use serde::{Deserialize, Serialize};

use super::pattern::{ByPattern, Pattern, Table};
use crate::release::Release;

/// Everything that decides what the C compiler sees, and so the key of the parse cache.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parse {
    /// Components whose headers are on the include path. The first one is the library's own.
    pub components: Vec<String>,
    pub headers: Vec<String>,
    /// Further headers, by the Cargo feature that switches their items on.
    #[serde(default)]
    pub features: Table<Vec<String>>,
    /// Included files that are not part of the API.
    #[serde(default)]
    pub ignore: Vec<String>,
    #[serde(default)]
    pub defines: Vec<String>,
    /// The macro that selects the per-thread default stream.
    pub per_thread: Option<String>,
    /// The macro under which the headers also declare their older entry points.
    pub legacy: Option<String>,
    /// Other vendors' headers, each as the typedefs that are needed from it.
    #[serde(default)]
    pub foreign: Table<Table<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Load {
    /// File names. `{major}` in them makes each major a library of its own.
    pub linux: String,
    #[serde(default)]
    pub windows: String,
    /// File names of the majors that break the pattern.
    #[serde(default)]
    pub majors: Table<Files>,
    /// Whether the library ships with the toolkit, as opposed to the driver.
    #[serde(default)]
    pub toolkit: bool,
    #[serde(default)]
    pub wheel_folder: String,
    #[serde(default)]
    pub windows_folder: String,
    #[serde(default)]
    pub companion: String,
    pub cure: String,
    pub version: Option<Version>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Files {
    pub linux: String,
    pub windows: String,
}

impl Load {
    /// The major whose file names `release` loads, or 0 where every release has the same.
    pub fn instance(&self, release: Release) -> u8 {
        if self.linux.contains("{major}") { release.major } else { 0 }
    }

    /// The first [instance](Self::instance) that has a file name in common with `release`'s.
    ///
    /// A module may meet the library of any release with the same lineage, so hazards follow it.
    pub fn lineage(&self, release: Release) -> u8 {
        let shares_a_file = |a: u8, b: u8| {
            let (a, b) = (self.files(a), self.files(b));
            a.0 == b.0 || !a.1.is_empty() && a.1 == b.1
        };
        let earlier = |&major: &u8| (1..major).find(|&other| shares_a_file(other, major));
        std::iter::successors(Some(self.instance(release)), earlier).last().unwrap_or_default()
    }

    /// The Linux and Windows file names of an [instance](Self::instance).
    pub fn files(&self, instance: u8) -> (String, String) {
        let major = instance.to_string();
        match self.majors.get(&major) {
            Some(files) => (files.linux.clone(), files.windows.clone()),
            None => {
                (self.linux.replace("{major}", &major), self.windows.replace("{major}", &major))
            }
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Version {
    pub function: String,
    /// Whether the function reports the component's own version instead of the release.
    #[serde(default)]
    pub of_component: bool,
    #[serde(default)]
    pub early: Vec<Early>,
}

/// First builds of a release that behave as another release does.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Early {
    pub release: Release,
    pub function: String,
    pub below: String,
    pub like: Release,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Status {
    /// The enum of statuses, in which zero is success.
    #[serde(rename = "type")]
    pub ty: String,
    pub no_library: String,
    pub no_function: String,
    /// The status for a buffer that is too small.
    pub too_small: Option<String>,
    /// The status for a struct whose version the library does not know.
    pub version_mismatch: Option<String>,
    /// A struct that functions return in place of the enum.
    pub carrier: Option<Carrier>,
    /// Statuses above this number also arrive negated, or in `errno`, from calls that return a count.
    pub count_base: Option<i32>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Carrier {
    #[serde(rename = "type")]
    pub ty: String,
    pub field: String,
    /// A second field, which means something only beside the status `detail_of`.
    pub detail: String,
    pub detail_of: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Raw {
    /// Enums that get the bit operators.
    pub flags: Vec<Pattern>,
    /// Enums whose values are the positions of bits.
    pub positions: Vec<Pattern>,
    /// Macros and inline functions that are not bound, with the reason.
    pub skip: ByPattern<String>,
    /// Parameter types of function-like macros, where they are not `unsigned int`.
    pub macros: ByPattern<Table<String>>,
    /// The field in which a struct states its version.
    pub version_field: Option<String>,
    /// Version constants that do not take their struct's size, by struct. `none` is no version.
    pub versions: Table<String>,
    /// Inline per-thread functions, which only give a flags parameter a default.
    pub default_flags: ByPattern<DefaultFlag>,
    /// Enumerators whose associated constant keeps the value of a release although later ones differ.
    pub pinned: Table<Release>,
    /// Declared functions that the real library lacks, with the reason.
    pub unexported: ByPattern<String>,
    pub windows_align: Table<u32>,
    /// The older entry points that get a wrapper of their own.
    pub wrapped_legacy: Vec<Pattern>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DefaultFlag {
    pub parameter: String,
    pub set: String,
    pub unless: String,
}
