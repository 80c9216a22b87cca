//! Gives each iteration its own copy of a row that a nest uses as scratch space. What the row
//! held last is copied back.

use super::escapes::copy_statement;
use super::webs::{new_buffer, private_depth};
use crate::deps;
use crate::isl::{Aff, Dim, Map, MultiAff, PwAff};
use crate::model::{Access, AccessRef, ArrayId, Scop};

pub fn expand_rows(scop: &mut Scop) {
    for array in scop.array_ids() {
        if let Some(depth) = scratch_depth(scop, array) {
            expand_row(scop, array, depth);
        }
    }
}

/// How many loops reuse all of the array, if heavy work inside them would gain from their freedom.
fn scratch_depth(scop: &Scop, array: ArrayId) -> Option<usize> {
    let (accesses, (reads, writes)) = (scop.accesses_to(array), deps::reads_and_writes(scop, array));
    let first = &scop.stmts[writes.first()?.stmt];
    let common = accesses.iter().map(|at| scop.stmts[at.stmt].common_depth(first)).min()?;
    let varies = |dim| {
        accesses
            .iter()
            .flat_map(|&at| scop.access(at).subscripts.iter().flatten())
            .any(|subscript| subscript.involves_dims(Dim::In, dim, 1))
    };
    let reused = (0..common).find(|&dim| varies(dim)).unwrap_or(common);
    let is_heavy = writes.iter().any(|at| scop.stmts[at.stmt].depth() >= reused + 2);
    let is_plain =
        accesses.iter().all(|&at| scop.access(at).is_exact() && scop.node(at).ty == scop.arrays[array].element);
    (reused > 0 && is_heavy && is_plain && scop.arrays[array].is_memory() && scop.arrays[array].rank() == 1)
        .then_some(())?;
    let flows = deps::sources(scop, &reads);
    let is_written_first =
        reads.iter().all(|&read| scop.stmts[read.stmt].domain.is_subset(&deps::reached(scop, &flows, read)));
    (is_written_first && private_depth(scop, &flows, reused) == reused).then_some(reused)
}

fn expand_row(scop: &mut Scop, array: ArrayId, depth: usize) {
    let (accesses, writes) = (scop.accesses_to(array), deps::reads_and_writes(scop, array).1);
    let outer = |scop: &Scop, at: AccessRef| MultiAff::prefix(&scop.stmts[at.stmt].domain.space(), &scop.space(depth));
    // { cell -> iteration that writes it }
    let writers = writes
        .iter()
        .map(|&at| scop.relation(at).reverse().then(&outer(scop, at).to_map()))
        .reduce(|all: Map, more| all.union(&more));
    let last = writers.expect("the array is written").coalesce().lexmax().reverse().wrap().flatten().coalesce();
    let (buffer, original) = (new_buffer(scop, array, depth + 1), scop.access(writes[0]).clone());
    for &at in &accesses {
        let counters: Vec<PwAff> = outer(scop, at).functions().iter().map(Aff::to_pw).collect();
        let access = scop.stmts[at.stmt].body[at.node].access_mut().expect("it is an access");
        access.array = buffer;
        access.subscripts = access.subscripts.take().map(|own| [counters, own].concat());
    }
    let coordinates: Vec<PwAff> = (0..=depth).map(|dim| Aff::var(&last.space(), dim).to_pw()).collect();
    let from = Access { array: buffer, subscripts: Some(coordinates.clone()), ..original.clone() };
    let to = Access { subscripts: Some(coordinates[depth..].to_vec()), ..original };
    let inside = &scop.stmts[writes[0].stmt];
    let after =
        scop.stmts.iter().rposition(|stmt| stmt.common_depth(inside) >= depth).expect("the writer is in the loop");
    let positions = [&inside.positions[..depth], &[scop.stmts[after].positions[depth] + 1, 0]].concat();
    scop.stmts.insert(after + 1, copy_statement(scop, writes[0], last, positions, [from, to]));
}
