//! Function-like macros, typed so that they can be written as `const fn`.

use std::fmt;

use super::eval::evaluate;
use super::expr::Expr;
use super::{Lookup, Member, Prim, Signature, Type};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Formula {
    /// A pointer parameter stands for a reference.
    pub signature: Signature,
    /// The type of every number in the body.
    pub number: Prim,
    pub body: Term,
}

/// An expression whose constant parts are folded, and whose numbers all have one type.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Number(i128),
    Parameter(String),
    Field(Box<Term>, String),
    Index(Box<Term>, Box<Term>),
    /// The number inside an enum.
    Unwrap(Box<Term>),
    Abs(Box<Term>),
    Binary(&'static str, Box<Term>, Box<Term>),
    Choice(Box<Term>, Box<Term>, Box<Term>),
}

const BOOL: Type = Type::Prim(Prim::Bool);

impl Formula {
    /// Returns `None` for a body that is not arithmetic on `params`.
    pub fn new(mut params: Vec<Member>, body: &Expr, names: &dyn Lookup) -> Option<Self> {
        let number = params.iter().find_map(|param| names.prim(&param.ty)).unwrap_or(Prim::U32);
        let (term, ret) = Typing { params: &params, number, names }.term(body)?;
        if ret == Type::Void {
            // A macro changes its argument in place, where a function needs a reference.
            for param in params.iter_mut().filter(|param| names.record(&param.ty).is_some()) {
                param.ty = param.ty.clone().pointer(false);
            }
        }
        Some(Self { signature: Signature { params, ret, label: None }, number, body: term })
    }
}

struct Typing<'a> {
    params: &'a [Member],
    number: Prim,
    names: &'a dyn Lookup,
}

impl Typing<'_> {
    fn term(&self, expr: &Expr) -> Option<(Term, Type)> {
        let number = Type::Prim(self.number);
        if let Some((value, _)) = evaluate(expr, self.names) {
            return Some((Term::Number(self.number.wrap(value)), number));
        }
        Some(match expr {
            Expr::Name(name) => {
                let param = self.params.iter().find(|param| param.name == *name)?;
                (Term::Parameter(name.clone()), param.ty.clone())
            }
            Expr::Field(base, field, through_pointer) => {
                let (base, ty) = self.term(base)?;
                let ty = match (&ty, through_pointer) {
                    (Type::Pointer { to, .. }, true) => to,
                    _ => &ty,
                };
                (
                    Term::Field(Box::new(base), field.clone()),
                    self.names.record(ty)?.field(field)?.ty.clone(),
                )
            }
            Expr::Index(base, index) => {
                let (base, Type::Array(element, _)) = self.term(base)? else { return None };
                (Term::Index(Box::new(base), self.operand(index)?), *element)
            }
            Expr::Abs(inner) if self.number.is_signed() => {
                (Term::Abs(self.operand(inner)?), number)
            }
            Expr::Binary(operator, left, right) => {
                let ty = match *operator {
                    "&&" | "||" => return None,
                    "==" | "!=" | "<" | ">" | "<=" | ">=" => BOOL,
                    "|=" => Type::Void,
                    _ => number,
                };
                (Term::Binary(operator, self.operand(left)?, self.operand(right)?), ty)
            }
            Expr::Choice(condition, yes, no) => {
                let (condition, _) = self.term(condition).filter(|(_, ty)| *ty == BOOL)?;
                (Term::Choice(Box::new(condition), self.operand(yes)?, self.operand(no)?), number)
            }
            _ => return None,
        })
    }

    fn operand(&self, expr: &Expr) -> Option<Box<Term>> {
        let (term, ty) = self.term(expr)?;
        let term = if self.names.prim(&ty).is_some() { term } else { Term::Unwrap(Box::new(term)) };
        (self.names.integer(&ty)? == self.number).then(|| Box::new(term))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Number(value) => write!(f, "{value}"),
            Term::Parameter(name) => f.write_str(name),
            Term::Field(base, field) => write!(f, "{base}.{field}"),
            Term::Index(base, index) => write!(f, "{base}[{index}]"),
            Term::Unwrap(inner) => inner.fmt(f),
            Term::Abs(inner) => write!(f, "abs({inner})"),
            Term::Binary(operator, left, right) => write!(f, "({left} {operator} {right})"),
            Term::Choice(condition, yes, no) => write!(f, "({condition} ? {yes} : {no})"),
        }
    }
}
