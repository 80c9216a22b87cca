//! Counters that one loop takes apart, as `omp parallel for collapse(2)` does:
//!
//! ```text
//! for (c = first; c <= last; c++) { b = c / n; t = c - b * n; ... y[(b * n + t) * m + j] ... }
//! ```
//!
//! The quotient is not affine, but cancels in the address. So a value that has no polynomial is read a
//! second time with such quotients as atoms, and that reading counts if none of them is left.

use super::invariants::{Symbols, intern};
use super::needs::Need;
use super::symbolic::{Atom, Base, Piece, Sum, Symbolic, is_fixed, is_multilinear};
use crate::llvm::{Opcode, Value};
use crate::model::ParamValue;
use std::collections::HashMap;

/// Each quotient in a need gives it up to four corners.
const MOST_QUOTIENTS: usize = 3;

#[derive(Default)]
pub(super) struct SecondReading {
    /// The first has met something that only the second can read.
    is_useful: bool,
    is_on: bool,
    /// Those of the reading that is not on.
    other_sums: HashMap<Value, Option<Symbolic>>,
}

/// `dividend / divisor`, of numbers that are not negative.
struct Quotient {
    atom: Atom,
    dividend: Sum,
    divisor: Sum,
}

impl Quotient {
    /// Sums without it, between which one that is linear in it lies. Both the quotient and its product
    /// with the divisor are between 0 and the dividend.
    fn corners(&self, sum: &Sum) -> Option<Vec<Sum>> {
        let (factor, rest) = sum.divide(&Sum::variable(self.atom));
        if !is_fixed(&factor) {
            return None;
        }
        let (of_product, of_quotient) = factor.divide(&self.divisor);
        let mut corners = Vec::new();
        for slope in [Sum::constant(0), of_product.clone(), of_quotient.clone(), of_product.add(&of_quotient)] {
            intern(&mut corners, rest.add(&slope.mul(&self.dividend)));
        }
        Some(corners)
    }
}

