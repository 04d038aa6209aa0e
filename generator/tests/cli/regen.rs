//! `regen` and `regen --check`.

use std::fs;

use crate::support::{Run, assert_same, cudabind, put, said};
use crate::toy::{RECORD, Toy};

#[test]
fn a_second_run_changes_nothing() {
    let toy = Toy::generated();
    let stamps = || -> Vec<_> {
        let stamp = |name| toy.root.join(name).metadata().unwrap().modified().unwrap();
        toy.files().into_keys().map(stamp).collect()
    };
    let (before, stamped) = (toy.files(), stamps());
    for arguments in ["regen", "regen --reparse", "regen --check"] {
        toy.run(arguments).succeeds();
    }
    assert_same(&toy.files(), &before);
    assert_eq!(stamps(), stamped);
}

#[test]
fn check_names_edited_missing_and_stray_files_and_writes_nothing() {
    let toy = Toy::generated();
    let whole = toy.files();
    toy.append("crates/toy/src/lib.rs", "// by hand\n");
    toy.append("crates/core/src/lib.rs", "// by hand\n");
    fs::remove_file(toy.root.join("crates/toy/README.md")).unwrap();
    put(&toy.root, "crates/toy/src/generated/left/over.rs", &whole["crates/toy/src/lib.rs"]);
    let damaged = toy.files();
    toy.run("regen --check").fails(&[
        "changed: crates/toy/src/lib.rs",
        "changed: crates/core/src/lib.rs",
        "\n-// by hand",
        "missing: crates/toy/README.md",
        "stray: crates/toy/src/generated/left/over.rs",
    ]);
    assert_same(&toy.files(), &damaged);
    toy.run("regen").succeeds();
    assert_same(&toy.files(), &whole);

    fs::remove_file(toy.root.join(RECORD)).unwrap();
    toy.run("regen --check").fails(&[&format!("missing: {RECORD}"), "restore it"]);
}

#[test]
fn the_environment_does_not_reach_the_parser() {
    let toy = Toy::generated();
    let mut check = toy.run("regen --check --reparse");
    check.env("TARGET", "x86_64-pc-windows-msvc");
    for name in ["BINDGEN_EXTRA_CLANG_ARGS", "BINDGEN_EXTRA_CLANG_ARGS_x86_64_pc_windows_msvc"] {
        check.env(name, "-Dwidth=breadth");
    }
    check.succeeds();
}

#[test]
fn a_closed_pipe_is_no_crash() {
    let toy = Toy::generated();
    toy.append("crates/toy/src/lib.rs", "// by hand\n");
    for (arguments, status) in
        [("regen --check", 1), ("diff 1.0 1.0", 0), ("regen", 0), ("--help", 0)]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = toy.run(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn the_projects_own_manifest_and_core_are_left_alone() {
    let toy = Toy::new();
    let own = [("Cargo.toml", "# mine\n"), ("crates/core/Cargo.toml", "# mine too\n")];
    own.iter().for_each(|(name, text)| put(&toy.root, name, text));
    toy.add("1.0", &crate::toy::header("")).succeeds();
    own.iter().for_each(|(name, text)| assert_eq!(toy.read(name), *text));
    assert!(!toy.root.join("crates/core/src").exists());
}

#[test]
fn a_project_that_is_not_ready_is_told_what_it_lacks() {
    let toy = Toy::new();
    toy.run("regen --root elsewhere").fails(&["headers-config is not a folder", "--root"]);
    toy.run("regen").fails(&["no release", "add-release"]);
    let usage = cudabind(&toy.root, "add-release latest").output().unwrap();
    assert_eq!(usage.status.code(), Some(2));
    assert!(said(&usage).contains("write major.minor"));
}
