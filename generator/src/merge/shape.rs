//! Digests of declarations that ignore spelling: aliases, parameter names and docs.

use std::collections::HashMap;
use std::fmt::Write;

use sha2::{Digest as _, Sha256};

use crate::c::{Kind, Lookup, Record, Signature, Type};
use crate::model::Api;

/// The same on every host and in every version, since the API record holds it.
pub(crate) type Digest = u64;

pub(crate) fn digest(text: &str) -> Digest {
    Sha256::digest(text).iter().take(8).fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

pub(super) struct Shapes<'a> {
    api: &'a Api,
    /// Whether the names of structs and enums count.
    named: bool,
    known: HashMap<&'a str, Digest>,
}

impl<'a> Shapes<'a> {
    pub fn new(api: &'a Api, named: bool) -> Self {
        Self { api, named, known: HashMap::new() }
    }

    /// The digest of the declaration of `name` and of all that it reaches.
    pub fn of(&mut self, name: &'a str) -> Digest {
        if let Some(&known) = self.known.get(name) {
            return known;
        }
        // A struct that points to itself meets this placeholder.
        self.known.insert(name, 0);
        let kind = self.api.kind(name);
        let mut text =
            if self.named || kind == Some(&Kind::Opaque) { name.to_owned() } else { String::new() };
        let _ = match kind {
            None | Some(Kind::Opaque) => write!(text, " opaque"),
            Some(Kind::Enum(repr)) => write!(text, " enum {}", repr.rust()),
            Some(Kind::Record(record)) => write!(text, " {}", self.record(record)),
            Some(Kind::Alias(ty)) => write!(text, " = {}", self.ty(ty)),
            Some(Kind::Enumerator { ty, value } | Kind::Constant { ty, value, .. }) => {
                write!(text, ": {} = {value}", self.ty(ty))
            }
            Some(Kind::Text(literal)) => write!(text, " = \"{literal}\""),
            Some(Kind::Function(signature)) => write!(text, "{}", self.signature(signature)),
            Some(Kind::Mapping(target)) => write!(text, " -> {:x}", self.of(target)),
            Some(Kind::Formula(formula)) => {
                write!(text, "{} {}", self.signature(&formula.signature), formula.body)
            }
            Some(Kind::Defaulting { target, parameter, mask, set, .. }) => {
                write!(text, " -> {:x} {parameter} {mask} {set}", self.of(target))
            }
        };
        let digest = digest(&text);
        self.known.insert(name, digest);
        digest
    }

    fn record(&mut self, record: &'a Record) -> String {
        let fields: Vec<_> = record
            .fields
            .iter()
            .map(|field| format!("{}: {}", field.name, self.ty(&field.ty)))
            .collect();
        format!(
            "{} {} {{{}}}",
            if record.union { "union" } else { "struct" },
            record.align.unwrap_or(0),
            fields.join(", ")
        )
    }

    fn signature(&mut self, signature: &'a Signature) -> String {
        format!("({})", signature.types().map(|ty| self.ty(ty)).collect::<Vec<_>>().join(", "))
    }

    fn ty(&mut self, ty: &'a Type) -> String {
        match self.api.resolve(ty) {
            Type::Void => "void".to_owned(),
            Type::Prim(prim) => prim.rust().to_owned(),
            Type::Named(name) => format!("{:x}", self.of(name)),
            Type::Pointer { to, constant } => {
                format!("*{} {}", if *constant { "const" } else { "mut" }, self.ty(to))
            }
            Type::Array(element, length) => format!("[{}; {length}]", self.ty(element)),
            Type::Callback(signature) => format!("fn{}", self.signature(signature)),
            Type::Unnamed(record) => self.record(record),
        }
    }
}
