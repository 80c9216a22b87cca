//! Expressions that have a value in each lane.

use super::Emitter;
use crate::isl::AstOp;
use crate::llvm::{Opcode, Value};
use crate::loops::{Expr, Reg, Term, Type, Var};
use crate::model::{ParamId, Poly};

/// Lanes whose values are within this of each other can be compared as 32-bit numbers.
const FAR: i64 = 1 << 30;

impl Emitter<'_> {
    /// `[0, step, 2 * step, ...]`
    pub(super) fn ramp(&self, step: Value, lanes: u32) -> Value {
        self.b.binary(Opcode::LLVMMul, self.b.int_vector(step.ty(), 0..lanes.into()), self.b.splat(step, lanes))
    }

    pub(super) fn value_in_lane(&self, expr: &Expr, lane: u32) -> Value {
        self.value(&expr.with(Var::Lane, &Expr::int(lane.into())))
    }

    /// A vector of 64-bit numbers.
    pub(super) fn value_in_lanes(&self, expr: &Expr, lanes: u32) -> Value {
        let (b, ty) = (&self.b, self.index_type().vector(lanes));
        let (mut shared, mut sum) = (expr.clone(), ty.zero());
        for (term, &factor) in expr.terms.iter().filter(|(term, _)| Expr::from((*term).clone()).uses(Var::Lane)) {
            shared.terms.remove(term);
            let value = match term {
                Term::Op(op, operands) => {
                    let values: Vec<Value> = operands.iter().map(|own| self.value_in_lanes(own, lanes)).collect();
                    b.resize(self.operator(*op, operands, &values), ty, false)
                }
                _ => self.ramp(b.int(1), lanes),
            };
            sum = b.add(sum, b.mul(value, b.splat(b.int(factor), lanes)));
        }
        b.add(sum, b.splat(self.value(&shared), lanes))
    }

    /// The mask of the lanes in which a condition holds.
    pub(super) fn test_lanes(&self, condition: &Expr, lanes: u32) -> Value {
        let b = &self.b;
        if !condition.uses(Var::Lane) {
            return b.splat(self.test(condition), lanes);
        }
        let room = match condition.as_op() {
            Some((AstOp::And, [one, other])) => {
                return b.and(self.test_lanes(one, lanes), self.test_lanes(other, lanes));
            }
            Some((AstOp::Or, [one, other])) => return b.or(self.test_lanes(one, lanes), self.test_lanes(other, lanes)),
            Some((AstOp::Le, [low, high]) | (AstOp::Ge, [high, low])) => Some(high.minus(low)),
            Some((AstOp::Lt, [low, high]) | (AstOp::Gt, [high, low])) => Some(high.minus(low).plus(-1)),
            _ => None,
        };
        room.and_then(|room| self.narrow_test(&room, lanes))
            .unwrap_or_else(|| self.is_nonzero(self.value_in_lanes(condition, lanes)))
    }

    /// Where `room` is not negative, by a comparison of 32-bit numbers, if it grows gently with the lane.
    fn narrow_test(&self, room: &Expr, lanes: u32) -> Option<Value> {
        let slope = room.slope(Var::Lane).filter(|slope| slope.abs() < FAR / i64::from(lanes))?;
        let (b, narrow) = (&self.b, self.b.function.int_type(32));
        let in_first = b.resize(b.max(b.min(self.value_in_lane(room, 0), b.int(FAR)), b.int(-FAR)), narrow, true);
        Some(b.at_most(self.ramp(narrow.constant(-slope), lanes), b.splat(in_first, lanes)))
    }

    /// `sum(factor * expression)` as a value of a type, or as so many bytes past a pointer.
    pub(super) fn formula(&self, terms: &[(Poly<ParamId>, Expr)], pointer: Option<Reg>, ty: Type) -> Value {
        let (b, lanes) = (&self.b, ty.lanes);
        let number = if pointer.is_some() { self.index_type() } else { self.element_type(ty.element) };
        let (mut first, mut slope, mut curved) = (b.int(0), b.int(0), Vec::new());
        for (factor, expr) in terms {
            let factor = self.polynomial(factor);
            match expr.slope(Var::Lane) {
                Some(own) => {
                    first = b.add(first, b.mul(self.value_in_lane(expr, 0), factor));
                    slope = b.add(slope, b.mul(b.int(own), factor));
                }
                None => curved.push(b.mul(self.value_in_lanes(expr, lanes), b.splat(factor, lanes))),
            }
        }
        let mut sum = b.resize(first, number, true);
        if lanes > 1 {
            let linear = b.add(b.splat(sum, lanes), self.ramp(b.resize(slope, number, true), lanes));
            sum = curved.into_iter().fold(linear, |sum, more| b.add(sum, b.resize(more, linear.ty(), true)));
        }
        pointer.map_or(sum, |pointer| b.offset(self.reg(pointer), sum))
    }
}
