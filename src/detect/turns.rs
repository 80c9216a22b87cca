//! Values that take turns: buffers that trade places in each step of a loop, the lengths that go with
//! them, and an index that flips between 0 and 1.
//!
//! ```text
//! for (t = 0; ...) { ...; swap(a, b); }      a is [a0, b0][t mod 2], and b is [a0, b0][(t + 1) mod 2]
//! ```

use super::cfg::LoopId;
use super::conditions::Condition;
use super::invariants::Symbols;
use super::needs::Need;
use super::symbolic::{Atom, Base, Piece, Sum, Symbolic, is_affine, is_fixed};
use crate::limits;
use crate::llvm::{Opcode, Value};
use crate::model::InvariantId;

/// In iteration `t` of the loop, a PHI of its header or a [carried](super::carried) cell holds
/// `values[t mod values.len()]`. A load in the loop stands for what its cell holds at first.
pub struct Cycle<T> {
    pub counted: LoopId,
    pub values: Vec<T>,
}

/// An invariant pointer, and its description.
type Member = (InvariantId, Symbolic);

impl Symbols<'_> {
    /// What a PHI holds in turn, as invariants of its own type.
    pub fn invariants_in_turn(&mut self, phi: Value) -> Option<Cycle<InvariantId>> {
        let Cycle { counted, values } = self.cycle(phi).filter(|_| phi.is(Opcode::LLVMPHI))?;
        let of_its_type = |value: Value| self.casts(value).find(|own| own.ty() == phi.ty());
        let values: Vec<Value> = values.into_iter().map(of_its_type).collect::<Option<_>>()?;
        let values = values.into_iter().map(|value| self.at_first(value, counted)).collect::<Option<_>>()?;
        Some(Cycle { counted, values })
    }

    pub(super) fn takes_turns(&self, value: Value) -> bool {
        self.cycle(value).is_some()
    }

    /// One of the values of a cycle.
    fn at_first(&mut self, value: Value, counted: LoopId) -> Option<InvariantId> {
        if self.is_in_loop(value, counted) { self.first_content(value) } else { self.invariant(value) }
    }

    fn is_in_loop(&self, value: Value, counted: LoopId) -> bool {
        self.home(value).is_some_and(|home| self.cfg.contains(counted, home))
    }

    fn member(&mut self, pointer: Value) -> Option<Member> {
        Some((self.invariant(pointer).filter(|_| pointer.ty().is_pointer())?, self.symbolic(pointer)?))
    }

    /// The pointers that one holds in turn, and the loop that counts the turns.
    fn members(&mut self, pointer: Value) -> Option<Cycle<Member>> {
        let Cycle { counted, values } = self.cycle(self.bare(pointer))?;
        let mut members = Vec::new();
        for value in values.into_iter().map(|value| self.bare(value)).collect::<Vec<_>>() {
            if !self.is_in_loop(value, counted) {
                members.push(self.member(value)?);
                continue;
            }
            let (id, start) =
                (self.first_content(value)?, Symbolic::exact(Sum::constant(0), self.bits_of(value)?, Vec::new()));
            members.push((id, Symbolic { base: Some(Base::Invariant(id)), ..start }));
        }
        Some(Cycle { counted, values: members })
    }

    /// `end - begin` of vectors that trade places.
    pub(super) fn length_in_turn(&mut self, difference: Value) -> Option<Symbolic> {
        let mut of_operand = |index: usize| {
            let number = Some(difference.operand(index)).filter(|own| own.is(Opcode::LLVMPtrToInt))?;
            self.members(number).filter(|_| self.bits_of(number) == self.bits_of(number.operand(0)))
        };
        let (ends, begins) = (of_operand(0)?, of_operand(1)?);
        if ends.counted != begins.counted || ends.values.len() != begins.values.len() {
            return None;
        }
        let mut lengths = Vec::new();
        for ((_, end), (_, begin)) in ends.values.iter().zip(&begins.values) {
            let (end, begin) = (self.flatten(end)?, self.flatten(begin)?);
            lengths.push(end.combined(&begin, end.sum.sub(&begin.sum), false, false)?);
        }
        all_alike(&lengths)
    }

    /// A PHI of a loop's header that takes turns with others, or flips by itself.
    pub(super) fn turning_phi(&mut self, phi: Value, counted: LoopId) -> Option<Symbolic> {
        if phi.ty().is_pointer() {
            return self.turning_pointer(phi);
        }
        let values = match self.cycle(phi) {
            Some(Cycle { values, .. }) if values.iter().any(|&value| self.is_in_loop(value, counted)) => return None,
            Some(Cycle { values, .. }) => {
                values.into_iter().map(|value| self.symbolic(value)).collect::<Option<_>>()?
            }
            None => self.flip(phi, counted)?,
        };
        if values.iter().any(|own| own.base.is_some() || !is_fixed(&own.sum)) {
            return None;
        }
        match values.iter().any(|own| own.constant().is_some()) {
            true => self.evenly_spaced(&values, counted),
            false => all_alike(&values),
        }
    }

    /// A pointer that takes turns, perhaps by way of an integer: that is how `mem::swap` moves it.
    pub(super) fn turning_pointer(&mut self, pointer: Value) -> Option<Symbolic> {
        let Cycle { counted, values } = self.members(pointer)?;
        pointer_among(values, Sum::variable(Atom::Counter(counted)))
    }

    /// `t % 2 ? a : b`
    pub(super) fn pointer_by_parity(&mut self, select: Value) -> Option<Symbolic> {
        let mut needs = Vec::new();
        let condition = self.condition(select.operand(0), &mut needs)?;
        let count = self.even_when(&condition, &mut needs)?;
        let mut pointer = pointer_among(vec![self.member(select.operand(1))?, self.member(select.operand(2))?], count)?;
        pointer.needs.extend(needs);
        Some(pointer)
    }

    /// `x ^ mask`, for an `x` that has two values in turn. Any `x ^ 1` is `x + 1` or `x - 1`, by its parity.
    pub(super) fn with_bits_flipped(&mut self, value: Value, mask: i128) -> Option<Symbolic> {
        let known = self.symbolic(value).filter(|known| !is_fixed(&known.sum))?;
        let sum = match self.as_parity(&known.sum) {
            Some(Parity { of, at_even, at_odd, may_be_negative: false }) => {
                self.remainder(&of, 2)?.scale((at_odd ^ mask) - (at_even ^ mask)).plus(at_even ^ mask)
            }
            _ if mask == 1 => known.sum.sub(&self.remainder(&known.sum, 2)?.scale(2)).plus(1),
            _ => return None,
        };
        known.combined(&known, sum, true, true)
    }

    /// A value, and what it is a cast of between pointers and integers of their width, or a copy of.
    fn casts(&self, value: Value) -> impl Iterator<Item = Value> {
        let inner = |&own: &Value| match own.opcode()? {
            Opcode::LLVMIntToPtr | Opcode::LLVMPtrToInt => {
                let bits = self.bits_of(own)?;
                (self.bits_of(own.operand(0)) == Some(bits)).then(|| own.operand(0))
            }
            Opcode::LLVMPHI if self.cfg.loop_at(self.home(own)?).is_none() => only_value(&self.incoming(own)),
            _ => None,
        };
        std::iter::successors(Some(value), inner).take(limits::EXPRESSION_DEPTH)
    }

    fn bare(&self, value: Value) -> Value {
        self.casts(value).last().unwrap_or(value)
    }

    /// The loop that a PHI heads, what the PHI starts with, and what it gets from the iteration before.
    pub(super) fn recurrence(&self, phi: Value) -> Option<(LoopId, Value, Value)> {
        let block = self.home(phi).filter(|block| phi.is(Opcode::LLVMPHI) && !self.uncounted.contains(block))?;
        let counted = self.cfg.loop_at(block)?;
        let (latches, entries): (Vec<_>, Vec<_>) =
            self.incoming(phi).into_iter().partition(|&(_, from)| self.cfg.contains(counted, from));
        Some((counted, only_value(&entries)?, only_value(&latches)?))
    }

    /// The same for a PHI or a load of a carried cell.
    fn handed_on(&self, value: Value) -> Option<(LoopId, Value, Value)> {
        match self.carried(value) {
            Some(cell) => Some((cell.counted, cell.first_load, cell.store.operand(0))),
            None => self.recurrence(value),
        }
    }

    /// A PHI holds first its own start, then that of the PHI that feeds it, and so on. That is a cycle if
    /// the chain closes and its starts repeat from the first on. The PHI itself may lie outside the
    /// closed part, as a pointer does that follows an integer.
    fn cycle(&self, phi: Value) -> Option<Cycle<Value>> {
        let (counted, ..) = self.takes_all_forms.then(|| self.handed_on(phi)).flatten()?;
        let carrier = |value: Value| self.carried(value).map_or(value, |cell| cell.first_load);
        let (mut chain, mut starts, mut next) = (Vec::new(), Vec::new(), carrier(phi));
        while !chain.contains(&next) {
            let (own_loop, start, fed) = self.handed_on(next)?;
            if own_loop != counted || chain.len() == 2 * limits::TURNS {
                return None;
            }
            chain.push(next);
            starts.push(start);
            next = carrier(self.bare(fed));
        }
        let period = chain.len() - chain.iter().position(|&own| own == next)?;
        let repeats = starts.iter().zip(&starts[period..]).all(|(&early, &late)| self.bare(early) == self.bare(late));
        starts.truncate(period);
        (repeats && (2..=limits::TURNS).contains(&period)).then_some(Cycle { counted, values: starts })
    }

    /// The two values of `x ^= c` or `x = c - x`, from a constant.
    fn flip(&self, phi: Value, counted: LoopId) -> Option<Vec<Symbolic>> {
        let (_, start, next) = self.recurrence(phi).filter(|own| self.takes_all_forms && own.0 == counted)?;
        let (first, next) = (i128::from(start.as_int()?), self.bare(next));
        let flipped = |next: Value| match next.opcode()? {
            Opcode::LLVMXor if next.operand(0) == phi => Some(first ^ i128::from(next.operand(1).as_int()?)),
            Opcode::LLVMSub if next.operand(1) == phi => Some(i128::from(next.operand(0).as_int()?) - first),
            _ => None,
        };
        // LLVM may compute it on each of several paths.
        let is_merge = next.is(Opcode::LLVMPHI) && self.cfg.loop_at(self.home(next)?).is_none();
        let copies = if is_merge { next.inputs() } else { vec![next] };
        let second = flipped(*copies.first()?)?;
        copies.iter().all(|&copy| flipped(copy) == Some(second)).then_some(())?;
        let bits = self.bits_of(phi)?;
        let fits = |value: i128| (0..1 << (bits - 1)).contains(&value);
        (fits(first) && fits(second))
            .then(|| [first, second].map(|value| Symbolic::exact(Sum::constant(value), bits, Vec::new())).to_vec())
    }

    pub fn remainder(&mut self, count: &Sum, period: usize) -> Option<Sum> {
        Some(count.sub(&self.floor_of(count, period as i128)?.scale(period as i128)))
    }

    /// Values such as 1, 2, 0 in turn, as `least + spacing * ((t + shift) mod 3)`.
    fn evenly_spaced(&mut self, values: &[Symbolic], counted: LoopId) -> Option<Symbolic> {
        let period = values.len();
        let at = |shift: usize, place: usize| &values[(place + period - shift) % period].sum;
        let spacing = |shift: usize| at(shift, 1).sub(at(shift, 0));
        let is_even =
            |&shift: &usize| (1..period).all(|place| at(shift, place).sub(at(shift, place - 1)) == spacing(shift));
        let shift = (0..period).filter(is_even).min_by_key(|&shift| spacing(shift).leading().1 < 0)?;
        let place = self.remainder(&Sum::variable(Atom::Counter(counted)).plus(shift as i128), period)?;
        with_facts_of_all(values, at(shift, 0).add(&spacing(shift).mul(&place)))
    }

    /// A sum that is even exactly if the condition holds.
    fn even_when(&mut self, condition: &Condition, needs: &mut Vec<Need>) -> Option<Sum> {
        let (sum, holds): (&Sum, fn(i128) -> bool) = match condition {
            Condition::Zero(sum) => (sum, |value| value == 0),
            Condition::NonZero(sum) => (sum, |value| value != 0),
            Condition::NonNegative(sum) => (sum, |value| value >= 0),
            Condition::All(_) | Condition::Any(_) => return None,
        };
        let Parity { of, at_even, at_odd, may_be_negative } = self.as_parity(sum)?;
        if may_be_negative {
            needs.push(Need::at_least(of.clone(), 0));
        }
        (holds(at_even) != holds(at_odd)).then(|| if holds(at_even) { of } else { of.plus(1) })
    }

    fn as_parity(&self, sum: &Sum) -> Option<Parity> {
        sum.variables().find_map(|atom| {
            let Atom::Piece(piece) = atom else { return None };
            let (Piece::Floor(of, 2) | Piece::Truncate(of, 2)) = &self.pieces[piece] else { return None };
            let slope = -sum.coefficient(&[atom]) / 2;
            let at_even = sum.sub(&of.sub(&Sum::variable(atom).scale(2)).scale(slope)).as_constant()?;
            let may_be_negative = matches!(self.pieces[piece], Piece::Truncate(..));
            is_affine(of).then(|| Parity { of: of.clone(), at_even, at_odd: at_even + slope, may_be_negative })
        })
    }
}

