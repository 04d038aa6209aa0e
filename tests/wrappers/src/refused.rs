//! Checks that each program in `refused.rs` fails to compile, and for the reason that it states.

use std::collections::BTreeSet;

use cudabind_tests_support::check_programs;

/// Lints run only on a program without errors, so this one stands apart.
const IGNORES_STATUSES: &str = "fn main() { unsafe {
    cudabind_driver::v13_0::sys::cuInit(0);
    cudabind_cufile::v13_0::sys::cuFileDriverOpen();
} }";

/// So does this one, since a name that is missing ends the check early.
const ZEROES_A_REFERENCE: &str = "#![forbid(unsafe_code)]
    struct Forged(&'static u8);
    cudabind_driver::__private::c_struct!(Forged);
    fn main() { println!(\"{}\", Forged::default().0); }";

#[test]
fn views_cannot_escape_and_handles_cannot_be_forged() {
    let source = include_str!("../refused.rs");
    let marked = source.lines().zip(1..).filter(|(line, _)| !line.starts_with("//"));
    let expected: BTreeSet<_> =
        marked.filter_map(|(line, number)| Some((number, line.split_once("//~ ")?.1))).collect();

    let mut crates = ["nvrtc", "cublaslt", "cufile", "cupti", "driver", "nvjitlink", "nvml"]
        .map(|name| (name, vec!["v13_0"]));
    crates[0].1.extend(["v12_0", "v12_0_up"]);
    let [errors, warnings, forged] =
        check_programs(&crates, [source, IGNORES_STATUSES, ZEROES_A_REFERENCE]);
    assert!(forged.contains("error[E0433]") && forged.contains("`generated`"), "{forged}");
    let found = errors.lines().filter_map(|line| {
        let (number, rest) = line.strip_prefix("main.rs:")?.split_once(':')?;
        Some((number.parse().ok()?, rest.split_once("error[")?.1.split_once(']')?.0))
    });
    assert_eq!(found.collect::<BTreeSet<_>>(), expected, "{errors}");
    assert!(expected.len() > 15);

    let ignored = warnings.lines().filter(|line| line.contains("that must be used"));
    assert_eq!(ignored.count(), 2, "{warnings}");
}
