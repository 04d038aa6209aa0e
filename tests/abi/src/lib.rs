//! The proof that each `sys` module is what a C compiler sees in that release's headers.
//!
//! [`c`] lists facts by asking libclang, and has the system's compiler confirm them. [`rust`]
//! restates them as a scratch crate that builds only if they hold. The generator is used to find
//! the headers and for nothing else, so that what it leaves out fails here.

pub mod c;
pub mod catalog;
pub mod facts;
pub mod library;
pub mod rust;
pub mod scratch;
pub mod stand_in;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the workspace.
pub fn workspace() -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).expect("the package is at tests/abi").to_owned()
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let errors = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success(), "{command:?} ended with {}:\n{errors}", done.status);
    String::from_utf8_lossy(&done.stdout).into_owned()
}

/// Fails the test if there are any problems, showing the first few hundred.
#[track_caller]
pub fn assert_none(problems: &[String]) {
    let shown = &problems[..problems.len().min(300)];
    assert!(problems.is_empty(), "{} problems:\n{}", problems.len(), shown.join("\n"));
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Writes a file unless it already holds this text, so that cargo can reuse its last build.
pub fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return;
    }
    fs::create_dir_all(path.parent().expect("a file has a folder"))
        .and_then(|()| fs::write(path, text))
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}
