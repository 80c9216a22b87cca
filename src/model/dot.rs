//! Sums of products of narrow integers, for which one instruction adds several terms.
//!
//! An instruction wants *pieces* of a given sign, so the top bit of each may have to flip. That shifts
//! it by a constant, as a zero point does.

use super::{NodeId, Stmt, StmtId};
use crate::target::dots::DotKind;

/// An update that adds, in 32 bits, the product of two narrow integers or their distance.
#[derive(Clone, Copy)]
pub struct Dot {
    pub kind: DotKind,
    /// By side. In a packed product, the left one is first.
    pub operands: [Narrow; 2],
}

/// A value of 8 or 16 bits, extended to 32, plus or minus a zero point; or one of 32 bits that fits 16.
#[derive(Clone, Copy)]
pub struct Narrow {
    pub value: NodeId,
    pub is_signed: bool,
    /// It is the same in all terms.
    pub offset: Option<NodeId>,
    pub subtracts_offset: bool,
}

/// A statement that only adds a product to a cell, and whose factors read nothing of that cell's array.
/// So its terms may be added in any order, and at any time before another statement runs.
#[derive(Clone, Copy)]
pub struct LaneSum {
    pub stmt: StmtId,
    pub read: NodeId,
    pub write: NodeId,
    pub dot: Dot,
    /// How many one instruction takes.
    pub terms: u32,
}

impl Dot {
    /// The sides in the order in which the instruction takes them, which flips the fewest.
    pub fn order(self) -> [usize; 2] {
        if self.operands[0].is_signed && !self.operands[1].is_signed { [1, 0] } else { [0, 1] }
    }

    /// Whether the pieces of an operand have their top bits flipped. A byte fits 16 bits with either sign.
    pub fn is_flipped(self, stmt: &Stmt, side: usize) -> bool {
        let (operand, is_signed) = (self.operands[side], self.kind.has_signed_pieces()[self.order()[side]]);
        stmt.body[operand.value].ty.bytes == self.kind.piece_bytes() && operand.is_signed != is_signed
    }

    /// Whether the pieces of an operand differ from its values. In a distance, the shifts cancel.
    pub fn is_shifted(self, stmt: &Stmt, side: usize) -> bool {
        self.kind != DotKind::Distances && (self.operands[side].offset.is_some() || self.is_flipped(stmt, side))
    }
}

impl LaneSum {
    /// Each shifted side doubles the vectors of partial sums.
    pub fn partial_sums(&self, stmt: &Stmt) -> u32 {
        1 << (0..2).filter(|&side| self.dot.is_shifted(stmt, side)).count()
    }

    /// The nodes that must be the same in all terms: the result and what the zero points are computed from.
    pub fn fixed_nodes(&self, stmt: &Stmt) -> Vec<NodeId> {
        stmt.slice(self.dot.operands.iter().filter_map(|operand| operand.offset).chain([self.read]))
    }
}
