//! The check's own idea of a reduction, from opcodes and flags alone.
//!
//! An update `cell = cell (op) x` commutes with others of its kind if the old value reaches the new
//! one through that operator only, and nothing else sees it or any partial result on the way.

use crate::model::{Flag, Node, NodeId, Op, Opcode, Stmt, Ty};

/// Updates commute if they are of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(Opcode, Ty);

/// The read and the write of each such update.
pub fn find(stmt: &Stmt) -> Vec<([NodeId; 2], Kind)> {
    if stmt.has_control_flow() {
        return Vec::new();
    }
    let reads = stmt.nodes().filter(|(_, node)| node.is_read());
    reads.filter_map(|(read, _)| follow(stmt, read).map(|(write, kind)| ([read, write], kind))).collect()
}

/// The one node that uses a value, and as which of its inputs.
fn only_use(stmt: &Stmt, value: NodeId) -> Option<(NodeId, usize)> {
    let mut uses = Vec::new();
    for (user, node) in stmt.nodes() {
        uses.extend(node.inputs.iter().enumerate().filter(|&(_, &input)| input == value).map(|(at, _)| (user, at)));
    }
    if let [only] = uses[..] { Some(only) } else { None }
}

/// The associative and commutative operator by which a node takes in its input at this position.
fn operator(node: &Node, position: usize) -> Option<Opcode> {
    use Opcode::*;
    let operation = node.operation()?;
    match operation.opcode {
        Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax => Some(operation.opcode),
        _ if !operation.flags.has(Flag::Reassociate) => None,
        FAdd | FMul => Some(operation.opcode),
        FMulAdd if position == 2 => Some(FAdd),
        _ => None,
    }
}

/// Follows a value that has been read to the write of the same cell.
fn follow(stmt: &Stmt, read: NodeId) -> Option<(NodeId, Kind)> {
    let (source, mut value, mut operators) = (stmt.body[read].access()?, read, Vec::new());
    loop {
        let (user, position) = only_use(stmt, value)?;
        if let Op::Write(target) = &stmt.body[user].op {
            let is_same_cell = source.is_exact() && target.is_exact() && source.has_cells_of(target);
            operators.dedup();
            let [only] = operators[..] else { return None };
            return is_same_cell.then_some((user, Kind(only, stmt.body[user].ty)));
        }
        operators.push(operator(&stmt.body[user], position)?);
        value = user;
    }
}
