//! Structs, unions, enums and typedefs.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use quote::quote;

use super::{facts, rename};
use crate::c::{Kind, Lookup, Prim, Record, Type};
use crate::emit::names::Names;
use crate::emit::text::{docs, ident, invoke, lines, number, pretty};
use crate::emit::{Crate, Promise};
use crate::merge::{Item, digest};
use crate::policy::matches_any;
use crate::release::Release;

type Id<'a> = (&'a str, Release);

/// What a type's declaration needs to know of other items.
pub(super) struct Shared<'a> {
    /// The enumerators of each enum, from all its releases.
    members: HashMap<Id<'a>, Vec<&'a Item>>,
    /// Enumerators that had another value in an earlier release, and so are likely to change again.
    drifting: HashSet<Id<'a>>,
    /// The types that functions return.
    returned: HashSet<Id<'a>>,
}

impl<'a> Shared<'a> {
    pub fn new(krate: Crate<'a>) -> Self {
        let merged = &krate.library.merged;
        let mut shared =
            Self { members: HashMap::new(), drifting: HashSet::new(), returned: HashSet::new() };
        let mut first_values = HashMap::new();
        for item in &merged.items {
            let scope = merged.scope_of(item);
            match &item.decl.kind {
                Kind::Enumerator { ty, value } => {
                    if *first_values.entry(item.name()).or_insert(value) != value {
                        shared.drifting.insert(item.id());
                    }
                    if let Some(owner) = scope.definition(ty) {
                        shared.members.entry(owner.id()).or_default().push(item);
                    }
                }
                Kind::Function(signature) => {
                    shared.returned.extend(scope.definition(&signature.ret).map(Item::id))
                }
                _ => {}
            }
        }
        shared
    }

    pub fn enumeration(
        &self,
        names: &Names<'_>,
        item: &Item,
        repr: Prim,
        promises: &mut Vec<Promise>,
    ) -> Result<String> {
        let raw = &names.krate.policy().raw;
        let members = self.members.get(&item.id()).map_or(&[][..], Vec::as_slice);
        let mut counts = BTreeMap::<&str, usize>::new();
        members.iter().for_each(|member| *counts.entry(member.name()).or_default() += 1);
        let name = ident(item.name());
        let mut body: String =
            lines(&facts(names, item)).iter().map(|line| format!("///{line}\n")).collect();
        body += &format!("pub struct {name}({}) {{\n", names.prim(repr));
        // The type is shared between releases, so it can hold only the values that they agree on.
        let is_pinned = |member: &Item| {
            raw.pinned.get(member.name()).is_some_and(|release| member.releases.contains(release))
        };
        let is_steady =
            |member: &Item| counts[member.name()] == 1 && !self.drifting.contains(&member.id());
        for member in members.iter().filter(|member| is_steady(member) || is_pinned(member)) {
            let value = member.decl.kind.constant().map_or(0, |(_, value)| value);
            body += &format!(
                "    {} = {value}, {:?};\n",
                ident(member.name()),
                names.krate.since(member.since)
            );
            let path = format!("sys::{name}::{}", member.name());
            promises.push(Promise {
                name: path,
                digest: digest(&value.to_string()),
                releases: member.releases.clone(),
            });
        }
        let mut text = invoke(&names.core("c_enum").to_string(), &(body + "}"));
        if matches_any(&raw.flags, item.name()) {
            text += &format!("{}!({name});\n", names.core("c_flags"));
            promises.push(Promise {
                name: format!("sys::{name}::bitor"),
                digest: 0,
                releases: item.releases.clone(),
            });
        }
        Ok(text)
    }

    /// What a type needs if functions return it: a value for a call that cannot be made, and its check.
    pub fn returned(&self, names: &Names<'_>, item: &Item) -> Result<String> {
        let (status, name) = (&names.krate.policy().status, ident(item.name()));
        let is = |other: &str| {
            names.scope.definition(&Type::named(other)).is_some_and(|found| found.id() == item.id())
        };
        Ok(match &status.carrier {
            _ if is(&status.ty) => format!("{}!({name});\n", names.core("status")),
            Some(carrier) if is(&carrier.ty) => {
                let (field, detail) = (ident(&carrier.field), ident(&carrier.detail));
                let of = names.scope.value(&carrier.detail_of).unwrap_or_default();
                format!("{}!({name}.{field}, {of} => {detail});\n", names.core("status"))
            }
            _ if self.returned.contains(&item.id()) => {
                format!("{}!({name} => Self::default());\n", names.core("fallback"))
            }
            _ => String::new(),
        })
    }
}

pub(super) fn record(names: &Names<'_>, item: &Item, record: &Record) -> Result<String> {
    let raw = &names.krate.policy().raw;
    let (name, docs) = (ident(item.name()), docs(&facts(names, item)));
    let fields = record.fields.iter().map(|field| {
        let (name, ty) = (ident(&field.name), names.ty(&field.ty));
        quote!(pub #name: #ty)
    });
    let align = match (
        record.align.map(number),
        raw.windows_align.get(item.name()).copied().map(number),
    ) {
        (None, None) => quote!(),
        (Some(align), None) => quote!(#[repr(align(#align))]),
        (align, Some(windows)) => {
            let align = align.into_iter();
            quote!(#(#[cfg_attr(not(windows), repr(align(#align)))])* #[cfg_attr(windows, repr(align(#windows)))])
        }
    };
    let mut text = if record.union {
        pretty(quote!(#docs #[repr(C)] #align pub union #name { #(#fields),* }))?
    } else {
        pretty(quote!(#docs #[repr(C)] #align #[derive(Debug)] pub struct #name { #(#fields),* }))?
    };
    text += &match (item.version, &raw.version_field) {
        _ if record.union => format!("{}!({name});\n", names.core("c_union")),
        (Some(version), Some(field)) => {
            format!("{}!({name}, {} = {version:#x});\n", names.core("c_struct"), ident(field))
        }
        _ => format!("{}!({name});\n", names.core("c_struct")),
    };
    let anonymous: Vec<_> = record.fields.iter().filter(|field| field.anonymous).collect();
    if let (false, [only]) = (record.union, &anonymous[..]) {
        text += &format!(
            "{}!({name}.{}: {});\n",
            names.core("anonymous_member"),
            ident(&only.name),
            names.ty(&only.ty)
        );
    }
    Ok(text)
}

pub(super) fn alias(names: &Names<'_>, item: &Item, ty: &Type) -> Result<String> {
    // Unlike a type alias, an import can also be called as the newtype's constructor.
    if let Some((target, Kind::Enum(_))) = names.scope.nominal(ty) {
        return Ok(rename(names, item, target));
    }
    let (name, docs, ty) = (ident(item.name()), docs(&facts(names, item)), names.ty(ty));
    pretty(quote!(#docs pub type #name = #ty;))
}
