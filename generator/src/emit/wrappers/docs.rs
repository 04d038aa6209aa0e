//! A wrapper's docs, and a release's index of its wrappers by topic.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::body::Form;
use crate::classify::{Content, Method, Usage, Variant, Verdict, Wrapper};
use crate::emit::Crate;
use crate::emit::names::Names;
use crate::emit::raw::reference;
use crate::emit::text::{docs, ident, plain};
use crate::merge::Scope;

/// The heading of functions that their header puts under no topic.
const OTHER: &str = "Ungrouped functions";

/// `tuple` names the parts of the result, if that is a tuple.
pub(super) fn attributes(
    names: &Names<'_>,
    variant: &Variant,
    wrapper: &Wrapper,
    form: Form,
    tuple: &[String],
) -> TokenStream {
    let function = &variant.function;
    let (since, page) =
        (names.krate.since(function.since), reference(names.krate, &function.decl.topic));
    let mut paragraphs = vec![format!("Calls [`{}`]. {since} See {page}.", function.name())];
    if !tuple.is_empty() {
        paragraphs.push(format!("The result is `({})`.", tuple.join(", ")));
    }
    paragraphs.extend(arrays(wrapper, form));
    if !wrapper.answers.is_empty() {
        let statuses: Vec<_> =
            wrapper.answers.iter().map(|(name, _)| format!("`{name}`")).collect();
        let has_output = wrapper
            .all_slots()
            .iter()
            .any(|slot| matches!(slot.usage, Usage::Out(_) | Usage::Fields { whole: true, .. }));
        let gives = match form {
            Form::Plain if has_output => "`None`",
            Form::Plain => "`false`",
            _ => "an empty result",
        };
        paragraphs.push(format!("{} is no error: it gives {gives}.", statuses.join(" or ")));
    }
    if let Some(until) = &wrapper.until {
        paragraphs
            .push(format!("The views are of the library's memory, and end with {}.", plain(until)));
    }
    paragraphs.extend(
        names
            .krate
            .library
            .hazards
            .notes(function)
            .into_iter()
            .filter(|_| !wrapper.checks.is_empty()),
    );
    if !wrapper.conditions.is_empty() {
        paragraphs.push("# Safety".to_owned());
        paragraphs
            .extend(wrapper.conditions.iter().map(|condition| format!("- {}", plain(condition))));
    }
    let docs = docs(&paragraphs);
    let mut aliases = vec![wrapper.c_name.as_str(), function.name()];
    aliases.dedup();
    aliases.retain(|alias| *alias != wrapper.name);
    let deprecated = function.decl.deprecated.then(|| quote!(#[deprecated]));
    quote!(#docs #[doc(alias(#(#aliases),*))] #deprecated #[inline])
}

fn arrays(wrapper: &Wrapper, form: Form) -> Option<String> {
    let filling = wrapper.filling.as_ref()?;
    let twin = format!("[`{}_into`] allocates nothing", wrapper.name);
    Some(match (form, filling.content, &filling.method) {
        (_, Content::Flexible, _) => return None,
        (Form::Growing, Content::Text, _) => format!("Bytes that are not UTF-8 are replaced. {twin}, and keeps them."),
        (Form::Growing, ..) => format!("Returns every entry. {twin}."),
        (_, _, Method::Bounded(most)) => format!("Returns the filled start of the buffer, which must have room for {most}."),
        (_, _, Method::Probed | Method::Counted { .. }) => "Returns the filled start of the buffer, or an error if it is too short.".to_owned(),
        (_, _, Method::Caller) => "Returns the filled start of the buffer.".to_owned(),
        (_, Content::Text, _) => "Returns the bytes before the NUL. A short buffer gives an error or a shortened text.".to_owned(),
        _ => "Returns the filled start of the buffer. If that is all of it, there may be more entries.".to_owned(),
    })
}

/// The `//!` lines that list a release's functions under the topics of its headers.
pub(in crate::emit) fn index(krate: Crate<'_>, scope: &Scope) -> String {
    let variants = krate
        .library
        .classified
        .variants
        .iter()
        .filter(|variant| variant.releases.contains(&scope.release));
    let verdicts: HashMap<_, _> =
        variants.map(|variant| (variant.function.name(), &variant.verdict)).collect();
    let mut topics: Vec<(String, Vec<String>)> = Vec::new();
    for item in &scope.items {
        let name = match verdicts.get(item.name()) {
            Some(Verdict::Wrapped(wrapper)) => ident(&wrapper.name).to_string(),
            Some(Verdict::RawOnly(_)) => format!("sys::{}", item.name()),
            None => continue,
        };
        let topic = &item.decl.topic;
        let title = if topic.group.is_some() { plain(&topic.title) } else { OTHER.to_owned() };
        // A link to what a feature leaves out would be broken.
        let (title, entry) = match &topic.feature {
            Some(feature) => (format!("{title} (feature `{feature}`)"), format!("`{name}`")),
            None => (title, format!("[`{name}()`]")),
        };
        match topics.iter_mut().find(|(known, _)| *known == title) {
            Some((_, entries)) => entries.push(entry),
            None => topics.push((title, vec![entry])),
        }
    }
    topics
        .iter()
        .map(|(title, entries)| format!("//! # {title}\n//! {}\n", entries.join(", ")))
        .collect()
}
