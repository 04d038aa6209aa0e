//! The analysis of small made-up libraries.
//!
//! These are no unit tests, for which this optimised crate would be compiled a second time.

mod diff;
mod hazards;
