//! Shows which symbol each `sys` name calls, with a library whose functions print their own names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use crate::facts::History;
use crate::library::Library;
use crate::rust::Program;
use crate::scratch::Scratch;

/// Runs `program`, built as `name`, for each release. Returns the calls that went astray.
pub fn misdirected(
    library: &Library,
    history: &History,
    scratch: &Scratch,
    (name, program): &(String, Program),
    folder: &Path,
) -> Vec<String> {
    let path = folder.join(format!("lib{name}.so"));
    compile(&program.calls.values().collect(), &path);

    // A process for each release, so that no slot is filled by an earlier release's call.
    let mut reached = BTreeMap::new();
    for (release, _) in history {
        let mut command = scratch.command(name);
        let output = crate::output(command.arg(release.module()).env(library.variable(), &path));
        for (line, symbols) in output.lines().filter_map(|line| line.split_once(' ')) {
            reached.insert(line.parse::<usize>().expect("a line number"), symbols.to_owned());
        }
    }
    let astray = program.calls.iter().filter_map(|(line, wanted)| {
        let found = reached.get(line).map_or("nothing", String::as_str);
        let claim = program.claim(*line);
        (found != wanted).then(|| format!("in C, {claim} calls {wanted}; in Rust, {found}"))
    });
    astray.collect()
}

fn compile(symbols: &BTreeSet<&String>, path: &Path) {
    // One prototype serves for all: the caller owns the arguments, and discards the result.
    let mut text = "#include <unistd.h>\n\
        #define NAMED(f) long f(void) { return write(1, \" \" #f, sizeof #f) < 0; }\n"
        .to_owned();
    text.extend(symbols.iter().map(|symbol| format!("NAMED({symbol})\n")));
    let source = path.with_extension("c");
    crate::write(&source, &text);
    crate::output(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([path, &source]));
}
