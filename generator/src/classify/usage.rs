//! Turns a role into a usage, or says why the role does not fit the type.

use std::collections::HashMap;

use super::function::{Function, Level};
use super::{Access, Accessor, Element, Life, Pointee, Usage, item_id};
use crate::c::{Kind, Lookup, Member, Prim, Type};
use crate::hazard::LEAST_ROOM;
use crate::merge::Merged;
use crate::policy::{Role, Verb};

pub(super) type Fit<T> = Result<T, String>;

pub(super) fn refuse<T>(why: &str) -> Fit<T> {
    Err(why.to_owned())
}

pub(super) fn largest(merged: &Merged) -> HashMap<&str, u64> {
    let mut sizes = HashMap::<&str, u64>::new();
    for item in merged.items.iter().filter(|item| matches!(item.decl.kind, Kind::Record(_))) {
        let size = sizes.entry(item.name()).or_default();
        *size = merged.scope_of(item).layout(&Type::named(item.name())).size.max(*size);
    }
    sizes
}

impl Function<'_> {
    pub(super) fn usage(&self, level: &Level<'_>, member: &Member, role: &Role) -> Fit<Usage> {
        let (ty, arguments) = (&member.ty, &role.arguments);
        let first = arguments.first().map(String::as_str).unwrap_or_default();
        let sibling = |name: &str| {
            level
                .members
                .iter()
                .find(|other| other.name == name)
                .ok_or(format!("it has no sibling `{name}`"))
        };
        let pointer = || self.pointee(ty).ok_or("this role is for a pointer");
        // A field is written where it lies; a parameter points to what is written.
        let place = || match level.are_fields {
            true => Ok(ty),
            false => pointer().and_then(|(to, constant)| {
                if constant { Err("this role is for a mutable pointer") } else { Ok(to) }
            }),
        };
        for count in role.counts().iter().filter(|_| !matches!(role.verb, Verb::Text)) {
            sibling(count)?;
        }
        let usage = match role.verb {
            Verb::Value if self.pointee(ty).is_some() => {
                return refuse("a pointer that is passed on unchecked is `raw`");
            }
            Verb::Value => self.consumed(ty).unwrap_or_else(|| Usage::Value(self.input(ty))),
            Verb::Raw => Usage::Value(self.plain(ty)),
            Verb::Fixed if self.scope.record(ty).is_some() => {
                return refuse("a struct has no fixed value");
            }
            Verb::Fixed => Usage::Fixed(if first == "null" { 0 } else { self.number(first)? }),
            Verb::SizeOf if self.scope.integer(ty).is_none() => {
                return refuse("a size is an integer");
            }
            Verb::SizeOf => Usage::SizeOf(match &arguments[..] {
                [_, length] => self.array(
                    self.pointee(&sibling(first)?.ty).ok_or("its sibling is no pointer")?.0,
                    length,
                )?,
                _ => {
                    self.pointee(&sibling(first)?.ty).ok_or("its sibling is no pointer")?.0.clone()
                }
            }),
            Verb::Str if self.scope.prim(pointer()?.0) == Some(Prim::Char) => Usage::Str,
            Verb::Str => return refuse("a string is a pointer to `char`"),
            Verb::In => Usage::In(self.in_place(self.input(self.sized(pointer()?.0)?))),
            Verb::InOut => Usage::InOut(self.in_place(self.plain(self.sized(place()?)?))),
            Verb::Out | Verb::Owned | Verb::Borrowed | Verb::Unmanaged => match self
                .consumed(place()?)
            {
                Some(usage) => usage,
                None => {
                    Usage::Out(self.in_place(self.output(level, self.sized(place()?)?, role)?))
                }
            },
            Verb::Array if level.are_fields => return refuse("this role is for a parameter"),
            Verb::Array => {
                let (to, constant) = pointer()?;
                let array = self.in_place(self.plain(&self.array(to, first)?));
                if constant { Usage::In(array) } else { Usage::Out(array) }
            }
            Verb::Slice | Verb::Strings | Verb::Bytes | Verb::Slots | Verb::Update => {
                self.slice(member, role)?
            }
            Verb::Flexible if arguments.is_empty() => {
                Usage::Flexible(self.sized(pointer()?.0)?.clone())
            }
            Verb::Buffer
            | Verb::List
            | Verb::Probed
            | Verb::Bounded
            | Verb::Counted
            | Verb::Text
            | Verb::Flexible => {
                let (to, false) = pointer()? else {
                    return refuse("this role is for a mutable pointer");
                };
                self.fill(level, to, role)?
            }
            Verb::Lent | Verb::View => {
                let (to, _) = self
                    .pointee(place()?)
                    .ok_or("this role is for a pointer that the library writes")?;
                self.library_memory(level, to, role)?
            }
            Verb::Inline => return refuse("this role belongs in [structs]"),
        };
        let nullable = match &usage {
            Usage::Value(element) | Usage::Out(Pointee { element, .. }) => element.handle.is_some(),
            Usage::Slice { access, .. } => *access == Access::Read,
            other => matches!(other, Usage::Str | Usage::In(_)),
        };
        if role.optional && !nullable {
            refuse("only handles, `str`, `in` and `slice` can be optional")
        } else {
            Ok(usage)
        }
    }

    /// The usage of `member`, which `array` names as a count.
    pub(super) fn count(&self, level: &Level<'_>, member: &Member, array: &Role) -> Fit<Usage> {
        let pointer =
            self.pointee(&member.ty).filter(|(_, constant)| !constant && !level.are_fields);
        if !self.scope.prim(pointer.map_or(&member.ty, |(to, _)| to)).is_some_and(Prim::is_integer)
        {
            return refuse("a count is an integer, or a mutable pointer to one");
        }
        let writable = pointer.is_some() || level.are_fields;
        let usage = match (array.verb, array.counts()) {
            (Verb::Slice | Verb::Strings | Verb::Bytes | Verb::Slots | Verb::Update, _) => {
                Usage::Length
            }
            (Verb::Lent | Verb::View, _) => Usage::Reported { of_filled: false },
            (Verb::Buffer, [_, written]) if *written == member.name => {
                Usage::Reported { of_filled: true }
            }
            (Verb::Buffer, [_, _]) | (Verb::Text, _) => Usage::Capacity { reports: false },
            (Verb::Counted, _) => Usage::Capacity { reports: writable },
            _ => Usage::Capacity { reports: true },
        };
        let is_written =
            matches!(usage, Usage::Reported { .. } | Usage::Capacity { reports: true });
        if is_written && !writable {
            refuse("the library cannot write a count that is passed by value")
        } else {
            Ok(usage)
        }
    }

    fn number(&self, text: &str) -> Fit<i128> {
        text.parse()
            .ok()
            .or_else(|| self.scope.value(text))
            .ok_or(format!("`{text}` is neither a number nor a constant"))
    }

    pub(super) fn length(&self, text: &str) -> Fit<u64> {
        u64::try_from(self.number(text)?)
            .ok()
            .filter(|length| (1..=1 << 20).contains(length))
            .ok_or(format!("`{text}` is no length from 1 to 2^20"))
    }

    fn array(&self, element: &Type, length: &str) -> Fit<Type> {
        Ok(Type::Array(Box::new(self.entry(element)?), self.length(length)?))
    }

    fn sized<'t>(&self, ty: &'t Type) -> Fit<&'t Type> {
        if self.scope.layout(ty).size == 0 {
            refuse("what it points to has no size")
        } else {
            Ok(ty)
        }
    }

    /// The type of an array's entries. Untyped memory and `char` are bytes.
    pub(super) fn entry(&self, ty: &Type) -> Fit<Type> {
        match self.scope.resolve(ty) {
            Type::Void | Type::Prim(Prim::Char) => Ok(Type::Prim(Prim::U8)),
            _ => self.sized(ty).cloned(),
        }
    }

    pub(super) fn plain(&self, ty: &Type) -> Element {
        Element { ty: ty.clone(), handle: None }
    }

    pub(super) fn input(&self, ty: &Type) -> Element {
        let handle = self
            .context
            .handle(self.scope, ty)
            .map(|kind| (kind.name.clone(), if kind.forever { Life::Forever } else { Life::Any }));
        Element { ty: ty.clone(), handle }
    }

    fn consumed(&self, ty: &Type) -> Option<Usage> {
        let kind = self.context.handle(self.scope, ty).filter(|kind| self.destroys(&kind.name))?;
        Some(Usage::Consumed(Element {
            ty: ty.clone(),
            handle: Some((kind.name.clone(), Life::Owned(item_id(self.named.function)))),
        }))
    }

    /// Whether something borrowed from the parameter `name` has a lifetime, which then ties the two.
    pub(super) fn borrow(&self, level: &Level<'_>, name: &str) -> Fit<bool> {
        let param = level.params.iter().find(|param| param.name == name);
        let kind = param
            .and_then(|param| self.context.handle(self.scope, &param.ty))
            .ok_or(format!("`{name}` is no handle parameter"))?;
        if !kind.forever {
            level.found.borrow_mut().lenders.insert(name.to_owned());
        }
        Ok(!kind.forever)
    }

    /// The first handle parameter of a kind that `accepts`.
    pub(super) fn first_handle<'l>(
        &self,
        level: &Level<'l>,
        accepts: impl Fn(&String) -> bool,
    ) -> Option<&'l str> {
        let is = |param: &&Member| {
            self.context.handle(self.scope, &param.ty).is_some_and(|kind| accepts(&kind.name))
        };
        level.params.iter().find(is).map(|param| param.name.as_str())
    }

    pub(super) fn output(&self, level: &Level<'_>, ty: &Type, role: &Role) -> Fit<Element> {
        let Some(kind) = self.context.handle(self.scope, ty) else {
            return if let Verb::Owned | Verb::Borrowed | Verb::Unmanaged = role.verb {
                refuse("this role is for a handle")
            } else {
                Ok(self.plain(ty))
            };
        };
        let borrowed = |lender: &str| {
            Ok::<_, String>(if self.borrow(level, lender)? && !kind.forever {
                Life::Tied
            } else {
                Life::Forever
            })
        };
        let created = role.verb == Verb::Out && self.entries.creates.contains(&kind.name.as_str());
        let life = match (role.verb, role.arguments.first()) {
            (Verb::Unmanaged, _) => return Ok(self.plain(ty)),
            _ if kind.forever => Life::Forever,
            (Verb::Borrowed, None) => Life::Forever,
            (Verb::Borrowed, Some(lender)) => borrowed(lender)?,
            _ if created || role.verb == Verb::Owned => Life::Owned(item_id(
                self.context
                    .destroyer(self.scope, &kind.name)
                    .ok_or("this release has no function that destroys it")?,
            )),
            _ => match self.first_handle(level, |name| {
                self.context.policy.handles[&kind.name].parents.contains(name)
            }) {
                Some(parent) => borrowed(parent)?,
                None => {
                    return refuse(
                        "nothing says how long this handle lives: see `create`, `parents`, `borrowed` and `unmanaged`",
                    );
                }
            },
        };
        Ok(Element { ty: ty.clone(), handle: Some((kind.name.clone(), life)) })
    }

    pub(super) fn in_place(&self, element: Element) -> Pointee {
        let Some(item) = self
            .scope
            .definition(&element.ty)
            .filter(|item| matches!(item.decl.kind, Kind::Record(_)))
        else {
            return Pointee {
                element,
                spare: None,
                version: None,
                inline: Vec::new(),
                has_text: false,
            };
        };
        let size = self.scope.layout(&element.ty).size;
        let growth =
            self.context.largest.get(item.name()).map_or(0, |largest| largest.saturating_sub(size));
        let accessors = || self.context.accessors.get(&item_id(item)).into_iter().flatten();
        let inline = accessors().filter_map(|accessor| match accessor {
            Accessor::Inline { field, count, .. } => Some((field.clone(), count.clone())),
            _ => None,
        });
        Pointee {
            element,
            spare: Some((growth + LEAST_ROOM).max(size).next_power_of_two()),
            version: self.context.policy.raw.version_field.clone().zip(item.version),
            inline: inline.collect(),
            has_text: accessors().any(|accessor| matches!(accessor, Accessor::Text { .. })),
        }
    }
}
