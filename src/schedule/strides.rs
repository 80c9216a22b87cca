//! How the accesses of a statement move when one coordinate does.

use crate::isl::Dim;
use crate::llvm::TypeKind;
use crate::model::{Access, ArrayKind, Node, Op, Scop, Stmt};
use crate::target::WIDEST_SPACING;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    None,
    /// To the next or the previous element.
    Unit,
    /// By a few elements.
    Short,
    Long,
}

/// The coefficient of a coordinate in each subscript, in its steepest piece; `None` where it is not linear.
pub fn slopes(access: &Access, dim: usize) -> Vec<Option<i64>> {
    let slope = |subscript: &crate::isl::PwAff| {
        if subscript.involves_dims(Dim::In, dim, 1) {
            let pieces = subscript.pieces().into_iter().map(|piece| Some(piece.linear()?.dims[dim]));
            let steepest = pieces.collect::<Option<Vec<i64>>>()?.into_iter().max_by_key(|slope| slope.abs());
            steepest.filter(|&slope| slope != 0)
        } else {
            Some(0)
        }
    };
    access.subscripts.as_ref().map_or(vec![None], |subscripts| subscripts.iter().map(slope).collect())
}

pub fn stride(scop: &Scop, access: &Access, dim: usize) -> Stride {
    let slopes = slopes(access, dim);
    let Some((last, outer)) = slopes.split_last() else { return Stride::None };
    match (outer.iter().all(|&slope| slope == Some(0)), last.map(i64::unsigned_abs)) {
        (true, Some(0)) => Stride::None,
        // A buffer along a loop that is not its last is folded into registers.
        _ if matches!(scop.arrays[access.array].kind, ArrayKind::Buffer { .. })
            && slopes.iter().all(Option::is_some) =>
        {
            Stride::Unit
        }
        (true, Some(step)) if step == access.cells => Stride::Unit,
        (true, Some(..=8)) => Stride::Short,
        _ => Stride::Long,
    }
}

/// How many accesses to the program's memory move so.
pub fn count(scop: &Scop, stmt: &Stmt, dim: usize, wanted: Stride) -> usize {
    stmt.accesses()
        .filter(|(_, access)| scop.arrays[access.array].is_memory() && stride(scop, access, dim) == wanted)
        .count()
}

/// Whether all that the statement writes stays in place along a coordinate.
pub fn is_sum(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    stmt.accesses()
        .filter(|&(id, _)| stmt.body[id].is_write())
        .all(|(_, access)| stride(scop, access, dim) == Stride::None)
}

/// Whether the statement makes good vector code along a coordinate, dependences apart.
pub fn suits_lanes(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    let suits = |node: &Node| match &node.op {
        Op::Read(access) => {
            let is_spaced =
                || slopes(access, dim).pop().flatten().is_some_and(|slope| (2..=WIDEST_SPACING).contains(&slope));
            is_number(node)
                && match stride(scop, access, dim) {
                    Stride::None | Stride::Unit => true,
                    // Without a sum around or inside, LLVM's vectorizer does as well.
                    Stride::Short => {
                        access.cells == 1 && is_spaced() && (0..stmt.depth()).any(|sum| is_sum(scop, stmt, sum))
                    }
                    Stride::Long => false,
                }
        }
        Op::Write(access) if !scop.arrays[access.array].is_ordered() => true,
        Op::Write(access) => {
            let is_whole = access.subscripts.iter().flatten().all(|subscript| subscript.piece_count() == 1);
            stride(scop, access, dim) == Stride::Unit && is_number(node) && is_whole
        }
        Op::Compute(operation) => operation.vectorizable,
        Op::Formula(terms) => is_number(node) && terms.iter().all(|(_, function)| function.linear().is_some()),
        Op::Branch(labels) => labels.len() <= 2,
        _ => true,
    };
    !stmt.has_inner_loop() && stmt.body.iter().all(suits)
}

pub fn is_number(node: &Node) -> bool {
    matches!(node.ty.kind, TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64))
}

/// The bytes of the widest value that a lane holds.
pub fn lane_bytes(stmt: &Stmt) -> u64 {
    let varying =
        stmt.body.iter().filter(|node| is_number(node) && !matches!(node.op, Op::Invariant(_) | Op::Formula(_)));
    varying.map(|node| node.ty.bytes).max().unwrap_or(8)
}
