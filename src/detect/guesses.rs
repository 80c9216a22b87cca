//! What is not affine as it stands, but nearly always is in practice. The model takes each guess for
//! true, and the run-time check sends the runs in which it is not to the original code.
//!
//! Guesses are made on a first reading of a region, which is then read again with them.

use super::cfg::BlockId;
use super::conditions::{Condition, junction};
use super::invariants::Symbols;
use super::needs::Need;
use super::region::Region;
use super::symbolic::{Base, Symbolic};
use super::{complex, pointers};
use crate::llvm::{FloatPredicate, Opcode, Predicate, Value};
use crate::model::{ParamValue, Probe};

/// How many instructions may lie between a branch and the length that it tests.
const REACH: usize = 8;
/// How deep conjunctions and disjunctions may nest around a test for zero.
const NESTING: usize = 2;

/// Loops that a branch may skip.
#[derive(Clone, Copy)]
struct Guarded {
    /// The value of the flag that leads to them.
    when: bool,
    is_nest: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guess {
    /// This length is the same for all rows of its table.
    RowLength(Value),
    /// This flag, which lets a zero or an empty row skip a loop, always has this value.
    NoZero(Value, bool),
    /// This flag, which lets a factor of one skip a loop, is the same in all iterations.
    Steady(Value),
    /// This flag, which finds a NaN in a complex product, is false since these four factors are finite.
    FiniteProduct(Value, [Value; 4]),
    /// This stride is this constant, which as a rule makes neighbours adjacent.
    UnitStride(Value, i128),
    /// The quotient in this division or remainder is from 0 up to so much.
    Wraps(Value, i128),
    /// This address is in a row that a table of indices leads to. That is no guess, but is found like one.
    Table(Value),
}

/// The value that a flag has if what it compares with zero is not zero.
fn without_zeros(flag: Value, depth: usize) -> Option<bool> {
    if let Some((_, parts)) = junction(flag) {
        let [first, second] = parts.map(|part| without_zeros(part, depth.checked_sub(1)?));
        return first.filter(|_| first == second);
    }
    let is_equality = match flag.opcode()? {
        Opcode::LLVMFCmp => match flag.float_predicate()? {
            FloatPredicate::LLVMRealOEQ | FloatPredicate::LLVMRealUEQ => true,
            FloatPredicate::LLVMRealONE | FloatPredicate::LLVMRealUNE => false,
            _ => return None,
        },
        // An integer that is only tested is a mask, which has zeros.
        Opcode::LLVMICmp if flag.operand(0).ty().is_integer() && flag.operand(0).users().count() > 1 => {
            match flag.predicate() {
                Predicate::LLVMIntEQ => true,
                Predicate::LLVMIntNE => false,
                _ => return None,
            }
        }
        _ => return None,
    };
    flag.operand(1).is_null().then_some(!is_equality)
}

/// Whether a flag only asks if floating-point numbers equal constants.
fn tests_for_constants(flag: Value, depth: usize) -> bool {
    use FloatPredicate::*;
    match junction(flag) {
        Some((_, parts)) => depth > 0 && parts.into_iter().all(|part| tests_for_constants(part, depth - 1)),
        None => {
            matches!(flag.float_predicate(), Some(LLVMRealOEQ | LLVMRealUEQ | LLVMRealONE | LLVMRealUNE))
                && flag.operand(1).is_constant()
        }
    }
}

/// Whether it compares with zero an integer that is used for nothing else.
fn tests_a_logical(flag: Value) -> bool {
    let is_test = |test: Value| {
        test.is(Opcode::LLVMICmp)
            && matches!(test.predicate(), Predicate::LLVMIntEQ | Predicate::LLVMIntNE)
            && test.operand(1).is_null()
    };
    is_test(flag) && !flag.operand(0).is_constant() && flag.operand(0).users().all(is_test)
}

/// The two pointers in `(end - begin) / size`, which is how C++ finds the length of a vector.
fn ends_of_vector(length: Value) -> Option<[Value; 2]> {
    let is_scaled = matches!(length.opcode()?, Opcode::LLVMAShr | Opcode::LLVMLShr | Opcode::LLVMSDiv);
    let bytes = if is_scaled && length.operand(1).is_constant() { length.operand(0) } else { length };
    let pointer = |end: Value| end.is(Opcode::LLVMPtrToInt).then(|| end.operand(0));
    bytes.is(Opcode::LLVMSub).then(|| Some([pointer(bytes.operand(0))?, pointer(bytes.operand(1))?]))?
}

impl Region<'_> {
    /// Those that would make a branch on data affine.
    pub(super) fn guesses_about_branches(&mut self) -> Vec<Guess> {
        let cfg = self.symbols.cfg;
        let Some(pinned) = self.symbols.pinned.clone().filter(|_| self.symbols.takes_all_forms) else {
            return Vec::new();
        };
        let mut guesses = Vec::new();
        for block in self.symbols.live_blocks() {
            let branch = cfg.terminator(block);
            let Some(flag) = branch.condition().filter(|_| branch.is(Opcode::LLVMBr)) else { continue };
            if self.symbols.home(flag).is_none() || self.symbols.edge_conditions(block, &mut Vec::new()).is_some() {
                continue;
            }
            match complex::factors_of_tested_product(branch) {
                Some(factors) => guesses.push(Guess::FiniteProduct(flag, factors)),
                None => guesses.extend(self.guesses_about(block, flag)),
            }
        }
        guesses.retain(|guess| !pinned.contains(&guess.value()));
        guesses
    }

