//! Finds a wrapper's locks and precautions in the policy, and checks that each fits the slot that it names.

use anyhow::{Context, Result, bail, ensure};

use super::context::Callee;
use super::shape::{Access, Element, Hold, Life, Reach, Returns, Sizing, Slot, Usage, Wrapper};
use gen_c::{Lookup, Prim, Type};
use gen_policy::{Lock, Moment, Pattern, Precaution, Rule};

/// The most that a scratch buffer, which is on the stack, may take.
const MOST_SCRATCH: u32 = 64 << 10;

/// The kind of handle that the caller gives in `slot`, unless that may be null.
fn given_kind(slot: &Slot) -> Option<&str> {
    slot.given_handle().filter(|_| !slot.is_optional())
}

impl Callee<'_> {
    pub(super) fn locks_and_precautions(&self, wrapper: &Wrapper) -> (Vec<Hold>, Vec<Precaution>) {
        let (policy, mut locks, mut all) = (self.context.policy, Vec::new(), Vec::new());
        let name = &wrapper.name;
        for lock in policy.locks.keys() {
            locks.extend(self.blamed(&["locks", lock], name, self.lock(lock, wrapper)).flatten());
        }
        for slot in wrapper.all_slots() {
            let Some((kind, moment)) = handle_moment(slot) else { continue };
            let rules = self.of_handle(slot, kind, moment, wrapper);
            let rules = self.blamed(&["handles", kind], name, rules).into_iter().flatten();
            all.extend(rules.map(|rule| Precaution { subject: slot.name.clone(), rule }));
        }
        for (key, stated) in policy.precautions.matching(&wrapper.name) {
            let keys = ["precautions", key.as_str()];
            self.context.audit.used(&keys);
            for Precaution { subject, rule } in &stated.0 {
                let rule = self.blamed(&keys, name, self.checked(subject, rule, wrapper));
                all.extend(rule.map(|rule| Precaution { subject: subject.clone(), rule }));
            }
        }
        (locks, all)
    }

    /// In a toolkit library, the calls that make or end an object do most with its own, and may sleep for long.
    pub(super) fn delays_exit(&self, wrapper: &Wrapper) -> bool {
        let policy = self.context.policy;
        let mut moments = wrapper.all_slots().into_iter().filter_map(handle_moment);
        self.is_listed(&["exit", "waits_for"], &policy.exit.waits_for)
            || policy.load.toolkit
                && policy.closes_at_exit()
                && (moments.any(|(_, moment)| moment != Moment::Use)
                    || wrapper.owning.is_some()
                    || !wrapper.endings.is_empty())
    }

    pub(super) fn is_listed(&self, keys: &[&str], patterns: &[Pattern]) -> bool {
        self.context.audit.listed(keys, patterns, &self.named.names())
    }

    fn lock(&self, name: &str, wrapper: &Wrapper) -> Result<Option<Hold>> {
        let lock = &self.context.policy.locks[name];
        if !self.is_listed(&["locks", name, "exclusive"], &lock.exclusive)
            || self.is_listed(&["locks", name, "except"], &lock.except)
        {
            return Ok(None);
        }
        let slot_of = |kind: &String| {
            let slots = wrapper.all_slots().into_iter();
            match slots.filter(|slot| given_kind(slot) == Some(kind)).collect::<Vec<_>>()[..] {
                [only] => Ok(only.name.clone()),
                _ => bail!("it does not take exactly one `{kind}`"),
            }
        };
        let form = |it: &Lock| (it.per_handle.is_some(), it.related.is_empty());
        let mut of_bases = self.context.bases.iter().filter_map(|it| it.locks.get(name));
        ensure!(
            of_bases.all(|it| form(it) == form(lock)),
            "the base has this lock in another form"
        );
        let reach = match &lock.per_handle {
            Some(kind) => Reach::Handle(slot_of(kind)?),
            None if lock.related.is_empty() => Reach::Process,
            None => relatives(&lock.related, wrapper)?,
        };
        Ok(Some(Hold { lock: name.to_owned(), reach }))
    }

    /// What follows from the entry of a handle's kind.
    fn of_handle(
        &self,
        slot: &Slot,
        kind: &str,
        moment: Moment,
        wrapper: &Wrapper,
    ) -> Result<Vec<Rule>> {
        let (entry, mut all) = (&self.context.policy.handles[kind], Vec::new());
        if entry.can_be_kept && moment == Moment::Destruction {
            all.push(Rule::SparesKept);
        }
        if moment == Moment::Use
            && !slot.is_optional()
            && self.is_listed(&["handles", kind, "read_by"], &entry.read_by)
        {
            let asks_again = wrapper.filling.as_ref().is_some_and(|it| it.sizing == Sizing::List);
            let is_plain = wrapper.lenders.is_empty() && wrapper.owning.is_none() && !asks_again;
            ensure!(
                is_plain,
                "what only reads a handle has no `list`, and nothing borrows from it"
            );
            all.push(Rule::OnlyReads);
        }
        if let Some(spoiled) = entry.spoiled.as_ref().filter(|_| moment != Moment::Creation) {
            let is_refused = spoiled.refused.is_empty()
                || self.is_listed(&["handles", kind, "spoiled", "for"], &spoiled.refused);
            if is_refused || moment == Moment::Destruction {
                all.push(Rule::Unspoiled(moment));
            }
            if self.is_listed(&["handles", kind, "spoiled", "in"], &spoiled.functions) {
                if moment != Moment::Use || !self.returns_plain_status(wrapper) {
                    bail!("what spoils a handle only uses it, and returns a plain status");
                }
                spoiled.by.as_ref().map(|status| self.constant(status)).transpose()?;
                all.push(Rule::Spoils(spoiled.by.clone()));
            }
        }
        let Some(query) = &entry.context else { return Ok(all) };
        let (function, signature) = self.exported(query)?;
        let is_written = |(to, constant): (&Type, bool)| {
            !constant && (self.handle(to).is_some() || self.scope.is_integer(to))
        };
        let is_query = matches!(&signature.params[..], [only]
            if self.pointee(&only.ty).is_some_and(is_written));
        ensure!(is_query, "`{query}` does not write just one handle or integer");
        if wrapper.returns != Returns::Status || !wrapper.slots.contains(slot) || slot.is_optional()
        {
            bail!(
                "such a handle must be a parameter that is never null, of a function that returns a status"
            );
        }
        all.push(Rule::InContext { query: function.name().to_owned(), moment });
        Ok(all)
    }

    fn returns_plain_status(&self, wrapper: &Wrapper) -> bool {
        wrapper.returns == Returns::Status && self.context.policy.status.carrier.is_none()
    }

    /// `rule` if it fits the slot `name`, with a function's symbol or a struct's fields for their patterns.
    fn checked(&self, name: &str, rule: &Rule, wrapper: &Wrapper) -> Result<Rule> {
        let slot = |name: &str| {
            wrapper.slot(name).with_context(|| format!("it has no parameter `{name}`"))
        };
        let number = |name: &str| match &slot(name)?.usage {
            Usage::Value(Element { ty, handle: None }) if self.scope.integer(ty).is_some() => {
                Ok(ty)
            }
            _ => bail!("`{name}` is no number that the caller gives"),
        };
        let own = slot(name)?;
        let is_given = wrapper.filling.as_ref().is_some_and(|it| it.sizing == Sizing::Caller);
        match rule {
            Rule::Copies(function) => return self.copier(own, function).map(Rule::Copies),
            Rule::Clears(patterns) => return self.cleared(own, patterns).map(Rule::Clears),
            Rule::Logs { size, text } => {
                let is_bare = wrapper.slots.iter().all(|it| !matches!(it.usage, Usage::Out(_)))
                    && wrapper.filling.is_none()
                    && wrapper.answers.is_empty();
                let fits = is_bare && self.returns_plain_status(wrapper);
                ensure!(fits, "`logs` is for a function that gives only a plain status");
                let size = self.writer(own, size, Prim::Usize)?;
                return Ok(Rule::Logs { size, text: self.writer(own, text, Prim::Char)? });
            }
            &Rule::Overruns(most) => {
                let is_bytes =
                    matches!(&own.usage, Usage::Filled(it) if it.ty == Type::Prim(Prim::U8));
                let fits = is_given && is_bytes && most <= MOST_SCRATCH;
                ensure!(fits, "`overruns` is for a `buffer` of bytes, and for at most 64 KiB");
            }
            Rule::Overcounts => {
                let is_counted = wrapper.all_slots().iter().any(|it| {
                    matches!(
                        it.usage,
                        Usage::Capacity { reports: true } | Usage::Reported { of_filled: true }
                    )
                });
                let can_be_marked = |ty: &Type| {
                    self.scope.layout(ty).size > 1
                        && self.scope.definition(ty).is_none_or(|it| it.version.is_none())
                };
                let fits = matches!(&own.usage, Usage::Filled(it) if can_be_marked(&it.ty));
                ensure!(
                    fits && is_counted,
                    "`overcounts` is for an array that the library fills and counts, whose entries \
                     are no bytes and have no version"
                );
            }
            Rule::Keeps { flags, when } => {
                let fits =
                    given_kind(own).is_some_and(|it| self.context.policy.handles[it].can_be_kept);
                ensure!(fits, "`keeps` is for a handle whose kind has `can_be_kept`");
                self.scope.prim(number(flags)?).context("`flags` must be an integer")?;
                self.constant(when)?;
            }
            Rule::Refuses(value) | Rule::RefusesBit(value) => {
                _ = number(name).and(self.constant(value))?
            }
            Rule::Below(_) => _ = number(name)?,
            Rule::AtMost(array) => {
                self.scope.prim(number(name)?).context("`at_most` is for an integer")?;
                let fits = match slot(array)? {
                    Slot { usage: Usage::Filled(_), .. } => is_given,
                    other => matches!(other.usage, Usage::Slice { .. }) && !other.is_optional(),
                };
                ensure!(fits, "`{array}` is no array that the caller gives");
            }
            Rule::Terminated(field) => {
                let (Usage::In(pointee) | Usage::InOut(pointee)) = &own.usage else {
                    bail!("`terminated` is for a struct that is `in` or `inout`");
                };
                let member = self.scope.record(&pointee.element.ty).and_then(|it| it.field(field));
                let ty = member.map(|it| self.scope.resolve(&it.ty));
                let is_text =
                    matches!(ty, Some(Type::Array(entry, _)) if **entry == Type::Prim(Prim::Char));
                let fits = is_text && !own.is_optional();
                ensure!(fits, "`{name}` does not always have an array of `char` called `{field}`");
            }
            Rule::FailsBy => {
                let is_status = |ty| self.scope.is_named(ty, &self.context.policy.status.ty);
                let fits = matches!(&own.usage, Usage::Out(it) if is_status(&it.element.ty));
                ensure!(fits, "`fails_by` is for an output that is a status");
            }
            Rule::OutlivesFailure(_) => ensure!(
                matches!(handle_moment(own), Some((_, Moment::Creation)))
                    && self
                        .pointee(&own.ty)
                        .is_some_and(|(to, _)| self.scope.pointee(to).is_some())
                    && self.returns_plain_status(wrapper)
                    && wrapper.answers.is_empty()
                    && wrapper.filling.is_none()
                    && wrapper.slots.contains(own)
                    && !own.is_optional(),
                "`outlives_failure` is for an owned pointer handle, of a function that returns a \
                 plain status, has no answers and fills no array",
            ),
            Rule::SparesKept
            | Rule::InContext { .. }
            | Rule::Spoils(_)
            | Rule::Unspoiled(_)
            | Rule::OnlyReads => {}
        }
        Ok(rule.clone())
    }

    /// The symbol of `function`, which has to copy the handle in `slot`.
    fn copier(&self, slot: &Slot, function: &str) -> Result<String> {
        let kind =
            given_kind(slot).and(self.handle(&slot.ty)).context("`copies` is for a handle")?;
        let (item, signature) = self.exported(function)?;
        let is_own = |ty: &Type| self.handle(ty).is_some_and(|other| other.name == kind.name);
        let fits = matches!(&signature.params[..], [copy, original]
            if is_own(&original.ty) && self.pointee(&copy.ty).is_some_and(|(to, _)| is_own(to)));
        ensure!(
            fits && self.destroyer(kind).is_some() && kind.storage.is_none(),
            "`{function}` does not take the place of a copy and then a `{}` that can be destroyed",
            kind.name
        );
        Ok(item.name().to_owned())
    }

    /// The symbol of `function`, which has to take the handle in `slot` and a pointer to `written`.
    fn writer(&self, slot: &Slot, function: &str, written: Prim) -> Result<String> {
        let kind = given_kind(slot).context("`logs` is for a handle")?;
        let (item, signature) = self.exported(function)?;
        let fits = matches!(&signature.params[..], [handle, to]
        if self.handle(&handle.ty).is_some_and(|it| it.name == kind)
            && self.pointee(&to.ty).is_some_and(|(to, constant)| {
                !constant && self.scope.prim(to) == Some(written)
            }));
        ensure!(fits, "`{function}` does not take a `{kind}` and then a `{}*`", written.c());
        Ok(item.name().to_owned())
    }

    fn cleared(&self, slot: &Slot, patterns: &[String]) -> Result<Vec<String>> {
        let Usage::Slice { element, access: Access::Write | Access::Inline(_), .. } = &slot.usage
        else {
            bail!("`clears` is for an `update` array");
        };
        let Some(record) = self.scope.record(&element.ty) else {
            return (patterns == ["*"]).then(Vec::new).context("numbers are cleared by `*`");
        };
        let pattern = Pattern::from(patterns.join("|"));
        let fields = record.fields.iter().filter(|it| pattern.matches(&it.name));
        let fields: Vec<_> = fields.map(|it| it.name.clone()).collect();
        match pattern.unmatched().first() {
            Some(name) => bail!("`{}` has no field `{name}`", element.ty),
            None => Ok(fields),
        }
    }
}

