//! The entry points behind a header's legacy macro, and wrappers that call them instead.

use crate::support::Run;
use crate::toy::{POLICY, Toy, header};

const HEADER: &str = "
typedef struct { int width; int height; } toyOldBox;
typedef struct { int height; int width; } toyTurnedBox;
toyResult toyGetShape_v3(int scale, toyBox *box);
#ifdef TOY_LEGACY
typedef short toyHidden;
toyResult toyGetShape(int scale, toyTurnedBox *box);
toyResult toyGetShape_v2(int scale, toyOldBox *box);
toyResult toyGetNarrow(short scale, toyBox *box);
toyResult toyGetHidden(toyHidden *value);
#else
#define toyGetShape toyGetShape_v3
#endif";

fn toy(policy: &str) -> Toy {
    let toy = Toy::new();
    toy.edit(POLICY, "[load]", "legacy = \"TOY_LEGACY\"\n\n[load]");
    toy.append(POLICY, policy);
    toy
}

fn older_call(entry: &str) -> String {
    format!(
        "\n[hazards.older_calls]\ntoyGetShape_v3 = {{ {entry}, reason = \"it is the same\" }}\n"
    )
}

#[test]
fn a_fallback_is_called_only_where_the_newer_function_is_missing() {
    let toy = toy(&older_call("fallback = \"toyGetShape_v2\""));
    toy.append(POLICY, "[raw]\nwrapped_legacy = [\"toyGetShape_v1\"]\n");
    toy.add("1.0", &header(HEADER)).succeeds();
    let files = toy.files();
    for absent in ["toyGetHidden", "fn get_shape_v2", "fn get_narrow"] {
        assert!(!files.values().any(|text| text.contains(absent)), "{absent}");
    }
    let older = format!(
        "#define TOY_LEGACY\n{}
        toyResult toyGetShape(int scale, toyTurnedBox *box) {{ box->width = scale; return 0; }}
        toyResult toyGetShape_v2(int scale, toyOldBox *box) {{ box->width = 2 * scale; return 0; }}",
        header(HEADER)
    );
    let newer =
        "toyResult toyGetShape_v3(int scale, toyBox *box) { box->width = 3 * scale; return 0; }";
    for (library, width) in [(format!("{older}\n{newer}"), 30), (older, 20)] {
        let program = format!(
            "use cudabind_toy::v1_0 as toy;
            fn main() {{ unsafe {{
                assert_eq!(toy::get_shape(10).unwrap().width, {width});
                assert_eq!(toy::get_shape_v1(10).unwrap().width, 10);
            }} }}"
        );
        toy.run_program(&library, &program);
    }
}

#[test]
fn an_older_function_must_exist_and_take_the_same_bytes() {
    for (entry, problem) in [
        ("prefer = \"toyGetShape_v1\"", "does not take and give the same bytes"),
        ("prefer = \"toyGetNarrow\"", "does not take and give the same bytes"),
        ("prefer = \"toyReset\"", "does not take and give the same bytes"),
        ("fallback = \"toyGetShape_v9\"", "no other function has that symbol"),
        ("fallback = \"toyGetShape_v3\"", "no other function has that symbol"),
        ("prefer = \"a\", fallback = \"b\"", "give one of `prefer` and `fallback`"),
    ] {
        toy(&older_call(entry)).add("1.0", &header(HEADER)).fails(&[problem]);
    }
}
