//! Collects the statements of one form of a wrapper, slot by slot.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::handles;
use crate::c::{Lookup, Type};
use crate::classify::{Element, Life, Pointee, Slot, Usage, Wrapper, snake};
use crate::emit::names::Names;
use crate::emit::text::{ident, number};

/// The names that a wrapper's own statements use.
const OWN_NAMES: &[&str] =
    &["outcome", "sizing", "room", "filled", "needed", "renumbered", "owned", "entry", "symbol"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::emit) enum Form {
    /// The library fills no array.
    Plain,
    /// It fills the caller's.
    Into,
    /// It fills the wrapper's, in a loop that finds their size.
    Growing,
    /// The call with no arrays that the `Into` form may need first.
    Probe,
}

pub(super) struct Parameter {
    pub name: Ident,
    pub ty: TokenStream,
    pub is_handle: bool,
}

pub(super) struct Output {
    pub name: Ident,
    pub ty: TokenStream,
    pub value: TokenStream,
}

/// A slot among its siblings. `parent` is the place of the struct that it is a field of.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub slot: &'a Slot,
    pub siblings: &'a [Slot],
    pub parent: Option<&'a TokenStream>,
}

pub(super) struct Body<'a> {
    pub names: &'a Names<'a>,
    pub wrapper: &'a Wrapper,
    pub form: Form,
    /// The function's `Symbol`, by reference.
    pub symbol: TokenStream,
    locals: Vec<(&'a Slot, Ident)>,
    pub lifetimes: BTreeSet<&'static str>,
    pub parameters: Vec<Parameter>,
    /// The caller's buffers, which come last.
    pub buffers: Vec<Parameter>,
    /// Statements before the first try, before each, after each, and after the one that succeeds.
    pub once: Vec<TokenStream>,
    pub before: Vec<TokenStream>,
    pub always: Vec<TokenStream>,
    pub after: Vec<TokenStream>,
    pub arguments: Vec<TokenStream>,
    pub outputs: Vec<Output>,
    /// How many entries the library says that it filled.
    pub reported: Option<TokenStream>,
}

