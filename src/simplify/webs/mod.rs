//! Finds a better home for a web: the scalars that are one variable of the source.
//!
//! An accumulator moves into the cell that it ends in ([`accumulators`]). Any other web becomes a
//! buffer with a cell for each iteration of the loops in which it is private ([`expansion`]).
//! Either move is made only if it overwrites no value that is still needed ([`interference`]).

mod accumulators;
mod expansion;
mod interference;

pub use accumulators::map_onto_arrays;
pub use expansion::{expand, new_buffer};

use super::inner_scalars;
use crate::deps::{self, Flow};
use crate::isl::MultiAff;
use crate::model::{Access, AccessRef, ArrayId, ArrayKind, NodeId, Scop, Stmt};

/// What makes two scalars members of one web.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ties {
    /// One is copied to the other, or both are given the same value.
    Copies,
    /// Also: one is computed from the other, which is a PHI, as in `next = sum + x`.
    CopiesAndUpdates,
}

/// The members of the web of `seed`, sorted. The scalars that are `apart` stay alone.
fn members_of(scop: &Scop, seed: ArrayId, ties: Ties, apart: &[ArrayId]) -> Vec<ArrayId> {
    let mut scalars = inner_scalars(scop);
    scalars.retain(|array| !apart.contains(array));
    let mut pairs: Vec<(ArrayId, ArrayId)> =
        scop.stmts.iter().flat_map(|stmt| tied_pairs(scop, stmt, &scalars, ties)).collect();

    let mut members = vec![seed];
    while let Some(next) = pairs.iter().position(|(one, other)| members.contains(one) != members.contains(other)) {
        let (target, source) = pairs.swap_remove(next);
        if !starts_several_variables(scop, source) {
            members.push(if members.contains(&target) { source } else { target });
        }
    }
    members.sort();
    members
}

/// Whether a scalar is copied to two others that one inner loop reads, as a bias is to a block of sums.
/// Those are live together, so a web of them all would never fit, and to find that out is dear.
fn starts_several_variables(scop: &Scop, source: ArrayId) -> bool {
    let reads = |scalar: ArrayId| deps::reads_and_writes(scop, scalar).0;
    let mut readers: Vec<(ArrayId, &Stmt)> = Vec::new();
    for read in reads(source) {
        let stmt = &scop.stmts[read.stmt];
        let copies =
            stmt.accesses().filter(|&(id, _)| stmt.body[id].is_write() && stmt.body[id].inputs[0] == read.node);
        for (_, copy) in copies.filter(|(_, copy)| !scop.arrays[copy.array].is_memory()) {
            let own = reads(copy.array).into_iter().map(|at| (copy.array, &scop.stmts[at.stmt]));
            readers.extend(own.filter(|(_, reader)| reader.depth() > stmt.depth()));
        }
    }
    readers.iter().any(|(copy, reader)| {
        readers.iter().any(|(other, beside)| copy != other && reader.common_depth(beside) == reader.depth())
    })
}

/// The pairs of `scalars` that one statement ties together.
fn tied_pairs(scop: &Scop, stmt: &Stmt, scalars: &[ArrayId], ties: Ties) -> Vec<(ArrayId, ArrayId)> {
    let accesses: Vec<(NodeId, &Access)> = stmt.accesses().filter(|(_, own)| scalars.contains(&own.array)).collect();
    let mut pairs = Vec::new();
    for &(write, target) in accesses.iter().filter(|&&(id, _)| stmt.body[id].is_write()) {
        let value = stmt.body[write].inputs[0];
        let operands = stmt.slice([write]);
        for &(id, other) in &accesses {
            let is_phi = matches!(scop.arrays[other.array].kind, ArrayKind::Scalar { phi: true, .. });
            let is_update =
                ties == Ties::CopiesAndUpdates && is_phi && stmt.body[id].is_read() && operands.contains(&id);
            if stmt.body[id].ty == stmt.body[write].ty && (super::value_of(stmt, id) == value || is_update) {
                pairs.push((target.array, other.array));
            }
        }
    }
    pairs
}

struct Web {
    accesses: Vec<AccessRef>,
    flows: Vec<Flow>,
    /// The members that are read before the region writes them.
    preset: Vec<ArrayId>,
}

impl Web {
    fn of(scop: &Scop, members: &[ArrayId]) -> Web {
        let mut web = Web { accesses: Vec::new(), flows: Vec::new(), preset: Vec::new() };
        for &member in members {
            let (reads, _) = deps::reads_and_writes(scop, member);
            let flows = deps::sources(scop, &reads);
            if !reads.iter().all(|&read| super::is_always_written(scop, &flows, read)) {
                web.preset.push(member);
            }
            web.accesses.extend(scop.accesses_to(member));
            web.flows.extend(flows);
        }
        web
    }

    /// How many loops hold all of it, and carry none of its values.
    fn private_depth(&self, scop: &Scop) -> usize {
        if !self.preset.is_empty() {
            return 0;
        }
        let first = &scop.stmts[self.accesses[0].stmt];
        let common = self.accesses.iter().map(|at| scop.stmts[at.stmt].common_depth(first)).min().unwrap_or(0);
        private_depth(scop, &self.flows, common)
    }

    /// The model with all of the web in one cell, whose subscripts use the first `depth` counters.
    fn moved(&self, scop: &Scop, cell: &Access, depth: usize) -> Scop {
        let mut moved = scop.clone();
        for at in &self.accesses {
            let outer_counters = MultiAff::prefix(&scop.stmts[at.stmt].domain.space(), &scop.space(depth));
            let mut access = cell.clone();
            for subscript in access.subscripts.iter_mut().flatten() {
                *subscript = subscript.pullback(&outer_counters);
            }
            *super::access_mut(&mut moved, *at) = access;
        }
        moved
    }
}

/// How many of the first `most` loops carry none of the flows.
pub fn private_depth(scop: &Scop, flows: &[Flow], most: usize) -> usize {
    (0..most).find(|&level| flows.iter().any(|flow| is_carried(scop, flow, level))).unwrap_or(most)
}

/// Whether a value passes to a later iteration of the loop at `level`.
fn is_carried(scop: &Scop, flow: &Flow, level: usize) -> bool {
    let from = &scop.stmts[flow.from.stmt].counters[level];
    let to = &scop.stmts[flow.to.stmt].counters[level];
    !flow.pairs.at_distance(from, to, Some(1), None).is_empty()
}
