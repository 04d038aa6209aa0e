//! Clean builds of a program that counts devices, with our crates and with the peers'.

use std::fs;

use anyhow::Result;
use cudabind_gen::Project;

use super::{COLUMNS, cargo, cost, heading, least, row};
use crate::toolchain::Toolchain;
use crate::workspace::{self, Workspace, remove, root};

pub fn compare(workspace: &Workspace) -> Result<()> {
    let target = workspace.target.join("bench/clean");
    // So that no download is timed.
    workspace::run(
        Toolchain::current().cargo().args(["fetch", "--quiet"]).current_dir(root().join("benches")),
    )?;
    let seconds = |how: &[&str], program: &str, features: &str| {
        let once = || {
            remove(&target)?;
            cost(cargo(how[0], &target).args(&how[1..]).args([
                "--bin",
                program,
                "--features",
                features,
            ]))
        };
        least(once).map(|cost| cost.cpu)
    };
    // The size is that of the last build.
    let bytes = |program: &str| {
        fs::metadata(target.join("release").join(program)).map(|file| file.len() as f64)
    };
    let release = ["build", "--release"];
    seconds(&release, "empty", "")?;
    let empty = bytes("empty")?;
    let built = |program, features| {
        Ok::<_, anyhow::Error>((seconds(&release, program, features)?, bytes(program)? - empty))
    };

    let (driver, cudarc) =
        (built("hello-driver", "cudabind-driver")?, built("hello-cudarc", "cudarc")?);
    let (nvml, peer) =
        (built("hello-nvml", "cudabind-nvml")?, built("hello-nvml-wrapper", "nvml-wrapper")?);
    let feature = |release: &cudabind_gen::Release| format!("cudabind-driver/{}", release.module());
    let every: Vec<_> = Project::open(root())?.releases().iter().map(feature).collect();
    let all = built("hello-driver", &every.join(","))?;

    heading(&COLUMNS);
    row("Release build of a driver hello, CPU s", driver.0, "cudarc", cudarc.0, 0.33);
    for (what, verb, target) in [("Debug build", "build", 0.33), ("`cargo check`", "check", 1.0)] {
        let ours = seconds(&[verb], "hello-driver", "cudabind-driver")?;
        row(
            &format!("{what} of the same, CPU s"),
            ours,
            "cudarc",
            seconds(&[verb], "hello-cudarc", "cudarc")?,
            target,
        );
    }
    row("Release build of an NVML hello, CPU s", nvml.0, "nvml-wrapper", peer.0, 0.2);
    row(
        &format!("Release build with all {} releases, CPU s", every.len()),
        all.0,
        "one release",
        driver.0,
        3.0,
    );
    row("Stripped driver hello, bytes over an empty program", driver.1, "cudarc", cudarc.1, 1.0);
    row("The same with all releases", all.1, "one release", driver.1, 1.0);
    row("Stripped NVML hello, bytes over an empty program", nvml.1, "nvml-wrapper", peer.1, 1.0);
    Ok(())
}
