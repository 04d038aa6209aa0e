//! A digest of all the code that decides what parsing makes of a header. It keys the parse cache.
//!
//! The digest covers the parse stage and the C vocabulary whole, the version of bindgen, and each
//! item that this code uses from another module, directly or not. Items are followed by name,
//! which may take in one too many but needs no list of files.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, Type, UseTree};

/// The modules that count whole.
const WHOLE: [&str; 2] = ["parse", "c"];

pub struct ParserDigest {
    /// Sixteen hexadecimal digits.
    pub digest: String,
    /// The files and folders that were read for it.
    pub inputs: Vec<PathBuf>,
}

/// The digest of the generator whose manifest is in `package`.
pub fn of(package: &Path) -> io::Result<ParserDigest> {
    let manifest = package.join("Cargo.toml");
    let mut search = Search { inputs: vec![manifest.clone()], ..Search::default() };
    bindgen_version(&fs::read_to_string(manifest)?)?.hash(&mut search.hasher);
    search.modules.extend(WHOLE.map(String::from));
    let mut opened = BTreeSet::new();
    loop {
        if let Some(module) = search.modules.difference(&opened).next().cloned() {
            for path in [format!("src/{module}"), format!("src/{module}.rs")] {
                let path = package.join(path);
                if path.exists() {
                    search.open(&path, WHOLE.contains(&&*module))?;
                    search.inputs.push(path);
                }
            }
            opened.insert(module);
        } else if !search.follow() {
            let digest = format!("{:016x}", search.hasher.finish());
            return Ok(ParserDigest { digest, inputs: search.inputs });
        }
    }
}

/// The version that the manifest demands, as written by hand or by `cargo package`.
///
/// Neither cargo nor bindgen tells a build which version it links, and a lock file does not bind
/// those who install or depend on the generator. An exact requirement does.
fn bindgen_version(manifest: &str) -> io::Result<&str> {
    let starts = ["\nbindgen = {", "\n[dependencies.bindgen]"];
    let entry = starts.iter().find_map(|start| Some(manifest.split_once(start)?.1));
    let requirement = entry.and_then(|it| it.split_once("version = \"")?.1.split('"').next());
    let exact = requirement.and_then(|it| it.strip_prefix('='));
    exact.filter(|version| version.split('.').count() >= 3).ok_or_else(|| {
        io::Error::other("the parse cache needs an exact bindgen: write `version = \"=X.Y.Z\"`")
    })
}

#[derive(Default)]
struct Search {
    hasher: DefaultHasher,
    inputs: Vec<PathBuf>,
    /// Every word of the code that counts so far.
    words: BTreeSet<String>,
    /// The words that follow `crate::` in that code.
    modules: BTreeSet<String>,
    /// The items of opened modules that do not count yet.
    unused: Vec<Item>,
}

impl Search {
    /// Reads a file, or all that is in a folder.
    fn open(&mut self, path: &Path, whole: bool) -> io::Result<()> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // Editors leave hidden files and backups.
        if name.starts_with(['.', '#']) || name.ends_with('~') {
            return Ok(());
        }
        if path.is_dir() {
            let inside = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
            let inside: BTreeSet<_> = inside.collect::<io::Result<_>>()?;
            return inside.iter().try_for_each(|path| self.open(path, whole));
        }
        let text = String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n");
        if whole {
            (&name, &text).hash(&mut self.hasher);
        }
        let is_test = name == "tests.rs" || path.parent().is_some_and(|it| it.ends_with("tests"));
        if !name.ends_with(".rs") || is_test {
            return Ok(());
        }
        // The compiler is about to report a syntax error better than this could.
        let items = syn::parse_file(&text).map(|file| file.items).unwrap_or_default();
        for item in items.into_iter().filter(|item| !is_for_tests(item)) {
            if whole {
                self.note(item.to_token_stream());
            } else {
                self.unused.push(item);
            }
        }
        Ok(())
    }

    /// Takes in the items that the code so far names, and says whether there were any.
    fn follow(&mut self) -> bool {
        let (used, unused): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.unused).into_iter().partition(|item| self.is_named(item));
        self.unused = unused;
        for item in &used {
            let tokens = item.to_token_stream();
            // An import only leads to a module. Its names may be unused, unless it renames one.
            if matches!(item, Item::Use(_)) && !words(&tokens).contains("as") {
                self.note_modules(tokens);
            } else {
                tokens.to_string().hash(&mut self.hasher);
                self.note(tokens);
            }
        }
        !used.is_empty()
    }

    fn is_named(&self, item: &Item) -> bool {
        let name = match item {
            Item::Const(it) => &it.ident,
            Item::Enum(it) => &it.ident,
            Item::Fn(it) => &it.sig.ident,
            Item::Impl(it) => match &*it.self_ty {
                Type::Path(ty) if !ty.path.segments.is_empty() => {
                    &ty.path.segments[ty.path.segments.len() - 1].ident
                }
                _ => return true,
            },
            Item::Mod(it) if it.content.is_none() => return false,
            Item::Mod(it) => &it.ident,
            Item::Static(it) => &it.ident,
            Item::Struct(it) => &it.ident,
            Item::Trait(it) => &it.ident,
            Item::Type(it) => &it.ident,
            Item::Use(it) => return self.is_imported(&it.tree),
            // A macro may define anything.
            _ => return true,
        };
        self.words.contains(&name.to_string())
    }

    fn is_imported(&self, tree: &UseTree) -> bool {
        match tree {
            UseTree::Path(path) => self.is_imported(&path.tree),
            UseTree::Group(group) => group.items.iter().any(|tree| self.is_imported(tree)),
            UseTree::Glob(_) => true,
            name => !words(name).is_disjoint(&self.words),
        }
    }

    fn note(&mut self, tokens: TokenStream) {
        self.words.extend(words(&tokens));
        self.note_modules(tokens);
    }

    fn note_modules(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            match (token, &tokens[index + 1..]) {
                (TokenTree::Group(group), _) => self.note_modules(group.stream()),
                (TokenTree::Ident(word), [_, _, next, ..]) if word == "crate" => {
                    self.modules.extend(words(next));
                }
                _ => {}
            }
        }
    }
}

fn is_for_tests(item: &Item) -> bool {
    item.to_token_stream().to_string().replace(' ', "").starts_with("#[cfg(test)]")
}

/// The identifiers and keywords of `code`.
fn words(code: &impl ToTokens) -> BTreeSet<String> {
    let of_token = |token| match token {
        TokenTree::Group(group) => words(&group.stream()),
        TokenTree::Ident(word) => BTreeSet::from([word.to_string()]),
        _ => BTreeSet::new(),
    };
    code.to_token_stream().into_iter().flat_map(of_token).collect()
}