    /// A branch that only chooses among statements needs no guess.
    fn guesses_about(&mut self, block: BlockId, flag: Value) -> Vec<Guess> {
        let (cfg, guarded) = (self.symbols.cfg, self.guarded_loops(block));
        let ends_loop =
            cfg.blocks[block].innermost.is_some_and(|own| cfg.onward(block).any(|to| !cfg.contains(own, to)));
        let can_fail = cfg.blocks[block].successors.iter().any(|&to| self.symbols.is_error_edge(block, to));
        if guarded.is_none() && !ends_loop && !can_fail {
            return Vec::new();
        }
        let lengths = self.symbols.row_lengths_in(flag, REACH);
        match guarded {
            Some(guarded) if lengths.is_empty() => self.symbols.guesses_about_guard(flag, guarded, NESTING),
            _ => lengths.into_iter().map(Guess::RowLength).collect(),
        }
    }

    fn guarded_loops(&self, block: BlockId) -> Option<Guarded> {
        let cfg = self.symbols.cfg;
        let unit = self.smallest_unit(block)?;
        let skipped = unit.loops(cfg).next()?;
        let &[then, otherwise] = &cfg.blocks[block].successors[..] else { return None };
        let is_way = |to: BlockId| unit.contains(to) && cfg.dominates(to, skipped.0);
        if is_way(then) == is_way(otherwise) || unit.loops(cfg).any(|inner| cfg.contains(inner, block)) {
            return None;
        }
        Some(Guarded { when: is_way(then), is_nest: unit.loops(cfg).any(|inner| cfg.height(inner) > 1) })
    }
}

