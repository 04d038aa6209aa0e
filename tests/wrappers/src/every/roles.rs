//! Reads the roles on a line of a wrappers report.

/// A parameter, or a field behind one.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The parameter's position, and the fields that lead on from it.
    pub parameter: usize,
    pub fields: Vec<&'static str>,
    pub name: &'static str,
    pub verb: &'static str,
    pub arguments: Vec<&'static str>,
}

pub struct Roles {
    slots: Vec<Slot>,
    /// The status that means an empty result.
    pub answer: Option<&'static str>,
}

const ARRAYS: [&str; 10] =
    ["buffer", "list", "probed", "bounded", "counted", "text", "flexible", "lent", "view", "array"];

impl Roles {
    pub fn parse(text: &'static str) -> Self {
        let mut parts = text.split(" | ");
        let (mut slots, mut path, mut parameter) = (Vec::new(), Vec::new(), 0);
        for mut part in parts.next().unwrap_or_default().split("; ") {
            while let Some((name, rest)) = part.split_once(": { ") {
                path.push(name);
                part = rest;
            }
            let (name, role) = part.split_once(": ").expect("a slot has a role");
            let verb = role.split([' ', '(']).next().unwrap_or_default();
            let inside = role.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
            let arguments = inside.map_or(Vec::new(), |(inside, _)| inside.split(", ").collect());
            let fields = path.iter().copied().chain([name]).skip(1).collect();
            slots.push(Slot { parameter, fields, name, verb, arguments });
            path.truncate(path.len() - role.matches('}').count());
            parameter += usize::from(path.is_empty());
        }
        Self { slots, answer: parts.find_map(|part| part.strip_prefix("answers ")) }
    }

    /// The arrays that the library fills or lends. They all have one role.
    pub fn arrays(&self) -> Vec<&Slot> {
        self.slots.iter().filter(|slot| ARRAYS.contains(&slot.verb)).collect()
    }

    /// The count that is argument `index` of `array`'s role, if that names a count.
    pub fn count(&self, array: &Slot, index: usize) -> Option<&Slot> {
        let name = array.arguments.get(index)?;
        self.slots.iter().find(|slot| slot.name == *name && slot.verb == "count")
    }
}
