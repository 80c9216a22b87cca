//! An invariant flag that picks one of two cells of an array, as in `upper ? a[k][j] : a[j][k]`.
//!
//! Each counter then moves the address by a stride that the flag picks, and that is a parameter.

use super::invariants::Symbols;
use super::symbolic::{Base, Sum, Symbolic, in_params, is_multilinear, steps};
use crate::llvm::Value;
use crate::model::{ParamValue, Poly};

impl Symbols<'_> {
    pub(super) fn picked_address(&mut self, select: Value) -> Option<Symbolic> {
        let flag = self.invariant(select.operand(0))?;
        let (then, otherwise) = (self.symbolic(select.operand(1))?, self.symbolic(select.operand(2))?);
        let is_one_array = then.base == otherwise.base && matches!(then.base, Some(Base::Invariant(_)));
        if !is_one_array || !is_multilinear(&then.sum) || !is_multilinear(&otherwise.sum) {
            return None;
        }
        // The flag is 0 or 1.
        let flag = self.param_sum(ParamValue::Unsigned(flag));
        let mut rest = otherwise.sum.add(&flag.mul(&then.sum.sub(&otherwise.sum)));
        let mut sum = Sum::constant(0);
        for (atom, step) in steps(&rest) {
            rest = rest.sub(&step.mul(&Sum::variable(atom)));
            sum = sum.add(&self.as_one_term(&step).mul(&Sum::variable(atom)));
        }
        sum = sum.add(&self.as_one_term(&rest));
        then.combined(&otherwise, sum, false, false)
    }

    /// A sum in which nothing varies, as a multiple of one parameter.
    fn as_one_term(&mut self, sum: &Sum) -> Sum {
        if sum.term_count() <= 1 {
            return sum.clone();
        }
        let dividend = in_params(&sum.scale_down(sum.content()));
        self.param_sum(ParamValue::Floor { dividend, divisor: Poly::constant(1) }).scale(sum.content())
    }
}
