//! Integers and pointers as polynomials in counters and parameters.
//!
//! A polynomial equals its value modulo `2^bits`, whatever wraps. Only what reads the bits as
//! a number (an extension, a comparison, a division) needs more, and says so in a [`Need`].

use super::cfg::LoopId;
use super::conditions::Condition;
use super::descriptors;
use super::invariants::{Symbols, intern};
use super::needs::{Cause, Need};
use super::tables::Entry;
use crate::limits;
use crate::llvm::{Opcode, TypeKind, Value};
use crate::model::{Indexing, InvariantId, Packing, ParamId, ParamValue, Poly};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Param(ParamId),
    /// The number of the iteration, from 0; after the loop, that of the last one.
    Counter(LoopId),
    Piece(usize),
}

pub type Sum = Poly<Atom>;

/// A piecewise affine function of affine sums.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Floor(Sum, i128),
    Truncate(Sum, i128),
    Min(Sum, Sum),
    Max(Sum, Sum),
    Select(Condition, Sum, Sum),
    /// By a sum of parameters. It is not affine, and never leaves [`collapsed`](super::collapsed).
    Quotient(Sum, Sum),
    /// Nor does this leave [`tables`](super::tables).
    Entry(Entry),
    /// `r (r + 1) / 2`, which does not leave [`triangles`](super::triangles).
    Triangle(Sum),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Invariant(InvariantId),
    /// The pointer that is stored at so many bytes from a table.
    Row(InvariantId, Sum),
    /// The same, where the table holds indices.
    Indexed(Indexing, InvariantId, Sum),
    /// The start of this row of a triangular matrix.
    Packed(InvariantId, Packing, Sum),
    /// Of these, the one whose place is the sum modulo their number. They are alike but for their invariants.
    Turn(Vec<Base>, Sum),
}

impl Base {
    /// What decides which pointer it is.
    pub fn sums(&self) -> Vec<&Sum> {
        match self {
            Base::Invariant(_) => Vec::new(),
            Base::Row(_, at) | Base::Indexed(_, _, at) | Base::Packed(_, _, at) => vec![at],
            Base::Turn(members, count) => [vec![count], members[0].sums()].concat(),
        }
    }

    pub fn map_sums(&self, change: &dyn Fn(&Sum) -> Sum) -> Base {
        match self {
            Base::Invariant(_) => self.clone(),
            Base::Row(table, at) => Base::Row(*table, change(at)),
            Base::Indexed(indexing, table, at) => Base::Indexed(indexing.clone(), *table, change(at)),
            Base::Packed(base, packing, row) => Base::Packed(*base, packing.clone(), change(row)),
            Base::Turn(members, count) => {
                Base::Turn(members.iter().map(|member| member.map_sums(change)).collect(), change(count))
            }
        }
    }

