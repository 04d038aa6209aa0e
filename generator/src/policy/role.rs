//! The role of a parameter or field, as policy spells it: `slice(count)`, `optional in`.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::c::is_identifier;
use crate::input::suggest;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Role {
    /// Whether null is allowed.
    pub optional: bool,
    pub verb: Verb,
    /// Each names a sibling parameter or field, a constant or a function, or is a number.
    pub arguments: Vec<String>,
}

macro_rules! verbs {
    ($($verb:ident $text:literal $least:literal $most:literal,)*) => {
        /// The roles, which `docs/policy.md` describes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Verb { $($verb,)* }

        /// Each role's spelling, with its least and most arguments.
        const VERBS: &[(Verb, &str, usize, usize)] = &[$((Verb::$verb, $text, $least, $most),)*];
    };
}

verbs! {
    Value "value" 0 0,
    Fixed "fixed" 1 1,
    SizeOf "size_of" 1 2,
    Raw "raw" 0 0,
    Str "str" 0 0,
    In "in" 0 0,
    InOut "inout" 0 0,
    Out "out" 0 0,
    Owned "owned" 0 0,
    Borrowed "borrowed" 0 1,
    Unmanaged "unmanaged" 0 0,
    Array "array" 1 1,
    Slice "slice" 0 1,
    Strings "strings" 1 1,
    Bytes "bytes" 1 1,
    Slots "slots" 1 1,
    Update "update" 1 1,
    Buffer "buffer" 1 2,
    List "list" 1 1,
    Probed "probed" 1 1,
    Bounded "bounded" 2 2,
    Counted "counted" 1 2,
    Text "text" 1 1,
    Flexible "flexible" 0 1,
    Lent "lent" 1 2,
    View "view" 0 1,
    Inline "inline" 1 1,
}

impl Role {
    /// The arguments that name this array's counts among its siblings.
    pub fn counts(&self) -> &[String] {
        let arguments = &self.arguments[..];
        match self.verb {
            Verb::Fixed | Verb::SizeOf | Verb::Borrowed | Verb::Array => &[],
            Verb::Bounded => &arguments[..1],
            Verb::Counted | Verb::Lent => &arguments[1..],
            _ => arguments,
        }
    }

    pub fn new(verb: Verb, arguments: &[&str]) -> Self {
        Self {
            optional: false,
            verb,
            arguments: arguments.iter().map(|&text| text.to_owned()).collect(),
        }
    }
}

impl FromStr for Role {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (optional, text) =
            text.strip_prefix("optional ").map_or((false, text), |rest| (true, rest));
        let (name, arguments) = match text.split_once('(') {
            Some((name, rest)) => {
                let inner = rest.strip_suffix(')').ok_or("this role lacks its closing `)`")?;
                (name.trim(), inner.split(',').map(str::trim).collect())
            }
            None => (text.trim(), Vec::new()),
        };
        let names = || VERBS.iter().map(|entry| entry.1);
        let Some(&(verb, _, least, most)) = VERBS.iter().find(|entry| entry.1 == name) else {
            return Err(match suggest(name, names()) {
                Some(near) => format!("unknown role `{name}`: did you mean `{near}`?"),
                None => format!(
                    "unknown role `{name}`: the roles are {}",
                    names().collect::<Vec<_>>().join(", ")
                ),
            });
        };
        if !(least..=most).contains(&arguments.len()) {
            return Err(format!(
                "`{name}` takes {least} to {most} arguments, not {}",
                arguments.len()
            ));
        }
        if let Some(bad) =
            arguments.iter().find(|text| !is_identifier(text) && text.parse::<u32>().is_err())
        {
            return Err(format!("`{bad}` is neither a name nor a number"));
        }
        Ok(Self { optional, ..Self::new(verb, &arguments) })
    }
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = VERBS.iter().find(|entry| entry.0 == self.verb).map_or("", |entry| entry.1);
        write!(f, "{}{name}", if self.optional { "optional " } else { "" })?;
        if !self.arguments.is_empty() {
            write!(f, "({})", self.arguments.join(", "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_print_as_they_are_written() {
        for text in ["out", "optional slice(count)", "bounded(count, 64)"] {
            assert_eq!(text.parse::<Role>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn bad_roles_say_why() {
        let error = |text: &str| text.parse::<Role>().unwrap_err();
        assert!(error("slise(n)").contains("did you mean `slice`"));
        assert!(error("list").contains("1 to 1 arguments"));
        assert!(error("slice(n").contains("closing"));
        assert!(error("slice(n); evil()").contains("neither a name"));
    }
}
