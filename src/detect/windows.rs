//! Guesses about the windows of convolutions and filters, whose settings are run-time values:
//!
//! ```text
//! row = y * stride - pad + dy * dilation;  if (row >= 0 && row < height) ... in[row][f / per_group] ...
//! ```
//!
//! The filters are taken to be one group. The stride and the dilation are taken from a [`Reading`], so
//! that there can be code for several.

use super::cfg::{BlockId, Cfg, LoopId};
use super::conditions::Condition;
use super::guesses::Guess;
use super::invariants::Symbols;
use super::needs::Need;
use super::shape::Shape;
use super::symbolic::{Atom, Piece, Sum, Symbolic, is_affine, is_fixed, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::ParamValue;
use std::fmt;

const LEAST_HEIGHT: usize = 3;

/// A nest with fewer levels gains too little to be tied to a guess, unless it gains nothing without.
pub fn is_deep(cfg: &Cfg, shape: &Shape) -> bool {
    shape.nests(cfg).any(|nest| cfg.height(nest) >= LEAST_HEIGHT)
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub stride: i128,
    /// `None` for any.
    pub dilation: Option<i128>,
    /// Also guess strides that only addresses have, which without a guess make gathers; and the settings of
    /// a nest that is not [deep](is_deep).
    pub is_eager: bool,
}

impl Reading {
    pub const FIRST: Reading = Reading { stride: 1, dilation: Some(1), is_eager: false };
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.dilation {
            Some(1) => write!(out, "a stride of {}", self.stride),
            Some(dilation) => write!(out, "a dilation of {dilation}"),
            None => write!(out, "any dilation"),
        }
    }
}

/// Which settings of a region's windows are run-time values.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub strided: Option<Strided>,
    pub is_dilated: bool,
}

/// Where a region has a run-time stride.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strided {
    InConditions,
    InAddresses,
}

/// The sums in the conditions that end each loop.
struct Bounds(Vec<(LoopId, Sum)>);

impl Bounds {
    fn mention(&self, param: Atom) -> bool {
        self.0.iter().any(|(_, sum)| sum.variables().any(|atom| atom == param))
    }

    /// Whether `length`, give or take a constant, is the number of iterations of a loop.
    fn is_length_of(&self, counted: LoopId, length: &Sum) -> bool {
        let is_left = |sum: &Sum, sign: i128| {
            sum.sub(&length.sub(&Sum::variable(Atom::Counter(counted))).scale(sign)).as_constant().is_some()
        };
        self.0.iter().any(|(own, sum)| *own == counted && (is_left(sum, 1) || is_left(sum, -1)))
    }
}

/// The parameter that a step is, if it is one.
fn factor_of(step: &Sum) -> Option<Atom> {
    let (monomial, coefficient) = step.leading();
    let &[param] = &monomial[..] else { return None };
    (step.term_count() == 1 && coefficient.abs() == 1).then_some(param)
}

