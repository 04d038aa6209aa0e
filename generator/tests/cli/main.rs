//! The `cudabind` command, run as a user runs it.

mod add_release;
mod cache;
mod guard;
mod history;
mod input;
mod parse_cache;
mod ranges;
mod regen;
mod support;
mod toy;
mod wheels;