/// What `wrapper` does with the handles of the `related` kinds.
fn relatives(related: &[String], wrapper: &Wrapper) -> Result<Reach> {
    let (mut given, mut made, mut ends_given) = (Vec::new(), Vec::new(), false);
    for slot in wrapper.all_slots() {
        let own = handle_moment(slot).filter(|(kind, _)| related.iter().any(|it| it == kind));
        let Some((_, moment)) = own else { continue };
        ensure!(wrapper.slots.contains(slot), "`{}` is in a struct", slot.name);
        ends_given |= moment == Moment::Destruction;
        if moment == Moment::Creation { &mut made } else { &mut given }.push(slot.name.clone());
    }
    ensure!(given.len() <= 2 && made.len() <= 1, "it takes over two related handles, or makes two");
    Ok(Reach::Relatives { given, made: made.pop(), ends_given })
}

/// The kind of handle in `slot`, and what the call does to it.
fn handle_moment(slot: &Slot) -> Option<(&str, Moment)> {
    match (&slot.usage, slot.handle()?) {
        (Usage::Value(_), (kind, _)) => Some((kind, Moment::Use)),
        (Usage::Consumed(_), (kind, _)) => Some((kind, Moment::Destruction)),
        (Usage::Out(_), (kind, Life::Owned(_))) => Some((kind, Moment::Creation)),
        _ => None,
    }
}
