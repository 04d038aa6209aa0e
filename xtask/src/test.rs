//! `test`: runs every test that needs no GPU, and lists those that did not run.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::toolchain::{CROSS_VARIABLE, Toolchain};
use crate::workspace::{Workspace, report_skips, root, say, write};

#[derive(clap::Args)]
pub struct Options {
    /// For `cargo test`, such as a test's name.
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// The test program, and the feature of each package, that only the second of two runs has.
const INTERCEPT: &str = "intercept";
/// The package that switches that feature on, and so is left out of the first run.
const SIMULATOR: &str = "cudabind-sim";
const PYTHON: &str = "CUDABIND_PYTHON";
/// The features that the first run leaves off. Only the generator's build script reads `source-folder`.
const LEFT_OFF: [&str; 3] = [INTERCEPT, "recording", "source-folder"];

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let mut variables = vec![(cudabind_tests_plan::VARIABLE, write_plan(workspace)?)];
    variables.extend(real_python().map(|python| (PYTHON, python)));
    match Toolchain::cross(workspace) {
        Ok(toolchain) => variables.extend(toolchain.bin.map(|bin| (CROSS_VARIABLE, bin))),
        // The tests that need it say that they were skipped.
        Err(error) => say("Warning", format_args!("no toolchain for other targets: {error:#}")),
    }
    let (mut log, mut outcome) = (Log::default(), Ok(()));
    for selection in selections(workspace, &options.arguments) {
        let mut cargo = Toolchain::current().cargo();
        // Always the whole workspace, so that each dependency is compiled once.
        cargo.envs(variables.clone()).args(["test", "--workspace", "--no-fail-fast"]);
        // A third of the time is rustc's, and huge pages for its allocator spare it a tenth of that.
        cargo.env("MALLOC_CONF", "thp:always");
        cargo.args(selection).args(&options.arguments).args(["--", "--show-output"]);
        let status = follow(cargo, &mut log)?;
        if !status.success() {
            outcome = Err(anyhow!("`cargo test` failed ({status})"));
        }
    }

    let Log { passed, failed, skips, .. } = log;
    let skipped = report_skips(&skips);
    let _ = writeln!(io::stdout(), "{passed} passed, {failed} failed, {} skipped", skips.len());
    outcome?;
    ensure!(passed > 0, "no test ran");
    skipped
}

/// The tests start Python hundreds of times, and a version manager's shim would add to each.
fn real_python() -> Option<PathBuf> {
    let mut python = env::var_os(PYTHON).is_none().then(|| Command::new("python3"))?;
    let answer = python.args(["-c", "import sys; print(sys.executable)"]).output().ok()?;
    Some(PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim())).filter(|it| it.is_file())
}

/// The flags of each run of cargo. The `intercept` feature changes how every call is made, so the
/// other tests run without it. If `arguments` choose test programs themselves, one run has them.
fn selections(workspace: &Workspace, arguments: &[OsString]) -> Vec<Vec<String>> {
    let features = workspace.packages.iter().flat_map(|package| {
        let own = package.features.keys().filter(|it| !LEFT_OFF.contains(&it.as_str()));
        own.map(|feature| format!("{}/{feature}", package.name))
    });
    let features = format!("--features={}", Vec::from_iter(features).join(","));
    let usual = vec![features, format!("--exclude={SIMULATOR}")];
    let intercepted = vec![
        format!("--features=cudabind-tests-{INTERCEPT}/{INTERCEPT}"),
        format!("--test={INTERCEPT}"),
    ];
    let arguments = Vec::from_iter(arguments.iter().map(|it| it.to_string_lossy()));
    match arguments.iter().any(|it| it.starts_with('-')) {
        true if arguments.iter().any(|it| it.ends_with(INTERCEPT)) => vec![intercepted],
        true => vec![usual],
        false => vec![usual, intercepted],
    }
}

/// Runs `cargo`, and shows and counts what it prints.
fn follow(mut cargo: Command, log: &mut Log) -> Result<ExitStatus> {
    let (reader, writer) = io::pipe()?;
    cargo.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child = cargo.spawn().context("cannot run cargo")?;
    // The command holds the pipe's writing end, and reading ends only when all have closed it.
    drop(cargo);
    for line in BufReader::new(reader).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        if log.read(&line) {
            // With stdout closed, the exit status still tells.
            let _ = writeln!(io::stdout(), "{line}");
        }
    }
    Ok(child.wait()?)
}

/// Leaves the generator's plan where the build scripts of tests can read it.
pub fn write_plan(workspace: &Workspace) -> Result<PathBuf> {
    let plan = gen_project::plan_as_json(&gen_project::Project::open(root())?.inputs()?)?;
    let path = workspace.target.join("plan.json");
    // A file that is written again would make cargo build those tests again.
    if fs::read_to_string(&path).ok().as_ref() != Some(&plan) {
        write(&path, plan)?;
    }
    Ok(path)
}

/// What the output of `cargo test -- --show-output` has said so far.
#[derive(Default)]
struct Log {
    passed: usize,
    failed: usize,
    /// Ignored tests, and lines with `skipped:`, which a test prints when it cannot run.
    skips: Vec<String>,
    in_successes: bool,
}

impl Log {
    /// Whether `line` is worth showing. What passing tests print is only searched for skips.
    fn read(&mut self, line: &str) -> bool {
        let line = line.trim_end();
        if let Some(result) = line.strip_prefix("test result: ") {
            let count = |word: &str| -> Option<usize> {
                result.split_once(word)?.0.rsplit(' ').next()?.parse().ok()
            };
            self.passed += count(" passed").unwrap_or(0);
            self.failed += count(" failed").unwrap_or(0);
            self.in_successes = false;
        } else if let "successes:" | "failures:" = line {
            self.in_successes = line == "successes:";
        } else if let Some(start) = line.to_ascii_lowercase().find("skipped:") {
            self.skips.push(line[start + "skipped:".len()..].trim().to_owned());
        } else if let Some(test) =
            line.strip_prefix("test ").filter(|_| line.contains("... ignored"))
        {
            self.skips.push(test.to_owned());
        }
        !self.in_successes
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_log_is_counted_and_only_failures_keep_their_output() {
        let text = "test a ... ignored, slow\nsuccesses:\nnoise\nSKIPPED: b needs valgrind\n\
            failures:\nwhy\ntest result: FAILED. 12 passed; 1 failed; 1 ignored\n\
            successes:\ntest result: ok. 3 passed; 0 failed; 0 ignored";
        let mut log = super::Log::default();
        let shown: Vec<_> = text.lines().filter(|line| log.read(line)).collect();
        assert_eq!((log.passed, log.failed), (15, 1));
        assert_eq!(log.skips, ["a ... ignored, slow", "b needs valgrind"]);
        assert!(shown.contains(&"why") && !shown.contains(&"noise"));
    }
}
