//! Runs bindgen on the declarations that the survey found fit to bind.

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use bindgen::callbacks::{
    DiscoveredItem, DiscoveredItemId, EnumVariantValue, FieldInfo, ItemInfo, MacroParsingBehavior,
    ParseCallbacks, SourceLocation,
};

use super::clang::{Location, MAIN_FILE};
use super::compiler::Input;
use super::lower;
use super::scan::Headers;
use super::survey::Survey;
use gen_c::Kind;
use gen_c::spelling::item_name;

/// bindgen panics on these types. All that uses one is refused, so it may see
/// others in their place. Assertions about their sizes would then fail, and go too.
const HARMLESS_TYPES: &[&str] = &[
    "-D_Complex=volatile",
    "-D__complex__=volatile",
    "-D__complex=volatile",
    "-D_BitInt(bits)=int",
    "-D_ExtInt(bits)=int",
    "-D__bf16=short",
    "-D__ibm128=double",
    "-D_Static_assert(...)=",
    "-D__regcall=",
    "-Wno-implicit-int",
];

/// The same holds for the attributes of these calling conventions.
const RARE_CONVENTIONS: &str =
    "intel_ocl_bicc preserve_all preserve_most preserve_none regcall swiftasynccall swiftcall";

/// Rust allows these names, but bindgen would put `_` after them, which another name may have.
/// So it is given each with [`MARK`] after it, and the mark is taken out of what it gives back.
const RESERVED_BY_BINDGEN: &[&str] = &["alignof", "offsetof", "proc", "pure", "sizeof"];

const MARK: &str = "_cudabind_mark";

fn marked(name: &str) -> Option<String> {
    RESERVED_BY_BINDGEN.contains(&name).then(|| format!("{name}{MARK}"))
}

/// What bindgen makes of the headers.
pub(super) struct Bindings {
    pub decls: Vec<(String, Kind)>,
    /// Where each type and function is declared.
    pub locations: HashMap<String, Location>,
}

pub(super) fn generate(input: &Input, headers: &Headers, survey: &Survey) -> Result<Bindings> {
    let locations = Rc::default();
    let callbacks = Callbacks { renamed: survey.names.changed(), locations: Rc::clone(&locations) };
    let mut builder = bindgen::builder()
        .header_contents(MAIN_FILE, &input.text)
        .clang_args(&input.arguments)
        .clang_args(HARMLESS_TYPES.iter().filter(|_| survey.has_rare_types))
        .detect_include_paths(false)
        .formatter(bindgen::Formatter::None)
        .default_enum_style(bindgen::EnumVariation::NewType {
            is_bitfield: false,
            is_global: false,
        })
        // In C, a tag that is declared inside a struct belongs to the file.
        .disable_nested_struct_naming()
        // Otherwise, of two functions with one symbol, only the first would be generated.
        .trust_clang_mangling(false)
        .generate_comments(false)
        .generate_inline_functions(true)
        // Noting which pattern each item matches would take a sixth of the whole run.
        .record_matches(false)
        .layout_tests(false)
        .derive_debug(false)
        .parse_callbacks(Box::new(callbacks));
    for name in RARE_CONVENTIONS.split(' ').filter(|_| survey.has_rare_types) {
        builder = builder.clang_args([format!("-D{name}=cdecl"), format!("-D__{name}__=cdecl")]);
    }
    // It also panics on a name that Rust cannot have.
    for (index, name) in survey.names.beyond_rust.iter().enumerate() {
        builder = builder.clang_arg(format!("-D{name}=cudabind_name_{index}"));
    }
    let files = headers.paths().into_iter().map(|file| file.to_string_lossy().into_owned());
    builder = builder.allowlist_file(any_of(files));
    // The survey alone supplies the optional items, for which bindgen has forms of its own.
    let withheld = survey.items.iter().filter(|item| item.kind.is_err() || item.is_optional);
    let mut names = Vec::new();
    for name in withheld.map(|item| &item.c_name).chain(&survey.names.misleading) {
        names.push(item_name(name));
        // bindgen matches the pattern against its own spelling, which has no mark.
        names.extend(marked(name).map(|_| format!("{name}_")));
    }
    if !names.is_empty() {
        builder = builder.blocklist_item(format!("({})(__bindgen_ty_.*)?", any_of(names)));
    }
    let output = catch_unwind(AssertUnwindSafe(|| builder.generate()))
        .map_err(|_| anyhow!("bindgen could not handle the headers"))??;
    let output = output.to_string().replace(MARK, "");
    let decls = lower::lower(&output, &|name| survey.item(name).is_some())?;
    Ok(Bindings { decls, locations: locations.take() })
}

/// A regular expression that matches each of `texts`, with either kind of slash.
///
/// One for them all lets them share their beginnings, which makes matching much quicker.
fn any_of(texts: impl IntoIterator<Item = String>) -> String {
    let piece = |c: char| match c {
        '/' | '\\' => r"[/\\]".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ => format!("\\x{{{:x}}}", u32::from(c)),
    };
    let literal = |text: String| String::from_iter(text.chars().map(piece));
    Vec::from_iter(texts.into_iter().map(literal)).join("|")
}

#[derive(Debug)]
struct Callbacks {
    /// Our names for the C names that cannot stay as they are.
    renamed: HashMap<String, String>,
    locations: Rc<RefCell<HashMap<String, Location>>>,
}

impl ParseCallbacks for Callbacks {
    fn will_parse_macro(&self, _: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }

    fn item_name(&self, item: ItemInfo<'_>) -> Option<String> {
        self.renamed.get(item.name).cloned().or_else(|| marked(item.name))
    }

    fn field_name(&self, field: FieldInfo<'_>) -> Option<String> {
        marked(field.field_name)
    }

    fn enum_variant_name(
        &self,
        _: Option<&str>,
        name: &str,
        _: EnumVariantValue,
    ) -> Option<String> {
        self.renamed.get(name).cloned().or_else(|| marked(name))
    }

    fn new_item_found(
        &self,
        _: DiscoveredItemId,
        item: DiscoveredItem,
        at: Option<&SourceLocation>,
    ) {
        let (DiscoveredItem::Struct { final_name: name, .. }
        | DiscoveredItem::Union { final_name: name, .. }
        | DiscoveredItem::Alias { alias_name: name, .. }
        | DiscoveredItem::Enum { final_name: name }
        | DiscoveredItem::Function { final_name: name }) = item
        else {
            return;
        };
        if let Some(SourceLocation { file_name: Some(file), byte_offset, .. }) = at {
            let location = Location { file: file.clone(), offset: *byte_offset };
            self.locations.borrow_mut().entry(name.replace(MARK, "")).or_insert(location);
        }
    }
}
