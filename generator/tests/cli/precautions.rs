//! A precaution must fit what it names, is part of the vouch, and shows in the docs.

use crate::support::{Run, assert_says};
use crate::toy::{POLICY, Toy, header};

const TABLE: &str = "toyResult toyPick(int index, float scale);";

fn toy(more: &str) -> Toy {
    let toy = Toy::new();
    toy.append(POLICY, &format!("\n{more}\n"));
    toy
}

#[test]
fn one_that_does_not_fit_names_the_cause() {
    for (entry, cause) in [
        ("[precautions]\npick.below.row = 4", "it has no parameter `row`"),
        ("[precautions]\npick.below.scale = 4", "`scale` is no number that the caller gives"),
        ("[precautions]\npick.overruns.index = 64", "`overruns` is for a `buffer` of bytes"),
        (
            "[precautions]\npick.fails_by = \"index\"",
            "`fails_by` is for an output that is a status",
        ),
        ("[precautions]\npeck.below.index = 4", "`peck` matches nothing"),
        ("[locks.table]\nexclusive = [\"toyPeck\"]", "`toyPeck` matches nothing"),
        ("[exit]\nspares = [\"toyPeck\"]", "`toyPeck` matches nothing"),
        (
            "[exit]\nstays_open = true\nspares = [\"toyPick\"]",
            "does not close a library that stays open",
        ),
    ] {
        toy(entry).add("1.0", &header(TABLE)).fails(&[cause]);
    }
}

#[test]
fn taking_one_away_voids_the_vouch() {
    let toy = toy("[locks.table]\nexclusive = [\"toyPick\"]\n[notes]\npick = \"It is slow.\"\n\
        [vouched]\ntoyPick = \"index, scale; locks(table); below(index)\"\n[precautions]\npick.below.index = 4");
    toy.add("1.0", &header(TABLE)).succeeds();
    let source = toy.read("crates/toy/src/generated/wrappers/since_1_0/toy.rs");
    assert_says(
        &source,
        &["holds the process's `table` lock", "outside `0..4`", "It is slow.", "pub fn pick("],
    );

    toy.edit(POLICY, "pick.below.index = 4", "");
    toy.add("1.0", &header(TABLE)).fails(&["`toyPick` does not have these roles"]);
}
