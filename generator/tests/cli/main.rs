//! The `cudabind` command, run as a user runs it.

mod add_release;
mod cache;
mod exact;
mod guard;
mod history;
mod input;
#[cfg(target_os = "linux")]
mod interruptions;
#[cfg(target_os = "linux")]
mod mounts;
mod ownership;
mod parse_cache;
#[cfg(target_os = "linux")]
mod preload;
mod ranges;
mod regen;
mod support;
mod toy;
mod wheels;
