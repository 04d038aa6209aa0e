//! Checks of what each item is: layouts, values and signatures.

use super::{BATCH, Scope, Writer};
use crate::facts::{Constant, Facts, Field, Shape, Type};

impl Writer<'_> {
    pub(super) fn types(&mut self, facts: &Facts, base: Option<&Facts>) {
        // An unchanged type is checked in full once, and after that only to be that same type.
        let module = self.module.clone();
        let theirs = self.library.text("library.base").unwrap_or_default();
        let in_base = |name: &str| format!("cudabind_{theirs}::{module}::sys::{name}");
        let handles = self.library.shared_handles();
        let mut unchanged: Vec<_> = handles.map(|(own, theirs)| (own, in_base(theirs))).collect();
        for (name, ty) in &facts.types {
            let key = (name.clone(), facts.structure(&format!("sys::{name}")));
            let shared = base.and_then(|base| base.types.get(name)).is_some_and(|theirs| {
                let handles = matches!((&ty.shape, &theirs.shape), (Shape::Opaque, Shape::Opaque));
                handles || self.library.includes_base()
            });
            if shared {
                unchanged.push((name.as_str(), in_base(name)));
            } else if let Some(first) = self.first_with.get(&key) {
                let library = &self.library.name;
                unchanged
                    .push((name.as_str(), format!("cudabind_{library}::{first}::sys::{name}")));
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
            for (name, other) in batch {
                let code = format!("same(Is::<sys::{name}>, Is::<{other}>);");
                self.check("type identities", format!("{name} is the same type as {other}"), code);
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
                let code = format!("let _ = sys::{name}::default;");
                self.check("types", format!("{name} can be zeroed"), code);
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
            let (claim, mut code) = match constant {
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
            if facts.deprecated.contains(name) {
                code.insert_str(0, "#[allow(deprecated)] ");
            }
            if self.is_due(&code, || 0) {
                due.push((claim, code));
            }
            if let Constant::Enumerator(ty, value) = constant
                && self.scope != Scope::Distinct
                && self.seen.insert((format!("{ty}::{name}"), 0))
            {
                due.extend(self.associated(name, ty, *value));
            }
        }
        for batch in due.chunks(BATCH) {
            self.program.code("#[deny(deprecated)] const _: () = {");
            for (claim, code) in batch {
                self.check("constants", claim.clone(), code.clone());
            }
            self.program.code("};");
        }
    }

    /// The claim and check of `Enum::NAME`, which exists if all releases agree on its value.
    fn associated(&self, name: &str, ty: &str, value: i128) -> Option<(String, String)> {
        let releases = self.history.iter().chain(self.base);
        let mut others = releases.filter_map(|(_, facts)| facts.constants.get(name));
        if others.all(|it| !matches!(it, Constant::Enumerator(_, other) if *other != value)) {
            let code = format!("value::<{ty}>({ty}::{name}, {});", value as u64);
            return Some((format!("{ty}::{name} is {value}"), code));
        }
        // A trait's constant is chosen only if the type has none of its own.
        let code = format!(
            "{{ trait Absent {{ const {name}: () = (); }} impl Absent for {ty} {{}} \
             let () = {ty}::{name}; }}"
        );
        (!self.pinned.contains_key(name)).then(|| (format!("{ty}::{name} has no one value"), code))
    }
}
