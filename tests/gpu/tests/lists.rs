//! The lists of NVML queries hold every safe read-only wrapper of 13.5, and nothing else.

use std::collections::BTreeSet;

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

#[test]
fn every_query_is_safe_and_listed_and_no_setter_is() {
    let nvml = cudabind_tests_support::plan().iter().find(|it| it.name == "nvml").unwrap();
    let mut queries = BTreeSet::new();
    for wrapper in nvml.wrappers.iter().filter(|it| it.releases.iter().any(|it| it == "13.5")) {
        if is_query(&wrapper.name) && !wrapper.name.ends_with("_into") {
            assert!(wrapper.is_safe, "{}", wrapper.name);
            queries.insert(wrapper.name.as_str());
        }
    }
    let lines = LISTS.iter().flat_map(|list| list.split_once("queries! {").unwrap().1.lines());
    let listed: BTreeSet<_> =
        lines.filter_map(|line| Some(line.split_once('(')?.0.trim())).collect();
    assert_eq!(listed, queries);
    assert!(listed.len() > 300);
}
