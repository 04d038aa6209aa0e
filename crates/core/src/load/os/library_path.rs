//! The system loader's folders where it cannot be asked for them, as with musl or a static program.

use std::ffi::OsString;

use crate::load::paths::next_entry;
use crate::load::variable;

/// The entries of `LD_LIBRARY_PATH` as it is now.
pub(crate) fn loader_folders() -> Vec<OsString> {
    // An empty entry means the working directory, but an empty value has no entries.
    let value = variable("LD_LIBRARY_PATH").filter(|value| !value.is_empty());
    let (mut rest, mut folders) = (value.as_deref(), Vec::new());
    while let Some(folder) = next_entry(&mut rest, false) {
        folders.push(if folder.is_empty() { ".".into() } else { folder.to_owned() });
    }
    folders
}
