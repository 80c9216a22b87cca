//! Branch conditions as formulas over polynomials.

use super::cfg::BlockId;
use super::invariants::Symbols;
use super::needs::Need;
use super::symbolic::{Sum, Symbolic, is_affine, is_fixed};
use crate::llvm::{Opcode, Predicate, TypeKind, Value};
use crate::model::ParamValue;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    NonNegative(Sum),
    Zero(Sum),
    NonZero(Sum),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// How deep conjunctions and disjunctions may nest.
const NESTING: usize = 6;

impl Condition {
    pub fn constant(value: bool) -> Condition {
        if value { Condition::All(Vec::new()) } else { Condition::Any(Vec::new()) }
    }

    pub fn negated(&self) -> Condition {
        match self {
            Self::NonNegative(sum) => Self::NonNegative(sum.scale(-1).plus(-1)),
            Self::Zero(sum) => Self::NonZero(sum.clone()),
            Self::NonZero(sum) => Self::Zero(sum.clone()),
            Self::All(parts) => Self::Any(parts.iter().map(Self::negated).collect()),
            Self::Any(parts) => Self::All(parts.iter().map(Self::negated).collect()),
        }
    }

    pub fn sums(&self) -> Vec<&Sum> {
        match self {
            Self::NonNegative(sum) | Self::Zero(sum) | Self::NonZero(sum) => vec![sum],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::sums).collect(),
        }
    }

    pub fn is_affine(&self) -> bool {
        self.sums().into_iter().all(is_affine)
    }

    /// The conditions that must all hold.
    pub fn conjuncts(&self) -> Vec<&Condition> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            Self::Any(parts) if parts.len() == 1 => parts[0].conjuncts(),
            _ => vec![self],
        }
    }
}

/// Whether a value is the conjunction, or else the disjunction, of two others.
pub(super) fn junction(value: Value) -> Option<(bool, [Value; 2])> {
    let operands = |first, second| [value.operand(first), value.operand(second)];
    match value.opcode()? {
        Opcode::LLVMAnd => Some((true, operands(0, 1))),
        Opcode::LLVMOr => Some((false, operands(0, 1))),
        Opcode::LLVMSelect if value.operand(2).as_int() == Some(0) => Some((true, operands(0, 1))),
        Opcode::LLVMSelect if value.operand(1).as_int() == Some(-1) => Some((false, operands(0, 2))),
        _ => None,
    }
}

/// A comparison as `(left < right, or left == right if there is no signedness) != negated`.
fn normalize(comparison: Value) -> (Value, Value, Option<bool>, bool) {
    use Predicate::*;
    let (a, b, predicate) = (comparison.operand(0), comparison.operand(1), comparison.predicate());
    let signed = Some(matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE));
    match predicate {
        LLVMIntEQ | LLVMIntNE => (a, b, None, predicate == LLVMIntNE),
        LLVMIntSLT | LLVMIntULT => (a, b, signed, false),
        LLVMIntSGE | LLVMIntUGE => (a, b, signed, true),
        LLVMIntSGT | LLVMIntUGT => (b, a, signed, false),
        LLVMIntSLE | LLVMIntULE => (b, a, signed, true),
    }
}

/// Whether two flags are plainly equal, or plainly opposite.
pub(super) fn agrees(first: Value, second: Value) -> Option<bool> {
    if first == second || !first.is(Opcode::LLVMICmp) || !second.is(Opcode::LLVMICmp) {
        return (first == second).then_some(true);
    }
    let (first, second) = (normalize(first), normalize(second));
    ((first.0, first.1, first.2) == (second.0, second.1, second.2)).then_some(first.3 == second.3)
}

