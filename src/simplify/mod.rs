//! Takes scalars and temporaries out of the way of the scheduler. Each step keeps every value
//! that the region computes; only where it is kept in between changes.

mod dead;
mod escapes;
mod forward;
mod last_values;
mod merge;
mod rebase;
mod temporaries;
mod usual_sizes;
mod webs;

pub use usual_sizes::assume_usual_sizes;

use crate::model::{ArrayId, ArrayKind, Scop, small_context};
use crate::options::Granularity;

pub fn simplify(mut result: Scop) -> Scop {
    let scop = &mut result;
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
    result
}

/// The new code runs only where the check passes.
fn restrict_to_context(scop: &mut Scop) {
    scop.context = scop.valid_context().simple_hull().to_set().align_params(&scop.context.space());
    let known = small_context(&scop.context);
    for stmt in &mut scop.stmts {
        let domain = stmt.domain.intersect_params(&known).coalesce().detect_equalities().remove_redundancies();
        let affine = |function: &crate::isl::PwAff| {
            (function.piece_count() > 1)
                .then(|| function.affine_on(&domain))
                .flatten()
                .map_or(function.clone(), |only| only.to_pw())
        };
        stmt.body.iter_mut().for_each(|node| node.map_functions(&affine));
        stmt.domain = domain;
        stmt.prune(&[]);
    }
    scop.stmts.retain(|stmt| !stmt.domain.is_empty());
}

/// The scalars that only the region uses.
fn inner_scalars(scop: &Scop) -> Vec<ArrayId> {
    let is_inner = |&array: &ArrayId| matches!(scop.arrays[array].kind, ArrayKind::Scalar { escapes: false, .. });
    scop.array_ids().filter(is_inner).filter(|&array| !scop.accesses_to(array).is_empty()).collect()
}
