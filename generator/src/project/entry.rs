//! The files in which the cache keeps what was learned from headers.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// An entry is the SHA-256 of its JSON, then the JSON. A damaged one is as good as none.
pub(super) fn read<T: DeserializeOwned>(entry: &Path) -> Option<T> {
    let bytes = fs::read(entry).ok()?;
    let (seal, json) = bytes.split_at_checked(32)?;
    (Sha256::digest(json)[..] == *seal).then(|| serde_json::from_slice(json).ok())?
}

pub(super) fn store(entry: &Path, value: &impl Serialize) -> Result<()> {
    let folder = entry.parent().unwrap_or(entry);
    fs::create_dir_all(folder)?;
    let json = serde_json::to_vec(value)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Sha256::digest(&json))?;
    file.write_all(&json)?;
    file.persist(entry)?;
    Ok(())
}
