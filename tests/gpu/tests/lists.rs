//! The lists of NVML queries hold every safe read-only wrapper of 13.5, and nothing else.

use std::collections::BTreeSet;

const REPORT: &str = include_str!("../../../headers-config/reports/nvml-wrappers.txt");
const LISTS: [&str; 2] = [
    include_str!("../src/bin/nvml_queries/of_13_0.rs"),
    include_str!("../src/bin/nvml_queries/of_13_5.rs"),
];

fn is_query(name: &str) -> bool {
    let words: Vec<_> = name.split('_').collect();
    ["get", "query", "is", "wait", "validate", "same", "string"]
        .iter()
        .any(|word| words.contains(word))
        || name == "device_read_prm_counters"
}

fn holds_for_13_5(releases: &str) -> bool {
    let number = |text: &str| {
        let (major, minor) = text.split_once('.')?;
        Some((major.parse::<u8>().ok()?, minor.parse::<u8>().ok()?))
    };
    releases.split(',').any(|run| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        number(first) <= Some((13, 5)) && number(last).is_none_or(|last| last >= (13, 5))
    })
}

#[test]
fn every_query_is_safe_and_listed_and_no_setter_is() {
    let mut queries = BTreeSet::new();
    for line in REPORT.lines().filter(|line| !line.starts_with('#')) {
        if let [_, releases, name, safety, ..] =
            line.split(" |").map(str::trim).collect::<Vec<_>>()[..]
            && holds_for_13_5(releases)
            && is_query(name)
        {
            assert_eq!(safety, "safe", "{name}");
            queries.insert(name);
        }
    }
    let lines = LISTS.iter().flat_map(|list| list.split_once("queries! {").unwrap().1.lines());
    let listed: BTreeSet<_> =
        lines.filter_map(|line| Some(line.split_once('(')?.0.trim())).collect();
    assert_eq!(listed, queries);
    assert!(listed.len() > 300);
}
