//! Writes a library's hazards: the tables that its wrappers check, and the report.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::text::{NOTICE, plain};
use crate::analysis::Library;
use crate::hazard::{Eras, Finding, Verdict, symbol};
use crate::release::Release;

const CORE: &str = "cudabind_core::__private";

fn release(release: Release) -> String {
    format!("cudabind_core::Release::new({}, {})", release.major, release.minor)
}

fn eras(eras: &Eras) -> String {
    let era = |&(first, variant)| format!("        ({}, {}),\n", release(first), release(variant));
    format!("    eras: &[\n{}    ],\n", eras.0.iter().map(era).collect::<String>())
}

/// The text of `src/generated/hazards.rs`.
pub(super) fn tables(library: &Library) -> String {
    let mut text = format!("// {NOTICE}\n\n//! What wrappers check the loaded library against.\n");
    for guard in library.hazards.guards.values() {
        let _ = write!(
            text,
            "\npub(crate) static {}: {CORE}::Hazard = {CORE}::Hazard {{\n{}    refuses_newer: {},\n}};\n",
            guard.table,
            eras(&guard.eras),
            guard.refuses_newer
        );
    }
    for each in &library.hazards.renumberings {
        let variants: Vec<_> = each.variants.iter().copied().map(release).collect();
        let _ = write!(
            text,
            "\npub(crate) static {}: {CORE}::Renumbering = {CORE}::Renumbering {{\n{}    variants: &[{}],\n    numbers: &[\n",
            each.table,
            eras(&each.eras),
            variants.join(", ")
        );
        for row in &each.rows {
            let number =
                |number: &Option<u32>| number.map_or("u32::MAX".into(), |it| it.to_string());
            let numbers: Vec<_> = row.numbers.iter().map(number).collect();
            let _ = writeln!(text, "        {}, // {}", numbers.join(", "), row.name);
        }
        text += "    ],\n};\n";
    }
    text
}

/// The name and text of the library's file in `headers-config/reports`.
pub(super) fn report(library: &Library) -> (String, String) {
    let mut entries: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    let mut rules: BTreeMap<_, BTreeMap<Release, BTreeSet<&str>>> = BTreeMap::new();
    for finding in &library.hazards.findings {
        match &finding.verdict {
            Verdict::Resolved(entry, _) => entries.entry(entry).or_default().push(finding),
            Verdict::SetAside(rule) => {
                rules
                    .entry(*rule)
                    .or_default()
                    .entry(finding.to)
                    .or_default()
                    .insert(&finding.name);
            }
            // These stop the run before anything is written.
            Verdict::Open => {}
        }
    }

    let title = plain(&library.input.file.policy.library.title);
    let mut text = format!(
        "<!-- {NOTICE} -->\n\n# Hazards of {title}\n\nWhat changes between releases under one symbol of one library file. \
         A change is listed under the first release that has it.\n\n## Resolved by policy\n"
    );
    for findings in entries.values() {
        resolved(&mut text, findings);
    }
    text += if entries.is_empty() { "\nNone.\n" } else { "" };
    text += "\n## Set aside by rule\n";
    for (rule, releases) in &rules {
        let _ = writeln!(text, "\n### {}\n", rule.title());
        for (release, names) in releases {
            let _ = writeln!(text, "- {release}: {}", code_list(names.iter().copied()));
        }
    }
    text += if rules.is_empty() { "\nNone.\n" } else { "" };
    (format!("{}-hazards.md", library.name()), text)
}

/// The findings of one policy entry.
fn resolved(text: &mut String, findings: &[&Finding]) {
    let Some(Verdict::Resolved(entry, resolution)) = findings.first().map(|first| &first.verdict)
    else {
        return;
    };
    let (action, reason) = (resolution.action.key(), plain(&resolution.reason));
    let _ = writeln!(text, "\n### {}\n\n`{action}`: {reason}\n", plain(entry));
    for Finding { subject, name, from, to, details, .. } in findings {
        let _ =
            writeln!(text, "- {from} to {to}, {} `{name}`: {}", subject.word(), details.join("; "));
    }
    let functions: BTreeSet<_> =
        findings.iter().flat_map(|each| &each.functions).map(|name| symbol(name)).collect();
    if !functions.is_empty() {
        let _ = writeln!(text, "\nFunctions: {}", code_list(functions));
    }
}

fn code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
