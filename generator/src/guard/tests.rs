//! Records of a few invented items.

use super::*;

fn promises(items: &[(&str, u64, &str)]) -> Vec<Promise> {
    let promise = |&(name, digest, releases): &(&str, u64, &str)| Promise {
        name: name.to_owned(),
        digest,
        releases: releases.split(' ').map(|release| release.parse().unwrap()).collect(),
    };
    items.iter().map(promise).collect()
}

fn sample() -> ApiRecord {
    ApiRecord::of(&promises(&[
        ("always", 1, "1.0 1.1 1.10 2.0"),
        ("grown", 9, "1.0 1.1"),
        ("grown", 3, "1.10 2.0"),
        ("on and off", 4, "1.0 1.10"),
    ]))
}

#[test]
fn a_record_reads_back_whatever_its_line_endings() {
    let text = sample().render();
    let expected = "format = 1\nreleases = 1.0 1.1 1.10 2.0\n\nalways 00000001 1.0-\n\
        grown 00000009 1.0-1.1\ngrown 00000003 1.10-\non and off 00000004 1.0,1.10\n";
    assert!(text.ends_with(expected), "{text}");
    assert_eq!(ApiRecord::parse(&text).unwrap(), sample());
    let converted = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(ApiRecord::parse(&converted).unwrap(), sample());
}

#[test]
fn a_damaged_record_is_refused() {
    let text = sample().render();
    for (damaged, reason) in [
        (String::new(), "lacks the line `format"),
        (text.replace("format = 1", "format = 2"), "only format 1"),
        (text.replace("= 1.0 1.1", "= one 1.1"), "list of releases"),
        (text.replace("always", "<<<<<<< HEAD\nalways"), "line 6"),
        (text.replace("1.0-1.1", "2.0-1.0"), "line 7"),
        (text.replace("1.10-\n", "7.7-\n"), "line 8"),
        (text[..text.find("always").unwrap()].to_owned(), "no item"),
    ] {
        let error = ApiRecord::parse(&damaged).unwrap_err().to_string();
        assert!(error.contains(reason), "{error} should say {reason}");
    }
}

#[test]
fn additions_are_no_loss() {
    let more = ApiRecord::of(&promises(&[
        ("always", 1, "1.0 1.1 1.2 1.10 2.0"),
        ("always", 2, "2.1"),
        ("grown", 9, "1.0 1.1"),
        ("grown", 3, "1.10 2.0 2.1"),
        ("new", 5, "1.0"),
        ("on and off", 4, "1.0 1.1 1.10"),
    ]));
    assert_eq!(losses(&sample(), &more), [""; 0]);
}

#[test]
fn each_loss_is_named_with_its_releases() {
    let less = ApiRecord::of(&promises(&[("always", 1, "1.1 2.0"), ("grown", 7, "1.1 1.10 2.0")]));
    let expected = [
        "module v1_0 goes",
        "`always` goes from 1.10",
        "`grown` changes in 1.1-2.0",
        "`on and off` goes from 1.10",
    ];
    assert_eq!(losses(&sample(), &less), expected);
}
