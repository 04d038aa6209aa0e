//! The diff of a made-up library.

use cudabind_gen_analysis::diff::{Compared, Diff, between};
use serde_json::{Value, json};

use crate::hazards::{toy, v};

fn toy_diff(from: u8, to: u8) -> Diff {
    let toy = toy(
        r#"resolved."S|N|wide" = { harmless = "<b>*not bold*" }"#,
        &[
            "struct S int a; define N 1; define GONE 1; fn gone; fn old; fn moved; fn wide int a; fn f S* s",
            "struct S int a, int b; enum E; define N 2; fn fresh; deprecated old; fn moved_v2; \
             map moved moved_v2; fn wide double a; fn f S* s",
        ],
    );
    assert_eq!(toy.problems, "");
    let compared = Compared { file: &toy.file, merged: &toy.merged, hazards: &toy.hazards };
    between([compared], "CUDA", v(from), v(to))
}

fn parsed(diff: &Diff) -> Value {
    serde_json::from_str(&diff.json()).unwrap()
}

#[test]
fn the_json_has_every_kind_of_change() {
    let details = ["size 4 became 8", "`b` added"];
    let hazard = |name, kind, details: &[&str], functions: &[&str]| {
        json!({ "name": name, "kind": kind, "release": "1.1", "details": details,
            "functions": functions, "resolution": "harmless", "reason": "<b>*not bold*" })
    };
    let library = json!({
        "name": "toy", "in_from": true, "in_to": true, "same_file": true,
        "functions": {
            "added": ["fresh"], "removed": ["gone"], "deprecated": ["old"], "undeprecated": [],
            "remapped": [{ "name": "moved", "from": "moved", "to": "moved_v2" }],
            "changed": [{ "name": "wide", "from": "(int a) -> void", "to": "(double a) -> void" }],
        },
        "types": {
            "added": ["E"], "removed": [],
            "changed": [{ "name": "S", "from_size": 4, "to_size": 8, "compatible": false, "details": details }],
        },
        "constants": { "added": [], "removed": ["GONE"], "changed": [{ "name": "N", "from": "1", "to": "2" }] },
        "hazards": [
            hazard("N", "constant", &["`1` became `2`"], &[]),
            hazard("S", "layout", &details, &["f"]),
            hazard("wide", "signature", &["`(int a) -> void` became `(double a) -> void`"], &["wide"]),
        ],
    });
    assert_eq!(
        parsed(&toy_diff(0, 1)),
        json!({ "format": 1, "from": "1.0", "to": "1.1", "libraries": [library] })
    );
}

#[test]
fn it_works_backwards_and_without_a_library() {
    let library = |diff: &Diff| parsed(diff)["libraries"][0].clone();
    let back = library(&toy_diff(1, 0));
    let functions = ["added", "removed", "undeprecated"].map(|key| &back["functions"][key]);
    assert_eq!(json!(functions), json!([["gone"], ["fresh"], ["old"]]));
    assert_eq!(back["types"]["changed"][0]["to_size"], 4);
    assert_eq!(back["hazards"].as_array().unwrap().len(), 3);

    let lacking = toy_diff(7, 1);
    assert_eq!(
        library(&lacking)["functions"]["added"],
        json!(["f", "fresh", "moved", "old", "wide"])
    );
    assert!(lacking.markdown().contains("CUDA 1.7 lacks this library."));
    assert_eq!(parsed(&toy_diff(7, 8))["libraries"], json!([]));
    assert!(toy_diff(1, 1).markdown().ends_with("## toy\n\nNo changes.\n"));
}

#[test]
fn the_markdown_keeps_a_reason_as_text() {
    let text = toy_diff(0, 1).markdown();
    for line in [
        "| toy | +1 -1 | 1 | 1 | 1 | +0 -1, 1 changed | 3 |",
        r"- `harmless`: \<b\>\*not bold\*",
        "- `moved`: `moved` → `moved_v2`",
        "- `S`: size 4 became 8; `b` added",
    ] {
        assert!(text.lines().any(|each| each == line), "{line} is not in\n{text}");
    }
}
