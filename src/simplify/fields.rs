//! Gives each field of a sum a statement of its own: the real and the imaginary part of a complex
//! product, or the rows of a product that was unrolled by hand. Each is then a product by itself.

use crate::isl::Dim;
use crate::model::{NodeId, Op, Scop, Stmt, independent_groups};

/// With fewer loops, no operand is used often enough to make up for reading it once for each field.
pub const LEAST_DEPTH: usize = 3;

pub fn separate(scop: &mut Scop) {
    scop.split_into(|stmt| {
        if stmt.depth() < LEAST_DEPTH || !is_sum(stmt) {
            return Vec::new();
        }
        independent_groups(stmt, |early, late| are_tied(stmt, early, late))
    });
}

/// Whether each write stays in place along some loop.
fn is_sum(stmt: &Stmt) -> bool {
    stmt.writes().into_iter().all(|write| (0..stmt.depth()).any(|dim| !moves(stmt, write, dim)))
}

fn moves(stmt: &Stmt, id: NodeId, dim: usize) -> bool {
    match &stmt.body[id].op {
        Op::Formula(terms) => terms.iter().any(|(_, function)| function.involves_dims(Dim::In, dim, 1)),
        Op::Read(access) | Op::Write(access) => match &access.subscripts {
            Some(subscripts) => subscripts.iter().any(|subscript| subscript.involves_dims(Dim::In, dim, 1)),
            None => true,
        },
        _ => false,
    }
}

fn are_tied(stmt: &Stmt, early: NodeId, late: NodeId) -> bool {
    if early == late {
        return !can_be_repeated(stmt, early);
    }
    late < early && stmt.may_conflict(early, late) && may_meet(stmt, early, late)
}

/// Work that some loop does not change is done once for all its iterations.
fn can_be_repeated(stmt: &Stmt, id: NodeId) -> bool {
    let Some(operation) = stmt.body[id].operation() else { return true };
    let operands = stmt.slice([id]);
    let is_steady = |dim| !operands.iter().any(|&operand| moves(stmt, operand, dim));
    operation.is_repeatable() && (operation.moved || (operation.speculatable && (0..stmt.depth()).any(is_steady)))
}

/// Whether one instance may make both accesses at one cell.
fn may_meet(stmt: &Stmt, first: NodeId, second: NodeId) -> bool {
    let (Some(first), Some(second)) = (stmt.body[first].access(), stmt.body[second].access()) else { return true };
    let Some(rank) = first.subscripts.as_ref().map(Vec::len) else { return true };
    !first.relation(&stmt.domain, rank).intersect(&second.relation(&stmt.domain, rank)).is_empty()
}
