//! Evaluates constant expressions by C's rules, and picks the Rust type of the result.

use super::expr::Expr;
use super::{Kind, Lookup, Prim, Type};

/// A macro's value as a constant.
///
/// A cast or an enumerator keeps its type. Any other number is as wide as in C, and unsigned unless
/// it is negative, because that is what the flag and size parameters that it is passed to are.
pub(crate) fn constant(expr: &Expr, names: &dyn Lookup) -> Option<Kind> {
    let (value, prim) = evaluate(expr, names)?;
    let ty = match expr {
        Expr::Cast(ty, _) => ty.clone(),
        Expr::Name(name) => names.kind(name)?.constant()?.0.clone(),
        _ => Type::Prim(match (prim.size(), value < 0) {
            (8, true) => Prim::I64,
            (8, false) => Prim::U64,
            (_, true) => Prim::I32,
            (_, false) => Prim::U32,
        }),
    };
    Some(Kind::Constant { ty, value, measures: measured(expr) })
}

/// The struct whose size is part of the value, as it is in a struct's version number.
fn measured(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Cast(_, inner) => measured(inner),
        Expr::Binary("|", left, _) => match &**left {
            Expr::SizeOf(Type::Named(name)) => Some(name.clone()),
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn evaluate(expr: &Expr, names: &dyn Lookup) -> Option<(i128, Prim)> {
    let truth = |value: bool| Some((i128::from(value), Prim::I32));
    match expr {
        Expr::Number(value, prim) => Some((*value, *prim)),
        Expr::Name(name) => {
            let value = names.value(name)?;
            Some((value, if Prim::I32.wrap(value) == value { Prim::I32 } else { Prim::U32 }))
        }
        Expr::SizeOf(ty) => Some((names.layout(ty).size.into(), Prim::U64)),
        Expr::Cast(ty, inner) => {
            let pointer = matches!(names.resolve(ty), Type::Pointer { .. });
            let prim = if pointer { Prim::U64 } else { names.integer(ty)? };
            Some((
                prim.wrap(evaluate(inner, names)?.0),
                if prim.size() < 4 { Prim::I32 } else { prim },
            ))
        }
        Expr::Unary(operator, inner) => {
            let (value, prim) = evaluate(inner, names)?;
            match *operator {
                "-" => Some((prim.wrap(-value), prim)),
                "~" => Some((prim.wrap(!value), prim)),
                "!" => truth(value == 0),
                _ => Some((value, prim)),
            }
        }
        Expr::Choice(condition, yes, no) => {
            evaluate(if evaluate(condition, names)?.0 != 0 { yes } else { no }, names)
        }
        Expr::Binary(operator, left, right) => {
            let ((a, left), (b, right)) = (evaluate(left, names)?, evaluate(right, names)?);
            if let "<<" | ">>" = *operator {
                let by = u32::try_from(b).ok().filter(|&by| u64::from(by) < 8 * left.size())?;
                return Some((left.wrap(if *operator == "<<" { a << by } else { a >> by }), left));
            }
            let rank = |prim: &Prim| (prim.size(), !prim.is_signed());
            let prim = std::cmp::max_by_key(left, right, rank);
            let (a, b) = (prim.wrap(a), prim.wrap(b));
            let value = match *operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a.wrapping_mul(b),
                "/" => a.checked_div(b)?,
                "%" => a.checked_rem(b)?,
                "&" => a & b,
                "|" => a | b,
                "^" => a ^ b,
                "==" => return truth(a == b),
                "!=" => return truth(a != b),
                "<" => return truth(a < b),
                ">" => return truth(a > b),
                "<=" => return truth(a <= b),
                ">=" => return truth(a >= b),
                "&&" => return truth(a != 0 && b != 0),
                "||" => return truth(a != 0 || b != 0),
                _ => return None,
            };
            Some((prim.wrap(value), prim))
        }
        Expr::Field(..) | Expr::Index(..) | Expr::Abs(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::c::expr;
    use crate::model::Api;

    fn value(text: &str) -> Option<(String, i128)> {
        let names = Api::default();
        let kind = constant(&expr::parse(text, &names)?, &names)?;
        kind.constant().map(|(ty, value)| (ty.to_string(), value))
    }

    #[test]
    fn follows_c_arithmetic() {
        for (text, ty, expected) in [
            ("1 + 2 * 3", "unsigned int", 7),
            ("(~0u)", "unsigned int", 0xffff_ffff),
            ("(-1)", "int", -1),
            ("((int)2)", "int", 2),
            ("1ULL << 40 | 010", "unsigned long long", (1 << 40) + 8),
            ("0u - 1", "unsigned int", 0xffff_ffff),
            ("-1 < 0u ? 5 : 6", "unsigned int", 6),
            ("((void*)0x2)", "void*", 2),
            ("(unsigned int)(sizeof(long) | (2 << 24U))", "unsigned int", 0x0200_0008),
        ] {
            assert_eq!(value(text), Some((ty.to_owned(), expected)), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_constant() {
        let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
        for text in ["1 / 0", "1 << 32", "0:0", "unknown", "{ 0 }", "(1", "1.5", &deep] {
            assert_eq!(value(text), None, "{text}");
        }
    }
}