impl Symbols<'_> {
    /// A division or a remainder by a value that does not change.
    pub(super) fn part_of_counter(&mut self, division: Value, bits: u32) -> Option<Symbolic> {
        let signed = matches!(division.opcode()?, Opcode::LLVMSDiv | Opcode::LLVMSRem);
        let mut needs = Vec::new();
        let divisor = self.number(division.operand(1), signed, &mut needs).filter(is_fixed)?;
        let dividend = self.number(division.operand(0), signed, &mut needs).filter(is_multilinear)?;
        if !self.wants_second_reading() || divisor.is_zero() {
            return None;
        }
        needs.extend([Need::at_least(dividend.clone(), 0), Need::at_least(divisor.clone(), 1)]);
        let piece = Piece::Quotient(dividend.clone(), divisor.clone());
        let quotient = Sum::variable(Atom::Piece(intern(&mut self.pieces, piece)));
        let is_remainder = matches!(division.opcode()?, Opcode::LLVMSRem | Opcode::LLVMURem);
        let sum = if is_remainder { dividend.sub(&quotient.mul(&divisor)) } else { quotient };
        Some(Symbolic { base: None, sum, bits, signed, unsigned: true, needs })
    }

    /// A value in which the parts of a counter come together again.
    pub(super) fn rejoined(&mut self, value: Value) -> Option<Symbolic> {
        if !self.may_read_again() {
            return None;
        }
        let mut known = self.read_again(value).filter(|known| matches!(known.base, None | Some(Base::Invariant(_))))?;
        self.equate_reloads(&mut known);
        if !self.is_of_first_reading(&known.sum) {
            return None;
        }
        for need in std::mem::take(&mut known.needs) {
            for sum in self.corners_of(&need.sum)? {
                intern(&mut known.needs, Need { sum, ..need.clone() });
            }
        }
        Some(known)
    }

    /// Notes that there is something for the second reading, and returns whether that is on.
    pub(super) fn wants_second_reading(&mut self) -> bool {
        self.second_reading.is_useful = true;
        self.second_reading.is_on
    }

    pub(super) fn may_read_again(&self) -> bool {
        self.second_reading.is_useful && !self.second_reading.is_on
    }

    pub(super) fn is_second_reading(&self) -> bool {
        self.second_reading.is_on
    }

    pub(super) fn read_again(&mut self, value: Value) -> Option<Symbolic> {
        self.switch_readings();
        let known = self.symbolic(value);
        self.switch_readings();
        known
    }

    /// Whether it has none of the atoms that only the second reading has.
    pub(super) fn is_of_first_reading(&self, sum: &Sum) -> bool {
        let is_foreign = |atom: &Atom| match *atom {
            Atom::Piece(piece) => {
                matches!(self.pieces[piece], Piece::Quotient(..) | Piece::Entry(_) | Piece::Triangle(_))
            }
            _ => false,
        };
        !self.atoms_in(sum).iter().any(is_foreign)
    }

    fn switch_readings(&mut self) {
        self.second_reading.is_on = !self.second_reading.is_on;
        std::mem::swap(&mut self.known_sums, &mut self.second_reading.other_sums);
    }

    /// Also those inside its pieces. Each comes before those that its dividend holds.
    fn quotients_in(&self, sum: &Sum) -> Vec<Quotient> {
        let mut atoms = self.atoms_in(sum);
        atoms.sort();
        let as_quotient = |atom: Atom| {
            let Atom::Piece(piece) = atom else { return None };
            let Piece::Quotient(dividend, divisor) = self.pieces[piece].clone() else { return None };
            Some(Quotient { atom, dividend, divisor })
        };
        atoms.into_iter().rev().filter_map(as_quotient).collect()
    }

    /// Sums without quotients, between which a sum lies.
    fn corners_of(&self, sum: &Sum) -> Option<Vec<Sum>> {
        let (quotients, mut sums) = (self.quotients_in(sum), vec![sum.clone()]);
        if quotients.len() > MOST_QUOTIENTS {
            return None;
        }
        for quotient in &quotients {
            sums = sums.iter().map(|sum| quotient.corners(sum)).collect::<Option<Vec<_>>>()?.concat();
        }
        sums.iter().all(|sum| is_multilinear(sum) && self.is_of_first_reading(sum)).then_some(sums)
    }

    /// OpenMP loads the extents for the divisors before it calls its runtime, and the body loads them
    /// again. Assumes that they have not changed.
    fn equate_reloads(&self, known: &mut Symbolic) {
        let divisors: Vec<Atom> =
            self.quotients_in(&known.sum).iter().flat_map(|own| own.divisor.variables().collect::<Vec<_>>()).collect();
        let first_load = |atom: Atom| {
            let address = self.loaded_from(atom)?;
            divisors.iter().copied().find(|&first| self.loaded_from(first) == Some(address))
        };
        let equated = |sum: &Sum| sum.substitute(|atom| Sum::variable(first_load(atom).unwrap_or(atom)));
        let mut equalities = Vec::new();
        for sum in known.needs.iter_mut().map(|need| &mut need.sum).chain([&mut known.sum]) {
            for difference in sum.variables().map(Sum::variable).map(|own| own.sub(&equated(&own))) {
                intern(&mut equalities, difference);
            }
            *sum = equated(sum);
        }
        known.needs.extend(equalities.into_iter().filter(|own| !own.is_zero()).map(|own| Need::exactly(own, 0)));
    }

    /// The address of the load that a parameter is.
    fn loaded_from(&self, atom: Atom) -> Option<Value> {
        let Atom::Param(id) = atom else { return None };
        let ParamValue::Signed(invariant) = self.params[id.0] else { return None };
        Some(self.origin(invariant)).filter(|load| load.is(Opcode::LLVMLoad)).map(|load| load.address())
    }
}
