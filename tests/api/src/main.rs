//! Fails if a package has lost or changed anything that its record lists. Run `cargo xtask api`.
//!
//! A *record* is a file named after a package, with a line for each released public item.

mod record;
mod rustdoc;
mod surface;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use record::Record;
use surface::Surface;

/// Compares packages of the workspace in the current folder with their records.
#[derive(Parser)]
struct Options {
    /// The folder of the records.
    records: PathBuf,
    /// The packages to compare.
    #[arg(required = true)]
    packages: Vec<String>,
    /// Add the new items to the records, unless something is broken.
    #[arg(long)]
    record: bool,
}

fn main() -> ExitCode {
    match rustdoc::stand_in().unwrap_or_else(|| run(&Options::parse())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let (mut breaks, mut compared) = (Vec::new(), Vec::new());
    for package in &options.packages {
        let path = options.records.join(format!("{package}.txt"));
        let is_new = options.record && !path.exists();
        let released = if is_new { Record::default() } else { Record::read(&path)? };
        let surface = Surface::of(package)?;
        let lost = released.lost_from(&surface);
        breaks.extend(lost.map(|(number, line)| format!("  {}:{number}: {line}", path.display())));
        compared.push((package, path, released, surface));
    }
    ensure!(
        breaks.is_empty(),
        "these released items are gone or have changed:\n{}\n\
         help: keep each as it was, and add any new form under a new name\n\
         help: to accept one break, delete its line from the record, run `cargo xtask api \
         --record`, and raise the crate's version",
        breaks.join("\n")
    );
    for (package, path, released, surface) in compared {
        let (kept, all) = (released.len(), surface.lines().count());
        let fate = if options.record { "now recorded" } else { "not yet recorded" };
        if options.record {
            // Written aside first, so that an interrupted run cannot shorten the record.
            let staged = path.with_extension("tmp");
            fs::write(&staged, record::render(package, &surface))
                .and_then(|()| fs::rename(&staged, &path))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let new = all.saturating_sub(kept);
        eprintln!("{:>12} {package}: {kept} released items hold; new and {fate}: {new}", "Checked");
    }
    Ok(())
}
