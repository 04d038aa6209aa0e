//! Gets rustdoc's JSON for a package from a stable toolchain.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Set while cargo runs this program as its rustdoc. It names the folder for the JSON.
const OUTPUT: &str = "CUDABIND_API_OUTPUT";

/// Writes the JSON of `package` into `folder`, and gives its path.
pub fn document(package: &str, all_features: bool, folder: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["rustdoc", "--quiet", "--lib", "--package", package]);
    cargo.args(all_features.then_some("--all-features"));
    // The folder's name is new each time, so cargo never takes earlier docs for fresh.
    cargo.args(["--", "--cfg"]).arg(format!("output={:?}", folder.display().to_string()));
    cargo.env("RUSTDOC", env::current_exe()?).env(OUTPUT, folder).env_remove("RUSTDOCFLAGS");
    let status = cargo.stdin(Stdio::null()).status().context("cannot run cargo")?;
    ensure!(status.success(), "cannot document {package} ({status})");
    Ok(folder.join(package.replace('-', "_")).with_extension("json"))
}

/// Runs the real rustdoc if cargo has started this program in its place.
///
/// JSON output needs `RUSTC_BOOTSTRAP`. Build scripts watch that variable, so setting it for all
/// of cargo would build the workspace's dependencies again, both now and next time.
pub fn stand_in() -> Option<Result<()>> {
    let folder = env::var_os(OUTPUT)?;
    let beside_rustc = |rustc| PathBuf::from(rustc).with_file_name("rustdoc");
    let mut rustdoc = Command::new(env::var_os("RUSTC").map_or("rustdoc".into(), beside_rustc));
    let mut arguments = env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        if argument == "-o" {
            arguments.next();
            rustdoc.args(["-Zunstable-options", "--output-format=json", "-o"]).arg(&folder);
        } else {
            rustdoc.arg(argument);
        }
    }
    let status = rustdoc.env("RUSTC_BOOTSTRAP", "1").status().context("cannot run rustdoc");
    Some(status.and_then(|status| {
        ensure!(status.success(), "rustdoc failed ({status})");
        Ok(())
    }))
}
