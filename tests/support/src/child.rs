//! Runs a test's body in a fresh process: the same test program, asked for that one test.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus};
use std::sync::LazyLock;
use std::{env, fs, thread};

use tempfile::TempDir;

use crate::{SKIPPED, StandIn, report_skip, skip};

/// Tells a child which of its test's calls to [`isolated`] it is for.
const TURN: &str = "CUDABIND_TEST_TURN";
/// A child's exit code once its body has returned. The harness gives 0 even if it ran no test.
const FINISHED: i32 = 86;
const MEMORY_ERROR: i32 = 87;
/// Names the qemu-user that this program runs under, if any.
const QEMU: &str = "CUDABIND_TEST_QEMU";
/// What a child keeps of the environment: how to report, and what qemu, its files and Windows need.
const INHERITED: [&str; 5] =
    ["RUST_BACKTRACE", "QEMU_LD_PREFIX", "G_SLICE", "CUDABIND_TEST_FILES", "SystemRoot"];

/// A copy of the test program without its symbols, which are a third of valgrind's time to start.
static STRIPPED: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = env::current_exe().expect("the test program has a path");
    let copy = program.with_extension("stripped");
    let done = Command::new("strip").arg(&program).arg("-o").arg(&copy).status();
    assert!(done.expect("binutils has `strip`").success(), "cannot write {}", copy.display());
    copy
});

/// Runs `body` in a fresh process, and fails with its output unless it returns.
///
/// `set_up` runs in this process only. The child has no environment but what `set_up` gives it,
/// and its working directory is a new folder. Call this on the test's own thread, as often as
/// needed. Whatever the test does before the call, the child does again, so keep costly steps
/// inside `set_up`. The child ends through C's `exit` straight after `body`.
#[track_caller]
pub fn isolated(set_up: impl FnOnce(Child) -> Child, body: impl FnOnce()) {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
    let turn = CALLS.replace(CALLS.get() + 1).to_string();
    match env::var_os(TURN) {
        None => set_up(Child::new()).run(&turn),
        Some(wanted) if wanted == *turn => {
            body();
            process::exit(FINISHED);
        }
        Some(_) => {}
    }
}

/// The process that [`isolated`] is about to start.
pub struct Child {
    folder: TempDir,
    variables: BTreeMap<String, OsString>,
    program: PathBuf,
    /// The valgrind that it runs under.
    valgrind: Option<PathBuf>,
    expected: Vec<String>,
}

impl Child {
    fn new() -> Self {
        let folder = tempfile::tempdir().expect("the temporary folder is writable");
        let program = env::current_exe().expect("the test program has a path");
        Self { folder, variables: BTreeMap::new(), program, valgrind: None, expected: Vec::new() }
    }

    /// The child's working directory, which is removed afterwards.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Sets an environment variable to the absolute path of `relative` in [`Child::folder`].
    pub fn env_path(self, name: &str, relative: &str) -> Self {
        let path = self.folder().join(relative);
        self.env(name, path)
    }

    /// Builds a stand-in, and names it in its library's `CUDABIND_*_LIBRARY`.
    pub fn stand_in(self, stand_in: &StandIn) -> Self {
        self.env(stand_in.library.variable(), stand_in.build())
    }

    /// Writes a file at `relative` in [`Child::folder`], with the folders that lead to it.
    pub fn write(self, relative: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.folder().join(relative);
        fs::create_dir_all(path.parent().unwrap_or(self.folder()))
            .and_then(|()| fs::write(&path, contents))
            .unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
        self
    }

