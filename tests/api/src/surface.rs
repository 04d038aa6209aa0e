//! A package's public API as lines of text. Hidden items are not in rustdoc's JSON, so not here.

use std::fs;

use anyhow::{Context, Result};
use public_api::PublicItem;
use public_api::tokens::Token;
use serde_json::Value;

use crate::rustdoc;

/// Ends the line of an item that is there only with some feature.
const OPTIONAL: &str = " // with all features";

/// Auto traits that stable Rust cannot name, and which come and go with its versions.
const UNSTABLE: [&str; 3] = ["Freeze", "UnsafeUnpin", "StructuralPartialEq"];

/// The lines, with those of one type together.
pub struct Surface(Vec<String>);

impl Surface {
    pub fn of(package: &str) -> Result<Self> {
        let (mut always, all) = (describe(package, false)?, describe(package, true)?);
        // An item that some feature takes away is not always there either.
        always.retain(|line| all.contains(line));
        let label = |line: String| if always.contains(&line) { line } else { line + OPTIONAL };
        Ok(Self(all.into_iter().map(label).collect()))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether a record's `line` holds. An item may stop needing a feature, but not start to.
    pub fn has(&self, line: &str) -> bool {
        self.lines().any(|own| own == line || Some(own) == line.strip_suffix(OPTIONAL))
    }
}

fn describe(package: &str, all_features: bool) -> Result<Vec<String>> {
    let folder = tempfile::tempdir().context("cannot create a temporary folder")?;
    let path = rustdoc::document(package, all_features, folder.path())?;
    let unreadable = || format!("cannot read rustdoc's JSON for {package}; use `cargo xtask api`");
    let builder = public_api::Builder::from_rustdoc_json(&path).omit_blanket_impls(true);
    let api = builder.build().with_context(unreadable)?;
    let json: Value = serde_json::from_slice(&fs::read(&path)?).with_context(unreadable)?;
    let mut lines = Vec::new();
    for item in api.items() {
        let inner = &json["index"][item.id().0.to_string()]["inner"];
        let implemented = inner["impl"]["trait"]["path"].as_str().unwrap_or_default();
        // To lack a trait is no promise, and gaining one is an addition.
        if inner["impl"]["is_negative"] == true || UNSTABLE.contains(&implemented) {
            continue;
        }
        let mut line = item.to_string();
        // A method's own line does not show the bounds that its block sets.
        if let Some(block) = bounded_block(item, &api, &json) {
            line += &format!(" // in {block}");
        }
        for line in [Some(line), closed_list(item, &json)].into_iter().flatten() {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    Ok(lines)
}

/// The generic inherent `impl` block that holds `item`, if there is one.
fn bounded_block<'a>(
    item: &PublicItem,
    api: &'a public_api::PublicApi,
    json: &Value,
) -> Option<&'a PublicItem> {
    let parent = item.parent_id()?;
    let block = json["index"][parent.0.to_string()]["inner"].get("impl")?;
    let is_generic = block["generics"]["params"].as_array().is_some_and(|it| !it.is_empty());
    (is_generic && block["trait"].is_null()).then(|| api.items().find(|it| it.id() == parent))?
}

/// One line for all the members that users must spell out, since adding one breaks those users:
/// the variants of an enum, the fields of a struct that they can build, a trait's required items.
fn closed_list(item: &PublicItem, json: &Value) -> Option<String> {
    let entry = |id: &Value| &json["index"][id.to_string()];
    let own = entry(&item.id().0.into());
    if own["attrs"].as_array()?.iter().any(|attribute| attribute == "non_exhaustive") {
        return None;
    }
    let (kind, inner) = own["inner"].as_object()?.iter().next()?;
    let (heading, members): (_, Vec<_>) = match kind.as_str() {
        "enum" if inner["has_stripped_variants"] == false => {
            ("the variants of", inner["variants"].as_array()?.iter().collect())
        }
        "struct" | "variant" => {
            let shape = &inner["kind"];
            let named = shape.get("plain").or(shape.get("struct"));
            let fields = named.filter(|it| it["has_stripped_fields"] == false)?;
            ("the fields of", fields["fields"].as_array()?.iter().collect())
        }
        "trait" => {
            let required = |id: &&Value| is_required(&entry(id)["inner"]);
            ("the required items of", inner["items"].as_array()?.iter().filter(required).collect())
        }
        _ => return None,
    };
    let mut names: Vec<_> =
        members.into_iter().filter_map(|id| entry(id)["name"].as_str()).collect();
    names.sort();
    Some(format!("{heading} {} are [{}]", path(item), names.join(", ")))
}

fn is_required(member: &Value) -> bool {
    member["function"]["has_body"] == false
        || member.get("assoc_const").is_some_and(|constant| constant["value"].is_null())
        || member.get("assoc_type").is_some_and(|ty| ty["type"].is_null())
}

/// The item's name with its modules, such as `cudabind_core::Release`.
fn path(item: &PublicItem) -> String {
    let is_part = |token: &&Token| {
        matches!(token, Token::Identifier(_) | Token::Type(_)) || token.text() == "::"
    };
    item.tokens().skip_while(|token| !is_part(token)).take_while(is_part).map(Token::text).collect()
}
