//! Detection and resolution, on small made-up libraries.

use std::collections::BTreeSet;

use cudabind_gen_analysis::hazard::{Check, Finding, Hazards, Rule, Verdict, detect};
use cudabind_gen_analysis::merge::{Merged, merge};
use cudabind_gen_analysis::model::Api;
use gen_c::{Decl, Kind, Member, Prim, Record, Signature, Type};
use gen_policy::input::Source;
use gen_policy::release::Release;
use gen_policy::{Audit, PolicyFile};

const POLICY: &str = r#"
    format = 3
    library = { title = "Toy", prefix = "toy", docs = "" }
    parse = { components = ["toy"], headers = ["toy.h"] }
    load = { linux = "libtoy.so.{major}", cure = "" }
    status = { type = "", no_library = "", no_function = "" }
    raw.version_field = "version"
"#;

fn ty(text: &str) -> Type {
    if let Some(params) = text.strip_prefix("fn:") {
        Type::Callback(Box::new(signature(&format!("{params} argument"))))
    } else if let Some(inner) = text.strip_suffix('*') {
        ty(inner.trim_start_matches("const ")).pointer(inner.starts_with("const "))
    } else if let Some((element, length)) = text.strip_suffix(']').and_then(|it| it.split_once('['))
    {
        Type::Array(Box::new(ty(element)), length.parse().unwrap())
    } else {
        Prim::from_c(text).map_or_else(|| Type::named(text), Type::Prim)
    }
}

fn members(text: &str) -> Vec<Member> {
    let member = |text: &str| {
        let (kind, name) = text.rsplit_once(' ').unwrap();
        Member { anonymous: name.ends_with("_union"), ..Member::new(name.into(), ty(kind)) }
    };
    text.split(", ").filter(|text| !text.is_empty()).map(member).collect()
}

fn signature(params: &str) -> Signature {
    Signature { params: members(params), ret: Type::Void, label: None }
}

/// Reads `<kind> <name> <rest>`. Fields and parameters are `type name`, as in `int[4] a, S* b`.
fn decl(text: &str) -> Decl {
    let mut words = text.trim().splitn(3, ' ');
    let (word, name, rest) =
        (words.next().unwrap(), words.next().unwrap(), words.next().unwrap_or(""));
    let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
    let kind = match word {
        "struct" | "union" => {
            Kind::Record(Record { union: word == "union", align: None, fields: members(rest) })
        }
        "fn" | "deprecated" => Kind::Function(signature(rest)),
        "map" => Kind::Mapping(rest.into()),
        "enum" => Kind::Enum(Prim::U32),
        "member" => Kind::Enumerator { ty: ty(second), value: first.parse().unwrap() },
        "define" => Kind::Constant {
            ty: Type::Prim(Prim::U32),
            value: first.parse().unwrap(),
            measures: (!second.is_empty()).then(|| second.into()),
        },
        _ => panic!("unknown kind in {text}"),
    };
    Decl { name: name.into(), kind, deprecated: word == "deprecated", topic: Default::default() }
}

pub fn v(minor: u8) -> Release {
    Release { major: 1, minor }
}

pub struct Toy {
    pub file: PolicyFile,
    pub merged: Merged,
    pub hazards: Hazards,
    pub problems: String,
}

/// Releases 1.0, 1.1 and so on, each a list of declarations split by `;`.
pub fn toy(hazards: &str, releases: &[&str]) -> Toy {
    build(hazards, (0..).map(v).zip(releases.iter().copied()).collect())
}

fn build(hazards: &str, releases: Vec<(Release, &str)>) -> Toy {
    let source = Source::new("toy.toml", &format!("{POLICY}\n[hazards]\n{hazards}")).unwrap();
    let (file, audit) = (PolicyFile::new("toy", source).unwrap(), Audit::default());
    let api =
        |(release, text): (Release, &str)| (release, text.split(';').map(decl).collect::<Api>());
    // What merging thinks of so bare a policy is not under test.
    let merged = merge(
        "toy",
        releases.into_iter().map(api).collect(),
        &|_| Vec::new(),
        &file.policy,
        &Audit::default(),
    );
    let hazards = detect(&merged, &file.policy, &audit);
    let problems = audit
        .finish(&file, &merged.releases, &BTreeSet::new())
        .into_iter()
        .map(|it| it.text)
        .collect();
    Toy { file, merged, hazards, problems }
}