    /// The pointer that is stored at so many bytes from this one. Tables of tables are not followed.
    fn row(&self, at: &Sum) -> Option<Base> {
        match self {
            &Base::Invariant(table) => Some(Base::Row(table, at.clone())),
            Base::Row(..) | Base::Indexed(..) | Base::Packed(..) => None,
            Base::Turn(tables, count) => {
                Some(Base::Turn(tables.iter().map(|table| table.row(at)).collect::<Option<_>>()?, count.clone()))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Symbolic {
    /// For a pointer, what `sum` is the distance from.
    pub base: Option<Base>,
    pub sum: Sum,
    pub bits: u32,
    /// Whether `sum` is the value itself, read as signed or as unsigned, unless that is poison.
    pub signed: bool,
    pub unsigned: bool,
    pub needs: Vec<Need>,
}

/// Sums of 64 bits are held to this power of two, so that the check cannot overflow.
const WIDEST_RANGE: u32 = 60;

/// Whether each term has at most one factor that varies.
pub fn is_multilinear(sum: &Sum) -> bool {
    sum.terms().all(|(monomial, _)| monomial.iter().filter(|atom| !matches!(atom, Atom::Param(_))).count() <= 1)
}

/// A product of parameters counts as one more parameter.
pub fn is_affine(sum: &Sum) -> bool {
    sum.terms().all(|(monomial, _)| monomial.len() == 1 || monomial.iter().all(|atom| matches!(atom, Atom::Param(_))))
}

pub fn is_fixed(sum: &Sum) -> bool {
    sum.variables().all(|atom| matches!(atom, Atom::Param(_)))
}

pub fn params_of(monomial: &[Atom]) -> Vec<ParamId> {
    monomial.iter().filter_map(|atom| if let Atom::Param(id) = atom { Some(*id) } else { None }).collect()
}

/// A sum in which nothing varies.
pub fn in_params(sum: &Sum) -> Poly<ParamId> {
    sum.terms().map(|(monomial, coefficient)| (params_of(&monomial), coefficient)).collect()
}

/// For each thing that varies in a multilinear sum, what one step of it adds.
pub fn steps(sum: &Sum) -> Vec<(Atom, Sum)> {
    let mut steps: BTreeMap<Atom, Vec<(Vec<Atom>, i128)>> = BTreeMap::new();
    for (monomial, coefficient) in sum.terms() {
        if let Some(&varying) = monomial.iter().find(|atom| !matches!(atom, Atom::Param(_))) {
            let factors = params_of(&monomial).into_iter().map(Atom::Param).collect();
            steps.entry(varying).or_default().push((factors, coefficient));
        }
    }
    steps.into_iter().map(|(atom, terms)| (atom, Sum::from_iter(terms))).collect()
}

impl Symbolic {
    pub fn exact(sum: Sum, bits: u32, needs: Vec<Need>) -> Symbolic {
        let unsigned = sum.as_constant().is_some_and(|constant| constant >= 0);
        Symbolic { base: None, sum, bits, signed: true, unsigned, needs }
    }

    /// A pointer is none, whatever its offset.
    pub fn constant(&self) -> Option<i128> {
        self.sum.as_constant().filter(|_| self.base.is_none())
    }

    /// The value as a number; what that takes is added to `needs`.
    pub fn read(&self, signed: bool, needs: &mut Vec<Need>) -> Option<Sum> {
        self.needs.iter().for_each(|need| _ = intern(needs, need.clone()));
        let (half, whole) = (1 << (self.bits - 1).min(WIDEST_RANGE), 1 << self.bits.min(WIDEST_RANGE));
        if let Some(constant) = self.sum.as_constant() {
            let bits = constant.rem_euclid(1 << self.bits);
            return Some(Sum::constant(if signed && bits >> (self.bits - 1) != 0 {
                bits - (1 << self.bits)
            } else {
                bits
            }));
        }
        let (least, most, cause) = match (signed, self.signed, self.unsigned) {
            (true, true, _) | (false, _, true) => return Some(self.sum.clone()),
            (true, _, true) => (None, Some(half - 1), Cause::Assumption),
            (true, ..) => (Some(-half), Some(half - 1), Cause::SignedWrap),
            (false, true, _) => (Some(0), None, Cause::Assumption),
            (false, ..) => (Some(0), Some(whole - 1), Cause::UnsignedWrap),
        };
        intern(needs, Need { sum: self.sum.clone(), least, most, cause });
        is_multilinear(&self.sum).then(|| self.sum.clone())
    }

    /// The result of an operation that keeps the given promises.
    pub(super) fn combined(
        &self,
        other: &Symbolic,
        sum: Sum,
        no_signed_wrap: bool,
        no_unsigned_wrap: bool,
    ) -> Option<Symbolic> {
        let half = 1 << (self.bits - 1);
        let wrapped: Sum =
            sum.terms().map(|(monomial, value)| (monomial, (value + half).rem_euclid(2 * half) - half)).collect();
        let mut needs = self.needs.clone();
        other.needs.iter().for_each(|need| _ = intern(&mut needs, need.clone()));
        let is_small = wrapped.term_count() <= limits::TERMS && wrapped.leading().0.len() <= limits::DEPTH;
        is_small.then(|| Symbolic {
            base: self.base.clone(),
            bits: self.bits,
            signed: wrapped == sum && no_signed_wrap && self.signed && other.signed,
            unsigned: wrapped == sum && no_unsigned_wrap && self.unsigned && other.unsigned,
            sum: wrapped,
            needs,
        })
    }
}

impl Symbols<'_> {
    pub fn bits_of(&self, value: Value) -> Option<u32> {
        match value.ty().kind() {
            TypeKind::Int(bits @ ..=64) => Some(bits),
            TypeKind::Pointer(0) => Some(self.host.function.pointer_bits()),
            _ => None,
        }
    }

    pub fn symbolic(&mut self, value: Value) -> Option<Symbolic> {
        if let Some(known) = self.known_sums.get(&value) {
            return known.clone();
        }
        let bits = self.bits_of(value)?;
        self.known_sums.insert(value, None);
        self.depth += 1;
        let is_claimed = self.cfg.block_of(value).is_some_and(|block| self.claimed[block.0]);
        let opened = (self.depth <= limits::EXPRESSION_DEPTH && !is_claimed).then(|| self.open(value, bits)).flatten();
        let found = opened.or_else(|| self.guessed_length(value, bits)).or_else(|| self.opaque(value, bits));
        let found = found
            .or_else(|| self.guessed_row(value))
            .or_else(|| self.rejoined(value))
            .or_else(|| self.packed_row(value));
        self.depth -= 1;
        self.known_sums.insert(value, found.clone());
        found
    }

    /// The products in the region that an address is computed from, as far as they have been described.
    pub fn products_in(&self, address: Value) -> Vec<Sum> {
        let mut parts = vec![address];
        for next in 0..limits::EXPRESSION_DEPTH {
            let Some(&part) = parts.get(next) else { break };
            if self.home(part).is_some() && !part.is(Opcode::LLVMLoad) {
                part.inputs().into_iter().for_each(|input| _ = intern(&mut parts, input));
            }
        }
        let products = parts.iter().filter(|part| self.takes_all_forms && part.is(Opcode::LLVMMul));
        products.filter_map(|product| Some(self.known_sums.get(product)?.as_ref()?.sum.clone())).collect()
    }

    fn opaque(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        let invariant = self.invariant(value)?;
        let origin = self.origin(invariant);
        if origin != value && self.home(origin).is_none() {
            return self.symbolic(origin);
        }
        if value.ty().is_pointer() {
            return Some(Symbolic {
                base: Some(Base::Invariant(invariant)),
                ..Symbolic::exact(Sum::constant(0), bits, Vec::new())
            });
        }
        let param = self.param_sum(ParamValue::Signed(invariant));
        let described = if self.has_descriptors { descriptors::unit_stride(self.host.function, origin) } else { None };
        Some(match described.or_else(|| self.guessed_stride(origin)) {
            Some(stride) => Symbolic::exact(Sum::constant(stride), bits, vec![Need::exactly(param, stride)]),
            None => Symbolic::exact(param, bits, Vec::new()),
        })
    }

    pub(super) fn param_sum(&mut self, value: ParamValue) -> Sum {
        Sum::variable(Atom::Param(self.param(value)))
    }

    /// A pointer as an integer.
    pub(super) fn flatten(&mut self, pointer: &Symbolic) -> Option<Symbolic> {
        let base = match &pointer.base {
            None => return Some(pointer.clone()),
            Some(Base::Invariant(base)) if self.origin(*base).is_null() => Sum::constant(0),
            Some(Base::Invariant(base)) => self.param_sum(ParamValue::Unsigned(*base)),
            Some(_) => return None,
        };
        let unsigned = pointer.sum.is_zero();
        Some(Symbolic { base: None, sum: pointer.sum.add(&base), signed: false, unsigned, ..pointer.clone() })
    }

    /// A value as a number. Narrow unsigned parameters use their top bit, so they get their own.
    pub(super) fn number(&mut self, value: Value, signed: bool, needs: &mut Vec<Need>) -> Option<Sum> {
        let known = self.symbolic(value)?;
        if !signed && known.bits < 32 && !known.unsigned && known.sum.as_constant().is_none() && is_fixed(&known.sum) {
            let invariant = self.invariant(value)?;
            return Some(self.param_sum(ParamValue::Unsigned(invariant)));
        }
        self.flatten(&known)?.read(signed, needs)
    }

    pub(super) fn piece(&mut self, piece: Piece) -> Option<Sum> {
        let is_valid = match &piece {
            Piece::Floor(sum, _) | Piece::Truncate(sum, _) => is_affine(sum),
            Piece::Min(a, b) | Piece::Max(a, b) => is_affine(a) && is_affine(b),
            Piece::Select(condition, a, b) => condition.is_affine() && is_affine(a) && is_affine(b),
            Piece::Quotient(..) | Piece::Entry(_) | Piece::Triangle(_) => false,
        };
        if let (Piece::Min(a, b) | Piece::Max(a, b), false) = (&piece, is_valid || self.is_second_reading()) {
            self.clamped.extend([a.clone(), b.clone()]);
        }
        match piece {
            Piece::Floor(sum, divisor) | Piece::Truncate(sum, divisor) if sum.content() % divisor == 0 => {
                Some(sum.scale_down(divisor))
            }
            _ => is_valid.then(|| Sum::variable(Atom::Piece(intern(&mut self.pieces, piece)))),
        }
    }

    pub(super) fn floor_of(&mut self, sum: &Sum, divisor: i128) -> Option<Sum> {
        self.piece(Piece::Floor(sum.clone(), divisor))
    }

    /// Looks into the instruction that computes a value.
    fn open(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        use Opcode::*;
        if let Some(constant) = value.as_int() {
            return Some(Symbolic::exact(Sum::constant(constant.into()), bits, Vec::new()));
        }
        if value.is_gep() {
            return self.open_address(value, bits);
        }
        let opcode = value.opcode()?;
        let constant = || value.operand(1).as_int().map(i128::from);
        let (nsw, nuw) = (value.has_no_signed_wrap(), value.has_no_unsigned_wrap());
        let special = match opcode {
            LLVMSExt => self.entry(value.operand(0), true, bits),
            LLVMZExt => self.entry(value.operand(0), false, bits).or_else(|| self.unread_extension(value, bits)),
            LLVMLoad if value.ty().is_integer() => self.entry(value, true, bits),
            LLVMLoad if self.takes_turns(value) => self.turning_pointer(value),
            LLVMSub => self.length_in_turn(value),
            LLVMSelect => self.length_of_stand_in(value),
            _ => self.guessed_division(value, bits).or_else(|| self.half_of_product(value, bits)),
        };
        match opcode {
            _ if special.is_some() => special,
            LLVMPHI => {
                self.home(value).and_then(|block| self.open_phi(value, block)).or_else(|| self.picked_address(value))
            }
            LLVMAdd | LLVMSub | LLVMMul | LLVMOr if opcode != LLVMOr || value.is_disjoint() => {
                let (a, b) = (self.symbolic(value.operand(0))?, self.symbolic(value.operand(1))?);
                match opcode {
                    LLVMAdd => a.combined(&b, a.sum.add(&b.sum), nsw, nuw),
                    LLVMSub => a.combined(&b, a.sum.sub(&b.sum), nsw, nuw),
                    LLVMMul => a.combined(&b, a.sum.mul(&b.sum), nsw, nuw),
                    _ => a.combined(&b, a.sum.add(&b.sum), true, true),
                }
            }
            LLVMShl => {
                let (shift, a) =
                    (constant().filter(|shift| (0..bits.into()).contains(shift))?, self.symbolic(value.operand(0))?);
                a.combined(&a, a.sum.scale(1 << shift), nsw, nuw)
            }
            LLVMXor if constant() == Some(-1) => {
                let a = self.symbolic(value.operand(0))?;
                a.combined(&a, a.sum.scale(-1).plus(-1), true, false)
            }
            LLVMSExt | LLVMZExt if self.bits_of(value.operand(0))? > 1 => {
                let (mut needs, narrow) = (Vec::new(), self.symbolic(value.operand(0))?);
                let signed = opcode == LLVMSExt || (value.extends_non_negative() && !narrow.unsigned);
                let sum = self.number(value.operand(0), signed, &mut needs)?;
                Some(Symbolic { unsigned: opcode == LLVMZExt, ..Symbolic::exact(sum, bits, needs) })
            }
            LLVMPtrToInt if self.bits_of(value.operand(0)) == Some(bits) => {
                let pointer = self.symbolic(value.operand(0))?;
                self.flatten(&pointer)
            }
            // A counter from outside the region has a wide and a narrow form, which must be one parameter.
            LLVMTrunc if (nsw && self.takes_all_forms) || self.invariant(value).is_none() => {
                let wide = self.symbolic(value.operand(0))?;
                Symbolic { bits, ..wide.clone() }.combined(&wide, wide.sum.clone(), nsw && self.takes_all_forms, false)
            }
            _ if self.invariant(value).is_some() => self.trip_count(value, bits),
            LLVMLoad if value.ty().is_pointer() => {
                self.row(value, bits).filter(|row| !matches!(&row.base, Some(Base::Row(_, at)) if is_fixed(at)))
            }
            LLVMSDiv | LLVMUDiv if constant().is_none() && self.takes_all_forms => {
                self.number_of_group(value, bits).or_else(|| self.part_of_counter(value, bits))
            }
            LLVMSRem | LLVMURem if constant().is_none() && self.takes_all_forms => self.part_of_counter(value, bits),
            LLVMSelect if value.ty().is_pointer() && self.takes_all_forms => {
                self.picked_address(value).or_else(|| self.pointer_by_parity(value))
            }
            LLVMIntToPtr => self.turning_pointer(value),
            LLVMXor if constant().is_some_and(|mask| mask > 0) && self.takes_all_forms => {
                self.with_bits_flipped(value.operand(0), constant()?)
            }
            LLVMCall => self.full_length(value, bits).or_else(|| self.open_piecewise(value, bits)),
            LLVMFreeze => self.open_freeze(value, bits),
            _ => self.open_piecewise(value, bits),
        }
    }

    /// A pointer that is loaded from a table.
    pub(super) fn row(&mut self, load: Value, bits: u32) -> Option<Symbolic> {
        let address = self.symbolic(load.address())?;
        let base = address.base?.row(&address.sum).filter(|_| is_affine(&address.sum))?;
        Some(Symbolic { base: Some(base), ..Symbolic::exact(Sum::constant(0), bits, address.needs) })
    }

    /// LLVM writes `max(n, 1)` for the iterations of a loop that it has not proved to have any.
    /// Assuming that it has keeps the bound tied to other uses of `n`.
    fn trip_count(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        let signed = value.intrinsic().filter(|name| name == "smax" || name == "umax")? == "smax";
        let (least, mut needs) = (value.operand(1).as_int().filter(|least| (1..=2).contains(least))?, Vec::new());
        let sum = self.number(value.operand(0), signed, &mut needs).filter(|sum| bits >= 32 && is_fixed(sum))?;
        needs.push(Need::at_least(sum.clone(), least.into()));
        Some(Symbolic { base: None, sum, bits, signed, unsigned: true, needs })
    }

    fn open_address(&mut self, address: Value, bits: u32) -> Option<Symbolic> {
        let (mut known, offset) = (self.symbolic(address.operand(0))?, address.gep_offset(self.host.function)?);
        let mut sum = known.sum.plus(offset.constant.into());
        for (index, scale) in offset.scaled_indices {
            let index = self.symbolic(index)?;
            let term = if index.bits < bits { index.read(true, &mut known.needs)? } else { index.sum.clone() };
            known = known.combined(&index, Sum::constant(0), false, false)?;
            sum = sum.add(&term.scale(scale.into()));
        }
        known.combined(&known, sum, false, false)
    }

    /// flang divides `stride in bytes * index` by the size of an element. The quotient of the
    /// stride becomes a parameter.
    fn exact_quotient(&mut self, dividend: Value, divisor: i64, bits: u32) -> Option<Symbolic> {
        let mut needs = Vec::new();
        let sum = self.number(dividend, true, &mut needs)?;
        let mut terms = Vec::new();
        for (mut monomial, coefficient) in sum.terms() {
            let Some(Atom::Param(stride)) = monomial.first_mut() else { return None };
            *stride = self.param(ParamValue::Quotient(*stride, divisor));
            terms.push((monomial, coefficient));
        }
        Some(Symbolic::exact(terms.into_iter().collect(), bits, needs))
    }

    /// Divisions, remainders, extremes and choices that vary in the region.
    fn open_piecewise(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        use Opcode::*;
        let mut needs = Vec::new();
        let opcode = value.opcode()?;
        let constant = || value.operand(1).as_int().map(i128::from);
        let (sum, signed) = match (opcode, value.intrinsic().as_deref()) {
            (LLVMSExt | LLVMZExt, _) => {
                let (condition, one) =
                    (self.condition(value.operand(0), &mut needs)?, if opcode == LLVMSExt { -1 } else { 1 });
                (self.piece(Piece::Select(condition, Sum::constant(one), Sum::constant(0)))?, true)
            }
            (LLVMAShr | LLVMLShr, _) => {
                let shift = constant().filter(|shift| (0..bits.into()).contains(shift))?;
                let (signed, shifted) = (opcode == LLVMAShr, self.symbolic(value.operand(0))?);
                if shifted.sum.content() % (1 << shift) == 0 {
                    let low =
                        Symbolic { sum: shifted.sum.scale_down(1 << shift), bits: bits - shift as u32, ..shifted };
                    (low.read(signed, &mut needs)?, signed)
                } else if signed && shift <= 4 && !is_affine(&shifted.sum) {
                    return self.exact_quotient(value.operand(0), 1 << shift, bits);
                } else {
                    let dividend = shifted.read(signed, &mut needs)?;
                    (self.piece(Piece::Floor(dividend, 1 << shift))?, signed)
                }
            }
            (LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem, _) => {
                let (signed, divisor) =
                    (matches!(opcode, LLVMSDiv | LLVMSRem), constant().filter(|&divisor| divisor > 0)?);
                let dividend = self.number(value.operand(0), signed, &mut needs)?;
                let quotient =
                    self.piece(if signed { Piece::Truncate } else { Piece::Floor }(dividend.clone(), divisor))?;
                (
                    if matches!(opcode, LLVMSDiv | LLVMUDiv) {
                        quotient
                    } else {
                        dividend.sub(&quotient.scale(divisor))
                    },
                    signed,
                )
            }
            (LLVMAnd, _) => return self.open_mask(value, constant()?, bits),
            (LLVMSelect, _) if !value.ty().is_pointer() => {
                let condition = self.condition(value.operand(0), &mut needs)?;
                let [a, b] = [1, 2].map(|operand| self.number(value.operand(operand), true, &mut needs));
                // C++ has a length of -1 stand for all that is left. Assume a real one.
                if let (Condition::Zero(length), Some(false)) = (&condition, a.as_ref().map(is_affine))
                    && is_fixed(length)
                {
                    needs.push(Need::at_least(length.clone(), 1));
                    return Some(Symbolic::exact(b?, bits, needs));
                }
                (self.piece(Piece::Select(condition, a?, b?))?, true)
            }
            (LLVMCall, Some("abs")) => {
                let a = self.number(value.operand(0), true, &mut needs)?;
                (self.piece(Piece::Max(a.scale(-1), a))?, false)
            }
            (LLVMCall, Some(name @ ("smin" | "smax" | "umin" | "umax" | "usub")))
                if !value.callee()?.contains("overflow") =>
            {
                let signed = name.starts_with('s');
                let [a, b] = [0, 1].map(|operand| self.number(value.operand(operand), signed, &mut needs));
                let piece = match &name[1..] {
                    "min" => Piece::Min(a?, b?),
                    "max" => Piece::Max(a?, b?),
                    _ => Piece::Max(a?.sub(&b?), Sum::constant(0)),
                };
                (self.piece(piece)?, signed)
            }
            _ => return None,
        };
        Some(Symbolic { base: None, sum, bits, signed, unsigned: !signed, needs })
    }

    /// `x & mask`, for a mask that is one run of bits: `x mod 2^high - x mod 2^low`.
    fn open_mask(&mut self, value: Value, mask: i128, bits: u32) -> Option<Symbolic> {
        let mask = mask.rem_euclid(1 << bits);
        let (low, high) = (mask.trailing_zeros(), 128 - mask.leading_zeros());
        let (known, mut needs) =
            ((mask != 0 && mask.count_ones() == high - low).then(|| self.symbolic(value.operand(0)))??, Vec::new());
        let mut remainder =
            |bits: u32| Some(known.sum.sub(&self.piece(Piece::Floor(known.sum.clone(), 1 << bits))?.scale(1 << bits)));
        let below = remainder(low)?;
        if high == bits {
            return known.combined(&known, known.sum.sub(&below), true, true);
        }
        // Wide masks come from zero extensions, which rarely cut anything off.
        let kept = match high {
            31.. => {
                let low_bits =
                    Symbolic { bits: high, signed: false, unsigned: false, needs: Vec::new(), ..known.clone() };
                let kept = low_bits.read(false, &mut needs)?;
                // The source may mean to cut, which is no wrapping.
                needs.iter_mut().for_each(|need| need.cause = Cause::Assumption);
                kept
            }
            _ => remainder(high)?,
        };
        needs.extend(known.needs);
        Some(Symbolic { unsigned: true, ..Symbolic::exact(kept.sub(&below), bits, needs) })
    }

    /// The loops whose counters a sum mentions, also inside its pieces, and its parameters.
    pub fn atoms_in(&self, sum: &Sum) -> Vec<Atom> {
        let (mut atoms, mut next): (Vec<Atom>, _) = (sum.variables().collect(), 0);
        while let Some(&atom) = atoms.get(next) {
            next += 1;
            let Atom::Piece(piece) = atom else { continue };
            let parts = match &self.pieces[piece] {
                Piece::Floor(a, _) | Piece::Truncate(a, _) | Piece::Triangle(a) | Piece::Entry(Entry { at: a, .. }) => {
                    vec![a]
                }
                Piece::Min(a, b) | Piece::Max(a, b) | Piece::Quotient(a, b) => vec![a, b],
                Piece::Select(condition, a, b) => [condition.sums(), vec![a, b]].concat(),
            };
            parts.into_iter().flat_map(Sum::variables).for_each(|inner| _ = intern(&mut atoms, inner));
        }
        atoms
    }
}
