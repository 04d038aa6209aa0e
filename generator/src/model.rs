//! The model stage: what one release's headers declare, with every macro accounted for.

use std::collections::HashMap;
use std::sync::Arc;

use crate::c::{Decl, Formula, Kind, Lookup, Member, PER_THREAD, Prim, Topic, Type, eval, expr};
use crate::parse::{Macro, Parsed};
use crate::policy::{Audit, Raw};

/// One release of one library, in the order of its headers.
#[derive(Debug, Default)]
pub(crate) struct Api {
    decls: Vec<Decl>,
    index: HashMap<String, usize>,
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
    pub fn build(parsed: &Parsed, policy: &Raw, audit: &Audit) -> Self {
        let topics: Vec<Arc<Topic>> = parsed.topics.iter().cloned().map(Arc::new).collect();
        let topic = |index: usize| topics.get(index).cloned().unwrap_or_default();
        let decls = parsed.decls.iter().map(|declared| Decl {
            name: declared.name.clone(),
            kind: declared.kind.clone(),
            deprecated: declared.deprecated,
            topic: topic(declared.topic),
        });
        let mut api: Self = decls.collect();
        for name in &parsed.inline {
            skip_or_ask(name, "is an inline function, which has no symbol", policy, audit);
        }
        // Decided against the declarations alone: the preprocessor has already expanded other macros.
        let mut macros = Vec::new();
        for declared in &parsed.macros {
            if declared.expansion.is_empty() || declared.expansion == declared.name {
                continue;
            }
            match api.meaning(declared, policy, audit) {
                Some(kind) => {
                    macros.push(api.derived(declared.name.clone(), kind, topic(declared.topic)))
                }
                None => skip_or_ask(
                    &declared.name,
                    "is a macro that is no constant, name or formula",
                    policy,
                    audit,
                ),
            }
        }
        macros.into_iter().for_each(|decl| api.insert(decl));
        for (name, symbol) in &parsed.per_thread {
            api.add_per_thread(
                name,
                symbol,
                parsed.per_thread_inline.contains(symbol),
                policy,
                audit,
            );
        }
        api
    }

    pub fn decls(&self) -> &[Decl] {
        &self.decls
    }

    pub fn into_decls(self) -> Vec<Decl> {
        self.decls
    }

    fn get(&self, name: &str) -> Option<&Decl> {
        self.index.get(name).map(|&index| &self.decls[index])
    }

    /// Adds `decl`. A macro hides a declaration of the same name, as it does in C.
    fn insert(&mut self, decl: Decl) {
        match self.index.get(&decl.name) {
            Some(&index) => self.decls[index] = decl,
            None => {
                self.index.insert(decl.name.clone(), self.decls.len());
                self.decls.push(decl);
            }
        }
    }

    /// A declaration made from a macro. A function's public name belongs where the function does.
    fn derived(&self, name: String, kind: Kind, topic: Arc<Topic>) -> Decl {
        let target = if let Kind::Mapping(target) = &kind { self.get(target) } else { None };
        let (deprecated, topic) =
            target.map_or((false, topic), |decl| (decl.deprecated, decl.topic.clone()));
        Decl { name, kind, deprecated, topic }
    }

    fn meaning(&self, declared: &Macro, policy: &Raw, audit: &Audit) -> Option<Kind> {
        let text = declared.expansion.as_str();
        if let Some(names) = &declared.params {
            let types = audit.lookup(&["raw", "macros"], &policy.macros, &declared.name);
            let param = |name: &String| {
                let ty = match types.and_then(|types| types.get(name)) {
                    Some(text) => expr::parse_type(text, self)?,
                    None => Type::Prim(Prim::U32),
                };
                Some(Member::new(name.clone(), ty))
            };
            let params = names.iter().map(param).collect::<Option<_>>()?;
            return Formula::new(params, &expr::parse(text, self)?, self).map(Kind::Formula);
        }
        if let Some(Kind::Function(_)) = self.kind(text) {
            return Some(Kind::Mapping(text.to_owned()));
        }
        if let Some(literal) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return (!literal.contains(['"', '\\'])).then(|| Kind::Text(literal.to_owned()));
        }
        match expr::parse_type(text, self) {
            Some(ty) => Some(Kind::Alias(ty)),
            None => eval::constant(&expr::parse(text, self)?, self),
        }
    }

    /// Adds `name` and the `symbol` that it stands for with a per-thread default stream.
    fn add_per_thread(
        &mut self,
        name: &str,
        symbol: &str,
        inline: bool,
        policy: &Raw,
        audit: &Audit,
    ) {
        let plain = match self.kind(name) {
            Some(Kind::Mapping(target)) => target,
            _ => name,
        };
        let Some(Decl { kind: Kind::Function(signature), name: plain, deprecated, topic }) =
            self.get(plain)
        else {
            // The header maps the name without declaring a function for it.
            return;
        };
        let kind = if inline {
            let Some(flag) = audit.lookup(&["raw", "default_flags"], &policy.default_flags, symbol)
            else {
                return skip_or_ask(
                    symbol,
                    "is an inline function, which has no symbol",
                    policy,
                    audit,
                );
            };
            let parameter = signature.params.iter().position(|param| param.name == flag.parameter);
            let (Some(parameter), Some(set), Some(unless)) =
                (parameter, self.value(&flag.set), self.value(&flag.unless))
            else {
                return audit.error(
                    &["raw", "default_flags"],
                    format!("`{symbol}` lacks this parameter or these constants"),
                );
            };
            Kind::Defaulting {
                target: plain.clone(),
                signature: signature.clone(),
                parameter,
                mask: set | unless,
                set,
            }
        } else {
            Kind::Function(signature.clone())
        };
        let variant = Decl {
            name: format!("{PER_THREAD}{symbol}"),
            kind,
            deprecated: *deprecated,
            topic: topic.clone(),
        };
        let mapping = Decl {
            name: format!("{PER_THREAD}{name}"),
            kind: Kind::Mapping(variant.name.clone()),
            ..variant.clone()
        };
        self.insert(variant);
        self.insert(mapping);
    }
}

fn skip_or_ask(name: &str, problem: &str, policy: &Raw, audit: &Audit) {
    if audit.lookup(&["raw", "skip"], &policy.skip, name).is_none() {
        audit.decide(
            "raw.skip",
            name,
            format!("`{name}` {problem}"),
            format!("{name} = \"why it is not bound\""),
        );
    }
}
