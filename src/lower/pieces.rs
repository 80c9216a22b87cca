//! The factors of a sum of narrow integers, as the instructions for products take them.

use super::statement::Instance;
use crate::loops::{Expr, Reg, Type, Value};
use crate::model::{Dot, Opcode, Ty};
use std::cmp::Ordering;

impl Instance<'_, '_> {
    /// An operand in the width of a piece, before any flip.
    pub fn piece(&mut self, dot: Dot, side: usize) -> Reg {
        let (operand, ty) = (dot.operands[side], Ty::int(dot.kind.piece_bytes()));
        let value = self.evaluate(operand.value);
        let cast = match self.stmt.body[operand.value].ty.bytes.cmp(&ty.bytes) {
            Ordering::Equal => return value,
            Ordering::Greater => Opcode::Trunc,
            Ordering::Less if operand.is_signed => Opcode::SExt,
            Ordering::Less => Opcode::ZExt,
        };
        self.compute(Type::scalar(ty), cast, [value])
    }

    /// What must be added to each piece of an operand, once flipped, to give its value.
    pub fn shift(&mut self, dot: Dot, side: usize) -> Reg {
        let (operand, ty) = (dot.operands[side], Ty::int(4));
        let flip = if dot.is_flipped(self.stmt, side) { dot.kind.top_bit() } else { 0 };
        let shift = self.temporary(ty, Value::number(Expr::int(if operand.is_signed { -flip } else { flip })));
        let Some(offset) = operand.offset else { return shift };
        let inputs = [shift, self.evaluate(offset)];
        self.compute(Type::scalar(ty), if operand.subtracts_offset { Opcode::Sub } else { Opcode::Add }, inputs)
    }
}
