//! One way in which a tree differs from the output, and how it is shown.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use super::survey::slashed;
use crate::input::harmless;

const MAX_DIFF_LINES: usize = 40;

/// A file that regenerating would change, create or remove.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Difference {
    /// `diff` is unified, from the disk to the output, and of bounded length.
    Changed {
        path: String,
        diff: String,
    },
    Missing {
        path: String,
    },
    Stray {
        path: String,
    },
}

impl Difference {
    pub(super) fn changed(path: &str, old: &str, new: &str) -> Self {
        // Past its deadline the diff is longer than it need be, but still right.
        let lines =
            similar::TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(old, new);
        let (before, after) = (format!("{path} (on disk)"), format!("{path} (generated)"));
        let whole = lines.unified_diff().context_radius(2).header(&before, &after).to_string();
        let mut diff = harmless(&whole.lines().take(MAX_DIFF_LINES).collect::<Vec<_>>().join("\n"));
        if let more @ 1.. = whole.lines().count().saturating_sub(MAX_DIFF_LINES) {
            diff += &format!("\n... and {more} more lines");
        }
        Difference::Changed { path: path.to_owned(), diff }
    }

    pub(super) fn stray(path: &Path) -> Self {
        Difference::Stray { path: harmless(&slashed(path)) }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Difference::Changed { path, diff } => write!(f, "changed: {path}\n{diff}"),
            Difference::Missing { path } => write!(f, "missing: {path}"),
            Difference::Stray { path } => write!(f, "stray: {path}"),
        }
    }
}
