//! The libraries from NVIDIA's wheels load, answer, and export what their modules name.

use std::collections::BTreeSet;

use cudabind_tests_abi::library::Library;
use cudabind_tests_abi::real::{self, Answer};
use cudabind_tests_abi::scratch::Scratch;
use cudabind_tests_abi::{assert_none, read};
use cudabind_tests_support::workspace;

/// `cudaErrorInsufficientDriver`, with which libcudart 11 withholds its version if there is none.
const NO_DRIVER: u32 = 35;

#[test]
fn real_libraries_answer_and_export_every_symbol() {
    let scratch =
        Scratch::new(&crate::root(), "real", vec![(real::PROGRAM.into(), real::program())]);
    assert_none(&scratch.build());
    let lock: toml::Table =
        read(&workspace().join("headers-config/releases.lock")).parse().unwrap();
    let mut problems = Vec::new();
    for (name, component) in [("runtime", "cudart"), ("cufile", "cufile")] {
        let library = &Library::named(name);
        let excused = library.excused("unexported");
        let (mut lacking, mut total) = (BTreeSet::new(), 0);
        for release in library.releases() {
            let label = format!("{} {release}", library.name);
            let Answer { status, version, symbols, missing } =
                real::ask(&scratch, library, release);
            assert!(symbols > 0, "the catalog has nothing for {label}");
            total += symbols;

            let pinned =
                lock["releases"][&release.to_string()][component]["version"].as_str().unwrap();
            let numbers: Vec<u32> = pinned.split('.').map(|it| it.parse().unwrap()).collect();
            let withheld = name == "runtime" && numbers[0] == 11 && status == NO_DRIVER;
            if (status, version) != (0, numbers[0] * 1000 + numbers[1] * 10) && !withheld {
                problems
                    .push(format!("{label}: {pinned} gives status {status}, version {version}"));
            }
            for symbol in missing.iter().filter(|symbol| !excused.matches(symbol)) {
                problems
                    .push(format!("{label} lacks {symbol}, and [raw.unexported] has no reason"));
            }
            lacking.extend(missing);
        }
        for glob in excused.0.iter().filter(|glob| !lacking.iter().any(|it| glob.matches(it))) {
            problems.push(format!("{}: [raw.unexported] excuses {glob} needlessly", library.name));
        }
        println!("{}: {total} symbols looked up, lacking {lacking:?}", library.name);
    }
    assert_none(&problems);
}
