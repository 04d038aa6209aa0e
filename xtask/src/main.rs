//! Runs the generator on this workspace, and the workspace's chores.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser};

/// Runs the generator on this workspace, and the workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Gets what is missing and generates every crate; with --check, only compares.
    Regen(Forwarded),
    /// Pins a release, regenerates, checks that the result compiles and prints what changed.
    AddRelease(Forwarded),
    /// Prints the API and ABI differences between two releases.
    Diff(Forwarded),
}

/// Arguments that the generator reads, `--help` among them.
#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    _arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Regen(_) | Task::AddRelease(_) | Task::Diff(_) => {
            let start = ["cargo xtask".into(), "--root".into(), root().into_os_string()];
            cudabind_gen::run(start.into_iter().chain(std::env::args_os().skip(1)))
        }
    }
}

/// The workspace's root. Cargo's word at run time counts first, since a checkout may have moved.
fn root() -> PathBuf {
    let own = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&own).parent().unwrap_or(Path::new("..")).to_owned()
}
