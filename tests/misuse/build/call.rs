//! Turns a wrapper's plan into a `Call`, which draws each argument and calls it.

use cudabind_tests_plan::{Library, Parameter, Ty, Wrapper};

use crate::lists::{List, enum_in, handle_in};

/// Past every string that NVML sizes by a constant for a device, and its 120 samples.
const LONGEST_BUFFER: usize = 130;

/// How one argument is made and passed.
struct Argument {
    /// The expression that draws it.
    drawn: String,
    /// What stands before and after its variable in the call.
    passed: (&'static str, &'static str),
    is_buffer: bool,
}

pub fn call(library: &Library, list: &List, setting: &str, wrapper: &Wrapper) -> String {
    let (mut before, mut passed, mut after) = (String::new(), Vec::new(), String::new());
    for (index, parameter) in wrapper.parameters.iter().enumerate() {
        let argument = argument(library, list, wrapper, parameter);
        before += &format!("    let mut a{index} = {};\n", argument.drawn);
        passed.push(format!("{}a{index}{}", argument.passed.0, argument.passed.1));
        if argument.is_buffer {
            after += &format!(
                "    a{index}.check().unwrap_or_else(|overrun| panic!(\"{{overrun}}\"));\n"
            );
        }
    }
    let (name, passed, has_buffer) = (&wrapper.name, passed.join(", "), !after.is_empty());
    format!(
        "Call {{ name: {name:?}, setting: {setting:?}, has_buffer: {has_buffer}, run: |scene, draw| {{\n\
        {before}    draw.start();\n    let outcome = draw.finish(api::{name}({passed}));\n\
        {after}    Some(outcome)\n}} }},\n"
    )
}

fn argument(library: &Library, list: &List, wrapper: &Wrapper, parameter: &Parameter) -> Argument {
    let Parameter { name, ty } = parameter;
    let values = list.values.get(&format!("{}.{name}", wrapper.name)).or(list.values.get(name));
    let value = match (values, enum_in(library, ty)) {
        (Some(values), _) => format!("draw.value({name:?}, {values})"),
        (None, Some(of)) => format!("draw.value({name:?}, indexes().map(api::sys::{of}))"),
        (None, None) => "Default::default()".to_owned(),
    };
    let plain = |drawn, before| Argument { drawn, passed: (before, ""), is_buffer: false };
    let is_buffer =
        |it: &Parameter| matches!(&it.ty, Ty::Mutable(to) if matches!(**to, Ty::Slice(_)));
    // All slices of one call have one length, since the wrappers refuse parallel ones that differ.
    let longest = match wrapper.parameters.iter().any(is_buffer) {
        true => list.longest.get(&wrapper.name).copied().unwrap_or(LONGEST_BUFFER),
        false => 2,
    };
    let entries = |entry: &str| format!("vec![{entry}; draw.length({longest})]");
    let handle =
        handle_in(library, ty).map(|kind| format!("draw.handle::<api::{kind}>({name:?}, scene)?"));

    match (ty, handle) {
        (Ty::Mutable(to), handle) if is_buffer(parameter) => {
            let is_uninit = matches!(&**to, Ty::Slice(entry) if matches!(&**entry, Ty::Generic(base, _) if base == "MaybeUninit"));
            let entry = if is_uninit || handle.is_some() {
                "std::mem::MaybeUninit::uninit()"
            } else {
                &value
            };
            let drawn = format!("Guarded::new({entry}, draw.length({longest}))");
            Argument { drawn, passed: ("", ".slice()"), is_buffer: true }
        }
        (Ty::Named(owner), Some(_)) if owner.starts_with("Owned") => {
            plain(format!("draw.owner::<api::{owner}>({name:?}, scene)?"), "")
        }
        (Ty::Shared(to), handle) if matches!(**to, Ty::Slice(_)) => {
            plain(entries(&handle.unwrap_or(value)), "&")
        }
        (Ty::Generic(base, inner), handle) if base == "Option" => {
            let is_slice = matches!(&**inner, Ty::Shared(to) if matches!(**to, Ty::Slice(_)));
            let some = handle.unwrap_or(value);
            let (some, suffix) =
                if is_slice { (entries(&some), ".as_deref()") } else { (some, "") };
            let drawn = format!(
                "if draw.value(\"has {name}\", [true, false]) {{ Some({some}) }} else {{ None }}"
            );
            Argument { drawn, passed: ("", suffix), is_buffer: false }
        }
        (_, Some(handle)) => plain(handle, ""),
        (Ty::Shared(_), None) => plain(value, "&"),
        (Ty::Mutable(_), None) => plain(value, "&mut "),
        (_, None) => plain(value, ""),
    }
}
