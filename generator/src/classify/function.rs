//! Puts one function's wrapper together from the roles of its parameters.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use super::entries::Entries;
use super::naming::Named;
use super::roles::{self, Choice, Decision, WHOLE};
use super::shape::flatten;
use super::{Access, Context, Filling, Returns, Rule, Slot, Usage, Wrapper, item_id};
use crate::c::{Kind, Lookup, Member, Prim, Signature, Type};
use crate::hazard::{Check, Hazards};
use crate::merge::Scope;
use crate::policy::{Entry, Roles, Verb};

/// One function in one release.
pub(super) struct Function<'a> {
    pub context: &'a Context<'a>,
    pub scope: &'a Scope,
    pub named: &'a Named<'a>,
    pub entries: &'a Entries<'a>,
}

/// The parameters, or the fields of one struct, while their usages are worked out.
pub(super) struct Level<'a> {
    pub members: &'a [Member],
    pub are_fields: bool,
    pub params: &'a [Member],
    pub found: &'a RefCell<Found>,
}

/// What the slots say of the wrapper as a whole.
#[derive(Default)]
pub(super) struct Found {
    /// With the arguments of the role that gave it.
    pub filling: Option<(Filling, Vec<String>)>,
    pub lenders: BTreeSet<String>,
}

impl<'a> Function<'a> {
    /// `None` if policy has to change first, which the audit has then been told.
    pub fn wrapper(&self, signature: &Signature, hazards: &Hazards) -> Option<Wrapper> {
        let (params, found) = (&signature.params, RefCell::default());
        let level = Level { members: params, are_fields: false, params, found: &found };
        let slots = self.slots(&level, &self.decide(params))?;
        let Found { filling, lenders } = found.into_inner();
        let checks = hazards.checks(self.named.function, self.scope.release);
        let mut wrapper = Wrapper {
            name: self.named.wrapper.clone(),
            c_name: self.named.c_name.to_owned(),
            function: item_id(self.named.function),
            returns: self.returns(&signature.ret),
            answers: self.answers(),
            filling: filling.map(|(filling, _)| filling),
            lenders,
            until: self.entries.until.map(str::to_owned),
            conditions: self.conditions(&slots),
            translated: self.translated(&slots, &checks)?,
            checks,
            slots,
        };
        for &index in hazards.needs_room(self.named.function, self.scope.release) {
            if !matches!(
                wrapper.slots[index].usage,
                Usage::Out(_) | Usage::InOut(_) | Usage::Fields { .. }
            ) {
                let param = &params[index].name;
                self.demand(&format!("the struct of `{param}` grew, so it must be `out`, `inout` or a table of fields"));
            }
        }
        self.verify(&mut wrapper).then_some(wrapper)
    }