    /// Copies `file` to `relative` in [`Child::folder`].
    pub fn copy(self, relative: &str, file: impl AsRef<Path>) -> Self {
        let file = file.as_ref();
        let contents = fs::read(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.write(relative, contents)
    }

    /// Starts a copy of the test program that is at `relative` in [`Child::folder`].
    pub fn program_at(self, relative: &str) -> Self {
        let (original, program) = (self.program.clone(), self.folder().join(relative));
        let child = self.write(relative, "");
        fs::copy(original, &program).expect("the test program can be copied");
        Self { program, ..child }
    }

    /// Runs under valgrind, so that a bad access or a definite leak fails the test. Without
    /// valgrind the body still runs, and the memory check is reported as skipped. Under qemu there
    /// can be no such check, which `cargo xtask aarch64` says once for all tests.
    ///
    /// valgrind takes a second or more to start: give one body many cases.
    pub fn valgrind(self) -> Self {
        if env::var_os(QEMU).is_some() {
            return self;
        }
        let valgrind = on_path("valgrind");
        if valgrind.is_none() {
            skip("its memory was not checked, because valgrind is not installed");
        }
        Self { valgrind, ..self }
    }

    /// Requires the child to print `text`, which it may do while it exits.
    pub fn prints(mut self, text: &str) -> Self {
        self.expected.push(text.to_owned());
        self
    }

    #[track_caller]
    fn run(self, turn: &str) {
        let is_stripped = self.valgrind.is_some() && !self.program.starts_with(self.folder());
        let (status, mut output) =
            self.start(if is_stripped { &STRIPPED } else { &self.program }, turn);
        if is_stripped && status.code() != Some(FINISHED) {
            output += "\nAgain, with the names of functions:\n";
            output += &self.start(&self.program, turn).1;
        }
        // Indented, so that nothing takes the child's report for that of this test program.
        let shown = output.replace('\n', "\n    ");
        match status.code() {
            Some(FINISHED) => {}
            Some(MEMORY_ERROR) => panic!("valgrind found errors in child {turn}:\n{shown}"),
            _ => panic!("child {turn} did not finish its body ({status}):\n{shown}"),
        }
        for text in &self.expected {
            assert!(output.contains(text), "child {turn} did not print {text:?}:\n{shown}");
        }
        output.lines().filter_map(|line| line.strip_prefix(SKIPPED)).for_each(report_skip);
    }

    /// Runs the current test in `program`, and gives how it ended and all that it printed.
    fn start(&self, program: &Path, turn: &str) -> (ExitStatus, String) {
        let thread = thread::current();
        let test = thread.name().expect("`isolated` is called on the test's own thread");
        let done = self
            .command(program)
            .args([test, "--exact", "--include-ignored", "--nocapture", "--test-threads=1"])
            .envs(INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .env(TURN, turn)
            .current_dir(self.folder())
            .output()
            .expect("the test program starts again");
        (done.status, String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned())
    }

    /// The command that starts `program` with just the child's variables.
    fn command(&self, program: &Path) -> Command {
        let Some(qemu) = env::var_os(QEMU) else {
            let mut command = self.native_command(program);
            command.env_clear().envs(&self.variables);
            return command;
        };
        // As options they reach the program alone. The host's loader would obey `LD_PRELOAD` too.
        let mut command = Command::new(qemu);
        for (name, value) in &self.variables {
            assert!(!value.as_encoded_bytes().contains(&b','), "qemu splits {name} at its comma");
            let mut setting = OsString::from(format!("{name}="));
            setting.push(value);
            command.arg("-E").arg(setting);
        }
        command.env_clear().arg(program);
        command
    }

    fn native_command(&self, program: &Path) -> Command {
        let Some(valgrind) = &self.valgrind else { return Command::new(program) };
        let mut command = Command::new(valgrind);
        command
            .args(["--quiet", "--leak-check=full", "--read-inline-info=no", "--vgdb=no"])
            .args(["--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"])
            .arg(format!("--error-exitcode={MEMORY_ERROR}"))
            .arg(program);
        command
    }
}

/// The command that runs `program`, which is built for the same target as the running test.
pub fn command_for_target(program: impl AsRef<OsStr>) -> Command {
    let Some(qemu) = env::var_os(QEMU) else { return Command::new(program) };
    let mut command = Command::new(qemu);
    command.arg(program);
    command
}

/// The child has no `PATH` to search.
pub(crate) fn on_path(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}
