//! Writes a call of every wrapper that returns an array, in each of its variants.
//!
//! The list comes from the wrappers' return types, so one that the report omits fails the build.

mod call;
mod surface;

use std::path::Path;
use std::{env, fs};

use quote::quote;

const LIBRARIES: [&str; 5] = ["cufile", "driver", "nvml", "nvrtc", "runtime"];

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut cases = Vec::new();
    for library in LIBRARIES {
        let generated = root.join(format!("crates/{library}/src/generated"));
        let report = root.join(format!("headers-config/reports/{library}-wrappers.txt"));
        println!("cargo::rerun-if-changed={}", generated.display());
        println!("cargo::rerun-if-changed={}", report.display());
        if env::var_os("CARGO_FEATURE_EVERY_RELEASE").is_some() {
            let (surface, report) = (surface::read(&generated), surface::text(&report));
            let case = |wrapper| call::case(library, &surface, wrapper, &report);
            cases.extend(surface.wrappers.iter().filter_map(case));
        }
    }
    let file = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("cases.rs");
    fs::write(file, quote!(&[#(#cases),*]).to_string()).expect("the folder is writable");
}
