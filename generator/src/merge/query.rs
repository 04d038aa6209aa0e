//! The signatures that the loader calls a library's version queries with.

use super::{Merged, Scope};
use crate::c::{Kind, Lookup, Prim, Signature, Type};
use crate::policy::Status;

#[derive(Clone, Copy)]
pub(crate) enum QueryShape {
    /// `load.version.function`.
    Numbers,
    /// The functions of `load.version.early`.
    Text,
}

impl QueryShape {
    pub fn description(self) -> &'static str {
        match self {
            Self::Numbers => "name a function that takes one or two `int *`, and returns a status",
            Self::Text => {
                "name a function that takes `char *` and its length as `unsigned int`, and returns a status"
            }
        }
    }

    /// Says how the function `name` differs from this shape in some release, if it does.
    pub fn misfit(self, merged: &Merged, name: &str, status: &Status) -> Option<String> {
        let mut arity = None;
        merged.scopes.iter().find_map(|scope| {
            let Kind::Function(signature) = &scope.function(name)?.decl.kind else { return None };
            let is_steady = *arity.get_or_insert(signature.params.len()) == signature.params.len();
            let fits =
                is_steady && self.takes(scope, signature) && gives_status(scope, signature, status);
            let release = scope.release;
            (!fits).then(|| {
                format!("the loader cannot call `{name}{signature}`, as it is in {release}")
            })
        })
    }

    fn takes(self, scope: &Scope, signature: &Signature) -> bool {
        let is_int = |ty: &Type| matches!(scope.prim(ty), Some(Prim::I32 | Prim::U32));
        let writes = |ty: &Type, is_right: &dyn Fn(&Type) -> bool| matches!(scope.resolve(ty), Type::Pointer { to, constant: false } if is_right(to));
        match (self, &signature.params[..]) {
            (Self::Numbers, params @ ([_] | [_, _])) => {
                params.iter().all(|param| param.extent.is_none() && writes(&param.ty, &is_int))
            }
            (Self::Text, [text, length]) => {
                writes(&text.ty, &|to| scope.prim(to) == Some(Prim::Char)) && is_int(&length.ty)
            }
            _ => false,
        }
    }
}

/// Whether an `int` that is zero for success can be read from the register that holds the result.
fn gives_status(scope: &Scope, signature: &Signature, status: &Status) -> bool {
    let is_int = |ty: &Type| scope.integer(ty).is_some_and(|prim| prim.size() == 4);
    let (Some(record), Some(carrier)) = (scope.record(&signature.ret), &status.carrier) else {
        return is_int(&signature.ret);
    };
    let first = record.fields.first().filter(|field| field.name == carrier.field);
    first.is_some_and(|field| is_int(&field.ty)) && scope.layout(&signature.ret).size <= 8
}
