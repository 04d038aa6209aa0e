//! Runs a program against a library whose functions print their own names.

use std::collections::BTreeMap;

use cudabind_tests_support::{StandIn, plan};
use gen_project::Release;

use crate::facts::{Facts, History};
use crate::library::Library;
use crate::rust::up::UpCalls;
use crate::scratch::Scratch;

/// Lets `NAMED(f)` define a function that prints its name. One body serves for all: the caller owns
/// the arguments, and discards the result. As C, the 50,000 of them would take five times as long.
const NAMED: &str = r#"
#include <string.h>
#include <unistd.h>
__attribute__((used)) static long say(const char *text) { return write(1, text, strlen(text)) < 0; }
#define SAY(f) say(" " #f)
#define NAMED(f) __asm__(".pushsection .text; .globl " #f "; .type " #f ", @function; " \
    #f ": lea 1f(%rip), %rdi; jmp say; 1: .asciz \" " #f "\"; .popsection");
"#;

/// Runs the built program `name` for each of `releases`. Returns the lines that printed wrongly.
pub fn run(scratch: &Scratch, name: &str, library: &Library, releases: &[Release]) -> Vec<String> {
    let program = scratch.program(name).expect("the package has this program");
    let mut source = NAMED.to_owned();
    source.extend(program.symbols.iter().map(|symbol| format!("NAMED({symbol})\n")));

    let (mut files, mut printed) = (BTreeMap::new(), BTreeMap::new());
    // A process for each release, so that no slot is filled by an earlier release's call.
    for release in releases {
        let number = release.to_string();
        let build = || StandIn::new(library.file, &number, &source).flag("-g0").build();
        let file = files.entry(library.file.soname(&number)).or_insert_with(build);
        let mut command = scratch.command(name);
        let output =
            crate::output(command.arg(release.module()).env(library.file.variable(), file));
        printed.extend(by_line(&output));
    }
    let wrong = program.outputs.iter().filter_map(|(line, wanted)| {
        let found = printed.get(line).map_or("nothing", String::as_str);
        let claim = program.claim(*line);
        (found != wanted).then(|| format!("{claim}: C gives {wanted}, and Rust {found}"))
    });
    wrong.collect()
}

fn by_line(output: &str) -> impl Iterator<Item = (usize, String)> {
    let lines = output.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(line, text)| (line.parse().expect("a line number"), text.to_owned()))
}

/// Runs each `_up` module of the built program `name` on a stand-in for each release that it claims,
/// which has only that release's symbols. Returns the calls that reached another function than C's.
pub fn run_up(
    scratch: &Scratch,
    name: &str,
    library: &Library,
    history: &History,
    calls: &UpCalls,
) -> Vec<String> {
    let mut problems = Vec::new();
    for (loaded, facts) in history {
        let source = of_release(library, *loaded, facts);
        let file = StandIn::new(library.file, &loaded.to_string(), source).flag("-g0").build();
        let symbols: BTreeMap<_, _> = facts.paths().map(|(path, it)| (path, &it.symbol)).collect();
        for (own, lines) in calls.iter().filter(|it| library.claimed_by_up(*it.0).contains(loaded))
        {
            let (module, mut command) = (own.up_module(), scratch.command(name));
            let output = crate::output(command.arg(&module).env(library.file.variable(), &file));
            let printed: BTreeMap<_, _> = by_line(&output).collect();
            for (line, path) in lines {
                let (wanted, found) =
                    (symbols[path], printed.get(line).map_or("nothing", String::as_str));
                if found != wanted {
                    let label = format!("{} {module} on {loaded}", library.name);
                    problems.push(format!("{label}: {path} is {wanted} in C, and {found} in Rust"));
                }
            }
        }
    }
    problems
}

/// The source of a library that has the functions of one release, and tells the loader which it is.
fn of_release(library: &Library, release: Release, facts: &Facts) -> String {
    let own = plan().iter().find(|it| it.name == library.name).expect("the plan has every policy");
    let version = own.versions.iter().find(|it| it.release == release.to_string());
    let functions = facts.paths().map(|(_, it)| it).filter(|it| library.declares(it));
    let functions: BTreeMap<_, _> = functions.map(|it| (&it.symbol, &it.signature)).collect();
    let define = |(symbol, signature): (&String, &Vec<String>)| {
        let Some(version) = version.filter(|it| it.symbol.as_ref() == Some(symbol)) else {
            return format!("NAMED({symbol})\n");
        };
        let (number, [of_major, of_minor]) = (version.number, version.factors);
        let (major, minor, patch) =
            (number / of_major, number % of_major / of_minor, number % of_minor);
        let (parameters, answer) = match &signature[..] {
            [_, _] => ("int *out", format!("*out = {number}")),
            [first, _, _] if first.starts_with('*') => {
                ("int *major, int *out", format!("*major = {major}, *out = {minor}"))
            }
            _ => {
                ("int part, int *out", format!("*out = (int[]){{{major}, {minor}, {patch}}}[part]"))
            }
        };
        // The loader passes pointers, and the proof passes zeroes.
        format!("int {symbol}({parameters}) {{ return out ? ({answer}, 0) : SAY({symbol}); }}\n")
    };
    NAMED.to_owned() + &String::from_iter(functions.into_iter().map(define))
}
