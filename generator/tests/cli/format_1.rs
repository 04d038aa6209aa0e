//! What was stored with the first release still works, and moves to the current format.

use std::path::Path;

use tempfile::TempDir;

use crate::support::{Files, Run, assert_same, assert_says, cudabind, files, put, workspace};
use crate::toy::{POLICY, RECORD, Toy};

fn fixture(name: &str) -> Files {
    files(&workspace().join("generator/tests/fixtures").join(name))
}

fn project(stored: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    stored.iter().for_each(|(name, text)| put(folder.path(), name, text));
    folder
}

fn records(root: &Path) -> Files {
    files(&root.join("headers-config/api"))
}

/// The records hold the first release's digest of every signature, so a run that passes has kept them.
#[test]
fn the_released_files_regenerate_and_then_migrate() {
    let stored = fixture("format-1");
    let folder = project(&stored);
    let root = folder.path();
    let said = cudabind(root, "regen").says();
    assert_says(&said, &["is of format 1", "cudabind migrate", "only by a guess"]);
    let now = files(root);
    for (name, text) in stored.iter().filter(|(name, _)| !name.contains("/api/")) {
        assert!(now[name] == *text, "{name} was changed");
    }
    assert_says(&now["headers-config/reports/driver-wrappers.txt"], &["is described as one value"]);
    let before = records(root);
    assert_says(
        &before["driver.txt"],
        &["format = 2", "\ndevice_get_count | 11.8- | safe fn() -> Result<i32>\n"],
    );

    cudabind(root, "migrate").succeeds();
    assert_same(&records(root), &before);
    assert!(!cudabind(root, "regen --check").says().contains("Warning"));
    let runtime = &files(root)["headers-config/runtime.toml"];
    assert!(!runtime.contains("This may end a context") && !runtime.contains("[vouched]"));
}

#[test]
fn todays_policies_keep_every_released_item() {
    let mut stored = files(&workspace().join("headers-config"));
    stored.retain(|name, _| !name.contains('/'));
    let mut stored: Files =
        stored.into_iter().map(|(name, text)| (format!("headers-config/{name}"), text)).collect();
    stored.extend(fixture("format-1").into_iter().filter(|(name, _)| name.contains("/api/")));
    let folder = project(&stored);
    cudabind(folder.path(), "regen").succeeds();

    // The same run does notice a wrapper that is no longer safe.
    let nvrtc = "headers-config/nvrtc.toml";
    let unvouched = stored[nvrtc].lines().filter(|line| !line.starts_with("nvrtcVersion ="));
    stored.insert(nvrtc.to_owned(), unvouched.collect::<Vec<_>>().join("\n"));
    cudabind(project(&stored).path(), "regen").fails(&["--accept nvrtc::version"]);
}

const LIBRARY: &str = r#"
    #include <stdlib.h>
    toyResult toyGetVersion(char *text, unsigned length) { abort(); }
    toyResult toyGetDims(int dims[64]) { for (int i = 0; i < 64; i++) dims[i] = 7 + i; return 0; }
    toyResult toyTune(int *level) { ++*level; return 0; }
"#;

/// A program for the first release, which calls each wrapper as that gave it.
const PROGRAM: &str = r#"
    use cudabind_toy::{Result, v1_0::*};
    fn unused(shapes: &[sys::toyShape], label: &sys::toyLabel) -> Result<f32> {
        add_module(c"text", 4)?;
        create(shapes)?;
        free(16)?;
        set_label(label)?;
        paint(sys::Value(sys::red.0))?;
        find(c"key")?;
        unsafe { reset() }?;
        generate(1)
    }
    fn main() {
        let mut level = 1;
        tune(&mut level).unwrap();
        assert_eq!((get_dims().unwrap(), level), (7, 2));
        assert!(library().version().is_none());
    }
"#;

#[test]
fn old_guesses_are_kept_with_a_warning_and_written_down_by_migration() {
    let (toy, stored) = (Toy::new(), fixture("format-1-toy"));
    let header = &stored["toy.h"];
    put(&toy.root, POLICY, &stored["toy.toml"]);
    put(&toy.root, RECORD, &stored["record.txt"]);
    let warnings = [
        "`toyAdress` matches nothing in any release; did you mean `toyAddress`?",
        "`toyRestart` matches nothing",
        "both match `level` of `toyTune`, and disagree",
        "the loader cannot call `toyGetVersion(",
        "`dims` of `toyGetDims` is `out`, but its type is an array of 64",
        "`buffer` of `toyAddModule` is `str` only by a guess",
        "`out` of `toyGenerate` is `out` only by a guess",
        "`one` of `toyCreate` is `slice(numLevels)` only by a guess",
        "`key` of `toyFind` is `str`, but null is said to be allowed",
        "`toyFind` is safe, but its documentation speaks of undefined behaviour",
    ];
    assert_says(&toy.add("1.0", header).says(), &warnings);
    assert_says(&toy.read(RECORD), &["get_dims | 1.0- | deprecated safe fn() -> Result<i32>"]);
    toy.run_program(&format!("{header}{LIBRARY}"), PROGRAM);

    let before = toy.read(RECORD);
    // Each of these may be a typo, which only the policy's owner can tell.
    let unmigrated = toy.files();
    toy.run("migrate").fails(&[
        "toyAdress",
        "toyRestart",
        "disagree",
        "cannot call",
        "as they were",
    ]);
    assert_same(&toy.files(), &unmigrated);
    for mistake in
        ["addresses = [\"toyAdress\"]", "|toyRestart", "version = { function = \"toyGetVersion\" }"]
    {
        toy.edit(POLICY, mistake, "");
    }
    toy.edit(POLICY, "toyTu*", "toyTurn");
    toy.run("migrate").succeeds();
    assert_eq!(toy.read(RECORD), before);
    let parts = [
        "format = 2 # as it was released",
        "[unread_pointers]\ntoySetLabel",
        "# A comment that migration has to keep.\nnothing_used_afterwards = [",
        "toyCreate = { one = \"slice(numLevels)\" }",
        "[kept_safe]",
        "\"toyFind.key\"",
    ];
    assert_says(&toy.read(POLICY), &parts);
    let migrated = toy.files();
    assert_says(&toy.run("migrate").says(), &["nothing"]);
    assert_same(&toy.files(), &migrated);
}

#[test]
fn each_format_refuses_the_others_sections() {
    let toy = Toy::generated();
    toy.append(POLICY, "[safe]\n");
    toy.run("regen").fails(&["[unread_pointers]"]);
    toy.edit(POLICY, "format = 2", "format = 1");
    toy.append(POLICY, "[vouched]\n");
    toy.run("regen").fails(&["needs format 2", "cudabind migrate"]);
}
