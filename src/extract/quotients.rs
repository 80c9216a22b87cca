//! To the model, `n / 2` is a parameter that has nothing to do with `n`. That is safe, and keeps
//! divisions out of the sets. But it would hide that `if (k == n / 2)` is reached in every run.

use super::Extractor;
use crate::detect::conditions::Condition;
use crate::detect::symbolic::{Atom, Sum, is_affine};
use crate::isl::Set;
use crate::llvm::Opcode;
use crate::model::{ParamId, ParamValue};

impl Extractor<'_, '_> {
    /// Those of the parameters in which each quotient of a number that is not negative agrees with that
    /// number. It only tells whether new code is worth having.
    pub(super) fn with_true_quotients(&mut self, params: &Set) -> Set {
        let modelled: Vec<ParamId> = self.modelled.keys().copied().collect();
        let facts: Vec<Condition> = modelled.into_iter().filter_map(|id| self.fact_of_quotient(id)).collect();
        facts.iter().fold(params.clone(), |params, fact| params.intersect(&self.set(fact, &[]).params()))
    }

    fn fact_of_quotient(&mut self, id: ParamId) -> Option<Condition> {
        let symbols = &mut self.region.symbols;
        let (ParamValue::Signed(invariant) | ParamValue::Unsigned(invariant)) = symbols.params[id.0] else {
            return None;
        };
        let quotient = symbols.origin(invariant);
        let constant = || quotient.operand(1).as_int().filter(|&constant| constant > 0);
        let divisor: i128 = match quotient.opcode()? {
            Opcode::LLVMSDiv | Opcode::LLVMUDiv => constant()?.into(),
            Opcode::LLVMAShr | Opcode::LLVMLShr => 1 << constant().filter(|&shift| shift < 32)?,
            _ => return None,
        };
        let dividend = symbols.symbolic(quotient.operand(0))?.sum;
        let is_modelled = |atom| matches!(atom, Atom::Param(own) if self.modelled.contains_key(&own));
        if !is_affine(&dividend) || !dividend.variables().all(is_modelled) {
            return None;
        }
        let remainder = dividend.sub(&Sum::variable(Atom::Param(id)).scale(divisor));
        let below_divisor = Condition::NonNegative(remainder.scale(-1).plus(divisor - 1));
        let agrees = Condition::All(vec![Condition::NonNegative(remainder), below_divisor]);
        Some(Condition::Any(vec![Condition::NonNegative(dividend).negated(), agrees]))
    }
}
