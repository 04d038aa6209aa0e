//! Spells C types in Rust, and collects the imports that a file needs for them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::Crate;
use super::group::Group;
use super::text::{ident, number};
use crate::c::{Kind, Lookup, PER_THREAD, Prim, Signature, Type};
use crate::merge::{Item, Scope};

/// Names by the path of the module that has them.
pub(super) type Imports = BTreeMap<String, BTreeSet<String>>;

/// The names in use by one item, looked up in the first of its releases.
pub(super) struct Names<'a> {
    pub krate: Crate<'a>,
    pub scope: &'a Scope,
    imports: RefCell<Imports>,
}

/// The name of an item within its module.
pub(super) fn bare(item: &Item) -> &str {
    item.name().strip_prefix(PER_THREAD).unwrap_or(item.name())
}

impl<'a> Names<'a> {
    pub fn new(krate: Crate<'a>, scope: &'a Scope) -> Self {
        Self { krate, scope, imports: RefCell::default() }
    }

    pub fn into_imports(self) -> Imports {
        self.imports.into_inner()
    }

    pub fn import(&self, module: &str, name: &str) -> Ident {
        let name = ident(name);
        self.imports.borrow_mut().entry(module.to_owned()).or_default().insert(name.to_string());
        name
    }

    /// Something that core offers to generated code.
    pub fn core(&self, name: &str) -> Ident {
        self.import("cudabind_core::__private", name)
    }

    /// The short name of all that core offers to generated code.
    pub fn runtime(&self) -> Ident {
        self.imports
            .borrow_mut()
            .entry("cudabind_core".to_owned())
            .or_default()
            .insert("__private as rt".to_owned());
        ident("rt")
    }

    /// The path of the module that has `item`.
    pub fn home(&self, item: &Item) -> String {
        let (owner, root) =
            match self.krate.other(&item.library).filter(|_| *item.library != *self.krate.name()) {
                Some(owner) => (owner, format!("cudabind_{}::__generated", owner.name())),
                None => (self.krate, "crate::generated".to_owned()),
            };
        format!("{root}::raw::{}", Group::of(item).name(&owner.library.merged.releases))
    }

    pub fn item(&self, item: &Item) -> Ident {
        self.import(&self.home(item), bare(item))
    }

    pub fn named(&self, name: &str) -> Ident {
        self.scope.get(name).map_or_else(|| ident(name), |item| self.item(item))
    }

    pub fn prim(&self, prim: Prim) -> Ident {
        if prim.rust().starts_with("c_") {
            self.import("std::ffi", prim.rust())
        } else {
            ident(prim.rust())
        }
    }

    pub fn ty(&self, ty: &Type) -> TokenStream {
        match ty {
            Type::Void | Type::Unnamed(_) => self.import("std::ffi", "c_void").into_token_stream(),
            Type::Prim(prim) => self.prim(*prim).into_token_stream(),
            Type::Named(name) => self.named(name).into_token_stream(),
            Type::Pointer { to, constant } => {
                let to = self.ty(to);
                if *constant { quote!(*const #to) } else { quote!(*mut #to) }
            }
            Type::Array(element, length) => {
                let (element, length) = (self.ty(element), number(*length));
                quote!([#element; #length])
            }
            Type::Callback(signature) => {
                let params = signature.params.iter().map(|param| self.ty(&param.ty));
                let ret =
                    (signature.ret != Type::Void).then(|| self.ty(&signature.ret)).into_iter();
                quote!(Option<unsafe extern "C" fn(#(#params),*) #(-> #ret)*>)
            }
        }
    }

    pub fn returned(&self, signature: &Signature) -> TokenStream {
        if signature.ret == Type::Void { quote!(()) } else { self.ty(&signature.ret) }
    }

    /// `value` as an expression of type `ty`.
    pub fn constant(&self, ty: &Type, value: i128) -> TokenStream {
        let literal = if value > 0xffff {
            format!("{value:#x}").parse().unwrap_or_default()
        } else {
            number(value).into_token_stream()
        };
        match (self.scope.resolve(ty), self.scope.nominal(ty)) {
            (Type::Pointer { .. }, _) if value == 0 => quote!(std::ptr::null_mut()),
            (Type::Pointer { constant: true, .. }, _) => {
                quote!(std::ptr::without_provenance(#literal))
            }
            (Type::Pointer { .. }, _) => quote!(std::ptr::without_provenance_mut(#literal)),
            (Type::Callback(_), _) => quote!(None),
            (Type::Prim(Prim::Bool), _) => (value != 0).into_token_stream(),
            (_, Some((name, Kind::Enum(_)))) => {
                let name = self.named(name);
                quote!(#name(#literal))
            }
            _ => literal,
        }
    }
}
