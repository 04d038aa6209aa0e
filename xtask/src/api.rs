//! `api`: compares the hand-written crates' public API with the records in `tests/api/records`.

use anyhow::Result;

use crate::toolchain::Toolchain;
use crate::workspace::{Workspace, run};

/// Pinned, since rustdoc's JSON and the paths of std's types change between versions of Rust.
const RUST: &str = "1.95.0";
const GUARDED: [&str; 2] = ["cudabind-core", "cudabind-gen"];

#[derive(clap::Args)]
pub struct Options {
    /// Add the new items to the records, so that they are guarded from now on.
    #[arg(long)]
    record: bool,
}

pub fn check(workspace: &Workspace, options: &Options) -> Result<()> {
    let toolchain = match Toolchain::current() {
        current if current.is_version(RUST) => current,
        _ => Toolchain::version(workspace, RUST)?,
    };
    // With the whole workspace's features, the guard reuses what `cargo xtask test` has built.
    let flags = ["--quiet", "--locked", "--all-features"];
    // The guard first shows that it catches breaks with this toolchain.
    run(toolchain.cargo().args(["test", "--workspace", "--test=breaks"]).args(flags))?;
    let mut guard = toolchain.cargo();
    guard.args(["run", "--bin=api-guard"]).args(flags).args(["--", "tests/api/records"]);
    run(guard.args(GUARDED).args(options.record.then_some("--record")))
}
