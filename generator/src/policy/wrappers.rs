//! The sections of a policy that shape wrappers and their guards.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::{Role, Table};

/// Patterns of names, from which the classifier works out most roles.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Conventions {
    /// Words that snake_case must not split.
    pub words: Vec<String>,
    /// Parameters that look like the length of an array.
    pub counts: Vec<String>,
    /// Functions whose mutable struct pointers are outputs.
    pub getters: Vec<String>,
    /// Functions whose mutable struct pointers are inputs.
    pub setters: Vec<String>,
    /// Integer types that hold a device address.
    pub addresses: Vec<String>,
    /// `char` array fields that hold bytes and no text.
    pub binary: Vec<String>,
    /// Structs that convert to and from bytes.
    pub byte_strings: Vec<String>,
    /// Unions of plain data, whose members get safe accessors.
    pub plain_unions: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Handle {
    #[serde(rename = "type")]
    pub ty: String,
    /// The function that ends an owned handle, and those that begin one.
    pub destroy: Option<String>,
    #[serde(default)]
    pub create: Vec<String>,
    /// Handles that this one lives as long as, when it is looked up through them.
    #[serde(default)]
    pub parents: Vec<String>,
    /// Whether only an unsafe call can end it.
    #[serde(default)]
    pub forever: bool,
    /// Whether two threads must not use it at once.
    #[serde(default)]
    pub one_thread: bool,
    /// Values that are always valid, by name: a macro, or `null`.
    #[serde(default)]
    pub constants: Table<String>,
}

/// A union of numbers and the enum that says which member is set.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tagged {
    pub tag: String,
    pub members: Table<String>,
}

/// The roles of a function's parameters, or of the fields of a struct that one points to.
pub(crate) type Roles = Table<Entry>;

#[derive(Debug)]
pub(crate) enum Entry {
    Role(Role),
    Fields(Roles),
}

// By hand, because an untagged enum would hide why a role was refused.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EntryVisitor;
        impl<'de> Visitor<'de> for EntryVisitor {
            type Value = Entry;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a role, or a table of the roles of a struct's fields")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Entry, E> {
                text.parse().map(Entry::Role).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
                Roles::deserialize(de::value::MapAccessDeserializer::new(map)).map(Entry::Fields)
            }
        }
        deserializer.deserialize_any(EntryVisitor)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hazards {
    /// Constants that count others or state the header's version.
    pub sentinels: Vec<String>,
    /// What to do about each hazard, by the name of the function, struct or constant.
    pub resolved: Table<Resolution>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
pub(crate) enum Resolution {
    /// No wrapper can go wrong, for this reason.
    Harmless(String),
    /// The struct only grew at its end, so spare room behind it is enough.
    Room(String),
    /// Calls fail unless the loaded library agrees with the module.
    Refuse(String),
    /// The same, and a library newer than every known release is refused too.
    RefuseNewer(String),
    /// The constants are identifiers in this `struct.field`, and wrappers translate them.
    Translate(String),
}
