//! Expressions as numbers.

use crate::isl::AstOp;
use crate::loops::{Expr, Term, Var};
use crate::model::{ParamId, Poly};

pub struct Indices<'a> {
    params: &'a [i64],
    vars: Vec<i64>,
    pub lane: i64,
}

impl<'a> Indices<'a> {
    pub fn new(params: &'a [i64]) -> Indices<'a> {
        Indices { params, vars: Vec::new(), lane: 0 }
    }

    pub fn set(&mut self, var: Var, value: i64) {
        let Var::Numbered(number) = var else { unreachable!("no step defines the lane") };
        self.vars.resize(self.vars.len().max(number + 1), 0);
        self.vars[number] = value;
    }

    pub fn holds(&self, condition: &Expr) -> bool {
        self.value(condition) != 0
    }

    /// Modulo 2^64, as in the code that is written for it.
    pub fn value(&self, expr: &Expr) -> i64 {
        let terms = expr.terms.iter().map(|(term, factor)| self.term(term).wrapping_mul(*factor));
        terms.fold(expr.constant, i64::wrapping_add)
    }

    pub fn polynomial(&self, poly: &Poly<ParamId>) -> i64 {
        let term = |(monomial, coefficient): (Vec<ParamId>, i128)| {
            monomial.iter().map(|id| self.params[id.0]).fold(coefficient as i64, i64::wrapping_mul)
        };
        poly.terms().map(term).fold(0, i64::wrapping_add)
    }

    fn term(&self, term: &Term) -> i64 {
        let (op, operands) = match term {
            Term::Param(id) => return self.params[id.0],
            Term::Var(Var::Lane) => return self.lane,
            Term::Var(Var::Numbered(number)) => return self.vars[*number],
            Term::Op(op, operands) => (op, operands),
        };
        let (first, second) = (self.value(&operands[0]), self.value(&operands[1]));
        let others = operands[2..].iter().map(|operand| self.value(operand));
        match op {
            AstOp::And => (first != 0 && second != 0).into(),
            AstOp::Or => (first != 0 || second != 0).into(),
            AstOp::Min => others.fold(first.min(second), i64::min),
            AstOp::Max => others.fold(first.max(second), i64::max),
            AstOp::Mul => first.wrapping_mul(second),
            AstOp::Div => first / second,
            AstOp::FloorDiv => first.div_euclid(second),
            AstOp::Rem => first % second,
            AstOp::Select if first != 0 => second,
            AstOp::Select => self.value(&operands[2]),
            AstOp::Eq => (first == second).into(),
            AstOp::Le => (first <= second).into(),
            AstOp::Lt => (first < second).into(),
            AstOp::Ge => (first >= second).into(),
            AstOp::Gt => (first > second).into(),
            AstOp::Neg | AstOp::Add | AstOp::Sub | AstOp::Call => unreachable!("sums are in normal form"),
        }
    }
}
