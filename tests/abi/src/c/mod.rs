//! The C side: libclang lists the facts, and the system's compiler confirms them.

mod confirm;
mod declarations;
mod legacy;
mod macros;
mod run;
mod types;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, Once, PoisonError};

use clang::diagnostic::Severity;
use clang::{Clang, Entity, Index, TranslationUnit, Unsaved};
use cudabind_gen::Release;

pub use self::confirm::confirm;
pub use self::run::run_samples;
use crate::facts::{Facts, History};
use crate::library::{Library, WINDOWS_ONLY};

/// The name of the in-memory file that includes the headers.
const MAIN: &str = "proof.c";

/// Lets a probe turn a macro's expansion into a string.
const QUOTING: &str =
    "#define QUOTED(...) #__VA_ARGS__\n#define EXPANDED(...) QUOTED(__VA_ARGS__)\n";

/// The folder of a release's headers, fetched if need be.
pub fn include(release: Release) -> PathBuf {
    cudabind_tests_support::toolkit(&release.to_string()).join("include")
}

/// The facts of every release of `library` on `target`.
pub fn history(library: &Library, target: &str) -> History {
    let read = |release| (release, read(library, &include(release), target));
    library.releases().into_iter().map(read).collect()
}

/// The facts of the headers of `library` in the folder `include`.
pub fn read(library: &Library, include: &Path, target: &str) -> Facts {
    let mut facts = with_clang(|index| read_with(index, library, include, target));
    for name in WINDOWS_ONLY.iter().filter(|_| target.contains("windows")) {
        facts.types.remove(*name);
        facts.functions.remove(*name);
        facts.fragments.remove(*name);
    }
    facts
}

fn with_clang<T>(work: impl FnOnce(&Index) -> T) -> T {
    // The `clang` crate allows one instance at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    static CHOICE: Once = Once::new();
    CHOICE.call_once(|| {
        if let Some(path) = crate::project().libclang().expect("libclang is available") {
            // SAFETY: std locks the environment for Rust's readers, and the only C code in this
            // process that reads it is libclang, which runs under `TURN`.
            unsafe { std::env::set_var("LIBCLANG_PATH", path) };
        }
    });
    let clang = Clang::new().expect("libclang loads");
    work(&Index::new(&clang, false, false))
}

fn stubs(kind: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stubs").join(kind)
}

/// The system's compiler, with the system's C library.
fn cc(include: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    command.args(["-std=gnu11", "-w", "-I"]).arg(include).arg("-I").arg(stubs("graphics"));
    command
}

fn read_with(index: &Index, library: &Library, include: &Path, target: &str) -> Facts {
    let plain = Headers { index, text: library.includes(), include, target };
    let mut facts = plain.facts();
    if let Some(define) = library.text("parse.per_thread") {
        let text = format!("#define {define}\n{}", plain.text);
        let mut changed = Headers { text, ..plain }.facts().functions;
        changed.retain(|name, new| {
            facts.functions.get(name).is_none_or(|old| old.declared != new.declared)
        });
        facts.per_thread = changed;
    }
    if let Some(define) = library.text("parse.legacy") {
        let text = format!("#define {define}\n{}", plain.text);
        facts.legacy = legacy::functions(&facts, &Headers { text, ..plain }.declarations());
    }
    facts
}

/// One way of reading a library's headers.
struct Headers<'a> {
    index: &'a Index<'a>,
    text: String,
    include: &'a Path,
    target: &'a str,
}

impl<'a> Headers<'a> {
    fn facts(&self) -> Facts {
        self.read(true)
    }

    /// The types and functions alone.
    fn declarations(&self) -> Facts {
        self.read(false)
    }

    fn read(&self, with_macros: bool) -> Facts {
        let unit = self.parse("");
        let errors = unit.get_diagnostics();
        let error = errors.iter().find(|error| error.get_severity() >= Severity::Error);
        if let Some(error) = error {
            panic!("clang refuses {} for {}: {error}", self.include.display(), self.target);
        }
        let mut entities = unit.get_entity().get_children();
        entities.retain(|entity| self.is_public(entity));
        let mut facts = Facts::default();
        declarations::collect(&entities, &mut facts);
        if with_macros {
            macros::collect(self, &entities, &mut facts);
        }
        facts
    }

    /// Parses the headers followed by `probes`, whose first line is numbered 1.
    fn parse(&self, probes: &str) -> TranslationUnit<'a> {
        let mut arguments =
            ["-std=gnu11", "-nostdinc", "-w", "-ferror-limit=0", "-fno-spell-checking"]
                .map(str::to_owned)
                .to_vec();
        arguments.push(format!("--target={}", self.target));
        for folder in [self.include, &stubs("system"), &stubs("graphics")] {
            arguments.push(format!("-I{}", folder.display()));
        }
        self.index
            .parser(MAIN)
            .arguments(&arguments)
            .unsaved(&[Unsaved::new(MAIN, format!("{}{QUOTING}#line 1\n{probes}", self.text))])
            .detailed_preprocessing_record(probes.is_empty())
            .parse()
            .expect("libclang runs")
    }

    /// Whether this comes from NVIDIA's API, as opposed to a stub or compiler support in `crt/`.
    fn is_public(&self, entity: &Entity) -> bool {
        file(entity).is_some_and(|file| file.parent() == Some(self.include))
    }
}

fn file(entity: &Entity) -> Option<PathBuf> {
    Some(entity.get_location()?.get_expansion_location().file?.get_path())
}
