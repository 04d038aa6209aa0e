//! The command line, which `cudabind` and `cargo xtask` share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::project::{CONFIG, Project};
use crate::release::Release;
use crate::sources::say;
use crate::{analysis, emit, tree};

/// Generates Rust bindings from NVIDIA's headers and a TOML policy.
#[derive(Parser)]
#[command(name = "cudabind", version)]
struct Cli {
    /// The folder that holds `headers-config`.
    #[arg(long, global = true, default_value = ".")]
    root: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Gets what is missing and generates every crate.
    Regen {
        /// Parse the headers again although the cache holds the result.
        #[arg(long)]
        reparse: bool,
    },
    /// Pins a release.
    AddRelease { release: Release },
}

/// Runs the `cudabind` command with these arguments, the first of which is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    match execute(Cli::parse_from(arguments)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn execute(cli: Cli) -> Result<()> {
    let mut project = Project::at(&cli.root)?;
    let _lock = tree::lock(&project.root, &project.cache)?;
    match cli.command {
        Command::Regen { reparse } => {
            let inputs = project.gather(reparse)?;
            let output = emit::emit(&inputs, &analysis::analyse(&inputs)?)?;
            say("Generated", tree::write(&project.root, &output)?);
        }
        Command::AddRelease { release } => {
            project.sources.add(&project.cache, release, None)?;
            std::fs::write(
                project.root.join(CONFIG).join("releases.lock"),
                project.sources.render_lock(),
            )?;
        }
    }
    Ok(())
}
