//! Picks out the older entry points that `sys` must have.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::{Facts, Function};

/// The functions that only `legacy` declares, and whose types `plain` has too.
pub(super) fn functions(plain: &Facts, legacy: &Facts) -> BTreeMap<String, Function> {
    let per_thread = plain.per_thread.values().map(|function| &function.declared);
    let ordinary: BTreeSet<_> = plain.declared.iter().chain(per_thread).collect();
    let has_plain_types = |function: &Function| {
        let types = function.signature.join(", ");
        let mut names = types
            .split("sys::")
            .skip(1)
            .filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next());
        names.all(|name| plain.types.contains_key(name))
            && plain.structure(&types) == legacy.structure(&types)
    };
    let older = (legacy.functions.iter())
        .filter(|(name, function)| !ordinary.contains(name) && has_plain_types(function));
    let named = older.map(|(name, function)| {
        // An ordinary program that uses this name gets a newer function.
        let is_taken = plain.functions.contains_key(name) || plain.fragments.contains(name);
        (if is_taken { format!("{name}_v1") } else { name.clone() }, function.clone())
    });
    named.collect()
}
