//! What merging gives: the items of a library, and for each release the scope that has its own.

use std::sync::Arc;

use super::shape::Digest;
use gen_c::{Decl, Kind, Lookup, Prim, Type};
use gen_policy::release::Release;
use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Item {
    /// As its first release declares it, with only names that all its releases have.
    pub decl: Decl,
    pub library: Arc<str>,
    /// Ascending, and never empty.
    pub releases: Vec<Release>,
    /// The first release that has anything of this name, under this symbol.
    pub since: Release,
    /// The first release that deprecates it.
    pub deprecated_in: Option<Release>,
    pub shape: Digest,
    /// What a struct's version field holds.
    pub version: Option<i128>,
}

impl Item {
    pub fn name(&self) -> &str {
        &self.decl.name
    }

    /// Tells this item from every other of its library.
    pub fn id(&self) -> (&str, Release) {
        (self.name(), self.releases[0])
    }

    pub fn holds_in(&self, releases: &[Release]) -> bool {
        releases.iter().all(|release| self.releases.binary_search(release).is_ok())
    }
}

/// The items of one release.
pub struct Scope {
    pub release: Release,
    /// The library's own, in the order of its headers.
    pub items: Vec<Arc<Item>>,
    /// Those that its headers declare too, and that are a base's.
    pub borrowed: Vec<Arc<Item>>,
    /// Both.
    pub(super) names: FxHashMap<String, Arc<Item>>,
}

impl Scope {
    /// The names and values of the enum `ty`, which may be a base's.
    pub fn enumerators_of(&self, ty: &str) -> impl Iterator<Item = (&str, i128)> + use<'_> {
        let wanted = Type::named(ty);
        self.items.iter().chain(&self.borrowed).filter_map(move |item| match &item.decl.kind {
            Kind::Enumerator { ty, value } if self.resolve(ty) == self.resolve(&wanted) => {
                Some((item.name(), *value))
            }
            _ => None,
        })
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Item>> {
        self.names.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.name())
    }

    /// The struct, union or enum that `ty` is.
    pub fn definition(&self, ty: &Type) -> Option<&Item> {
        self.get(self.nominal(ty)?.0).map(|item| &**item)
    }

    /// Whether `ty` is the type called `name`, whatever aliases either goes through.
    pub fn is_named(&self, ty: &Type, name: &str) -> bool {
        self.resolve(ty) == self.resolve(&Type::named(name))
    }

    /// Whether `ty` is an integer, and no enum.
    pub fn is_integer(&self, ty: &Type) -> bool {
        self.prim(ty).is_some_and(Prim::is_integer)
    }

    /// What `ty` points to, and whether that is constant.
    pub fn pointee<'a>(&'a self, ty: &'a Type) -> Option<(&'a Type, bool)> {
        let Type::Pointer { to, constant } = self.resolve(ty) else { return None };
        Some((to, *constant))
    }

    /// The function that a C program calls under `name`.
    pub fn function(&self, name: &str) -> Option<&Arc<Item>> {
        let item = self.get(name)?;
        match &item.decl.kind {
            Kind::Mapping(target) => self.get(target),
            Kind::Function(_) | Kind::Defaulting { .. } => Some(item),
            _ => None,
        }
    }
}

impl Lookup for Scope {
    fn kind(&self, name: &str) -> Option<&Kind> {
        self.get(name).map(|item| &item.decl.kind)
    }
}

/// All releases of one library.
pub struct Merged {
    pub items: Vec<Arc<Item>>,
    /// Ascending, each with its scope.
    pub releases: Vec<Release>,
    pub scopes: Vec<Scope>,
}

impl Merged {
    /// The scope in which the names in `item` are looked up.
    pub fn scope_of(&self, item: &Item) -> &Scope {
        &self.scopes[self.releases.partition_point(|&release| release < item.releases[0])]
    }

    pub fn scope(&self, release: Release) -> Option<&Scope> {
        self.scopes.iter().find(|scope| scope.release == release)
    }
}
