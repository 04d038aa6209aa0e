//! Every wrapper that returns an array, with counts of none, fewer, exactly and more than fit.
//!
//! The build script writes the calls. Each stand-in is compiled against its release's header, and
//! fills arrays by C's idea of their entries' size, while valgrind watches the buffers' ends.

mod checks;
mod roles;
mod stand_in;

use std::collections::BTreeMap;

use cudabind_core::Result;
use cudabind_tests_support::{Controls, isolated, skip};

use crate::allocator::allocations;

/// One form of one variant of a wrapper.
struct Case {
    library: &'static str,
    release: &'static str,
    name: &'static str,
    symbol: &'static str,
    /// The end of its line in the report.
    roles: &'static str,
    /// The count fields of the inline arrays in the struct that it returns.
    counts: &'static [&'static str],
    /// Calls it, with buffers of this capacity if it takes any.
    call: fn(usize) -> Outcome,
}

struct Outcome {
    arrays: Result<Vec<Seen>>,
    /// The addresses of the buffers that it was given.
    buffers: Vec<usize>,
    allocations: usize,
}

/// An array that a wrapper returned.
#[derive(Debug, PartialEq)]
struct Seen {
    start: usize,
    /// The first and last byte of each entry.
    entries: Vec<[u8; 2]>,
    /// The capacity and the count field of an inline array.
    inline: Option<(usize, &'static str)>,
}

impl Seen {
    fn of<T>(entries: &[T]) -> Self {
        let ends = |entry: &T| {
            let start = std::ptr::from_ref(entry).cast::<u8>();
            // SAFETY: both are in the entry, all of which the stand-in wrote.
            unsafe { [*start, *start.add(size_of::<T>() - 1)] }
        };
        Self {
            start: entries.as_ptr().addr(),
            entries: entries.iter().map(ends).collect(),
            inline: None,
        }
    }

    fn inline<T>(entries: &[T], array: &[T], count: &'static str) -> Self {
        assert_eq!(entries.as_ptr(), array.as_ptr());
        Self { start: 0, entries: vec![[0; 2]; entries.len()], inline: Some((array.len(), count)) }
    }
}

#[allow(
    deprecated,
    unused_unsafe,
    unused_variables,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]
static CASES: &[Case] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

fn drive(library: &str, least: usize) {
    if !cfg!(feature = "every-release") {
        return skip("it needs every release: run `cargo xtask test`");
    }
    let mut releases = BTreeMap::<_, Vec<_>>::new();
    for case in CASES.iter().filter(|case| case.library == library) {
        releases.entry(case.release).or_default().push(case);
    }
    let count = releases.values().flatten().count();
    assert!(count >= least, "only {count} wrappers of {library} were found");
    for cases in releases.values() {
        isolated(
            |child| child.stand_in(&stand_in::build(cases)).valgrind(),
            || {
                let controls = Controls::of(stand_in::library(library).0);
                cases.iter().for_each(|case| checks::all(case, &controls));
            },
        );
    }
    println!("{library}: {count} wrappers in {} releases", releases.len());
}

#[test]
fn of_the_driver() {
    drive("driver", 30);
}

#[test]
fn of_the_runtime() {
    drive("runtime", 30);
}

#[test]
fn of_nvml() {
    drive("nvml", 130);
}

#[test]
fn of_cufile() {
    drive("cufile", 4);
}

#[test]
fn of_nvrtc() {
    drive("nvrtc", 14);
}
