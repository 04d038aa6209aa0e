//! Clean builds of a program that counts devices, with our crates and with the peers'.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cudabind_gen::{Project, Release};

use super::{COLUMNS, cost, heading, least, row};
use crate::snapshot::snapshot;
use crate::toolchain::Toolchain;
use crate::workspace::{self, Workspace, copy, remove, root, write};

const ROUNDS: usize = 5;
const RELEASE: &[&str] = &["build", "--release"];

/// A program of `benches`, and the features that it needs.
type Hello<'a> = (&'a str, &'a str);

/// A copy of `benches` that takes our crates from git. Cargo lints path dependencies and compiles
/// them incrementally, which it does not do to the peers, or to us in a user's build.
struct Consumer(PathBuf);

impl Consumer {
    fn new(workspace: &Workspace) -> Result<Self> {
        let (from, folder) = (root().join("benches"), workspace.target.join("bench/consumer"));
        let source = format!("git = {:?}", snapshot(&workspace.target.join("bench/repository"))?);
        let mut manifest = fs::read_to_string(from.join("Cargo.toml"))?;
        for name in ["driver", "nvml"] {
            manifest = manifest.replace(&format!("path = \"../crates/{name}\""), &source);
        }
        remove(&folder)?;
        write(&folder.join("Cargo.toml"), manifest)?;
        copy(&from.join("Cargo.lock"), &folder)?;
        for programs in ["src/bin", "src/bin/gpu-bench"] {
            for file in
                fs::read_dir(from.join(programs))?.flatten().filter(|it| it.path().is_file())
            {
                copy(&file.path(), &folder.join(programs))?;
            }
        }
        // So that no download is timed.
        workspace::run(
            Toolchain::current().cargo().args(["fetch", "--quiet"]).current_dir(&folder),
        )?;
        Ok(Self(folder))
    }

    /// Each program's CPU seconds, and its size after a release build.
    fn build<const N: usize>(
        &self,
        how: &[&str],
        programs: [Hello<'_>; N],
    ) -> Result<[(f64, f64); N]> {
        let (target, mut bytes) = (self.0.join("target"), [0; N]);
        let costs = least::<N>(ROUNDS, |way| {
            let (program, features) = programs[way];
            remove(&target)?;
            let mut cargo = Toolchain::current().cargo();
            cargo.current_dir(&self.0).args(how).args(["--bin", program, "--features", features]);
            let cost = cost(cargo.arg("--target-dir").arg(&target))?;
            bytes[way] =
                fs::metadata(target.join("release").join(program)).map_or(0, |file| file.len());
            Ok(cost)
        })?;
        Ok(std::array::from_fn(|way| (costs[way].cpu, bytes[way] as f64)))
    }
}

pub fn compare(workspace: &Workspace) -> Result<()> {
    let consumer = Consumer::new(workspace)?;
    let feature = |release: &Release| format!("cudabind-driver/{}", release.module());
    let every: Vec<_> = Project::open(root())?.releases().iter().map(feature).collect();
    let (ours, theirs) = (("hello-driver", "cudabind-driver"), ("hello-cudarc", "cudarc"));
    let [driver, cudarc, all, (_, empty)] = consumer
        .build(RELEASE, [ours, theirs, ("hello-driver", &every.join(",")), ("empty", "")])?;
    let [nvml, peer] = consumer.build(
        RELEASE,
        [("hello-nvml", "cudabind-nvml"), ("hello-nvml-wrapper", "nvml-wrapper")],
    )?;

    heading(&COLUMNS);
    row("Release build of a driver hello, CPU s", driver.0, "cudarc", cudarc.0, 0.33);
    for (what, verb, target) in [("Debug build", "build", 0.33), ("`cargo check`", "check", 1.0)] {
        let [driver, cudarc] = consumer.build(&[verb], [ours, theirs])?;
        row(&format!("{what} of the same, CPU s"), driver.0, "cudarc", cudarc.0, target);
    }
    row("Release build of an NVML hello, CPU s", nvml.0, "nvml-wrapper", peer.0, 0.2);
    row(
        &format!("Release build with all {} releases, CPU s", every.len()),
        all.0,
        "one release",
        driver.0,
        3.0,
    );
    let [driver, cudarc, all, nvml, peer] =
        [driver, cudarc, all, nvml, peer].map(|it| it.1 - empty);
    row("Stripped driver hello, bytes over an empty program", driver, "cudarc", cudarc, 1.0);
    row("The same with all releases", all, "one release", driver, 1.0);
    row("Stripped NVML hello, bytes over an empty program", nvml, "nvml-wrapper", peer, 1.0);
    Ok(())
}