impl<'a> Body<'a> {
    pub fn new(names: &'a Names<'a>, wrapper: &'a Wrapper, form: Form) -> Self {
        // A wrapper with arrays names its symbol several times.
        let is_long = wrapper.filling.is_some()
            || wrapper.all_slots().iter().any(|slot| slot.usage == Usage::Length);
        // What the caller sees gets the first choice of names.
        let mut slots = wrapper.all_slots();
        slots.sort_by_key(|slot| matches!(slot.usage, Usage::Fields { .. }));
        let mut locals: Vec<(&Slot, Ident)> = Vec::new();
        for slot in slots {
            let mut name = ident(&snake(&slot.name, names.krate.policy())).to_string();
            while OWN_NAMES.contains(&name.as_str()) && (is_long || name != "symbol")
                || locals.iter().any(|(_, taken)| *taken == name)
            {
                name.push('_');
            }
            locals.push((slot, ident(&name)));
        }
        let mut body = Self {
            names,
            wrapper,
            form,
            symbol: if is_long { quote!(symbol) } else { symbol(names, &wrapper.function.0) },
            locals,
            lifetimes: BTreeSet::new(),
            parameters: Vec::new(),
            buffers: Vec::new(),
            once: Vec::new(),
            before: Vec::new(),
            always: Vec::new(),
            after: Vec::new(),
            arguments: Vec::new(),
            outputs: Vec::new(),
            reported: None,
        };
        if is_long {
            let symbol = symbol(names, &wrapper.function.0);
            body.once.push(quote!(let symbol = #symbol;));
        }
        body.level(&wrapper.slots, None);
        body
    }

    fn level(&mut self, siblings: &[Slot], parent: Option<&TokenStream>) {
        for slot in siblings {
            let at = At { slot, siblings, parent };
            match &slot.usage {
                Usage::Value(element) => self.value(at, element),
                Usage::Consumed(_) => self.scalar(at, quote!(owned)),
                Usage::Fixed(value) => self.give(at, self.names.constant(&slot.ty, *value)),
                Usage::SizeOf(ty) => {
                    let ty = self.names.ty(ty);
                    self.give(at, quote!(size_of::<#ty>() as _));
                }
                Usage::Str => self.string(at),
                Usage::In(pointee) => self.reference(at, pointee),
                Usage::InOut(pointee) => self.mutable(at, pointee),
                Usage::Slice { element, access, .. } => self.slice(at, element, *access),
                Usage::Flexible(ty) => self.flexible(at, ty),
                Usage::Length => self.length(at),
                Usage::Out(pointee) => self.out(at, pointee),
                Usage::Filled(element) => self.filled(at, element),
                Usage::Capacity { reports } => self.capacity(at, *reports),
                Usage::Reported { of_filled } => self.count(at, *of_filled),
                Usage::Lent { element, count, tied } => {
                    self.library_memory(at, element, count.as_deref(), *tied)
                }
                Usage::View { element, count, tied } => {
                    self.library_memory(at, element, Some(count), *tied)
                }
                Usage::Fields { pointee, slots, whole } => self.fields(at, pointee, slots, *whole),
            }
        }
    }

    fn fields(&mut self, at: At<'_>, pointee: &Pointee, slots: &[Slot], whole: bool) {
        // A struct behind a pointer field is built as a parameter's is, and linked in once it is whole.
        let is_apart = at.parent.is_some() && self.target(at.slot).is_some();
        let place = self.blank(if is_apart { At { parent: None, ..at } } else { at }, pointee);
        let start = if is_apart { self.arguments.pop() } else { None };
        if let (Some(_), Some((field, version))) = (at.parent, &pointee.version) {
            let (field, version) = (ident(field), number(*version));
            self.before.push(quote!(#place.#field = #version;));
        }
        let first = self.parameters.len();
        self.level(slots, Some(&place));
        self.parameters[first..].sort_by_key(|parameter| !parameter.is_handle);
        if let Some(start) = start {
            self.give(at, start);
        }
        if whole {
            self.output(at, pointee, place);
        }
    }

    pub fn local(&self, slot: &Slot) -> Ident {
        self.locals
            .iter()
            .find(|(known, _)| std::ptr::eq(*known, slot))
            .map_or_else(|| ident(&slot.name), |(_, name)| name.clone())
    }

    /// Where the slot's value is, after the call.
    pub fn place(&self, at: At<'_>) -> TokenStream {
        let field = ident(&at.slot.name);
        at.parent.map_or_else(
            || self.local(at.slot).into_token_stream(),
            |parent| quote!(#parent.#field),
        )
    }

    /// Passes `value` as the argument, or puts it in the field.
    pub fn give(&mut self, at: At<'_>, value: TokenStream) {
        match at.parent {
            None => self.arguments.push(value),
            Some(_) => {
                let place = self.place(at);
                self.before.push(quote!(#place = #value;));
            }
        }
    }

    /// What a pointer slot points to.
    pub fn target(&self, slot: &'_ Slot) -> Option<(Type, bool)> {
        match self.names.scope.resolve(&slot.ty) {
            Type::Pointer { to, constant } => Some(((**to).clone(), *constant)),
            _ => None,
        }
    }

    /// Gives a number or a raw handle, through a variable if the parameter points to one.
    pub fn scalar(&mut self, at: At<'_>, value: TokenStream) {
        let is_direct =
            matches!(&at.slot.usage, Usage::Consumed(element) if element.ty == at.slot.ty);
        match self.target(at.slot).filter(|_| at.parent.is_none() && !is_direct) {
            None => self.give(at, value),
            Some((to, _)) => {
                let (name, ty) = (self.local(at.slot), self.names.ty(&to));
                self.before.push(quote!(let mut #name: #ty = #value;));
                self.arguments.push(quote!(&mut #name));
            }
        }
    }

    /// Passes a default value for the library to write, and returns its place.
    pub fn blank(&mut self, at: At<'_>, pointee: &Pointee) -> TokenStream {
        if at.parent.is_some() {
            return self.place(at);
        }
        let (name, ty) = (self.local(at.slot), &pointee.element.ty);
        if let Some(spare) = pointee.spare {
            let (ty, rt, spare) = (self.names.ty(ty), self.rt(), number(spare));
            self.before.push(quote!(let mut #name: #rt::Room<#ty, #spare> = Default::default();));
            self.arguments.push(quote!(#name.start()));
            return quote!(#name.value);
        }
        if let Type::Array(_, length) = ty {
            let (ty, length) = (self.names.ty(ty), number(*length));
            self.before.push(quote!(let mut #name: #ty = [Default::default(); #length];));
            self.arguments.push(quote!(#name.as_mut_ptr().cast()));
        } else {
            self.scalar(at, quote!(Default::default()));
        }
        name.into_token_stream()
    }

    pub fn rt(&self) -> Ident {
        self.names.runtime()
    }

    pub fn lifetime(&mut self, name: &'static str) -> syn::Lifetime {
        self.lifetimes.insert(name);
        syn::Lifetime::new(name, proc_macro2::Span::call_site())
    }

    /// The type that the caller sees for `element`.
    pub fn shown(&mut self, element: &Element) -> TokenStream {
        let Some((kind, life)) = &element.handle else { return self.names.ty(&element.ty) };
        let path = handles::path(self.names, kind, life);
        match life {
            _ if handles::is_forever(self.names, kind) => quote!(#path),
            Life::Any => quote!(#path<'_>),
            Life::Forever => quote!(#path<'static>),
            Life::Tied => {
                let tied = self.lifetime("'a");
                quote!(#path<#tied>)
            }
            Life::Owned(_) => quote!(#path),
        }
    }

    /// `.cast()`, unless the slot already points to what the caller's `element` is.
    pub fn cast(&self, slot: &Slot, element: &Element) -> Option<TokenStream> {
        let same =
            element.handle.is_none() && self.target(slot).is_some_and(|(to, _)| to == element.ty);
        (!same).then(|| quote!(.cast()))
    }
}

/// A reference to the `Symbol` of the function `name`.
pub(super) fn symbol(names: &Names<'_>, name: &str) -> TokenStream {
    let home = names.scope.get(name).map(|item| names.home(item)).unwrap_or_default();
    let symbol = names.import(&home, &format!("__{name}"));
    quote!(&#symbol)
}
