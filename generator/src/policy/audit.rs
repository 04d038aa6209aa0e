//! Collects what is wrong with a policy, so that one run lists all of it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{ByPattern, Entry, Pattern, Policy, PolicyFile, Roles, Table};
use crate::input::suggest;
use crate::release::Release;

type Keys = Vec<String>;

/// The stages report here which entries they used, which are wrong and which are lacking.
#[derive(Default)]
pub(crate) struct Audit(RefCell<Findings>);

#[derive(Default)]
struct Findings {
    /// Entries that matched, and whether one of the matches changed the outcome.
    used: BTreeMap<Keys, bool>,
    errors: BTreeMap<Keys, (String, Option<String>)>,
    /// Questions by section and subject, each with TOML to paste.
    decisions: BTreeMap<(String, String), (String, String)>,
}

fn owned(keys: &[&str]) -> Keys {
    keys.iter().map(|&key| key.to_owned()).collect()
}

impl Audit {
    pub fn used(&self, keys: &[&str]) {
        self.matched(keys, true);
    }

    /// Notes a match. It is not `needed` where the rules alone give the same.
    pub fn matched(&self, keys: &[&str], needed: bool) {
        *self.0.borrow_mut().used.entry(owned(keys)).or_default() |= needed;
    }

    /// The first entry of `table` whose key matches `name`, noted as used.
    pub fn lookup<'p, T>(
        &self,
        section: &[&str],
        table: &'p ByPattern<T>,
        name: &str,
    ) -> Option<&'p T> {
        let (key, value) = *table.closest(name).first()?;
        self.used(&[section, &[key.as_str()]].concat());
        Some(value)
    }

    /// Whether one of `patterns` matches one of `names`. Each that does is noted as used.
    pub fn listed(&self, section: &[&str], patterns: &[Pattern], names: &[&str]) -> bool {
        let mut found = false;
        for (index, pattern) in patterns.iter().enumerate() {
            if pattern.matches_one_of(names) {
                self.used(&[section, &[&index.to_string()]].concat());
                found = true;
            }
        }
        found
    }

    pub fn error(&self, keys: &[&str], message: String) {
        self.0.borrow_mut().errors.entry(owned(keys)).or_insert((message, None));
    }

    /// Reports that `name` is no `what`, with the nearest of `known`.
    pub fn unknown<'a>(
        &self,
        keys: &[&str],
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        self.0.borrow_mut().errors.entry(owned(keys)).or_insert_with(|| {
            let help = suggest(name, known).map(|near| format!("did you mean `{near}`?"));
            (format!("there is no {what} `{name}`"), help)
        });
    }

    /// Asks for a decision on `subject`, which `entry` in `section` would settle.
    pub fn decide(&self, section: &str, subject: &str, question: String, entry: String) {
        let key = (section.to_owned(), subject.to_owned());
        self.0.borrow_mut().decisions.entry(key).or_insert((question, entry));
    }

    /// Everything found, rendered. `names` is what a misspelt entry may have meant.
    pub fn finish(
        self,
        file: &PolicyFile,
        releases: &[Release],
        names: &BTreeSet<&str>,
    ) -> Vec<String> {
        let mut findings = self.0.into_inner();
        // A lock that lacks the ends of the policy's range is expected to leave entries over.
        let whole = file
            .policy
            .library
            .written_for
            .is_none_or(|(first, last)| releases.contains(&first) && releases.contains(&last));
        for (keys, name) in entries(&file.policy).into_iter().filter(|_| whole) {
            let problem = match findings.used.get(&keys) {
                Some(true) => continue,
                Some(false) => (
                    "this entry repeats what the rules already give".to_owned(),
                    Some("remove it".to_owned()),
                ),
                None => {
                    let near = suggest(&name, names.iter().copied()).filter(|&near| near != name);
                    (
                        format!("`{name}` matches nothing in any release"),
                        near.map(|near| format!("did you mean `{near}`?")),
                    )
                }
            };
            // An entry inside one that already has a message would only repeat it.
            if !(1..=keys.len()).any(|depth| findings.errors.contains_key(&keys[..depth])) {
                findings.errors.insert(keys, problem);
            }
        }
        let errors = findings.errors.iter().map(|(keys, (message, help))| {
            let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
            file.source.report(&keys, message, help.as_deref())
        });
        let decisions = findings.decisions.iter().map(|((section, _), (question, entry))| {
            format!("open decision: {question}\n  add to [{section}] in {}.toml, after checking the header:\n    {entry}\n", file.name)
        });
        errors.chain(decisions).collect()
    }
}

