//! The text of a record.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::surface::Surface;

/// The released items, each with the number of its line.
#[derive(Default)]
pub struct Record(Vec<(usize, String)>);

impl Record {
    pub fn read(path: &Path) -> Result<Self> {
        let problem = || format!("cannot read {}; restore it from version control", path.display());
        let text = fs::read_to_string(path).with_context(problem)?;
        let lines = (1..).zip(text.lines().map(|line| line.trim().to_owned()));
        let items: Vec<_> =
            lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("//")).collect();
        ensure!(!items.is_empty(), "{}: it lists no item", problem());
        Ok(Self(items))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The items that `surface` no longer has in their released form.
    pub fn lost_from(&self, surface: &Surface) -> impl Iterator<Item = &(usize, String)> {
        self.0.iter().filter(|(_, line)| !surface.has(line))
    }
}

pub fn render(package: &str, surface: &Surface) -> String {
    let heading = format!(
        "// The released API of {package}. `cargo xtask api` fails if a line no longer holds.\n\
         // `cargo xtask api --record` adds what is new. To accept a break, delete its line.\n\n"
    );
    surface.lines().fold(heading, |text, line| text + line + "\n")
}