impl Toy {
    fn open(&self) -> Vec<&str> {
        let open = self.hazards.findings.iter().filter(|each| each.verdict == Verdict::Open);
        open.map(|each| each.name.as_str()).collect()
    }

    /// The checks of `f` in each release.
    fn checks(&self) -> Vec<Vec<Check>> {
        let scopes = self.merged.scopes.iter();
        scopes.map(|scope| self.hazards.checks(scope.get("f").unwrap(), scope.release)).collect()
    }

    fn variants(&self) -> Vec<u8> {
        assert_eq!(self.problems, "");
        let variant = |checks: Vec<Check>| match checks[..] {
            [Check::Agree { variant, .. } | Check::Translate { variant, .. }] => variant.minor,
            _ => panic!("{checks:?}"),
        };
        self.checks().into_iter().map(variant).collect()
    }
}

/// Two releases that share `common`.
fn pair(hazards: &str, common: &str, old: &str, new: &str) -> Toy {
    toy(hazards, &[&format!("{old}; {common}"), &format!("{new}; {common}")])
}

const TAKES_S: &str = "fn f S* s";
const SMALL: &str = "struct S int a";
const LARGE: &str = "struct S int a, int b";

#[test]
fn changes_that_matter_are_open_decisions() {
    let enums = "enum A; enum B";
    for (common, old, new, open) in [
        ("fn g", "fn f int a", "fn f int a, int b", &["f"][..]),
        ("fn g", "fn f int* a", "fn f long long* a", &["f"]),
        ("fn g", "fn f long a", "fn f long long a", &["f"]),
        ("fn g", "fn f int a", "fn f float a", &["f"]),
        ("fn g", "fn f fn:int call", "fn f fn:double call", &["f"]),
        (enums, "fn f A a", "fn f B a", &["f"]),
        (TAKES_S, SMALL, LARGE, &["S"]),
        (TAKES_S, LARGE, SMALL, &["S"]),
        (TAKES_S, LARGE, "struct S int b, int a", &["S"]),
        (TAKES_S, LARGE, "struct S int a, float b", &["S"]),
        (TAKES_S, LARGE, "struct S int a, int reserved", &["S"]),
        ("struct T S* s, T* next; fn f T* t", SMALL, LARGE, &["S"]),
        ("fn f fn:S* call", SMALL, LARGE, &["S"]),
        ("struct T S s, int after; fn f T* t", SMALL, LARGE, &["T"]),
        ("union U S[2] s, char[64] pad; fn f U* u", SMALL, LARGE, &["U"]),
        ("union U S s, char[64] pad; fn f U* u", LARGE, "struct S int b, int a", &["S"]),
        ("union U S* s, char[64] pad; fn f U* u", SMALL, LARGE, &["S"]),
        ("define V 1 S; fn f S* s", "struct S int version", "struct S int version, int a", &["S"]),
        ("fn f", "define N 1", "define N 2", &["N"]),
    ] {
        let toy = pair("", common, old, new);
        assert_eq!(toy.open(), open, "{old} to {new}");
        assert!(toy.problems.contains(&format!("\n    {} = {{ ", open[0])), "{}", toy.problems);
    }
}