/// Every entry that has to match something: its keys, and the name that it looks for.
fn entries(policy: &Policy) -> Vec<(Keys, String)> {
    #[derive(Default)]
    struct Entries(Vec<(Keys, String)>);
    impl Entries {
        fn keys<T>(&mut self, section: &[&str], table: &Table<T>) {
            self.0
                .extend(table.keys().map(|key| (owned(&[section, &[key]].concat()), key.clone())));
        }
        fn patterns<T>(&mut self, section: &[&str], table: &ByPattern<T>) {
            let entry = |key: &str| (owned(&[section, &[key]].concat()), key.to_owned());
            self.0.extend(table.iter().map(|(key, _)| entry(key.as_str())));
        }
        fn list(&mut self, section: &[&str], list: &[Pattern]) {
            let keys = |index: usize| owned(&[section, &[&index.to_string()]].concat());
            self.0.extend(
                list.iter().enumerate().map(|(index, name)| (keys(index), name.to_string())),
            );
        }
        fn roles(&mut self, section: &[&str], roles: &Roles) {
            self.patterns(section, roles);
            for (key, entry) in roles.iter() {
                if let Entry::Fields(fields) = entry {
                    self.roles(&[section, &[key.as_str()]].concat(), fields);
                }
            }
        }
    }

    let mut all = Entries::default();
    let raw = &policy.raw;
    all.list(&["raw", "flags"], &raw.flags);
    all.patterns(&["raw", "skip"], &raw.skip);
    all.patterns(&["raw", "macros"], &raw.macros);
    all.keys(&["raw", "versions"], &raw.versions);
    all.patterns(&["raw", "default_flags"], &raw.default_flags);
    all.keys(&["raw", "pinned"], &raw.pinned);
    all.patterns(&["raw", "unexported"], &raw.unexported);
    all.keys(&["raw", "windows_align"], &raw.windows_align);
    all.list(&["conventions", "byte_strings"], &policy.conventions.byte_strings);
    all.list(&["conventions", "plain_unions"], &policy.conventions.plain_unions);
    all.list(&["conventions", "binary"], &policy.conventions.binary);
    all.0.extend(
        policy
            .handles
            .iter()
            .map(|(name, handle)| (owned(&["handles", name, "type"]), handle.ty.clone())),
    );
    policy.views.iter().for_each(|(name, list)| all.list(&["views", name], list));
    let types = policy.types.0.values().flatten();
    all.0.extend(types.map(|rule| (owned(&["types", &rule.key]), rule.key.clone())));
    all.patterns(&["functions"], &policy.functions);
    all.patterns(&["structs"], &policy.structs);
    all.keys(&["unions"], &policy.unions);
    all.patterns(&["safe"], &policy.safe);
    all.patterns(&["raw_only"], &policy.raw_only);
    all.list(&["hazards", "sentinels"], &policy.hazards.sentinels);
    all.patterns(&["hazards", "resolved"], &policy.hazards.resolved);
    policy
        .functions
        .iter()
        .for_each(|(name, roles)| all.roles(&["functions", name.as_str()], roles));
    policy
        .structs
        .iter()
        .for_each(|(name, fields)| all.patterns(&["structs", name.as_str()], fields));
    policy
        .unions
        .iter()
        .for_each(|(name, union)| all.keys(&["unions", name, "members"], &union.members));
    policy.answers.iter().for_each(|(name, list)| all.list(&["answers", name], list));
    policy.conditions.iter().for_each(|(name, list)| all.list(&["unsafe", name], list));
    policy
        .handles
        .iter()
        .for_each(|(name, handle)| all.list(&["handles", name, "create"], &handle.create));
    all.0
}
