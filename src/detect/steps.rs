//! Steps and divisors that are known only at run time.
//!
//! `j = 0; j < n; j += g` gives the condition `n - 1 - g * c >= 0` on the counter, which is not
//! affine. For `g >= 1` it is `floor((n - 1) / g) - c >= 0`, and the quotient is one more parameter.

use super::cfg::BlockId;
use super::conditions::Condition;
use super::invariants::Symbols;
use super::needs::Need;
use super::symbolic::{Atom, Sum, Symbolic, in_params, is_affine, is_fixed, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::ParamValue;

/// A sum as `step * multiple + rest`, where only `multiple` varies, and is affine.
struct Stepped {
    step: Sum,
    multiple: Sum,
    rest: Sum,
}

impl Stepped {
    fn of(sum: &Sum) -> Option<Stepped> {
        let (_, step) = steps(sum).into_iter().next().filter(|_| is_multilinear(sum))?;
        let step = step.scale(step.leading().1.signum()).scale_down(step.content());
        // Of `a - b` there is no telling whether it or its negation is the positive one.
        if step.terms().any(|(monomial, coefficient)| !monomial.is_empty() && coefficient < 0) {
            return None;
        }
        let (multiple, rest) = sum.divide(&step);
        (is_affine(&multiple) && is_fixed(&rest)).then_some(Stepped { step, multiple, rest })
    }

    /// The loop ends after a whole number of steps, as in `p = 0; p < n * m; p += m`.
    fn is_whole(&self) -> bool {
        matches!(self.rest.as_constant(), Some(-1 | 0))
    }
}

impl Symbols<'_> {
    /// The condition of a block's branch, made affine if it ends a loop with such a step.
    pub(super) fn counted_in_steps(
        &mut self,
        block: BlockId,
        condition: Condition,
        needs: &mut Vec<Need>,
    ) -> Condition {
        let cfg = self.cfg;
        let left = cfg.blocks[block].innermost.filter(|&inner| cfg.onward(block).any(|to| !cfg.contains(inner, to)));
        match left {
            // Further out such a loop is one over tiles, and the nest inside it is better taken alone.
            Some(left) if self.takes_all_forms => self.straightened(condition, cfg.height(left) > 2, needs),
            _ => condition,
        }
    }

    fn straightened(&mut self, condition: Condition, only_whole: bool, needs: &mut Vec<Need>) -> Condition {
        let mut all = |parts: Vec<Condition>| {
            parts.into_iter().map(|part| self.straightened(part, only_whole, needs)).collect::<Vec<_>>()
        };
        let sum = match condition {
            Condition::All(parts) => return Condition::All(all(parts)),
            Condition::Any(parts) => return Condition::Any(all(parts)),
            Condition::NonNegative(ref sum) | Condition::Zero(ref sum) | Condition::NonZero(ref sum) => sum,
        };
        let stepped = if is_affine(sum) { None } else { Stepped::of(sum) };
        let ends_on_a_step = !matches!(condition, Condition::NonNegative(_));
        let Some(Stepped { step, multiple, rest }) =
            stepped.filter(|own| own.is_whole() || ends_on_a_step || !only_whole)
        else {
            return condition;
        };
        needs.push(Need::at_least(step.clone(), 1));
        match condition {
            Condition::NonNegative(_) => Condition::NonNegative(multiple.add(&self.floor_quotient(&rest, &step))),
            Condition::Zero(_) => Condition::Zero(multiple.add(&self.whole_quotient(&rest, &step, needs))),
            _ => Condition::NonZero(multiple.add(&self.whole_quotient(&rest, &step, needs))),
        }
    }

    /// Of sums in which nothing varies. The divisor is positive.
    fn floor_quotient(&mut self, dividend: &Sum, divisor: &Sum) -> Sum {
        match dividend.as_constant() {
            Some(-1 | 0) => dividend.clone(),
            _ => self.param_sum(ParamValue::Floor { dividend: in_params(dividend), divisor: in_params(divisor) }),
        }
    }

    /// The same, assuming that nothing remains.
    pub(super) fn whole_quotient(&mut self, dividend: &Sum, divisor: &Sum, needs: &mut Vec<Need>) -> Sum {
        let quotient = self.floor_quotient(dividend, divisor);
        needs.push(Need::exactly(dividend.sub(&quotient.mul(divisor)), 0));
        quotient
    }

    /// `(i * n + j * g) / g`, the number of a group, is `i * (n / g) + j` if `g` divides `n`. That is
    /// assumed where some counter plainly goes in whole groups, and none in steps of a constant.
    pub(super) fn number_of_group(&mut self, division: Value, bits: u32) -> Option<Symbolic> {
        let (signed, mut needs) = (division.is(Opcode::LLVMSDiv), Vec::new());
        let divisor = self.number(division.operand(1), signed, &mut needs).filter(is_fixed)?;
        let dividend = self.number(division.operand(0), signed, &mut needs).filter(is_multilinear)?;
        if divisor.as_constant().is_some() {
            return None;
        }
        let (mut quotient, mut rest) = dividend.divide(&divisor);
        let others: Vec<(Atom, Sum)> = steps(&rest);
        if is_fixed(&quotient) || others.iter().any(|(_, step)| step.coefficient(&[]) != 0) {
            return None;
        }
        for (atom, step) in others {
            rest = rest.sub(&step.mul(&Sum::variable(atom)));
            quotient = quotient.add(&self.whole_quotient(&step, &divisor, &mut needs).mul(&Sum::variable(atom)));
        }
        if rest.coefficient(&[]) != 0 {
            return None;
        }
        quotient = quotient.add(&self.whole_quotient(&rest, &divisor, &mut needs));
        needs.push(Need::at_least(divisor, 1));
        Some(Symbolic { base: None, sum: quotient, bits, signed, unsigned: !signed, needs })
    }
}
