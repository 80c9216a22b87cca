//! Triangular matrices whose rows lie back to back:
//!
//! ```text
//! lower[i * (i + 1) / 2 + j]    for 0 <= j <= i
//! upper[i * n - i * (i + 1) / 2 + j]    for i <= j < n
//! ```
//!
//! `T(r) = r (r + 1) / 2` is not affine, so it is an atom of the [second reading](super::collapsed). An address
//! that has one becomes a row and a column, and the check sees to it that the column lies within that row.

use super::invariants::{Symbols, intern};
use super::needs::Need;
use super::symbolic::{Atom, Base, Piece, Sum, Symbolic, in_params, is_affine, is_fixed, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::{Packing, Poly};

/// The most that either factor may be, so that their product fits 31 bits.
const LARGEST_FACTOR: i128 = 46_340;

fn triangle_number(row: i128) -> i128 {
    row * (row + 1) / 2
}

fn within(sum: &Sum, least: i128) -> Need {
    Need { most: Some(LARGEST_FACTOR), ..Need::at_least(sum.clone(), least) }
}

/// The product that a value of so many bits is half of, and how many of that product's bits count.
fn halved_product(value: Value, bits: u32) -> Option<(Value, u32)> {
    let has_constant = |of: Value, opcodes: &[Opcode], constant: i64| {
        opcodes.iter().any(|&opcode| of.is(opcode)) && of.operand(1).as_int() == Some(constant)
    };
    let is_masked = has_constant(value, &[Opcode::LLVMAnd], i32::MAX.into());
    let half = if is_masked { value.operand(0) } else { value };
    if !has_constant(half, &[Opcode::LLVMLShr, Opcode::LLVMAShr], 1)
        && !has_constant(half, &[Opcode::LLVMSDiv, Opcode::LLVMUDiv], 2)
    {
        return None;
    }
    let whole = half.operand(0);
    let product = if whole.is(Opcode::LLVMTrunc) { whole.operand(0) } else { whole };
    // A division has more than the low bits of its dividend in those of its result.
    let is_shift = half.is(Opcode::LLVMLShr) || half.is(Opcode::LLVMAShr);
    product.is(Opcode::LLVMMul).then_some((product, if is_masked && is_shift { 32 } else { bits }))
}

impl Symbols<'_> {
    /// Half the product of two factors whose difference or sum is odd and does not change.
    pub(super) fn half_of_product(&mut self, value: Value, bits: u32) -> Option<Symbolic> {
        let (product, counted_bits) = halved_product(value, bits).filter(|_| self.takes_all_forms && bits >= 32)?;
        let [first, second] = [0, 1].map(|operand| {
            let factor = self.symbolic(product.operand(operand))?;
            let narrow = Symbolic { bits: counted_bits, ..factor.clone() };
            narrow.combined(&factor, factor.sum.clone(), false, false)
        });
        let mut factors = [first?, second?];
        if !factors.iter().all(|factor| is_affine(&factor.sum) && !is_fixed(&factor.sum))
            || !self.wants_second_reading()
        {
            return None;
        }
        factors.sort_by_key(|factor| (factor.sum.variables().count(), factor.sum.coefficient(&[])));
        let [row, other] = [&factors[0].sum, &factors[1].sum];
        let triangle = Sum::variable(Atom::Piece(intern(&mut self.pieces, Piece::Triangle(row.clone()))));
        let half_less_one = |odd: Sum| Some(odd.plus(-1)).filter(|even| is_fixed(even) && even.content() % 2 == 0);
        let mut needs = [&factors[0].needs[..], &factors[1].needs].concat();
        let sum = if let Some(even) = half_less_one(other.sub(row)) {
            // The product of neighbours is never negative.
            needs.push(within(row, if even.is_zero() { -1 } else { 0 }));
            triangle.add(&even.scale_down(2).mul(row))
        } else {
            needs.push(within(row, 0));
            half_less_one(other.add(row))?.scale_down(2).plus(1).mul(row).sub(&triangle)
        };
        needs.push(within(other, 0));
        Some(Symbolic { unsigned: true, ..Symbolic::exact(sum, bits, needs) })
    }

    /// A pointer that is so many bytes times `T(row)` past an invariant one, and then some.
    pub(super) fn packed_row(&mut self, pointer: Value) -> Option<Symbolic> {
        if !pointer.is_gep() || !self.may_read_again() {
            return None;
        }
        let known = self.read_again(pointer)?;
        let Some(Base::Invariant(base)) = known.base else { return None };
        let (atom, row) = known.sum.variables().find_map(|atom| Some((atom, self.row_of_triangle(atom)?)))?;
        let (growth, rest) = known.sum.divide(&Sum::variable(atom));
        let packing = Packing { growth: i64::try_from(growth.as_constant()?).ok()?, pitch: Poly::constant(0) };
        let mut needs = Vec::new();
        for need in &known.needs {
            needs.extend(without_triangle(need, atom)?);
        }
        let sums = needs.iter().map(|need| &need.sum).chain([&rest, &row]);
        if !sums.into_iter().all(|sum| is_multilinear(sum) && self.is_of_first_reading(sum)) {
            return None;
        }
        Some(Symbolic { base: Some(Base::Packed(base, packing, row)), sum: rest, needs, ..known })
    }

    /// A sum with the value of each triangle number whose row is a constant once it is changed so.
    pub(super) fn with_triangles_at(&self, sum: &Sum, change: impl Fn(&Sum) -> Sum) -> Sum {
        sum.substitute(|atom| {
            let row = self.row_of_triangle(atom).and_then(|row| change(&row).as_constant());
            let small = row.filter(|row| row.abs() <= LARGEST_FACTOR);
            small.map_or(Sum::variable(atom), |row| Sum::constant(triangle_number(row)))
        })
    }

    pub(super) fn row_of_triangle(&self, atom: Atom) -> Option<Sum> {
        let Atom::Piece(piece) = atom else { return None };
        if let Piece::Triangle(row) = &self.pieces[piece] { Some(row.clone()) } else { None }
    }
}

