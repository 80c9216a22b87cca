//! The bounds and conditions of isl's loops, read back as sets.

use super::Loop;
use crate::isl::{Aff, AstOp, PwAff, Set, Space};
use crate::loops::{Expr, Term, Var};
use crate::model::Scop;

/// A space that has a dimension for each variable, and may have more.
pub struct Points<'a> {
    pub scop: &'a Scop,
    pub space: Space,
    /// The dimension of each variable.
    pub dims: Vec<usize>,
}

impl Points<'_> {
    pub fn iterations(&self, own: &Loop) -> Set {
        let var = Expr::var(own.depth);
        let within = self.between(&own.first, &var, &own.last);
        if own.step == 1 {
            return within;
        }
        let remainder = Expr::op(AstOp::Rem, vec![var.minus(&own.first), Expr::int(own.step)]);
        within.intersect(&self.function(&remainder).zero_set())
    }

    pub fn between(&self, first: &Expr, value: &Expr, last: &Expr) -> Set {
        self.at_most(first, value).intersect(&self.at_most(value, last))
    }

    /// Each operand of a maximum below, or of a minimum above, is a constraint of its own, so the set stays convex.
    fn at_most(&self, low: &Expr, high: &Expr) -> Set {
        let mut set = Set::universe(&self.space);
        for low in low.operands_of(AstOp::Max) {
            for high in high.operands_of(AstOp::Min) {
                set = set.intersect(&self.function(&high.minus(&low)).nonneg_set());
            }
        }
        set
    }

    pub fn holds(&self, condition: &Expr) -> Set {
        match condition.as_op() {
            Some((AstOp::And, [one, other])) => self.holds(one).intersect(&self.holds(other)),
            Some((AstOp::Or, [one, other])) => self.holds(one).union(&self.holds(other)),
            Some((AstOp::Le, [low, high]) | (AstOp::Ge, [high, low])) => self.at_most(low, high),
            Some((AstOp::Lt, [low, high]) | (AstOp::Gt, [high, low])) => self.at_most(&low.plus(1), high),
            Some((AstOp::Eq, [one, other])) => self.function(&one.minus(other)).zero_set(),
            _ => self.function(condition).zero_set().complement(),
        }
    }

    pub fn function(&self, expr: &Expr) -> PwAff {
        let constant = PwAff::constant(&self.space, expr.constant.into());
        expr.terms.iter().fold(constant, |sum, (term, &factor)| sum.add(&self.term(term).scale(factor.into())))
    }

    fn term(&self, term: &Term) -> PwAff {
        let (op, operands) = match term {
            Term::Param(id) => return PwAff::param(&Set::universe(&self.space), &self.scop.params[*id].name),
            Term::Var(Var::Numbered(number)) => return Aff::var(&self.space, self.dims[*number]).to_pw(),
            Term::Var(Var::Lane) => unreachable!("isl's loops have no lanes"),
            Term::Op(op, operands) => (op, operands),
        };
        let values = operands.iter().map(|operand| self.function(operand));
        let divisor = || i128::from(operands[1].as_int().expect("a divisor is constant"));
        let quotient = || self.function(&operands[0]).scale_down(divisor()).floor();
        let choose = |chosen: Set, then: &Expr, otherwise: &Expr| {
            self.function(then).intersect_domain(&chosen).union_add(&self.function(otherwise).subtract_domain(&chosen))
        };
        match op {
            AstOp::Min => values.reduce(|least, value| least.min(&value)).expect("it has operands"),
            AstOp::Max => values.reduce(|greatest, value| greatest.max(&value)).expect("it has operands"),
            AstOp::Div | AstOp::FloorDiv => quotient(),
            AstOp::Rem => self.function(&operands[0]).sub(&quotient().scale(divisor())),
            AstOp::Select => choose(self.holds(&operands[0]), &operands[1], &operands[2]),
            AstOp::Mul | AstOp::Neg | AstOp::Add | AstOp::Sub | AstOp::Call => unreachable!("bounds are quasi-affine"),
            _ => choose(self.holds(&term.clone().into()), &Expr::int(1), &Expr::int(0)),
        }
    }
}
