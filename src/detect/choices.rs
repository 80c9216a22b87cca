//! An invariant flag that picks one of two cells of an array, as in `upper ? a[k][j] : a[j][k]`.
//!
//! Each counter then moves the address by a stride that the flag picks, and that is a parameter.

use super::cfg::BlockId;
use super::invariants::Symbols;
use super::symbolic::{Base, Sum, Symbolic, in_params, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::{ParamValue, Poly};
use std::iter::successors;

/// `flag ? then : otherwise`
pub(super) struct Choice {
    pub flag: Value,
    pub then: Value,
    pub otherwise: Value,
}

/// A value that a PHI may have, and the block from which it then comes.
pub(super) type Input = (Value, BlockId);

/// The inputs of a PHI that can come if a flag holds, and those that can if not.
pub(super) struct Fork {
    pub flag: Value,
    pub ways: [Vec<Input>; 2],
}

impl Symbols<'_> {
    /// A `select`, or a PHI where the two ways from one branch of the region meet.
    pub(super) fn choice(&self, value: Value) -> Option<Choice> {
        if value.is(Opcode::LLVMSelect) {
            return Some(Choice { flag: value.operand(0), then: value.operand(1), otherwise: value.operand(2) });
        }
        let end = self.home(value).filter(|&end| value.is(Opcode::LLVMPHI) && self.cfg.loop_at(end).is_none())?;
        let Fork { flag, ways } = self.fork(&self.incoming(value), end)?;
        let [&[(then, _)], &[(otherwise, _)]] = [&ways[0][..], &ways[1][..]] else { return None };
        Some(Choice { flag, then, otherwise })
    }

    /// The last branch of the region that all these inputs of a PHI in `end` come by, if it sorts them in two.
    pub(super) fn fork(&self, inputs: &[Input], end: BlockId) -> Option<Fork> {
        let cfg = self.cfg;
        let mut above = successors(Some(inputs.first()?.1), |&block| cfg.blocks[block].dominator);
        let start = above.find(|&block| inputs.iter().all(|&(_, from)| cfg.dominates(block, from)))?;
        let (branch, &[then, otherwise]) = (cfg.terminator(start), &cfg.blocks[start].successors[..]) else {
            return None;
        };
        if !self.shape.contains(start) || !branch.is(Opcode::LLVMBr) || then == otherwise {
            return None;
        }
        let by_way_of = |side: BlockId| -> Vec<Input> {
            let is_only_way = cfg.blocks[side].predecessors == [start];
            let lies_on_it = |from| if side == end { from == start } else { is_only_way && cfg.dominates(side, from) };
            inputs.iter().copied().filter(|&(_, from)| lies_on_it(from)).collect()
        };
        let ways = [then, otherwise].map(by_way_of);
        let sorts_all = ways.iter().all(|way| !way.is_empty()) && ways[0].len() + ways[1].len() == inputs.len();
        sorts_all.then_some(Fork { flag: branch.condition()?, ways })
    }

    pub(super) fn picked_address(&mut self, address: Value) -> Option<Symbolic> {
        let choice = self.choice(address).filter(|_| self.takes_all_forms && address.ty().is_pointer())?;
        let flag = self.invariant(choice.flag)?;
        let (then, otherwise) = (self.symbolic(choice.then)?, self.symbolic(choice.otherwise)?);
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
        // The fields of one cell share all but a constant.
        let field = rest.coefficient(&[]);
        sum = sum.add(&self.as_one_term(&rest.plus(-field))).plus(field);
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
