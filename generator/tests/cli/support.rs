//! Running the command, and looking at what it left.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// Text by path, with `/`.
pub type Files = BTreeMap<String, String>;

pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// The command in `root`, with `arguments` split at spaces.
pub fn cudabind(root: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cudabind"));
    command.current_dir(root).args(arguments.split(' '));
    command
}

/// What a run printed: stdout, then stderr.
pub fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub trait Run {
    /// Asserts success, and gives stdout.
    fn succeeds(&mut self) -> String;
    /// Asserts success, and gives all that it said.
    fn says(&mut self) -> String;
    /// Asserts an orderly failure that says all of `parts`, and gives all that it said.
    fn fails(&mut self, parts: &[&str]) -> String;
}

impl Run for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let output = self.output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn says(&mut self) -> String {
        let output = self.output().unwrap();
        assert!(output.status.success(), "{}", said(&output));
        said(&output)
    }

    #[track_caller]
    fn fails(&mut self, parts: &[&str]) -> String {
        let output = self.output().unwrap();
        let said = said(&output);
        assert_eq!(output.status.code(), Some(1), "{said}");
        assert!(said.lines().any(|line| line.starts_with("error: ")), "{said}");
        assert!(!said.contains("error: error") && !said.contains("panicked"), "{said}");
        assert_says(&said, parts);
        said
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Every file below `root`.
pub fn files(root: &Path) -> Files {
    let (mut files, mut pending) = (Files::new(), vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        for entry in fs::read_dir(root.join(&prefix)).unwrap().map(Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().display());
            if entry.path().is_dir() {
                pending.push(name + "/");
            } else {
                files.insert(name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    files
}

pub fn put(root: &Path, name: &str, contents: impl AsRef<[u8]>) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// `text` with its first `from`, which must be there, replaced.
#[track_caller]
pub fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "there is no {from:?} to replace");
    text.replacen(from, to, 1)
}

/// Names the files that differ, since their text can be megabytes.
#[track_caller]
pub fn assert_same(found: &Files, expected: &Files) {
    let mut names: Vec<_> = found.keys().chain(expected.keys()).collect();
    names.retain(|name| found.get(*name) != expected.get(*name));
    assert!(names.is_empty(), "these differ: {names:?}");
}
