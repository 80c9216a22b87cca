//! Whether the buffers that a plan leaves unfolded are small enough.

use super::tuning;
use crate::decline::Objection;
use crate::isl::Aff;
use crate::model::{ArrayId, ArrayKind, Scop};

/// The buffers that take room, each with its dimensions that do.
fn unfolded_buffers(scop: &Scop) -> Vec<(ArrayId, Vec<usize>)> {
    let mut buffers = Vec::new();
    for array in scop.array_ids() {
        let ArrayKind::Buffer { folded } = &scop.arrays[array].kind else { continue };
        if folded.contains(&None) && !scop.accesses_to(array).is_empty() {
            buffers.push((array, (0..folded.len()).filter(|&dim| folded[dim].is_none()).collect()));
        }
    }
    buffers
}

/// A buffer with a cell for each iteration would cost as much as the nest.
pub fn weigh(scop: &Scop) -> Result<(), Objection> {
    match unfolded_buffers(scop).iter().any(|(_, dims)| dims.len() >= scop.depth()) {
        true => Err(Objection::LargeTemporary),
        false => Ok(()),
    }
}

/// For code without a heap.
pub fn fit_on_stack(scop: &Scop) -> Result<(), Objection> {
    let mut room = tuning::STACK_BUFFER_BYTES;
    for (buffer, dims) in unfolded_buffers(scop) {
        let bytes = constant_bytes(scop, buffer, &dims)
            .and_then(|bytes| bytes.checked_next_multiple_of(tuning::CACHE_LINE_BYTES));
        room = bytes.and_then(|bytes| room.checked_sub(bytes)).ok_or(Objection::NeedsHeap)?;
    }
    Ok(())
}

/// The most that some dimensions of a buffer take, if that is the same whatever the parameters.
fn constant_bytes(scop: &Scop, buffer: ArrayId, dims: &[usize]) -> Option<u64> {
    let each = scop.accesses_to(buffer).into_iter().map(|at| scop.relation(at).range());
    let cells = each.reduce(|all, more| all.union(&more))?;
    let mut bytes = scop.arrays[buffer].element.bytes;
    for &dim in dims {
        let subscript = Aff::var(&cells.space(), dim);
        let extent = cells.max_val(&subscript)?.checked_sub(cells.min_val(&subscript)?)?;
        bytes = bytes.checked_mul(extent.unsigned_abs() + 1)?;
    }
    Some(bytes)
}
