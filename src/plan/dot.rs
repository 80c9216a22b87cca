//! Recognises a product of narrow integers, for which one instruction adds several terms.

use super::product::varies;
use crate::model::{Dot, Narrow, NodeId, Opcode, Stmt, Ty};
use crate::target::dots::{DotKind, Dots};

/// The coordinates of a product.
pub struct Axes<'a> {
    pub row: usize,
    pub column: usize,
    pub sums: &'a [usize],
}

/// The inputs of a node, if it is this operation in 32 bits.
pub fn inputs_of(stmt: &Stmt, id: NodeId, opcode: Opcode) -> Option<&[NodeId]> {
    let node = &stmt.body[id];
    (node.operation()?.opcode == opcode && node.ty.kind == Ty::int(4).kind).then_some(&node.inputs[..])
}

fn both_orders(inputs: &[NodeId]) -> [[NodeId; 2]; 2] {
    [[inputs[0], inputs[1]], [inputs[1], inputs[0]]]
}

pub fn find(stmt: &Stmt, [read, write]: [NodeId; 2], axes: &Axes, dots: Dots) -> Option<Dot> {
    let addends = both_orders(inputs_of(stmt, stmt.body[write].inputs[0], Opcode::Add)?);
    let [_, term] = addends.into_iter().find(|&[sum, _]| sum == read)?;
    let bytes = |operand: Narrow| stmt.body[operand.value].ty.bytes;
    if let Some(factors) = inputs_of(stmt, term, Opcode::Mul) {
        let operands = left_and_right(stmt, factors, axes)?;
        let for_bytes = dots.bytes.filter(|_| operands.map(bytes) == [1, 1]);
        return Some(Dot { kind: for_bytes.or(dots.pairs.then_some(DotKind::Pairs))?, operands });
    }
    let difference = inputs_of(stmt, term, Opcode::Abs)?[0];
    let operands @ [left, right] = left_and_right(stmt, inputs_of(stmt, difference, Opcode::Sub)?, axes)?;
    let are_plain_bytes = operands.iter().all(|&own| bytes(own) == 1 && own.offset.is_none());
    (dots.distances && are_plain_bytes && left.is_signed == right.is_signed)
        .then_some(Dot { kind: DotKind::Distances, operands })
}

/// Two inputs in the order in which the first is the same in all columns, and the second in all rows.
pub fn left_then_right(stmt: &Stmt, inputs: &[NodeId], axes: &Axes) -> Option<[NodeId; 2]> {
    let is_in_order = |&[left, right]: &[NodeId; 2]| !varies(stmt, left, axes.column) && !varies(stmt, right, axes.row);
    both_orders(inputs).into_iter().find(is_in_order)
}

fn left_and_right(stmt: &Stmt, inputs: &[NodeId], axes: &Axes) -> Option<[Narrow; 2]> {
    let [left, right] = left_then_right(stmt, inputs, axes)?;
    Some([narrow(stmt, left, axes)?, narrow(stmt, right, axes)?])
}

fn narrow(stmt: &Stmt, id: NodeId, axes: &Axes) -> Option<Narrow> {
    let with_offset = |[value, offset]: [NodeId; 2], subtracts_offset: bool| {
        let mut own = [axes.row, axes.column].into_iter().chain(axes.sums.iter().copied());
        let is_fixed = !own.any(|dim| varies(stmt, offset, dim));
        Some(Narrow { offset: Some(offset), subtracts_offset, ..extended(stmt, value).filter(|_| is_fixed)? })
    };
    if let Some(inputs) = inputs_of(stmt, id, Opcode::Sub) {
        return with_offset([inputs[0], inputs[1]], true);
    }
    match inputs_of(stmt, id, Opcode::Add) {
        Some(inputs) => both_orders(inputs).into_iter().find_map(|inputs| with_offset(inputs, false)),
        None => extended(stmt, id),
    }
}

fn extended(stmt: &Stmt, id: NodeId) -> Option<Narrow> {
    let signed = inputs_of(stmt, id, Opcode::SExt);
    let value = signed.or_else(|| inputs_of(stmt, id, Opcode::ZExt))?[0];
    let is_narrow = [Ty::int(1).kind, Ty::int(2).kind].contains(&stmt.body[value].ty.kind);
    is_narrow.then_some(Narrow { value, is_signed: signed.is_some(), offset: None, subtracts_offset: false })
}
