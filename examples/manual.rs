//! The pages of the manual that have Rust snippets, so that `cargo test` compiles those.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme "../README.md"
    hazards "../docs/hazards.md"
    loading "../docs/loading.md"
    migrating "../docs/migrating.md"
    releases "../docs/releases.md"
    wrappers "../docs/wrappers.md"
}