#[test]
fn harmless_changes_are_set_aside_under_their_rule() {
    let versioned = "struct S int version, T* t; struct T";
    for (common, old, new, rule) in [
        (
            TAKES_S,
            "struct S int a, int[2] reserved",
            "struct S int a, int b, int reserved",
            Rule::Reserved,
        ),
        (TAKES_S, "struct S double a, int b", "struct S double a, int b, int c", Rule::Reserved),
        (
            "fn f T* t",
            "struct S int a; struct T S s, int reserved, int z",
            "struct S int a, int b; struct T S s, int z",
            Rule::Reserved,
        ),
        ("union U S s, char[64] pad; fn f U* u", SMALL, LARGE, Rule::Union),
        (TAKES_S, LARGE, "union U int b, float c; struct S int a, U b_union", Rule::Union),
        (
            TAKES_S,
            &format!("define V 1 S; {versioned} int a"),
            &format!("define V 2 S; {versioned} double a"),
            Rule::Versioned,
        ),
        (TAKES_S, SMALL, "struct S int renamed", Rule::Spelling),
        (SMALL, "fn f S* s, int n", "fn f const S* t, unsigned n", Rule::Spelling),
        ("fn g", "struct S int a; fn f S* s", "struct T int a; fn f T* s", Rule::Spelling),
    ] {
        let toy = pair("", common, old, new);
        assert_eq!(toy.problems, "", "{old} to {new}");
        let set_aside = |each: &Finding| each.verdict == Verdict::SetAside(rule);
        assert!(toy.hazards.findings.iter().any(set_aside), "{:?}", toy.hazards.findings);
        assert_eq!(toy.checks(), [[], []]);
    }
}

