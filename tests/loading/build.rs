//! Gives the test program a run path, which only the linker can set.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // Both entries lead into the folder of a test's child, and only the first is absolute.
        let entries = "/proc/self/cwd/run-path:relative-run-path";
        println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{entries}");
    }
}