impl Symbols<'_> {
    pub fn condition(&mut self, flag: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        self.nested_condition(flag, needs, NESTING)
    }

    fn nested_condition(&mut self, flag: Value, needs: &mut Vec<Need>, nesting: usize) -> Option<Condition> {
        (flag.ty().kind() == TypeKind::Int(1)).then_some(())?;
        let mut own_needs = needs.clone();
        let is_claimed = self.cfg.block_of(flag).is_some_and(|block| self.claimed[block.0]);
        let opened = nesting
            .checked_sub(1)
            .filter(|_| !is_claimed)
            .and_then(|nesting| self.open_flag(flag, &mut own_needs, nesting));
        if opened.is_some() {
            *needs = own_needs;
            return opened;
        }
        if let Some(guessed) = self.guessed_flag(flag, needs) {
            return Some(guessed);
        }
        let invariant = self.invariant(flag)?;
        Some(Condition::NonNegative(self.param_sum(ParamValue::Unsigned(invariant)).plus(-1)))
    }

    fn open_flag(&mut self, flag: Value, needs: &mut Vec<Need>, nesting: usize) -> Option<Condition> {
        if let Some(constant) = flag.as_int() {
            return Some(Condition::constant(constant != 0));
        }
        if self.is_a_setting(flag) {
            return None;
        }
        let mut part = |value| self.nested_condition(value, needs, nesting);
        if let Some((is_and, [a, b])) = junction(flag) {
            return Some(if is_and { Condition::All } else { Condition::Any }(vec![part(a)?, part(b)?]));
        }
        let choice = |on: Condition, then, otherwise| {
            Condition::Any(vec![Condition::All(vec![on.negated(), otherwise]), Condition::All(vec![on, then])])
        };
        match flag.opcode()? {
            Opcode::LLVMXor if flag.operand(1).as_int() == Some(-1) => Some(part(flag.operand(0))?.negated()),
            Opcode::LLVMXor => part(flag.operand(1)).and_then(|b| Some(choice(part(flag.operand(0))?, b.negated(), b))),
            Opcode::LLVMSelect => Some(choice(part(flag.operand(0))?, part(flag.operand(1))?, part(flag.operand(2))?)),
            Opcode::LLVMFreeze if self.can_thaw(flag) => self.nested_condition(flag.operand(0), needs, nesting),
            Opcode::LLVMTrunc if self.invariant(flag).is_none() => {
                let wide = self.symbolic(flag.operand(0)).filter(|wide| is_affine(&wide.sum))?;
                needs.extend(wide.needs);
                let half = self.floor_of(&wide.sum, 2)?;
                Some(Condition::NonNegative(wide.sum.sub(&half.scale(2)).plus(-1)))
            }
            Opcode::LLVMICmp if !self.tests_for_empty_vector(flag) => {
                let (a, b, signed, negated) = normalize(flag);
                let plain = match signed {
                    Some(signed) => self.less(a, b, signed, needs)?,
                    None => self.is_empty_size(flag, needs).or_else(|| self.equal(a, b, needs))?,
                };
                Some(if negated { plain.negated() } else { plain })
            }
            _ => None,
        }
    }

    /// Rust's `size == 0`, as `size <= 0`. Its opposite is then one piece, not two. It is assumed that no
    /// size has its top bit set.
    fn is_empty_size(&mut self, flag: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        let (size, function) = (flag.operand(0), self.host.function);
        let is_a_size = size.ty().kind() == TypeKind::Int(function.pointer_bits()) && flag.operand(1).is_null();
        let is_tested_inside = flag.users().any(|user| self.home(user).is_some());
        if !(self.takes_all_forms && is_a_size && is_tested_inside && function.was_compiled_by("rustc")) {
            return None;
        }
        self.symbolic(size).filter(|known| is_fixed(&known.sum))?;
        Some(Condition::NonNegative(self.number(size, false, needs)?.scale(-1)))
    }

    fn equal(&mut self, a: Value, b: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        // LLVM writes `x == 0 && y == 0` so.
        if a.is(Opcode::LLVMOr) && b.is_null() && self.takes_all_forms && self.symbolic(a).is_none() {
            return self.both_zero(a, b, needs);
        }
        let (mut left, mut right) = (self.symbolic(a)?, self.symbolic(b)?);
        if left.base != right.base {
            (left, right) = (self.flatten(&left)?, self.flatten(&right)?);
        }
        let is_exact = |known: &Symbolic| known.unsigned || known.constant().is_some();
        let both_signed = left.signed && right.signed;
        if left.base.is_none() && (both_signed || left.bits < 32 || (is_exact(&left) && is_exact(&right))) {
            let signed = both_signed && (left.bits >= 32 || !is_fixed(&left.sum));
            return Some(Condition::Zero(self.number(a, signed, needs)?.sub(&self.number(b, signed, needs)?)));
        }
        // Equal modulo 2^bits means equal, as long as they are less than that apart.
        let difference =
            Symbolic { bits: left.bits + 1, signed: false, unsigned: false, sum: left.sum.sub(&right.sum), ..left };
        needs.extend(right.needs);
        if let Some(constant) = difference.sum.as_constant() {
            needs.extend(difference.needs);
            return Some(Condition::constant(constant % (1 << right.bits) == 0));
        }
        difference.read(true, needs)?;
        Symbolic { sum: difference.sum.scale(-1), ..difference.clone() }.read(true, needs)?;
        Some(Condition::Zero(difference.sum))
    }

    fn both_zero(&mut self, bits: Value, zero: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        let parts = [0, 1].map(|operand| bits.operand(operand));
        if parts.iter().any(|part| part.is(Opcode::LLVMOr)) {
            return None;
        }
        // An assertion on an index may let an empty array pass. Assume a real one.
        let can_fail =
            |&block: &BlockId| self.cfg.blocks[block].successors.iter().any(|&to| self.is_error_edge(block, to));
        if self.shape.blocks.iter().any(can_fail)
            && let Some(length) = parts.into_iter().find(|&part| self.invariant(part).is_some())
        {
            let length = self.number(length, true, needs)?;
            needs.push(Need::at_least(length, 1));
            return Some(Condition::constant(false));
        }
        Some(Condition::All(vec![self.equal(parts[0], zero, needs)?, self.equal(parts[1], zero, needs)?]))
    }

    /// `(x ^ n) < 0`, as Fortran's `modulo(x, n)` has it. The invariant is taken not to be negative.
    fn differ_in_sign(&mut self, bits: Value, needs: &mut Vec<Need>) -> Option<Condition> {
        let [first, second] = [0, 1].map(|operand| self.number(bits.operand(operand), true, needs));
        let (first, second) = (first?, second?);
        let (varying, fixed) = if is_fixed(&second) { (first, second) } else { (second, first) };
        needs.push(Need::at_least(Some(fixed).filter(is_fixed)?, 0));
        Some(Condition::NonNegative(varying).negated())
    }

    fn less(&mut self, a: Value, b: Value, signed: bool, needs: &mut Vec<Need>) -> Option<Condition> {
        let below = |a: &Sum, b: &Sum| Condition::NonNegative(b.sub(a).plus(-1));
        if signed && a.is(Opcode::LLVMXor) && b.is_null() && self.takes_all_forms && self.symbolic(a).is_none() {
            return self.differ_in_sign(a, needs);
        }
        let (left, right) = (self.symbolic(a)?, self.symbolic(b)?);
        if left.base.is_some() && left.base == right.base && !signed {
            // Pointers into one object do not wrap. Those that leave it might, so check.
            let (left, right) = (self.flatten(&left)?, self.flatten(&right)?);
            return Some(below(&left.read(false, needs)?, &right.read(false, needs)?));
        }
        // Compilers fold `0 <= x && x < n` into one unsigned comparison, so `x` may be negative.
        let may_be_negative = |known: &Symbolic| {
            let is_range_test = !is_fixed(&known.sum) || [&left, &right].iter().any(|side| side.constant().is_some());
            !signed
                && known.bits >= 32
                && !known.unsigned
                && known.base.is_none()
                && is_affine(&known.sum)
                && is_range_test
        };
        let is_large = |known: &Symbolic| known.constant().is_some_and(|constant| constant < 0);
        let is_constant = |known: &Symbolic| known.constant().is_some();
        let flip = |(a, b): (Sum, Sum)| (b.scale(-1).plus(-1), a.scale(-1).plus(-1));
        if !signed && left.bits >= 32 && (is_large(&left) || is_large(&right)) {
            // Complementing both sides turns the order round, and the large constant small.
            let (low, high) = flip((self.number(a, true, needs)?, self.number(b, true, needs)?));
            return Some(match is_large(&right) {
                true => Condition::Any(vec![Condition::NonNegative(high.clone()).negated(), below(&low, &high)]),
                false => Condition::All(vec![Condition::NonNegative(low.clone()), below(&low, &high)]),
            });
        }
        let left_is_open =
            may_be_negative(&left) && !is_constant(&left) && (is_fixed(&right.sum) || !may_be_negative(&right));
        let right_is_open = may_be_negative(&right) && !is_constant(&right) && !left_is_open;
        let narrowed = |known: &Symbolic| Symbolic { signed: known.signed, unsigned: false, ..known.clone() };
        if left_is_open || right_is_open {
            let (open, limit) = if left_is_open { (&left, b) } else { (&right, a) };
            let (open, bound) = (open.read(true, needs)?, self.number(limit, false, needs)?);
            narrowed(&self.symbolic(limit)?).read(true, needs)?;
            let is_natural = Condition::NonNegative(open.clone());
            return Some(match left_is_open {
                true => Condition::All(vec![is_natural, below(&open, &bound)]),
                false => Condition::Any(vec![is_natural.negated(), below(&bound, &open)]),
            });
        }
        Some(below(&self.number(a, signed, needs)?, &self.number(b, signed, needs)?))
    }

    /// For each successor of a block, the condition under which it is taken.
    pub fn edge_conditions(&mut self, block: BlockId, needs: &mut Vec<Need>) -> Option<Vec<Condition>> {
        let terminator = self.cfg.terminator(block);
        let Some(decider) = terminator.condition() else {
            return Some(self.cfg.blocks[block].successors.iter().map(|_| Condition::constant(true)).collect());
        };
        if terminator.is(Opcode::LLVMBr) {
            let taken = self.condition(decider, needs)?;
            let taken = self.counted_in_steps(block, taken, needs);
            return Some(vec![taken.clone(), taken.negated()]);
        }
        let value = self.number(decider, true, needs)?;
        let case = |case: &Value| Some(Condition::Zero(value.plus(-i128::from(case.as_int()?))));
        let cases: Vec<Condition> = terminator.cases().iter().map(case).collect::<Option<_>>()?;
        Some([vec![Condition::Any(cases.clone()).negated()], cases].concat())
    }

    /// What the branches on the way to the region say about its parameters.
    pub fn facts(&mut self) -> Vec<Condition> {
        let cfg = self.cfg;
        let mut facts = Vec::new();
        for block in std::iter::successors(Some(self.shape.entry), |&block| cfg.blocks[block].dominator).take(24) {
            let mut entries = cfg.blocks[block].predecessors.iter().filter(|&&from| !cfg.dominates(block, from));
            let (Some(&from), None) = (entries.next(), entries.next()) else { continue };
            let edge = cfg.blocks[from].successors.iter().position(|&to| to == block).unwrap_or(0);
            let Some(flag) = cfg.terminator(from).condition().filter(|_| cfg.terminator(from).is(Opcode::LLVMBr))
            else {
                continue;
            };
            let mut flags = vec![flag];
            for _ in 0..12 {
                let (Some(flag), mut needs) = (flags.pop(), Vec::new()) else { break };
                let is_claimed = cfg.block_of(flag).is_some_and(|block| self.claimed[block.0]);
                match junction(flag) {
                    Some((is_and, parts)) if is_and == (edge == 0) && !is_claimed => flags.extend(parts),
                    _ => {
                        let fact = self.condition(flag, &mut needs).filter(|fact| needs.is_empty() && fact.is_affine());
                        facts.extend(fact.map(|fact| if edge == 0 { fact } else { fact.negated() }));
                    }
                }
            }
        }
        facts
    }
}
