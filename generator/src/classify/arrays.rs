//! The usages of arrays: the caller's, those that the library fills, and the library's own.

use super::function::{Function, Level};
use super::usage::{Fit, refuse};
use super::{Access, Content, Element, Filling, Life, Method, Usage, item_id};
use crate::c::{Kind, Lookup, Member, Prim, Type};
use crate::policy::{Role, Verb};

impl Function<'_> {
    pub(super) fn slice(&self, member: &Member, role: &Role) -> Fit<Usage> {
        let count = role.arguments.first().cloned();
        if let (Verb::Update, Type::Array(element, length)) =
            (role.verb, self.scope.resolve(&member.ty))
        {
            return Ok(Usage::Slice {
                element: self.plain(element),
                count,
                access: Access::Inline(*length),
            });
        }
        let (to, constant) = self.pointee(&member.ty).ok_or("this role is for a pointer")?;
        let entry = self.entry(to)?;
        let (element, access) = match role.verb {
            Verb::Slice => (self.input(&entry), Access::Read),
            Verb::Update if !constant => (self.plain(&entry), Access::Write),
            Verb::Bytes if *self.scope.resolve(to) == Type::Void => {
                (self.plain(&entry), Access::Bytes { write: !constant })
            }
            Verb::Slots if *self.scope.resolve(to) == Type::Void.pointer(false) => {
                (self.plain(&entry), Access::OptionSlots)
            }
            Verb::Strings if *self.scope.resolve(to) == Type::Prim(Prim::Char).pointer(true) => {
                (self.plain(&entry), Access::Strings)
            }
            _ => {
                return refuse(
                    "`update` is for a mutable pointer, `strings` for `const char**`, `bytes` for `void*`, and `slots` for `void**`",
                );
            }
        };
        Ok(Usage::Slice { element, count, access })
    }

    fn counted(&self, level: &Level<'_>, name: &str) -> Fit<Method> {
        let function = self.scope.function(name).ok_or(format!("there is no function `{name}`"))?;
        let Kind::Function(signature) = &function.decl.kind else {
            return refuse("the function that counts must be exported");
        };
        let argument = |wanted: &Member| match self.pointee(&wanted.ty) {
            Some((to, false)) if self.scope.prim(to).is_some_and(Prim::is_integer) => Ok(None),
            _ => level
                .params
                .iter()
                .find(|param| param.ty == wanted.ty)
                .map(|param| Some(param.name.clone()))
                .ok_or(format!("nothing here is the `{}` of `{name}`", wanted.name)),
        };
        let arguments: Vec<_> = signature.params.iter().map(argument).collect::<Result<_, _>>()?;
        if arguments.iter().filter(|argument| argument.is_none()).count() != 1 {
            return Err(format!("`{name}` does not write exactly one count"));
        }
        Ok(Method::Counted { function: item_id(function), arguments })
    }

    pub(super) fn fill(&self, level: &Level<'_>, to: &Type, role: &Role) -> Fit<Usage> {
        let first = role.arguments[0].as_str();
        let (method, content) = match role.verb {
            Verb::Buffer => (Method::Caller, Content::Entries),
            Verb::List => (Method::List, Content::Entries),
            Verb::Probed => (Method::Probed, Content::Entries),
            Verb::Bounded => (Method::Bounded(self.length(&role.arguments[1])?), Content::Entries),
            Verb::Counted => (self.counted(level, first)?, Content::Entries),
            Verb::Flexible => (Method::Probed, Content::Flexible),
            _ if self.scope.prim(to) != Some(Prim::Char) => {
                return refuse("text is a pointer to `char`");
            }
            _ if level.members.iter().any(|other| other.name == first) => {
                (Method::List, Content::Text)
            }
            _ if self.scope.function(first).is_some() => {
                (self.counted(level, first)?, Content::Text)
            }
            _ => (Method::Bounded(self.length(first)?), Content::Text),
        };
        let filling = (Filling { method, content }, role.arguments.clone());
        match level.found.borrow_mut().filling.replace(filling.clone()) {
            Some(earlier) if earlier != filling || content != Content::Entries => {
                return refuse("a wrapper's filled arrays must all have one role and one count");
            }
            _ => {}
        }
        Ok(Usage::Filled(self.output(level, &self.entry(to)?, role)?))
    }

    pub(super) fn library_memory(&self, level: &Level<'_>, to: &Type, role: &Role) -> Fit<Usage> {
        let (count, entry) = (role.counts().first().cloned(), self.entry(to)?);
        let tied = match (role.verb, role.arguments[0].as_str()) {
            (Verb::Lent, "static") => false,
            (Verb::Lent, lender) => self.borrow(level, lender)?,
            _ => self
                .first_handle(level, |_| true)
                .map_or(Ok(false), |lender| self.borrow(level, lender))?,
        };
        let life = |forever: bool| if tied && !forever { Life::Tied } else { Life::Forever };
        let handle = self
            .context
            .handle(self.scope, &entry)
            .map(|kind| (kind.name.clone(), life(kind.forever)));
        let element = Element { ty: entry, handle };
        match (role.verb, count) {
            (Verb::View, Some(count)) => Ok(Usage::View { element, count, tied }),
            (Verb::View, None) => refuse("a parameter's view needs a count"),
            (_, None) if self.scope.prim(to) != Some(Prim::Char) => {
                refuse("only a string needs no count")
            }
            (_, count) => Ok(Usage::Lent { element, count, tied }),
        }
    }
}
