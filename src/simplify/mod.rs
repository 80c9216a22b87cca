//! Takes scalars and temporaries out of the way of the scheduler. Each step keeps every value
//! that the region computes; only where it is kept in between changes.

mod copied_back;
mod dead;
mod escapes;
mod fields;
mod forward;
mod last_values;
mod merge;
mod rebase;
mod temporaries;
#[cfg(test)]
mod tests;
mod totals;
mod usual_sizes;
mod webs;

pub use usual_sizes::assume_usual_sizes;

use crate::deps::{self, Flow};
use crate::isl::{PwAff, Set};
use crate::model::{Access, AccessRef, ArrayId, ArrayKind, NodeId, Scop, Stmt, small_context};
use crate::options::Granularity;

pub fn simplify(mut scop: Scop) -> Scop {
    deps::remembering_answers(|| run_steps(&mut scop));
    scop
}

fn run_steps(scop: &mut Scop) {
    restrict_to_context(scop);
    merge::merge_blocks(scop);
    escapes::copy_out(scop);
    dead::drop_unused_scalars(scop);
    let apart = last_values::separate(scop);
    scop.split_statements(Granularity::IndependentStores);
    forward::forward(scop);
    let targets = webs::map_onto_arrays(scop, &apart);
    dead::drop_dead_writes(scop, &targets);
    scop.split_statements(Granularity::IndependentStores);
    temporaries::expand_rows(scop);
    webs::expand(scop, &apart);
    rebase::rebase(scop);
    fields::separate(scop);
    totals::set_apart(scop);
}

/// The new code runs only where the check passes.
fn restrict_to_context(scop: &mut Scop) {
    scop.context = scop.valid_context().simple_hull().to_set().align_params(&scop.context.space());
    let known = small_context(&scop.context);
    for stmt in &mut scop.stmts {
        let domain = stmt.domain.intersect_params(&known).coalesce().detect_equalities().remove_redundancies();
        for node in &mut stmt.body {
            node.map_functions(&|function| in_one_piece(function, &domain));
        }
        stmt.domain = domain;
        stmt.prune(&[]);
    }
    scop.stmts.retain(|stmt| !stmt.domain.is_empty());
}

/// The piece of a function that is right on all of `domain`, or else the function as it is.
fn in_one_piece(function: &PwAff, domain: &Set) -> PwAff {
    if function.piece_count() > 1
        && let Some(piece) = function.affine_on(domain)
    {
        return piece.to_pw();
    }
    function.clone()
}

/// The scalars that only the region uses.
fn inner_scalars(scop: &Scop) -> Vec<ArrayId> {
    let is_inner = |&array: &ArrayId| matches!(scop.arrays[array].kind, ArrayKind::Scalar { escapes: false, .. });
    scop.array_ids().filter(is_inner).filter(|&array| !scop.accesses_to(array).is_empty()).collect()
}

/// Whether the `flows` bring a value to every instance of `read`, so that none sees one from before the region.
fn is_always_written(scop: &Scop, flows: &[Flow], read: AccessRef) -> bool {
    scop.stmts[read.stmt].domain.is_subset(&deps::reached(scop, flows, read))
}

/// The node whose value is in the cell of an access, once that has run.
fn value_of(stmt: &Stmt, access: NodeId) -> NodeId {
    if stmt.body[access].is_write() { stmt.body[access].inputs[0] } else { access }
}

fn access_mut(scop: &mut Scop, at: AccessRef) -> &mut Access {
    scop.stmts[at.stmt].body[at.node].access_mut().expect("the reference is to an access")
}
