//! `bench`: our figures beside C's and the peers', as Markdown. docs/performance.md has the method.

mod builds;
mod calls;
mod regen;
mod synthetic;

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use wait4::Wait4;

pub use calls::gpu_program;
pub use regen::plain_bindgen;

use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Options {
    /// The parts to run. With none, all are.
    parts: Vec<Part>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Instructions per call, under callgrind.
    Calls,
    /// Time per call and per NVML poll, on this machine's GPU.
    Gpu,
    /// Build times and program sizes.
    Builds,
    /// The generator's time and memory on the real headers.
    Regen,
    /// The same on an invented library, and on ten times as much.
    Scale,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmarks run on Linux");
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    for part in parts {
        match part {
            Part::Calls => calls::instructions(workspace)?,
            Part::Gpu => calls::on_gpu(workspace)?,
            Part::Builds => builds::compare(workspace)?,
            Part::Regen => regen::real()?,
            Part::Scale => regen::scaled()?,
        }
    }
    Ok(())
}

/// What a process and its children used.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    megabytes: f64,
}

fn cost(command: &mut Command) -> Result<Cost> {
    let log = tempfile::NamedTempFile::new()?;
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).stderr(log.reopen()?).spawn();
    let used = child
        .and_then(|mut child| child.wait4())
        .with_context(|| format!("cannot run {command:?}"))?;
    let wall = start.elapsed().as_secs_f64();
    ensure!(used.status.success(), "{command:?} failed:\n{}", std::fs::read_to_string(log.path())?);
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Cost { wall, cpu, megabytes: used.rusage.maxrss as f64 / 1e6 })
}

/// For each of `N` ways, the cheapest of `rounds` runs, since noise only adds. The ways take turns.
fn least<const N: usize>(
    rounds: usize,
    mut run: impl FnMut(usize) -> Result<Cost>,
) -> Result<[Cost; N]> {
    let mut best = [Cost { wall: 0.0, cpu: f64::INFINITY, megabytes: 0.0 }; N];
    for way in (0..rounds * N).map(|turn| turn % N) {
        let next = run(way)?;
        if next.cpu < best[way].cpu {
            best[way] = next;
        }
    }
    Ok(best)
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// A row that compares `ours` with `theirs`, whose ratio may be at most `target`.
fn row(measure: &str, ours: f64, beside: &str, theirs: f64, target: f64) {
    let shown =
        |value: f64| if value.fract() == 0.0 { format!("{value}") } else { format!("{value:.2}") };
    let verdict = if ours / theirs <= target { "met" } else { "MISSED" };
    println!(
        "| {measure} | {} | {beside} | {} | {:.2} | {target}: {verdict} |",
        shown(ours),
        shown(theirs),
        ours / theirs
    );
}

const COLUMNS: [&str; 6] = ["Measure", "cudabind", "Beside", "Theirs", "Ratio", "Target"];