#[test]
fn a_pattern_sets_aside_only_the_greatest_enumerator() {
    let release = |n| {
        format!("member LOW_MAX {n} E; member E_MAX 1{n} E; define ID_MAX {n}; define VERSION {n}")
    };
    let toy = pair(r#"sentinels = ["*_MAX", "VERSION"]"#, "enum E", &release(1), &release(2));
    assert_eq!(toy.open(), ["ID_MAX", "LOW_MAX"]);
}

#[test]
fn only_one_symbol_of_one_file_is_compared() {
    let two = Release { major: 2, minor: 0 };
    assert_eq!(build("", vec![(v(0), "fn f"), (two, "fn f int a")]).problems, "");
    assert_eq!(toy("", &["fn f1; map f f1", "fn f2 int a; map f f2"]).problems, "");
    assert_eq!(toy("", &[SMALL, LARGE]).problems, "", "no function reaches it");
    assert_eq!(toy("", &["fn f", "fn g", "fn f int a"]).open(), ["f"], "across a gap");
}

#[test]
fn a_refusal_groups_releases_and_later_ones_leave_the_groups_alone() {
    let texts =
        [SMALL, SMALL, LARGE, "struct S int a, int c", SMALL].map(|it| format!("{it}; {TAKES_S}"));
    let texts = texts.each_ref().map(String::as_str);
    let policy = r#"resolved.S = { refuse_newer = "why" }"#;
    let all = toy(policy, &texts);
    assert_eq!(all.variants(), [0, 0, 2, 2, 0]);
    assert_eq!(all.checks()[..3], toy(policy, &texts[..3]).checks());
    assert!(all.hazards.guards.values().all(|guard| guard.refuses_newer));
    for name in ["f", "S"] {
        let notes = all.hazards.notes(all.merged.scopes[0].get(name).unwrap());
        assert!(notes[0].contains("`S` changed in CUDA 1.2: size 4 became 8"), "{notes:?}");
    }
}

#[test]
fn policy_can_say_that_a_renamed_field_changed_its_meaning() {
    let policy = r#"resolved."S.a" = { refuse = "why" }"#;
    assert_eq!(pair(policy, TAKES_S, SMALL, "struct S int other").variants(), [0, 1]);
}

#[test]
fn a_refused_enumerator_guards_the_functions_that_reach_its_enum() {
    let policy = r#"resolved.A = { refuse = "why" }"#;
    let toy = pair(policy, "enum E; struct S E e; fn f S* s; fn g", "member A 1 E", "member A 2 E");
    assert_eq!((toy.variants(), toy.hazards.guards.len()), (vec![0, 1], 1));
    let toy = pair(policy, "fn f", "define A 1", "define A 2");
    assert!(toy.problems.contains("no function is known to take it"), "{}", toy.problems);
}

#[test]
fn room_holds_only_for_modest_growth_at_the_end_behind_a_parameter() {
    let policy = r#"resolved.S = { room = "why" }"#;
    let toy = pair(policy, "fn f int n, S* s", SMALL, LARGE);
    assert_eq!((toy.problems.as_str(), toy.checks()), ("", vec![vec![]; 2]));
    assert_eq!(toy.hazards.needs_room(toy.merged.scopes[0].get("f").unwrap(), v(0)), [1]);
    for (common, new, problem) in [
        (TAKES_S, "struct S int b, int a", "does not only grow"),
        ("fn f S s", LARGE, "pointer of its own"),
        ("struct T S* s; fn f T* t", LARGE, "pointer of its own"),
        (TAKES_S, "struct S int a, char[260] b", "leave only 256 spare"),
    ] {
        let problems = pair(policy, common, SMALL, new).problems;
        assert!(problems.contains(problem), "{problems}");
    }
}

#[test]
fn a_change_after_the_reviewed_release_is_open_again() {
    let policy = r#"resolved.N = { harmless = "why", up_to = "1.1" }"#;
    assert_eq!(toy(policy, &["define N 1", "define N 2", "define N 2"]).problems, "");
    let problems = toy(policy, &["define N 1", "define N 2", "define N 3"]).problems;
    assert!(problems.contains("in 1.2 (`2` became `3`), which is after the `up_to`"), "{problems}");
    assert!(toy(policy, &["define N 1", "define N 1"]).problems.contains("matches nothing"));
}

const TRANSLATE: &str = r#"resolved."ID_*" = { translate = "why", field = "S.id" }"#;

fn numbered(common: &str, releases: &[&str]) -> Toy {
    let defines =
        |ids: &&str| ids.split(", ").map(|id| format!("; define ID_{id}")).collect::<String>();
    let texts: Vec<_> = releases.iter().map(|ids| format!("{common}{}", defines(ids))).collect();
    toy(TRANSLATE, &texts.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn renumbered_identifiers_get_a_table() {
    let releases = ["A 1", "A 1, B 2", "A 1, C 2, B 3, BEE 3", "A 1, B 2, C 3, D 4", "B 2, E 3"];
    let toy = numbered("struct S unsigned id; fn f S* s", &releases);
    assert_eq!(toy.variants(), [0, 0, 2, 0, 4], "1.4 gives the number of C to E");
    let rows: Vec<_> =
        toy.hazards.renumberings[0].rows.iter().map(|row| &row.numbers[..]).collect();
    assert_eq!(
        rows,
        [[None, None, Some(3)], [Some(2), Some(3), Some(2)], [Some(3), Some(2), None]]
    );
}

#[test]
fn what_cannot_be_translated_is_refused() {
    let moved = ["A 1", "A 2"];
    for (common, releases, problem) in [
        ("struct S int other; fn f S* s", moved, "has no `unsigned int id`"),
        ("struct S unsigned id; fn f const S* s", moved, "one mutable pointer"),
        ("fn f", moved, "no function takes"),
        ("struct S unsigned id; fn f S* s", ["A 1, B 1", "A 2, B 3"], "share a number"),
        ("struct S unsigned id; fn f S* s", ["A 1", "A -1"], "no identifier"),
    ] {
        let problems = numbered(common, &releases).problems;
        assert!(problems.contains(problem), "{problems}");
    }
}

#[test]
fn a_resolution_is_one_action_with_a_reason() {
    for entry in [
        r#"room = """#,
        r#"room = "a", refuse = "b""#,
        r#"translate = "a""#,
        r#"room = "a", field = "S.a""#,
    ] {
        let text = format!("{POLICY}\nhazards.resolved.S = {{ {entry} }}");
        let error = PolicyFile::new("toy", Source::new("toy.toml", &text).unwrap()).err().unwrap();
        assert!(error.to_string().contains("`translate`"), "{error}");
    }
}