/// `members[count mod members.len()]`, for pointers that differ.
fn pointer_among(members: Vec<Member>, count: Sum) -> Option<Symbolic> {
    let (wholes, known): (Vec<InvariantId>, Vec<Symbolic>) = members.into_iter().unzip();
    let mut bases = Vec::new();
    for own in &known {
        let Some(Base::Invariant(base)) = own.base else { return None };
        bases.push(base);
    }
    let mut pointer = with_facts_of_all(&known, known[0].sum.clone())?;
    // Parts of one allocation count as arrays of their own.
    if known.iter().any(|own| own.sum != pointer.sum) {
        bases = wholes;
        pointer = Symbolic::exact(Sum::constant(0), pointer.bits, Vec::new());
    }
    if (1..bases.len()).any(|index| bases[..index].contains(&bases[index])) {
        return None;
    }
    // All pointers of one cycle list their bases alike.
    let first = (0..bases.len()).min_by_key(|&index| bases[index])?;
    bases.rotate_left(first);
    let count = count.plus(((bases.len() - first) % bases.len()) as i128);
    Some(Symbolic { base: Some(Base::Turn(bases.into_iter().map(Base::Invariant).collect(), count)), ..pointer })
}

/// A sum that has one value where another is even, and one where that is odd.
struct Parity {
    of: Sum,
    at_even: i128,
    at_odd: i128,
    /// It rests on C's remainder, so this is true only where `of` is not negative.
    may_be_negative: bool,
}

fn only_value<T>(edges: &[(Value, T)]) -> Option<Value> {
    let &(first, _) = edges.first()?;
    edges.iter().all(|&(other, _)| other == first).then_some(first)
}

/// A description of what is each of the values at some time.
fn with_facts_of_all(values: &[Symbolic], sum: Sum) -> Option<Symbolic> {
    values.iter().try_fold(values[0].clone(), |all, own| all.combined(own, sum.clone(), true, true))
}

/// The guess that buffers which trade places are equally long.
fn all_alike(values: &[Symbolic]) -> Option<Symbolic> {
    let first = values.iter().map(|own| &own.sum).min_by_key(|sum| sum.leading().0)?;
    let mut alike = with_facts_of_all(values, first.clone())?;
    let others = values.iter().filter(|own| own.sum != *first);
    alike.needs.extend(others.map(|own| Need::exactly(own.sum.sub(first), 0)));
    Some(alike)
}
