//! Symbolic values. Each is a hash of the expression that it stands for, so two are equal if they were
//! computed in the same way, up to the order of the terms of a reduction. Sums and products of
//! [`integers`] are worked out on those hashes, so they are equal in any form.

use super::integers;
use crate::llvm::TypeKind;
use crate::model::{Flag, InvariantId, Opcode, Operation, Ty, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Nothing may depend on it.
    Undefined,
    Plain(u64),
    /// The terms that one associative and commutative opcode has combined, as the sum of their hashes.
    Terms(Opcode, u64),
}

/// What a hash stands for, so that different kinds do not meet.
#[derive(Clone, Copy)]
pub enum Kind {
    Cell,
    Invariant,
    Pointer,
    Fill,
    Result,
    Piece,
    Pieces,
}

/// The finalizer of SplitMix64 over both words.
pub fn mix(hash: u64, word: u64) -> u64 {
    let mut bits = hash.rotate_left(23).wrapping_add(word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

pub fn hash(kind: Kind, words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(mix(0, kind as u64), mix)
}

/// The opcode that combines the terms, if an operation may take them in any order.
fn combiner(operation: Operation) -> Option<Opcode> {
    use Opcode::*;
    match operation.opcode {
        Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax => Some(operation.opcode),
        FAdd | FMul if operation.flags.has(Flag::Reassociate) => Some(operation.opcode),
        FMulAdd if operation.flags.has(Flag::Reassociate) => Some(FAdd),
        _ => None,
    }
}

impl Symbol {
    pub fn flag(is_on: bool) -> Symbol {
        Symbol::Plain(is_on.into())
    }

    pub fn invariant(id: InvariantId) -> Symbol {
        Symbol::Plain(hash(Kind::Invariant, [id.0 as u64]))
    }

    /// A number wrapped to its type, or so many bytes past a pointer.
    pub fn formula(number: i64, ty: Ty, pointer: Option<Symbol>) -> Symbol {
        let unused_bits = if let TypeKind::Int(bits @ 1..64) = ty.kind { 64 - bits } else { 0 };
        let number = (number as u64) << unused_bits;
        match pointer {
            Some(pointer) => Symbol::derived(Kind::Pointer, number, &[pointer]),
            None => Symbol::Plain(number >> unused_bits),
        }
    }

    pub fn hash(self) -> Option<u64> {
        match self {
            Symbol::Undefined => None,
            Symbol::Plain(hash) => Some(hash),
            Symbol::Terms(opcode, sum) => Some(mix(sum, opcode as u64)),
        }
    }

    /// Which of so many ways a branch on it goes. Of two, the second means true.
    pub fn choice(self, ways: usize) -> Option<usize> {
        self.hash().map(|hash| (hash % ways as u64) as usize)
    }

    /// A function, told by `kind` and `detail`, of some inputs.
    pub fn derived(kind: Kind, detail: u64, inputs: &[Symbol]) -> Symbol {
        let all = inputs.iter().try_fold(hash(kind, [detail]), |all, input| Some(mix(all, input.hash()?)));
        all.map_or(Symbol::Undefined, Symbol::Plain)
    }

    /// What one of the cells that a wide value takes up holds of it. The same call gives the value back.
    pub fn piece(self, cell: u64, cells: u64) -> Symbol {
        let key = hash(Kind::Piece, [cell, cells]);
        match self {
            Symbol::Undefined => Symbol::Undefined,
            Symbol::Plain(hash) => Symbol::Plain(hash ^ key),
            Symbol::Terms(opcode, sum) => Symbol::Terms(opcode, sum ^ key),
        }
    }

    /// The types are those of the first input and of the result.
    pub fn result(operation: Operation, [from, ty]: [Ty; 2], source: Option<ValueId>, inputs: &[Symbol]) -> Symbol {
        if let Some(number) = integers::result(operation.opcode, [from, ty], inputs) {
            return number;
        }
        let opcode = if operation.opcode == Opcode::LibrarySqrt { Opcode::Sqrt } else { operation.opcode };
        let source = source.filter(|_| opcode.repeats_source()).map_or(0, |source| source.0 as u64);
        let detail = mix(mix(opcode as u64, ty.bytes), source);
        match (combiner(operation), inputs) {
            (Some(combiner), &[first, second]) => Symbol::combined(combiner, [first, second]),
            (Some(combiner), &[first, second, addend]) => {
                Symbol::combined(combiner, [Symbol::derived(Kind::Result, detail, &[first, second]), addend])
            }
            _ => Symbol::derived(Kind::Result, detail, inputs),
        }
    }

    fn combined(opcode: Opcode, operands: [Symbol; 2]) -> Symbol {
        let sum = |operand: Symbol| match operand {
            Symbol::Terms(own, sum) if own == opcode => Some(sum),
            _ => operand.hash().map(|hash| mix(hash, 0)),
        };
        match operands.map(sum) {
            [Some(first), Some(second)] => Symbol::Terms(opcode, first.wrapping_add(second)),
            _ => Symbol::Undefined,
        }
    }
}

/// Whether running an operation where the original does not could be noticed.
pub fn has_effect(operation: Operation) -> bool {
    !operation.speculatable && operation.opcode != Opcode::LibrarySqrt
}