impl Symbols<'_> {
    pub(super) fn guesses_about_windows(&mut self, reading: Reading) -> Vec<Guess> {
        let (cfg, blocks) = (self.cfg, self.live_blocks());
        if !self.takes_all_forms || self.shape.nests(cfg).all(|nest| cfg.height(nest) < 2) {
            return Vec::new();
        }
        let (bounds, mut coordinates) = self.sums_in_branches(&blocks);
        let instructions: Vec<Value> = blocks.iter().flat_map(|&block| self.instructions(block)).collect();
        let mut guesses: Vec<Guess> =
            instructions.iter().filter_map(|&at| self.guess_about_division(at, &bounds)).collect();
        if !is_deep(cfg, self.shape) && !reading.is_eager {
            return guesses;
        }
        coordinates.append(&mut self.clamped);
        for coordinate in &coordinates {
            guesses.extend(self.settings_of(coordinate, &bounds, reading).into_iter().flatten());
        }
        if !is_deep(cfg, self.shape) {
            return guesses;
        }
        let [loaded, stored] = [Opcode::LLVMLoad, Opcode::LLVMStore].map(|opcode| {
            let accesses = instructions.iter().filter(|at| at.is(opcode));
            accesses.filter_map(|at| Some(self.symbolic(at.address())?.sum)).collect::<Vec<Sum>>()
        });
        let mut strides = loaded.iter().filter_map(|address| strides_in(address, &stored, &bounds));
        if let Some(strides) = strides.next().filter(|_| self.settings.strided.is_none()) {
            self.settings.strided = Some(Strided::InAddresses);
            let guess = |stride: Atom| Some(Guess::UnitStride(self.value_of(stride)?, reading.stride));
            guesses.extend(strides.into_iter().filter(|_| reading.is_eager).filter_map(guess));
        }
        guesses
    }

    /// Those that end loops, and the others. What leads to an error is bounded without a guess.
    fn sums_in_branches(&mut self, blocks: &[BlockId]) -> (Bounds, Vec<Sum>) {
        let (cfg, mut bounds, mut others) = (self.cfg, Vec::new(), Vec::new());
        for &block in blocks {
            let conditions = self.edge_conditions(block, &mut Vec::new()).unwrap_or_default();
            let sums = conditions.iter().take(1).flat_map(Condition::sums).cloned();
            match cfg.blocks[block].innermost.filter(|&own| cfg.onward(block).any(|to| !cfg.contains(own, to))) {
                Some(ended) => bounds.extend(sums.map(|sum| (ended, sum))),
                None if cfg.blocks[block].successors.iter().any(|&to| self.is_error_edge(block, to)) => {}
                None => others.extend(sums),
            }
        }
        (Bounds(bounds), others)
    }

    fn value_of(&self, param: Atom) -> Option<Value> {
        let Atom::Param(id) = param else { return None };
        let ParamValue::Signed(invariant) = self.params[id.0] else { return None };
        // The counter of a loop around the region is no setting.
        let is_counter = |value: Value| {
            value.is(Opcode::LLVMPHI) && self.cfg.block_of(value).is_some_and(|home| self.cfg.loop_at(home).is_some())
        };
        Some(self.origin(invariant)).filter(|&value| !is_counter(value))
    }

    /// In `y * stride + dy * dilation`, the stride goes with the outer counter. A factor that bounds a
    /// loop is instead the length of a row, as in `i * n + j`.
    fn settings_of(&mut self, coordinate: &Sum, bounds: &Bounds, reading: Reading) -> Option<Vec<Guess>> {
        if is_affine(coordinate) || !is_multilinear(coordinate) {
            return None;
        }
        let (mut guesses, mut settings) = (Vec::new(), self.settings);
        for (place, (_, step)) in steps(coordinate).iter().enumerate().filter(|(_, own)| own.1.as_constant().is_none())
        {
            let factor = self.value_of(factor_of(step).filter(|&factor| !bounds.mention(factor))?)?;
            if place == 0 {
                guesses.push(Guess::UnitStride(factor, reading.stride));
                settings.strided = Some(Strided::InConditions);
            } else {
                guesses.extend(reading.dilation.map(|dilation| Guess::UnitStride(factor, dilation)));
                settings.is_dilated = true;
            }
        }
        self.settings = settings;
        Some(guesses)
    }

    fn guess_about_division(&mut self, division: Value, bounds: &Bounds) -> Option<Guess> {
        use Opcode::*;
        let opcode = division.opcode().filter(|opcode| matches!(opcode, LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem))?;
        if self.symbolic(division).is_some() {
            return None;
        }
        let [dividend, divisor] = self.operands_of_division(division, &mut Vec::new())?;
        let mut counters = Vec::new();
        if steps(&dividend).iter().any(|(_, step)| !matches!(step.as_constant(), Some(-1 | 1))) {
            return None;
        }
        // In `(x % n + n) % n`, they lie within the first remainder.
        for atom in self.atoms_in(&dividend) {
            counters.extend(if let Atom::Counter(own) = atom { Some(own) } else { None });
        }
        if matches!(opcode, LLVMSRem | LLVMURem) {
            // Those who add the length expect to start below zero.
            let adds_length = divisor.variables().all(|param| dividend.coefficient(&[param]) > 0);
            let is_edge = counters.iter().any(|&own| bounds.is_length_of(own, &divisor));
            return is_edge.then_some(Guess::Wraps(division, if adds_length { 2 } else { 1 }));
        }
        let &[own] = &counters[..] else { return None };
        let is_inner_nest = self.cfg.height(own) >= LEAST_HEIGHT && self.shape.nests(self.cfg).all(|nest| nest != own);
        let is_collapsed = bounds.0.iter().any(|(ended, sum)| *ended == own && !sum.divide(&divisor).0.is_zero());
        let is_counter = dividend == Sum::variable(Atom::Counter(own));
        (is_counter && is_inner_nest && !is_collapsed).then_some(Guess::Wraps(division, 0))
    }

    /// An affine dividend, and a divisor that does not change.
    fn operands_of_division(&mut self, division: Value, needs: &mut Vec<Need>) -> Option<[Sum; 2]> {
        let signed = matches!(division.opcode()?, Opcode::LLVMSDiv | Opcode::LLVMSRem);
        let dividend = self.number(division.operand(0), signed, needs).filter(is_affine)?;
        let divisor = self.number(division.operand(1), signed, needs).filter(is_fixed)?;
        divisor.as_constant().is_none().then_some([dividend, divisor])
    }

    /// A quotient or a remainder, case by case, if it has been guessed how often the divisor fits at most.
    pub(super) fn guessed_division(&mut self, division: Value, bits: u32) -> Option<Symbolic> {
        let most = self.guesses.iter().find_map(|guess| match *guess {
            Guess::Wraps(own, most) if own == division => Some(most),
            _ => None,
        })?;
        let mut needs = Vec::new();
        let [dividend, divisor] = self.operands_of_division(division, &mut needs)?;
        let rest = |times: i128| dividend.sub(&divisor.scale(times));
        // A signed remainder keeps a small negative number, which Fortran's `modulo` then mends.
        let may_be_negative = division.is(Opcode::LLVMSRem) && most == 1;
        let lowest = if may_be_negative { Need::at_least(rest(-1), 1) } else { Need::at_least(dividend.clone(), 0) };
        needs.extend([lowest, Need::at_least(rest(most + 1).scale(-1), 1)]);
        let is_quotient = matches!(division.opcode()?, Opcode::LLVMSDiv | Opcode::LLVMUDiv);
        let case = |times: i128| if is_quotient { Sum::constant(times) } else { rest(times) };
        let mut sum = case(0);
        for times in 1..=most {
            sum = self.piece(Piece::Select(Condition::NonNegative(rest(times)), case(times), sum))?;
        }
        let signed = matches!(division.opcode()?, Opcode::LLVMSDiv | Opcode::LLVMSRem);
        Some(Symbolic { base: None, sum, bits, signed, unsigned: !may_be_negative, needs })
    }
}

