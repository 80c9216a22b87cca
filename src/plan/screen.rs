//! Tells from the model as extracted that a region will not gain, where simplifying it would be slow.

use super::strides::{self, Stride};
use super::tuning;
use crate::decline::{Decline, Objection, Obstacle};
use crate::deps;
use crate::isl::{Aff, Set};
use crate::llvm::TypeKind;
use crate::model::{Access, AccessRef, ArrayId, Node, Opcode, Scop, Stmt, StmtId};
use std::collections::BTreeSet;

pub fn screen(scop: &Scop) -> Result<(), Decline> {
    if errs_unless_tiny(scop) {
        return Err(Obstacle::CheckNeverPasses.into());
    }
    if scop.asks_for_lanes() {
        return Ok(());
    }
    let is_for_llvm = is_checksum(scop) && !multiplies_narrow_integers(scop);
    if is_for_llvm || only_streams(scop) || is_tiled_by_hand(scop) || sums_dependent_rows_of_records(scop) {
        return Err(Objection::InGoodOrder.into());
    }
    if is_mostly_cases(scop) {
        return Err(Objection::MostlyCases.into());
    }
    Ok(())
}

/// Whether a call or a failure is reached at all but tiny sizes, as under `if (k == 5)`.
fn errs_unless_tiny(scop: &Scop) -> bool {
    let is_tiny = |stmt: &Stmt, params: &Set| {
        let reaches = |counter: &Aff| counter.plus(-tuning::TINY_LOOP_ITERATIONS).nonneg_set();
        let runs = stmt.domain.intersect_params(params);
        stmt.counters.iter().all(|counter| runs.is_disjoint(&reaches(counter)))
    };
    let are_all_tiny = |params: &Set| scop.stmts.iter().all(|stmt| is_tiny(stmt, params));
    !scop.invalid.is_empty() && are_all_tiny(&scop.valid_context()) && !are_all_tiny(&scop.context)
}

/// Whether the innermost loops work on vectors of several lines each. No order uses those lines better, and the
/// registers of one vector are chains enough.
fn is_tiled_by_hand(scop: &Scop) -> bool {
    let is_wide = |node: &Node| matches!(node.ty.kind, TypeKind::Vector(_)) && node.ty.bytes > tuning::CACHE_LINE_BYTES;
    let mut deepest = scop.stmts.iter().filter(|stmt| stmt.depth() == scop.depth());
    deepest.all(|stmt| stmt.body.iter().any(is_wide))
}

/// Whether it is two deep, and each row of a matrix of records, such as complex numbers, goes into sums that
/// a later row reads. The sums of the fields hide one another's latency, and such rows suit no lanes.
fn sums_dependent_rows_of_records(scop: &Scop) -> bool {
    let is_written = |array: ArrayId| !deps::reads_and_writes(scop, array).1.is_empty();
    let is_matrix = |read: &Access| !is_written(read.array) && strides::stride(scop, read, 0) != Stride::None;
    let is_such_a_sum = |stmt: &Stmt| {
        stmt.body.iter().filter_map(Node::operation).all(|operation| !operation.slow)
            && strides::written(stmt).all(|write| !scop.arrays[write.array].is_memory())
            && strides::count(scop, stmt, 1, Stride::Short) > 0
            && strides::in_memory(scop, stmt).any(is_matrix)
    };
    let walks_earlier_results = |stmt: StmtId| {
        let mut reads = scop.stmts[stmt]
            .accesses()
            .filter(|(_, read)| scop.arrays[read.array].is_memory() && strides::stride(scop, read, 1) != Stride::None);
        reads.any(|(node, _)| follows_a_write(scop, AccessRef { stmt, node }))
    };
    let inner: Vec<StmtId> = scop.stmt_ids().filter(|&stmt| scop.stmts[stmt].depth() == 2).collect();
    scop.depth() == 2
        && inner.iter().flat_map(|&stmt| strides::written(&scop.stmts[stmt])).count() > 1
        && inner.iter().all(|&stmt| is_such_a_sum(&scop.stmts[stmt]))
        && inner.into_iter().all(walks_earlier_results)
}

/// Whether a read may be of a cell that the region has written by then.
fn follows_a_write(scop: &Scop, read: AccessRef) -> bool {
    let (_, writes) = deps::reads_and_writes(scop, scop.access(read).array);
    writes.into_iter().any(|write| {
        let pairs = scop.relation(write).then(&scop.relation(read).reverse());
        !deps::in_order(scop, write, read, &pairs).is_empty()
    })
}

/// Whether it only sums up integers that it reads in order.
fn is_checksum(scop: &Scop) -> bool {
    scop.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory()).all(|(at, access)| {
        let node = scop.node(at);
        node.is_read() && matches!(node.ty.kind, TypeKind::Int(_)) && is_in_order(&scop.stmts[at.stmt], access)
    })
}

