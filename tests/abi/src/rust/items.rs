//! Checks of what each item is: layouts, values and signatures.

use super::{Scope, Writer};
use crate::facts::{Constant, Facts, Field, Shape, Type};

/// Checks to a body. The compiler pays for each body, and more than linearly for a long one.
const BATCH: usize = 48;

impl Writer<'_> {
    pub(super) fn types(&mut self, facts: &Facts, driver: Option<&Facts>) {
        // An unchanged type is checked in full once, and after that only to be that same type.
        let mut unchanged = Vec::new();
        for (name, ty) in &facts.types {
            let key = (name.clone(), facts.structure(&format!("sys::{name}")));
            let shared = driver.and_then(|driver| driver.types.get(name)).is_some_and(|theirs| {
                let handles = matches!((&ty.shape, &theirs.shape), (Shape::Opaque, Shape::Opaque));
                handles || self.library.name == "cufile"
            });
            if shared {
                unchanged.push((name, format!("cudabind_driver::{}", self.module)));
            } else if let Some(first) = self.first_with.get(&key) {
                unchanged.push((name, format!("cudabind_{}::{first}", self.library.name)));
            } else {
                self.first_with.insert(key, self.module.clone());
                self.definition(name, ty);
            }
        }
        if self.scope == Scope::Distinct {
            return;
        }
        for batch in unchanged.chunks(BATCH) {
            self.program.code("const _: () = {");
            for (name, module) in batch {
                let code = format!("same(Is::<sys::{name}>, Is::<{module}::sys::{name}>);");
                self.check("type identities", format!("{name} is the type in {module}"), code);
            }
            self.program.code("};");
        }
    }

    fn definition(&mut self, name: &str, ty: &Type) {
        self.program.code("const _: () = unsafe {");
        if let Some((size, align)) = ty.layout {
            let claim = format!("{name} has size {size} and alignment {align}");
            self.check("layouts", claim, format!("layout::<sys::{name}>({size}, {align});"));
        }
        match &ty.shape {
            Shape::Opaque => {
                self.check("types", format!("{name} is a type"), format!("Is::<sys::{name}>;"));
            }
            Shape::Alias(target) => {
                let code = format!("same(Is::<sys::{name}>, Is::<{target}>);");
                self.check("types", format!("{name} is {target}"), code);
            }
            // MSVC makes every enum signed, while ours are the same on every target.
            Shape::Enum(_) if self.scope == Scope::Distinct => {}
            Shape::Enum(integer) => {
                let code = format!("let _ = |it: sys::{name}| -> {integer} {{ it.0 }};");
                self.check("types", format!("{name} wraps {integer}"), code);
            }
            Shape::Record(fields) => {
                self.program.code(&format!(
                    "let room = std::mem::MaybeUninit::<sys::{name}>::uninit();\n\
                     let it = room.as_ptr();"
                ));
                for Field { path, ty, offset, size, .. } in fields {
                    let claim = format!("{name}.{path} is {ty}, {size} bytes at offset {offset}");
                    let code = format!(
                        "field::<{ty}>(it.cast(), &raw const (*it).{path}, {offset}, {size});"
                    );
                    self.check("fields", claim, code);
                }
            }
        }
        self.program.code("};");
    }

    pub(super) fn constants(&mut self, facts: &Facts) {
        let mut due = Vec::new();
        for (name, constant) in &facts.constants {
            let is_macro = !matches!(constant, Constant::Enumerator(..));
            if is_macro && self.skipped.matches(name) {
                continue;
            }
            let (claim, code) = match constant {
                Constant::Text(text) => {
                    (format!("{name} is {text:?}"), format!("text(sys::{name}, b{text:?});"))
                }
                Constant::Enumerator(ty, value)
                | Constant::OfEnum(ty, value)
                | Constant::Integer(ty, value)
                | Constant::Pointer(ty, value) => (
                    format!("{name} is {value}, of type {ty}"),
                    format!("value::<{ty}>(sys::{name}, {});", *value as u64),
                ),
            };
            if self.is_due(&code, || 0) {
                due.push((claim, code));
            }
            if let Constant::Enumerator(ty, value) = constant
                && self.scope == Scope::Everything
                && self.is_associated_first_here(name, ty, *value)
            {
                let code = format!("value::<{ty}>({ty}::{name}, {});", *value as u64);
                due.push((format!("{ty}::{name} is {value}"), code));
            }
        }
        for sample in facts.samples.iter().filter(|it| !self.skipped.matches(it.name)) {
            let (call, value) = (format!("{}({})", sample.name, sample.arguments), sample.value);
            due.push((
                format!("{call} is {value}"),
                format!("assert!(sys::{call} as i128 == {value});"),
            ));
        }
        for batch in due.chunks(BATCH) {
            self.program.code("const _: () = {");
            for (claim, code) in batch {
                self.check("constants", claim.clone(), code.clone());
            }
            self.program.code("};");
        }
    }

    /// Whether `Enum::NAME` must exist, as it does if all releases agree, and is not yet checked.
    fn is_associated_first_here(&mut self, name: &str, ty: &str, value: i128) -> bool {
        self.seen.insert((format!("{ty}::{name}"), 0))
            && self.history.iter().all(|(_, facts)| match facts.constants.get(name) {
                Some(Constant::Enumerator(_, other)) => *other == value,
                _ => true,
            })
    }

    pub(super) fn functions(&mut self, facts: &Facts) {
        let plain = facts.functions.iter().map(|(name, it)| (name.clone(), it));
        let per_thread =
            facts.per_thread.iter().map(|(name, it)| (format!("per_thread::{name}"), it));
        let mut due = Vec::new();
        for (name, function) in plain.chain(per_thread) {
            let types = function.signature.join(", ");
            if name != function.symbol && self.skipped.matches(&name) {
                continue;
            }
            if self.is_due(&name, || facts.structure(&types)) {
                due.push((name, function, types));
            }
        }
        let mut all = String::new();
        for (index, batch) in due.chunks(BATCH).enumerate() {
            all += &format!("call_batch_{index}(); ");
            self.program.code(&format!("fn call_batch_{index}() {{"));
            for (name, function, types) in batch {
                let (line, count) = (self.program.next_line(), function.signature.len() - 1);
                // cuFile's module only re-exports the driver's functions, which call the driver.
                let code = if self.library.name == "cufile" && function.header != "cufile.h" {
                    format!("let _ = [sys::{name}, cudabind_driver::{}::sys::{name}];", self.module)
                } else {
                    self.program.calls.insert(line, function.symbol.clone());
                    format!("call{count}::<{types}>({line}, sys::{name});")
                };
                let (parameters, result) = function.signature.split_at(count);
                let claim = format!("{name} is fn({}) -> {}", parameters.join(", "), result[0]);
                self.check("functions", claim, code);
            }
            self.program.code("}");
        }
        self.program.code(&format!("pub fn call_all() {{ {all}}}"));
    }
}
