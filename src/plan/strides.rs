//! How the accesses of a statement move when one coordinate does.

use super::tuning;
use crate::isl::{Dim, PwAff, Set};
use crate::limits;
use crate::llvm::TypeKind;
use crate::model::{Access, ArrayId, ArrayKind, Check, Node, Op, Scop, Stmt};
use crate::target::{TRANSPOSED_ELEMENT_BYTES, WIDEST_SPACING, WIDEST_TRANSPOSED_STEP};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    None,
    /// To the next or the previous element.
    Unit,
    /// By a few elements.
    Short,
    Long,
}

/// The coefficient of a coordinate in the steepest piece of a function; `None` if it is not linear.
fn slope(function: &PwAff, dim: usize) -> Option<i64> {
    if !function.involves_dims(Dim::In, dim, 1) {
        return Some(0);
    }
    let pieces = function.pieces().into_iter().map(|piece| Some(piece.linear()?.dims[dim]));
    let steepest = pieces.collect::<Option<Vec<i64>>>()?.into_iter().max_by_key(|slope| slope.unsigned_abs());
    steepest.filter(|&slope| slope != 0)
}

/// The slope of each subscript along a coordinate.
pub fn slopes(access: &Access, dim: usize) -> Vec<Option<i64>> {
    match &access.subscripts {
        Some(subscripts) => subscripts.iter().map(|subscript| slope(subscript, dim)).collect(),
        None => vec![None],
    }
}

pub fn share_a_subscript(access: &Access, first: usize, second: usize) -> bool {
    let mut pairs = slopes(access, first).into_iter().zip(slopes(access, second));
    pairs.any(|(own, other)| own != Some(0) && other != Some(0))
}

/// How many values a subscript goes round through, as `t % 2` does, if it does.
pub fn turns(subscript: &PwAff) -> Option<u64> {
    let function = subscript.single().filter(|function| function.linear().is_none())?;
    let everywhere = Set::universe(&subscript.domain_space());
    let count = everywhere.max_val(&function)?.checked_sub(everywhere.min_val(&function)?)? + 1;
    u64::try_from(count).ok().filter(|&count| count <= limits::TURNS as u64)
}

/// How many buffers take turns at an access, by the subscripts before its last.
pub fn buffers_in_turn(access: &Access) -> u64 {
    access.subscripts.iter().flat_map(|all| all.iter().rev().skip(1)).filter_map(turns).product()
}

pub fn stride(scop: &Scop, access: &Access, dim: usize) -> Stride {
    let slopes = slopes(access, dim);
    if slopes.iter().all(|&slope| slope == Some(0)) {
        return Stride::None;
    }
    // A buffer along a loop that is not its last is folded into registers.
    if matches!(scop.arrays[access.array].kind, ArrayKind::Buffer { .. }) && !slopes.contains(&None) {
        return Stride::Unit;
    }
    let [outer @ .., Some(last)] = &slopes[..] else { return Stride::Long };
    match last.unsigned_abs() {
        _ if outer.iter().any(|&slope| slope != Some(0)) => Stride::Long,
        step if step == access.cells => Stride::Unit,
        step if step <= tuning::SHORT_STRIDE_ELEMENTS => Stride::Short,
        _ => Stride::Long,
    }
}

/// The accesses to the program's own memory.
pub fn in_memory<'a>(scop: &'a Scop, stmt: &'a Stmt) -> impl Iterator<Item = &'a Access> {
    stmt.accesses().map(|(_, access)| access).filter(|access| scop.arrays[access.array].is_memory())
}

/// How many accesses to the program's memory move so.
pub fn count(scop: &Scop, stmt: &Stmt, dim: usize, wanted: Stride) -> usize {
    in_memory(scop, stmt).filter(|access| stride(scop, access, dim) == wanted).count()
}

pub fn written(stmt: &Stmt) -> impl Iterator<Item = &Access> {
    stmt.body.iter().filter(|node| node.is_write()).filter_map(Node::access)
}

/// Whether all that the statement writes stays in place along a coordinate.
pub fn is_sum(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    written(stmt).all(|access| stride(scop, access, dim) == Stride::None)
}

/// The sums that share a subscript with a coordinate of the results, as `q` does in `in[x + q]`.
pub fn window_dims(scop: &Scop, stmt: &Stmt) -> Vec<usize> {
    let (sums, placed): (Vec<usize>, Vec<usize>) = (0..stmt.depth()).partition(|&dim| is_sum(scop, stmt, dim));
    let slides = |&sum: &usize| {
        in_memory(scop, stmt).any(|access| placed.iter().any(|&dim| share_a_subscript(access, sum, dim)))
    };
    sums.into_iter().filter(slides).collect()
}

