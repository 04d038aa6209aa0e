//! Builds programs against the binding crates, in a package of their own under `target/`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::rust::{CHECKS, Program};
use crate::{c, library, workspace};

/// A Rust toolchain.
pub struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
}

impl Toolchain {
    /// The one that runs the tests.
    pub fn current() -> Self {
        let tool = |variable, name: &str| env::var_os(variable).unwrap_or(name.into()).into();
        Self { cargo: tool("CARGO", "cargo"), rustc: tool("RUSTC", "rustc") }
    }

    /// The current one, or that in `$CUDABIND_CROSS_TOOLCHAIN`, whichever has `target`'s std.
    pub fn for_target(target: &str) -> Option<Self> {
        let other = env::var_os("CUDABIND_CROSS_TOOLCHAIN").map(PathBuf::from);
        let other = other.map(|bin| Self { cargo: bin.join("cargo"), rustc: bin.join("rustc") });
        [Self::current()].into_iter().chain(other).find(|toolchain| {
            Path::new(&toolchain.print(&["target-libdir", "--target", target])).is_dir()
        })
    }

    /// The target that it runs on.
    pub fn host(&self) -> String {
        self.print(&["host-tuple"])
    }

    fn print(&self, what: &[&str]) -> String {
        crate::output(Command::new(&self.rustc).arg("--print").args(what)).trim().to_owned()
    }
}

/// A package of scratch programs.
pub struct Scratch {
    folder: PathBuf,
    build: PathBuf,
    programs: Vec<(String, Program)>,
}

impl Scratch {
    /// Writes the package `name` under `root`, with an executable for each program.
    ///
    /// All packages ask for the same features and share a build folder, so that the binding crates
    /// are compiled once. Executables must therefore be named differently across packages.
    pub fn new(root: &Path, name: &str, programs: Vec<(String, Program)>) -> Self {
        let folder = root.join(name);
        let mut manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\nautobins = false\n\n[workspace]\n\n\
             [profile.dev]\ndebug = false\nincremental = false\n\n[dependencies]\n"
        );
        for library in library::ALL {
            let releases = c::toolkits().iter().filter(|(release, _)| library.is_in(*release));
            let mut features: Vec<_> = releases.map(|(release, _)| release.module()).collect();
            features.extend(library.features.iter().map(|(feature, _)| feature.to_string()));
            let (name, path) = (library.name, workspace().join("crates").join(library.name));
            manifest +=
                &format!("cudabind-{name} = {{ path = {path:?}, features = {features:?} }}\n");
        }
        for (name, program) in &programs {
            manifest += &format!("\n[[bin]]\nname = \"{name}\"\npath = \"src/bin/{name}.rs\"\n");
            crate::write(&folder.join(format!("src/bin/{name}.rs")), &program.source());
        }
        crate::write(&folder.join("Cargo.toml"), &manifest);
        crate::write(&folder.join("Cargo.lock"), &crate::read(&workspace().join("Cargo.lock")));
        crate::write(&folder.join("src/checks.rs"), CHECKS);
        Self { folder, build: root.join("build"), programs }
    }

    /// Builds for the host. Returns what does not hold.
    pub fn build(&self) -> Vec<String> {
        self.cargo(&Toolchain::current(), &["build"], &self.build)
    }

    /// Type-checks for `target`. Returns what does not hold.
    pub fn check(&self, toolchain: &Toolchain, target: &str) -> Vec<String> {
        self.cargo(toolchain, &["check", "--target", target], &self.folder.join("build"))
    }

    /// The programs, by the names of their executables.
    pub fn programs(&self) -> &[(String, Program)] {
        &self.programs
    }

    /// A command that runs a built program.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.build.join("debug").join(program));
        // libcufile writes its log into the working directory.
        command.current_dir(&self.folder);
        command
    }

    fn cargo(&self, toolchain: &Toolchain, arguments: &[&str], build: &Path) -> Vec<String> {
        let done = Command::new(&toolchain.cargo)
            .args(arguments)
            .args(["--quiet", "--keep-going", "--message-format=short", "--target-dir"])
            .arg(build)
            .env("RUSTC", &toolchain.rustc)
            .env("CARGO_INCREMENTAL", "0")
            .current_dir(&self.folder)
            .output()
            .expect("cargo runs");
        if done.status.success() {
            return Vec::new();
        }
        let errors = String::from_utf8_lossy(&done.stderr);
        let mut problems: Vec<_> = errors.lines().filter_map(|line| self.explain(line)).collect();
        problems.dedup();
        if problems.is_empty() { vec![errors.into_owned()] } else { problems }
    }

    /// Turns `src/bin/NAME.rs:LINE:COLUMN: error: ...` into the claim of that line.
    fn explain(&self, diagnostic: &str) -> Option<String> {
        let (name, rest) = diagnostic.strip_prefix("src/bin/")?.split_once(".rs:")?;
        let (line, rest) = rest.split_once(':')?;
        let message = rest.split_once(": error")?.1.split_once(": ")?.1;
        let (_, program) = self.programs.iter().find(|(it, _)| it == name)?;
        Some(format!("in C, {}; in Rust, {message}", program.claim(line.parse().ok()?)))
    }
}
