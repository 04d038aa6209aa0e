//! Builds `preload.c`, with which a test kills the command at a chosen step or fakes a mount.

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Run, put};
use crate::toy::Toy;

/// The value for `LD_PRELOAD`. The loader splits it at spaces, so it is relative to the project.
pub fn build(toy: &Toy) -> PathBuf {
    let folder = toy.root.parent().unwrap();
    put(folder, "preload.c", include_str!("preload.c"));
    let mut cc = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    cc.args(["-shared", "-fPIC", "-o", "preload.so", "preload.c", "-ldl"]);
    cc.current_dir(folder).succeeds();
    "../preload.so".into()
}