/// Whether lanes that lie far apart can move the cells of an access in blocks, which are transposed in
/// registers: it walks along a row of numbers, of which the loop's loads, or its stores, leave none out.
pub fn suits_blocks(scop: &Scop, stmt: &Stmt, node: &Node, along: usize) -> bool {
    let Some(access) = node.access() else { return false };
    let slopes = slopes(access, along);
    let [outer @ .., Some(step)] = &slopes[..] else { return false };
    let body = scop.stmts.iter().filter(|own| own.common_depth(stmt) >= stmt.depth()).flat_map(|own| &own.body);
    let alike = body.filter(|other| other.is_read() == node.is_read()).filter_map(Node::access);
    let last_constant = |other: &Access| other.subscripts.as_ref()?.last()?.single()?.constant();
    let fields: Vec<i64> = alike.filter(|other| other.array == access.array).filter_map(last_constant).collect();
    // A statement with fewer accesses than a step has cells does too little for the shuffles.
    let neighbours = stmt.accesses().filter(|(_, other)| other.array == access.array).count() as i64;
    let is_moved = |field: i64| fields.iter().any(|own| own.rem_euclid(*step) == field);
    TRANSPOSED_ELEMENT_BYTES.contains(&node.ty.bytes)
        && outer.iter().all(|&slope| slope == Some(0))
        && (1..=neighbours.min(WIDEST_TRANSPOSED_STEP)).contains(&step.abs())
        && (step.abs() == 1 || (0..step.abs()).all(is_moved))
}

/// Whether the statement makes good vector code along a coordinate, dependences apart.
pub fn suits_lanes(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    !stmt.has_inner_loop() && stmt.body.iter().all(|node| node_suits_lanes(scop, stmt, node, dim))
}

/// The same around the loop of a sum. Its results are stored only once, so they may lie a few elements apart.
pub fn suits_lanes_around_sum(scop: &Scop, stmt: &Stmt, dim: usize) -> bool {
    let is_spaced_result =
        |node: &Node| node.is_write() && is_number(node) && node.access().is_some_and(|own| is_spaced(own, dim));
    !stmt.has_inner_loop()
        && stmt.body.iter().all(|node| is_spaced_result(node) || node_suits_lanes(scop, stmt, node, dim))
}

/// Whether an access moves along a row, by so few elements that its lanes can be picked from whole vectors.
fn is_spaced(access: &Access, dim: usize) -> bool {
    let [outer @ .., Some(step)] = &slopes(access, dim)[..] else { return false };
    access.cells == 1 && (2..=WIDEST_SPACING).contains(step) && outer.iter().all(|&slope| slope == Some(0))
}

fn node_suits_lanes(scop: &Scop, stmt: &Stmt, node: &Node, dim: usize) -> bool {
    match &node.op {
        Op::Read(access) => is_number(node) && read_suits_lanes(scop, stmt, access, dim),
        Op::Write(access) if !scop.arrays[access.array].is_ordered() => true,
        Op::Write(access) => {
            let is_whole = access.subscripts.iter().flatten().all(|subscript| subscript.piece_count() == 1);
            stride(scop, access, dim) == Stride::Unit && is_number(node) && is_whole
        }
        Op::Compute(operation) => operation.vectorizable,
        Op::Formula(terms) => is_number(node) && terms.iter().all(|(_, function)| function.linear().is_some()),
        Op::Branch(labels) => labels.len() <= 2,
        _ => true,
    }
}

fn read_suits_lanes(scop: &Scop, stmt: &Stmt, access: &Access, dim: usize) -> bool {
    match stride(scop, access, dim) {
        Stride::None | Stride::Unit => true,
        // Without a sum around or inside, LLVM's vectorizer does as well.
        Stride::Short => is_spaced(access, dim) && (0..stmt.depth()).any(|sum| is_sum(scop, stmt, sum)),
        // A gather is the best that there is.
        Stride::Long => {
            scop.arrays[access.array].indexing().is_some() && slopes(access, dim)[1..].iter().all(|&own| own == Some(0))
        }
    }
}

/// Whether it reads through a table of indices what may overlap a write. LLVM cannot bound that, so it stays scalar.
pub fn needs_table_check(scop: &Scop, stmt: &Stmt) -> bool {
    let is_compared = |array: ArrayId| {
        scop.checks
            .iter()
            .any(|check| matches!(*check, Check::Apart(first, second) if first == array || second == array))
    };
    let moves = |access: &Access| stmt.depth() > 0 && slopes(access, stmt.depth() - 1)[0] != Some(0);
    stmt.accesses().any(|(_, own)| scop.arrays[own.array].indexing().is_some() && moves(own) && is_compared(own.array))
}

/// The slopes of the bounds of a domain that tie two or more of its coordinates together.
pub fn slanted_bounds(domain: &Set) -> Vec<Vec<i64>> {
    let bounds = domain.simple_hull().inequalities();
    let slopes = bounds.iter().filter_map(|bound| Some(bound.linear()?.dims));
    slopes.filter(|own| own.iter().filter(|&&slope| slope != 0).count() > 1).collect()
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