/// Needs that imply one which may have a triangle number. None are found where that number is taken away.
fn without_triangle(need: &Need, triangle: Atom) -> Option<Vec<Need>> {
    let (factor, rest) = need.sum.divide(&Sum::variable(triangle));
    let most = factor.as_constant().filter(|&factor| factor >= 0)? * triangle_number(LARGEST_FACTOR);
    let mut corners = vec![Need { sum: rest.clone(), ..need.clone() }];
    intern(&mut corners, Need { sum: rest.plus(most), ..need.clone() });
    Some(corners)
}

/// Gives the address of an access to an upper triangle its pitch, and leaves only the column in its sum.
/// Other addresses stay as they are.
pub fn with_pitch(known: Symbolic) -> Option<Symbolic> {
    let Some(Base::Packed(base, Packing { growth: growth @ ..0, .. }, guessed_row)) = known.base.clone() else {
        return Some(known);
    };
    let (counter, step) = steps(&known.sum).into_iter().find(|(_, step)| step.as_constant().is_none())?;
    let direction = Some(guessed_row.coefficient(&[counter])).filter(|slope| slope.abs() == 1)?;
    let pitch = step.plus(-step.coefficient(&[])).scale(direction);
    let (row, rest) = known.sum.divide(&pitch);
    // T(r + k) = T(r) + k r + T(k)
    let shift = row.sub(&guessed_row).as_constant().filter(|shift| shift.abs() <= LARGEST_FACTOR)?;
    let column = rest.sub(&guessed_row.scale(shift).plus(triangle_number(shift)).scale(growth.into()));
    let packing = Packing { growth, pitch: in_params(&pitch) };
    is_affine(&column).then_some(Symbolic { base: Some(Base::Packed(base, packing, row)), sum: column, ..known })
}

/// What it takes for so many `bytes` from a `column` on to lie within their row.
pub fn needs_of_access(packing: &Packing, row: &Sum, column: &Sum, bytes: &Sum) -> [Need; 3] {
    let diagonal = row.scale(packing.growth.abs().into());
    let pitch = packing.pitch.substitute(|param| Sum::variable(Atom::Param(param)));
    let [start, end] = match packing.growth {
        0.. => [Sum::constant(0), diagonal.plus(packing.growth.into())],
        _ => [diagonal, pitch],
    };
    [row.clone(), column.sub(&start), end.sub(column).sub(bytes)].map(|margin| Need::at_least(margin, 0))
}
