//! What a program weighs with no bindings at all.

fn main() {}
