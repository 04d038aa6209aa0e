//! Rust source in which each line that checks something knows what that is.

use std::collections::{BTreeMap, BTreeSet};

/// The source of one scratch executable.
#[derive(Default)]
pub struct Program {
    lines: Vec<Line>,
    /// What each line must print when the program runs.
    pub outputs: BTreeMap<usize, String>,
    /// Every symbol that a call must reach.
    pub symbols: BTreeSet<String>,
    /// How many facts of each kind it checks.
    pub counts: BTreeMap<&'static str, usize>,
}

struct Line {
    code: String,
    claim: Option<String>,
}

impl Program {
    /// Adds lines that claim nothing.
    pub fn code(&mut self, code: &str) {
        self.lines.extend(code.lines().map(|code| Line { code: code.to_owned(), claim: None }));
    }

    /// Adds a line that compiles only if `claim` holds.
    pub(super) fn check(&mut self, kind: &'static str, claim: String, code: String) {
        *self.counts.entry(kind).or_default() += 1;
        self.lines.push(Line { code, claim: Some(claim) });
    }

    /// The number that the next line will have.
    pub(super) fn next_line(&self) -> usize {
        self.lines.len() + 1
    }

    /// What the line with this number claims, or else its code.
    pub fn claim(&self, line: usize) -> &str {
        let line = &self.lines[line - 1];
        line.claim.as_ref().unwrap_or(&line.code)
    }

    /// The text of the source file.
    pub fn source(&self) -> String {
        self.lines.iter().flat_map(|line| [line.code.as_str(), "\n"]).collect()
    }
}
