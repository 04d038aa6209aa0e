//! The guard on a small crate: each kind of break fails, and additions pass.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const RELEASED: &str = "
pub fn removed() {}
pub fn parameter(count: u32) {}
pub fn result() -> u32 { 0 }
pub fn safe() {}
pub fn gated() {}
pub fn concealed() {}
#[doc(hidden)] pub fn hidden(count: u8) {}
#[derive(Clone)] pub struct Cloned;
pub struct Sent(Box<u8>);
pub struct Local(std::rc::Rc<u16>);
pub struct Built { pub first: u8 }
pub struct Generic<T>(T);
impl<T> Generic<T> { pub fn kept(&self) {} pub fn bounded(&self) {} }
pub enum Closed { One }
#[non_exhaustive] pub enum Open { Only }
pub trait Implemented { fn needed(&self); }
";

struct Toy(TempDir);

impl Toy {
    fn recorded() -> Self {
        let toy = Self(tempfile::tempdir().unwrap());
        fs::create_dir(toy.0.path().join("src")).unwrap();
        let package = "[package]\nname = \"toy\"\nedition = \"2024\"\n";
        toy.put("Cargo.toml", &format!("{package}[features]\nmore = []\n[workspace]\n"));
        toy.edit(&[]);
        toy.guard(&["--record"]).unwrap();
        toy
    }

    fn put(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn record(&self) -> String {
        fs::read_to_string(self.0.path().join("toy.txt")).unwrap()
    }

    /// Makes the source the released one with these replacements.
    fn edit(&self, edits: &[(&str, &str)]) {
        let replace = |text: String, (from, to): &(&str, &str)| {
            assert_eq!(text.matches(from).count(), 1, "{from}");
            text.replace(from, to)
        };
        self.put("src/lib.rs", &edits.iter().fold(RELEASED.to_owned(), replace));
    }

    /// The error is what a failing run said.
    fn guard(&self, arguments: &[&str]) -> Result<(), String> {
        let mut guard = Command::new(env!("CARGO_BIN_EXE_api-guard"));
        guard.current_dir(self.0.path()).env("CARGO_TARGET_DIR", self.0.path().join("target"));
        let output = guard.args([".", "toy"]).args(arguments).output().unwrap();
        if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8(output.stderr).unwrap())
        }
    }
}

#[test]
fn each_kind_of_break_is_named() {
    let toy = Toy::recorded();
    let breaks = [
        ("pub fn removed() {}", "", "toy::removed()"),
        ("count: u32", "count: u64", "toy::parameter(u32)"),
        ("-> u32", "-> u64", "toy::result() -> u32"),
        ("fn safe", "unsafe fn safe", "toy::safe()"),
        ("pub fn gated", "#[cfg(feature = \"more\")] pub fn gated", "toy::gated()"),
        ("pub fn concealed", "#[doc(hidden)] pub fn concealed", "toy::concealed()"),
        ("#[derive(Clone)]", "", "Clone for toy::Cloned"),
        ("Box<u8>", "std::rc::Rc<u8>", "Send for toy::Sent"),
        ("first: u8", "first: u8, pub second: u8", "the fields of toy::Built"),
        ("pub fn bounded", "} impl<T: Copy> Generic<T> { pub fn bounded", "::bounded("),
        ("One", "One, Two", "the variants of toy::Closed"),
        ("fn needed", "fn more(&self); fn needed", "the required items of toy::Implemented"),
    ];
    toy.edit(&breaks.map(|(from, to, _)| (from, to)));
    let (record, said) = (toy.record(), toy.guard(&["--record"]).unwrap_err());
    for (_, _, item) in breaks {
        assert!(said.contains(item), "{item} is not in:\n{said}");
    }
    assert!(!said.contains("kept"), "{said}");
    assert_eq!(toy.record(), record, "recording does not accept a break");
}

#[test]
fn additions_and_changes_that_no_user_sees_pass() {
    let toy = Toy::recorded();
    toy.edit(&[
        ("pub fn safe", "pub fn added() {} #[deprecated] pub fn safe"),
        ("count: u32", "renamed: u32"),
        ("hidden(count: u8)", "other()"),
        ("(Clone)", "(Clone, Debug)"),
        ("std::rc::Rc<u16>", "u16"),
        ("Only", "Only, Another"),
        ("fn needed", "fn provided(&self) {} fn needed"),
    ]);
    toy.guard(&[]).unwrap();
    toy.guard(&["--record"]).unwrap();
    toy.edit(&[]);
    assert!(toy.guard(&[]).unwrap_err().contains("toy::added()"));
}

#[test]
fn a_break_is_accepted_by_deleting_its_line_and_no_other_with_it() {
    let toy = Toy::recorded();
    toy.edit(&[("count: u32", "count: u64"), ("-> u32", "-> u64")]);
    toy.put("toy.txt", &toy.record().replace("pub fn toy::parameter(u32)\n", ""));
    let said = toy.guard(&[]).unwrap_err();
    assert!(said.contains("toy::result") && !said.contains("toy::parameter"), "{said}");
    toy.put("toy.txt", &toy.record().replace("pub fn toy::result() -> u32\n", ""));
    toy.guard(&[]).unwrap();

    toy.put("toy.txt", "");
    assert!(toy.guard(&[]).unwrap_err().contains("restore it"));
}
