//! Assembles a wrapper's statements around the call, and its outputs into a result.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::body::{Body, Form, Output, Parameter};
use super::{Items, docs, forms};
use crate::classify::{Filling, Life, Method, Returns, Usage, Variant, Wrapper};
use crate::emit::names::Names;
use crate::emit::text::{ident, number};
use crate::hazard::Check;
use crate::release::Release;

pub(super) fn items(names: &Names<'_>, variant: &Variant, wrapper: &Wrapper) -> Items {
    let mut items = Items { tokens: Vec::new(), offers: Vec::new() };
    for &(form, suffix) in forms(wrapper) {
        let Finished { lifetimes, parameters, output, tuple, block, record } =
            Body::new(names, wrapper, form).finish();
        let (name, attributes) = (
            ident(&format!("{}{suffix}", wrapper.name)),
            docs::attributes(names, variant, wrapper, form, &tuple),
        );
        let unsafety = (!wrapper.conditions.is_empty()).then(|| quote!(unsafe));
        let (inputs, types): (Vec<_>, Vec<_>) =
            parameters.into_iter().map(|parameter| (parameter.name, parameter.ty)).unzip();
        let result = names.import("cudabind_core", "Result");
        items.offers.push((
            name.to_string(),
            quote!(#unsafety (#(#types),*) #output).to_string().replace(' ', ""),
        ));
        items.tokens.push(quote!(#attributes pub #unsafety fn #name #lifetimes(#(#inputs: #types),*) -> #result<#output> { #block }));
        if let Some(Record { name, tokens, fields }) = record {
            items.offers.extend(
                fields.into_iter().map(|(field, ty)| {
                    (format!("{name}::{field}"), ty.to_string().replace(' ', ""))
                }),
            );
            items.tokens.push(tokens);
        }
    }
    items
}

pub(super) struct Finished {
    lifetimes: Option<TokenStream>,
    parameters: Vec<Parameter>,
    output: TokenStream,
    /// The names of its parts, if it is a tuple.
    tuple: Vec<String>,
    pub block: TokenStream,
    record: Option<Record>,
}

/// The struct in which a wrapper returns its outputs.
struct Record {
    name: Ident,
    tokens: TokenStream,
    fields: Vec<(Ident, TokenStream)>,
}

impl Body<'_> {
    pub(super) fn finish(mut self) -> Finished {
        let checks = self.guard();
        self.returned();
        let (mut output, mut value, record) = self.result();
        let is_answered = !self.wrapper.answers.is_empty() && self.form == Form::Plain;
        let is_bare = self.outputs.is_empty() && self.after.is_empty();
        if is_answered {
            (output, value) = if self.outputs.is_empty() {
                (quote!(bool), quote!(true))
            } else {
                (quote!(Option<#output>), quote!(Some(#value)))
            };
        }
        let Self { once, before, always, after, symbol, .. } = &self;
        let call = self.call();
        // The status waits in a variable only if something has to happen before it is looked at.
        let (call, status) = if always.is_empty() {
            (quote!(), call)
        } else {
            (quote!(let outcome = #call; #(#always)*), quote!(outcome))
        };
        let (checked, answered) = (quote!(#status.check(#symbol)), self.answered(&status));
        // Where the count is known to be zero, the function may refuse the null array that it would get.
        let is_counted =
            matches!(&self.wrapper.filling, Some(Filling { method: Method::Counted { .. }, .. }));
        let answered = if is_counted {
            quote!(if needed == 0 { Ok(false) } else { #answered })
        } else {
            answered
        };
        let done = quote!(#(#after)* Ok(#value));
        let attempt = match (&self.wrapper.returns, self.form) {
            (Returns::Status, Form::Growing) => {
                let (sizing, reported) =
                    (self.sizing(), self.reported.clone().unwrap_or(quote!(sizing.capacity()?)));
                quote! {
                    #sizing
                    loop {
                        #(#before)* #call
                        let outcome = #answered;
                        if let Some(filled) = sizing.settle(outcome, #reported)? { #(#after)* return Ok(#value); }
                    }
                }
            }
            (Returns::Status, Form::Into) => {
                let (room, rt) = (self.callers_room(), self.rt());
                let filled = self.reported.as_ref().map_or(
                    quote!(room),
                    |reported| quote!(#rt::within(#symbol, #reported, room)?),
                );
                let settle = match self.wrapper.answers.is_empty() && !is_counted {
                    true => quote!(#checked?; let filled = #filled;),
                    false => {
                        quote!(let outcome = #answered?; let filled = if outcome { #filled } else { 0 };)
                    }
                };
                quote!(#room #(#before)* #call #settle #done)
            }
            (Returns::Status, _) if is_bare => {
                let last = if is_answered { answered } else { checked };
                quote!(#(#before)* #call #last)
            }
            (Returns::Status, _) if is_answered => {
                let none = if self.outputs.is_empty() { quote!(false) } else { quote!(None) };
                quote!(#(#before)* #call let outcome = #answered?; if !outcome { return Ok(#none); } #done)
            }
            (Returns::Status, _) if after.is_empty() && !self.needs_success() => {
                quote!(#(#before)* #call #status.giving(#symbol, #value))
            }
            (Returns::Status, _) => quote!(#(#before)* #call #checked?; #done),
            (returns, _) => {
                let (call, rt, symbol_itself) = (
                    self.call(),
                    self.rt_if(*returns == Returns::Count),
                    symbol.clone().into_iter().last(),
                );
                let base = number(self.names.krate.policy().status.count_base.unwrap_or(0));
                match returns {
                    Returns::Count => {
                        quote!(#(#before)* let outcome = #call; let outcome = #rt::transferred(#symbol, outcome, #base)?; #(#always)* #done)
                    }
                    Returns::Nothing => {
                        quote!(#(#before)* #call; #(#always)* #symbol_itself.check()?; #done)
                    }
                    _ => {
                        quote!(#(#before)* let outcome = #call; #(#always)* #symbol_itself.check()?; #done)
                    }
                }
            }
        };
        let block = quote!(#(#once)* #checks #attempt);
        let lifetimes = self
            .lifetimes
            .iter()
            .map(|name| syn::Lifetime::new(name, proc_macro2::Span::call_site()));
        let lifetimes = (!self.lifetimes.is_empty()).then(|| quote!(<#(#lifetimes),*>));
        let names = self.outputs.iter().map(|output| field_name(&output.name).to_string());
        let tuple =
            if record.is_none() && self.outputs.len() > 1 { names.collect() } else { Vec::new() };
        self.parameters.append(&mut self.buffers);
        Finished { lifetimes, parameters: self.parameters, output, tuple, block, record }
    }

    /// Whether making the outputs owns or reads something, which a failed call does not allow.
    fn needs_success(&self) -> bool {
        self.wrapper.all_slots().iter().any(|slot| match &slot.usage {
            Usage::Out(pointee) => matches!(pointee.element.handle, Some((_, Life::Owned(_)))),
            other => matches!(other, Usage::Lent { .. }),
        })
    }

    fn rt_if(&self, needed: bool) -> Option<Ident> {
        needed.then(|| self.rt())
    }

    pub(super) fn call(&self) -> TokenStream {
        let (function, arguments) = (self.names.named(&self.wrapper.function.0), &self.arguments);
        quote!(unsafe { #function(#(#arguments),*) })
    }

    pub(super) fn answered(&self, status: &TokenStream) -> TokenStream {
        let (symbol, answers) =
            (&self.symbol, self.wrapper.answers.iter().map(|(_, value)| number(*value)));
        quote!(#status.answer(#symbol, &[#(#answers),*]))
    }

    /// Makes what the C function returns the first output, unless that is a status or nothing.
    fn returned(&mut self) {
        let (ty, value) = match &self.wrapper.returns {
            Returns::Status | Returns::Nothing => return,
            Returns::Count => (quote!(usize), quote!(outcome)),
            Returns::Value(ty) => (self.names.ty(ty), quote!(outcome)),
            Returns::Text => {
                let (text, rt) = (self.names.import("std::ffi", "CStr"), self.rt());
                (quote!(&'static #text), quote!(unsafe { #rt::lent_text(outcome) }))
            }
        };
        self.outputs.insert(0, Output { name: ident("returned"), ty, value });
    }

    /// The type and value of the outputs together: one, a tuple, or a struct where they are many.
    fn result(&self) -> (TokenStream, TokenStream, Option<Record>) {
        let (types, values): (Vec<_>, Vec<_>) =
            self.outputs.iter().map(|output| (&output.ty, &output.value)).unzip();
        if let ([ty], [value]) = (&types[..], &values[..]) {
            return ((*ty).clone(), (*value).clone(), None);
        }
        if self.wrapper.filling.is_some() || types.len() < 3 && self.wrapper.until.is_none() {
            return (quote!((#(#types),*)), quote!((#(#values),*)), None);
        }
        let name = ident(&format!("{}_output", self.wrapper.name).to_upper_camel_case());
        let fields: Vec<_> = self.outputs.iter().map(|output| field_name(&output.name)).collect();
        let lifetime = self.lifetimes.contains("'a").then(|| quote!(<'a>));
        let docs = crate::emit::text::docs(&[format!("What [`{}`] returns.", self.wrapper.name)]);
        let tokens = quote!(#docs #[derive(Debug)] #[non_exhaustive] pub struct #name #lifetime { #(pub #fields: #types),* });
        let inits = fields.iter().zip(values).map(|(field, value)| {
            if *field == value.to_string() { quote!(#field) } else { quote!(#field: #value) }
        });
        let (ty, value) = (quote!(#name #lifetime), quote!(#name { #(#inits),* }));
        (
            ty,
            value,
            Some(Record {
                name,
                tokens,
                fields: fields.into_iter().zip(types.into_iter().cloned()).collect(),
            }),
        )
    }

    /// The checks against the loaded version. A translation goes around the call instead.
    fn guard(&mut self) -> TokenStream {
        let release = |release: &Release| {
            let (major, minor) = (number(release.major), number(release.minor));
            quote!(cudabind_core::Release::new(#major, #minor))
        };
        let (mut checks, symbol) = (TokenStream::new(), self.symbol.clone());
        for check in &self.wrapper.checks {
            let (Check::Agree { table, variant } | Check::Translate { table, variant, .. }) = check;
            let (table, variant) =
                (self.names.import("crate::generated::hazards", table), release(variant));
            let Check::Translate { record, field, .. } = check else {
                checks.extend(quote!(#table.check(#symbol, #variant)?;));
                continue;
            };
            let slot = &self.wrapper.slots[self.wrapper.translated[record]];
            let (entries, field) = (self.local(slot), ident(field));
            self.before.push(quote!(let renumbered = #table.forward(#symbol, #variant, #entries, |entry| &mut entry.#field)?;));
            self.always.push(quote!(renumbered.back(#entries, |entry| &mut entry.#field);));
        }
        checks
    }
}

/// An output's name without the marks that C gives a pointer.
fn field_name(local: &Ident) -> Ident {
    let name = local.to_string();
    let name = name.trim_end_matches('_');
    let name = name.strip_suffix("_out").unwrap_or(name);
    ident(["p_", "pp_", "ph_"].iter().find_map(|mark| name.strip_prefix(mark)).unwrap_or(name))
}
