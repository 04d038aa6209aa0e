//! The names that folders have for the processor that the program is built for.

/// The target's folder under `/usr/lib`, or under a toolkit's `targets`.
#[cfg(not(target_arch = "aarch64"))]
macro_rules! target {
    (system) => {
        "x86_64-linux-gnu"
    };
    (toolkit) => {
        "x86_64-linux"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! target {
    (system) => {
        "aarch64-linux-gnu"
    };
    (toolkit) => {
        "sbsa-linux"
    };
}