/// Whether a statement has a product, and reads bytes or 16-bit numbers from two arrays.
fn multiplies_narrow_integers(scop: &Scop) -> bool {
    scop.stmts.iter().any(|stmt| {
        let narrow =
            stmt.accesses().filter(|&(id, own)| stmt.body[id].ty.bytes < 4 && scop.arrays[own.array].is_memory());
        let arrays: BTreeSet<ArrayId> = narrow.map(|(_, access)| access.array).collect();
        arrays.len() > 1 && stmt.body.iter().filter_map(Node::operation).any(|own| own.opcode == Opcode::Mul)
    })
}

/// Whether no loop moves a later subscript than the innermost loop does.
fn is_in_order(stmt: &Stmt, access: &Access) -> bool {
    let last_moved = |dim| strides::slopes(access, dim).iter().rposition(|&slope| slope != Some(0));
    (0..stmt.depth()).all(|dim| last_moved(dim) <= last_moved(stmt.depth() - 1))
}

/// Whether the heaviest work of each nest writes each cell once, in vector code that LLVM finds too, and
/// no two nests could share a pass. No proposer has a gain for that, however long the bodies are.
fn only_streams(scop: &Scop) -> bool {
    let nests = scop.stmts.chunk_by(|first, second| first.common_depth(second) > 0);
    let heaviest: Vec<Vec<&Stmt>> = nests.map(deepest_of).collect();
    if !heaviest.iter().all(|nest| nest.iter().all(|stmt| is_stream(scop, stmt, nest))) {
        return false;
    }
    let all = heaviest.concat();
    all.iter().enumerate().all(|(index, first)| all[index + 1..].iter().all(|second| !might_fuse(scop, first, second)))
}

/// A single loop is never a reason for new code.
fn deepest_of(nest: &[Stmt]) -> Vec<&Stmt> {
    let depth = nest.iter().map(Stmt::loop_count).max().unwrap_or(0);
    nest.iter().filter(|stmt| depth >= 2 && stmt.loop_count() == depth).collect()
}

fn is_stream(scop: &Scop, stmt: &Stmt, nest: &[&Stmt]) -> bool {
    let has_cases = |access: &Access| access.subscripts.iter().flatten().any(|subscript| subscript.piece_count() > 1);
    let is_for_llvm = strides::suits_lanes(scop, stmt, stmt.depth() - 1) && !strides::needs_table_check(scop, stmt);
    if !is_for_llvm || stmt.spared_divisions > 0 || stmt.accesses().any(|(_, access)| has_cases(access)) {
        return false;
    }
    strides::written(stmt).all(|write| {
        let others = nest.iter().flat_map(|other| other.accesses().map(|(_, access)| access));
        has_a_subscript_for_each_loop(stmt, write)
            && others.filter(|access| access.array == write.array).all(|access| access.has_cells_of(write))
    })
}

fn has_a_subscript_for_each_loop(stmt: &Stmt, access: &Access) -> bool {
    let last_moved = |dim| strides::slopes(access, dim).iter().rposition(|&slope| slope != Some(0));
    let mut moved: Vec<usize> = (0..stmt.depth()).filter_map(last_moved).collect();
    moved.sort_unstable();
    moved.dedup();
    moved.len() == stmt.depth()
}

/// Whether they are in different innermost loops, sweep one matrix, and are small enough for one loop.
fn might_fuse(scop: &Scop, first: &Stmt, second: &Stmt) -> bool {
    let is_shared = |access: &Access| second.accesses().any(|(_, other)| other.array == access.array);
    first.common_depth(second) < first.depth()
        && first.body.len() + second.body.len() <= tuning::LARGEST_FUSED_NODES
        && strides::in_memory(scop, first).any(|access| scop.arrays[access.array].rank() > 1 && is_shared(access))
}

/// Such code does its work outside the inner loops, and each case multiplies the pieces of its dataflow.
fn is_mostly_cases(scop: &Scop) -> bool {
    let nests = scop.stmts.chunk_by(|first, second| first.common_depth(second) > 0);
    let large: Vec<&[Stmt]> = nests.filter(|nest| nest.len() > tuning::MOST_CASES).collect();
    if scop.depth() != 2 || large.is_empty() {
        return false;
    }
    let valid = scop.valid_context();
    large.iter().any(|nest| has_many_cases(nest, &valid))
}

fn has_many_cases(nest: &[Stmt], valid: &Set) -> bool {
    let mut cases: Vec<Set> = Vec::new();
    for stmt in nest.iter().filter(|stmt| stmt.depth() == 1) {
        let case = stmt.domain.params().intersect_params(valid);
        if !cases.iter().any(|known| known.is_equal(&case)) {
            cases.push(case);
        }
        if cases.len() > tuning::MOST_CASES {
            return true;
        }
    }
    false
}
