//! Small wheels of an invented toolkit, for the tests of the command and of the headers stage.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub const SOURCES: &str = r#"format = 1
meta = "toy-toolkit"

[installed]
manifest = "version.json"
release-macro = { header = "toy.h", name = "TOY_VERSION", major = 1000, minor = 10 }

[components.toy]
extras = ["toy"]
headers = ["toy.h"]
libraries = ["libtoy.so*"]
manifest-key = "libtoy"
"#;

/// Writes a wheel into `folder`. `metadata` is added to the required lines.
pub fn wheel(
    folder: &Path,
    name: &str,
    version: &str,
    metadata: &str,
    files: &[(&str, &[u8])],
) -> PathBuf {
    let stem = format!("{}-{version}", name.replace('-', "_"));
    let path = folder.join(format!("{stem}-py3-none-any.whl"));
    fs::create_dir_all(folder).unwrap();
    let mut zip = zip::ZipWriter::new(File::create(&path).unwrap());
    let mut add = |member: &str, bytes: &[u8]| {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(member, options.compression_method(zip::CompressionMethod::Stored)).unwrap();
        zip.write_all(bytes).unwrap();
    };
    files.iter().for_each(|(member, bytes)| add(member, bytes));
    let metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}");
    add(&format!("{stem}.dist-info/METADATA"), metadata.as_bytes());
    add(&format!("{stem}.dist-info/WHEEL"), b"Wheel-Version: 1.0\nTag: py3-none-any\n");
    zip.finish().unwrap();
    path
}

/// Writes the meta package and the one component of `release`, and gives the component's path.
pub fn publish(folder: &Path, release: &str, header: &str, library: &[u8]) -> PathBuf {
    let needs =
        format!("Provides-Extra: toy\nRequires-Dist: toy-lib=={release}.7.*; extra == 'toy'\n");
    wheel(folder, "toy-toolkit", &format!("{release}.1"), &needs, &[]);
    let files = [
        ("toy/include/toy.h", header.as_bytes()),
        ("toy/include/unwanted.h", b"#error\n"),
        ("toy/lib/libtoy.so.1", library),
    ];
    wheel(folder, "toy-lib", &format!("{release}.7"), "", &files)
}

/// Settings that make pip look only at `links`, a folder or a page, whatever the user's say.
pub fn pip_environment(links: impl Into<OsString>) -> Vec<(OsString, OsString)> {
    let fixed = [
        ("PIP_CONFIG_FILE", if cfg!(windows) { "nul" } else { "/dev/null" }),
        ("PIP_CONSTRAINT", ""),
        ("PIP_NO_INDEX", "1"),
        ("PIP_NO_CACHE_DIR", "1"),
        ("PIP_PROXY", ""),
        ("PIP_RETRIES", "1"),
        ("no_proxy", "127.0.0.1"),
    ];
    let fixed = fixed.into_iter().map(|(name, value)| (name.into(), value.into()));
    fixed.chain([("PIP_FIND_LINKS".into(), links.into())]).collect()
}