/// The strides in `in[(y * stride + dy) * width + x * stride + dx]`, where no store moves with `dy` or `dx`.
fn strides_in(address: &Sum, stored: &[Sum], bounds: &Bounds) -> Option<Vec<Atom>> {
    let all = if is_multilinear(address) { steps(address) } else { Vec::new() };
    let is_sum = |counter: Atom| stored.iter().all(|sum| sum.variables().all(|atom| atom != counter));
    let stride_over = |(window, unit): &(Atom, Sum)| {
        // Windows that tile the image are as long as their stride.
        let is_own_length =
            |own: Atom| matches!(*window, Atom::Counter(counted) if bounds.is_length_of(counted, &Sum::variable(own)));
        let is_stride = |own: &Atom| !bounds.mention(*own) || is_own_length(*own);
        let mut multiples =
            all.iter().rev().filter(|(counter, _)| !is_sum(*counter)).map(|(_, step)| step.divide(unit));
        multiples.find_map(|(times, rest)| factor_of(&times).filter(|own| rest.is_zero() && is_stride(own)))
    };
    let strides: Vec<Atom> = all.iter().filter(|(counter, _)| is_sum(*counter)).filter_map(stride_over).collect();
    // One such factor alone may be the pitch of a matrix.
    (strides.len() == 2).then_some(strides)
}
