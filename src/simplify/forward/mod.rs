//! Replaces the read of a scalar by what it is known to equal: a cell of an array that still
//! holds the value ([`reload`]), or a small expression that can be computed again ([`recompute`]).

mod recompute;
mod reload;

use super::{dead, inner_scalars, is_always_written};
use crate::deps::{self, Flow};
use crate::isl::Map;
use crate::limits;
use crate::model::{AccessRef, ArrayId, Scop};

pub fn forward(scop: &mut Scop) {
    for _ in 0..limits::FORWARDING_ROUNDS {
        let mut has_changed = false;
        for scalar in inner_scalars(scop) {
            has_changed |= forward_scalar(scop, scalar);
        }
        if !has_changed {
            break;
        }
        dead::drop_unused_scalars(scop);
    }
}

/// Returns whether a read has been replaced.
fn forward_scalar(scop: &mut Scop, scalar: ArrayId) -> bool {
    let (reads, _) = deps::reads_and_writes(scop, scalar);
    let flows = deps::sources(scop, &reads);
    let mut has_changed = false;
    // Backwards, since a copied expression renumbers the nodes after it.
    for &read in reads.iter().rev() {
        if !is_always_written(scop, &flows, read) {
            continue;
        }
        let own: Vec<&Flow> = flows.iter().filter(|flow| flow.to == read).collect();
        if reload::from_array(scop, read, &own) {
            has_changed = true;
        } else if recompute::at_read(scop, read, &own) {
            has_changed = true;
            let are_flows_stale = flows.iter().any(|flow| flow.from.stmt == read.stmt);
            if are_flows_stale {
                break;
            }
        }
    }
    has_changed
}

/// Whether nothing writes the cell of `since` before `read` runs. `back` leads from the
/// instances of `read` to those of `since`.
fn is_intact(scop: &Scop, since: AccessRef, read: AccessRef, back: &Map) -> bool {
    let array = scop.access(since).array;
    if !deps::has_exact_flow(scop, array) {
        return false;
    }
    let cell = scop.relation(since);
    let (_, writes) = deps::reads_and_writes(scop, array);
    writes.into_iter().all(|write| {
        let same_cell = cell.then(&scop.relation(write).reverse());
        // { instance of read -> instance of write, after since }
        let after = back.then(&deps::in_order(scop, since, write, &same_cell));
        after.is_empty() || deps::in_order_by_level(scop, write, read, &after.reverse()).is_empty()
    })
}
