//! What a macro means: a constant, a string, another name for something, or a formula.

use super::Api;
use crate::c::spelling::{Namespace, hides_a_type};
use crate::c::{Formula, Kind, Lookup, Member, Prim, Target, Type, eval, expr};
use crate::parse::{Macro, Vocabulary};
use crate::policy::Table;

/// The names that a macro's expansion sees on one target.
#[derive(Clone, Copy)]
pub(super) struct MacroScope<'a> {
    pub api: &'a Api,
    pub vocabulary: &'a Vocabulary,
    pub target: Target,
    /// These hide the declarations of the same names.
    pub params: &'a [String],
}

impl Lookup for MacroScope<'_> {
    fn kind(&self, name: &str) -> Option<&Kind> {
        // A pointer to a function type, or its size, would be taken for that of a callback.
        let is_hidden = self.params.iter().any(|param| param == name)
            || self.vocabulary.function_types.contains(name);
        self.api.kind(name).filter(|_| !is_hidden)
    }

    fn alias_target<'a>(&'a self, ty: &Type) -> Option<&'a Type> {
        self.api.alias_target(ty)
    }

    fn nominal<'a>(&'a self, ty: &'a Type) -> Option<(&'a str, &'a Kind)> {
        self.api.nominal(ty)
    }

    fn target(&self) -> Target {
        self.target
    }

    fn tagged<'a>(&'a self, tag: &'a str) -> &'a str {
        self.vocabulary.tags.get(tag).map_or(tag, String::as_str)
    }

    fn operand_type(&self, name: &str) -> Prim {
        self.vocabulary.operand_types.get(name).copied().unwrap_or(Prim::I32)
    }
}

impl MacroScope<'_> {
    /// The meaning of `declared`. `types` are those that policy gives its parameters.
    pub fn meaning(self, declared: &Macro, types: Option<&Table<String>>) -> Option<Kind> {
        let text = declared.expansion.as_str();
        if let Some(names) = &declared.params {
            let mut namespace = Namespace::default();
            let param = |name: &String| {
                let ty = match types.and_then(|types| types.get(name)) {
                    Some(text) => expr::parse_type(text, &self)?,
                    None => Type::Prim(Prim::U32),
                };
                namespace.take(name).then(|| Member::new(name.clone(), ty))
            };
            let params = names.iter().map(param).collect::<Option<_>>()?;
            let body = MacroScope { params: names, ..self };
            return Formula::new(params, &expr::parse(text, &body)?, &body).map(Kind::Formula);
        }
        if let Some(Kind::Function(_)) = self.kind(text) {
            return Some(Kind::Mapping(text.to_owned()));
        }
        if let Some(literal) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return (!literal.contains(['"', '\\'])).then(|| Kind::Text(literal.to_owned()));
        }
        if self.vocabulary.function_types.contains(text) {
            return Some(Kind::Alias(Type::named(text)));
        }
        match expr::parse_type(text, &self) {
            Some(ty) => Some(Kind::Alias(ty)),
            None => eval::constant(&expr::parse(text, &self)?, &self),
        }
    }

    /// Whether `declared`, which means `kind` here, has the same value on `target`.
    pub fn holds_on(
        self,
        target: Target,
        declared: &Macro,
        types: Option<&Table<String>>,
        kind: &Kind,
    ) -> bool {
        // Only a `long` suffix, a cast or `sizeof` can bring in a type that differs.
        if !declared.expansion.contains(['l', 'L', '(']) {
            return true;
        }
        let Some(other) = Self { target, ..self }.meaning(declared, types) else { return false };
        match (kind.constant(), other.constant()) {
            // The type of a plain number is wide enough on Linux, and so on Windows.
            (Some((_, here)), Some((_, there))) => here == there,
            _ => *kind == other,
        }
    }
}

impl Api {
    /// Why the macro `name`, which means `kind`, cannot be bound beside the declarations.
    ///
    /// `namespace` has the names that are taken, and takes this one.
    pub(super) fn clash(&self, name: &str, kind: &Kind, namespace: &mut Namespace) -> Option<&str> {
        if kind.is_type() && hides_a_type(name) {
            return Some("is a macro that would hide one of Rust's types");
        }
        let Some(hidden) = self.kind(name) else {
            let is_free = namespace.take(name);
            return (!is_free).then_some("is a macro whose name in Rust is that of another item");
        };
        let is_same = matches!(kind, Kind::Alias(ty)
            if self.resolve(ty) == self.resolve(&Type::named(name)) && !self.spellings(ty).contains(&name));
        let is_used = || {
            let (mut used, kinds) = (false, self.decls.iter().map(|decl| &decl.kind));
            let types = kinds.chain([kind]).flat_map(Kind::types);
            types.for_each(|ty| ty.names(&mut |other| used |= other == name));
            used
        };
        (hidden.is_type() && !is_same && is_used())
            .then_some("is a macro that hides a type which other items use")
    }
}
