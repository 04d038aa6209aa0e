//! The parse stage: runs bindgen over one release's headers and reads its output with syn.
//!
//! bindgen drops most macros, so the input ends in probes that make the preprocessor turn each
//! macro's full expansion into a string. Topics and deprecations come from a scan of the text.

mod lower;
mod prelude;
mod scan;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use bindgen::callbacks::{
    DiscoveredItem, DiscoveredItemId, ItemInfo, ItemKind, MacroParsingBehavior, ParseCallbacks,
    SourceLocation,
};
use serde::{Deserialize, Serialize};

use crate::c::{Kind, Topic};
use crate::policy::Parse;
use scan::Headers;

const PROBE: &str = "cudabind_probe_";

/// What the headers of one release say, before any policy but [`Parse`] applies.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Parsed {
    pub topics: Vec<Topic>,
    pub decls: Vec<Declared>,
    pub macros: Vec<Macro>,
    /// Functions that the header defines itself.
    pub inline: BTreeSet<String>,
    /// The macros that expand to something else with a per-thread default stream.
    pub per_thread: BTreeMap<String, String>,
    pub per_thread_inline: BTreeSet<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Declared {
    pub name: String,
    pub kind: Kind,
    pub deprecated: bool,
    pub topic: usize,
    /// A function's doc comment, without its comment marks. It never leaves the cache.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub doc: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Macro {
    pub name: String,
    pub params: Option<Vec<String>>,
    pub expansion: String,
    pub topic: usize,
}

/// Parses the headers that `settings` names, found in `include`.
pub(crate) fn parse(settings: &Parse, include: &[PathBuf]) -> Result<Parsed> {
    let mut headers = Headers::read(settings, include)?;
    let scratch =
        tempfile::tempdir().context("cannot create a temporary folder for the prelude")?;
    prelude::write(scratch.path(), settings)?;
    let unit = Unit {
        settings,
        include,
        prelude: scratch.path(),
        text: probes(settings, &headers),
        files: headers.paths(),
    };

    let (output, seen) = unit.run(None)?;
    let (decls, mut expansions) = lower::lower(&output)?;
    let mut parsed = Parsed { inline: seen.inline(), ..Parsed::default() };
    if let Some(define) = &settings.per_thread {
        let (output, _) = unit.run(Some(define))?;
        let (_, variants) = lower::lower(&output)?;
        parsed.per_thread = variants
            .into_iter()
            .filter(|(name, text)| expansions.get(name) != Some(text))
            .collect();
        parsed.per_thread_inline = parsed
            .per_thread
            .values()
            .filter(|name| headers.defines_inline(name))
            .cloned()
            .collect();
    }
    parsed.inline.retain(|name| headers.defines_inline(name));

    let mut placed = Vec::new();
    for (name, kind) in decls {
        let owner = match &kind {
            Kind::Enumerator { ty: crate::c::Type::Named(owner), .. } => owner,
            _ => &name,
        };
        let place =
            seen.places.get(owner).and_then(|(file, offset)| Some((headers.file(file)?, *offset)));
        let marked = place.is_some_and(|(file, offset)| {
            *owner == name && headers.is_deprecated(file, offset, &expansions)
        });
        let doc = match (&kind, place) {
            (Kind::Function(_), Some(place)) => headers.doc(place),
            _ => String::new(),
        };
        let topic = headers.topic(place);
        placed.push((place, Declared { deprecated: marked, topic, name, kind, doc }));
    }
    // libclang's own order is not part of its interface, and the sort keeps an enum's members in theirs.
    placed.sort_by_key(|(place, _)| *place);
    parsed.decls = placed.into_iter().map(|(_, declared)| declared).collect();
    for define in headers.defines() {
        if let Some(expansion) = expansions.remove(&define.name) {
            let topic = headers.topic(Some(define.place));
            parsed.macros.push(Macro {
                name: define.name,
                params: define.params,
                expansion,
                topic,
            });
        }
    }
    parsed.topics = headers.into_topics();
    Ok(parsed)
}

