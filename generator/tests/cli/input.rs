//! Policies and locks as people save and mistype them.

use std::fs;

use crate::support::{Run, assert_same, put};
use crate::toy::{LOCK, POLICY, Toy, header};

#[test]
fn a_windows_checkout_gives_the_same_result() {
    let toy = Toy::generated();
    let mut original = toy.files();
    for (name, text) in &original {
        let bom = if name.ends_with(".toml") && name.starts_with("headers") || name == LOCK {
            "\u{feff}"
        } else {
            ""
        };
        put(&toy.root, name, format!("{bom}{}", text.replace('\n', "\r\n")));
    }
    let converted = toy.files();
    toy.run("regen --check --reparse").succeeds();
    toy.run("regen").succeeds();
    assert_same(&toy.files(), &converted);

    fs::remove_dir_all(toy.root.join("crates")).unwrap();
    toy.add("1.0", &header("").replace('\n', "\r\n")).succeeds();
    let mut again = toy.files();
    for files in [&mut original, &mut again] {
        files.retain(|name, _| name.starts_with("crates/"));
    }
    assert_same(&again, &original);
    assert_eq!(toy.read(LOCK), converted[LOCK].trim_start_matches('\u{feff}').replace('\r', ""));
}

#[test]
fn a_policy_is_found_whatever_the_case_of_its_extension_and_hidden_files_are_not() {
    let toy = Toy::generated();
    fs::rename(toy.root.join(POLICY), toy.root.join("headers-config/toy.TOML")).unwrap();
    put(&toy.root, "headers-config/._toy.toml", "not a policy");
    toy.run("regen --check").succeeds();
}

#[test]
fn a_mistake_is_shown_with_its_line_and_a_suggestion() {
    let toy = Toy::generated();
    let good = toy.read(POLICY);
    for (from, to, place, suggestion) in [
        ("prefix =", "prefx =", "toy.toml:5:1", "`prefix`"),
        ("[\"toy\"]", "[\"tyo\"]", "toy.toml:9:15", "`toy`"),
        ("[status]", "[raw.skip]\nTOY_LIMT = \"unused\"\n[status]", "toy.toml:18:1", "`TOY_LIMIT`"),
    ] {
        toy.edit(POLICY, from, to);
        let before = toy.files();
        let text = to.lines().rev().find(|line| *line != "[status]").unwrap();
        toy.run("regen").fails(&[place, text, "^^^", &format!("did you mean {suggestion}?")]);
        assert_same(&toy.files(), &before);
        put(&toy.root, POLICY, &good);
    }
}

#[test]
fn oversized_and_deeply_nested_files_are_refused_at_a_stated_limit() {
    let toy = Toy::generated();
    let nested = format!("x = {}{}\n", "[".repeat(100_000), "]".repeat(100_000));
    let dotted = format!("[{}a]\n", "a.".repeat(100_000));
    for name in [POLICY, LOCK, "headers-config/sources.toml"] {
        let good = toy.read(name);
        for (more, limit) in [
            (&"# padding\n".repeat(200_000), "1 MiB"),
            (&nested, "32 levels"),
            (&dotted, "32 levels"),
        ] {
            toy.append(name, more);
            let file = name.rsplit('/').next().unwrap();
            let said = toy.run("regen").fails(&[file, &format!("limit of {limit}")]);
            assert!(said.len() < 4000, "{} bytes of diagnostics", said.len());
            put(&toy.root, name, &good);
        }
    }
}
