//! Arithmetic on the hashes of symbols, whose low bits stand for a random integer.
//!
//! It is only for operations that lose little. A long chain of `or`s would make all values alike.

use super::values::Symbol;
use crate::llvm::TypeKind;
use crate::model::{Opcode, Ty};
use crate::target::dots::DotKind;

/// The low `bits` of a number, extended.
pub fn extended(number: u64, bits: u32, is_signed: bool) -> u64 {
    let at_the_top = number << (64 - bits);
    if is_signed { ((at_the_top as i64) >> (64 - bits)) as u64 } else { at_the_top >> (64 - bits) }
}

/// `None` for an operation that stays symbolic. The types are those of the first input and of the result.
pub fn result(opcode: Opcode, [from, to]: [Ty; 2], inputs: &[Symbol]) -> Option<Symbol> {
    let (TypeKind::Int(from @ 8..=64), TypeKind::Int(to @ 16..=64)) = (from.kind, to.kind) else { return None };
    let input = |index: usize| inputs[index].hash();
    let number = match opcode {
        Opcode::ZExt | Opcode::SExt => extended(input(0)?, from, opcode == Opcode::SExt),
        Opcode::Trunc if to == 16 => input(0)?,
        _ if to < 32 => return None,
        Opcode::Add => input(0)?.wrapping_add(input(1)?),
        Opcode::Sub => input(0)?.wrapping_sub(input(1)?),
        Opcode::Mul => input(0)?.wrapping_mul(input(1)?),
        Opcode::Xor => input(0)? ^ input(1)?,
        Opcode::Abs => (extended(input(0)?, from, true) as i64).unsigned_abs(),
        _ => return None,
    };
    Some(Symbol::Plain(extended(number, to, false)))
}

pub fn dot(kind: DotKind, sum: Symbol, words: [Symbol; 2]) -> Option<Symbol> {
    let (words, bits) = ([words[0].hash()?, words[1].hash()?], 8 * kind.piece_bytes() as u32);
    let term = |index: u32| {
        let piece = |side: usize| extended(words[side] >> (index * bits), bits, kind.has_signed_pieces()[side]);
        if kind == DotKind::Distances { piece(0).abs_diff(piece(1)) } else { piece(0).wrapping_mul(piece(1)) }
    };
    let total = (0..kind.terms()).map(term).fold(sum.hash()?, u64::wrapping_add);
    Some(Symbol::Plain(extended(total, 32, false)))
}

/// The number that neighbouring cells of so many bytes make, the first in the lowest bits.
pub fn joined(pieces: &[Symbol], bytes: u64) -> Option<Symbol> {
    let bits = 8 * bytes as u32;
    let number =
        pieces.iter().rev().try_fold(0, |high, piece| Some(high << bits | extended(piece.hash()?, bits, false)));
    number.map(Symbol::Plain)
}