impl Symbols<'_> {
    fn guesses_about_guard(&mut self, flag: Value, guarded: Guarded, nesting: usize) -> Vec<Guess> {
        if self.condition(flag, &mut Vec::new()).is_some() {
            return Vec::new();
        }
        // A whole nest under a test for zero gains by itself, whatever the data.
        let skips_zeros = !guarded.is_nest && without_zeros(flag, NESTING) == Some(guarded.when);
        if skips_zeros || self.tests_for_empty_row(flag) {
            return vec![Guess::NoZero(flag, guarded.when)];
        }
        if !guarded.is_nest && without_zeros(flag, NESTING).is_none() && tests_for_constants(flag, NESTING) {
            return vec![Guess::Steady(flag)];
        }
        // LLVM joins the test to the one that the loop has any iterations.
        let Some((_, parts)) = junction(flag).filter(|_| nesting > 0) else { return Vec::new() };
        parts.into_iter().flat_map(|part| self.guesses_about_guard(part, guarded, nesting - 1)).collect()
    }

    fn row_lengths_in(&mut self, value: Value, reach: usize) -> Vec<Value> {
        if reach == 0 || self.home(value).is_none() || self.is_in_error_block(value) || self.symbolic(value).is_some() {
            return Vec::new();
        }
        if self.is_row_length(value) {
            return vec![value];
        }
        // An iterator starts from a length, and counts it down.
        let inputs = match value.opcode() {
            Some(Opcode::LLVMLoad) => Vec::new(),
            Some(Opcode::LLVMPHI) if value.inputs().len() > 2 => Vec::new(),
            _ => value.inputs(),
        };
        inputs.into_iter().flat_map(|input| self.row_lengths_in(input, reach - 1)).collect()
    }

    /// Whether it is the distance between two pointers in an entry of a table, or an integer that is
    /// stored beside a pointer that the region follows. Bounds in tables of their own, as those of
    /// a sparse matrix, seldom agree.
    fn is_row_length(&mut self, value: Value) -> bool {
        if let Some([end, begin]) = ends_of_vector(value) {
            return self.are_in_one_entry(end, begin);
        }
        if !value.is(Opcode::LLVMLoad) || !value.ty().is_integer() || self.bits_of(value) < Some(32) {
            return false;
        }
        let table = pointers::root(value.address());
        let instructions = self.live_blocks().into_iter().flat_map(|block| self.instructions(block));
        let is_row = |load: &Value| load.ty().is_pointer() && pointers::loaded_from(*load) == Some(table);
        let rows: Vec<Value> = instructions.filter(is_row).collect();
        rows.into_iter().any(|row| self.are_in_one_entry(value, row))
    }

    /// Whether two loads are a constant distance apart, in a table that a counter walks.
    fn are_in_one_entry(&mut self, first: Value, second: Value) -> bool {
        let mut address = |load: Value| load.is(Opcode::LLVMLoad).then(|| self.symbolic(load.address()))?;
        let (Some(first), Some(second)) = (address(first), address(second)) else { return false };
        matches!(first.base, Some(Base::Invariant(_)))
            && first.base == second.base
            && first.sum.sub(&second.sum).as_constant().is_some()
    }

    /// `begin == end`, of a vector in a table.
    fn tests_for_empty_row(&mut self, flag: Value) -> bool {
        flag.is(Opcode::LLVMICmp)
            && flag.operand(0).ty().is_pointer()
            && self.are_in_one_entry(flag.operand(0), flag.operand(1))
    }

    /// `begin == end`, of a vector that does not change. As a parameter of its own, the flag splits
    /// no domain, where the difference of the pointers would be above zero or below.
    pub(super) fn tests_for_empty_vector(&mut self, flag: Value) -> bool {
        self.takes_all_forms
            && flag.users().any(|user| self.home(user).is_some())
            && flag.operand(0).ty().is_pointer()
            && pointers::field_distance(self.host.function, flag.operand(0), flag.operand(1)).is_some()
            && self.invariant(flag).is_some()
    }

    /// `re == 0 && im == 0` or `logical != 0`, of what does not change. As a parameter of its own, the
    /// flag splits no domain.
    pub(super) fn is_a_setting(&mut self, flag: Value) -> bool {
        let is_logical = tests_a_logical(flag) && self.host.function.was_compiled_by("flang");
        self.takes_all_forms && (tests_for_constants(flag, 1) || is_logical) && self.invariant(flag).is_some()
    }

    /// A length that has been guessed to be the same for all rows, as a parameter.
    pub(super) fn guessed_length(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        if !self.guesses.contains(&Guess::RowLength(value)) {
            return None;
        }
        let probe = self.probe(value, self.home(value)?)?;
        let length = self.scanned(value, probe)?;
        Some(Symbolic::exact(self.param_sum(ParamValue::Signed(length)), bits, Vec::new()))
    }

    /// A flag whose value has been guessed.
    pub(super) fn guessed_flag(&mut self, flag: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        if self.guesses.contains(&Guess::Steady(flag)) {
            let probe = self.probe(flag, self.home(flag)?)?;
            let scanned = self.scanned(flag, probe)?;
            return Some(Condition::NonNegative(self.param_sum(ParamValue::Unsigned(scanned)).plus(-1)));
        }
        let is_about_flag =
            |guess: &&Guess| matches!(guess, Guess::NoZero(own, _) | Guess::FiniteProduct(own, _) if *own == flag);
        let (guess, home) = (*self.guesses.iter().find(is_about_flag)?, self.home(flag)?);
        // Each probe, and the value that it must have.
        let (probes, holds) = match guess {
            Guess::FiniteProduct(_, factors) => {
                let is_finite = |factor| Some((Probe::IsFinite(Box::new(self.probe(factor, home)?)), true));
                (factors.into_iter().map(is_finite).collect::<Option<Vec<_>>>()?, false)
            }
            Guess::NoZero(_, holds) => (vec![(self.probe(flag, home)?, holds)], holds),
            _ => return None,
        };
        for (probe, value) in probes {
            let scanned = self.scanned(flag, probe)?;
            needs.push(Need::exactly(self.param_sum(ParamValue::Unsigned(scanned)), value.into()));
        }
        Some(Condition::constant(holds))
    }

    pub(super) fn guessed_stride(&self, value: Value) -> Option<i128> {
        self.guesses.iter().find_map(|guess| match *guess {
            Guess::UnitStride(own, stride) if own == value => Some(stride),
            _ => None,
        })
    }
}

impl Guess {
    /// What it is about.
    fn value(self) -> Value {
        match self {
            Self::RowLength(value) | Self::Steady(value) | Self::NoZero(value, _) => value,
            Self::FiniteProduct(value, _) | Self::UnitStride(value, _) => value,
            Self::Wraps(value, _) | Self::Table(value) => value,
        }
    }
}