/// The translation unit: the headers, then a string constant for each macro that is still defined.
fn probes(settings: &Parse, headers: &Headers) -> String {
    let mut text = String::new();
    for header in settings.headers.iter().chain(settings.features.values().flatten()) {
        let _ = writeln!(text, "#include <{header}>");
    }
    text.push_str("#define CUDABIND_QUOTE(...) #__VA_ARGS__\n#define CUDABIND_EXPAND(...) CUDABIND_QUOTE(__VA_ARGS__)\n");
    for define in headers.defines() {
        let name = &define.name;
        let call =
            define.params.map(|params| format!("({})", params.join(","))).unwrap_or_default();
        let _ = writeln!(
            text,
            "#ifdef {name}\nconst char *const {PROBE}{name} = CUDABIND_EXPAND({name}{call});\n#endif"
        );
    }
    text
}

struct Unit<'a> {
    settings: &'a Parse,
    include: &'a [PathBuf],
    prelude: &'a Path,
    text: String,
    files: Vec<PathBuf>,
}

impl Unit<'_> {
    /// Runs bindgen. With `variant` defined, only the probes are generated.
    fn run(&self, variant: Option<&str>) -> Result<(String, Seen)> {
        let seen = Rc::new(RefCell::new(Seen::default()));
        let folders = self.include.iter().map(PathBuf::as_path).chain([self.prelude]);
        let defines = self.settings.defines.iter().map(String::as_str).chain(variant);
        let mut builder = bindgen::builder()
            .header_contents("cudabind.h", &self.text)
            .clang_args([
                "-xc",
                "-std=gnu11",
                "-nostdinc",
                "-w",
                "--target=x86_64-unknown-linux-gnu",
            ])
            .clang_args(folders.map(|folder| format!("-I{}", folder.display())))
            .clang_args(defines.map(|define| format!("-D{define}")))
            .detect_include_paths(false)
            .formatter(bindgen::Formatter::None)
            .default_enum_style(bindgen::EnumVariation::NewType {
                is_bitfield: false,
                is_global: false,
            })
            // In C, a tag that is declared inside a struct belongs to the file.
            .disable_nested_struct_naming()
            .generate_comments(false)
            .generate_inline_functions(true)
            .layout_tests(false)
            .derive_debug(false)
            .allowlist_var(format!("{PROBE}.*"))
            .parse_callbacks(Box::new(Recorder(seen.clone())));
        if variant.is_none() {
            for file in &self.files {
                builder = builder.allowlist_file(literal_pattern(&file.to_string_lossy()));
            }
        }
        // bindgen reports some constructs that it cannot handle by panicking.
        let bindings =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| builder.generate()))
                .map_err(|_| anyhow!("bindgen could not handle the headers"))??;
        Ok((bindings.to_string(), seen.take()))
    }
}

/// A regular expression that matches `path` with either kind of slash.
fn literal_pattern(path: &str) -> String {
    let piece = |c: char| match c {
        '/' | '\\' => r"[/\\]".to_owned(),
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ => format!("\\x{{{:x}}}", u32::from(c)),
    };
    path.chars().map(piece).collect()
}

#[derive(Debug, Default)]
struct Seen {
    /// The file and offset of each generated item.
    places: HashMap<String, (String, usize)>,
    functions: BTreeSet<String>,
}

impl Seen {
    /// The functions that bindgen saw and wrote nothing for.
    fn inline(&self) -> BTreeSet<String> {
        self.functions.iter().filter(|name| !self.places.contains_key(*name)).cloned().collect()
    }
}

#[derive(Debug)]
struct Recorder(Rc<RefCell<Seen>>);

impl ParseCallbacks for Recorder {
    fn will_parse_macro(&self, _: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }

    fn generated_name_override(&self, item: ItemInfo<'_>) -> Option<String> {
        if item.kind == ItemKind::Function {
            self.0.borrow_mut().functions.insert(item.name.to_owned());
        }
        None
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
            self.0.borrow_mut().places.entry(name).or_insert((file.clone(), *byte_offset));
        }
    }
}
