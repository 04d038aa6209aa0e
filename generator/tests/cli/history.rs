//! Release day on copies of this workspace, with NVIDIA's real headers.

use cudabind_gen::Project;
use similar::{ChangeTag, TextDiff};

use crate::support::{
    Files, Run, assert_same, assert_says, cudabind, files, put, replaced, said, workspace,
};
use crate::toy::LOCK;

/// The committed files that the generator reads and writes.
fn committed() -> Files {
    let within = |folder: &'static str| {
        let files = files(&workspace().join(folder)).into_iter();
        files.map(move |(name, text)| (format!("{folder}/{name}"), text))
    };
    within("headers-config").chain(within("crates")).collect()
}

#[test]
fn adding_13_5_again_gives_the_committed_tree() {
    let (folder, committed) = (tempfile::tempdir().unwrap(), committed());
    let root = &folder.path().join("project");
    let is_input = |name: &str| {
        name.starts_with("crates/core/")
            || name.starts_with("crates/sim/")
            || name.starts_with("headers-config/docs/")
            || name.starts_with("headers-config/wheels/")
            || name.starts_with("headers-config/by-hand/")
            || name.starts_with("headers") && name.ends_with(".toml")
    };
    committed
        .iter()
        .filter(|(name, _)| is_input(name))
        .for_each(|(name, text)| put(root, name, text));
    let tables =
        committed[LOCK].split("\n\n").filter(|table| !table.starts_with("[releases.\"13.5\"]"));
    put(root, LOCK, tables.collect::<Vec<_>>().join("\n\n"));
    cudabind(root, "regen").succeeds();
    assert!(!files(root)["crates/driver/Cargo.toml"].contains("v13_5"));

    // The update that was the newest on the day.
    put(folder.path(), "constraints.txt", "cuda-toolkit==13.5.1");
    let mut add = cudabind(root, "add-release 13.5 --no-verify");
    let output = add.env("PIP_CONSTRAINT", "../constraints.txt").output().unwrap();
    let said = said(&output);
    if said.contains("pip cannot reach its package index") {
        return eprintln!("SKIPPED: replaying 13.5 needs the package index");
    }
    assert!(output.status.success(), "{said}");
    assert_says(&said, &["13.4", "13.5"]);
    assert_same(&files(root), &committed);
}

#[test]
fn a_release_with_one_new_function_and_enumerator_is_a_small_change() {
    let project = Project::open(workspace()).unwrap();
    let newest = *project.releases().last().unwrap();
    let [major, minor] = [0, 1]
        .map(|index| -> u32 { newest.to_string().split('.').nth(index).unwrap().parse().unwrap() });
    let folder = tempfile::tempdir().unwrap();
    let (root, include) = (&folder.path().join("project"), &folder.path().join("toolkit/include"));
    for (name, mut text) in files(&project.toolkit(newest, false).unwrap().join("include")) {
        if name == "cuda.h" {
            let version =
                |minor: u32| format!("#define CUDA_VERSION {}", major * 1000 + minor * 10);
            text = replaced(&text, &version(minor), &version(minor + 1));
            text = replaced(
                &text,
                "CUDA_ERROR_UNKNOWN  ",
                "CUDA_ERROR_INVENTED = 998, CUDA_ERROR_UNKNOWN ",
            );
            let old = "CUresult CUDAAPI cuDeviceGetCount(";
            text = replaced(
                &text,
                old,
                &format!("CUresult cuDeviceGetInventedCount(int *count);\n{old}"),
            );
        }
        put(include, &name, text);
    }
    let before = committed();
    before.iter().for_each(|(name, text)| put(root, name, text));

    let arguments = format!("add-release {major}.{} --from ../toolkit --no-verify", minor + 1);
    let report = cudabind(root, &arguments).succeeds();
    assert_says(&report, &["cuDeviceGetInventedCount", "CUDA_ERROR_INVENTED"]);
    let after = files(root);
    let names: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changed = |name: &&String| {
        let [old, new] = [&before, &after].map(|files| files.get(*name).map_or("", String::as_str));
        TextDiff::from_lines(old, new)
            .iter_all_changes()
            .filter(|it| it.tag() != ChangeTag::Equal)
            .count()
    };
    let differing = names.iter().filter(|name| before.get(**name) != after.get(**name));
    let counts: Vec<_> = differing.map(|name| (changed(name), name)).collect();
    let lines: usize = counts.iter().map(|(lines, _)| lines).sum();
    println!("{lines} lines added or removed");
    let is_manifest = |name: &&&String| name.starts_with("crates/") && name.ends_with("Cargo.toml");
    let crates = counts.iter().map(|(_, name)| *name).filter(is_manifest).count();
    assert!(crates > 4 && lines < 300 * crates, "{lines} lines: {counts:#?}");
}

#[test]
fn the_page_on_adding_a_library_gives_a_crate() {
    let (folder, committed) = (tempfile::tempdir().unwrap(), committed());
    let root = &folder.path().join("project");
    let is_input = |name: &str| name.starts_with("headers-config/") && !name.contains("/api/");
    let mut inputs: Files = committed.into_iter().filter(|(name, _)| is_input(name)).collect();
    let page = std::fs::read_to_string(workspace().join("docs/adding-a-library.md")).unwrap();
    // A workspace in which someone has followed the page has the library already.
    if !inputs.contains_key("headers-config/nvjpeg2k.toml") {
        for piece in page.replace('\r', "").split("```toml\n# ").skip(1) {
            let (name, text) = piece.split("```").next().unwrap().split_once('\n').unwrap();
            inputs.entry(name.to_owned()).or_default().extend(["\n", text]);
        }
    }
    inputs.iter().for_each(|(name, text)| put(root, name, text));
    let output = cudabind(root, "add-release --only nvjpeg2k --no-verify").output().unwrap();
    let said = said(&output);
    if said.contains("pip cannot reach its package index") {
        return eprintln!("SKIPPED: adding a library needs the package index");
    }
    assert!(output.status.success(), "{said}");
    let report = &files(root)["headers-config/reports/nvjpeg2k-wrappers.txt"];
    assert_says(report, &["stream_create | safe", "decode_image | unsafe"]);
}
