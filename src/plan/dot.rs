//! Recognises a product of narrow integers, for which one instruction adds several terms.

use super::product::varies;
use super::strides::{self, Stride};
use super::tuning;
use crate::llvm::TypeKind;
use crate::model::{Dot, LaneSum, Narrow, Node, NodeId, Op, Opcode, Scop, Stmt, StmtId, Ty};
use crate::target::Target;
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

/// What an update adds to the value that it has read.
fn term_of(stmt: &Stmt, [read, write]: [NodeId; 2]) -> Option<NodeId> {
    let addends = both_orders(inputs_of(stmt, stmt.body[write].inputs[0], Opcode::Add)?);
    addends.into_iter().find(|&[sum, _]| sum == read).map(|[_, term]| term)
}

fn of_product(stmt: &Stmt, operands: [Narrow; 2], dots: Dots) -> Option<Dot> {
    let for_bytes = dots.bytes.filter(|_| operands.iter().all(|own| stmt.body[own.value].ty.bytes == 1));
    Some(Dot { kind: for_bytes.or(dots.pairs.then_some(DotKind::Pairs))?, operands })
}

/// The sum that a statement is along its innermost loop, if that walks through both factors.
pub fn in_lanes(scop: &Scop, id: StmtId, target: Target) -> Option<LaneSum> {
    let stmt = &scop.stmts[id];
    let (&[write], dim) = (&stmt.writes()[..], stmt.depth().checked_sub(1)?) else { return None };
    let result = stmt.body[write].access().filter(|access| access.is_exact())?;
    let of_result: Vec<_> = stmt.accesses().filter(|&(id, own)| id != write && own.array == result.array).collect();
    let [(read, cell)] = of_result[..] else { return None };
    let term = term_of(stmt, [read, write]).filter(|&term| !stmt.slice([term]).contains(&read))?;
    let factors = inputs_of(stmt, term, Opcode::Mul)?;
    let operand = |id: NodeId| {
        let whole = Narrow { value: id, is_signed: true, offset: None, subtracts_offset: false };
        let narrow = narrow(stmt, id, &[dim]).or(fits_16_bits(stmt, id).then_some(whole))?;
        varies(stmt, narrow.value, dim).then_some(narrow)
    };
    let dot = of_product(stmt, [operand(factors[0])?, operand(factors[1])?], target.dots)?;
    let is_plain = |node: &Node| match &node.op {
        Op::Read(access) => {
            access.is_exact() && matches!(strides::stride(scop, access, dim), Stride::None | Stride::Unit)
        }
        Op::Compute(operation) => operation.vectorizable && operation.speculatable,
        op => matches!(op, Op::Write(_) | Op::Invariant(_) | Op::Formula(_)),
    };
    let is_one_sum = cell.has_cells_of(result) && strides::is_sum(scop, stmt, dim) && stmt.domain.disjunct_count() == 1;
    let bytes = target.vector_bytes.min(tuning::MOST_LANE_SUM_BYTES);
    let terms = (bytes / dot.kind.piece_bytes()) as u32;
    (is_one_sum && bytes >= 16 && stmt.body.iter().all(|node| strides::is_number(node) && is_plain(node)))
        .then_some(LaneSum { stmt: id, read, write, dot, terms })
}

/// The update of a packed product.
pub fn find(stmt: &Stmt, update: [NodeId; 2], axes: &Axes, dots: Dots) -> Option<Dot> {
    let term = term_of(stmt, update)?;
    let bytes = |operand: Narrow| stmt.body[operand.value].ty.bytes;
    if let Some(factors) = inputs_of(stmt, term, Opcode::Mul) {
        return of_product(stmt, left_and_right(stmt, factors, axes)?, dots);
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
    let dims = [&[axes.row, axes.column], axes.sums].concat();
    Some([narrow(stmt, left, &dims)?, narrow(stmt, right, &dims)?])
}

/// Its zero point must be the same along the `dims`.
fn narrow(stmt: &Stmt, id: NodeId, dims: &[usize]) -> Option<Narrow> {
    let with_offset = |[value, offset]: [NodeId; 2], subtracts_offset: bool| {
        let is_fixed = !dims.iter().any(|&dim| varies(stmt, offset, dim));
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

/// As a signed number. A difference of two bytes does, such as a weight less its zero point.
pub fn fits_16_bits(stmt: &Stmt, id: NodeId) -> bool {
    let is_extended = |id: NodeId, opcode: Opcode, most_bits: u32| {
        let narrow = inputs_of(stmt, id, opcode).map(|inputs| stmt.body[inputs[0]].ty.kind);
        matches!(narrow, Some(TypeKind::Int(bits @ 8..)) if bits <= most_bits)
    };
    let is_byte = |&id: &NodeId| is_extended(id, Opcode::SExt, 8) || is_extended(id, Opcode::ZExt, 8);
    let of_bytes = |opcode| inputs_of(stmt, id, opcode).is_some_and(|inputs| inputs.iter().all(is_byte));
    is_byte(&id) || is_extended(id, Opcode::SExt, 16) || of_bytes(Opcode::Add) || of_bytes(Opcode::Sub)
}
