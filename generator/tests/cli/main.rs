//! The `cudabind` command, run as a user runs it.

mod add_release;
mod cache;
mod exact;
mod guard;
mod history;
mod input;
mod regen;
mod support;
mod toy;
mod wheels;
