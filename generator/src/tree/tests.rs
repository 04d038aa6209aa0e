//! Comparing and writing small trees.

use super::*;

fn sample() -> Output {
    let files = [("top.txt", "top\n"), ("own/a.rs", "one\ntwo\n"), ("own/deep/b.rs", "b\n")];
    Output {
        files: files.into_iter().map(|(path, text)| (path.into(), text.into())).collect(),
        owned: vec!["own".into(), "own/deep".into(), "gone/".into()],
    }
}

fn written() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    assert_eq!(write(root.path(), &sample()).unwrap().created, 3);
    root
}

fn put(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn headlines(root: &Path) -> Vec<String> {
    let differences = compare(root, &sample()).unwrap();
    differences.iter().map(|one| one.to_string().lines().next().unwrap().to_owned()).collect()
}

#[test]
fn equal_files_are_left_alone_whatever_their_line_endings() {
    let root = written();
    put(root.path(), "own/a.rs", "one\r\ntwo\r\n");
    assert_eq!(compare(root.path(), &sample()).unwrap(), []);
    assert_eq!(write(root.path(), &sample()).unwrap().to_string(), "3 files, all up to date");
    assert_eq!(fs::read(root.path().join("own/a.rs")).unwrap(), b"one\r\ntwo\r\n");
}

#[test]
fn each_kind_of_difference_is_found_and_mended() {
    let root = written();
    let root = root.path();
    put(root, "own/a.rs", "one\nedited\n");
    fs::remove_file(root.join("top.txt")).unwrap();
    for path in ["own/deep/x/y.rs", "gone/z.rs", ".cudabind-staging/0", "mine.txt"] {
        put(root, path, "");
    }
    let expected = [
        "changed: own/a.rs",
        "missing: top.txt",
        "stray: .cudabind-staging/0",
        "stray: gone/z.rs",
        "stray: own/deep/x/y.rs",
    ];
    assert_eq!(headlines(root), expected);
    assert!(compare(root, &sample()).unwrap()[0].to_string().contains("-edited\n+two"));
    let summary = write(root, &sample()).unwrap();
    assert_eq!(summary, Summary { created: 1, changed: 1, removed: 2, unchanged: 1 });
    assert_eq!(compare(root, &sample()).unwrap(), []);
    assert!(["gone", "own/deep/x", STAGING].iter().all(|path| !root.join(path).exists()));
    assert!(root.join("mine.txt").exists());
}

#[test]
fn a_diff_is_bounded() {
    let shown = Difference::changed("a", &"old\n".repeat(5000), "new\n").to_string();
    assert!(shown.lines().count() < 50 && shown.ends_with("more lines"), "{shown}");
}

#[test]
fn files_and_folders_swap_only_where_they_are_owned() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    for path in ["own/a.rs/inner", "own/deep", "top.txt/mine"] {
        put(root, path, "");
    }
    assert!(write(root, &sample()).unwrap_err().to_string().contains("move it away"));
    assert!(root.join("own/deep").is_file(), "a refused run changes nothing");
    fs::remove_dir_all(root.join("top.txt")).unwrap();
    write(root, &sample()).unwrap();
    assert_eq!(compare(root, &sample()).unwrap(), []);
}

#[test]
fn paths_stay_inside_the_tree() {
    let outer = tempfile::tempdir().unwrap();
    let absolute = outer.path().join("x").display().to_string();
    for path in ["../x", "a/../../x", "", &absolute] {
        let output = Output { files: [(path.into(), String::new())].into(), owned: vec![] };
        let error = write(&outer.path().join("root"), &output).unwrap_err();
        assert!(error.to_string().contains("inside the tree"), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn symlinks_are_never_followed() {
    use std::os::unix::fs::symlink;
    let (root, outside) = (written(), tempfile::tempdir().unwrap());
    let (root, outside) = (root.path(), outside.path());
    put(outside, "precious", "kept");
    fs::remove_file(root.join("own/a.rs")).unwrap();
    symlink(outside.join("precious"), root.join("own/a.rs")).unwrap();
    symlink(outside, root.join("own/link")).unwrap();
    symlink(outside, root.join(STAGING)).unwrap();
    write(root, &sample()).unwrap();
    assert_eq!(compare(root, &sample()).unwrap(), []);

    fs::remove_dir_all(root.join("own")).unwrap();
    symlink(outside, root.join("own")).unwrap();
    assert!(write(root, &sample()).unwrap_err().to_string().contains("symlink"));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 1);
    assert_eq!(fs::read(outside.join("precious")).unwrap(), b"kept");
}

#[test]
fn the_lock_admits_one_at_a_time() {
    let (root, cache) = (written(), tempfile::tempdir().unwrap());
    let cache = Cache::at(cache.path()).unwrap();
    let counter = root.path().join("counter");
    fs::write(&counter, "").unwrap();
    std::thread::scope(|scope| {
        for spelling in [".", "own/..", ".", "own/deep/../.."] {
            let (root, cache, counter) = (root.path().join(spelling), &cache, &counter);
            scope.spawn(move || {
                for _ in 0..25 {
                    let _guard = lock(&root, cache).unwrap();
                    let seen = fs::read_to_string(counter).unwrap();
                    std::thread::yield_now();
                    fs::write(counter, seen + "x").unwrap();
                }
            });
        }
    });
    assert_eq!(fs::read(&counter).unwrap().len(), 100);
}
