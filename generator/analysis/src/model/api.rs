//! The declarations of one release, in order and by name.

use gen_c::parsed::Refusal;
use gen_c::{Decl, Kind, Lookup, Measure};
use rustc_hash::FxHashMap;

/// One release of one library, in the order of its headers.
#[derive(Debug, Default)]
pub struct Api {
    pub(crate) decls: Vec<Decl>,
    pub(super) index: FxHashMap<String, usize>,
    /// The layout that clang gives each complete type.
    pub(crate) measures: FxHashMap<String, Measure>,
    /// What is exact on Linux only.
    pub(super) linux_only: Vec<Refusal>,
}

impl Lookup for Api {
    fn kind(&self, name: &str) -> Option<&Kind> {
        self.get(name).map(|decl| &decl.kind)
    }
}

impl FromIterator<Decl> for Api {
    fn from_iter<I: IntoIterator<Item = Decl>>(decls: I) -> Self {
        let mut api = Self::default();
        decls.into_iter().for_each(|decl| api.insert(decl));
        api
    }
}

impl Api {
    pub fn decls(&self) -> &[Decl] {
        &self.decls
    }

    pub(super) fn get(&self, name: &str) -> Option<&Decl> {
        self.index.get(name).map(|&index| &self.decls[index])
    }

    /// Adds `decl`. A macro hides a declaration of the same name, as it does in C.
    pub(super) fn insert(&mut self, decl: Decl) {
        match self.index.get(&decl.name) {
            Some(&index) => self.decls[index] = decl,
            None => {
                self.index.insert(decl.name.clone(), self.decls.len());
                self.decls.push(decl);
            }
        }
    }
}
