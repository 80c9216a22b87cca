//! Rust's iterators over parts of a slice. Their lengths allow for a slice that ends early:
//!
//! ```text
//! chunks(n)                      min(n, len - i * n)
//! zip with [j..].step_by(m)      min(n, (len - j - 1) / m + 1)
//! ```
//!
//! In a matrix it never does. So the length is taken to be `n`, and the run-time check sees that there is room.

use super::cfg::BlockId;
use super::invariants::Symbols;
use super::needs::Need;
use super::symbolic::{Sum, Symbolic, is_affine, is_fixed, is_multilinear};
use crate::llvm::{Opcode, Predicate, Value};

/// A loop with more levels is one over batches, whose last may well be short. Its inside is better taken alone.
const GREATEST_HEIGHT: usize = 3;

impl Symbols<'_> {
    /// The fixed side of a minimum, if the other is such a room.
    pub(super) fn full_length(&mut self, minimum: Value, bits: u32) -> Option<Symbolic> {
        let is_minimum = self.takes_all_forms && minimum.intrinsic().as_deref() == Some("umin");
        let around = self.cfg.blocks[self.home(minimum).filter(|_| is_minimum)?].innermost?;
        if self.cfg.height(around) > GREATEST_HEIGHT || !self.host.function.was_compiled_by("rustc") {
            return None;
        }
        let sides = [minimum.operand(0), minimum.operand(1)];
        // What counts down by the minimum has no polynomial until the minimum has one.
        let (first, second) = if self.counts_down_by(sides[0], minimum).is_some() { (1, 0) } else { (0, 1) };
        [(first, second), (second, first)].into_iter().find_map(|(full, room)| {
            let mut needs = Vec::new();
            let length = self.number(sides[full], false, &mut needs).filter(is_fixed)?;
            let spare = self.room_to_spare(sides[room], minimum, &length, &mut needs)?;
            needs.push(Need::at_least(spare, 0));
            Some(Symbolic { base: None, sum: length, bits, signed: false, unsigned: true, needs })
        })
    }

    /// A sum that is not negative only if `room` is at least `length`. `None` if the minimum is affine as it is.
    fn room_to_spare(&mut self, room: Value, minimum: Value, length: &Sum, needs: &mut Vec<Need>) -> Option<Sum> {
        if let Some(start) = self.counts_down_by(room, minimum) {
            let start = self.symbolic(start)?.read(false, needs)?;
            is_fixed(&start).then_some(())?;
            // The room is then a multiple of the length, and the loop ends before it is 0.
            needs.push(Need::at_least(length.clone(), 1));
            self.whole_quotient(&start, length, needs);
            return Some(start.sub(length));
        }
        if let Some(division) = quotient_plus_one(room).filter(|&division| self.symbolic(division).is_none()) {
            // dividend / divisor + 1 >= length
            let dividend = self.number(division.operand(0), false, needs)?;
            let divisor = self.number(division.operand(1), false, needs).filter(is_fixed)?;
            needs.push(Need::at_least(divisor.clone(), 1));
            return Some(dividend.sub(&divisor.mul(&length.plus(-1)))).filter(is_multilinear);
        }
        let room = self.number(room, false, needs).filter(|room| !is_affine(room) && is_multilinear(room))?;
        Some(room.sub(length))
    }

    /// The start of a PHI from which each iteration takes `amount`, and whose loop repeats only if some is left.
    fn counts_down_by(&self, phi: Value, amount: Value) -> Option<Value> {
        let (counted, start, rest) = self.recurrence(phi)?;
        let is_zero = |flag: &Value| {
            flag.is(Opcode::LLVMICmp)
                && flag.predicate() == Predicate::LLVMIntEQ
                && flag.operand(0) == rest
                && flag.operand(1).is_null()
        };
        let goes_on_with_rest = |latch: BlockId| {
            let test = self.cfg.terminator(latch).condition().filter(is_zero);
            test.is_some_and(|flag| self.implied(flag, latch, counted.0) == Some(false))
        };
        let takes_amount = rest.is(Opcode::LLVMSub) && rest.inputs() == [phi, amount];
        (takes_amount && self.cfg.latches(counted).all(goes_on_with_rest)).then_some(start)
    }
}

/// The division in `a / b + 1`, where the sum does not wrap.
fn quotient_plus_one(value: Value) -> Option<Value> {
    let adds_one = value.is(Opcode::LLVMAdd) && value.has_no_unsigned_wrap() && value.operand(1).as_int() == Some(1);
    adds_one.then(|| value.operand(0)).filter(|division| division.is(Opcode::LLVMUDiv))
}
