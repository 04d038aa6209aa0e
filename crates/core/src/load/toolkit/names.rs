//! What a file's name says: whether it is a library's, and of which major of CUDA.

use std::path::{Path, PathBuf};

use super::folders::{by_newest, select};
use crate::spec::Spec;

/// The toolkit's libraries whose names have CUDA's major in them.
const NUMBERED: &[&str] =
    &["cudart", "cublas", "cublasLt", "nvrtc", "nvJitLink", "nvfatbin", "cupti", "nvjpeg"];
/// Its other libraries.
const UNNUMBERED: &[&str] = &["cufft", "cufile", "curand", "cusolver", "cusparse", "nvvm"];
/// Libraries that have a line of versions of their own, and a build for each major.
const OWN_LINE: &[&str] = &["cudnn", "cutensor", "nccl"];

/// The letters that the name of a library's file starts with, such as `cudart`.
fn is_among(name: &str, stems: &[&str]) -> bool {
    let name = name.strip_prefix("lib").unwrap_or(name);
    let stem = &name[..name.bytes().take_while(u8::is_ascii_alphabetic).count()];
    stems.iter().any(|known| known.eq_ignore_ascii_case(stem))
}

/// Whether this is one of the libraries that a host, such as PyTorch, may have loaded.
pub(super) fn is_known(name: &str) -> bool {
    [NUMBERED, UNNUMBERED, OWN_LINE].iter().any(|stems| is_among(name, stems))
}

pub(super) fn has_own_line(name: &str) -> bool {
    is_among(name, OWN_LINE)
}

/// The 12 of `libcudart.so.12` or `nvrtc64_120_0.dll`.
pub(super) fn cuda_major(name: &str) -> Option<u8> {
    if !is_among(name, NUMBERED) {
        return None;
    }
    as_major(after(name, ".so.").or(after(name, "_"))?.get(..2)?)
}

/// What follows the first `mark` in `text`.
#[inline(never)]
pub(super) fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    (0..text.len()).find_map(|at| text.get(at..)?.strip_prefix(mark))
}

/// `digits` as a major of CUDA. Years and the HPC SDK's versions are out of this range.
pub(super) fn as_major(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|major| (10..20).contains(major))
}

/// The names that the library's file may have here, the usual one first.
pub(super) fn of(spec: &Spec) -> Vec<&'static str> {
    let mut names = Vec::from_iter(Some(spec.file_name()).filter(|name| !name.is_empty()));
    names.extend_from_slice(spec.also(cfg!(windows)).names);
    names
}

/// Whether the file `name` is `wanted`, or another update of it.
pub(super) fn is_same(name: &str, wanted: &str) -> bool {
    matches(name, wanted) || updates_of(wanted).is_some_and(|pattern| matches(name, &pattern))
}

/// A DLL with three numbers in its name, as CUPTI's, has another last one in each update of a release.
fn updates_of(name: &str) -> Option<String> {
    let stem = name.strip_suffix(".dll")?;
    let update = after(after(stem, ".")?, ".").filter(|it| it.parse::<u8>().is_ok())?;
    Some(format!("{}*.dll", stem.strip_suffix(update)?))
}

/// Whether `name` fits `pattern`, in which `*` stands for any text. Windows ignores case.
pub(super) fn matches(name: &str, pattern: &str) -> bool {
    let is_equal = |a: &str, b: &str| a == b || cfg!(windows) && a.eq_ignore_ascii_case(b);
    let Some(rest) = after(pattern, "*") else { return is_equal(name, pattern) };
    let start = &pattern[..pattern.len() - rest.len() - 1];
    name.get(..start.len()).is_some_and(|own| is_equal(own, start))
        && (start.len()..=name.len()).any(|at| name.get(at..).is_some_and(|it| matches(it, rest)))
}

/// The files in `folder` that fit `pattern`, the shortest name first.
pub(super) fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = match pattern.contains('*') {
        true => select(folder, &|name| matches(name, pattern), &|a, b| (a.len(), a) < (b.len(), b)),
        false => vec![folder.join(pattern)],
    };
    paths.retain(|path| path.is_file());
    paths
}

/// The files in `folder` that are other updates of `names`, the newest first.
pub(super) fn other_updates(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    if names.iter().all(|name| updates_of(name).is_none()) {
        return Vec::new();
    }
    let is_other = |own: &str| !names.contains(&own) && names.iter().any(|name| is_same(own, name));
    select(folder, &is_other, &by_newest)
}
