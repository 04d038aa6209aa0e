//! Each C construct is bound exactly, or is refused by name.

mod bound;
mod random;
mod refused;

use std::collections::BTreeMap;
use std::process::Command;

use crate::support::{Run, put, said};
use crate::toy::{POLICY, Toy, header};

/// A generated toy crate, whose further functions are called `probe…` or `match`, and have no wrappers.
struct Probed {
    toy: Toy,
    header: String,
    /// Each open decision of the first run, by the key that settled it.
    refused: BTreeMap<String, String>,
}

impl Probed {
    /// Generates the crate. All that is refused must be listed by one run, and settled by its entry.
    fn new(more: &str) -> Self {
        Self::with(Toy::new(), more)
    }

    fn with(toy: Toy, more: &str) -> Self {
        let header = header(&format!("#include <stddef.h>\nint probeNothing(void);\n{more}"));
        toy.append(
            POLICY,
            "\n[raw_only]\n\"probe*|match_\" = \"only the raw layer is tested\"\n\n[raw.skip]\n",
        );
        let output = toy.add("1.0", &header).output().unwrap();
        let (said, mut refused) = (said(&output), BTreeMap::new());
        assert!(!said.contains("panicked") && !said.to_lowercase().contains("bindgen"), "{said}");
        for decision in said.split("open decision: ").skip(1) {
            let [question, section, entry] = [0, 1, 2].map(|at| decision.lines().nth(at).unwrap());
            assert!(section.contains("[raw.skip]"), "{said}");
            toy.append(POLICY, &format!("{entry}\n"));
            let key = entry.split_once(" = ").unwrap().0.trim().trim_matches('"');
            refused.insert(key.to_owned(), question.to_owned());
        }
        if !output.status.success() {
            toy.add("1.0", &header).succeeds();
        }
        Self { toy, header, refused }
    }

    /// Builds `library` with the C compiler and `program` against the crate, and runs the two.
    fn run(&self, library: &str, program: &str) {
        if !cfg!(target_os = "linux") || Command::new("cc").arg("--version").output().is_err() {
            return println!("SKIPPED: the library needs Linux and `cc`");
        }
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let version = "toyResult toyGetVersion(int *version) { *version = 1000; return 0; }";
        put(root, "toy.c", format!("{}\n{version}\n{library}", self.header));
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-O1", "-w", "-Wno-psabi", "-o", "libtoy.so.1", "toy.c"]);
        cc.current_dir(root).succeeds();

        let path = toml::Value::from(self.toy.root.join("crates/toy").to_str().unwrap());
        let manifest = format!(
            "[package]\nname = \"program\"\nedition = \"2024\"\n\n[workspace]\n\n\
             [dependencies]\ncudabind-toy = {{ path = {path}, features = [\"v1_0\"] }}\n\n\
             [profile.dev]\ndebug = false\nincremental = false\n"
        );
        put(root, "Cargo.toml", manifest);
        let prelude =
            "#![allow(warnings)]\nuse cudabind_toy::v1_0::sys::*;\nuse std::mem::offset_of;";
        put(root, "src/main.rs", format!("{prelude}\n{program}"));
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "--offline"]).current_dir(root);
        cargo.env("CARGO_TARGET_DIR", root.join("target"));
        cargo.env("CUDABIND_TOY_LIBRARY", root.join("libtoy.so.1")).succeeds();
    }
}
