//! Runs cases in processes of their own, many at once, and reports.

use std::fs::{self, File};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::steps;

/// The exit status of a program that cannot run here, as `run.sh` knows it.
pub const SKIPPED: u8 = 77;

/// glibc then fills freed memory at once, so that a library's use of it does not go unnoticed.
const MALLOC_TUNABLES: &str = "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165";

/// How to run cases.
pub struct Runner {
    /// How many run at once.
    pub jobs: usize,
    /// When one counts as hung.
    pub limit: Duration,
    /// Whether to print the output of those that pass.
    pub is_verbose: bool,
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Passed,
    Skipped,
    Failed(String),
}

impl Runner {
    /// Runs `command` for each name, and prints each verdict as it comes.
    pub fn run(&self, names: &[&str], command: impl Fn(&str) -> Command + Sync) -> ExitCode {
        let (start, waiting, done) =
            (Instant::now(), Mutex::new(names.iter()), Mutex::new(Vec::new()));
        let next = || waiting.lock().expect("no worker panics").next();
        let work = || {
            while let Some(name) = next() {
                let start = Instant::now();
                let (verdict, output) = self.run_one(command(name)).unwrap_or_else(|error| {
                    (Verdict::Failed(format!("cannot run it: {error}")), String::new())
                });
                self.print(name, &verdict, &output, start.elapsed());
                done.lock().expect("no worker panics").push((name, verdict));
            }
        };
        thread::scope(|scope| {
            (0..self.jobs.min(names.len())).for_each(|_| drop(scope.spawn(work)))
        });

        let mut done = done.into_inner().expect("no worker panics");
        done.sort_by_key(|(name, _)| **name);
        println!();
        for (name, verdict) in &done {
            if let Verdict::Failed(how) = verdict {
                println!("FAILED {name}: {how}");
            }
        }
        let count = |wanted| done.iter().filter(|(_, verdict)| *verdict == wanted).count();
        let (passed, skipped) = (count(Verdict::Passed), count(Verdict::Skipped));
        let (failed, seconds) = (done.len() - passed - skipped, start.elapsed().as_secs());
        println!("{passed} cases passed, {failed} failed, {skipped} skipped, in {seconds} s");
        match (passed, failed) {
            (0, 0) => SKIPPED.into(),
            (_, 0) => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        }
    }

    /// Gives the verdict and the output, which for a failure ends with the calls that were under way.
    fn run_one(&self, mut command: Command) -> io::Result<(Verdict, String)> {
        let folder = tempfile::tempdir()?;
        let (output, steps) = (folder.path().join("output"), folder.path().join("steps"));
        let file = File::create(&output)?;
        command.current_dir(&folder).stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let mut child =
            command.env("GLIBC_TUNABLES", MALLOC_TUNABLES).env(steps::VARIABLE, &steps).spawn()?;
        let start = Instant::now();
        let verdict = loop {
            match child.try_wait()? {
                Some(status) if status.success() => break Verdict::Passed,
                Some(status) if status.code() == Some(SKIPPED.into()) => break Verdict::Skipped,
                Some(status) => break Verdict::Failed(status.to_string()),
                None if start.elapsed() > self.limit => {
                    child.kill()?;
                    child.wait()?;
                    break Verdict::Failed("hung".to_owned());
                }
                None => thread::sleep(Duration::from_millis(10)),
            }
        };
        let mut output = String::from_utf8_lossy(&fs::read(output)?).into_owned();
        if let Verdict::Failed(_) = verdict {
            output.extend(steps::read(&steps).iter().map(|step| format!("last step: {step}\n")));
        }
        Ok((verdict, output))
    }

    fn print(&self, name: &str, verdict: &Verdict, output: &str, time: Duration) {
        let word = match verdict {
            Verdict::Passed if !self.is_verbose => return,
            Verdict::Passed => "ok".to_owned(),
            Verdict::Skipped => "skipped".to_owned(),
            Verdict::Failed(how) => format!("FAILED, {how}"),
        };
        let lines: String = output.lines().map(|line| format!("\n    {line}")).collect();
        println!("{name} ... {word} ({:.1} s){lines}", time.as_secs_f32());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn run(script: &str, limit: Duration) -> (Verdict, String) {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        Runner { jobs: 1, limit, is_verbose: false }.run_one(command).unwrap()
    }

    #[test]
    fn a_crash_and_a_hang_fail_and_a_skip_does_not() {
        let long = Duration::from_secs(60);
        assert_eq!(run("echo seen", long), (Verdict::Passed, "seen\n".to_owned()));
        assert_eq!(run("exit 77", long).0, Verdict::Skipped);
        assert_eq!(
            run("exec sleep 60", Duration::from_millis(50)).0,
            Verdict::Failed("hung".to_owned())
        );
        let (verdict, output) =
            run(&format!("echo a call > ${}; kill -SEGV $$", steps::VARIABLE), long);
        assert!(matches!(&verdict, Verdict::Failed(how) if how.contains("SIGSEGV")), "{verdict:?}");
        assert_eq!(output, "last step: a call\n");
    }
}
