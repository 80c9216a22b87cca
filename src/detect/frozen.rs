//! `freeze` of a value that varies in the region.
//!
//! A description trusts flags such as `nsw`, so it says nothing where its value is poison. There a
//! `freeze` may be any value, as long as all its uses see the same. So a `freeze` that is described
//! *is* its description: statements compute it from that, and never from its operand.

use super::invariants::Symbols;
use super::symbolic::{Piece, Sum, Symbolic, is_multilinear};
use crate::llvm::{Opcode, Value};

impl Symbols<'_> {
    pub(super) fn open_freeze(&mut self, freeze: Value, bits: u32) -> Option<Symbolic> {
        if bits == 1 {
            let mut needs = Vec::new();
            let condition = self.condition(freeze.operand(0), &mut needs)?;
            let sum = self.piece(Piece::Select(condition, Sum::constant(-1), Sum::constant(0)))?;
            return Some(Symbolic::exact(sum, bits, needs));
        }
        let operand = self.symbolic(freeze.operand(0)).filter(|operand| is_multilinear(&operand.sum))?;
        Some(Symbolic { signed: false, unsigned: false, ..operand })
    }

    /// Whether the condition of its operand may stand for a frozen flag.
    pub(super) fn can_thaw(&mut self, freeze: Value) -> bool {
        let users: Vec<Value> = freeze.users().collect();
        let has_one_branch = matches!(users[..], [only] if only.is(Opcode::LLVMBr));
        self.invariant(freeze).is_none() && (has_one_branch || self.symbolic(freeze).is_some())
    }
}
