//! Gives each iteration its own copy of a row that a nest uses as scratch space. What the row
//! held last is copied back.

use super::escapes::copy_statement;
use super::webs::{new_buffer, private_depth};
use super::{access_mut, is_always_written};
use crate::deps;
use crate::isl::{Aff, Dim, MultiAff, PwAff, Set};
use crate::model::{Access, AccessRef, ArrayId, Scop, Stmt};

pub fn expand_rows(scop: &mut Scop) {
    for array in scop.array_ids() {
        if let Some(depth) = scratch_depth(scop, array) {
            expand_row(scop, array, depth);
        }
    }
}

/// How many loops reuse all of the array, if heavy work or a chain inside them would gain from their freedom.
fn scratch_depth(scop: &Scop, array: ArrayId) -> Option<usize> {
    if !is_plain_row(scop, array) {
        return None;
    }
    let (reads, writes) = deps::reads_and_writes(scop, array);
    let depth = reusing_loops(scop, *writes.first()?);
    let is_heavy = writes.iter().any(|at| scop.stmts[at.stmt].depth() >= depth + 2);
    let is_inside = |stmt: &&Stmt| stmt.depth() == depth + 1 && stmt.common_depth(&scop.stmts[writes[0].stmt]) >= depth;
    if depth == 0 || !(is_heavy || scop.stmts.iter().filter(is_inside).any(|stmt| is_recurrence(stmt, depth))) {
        return None;
    }
    let flows = deps::sources(scop, &reads);
    if !reads.iter().all(|&read| is_always_written(scop, &flows, read)) {
        return None;
    }
    (private_depth(scop, &flows, depth) == depth).then_some(depth)
}

/// Whether it reads an array at one place along a loop, and writes it at another, as a line solver does.
fn is_recurrence(stmt: &Stmt, dim: usize) -> bool {
    let moves = |access: &Access| access.subscripts.iter().flatten().any(|own| own.involves_dims(Dim::In, dim, 1));
    let mut writes = stmt.accesses().filter(|&(id, access)| stmt.body[id].is_write() && moves(access));
    writes.any(|(_, write)| {
        let mut reads = stmt.accesses().filter(|&(id, read)| stmt.body[id].is_read() && read.array == write.array);
        reads.any(|(_, read)| moves(read) && !read.has_cells_of(write))
    })
}

/// Whether an array is a row of the program's, and each access is to one known, whole cell.
fn is_plain_row(scop: &Scop, id: ArrayId) -> bool {
    let array = &scop.arrays[id];
    let is_plain = |at: AccessRef| scop.access(at).is_exact() && scop.node(at).ty == array.element;
    array.is_memory()
        && array.rank() == 1
        && !scop.rests_on_a_promise(id)
        && scop.accesses_to(id).into_iter().all(is_plain)
}

/// How many outer loops hold all accesses to the array of `write`, and move none of its subscripts.
fn reusing_loops(scop: &Scop, write: AccessRef) -> usize {
    let accesses = scop.accesses_to(scop.access(write).array);
    let writer = &scop.stmts[write.stmt];
    let common = accesses.iter().map(|at| scop.stmts[at.stmt].common_depth(writer)).min().unwrap_or(0);
    let subscripts: Vec<&PwAff> = accesses.iter().flat_map(|&at| scop.access(at).subscripts.iter().flatten()).collect();
    let moves_one = |dim: usize| subscripts.iter().any(|subscript| subscript.involves_dims(Dim::In, dim, 1));
    (0..common).find(|&dim| moves_one(dim)).unwrap_or(common)
}

fn expand_row(scop: &mut Scop, array: ArrayId, depth: usize) {
    let (_, writes) = deps::reads_and_writes(scop, array);
    let last_written = last_writers(scop, &writes, depth);
    let original = scop.access(writes[0]).clone();
    let buffer = new_buffer(scop, array, depth + 1);
    for at in scop.accesses_to(array) {
        let counters: Vec<PwAff> = outer_counters(scop, at, depth).functions().iter().map(Aff::to_pw).collect();
        let access = access_mut(scop, at);
        access.array = buffer;
        access.subscripts = access.subscripts.take().map(|own| [counters, own].concat());
    }
    copy_back(scop, writes[0], original, last_written);
}

fn outer_counters(scop: &Scop, at: AccessRef, depth: usize) -> MultiAff {
    MultiAff::prefix(&scop.stmts[at.stmt].domain.space(), &scop.space(depth))
}

/// `{ [iteration, cell] }`: the last iteration of the first `depth` loops that writes each cell.
fn last_writers(scop: &Scop, writes: &[AccessRef], depth: usize) -> Set {
    // { cell -> iteration that writes it }
    let writers = writes.iter().map(|&at| scop.relation(at).reverse().then(&outer_counters(scop, at, depth).to_map()));
    let writers = writers.reduce(|all, more| all.union(&more)).expect("the row is written");
    writers.coalesce().lexmax().reverse().wrap().flatten().coalesce()
}

/// Ends the body of the reusing loops with a loop that copies the `last_written` cells from the
/// buffer to the row. `write` goes to the buffer now, and was `original`.
fn copy_back(scop: &mut Scop, write: AccessRef, original: Access, last_written: Set) {
    let depth = last_written.rank() - 1;
    let coordinates: Vec<PwAff> = (0..=depth).map(|dim| Aff::var(&last_written.space(), dim).to_pw()).collect();
    let from = Access { subscripts: Some(coordinates.clone()), ..scop.access(write).clone() };
    let to = Access { subscripts: Some(coordinates[depth..].to_vec()), ..original };
    let writer = &scop.stmts[write.stmt];
    let last_in_body =
        scop.stmts.iter().rposition(|stmt| stmt.common_depth(writer) >= depth).expect("the writer is in the loop");
    let positions = [&writer.positions[..depth], &[scop.stmts[last_in_body].positions[depth] + 1, 0]].concat();
    scop.stmts.insert(last_in_body + 1, copy_statement(scop, write, last_written, positions, [from, to]));
}