    /// What `ty` points to and whether that is constant, unless `ty` is a handle or no pointer.
    pub fn pointee<'t>(&'t self, ty: &'t Type) -> Option<(&'t Type, bool)> {
        match self.scope.resolve(ty) {
            Type::Pointer { to, constant } if self.context.handle(self.scope, ty).is_none() => {
                Some((to, *constant))
            }
            _ => None,
        }
    }

    pub fn destroys(&self, kind: &str) -> bool {
        self.context
            .destroyer(self.scope, kind)
            .is_some_and(|function| function.id() == self.named.function.id())
    }

    /// `None` if a struct to translate is not in an array that the wrapper may rewrite.
    fn translated(&self, slots: &[Slot], checks: &[Check]) -> Option<BTreeMap<String, usize>> {
        let mut translated = BTreeMap::new();
        for check in checks {
            let Check::Translate { record, .. } = check else { continue };
            let position = slots.iter().position(|slot| match &slot.usage {
                Usage::Slice { element, access: Access::Write, .. } => {
                    self.scope.nominal(&element.ty).is_some_and(|(name, _)| name == record)
                }
                _ => false,
            });
            if position.is_none() {
                self.demand(&format!("`{record}` is translated, so it must be an `update` array"));
            }
            translated.insert(record.clone(), position?);
        }
        Some(translated)
    }

    /// Asks for a role that a hazard needs. `raw` will not do, so the way out is no wrapper.
    fn demand(&self, need: &str) {
        let (name, release) = (self.named.c_name, self.scope.release);
        let question = format!("in `{name}`, from CUDA {release}, {need}. If it cannot be:");
        let entry = format!("{name} = \"no role is right across its hazard\"");
        self.context.audit.decide("raw_only", name, question, entry);
    }

    fn slots(&self, level: &Level<'_>, decisions: &[Option<Decision<'a>>]) -> Option<Vec<Slot>> {
        let (mut slots, mut open, mut wrong) = (Vec::new(), Vec::new(), false);
        for (member, decision) in level.members.iter().zip(decisions) {
            let claimant = decisions.iter().flatten().find(|other| other.claims(&member.name));
            let (usage, source) = match (decision, claimant) {
                (Some(decision), Some(_)) => (
                    Err(Some("this is the count of an array, which gives it its role".to_owned())),
                    decision,
                ),
                (None, Some(array)) => {
                    let roles = decisions
                        .iter()
                        .flatten()
                        .filter(|other| other.claims(&member.name))
                        .filter_map(Decision::role);
                    let mut usages = roles.map(|role| self.count(level, member, role));
                    let first = usages.next()?;
                    let disagreement =
                        "its arrays must be all inputs (`slice`, `update`) or all outputs";
                    (
                        if usages.all(|other| other == first) {
                            first.map_err(Some)
                        } else {
                            Err(Some(disagreement.to_owned()))
                        },
                        array,
                    )
                }
                (Some(decision @ Decision { choice: Choice::Role(role), .. }), None) => {
                    (self.usage(level, member, role).map_err(Some), decision)
                }
                (Some(decision @ Decision { choice: Choice::Fields(roles), .. }), None) => {
                    (self.fields(level, member, roles, &decision.keys), decision)
                }
                (None, None) => {
                    open.extend(
                        (!level.are_fields)
                            .then(|| (member, "no rule says what it points to".to_owned())),
                    );
                    continue;
                }
            };
            let role = decision.as_ref().and_then(Decision::role).cloned();
            match usage {
                Ok(usage) => {
                    let optional = role.as_ref().is_some_and(|role| role.optional);
                    slots.push(Slot {
                        name: member.name.clone(),
                        ty: member.ty.clone(),
                        usage,
                        optional,
                        role,
                        rule: source.rule,
                    });
                }
                Err(Some(why)) if source.rule == Rule::Convention => open.push((member, why)),
                Err(why) => {
                    let place = format!(
                        "`{}` of `{}` in {}",
                        member.name,
                        self.named.function.name(),
                        self.scope.release
                    );
                    why.into_iter().for_each(|why| {
                        self.context
                            .audit
                            .error(&source.keys, format!("{place}, a `{}`: {why}", member.ty))
                    });
                    wrong = true;
                }
            }
        }
        if !open.is_empty() {
            self.ask(&open);
        }
        (open.is_empty() && !wrong).then_some(slots)
    }

    fn ask(&self, open: &[(&Member, String)]) {
        let function = self.named.function;
        let Kind::Function(signature) = &function.decl.kind else { return };
        let problems: String =
            open.iter().map(|(member, why)| format!("\n  `{}`: {why}", member.name)).collect();
        let question =
            format!("{}{signature}, from CUDA {}{problems}", function.name(), self.scope.release);
        let roles: Vec<_> =
            open.iter().map(|(member, _)| format!("{} = \"raw\"", member.name)).collect();
        let entry = format!(
            "{} = {{ {} }} # unsafe; docs/policy.md lists the better roles",
            self.named.c_name,
            roles.join(", ")
        );
        self.context.audit.decide("functions", self.named.c_name, question, entry);
    }

    /// A struct that the wrapper builds. The error is `None` if a field's has been reported.
    fn fields(
        &self,
        level: &Level<'_>,
        member: &Member,
        roles: &'a Roles,
        keys: &[&'a str],
    ) -> Result<Usage, Option<String>> {
        let ty =
            self.pointee(&member.ty).map(|(to, _)| to).or(level.are_fields.then_some(&member.ty));
        let found = ty.and_then(|ty| Some((ty, self.scope.record(ty)?)));
        let (ty, record) = found.ok_or_else(|| {
            "only a pointer to a struct, or a struct inside one, has a table of roles".to_owned()
        })?;
        let decisions: Vec<_> =
            record.fields.iter().map(|field| roles::exception(keys, roles, &field.name)).collect();
        decisions.iter().flatten().for_each(|decision| self.context.audit.used(&decision.keys));
        let whole = match roles.get(WHOLE) {
            Some(Entry::Role(role)) if role.verb == Verb::Out => true,
            Some(_) => return Err(Some(format!("the only role of `{WHOLE}` is `out`"))),
            None => false,
        };
        if whole {
            self.context.audit.used(&[keys, &[WHOLE]].concat());
        }
        let slots = self
            .slots(&Level { members: &record.fields, are_fields: true, ..*level }, &decisions)
            .ok_or(None)?;
        let is_input = |slot: &&Slot| {
            matches!(
                slot.usage,
                Usage::Value(_) | Usage::Fixed(_) | Usage::Str | Usage::Fields { whole: false, .. }
            )
        };
        if record.union && !flatten(&slots).iter().all(is_input) {
            return Err(Some("members of a union can only be inputs".to_owned()));
        }
        let mut pointee = self.in_place(self.plain(ty));
        pointee.inline.retain(|_| whole);
        Ok(Usage::Fields { pointee, slots, whole })
    }

    fn returns(&self, ty: &Type) -> Returns {
        let status = &self.context.policy.status;
        let is = |name: &String| self.scope.resolve(&Type::named(name)) == self.scope.resolve(ty);
        match self.scope.resolve(ty) {
            _ if is(&status.ty)
                || status.carrier.as_ref().is_some_and(|carrier| is(&carrier.ty)) =>
            {
                Returns::Status
            }
            Type::Void => Returns::Nothing,
            Type::Prim(Prim::Isize) if status.count_base.is_some() => Returns::Count,
            Type::Pointer { to, constant: true } if **to == Type::Prim(Prim::Char) => Returns::Text,
            _ => Returns::Value(ty.clone()),
        }
    }

    fn answers(&self) -> Vec<(String, i128)> {
        let answer = |&name: &&str| {
            let value = self.scope.value(name);
            if value.is_none() {
                self.context.audit.unknown(&["answers", name], "status", name, self.scope.names());
            }
            Some((name.to_owned(), value?))
        };
        self.entries.answers.iter().filter_map(answer).collect()
    }

    /// Checks what no single slot can.
    fn verify(&self, wrapper: &mut Wrapper) -> bool {
        let (audit, name) = (self.context.audit, self.named.c_name);
        let has =
            |test: fn(&Usage) -> bool| wrapper.all_slots().iter().any(|slot| test(&slot.usage));
        let has_view = has(|usage| matches!(usage, Usage::View { .. }));
        if has_view && wrapper.until.is_none() {
            audit.decide(
                "views",
                name,
                format!("what ends the arrays that `{name}` gives?"),
                format!("\"the next call on its handle\" = [\"{name}\"]"),
            );
            return false;
        }
        if wrapper.returns != Returns::Status
            && (wrapper.filling.is_some() || !wrapper.answers.is_empty())
        {
            let question = format!(
                "`{name}` returns no status, so it can neither fill an array nor give an answer"
            );
            audit.decide("raw_only", name, question, format!("{name} = \"it returns no status\""));
            return false;
        }
        for kind in self.context.handles.iter().filter(|kind| self.destroys(&kind.name)) {
            let others = has(|usage| {
                !matches!(
                    usage,
                    Usage::Consumed(_) | Usage::Fixed(_) | Usage::Fields { whole: false, .. }
                )
            });
            if others
                || !has(|usage| matches!(usage, Usage::Consumed(_)))
                || !wrapper.conditions.is_empty()
            {
                audit.error(
                    &["handles", &kind.name, "destroy"],
                    format!("`{name}` must be safe, and need nothing but the handle"),
                );
                return false;
            }
        }
        wrapper.until.take_if(|_| !has_view);
        true
    }
}
