//! Gives the model's buffers their bounds, and all storage its home.

use super::Setting;
use super::guard::Interval;
use crate::decline::{Decline, Objection};
use crate::isl::Set;
use crate::limits;
use crate::loops::{Buffer, Expr, Home, Program};
use crate::model::{ArrayId, ArrayKind, Scop, Span, dimensions_in_memory};

pub fn allot(Setting { scop, target, .. }: Setting, known: &Set, program: &mut Program) -> Result<(), Decline> {
    program.buffers = scop.array_ids().filter_map(|array| buffer(scop, known, array)).collect();
    if target.heap {
        return Ok(());
    }
    program.home = Home::Stack;
    let has_temporaries = scop.arrays.iter().any(|array| array.temporary(&scop.invariants).is_some());
    match program.fixed_bytes(scop) {
        Some(bytes) if bytes <= limits::STACK_BYTES && !has_temporaries => Ok(()),
        _ => Err(Objection::NeedsHeap.into()),
    }
}

/// `None` for an array that takes no room of ours, or only a slot.
fn buffer(scop: &Scop, known: &Set, array: ArrayId) -> Option<Buffer> {
    let ArrayKind::Buffer { folded, period } = &scop.arrays[array].kind else { return None };
    let kept = dimensions_in_memory(folded, *period);
    if kept.is_empty() {
        return None;
    }
    let touched = scop.accesses_to(array).into_iter().map(|at| scop.relation(at).range());
    let cells = touched.reduce(|all, more| all.union(&more))?.coalesce();
    let spans: Vec<Span> = kept.iter().map(|&dim| Span { low: cells.dim_min(dim), high: cells.dim_max(dim) }).collect();
    let Interval { when, mut bounds } = Interval::of(scop, known, &spans);
    if let Some(period) = period {
        let place = kept.iter().position(|&dim| dim == period.dim).expect("a period takes room");
        bounds[place] = [Expr::int(0), Expr::int(period.count - 1)];
    }
    Some(Buffer { array, when, bounds })
}
