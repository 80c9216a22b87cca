//! Whether the buffers that a plan leaves unfolded are small enough.

use super::cost::Sizes;
use super::{strides, tuning};
use crate::isl::Aff;
use crate::model::{AccessRef, ArrayId, ArrayKind, Scop};
use crate::target::Target;

/// The buffers that take room, each with its dimensions that do.
fn unfolded_buffers(scop: &Scop) -> Vec<(ArrayId, Vec<usize>)> {
    let mut buffers = Vec::new();
    for array in scop.array_ids() {
        let ArrayKind::Buffer { folded, period } = &scop.arrays[array].kind else { continue };
        if folded.contains(&None) && !scop.accesses_to(array).is_empty() {
            let grows = |&dim: &usize| folded[dim].is_none() && period.is_none_or(|period| period.dim != dim);
            buffers.push((array, (0..folded.len()).filter(grows).collect()));
        }
    }
    buffers
}

/// A buffer with a cell for each iteration would cost as much as the nest. Each comes with the number of
/// its first dimensions that must fold for it to be a row.
pub fn with_cell_for_each_iteration(scop: &Scop) -> Vec<(ArrayId, usize)> {
    let has_them = |(buffer, dims): &(ArrayId, Vec<usize>)| {
        dims.len() >= scop.depth()
            && dims.iter().filter(|&&dim| follows_a_loop(scop, *buffer, dim)).count() >= scop.depth()
    };
    let too_large = unfolded_buffers(scop).into_iter().filter(has_them);
    too_large.map(|(buffer, dims)| (buffer, (dims.len() - 1).max(1))).collect()
}

/// Whether a subscript goes on with a coordinate, where others stay or go round.
pub fn follows_a_loop(scop: &Scop, buffer: ArrayId, dim: usize) -> bool {
    let subscripts =
        scop.accesses_to(buffer).into_iter().filter_map(|at| scop.access(at).subscripts.as_ref()?.get(dim));
    subscripts.filter_map(|subscript| subscript.linear()).any(|linear| linear.dims.iter().any(|&slope| slope != 0))
}

/// The buffers that exceed the bound, each with the number of its first dimensions that must fold for it not to.
pub fn oversized(scop: &Scop, sizes: &Sizes, target: Target) -> Vec<(ArrayId, usize)> {
    let mut found = Vec::new();
    for (buffer, dims) in unfolded_buffers(scop) {
        let too_many =
            (0..dims.len()).take_while(|&first| !is_within_bound(scop, sizes, target, buffer, &dims[first..]));
        found.extend(too_many.last().map(|first| (buffer, dims[first] + 1)));
    }
    found
}

/// Whether some dimensions of a buffer stay within the bound when their loops are long and all others short.
fn is_within_bound(scop: &Scop, sizes: &Sizes, target: Target, buffer: ArrayId, dims: &[usize]) -> bool {
    let [long, short] = tuning::BUFFER_TEST_EXTENTS;
    let mut values = vec![short; sizes.count()];
    for at in scop.accesses_to(buffer) {
        for coordinate in 0..scop.stmts[at.stmt].depth() {
            let slopes = strides::slopes(scop.access(at), coordinate);
            if let Some(size) = sizes.size_of(at.stmt, coordinate)
                && dims.iter().any(|&dim| slopes.get(dim) != Some(&Some(0)))
            {
                values[size] = long;
            }
        }
    }
    let params = sizes.params(&values);
    let cells_of = |array: ArrayId, dims: &[usize]| {
        let each = scop.accesses_to(array).into_iter().map(|at| cells(scop, sizes, &params, at, dims));
        each.fold(0.0, f64::max)
    };
    let arrays = scop.array_ids().filter(|&array| scop.arrays[array].is_memory());
    let touched: f64 = arrays.map(|array| cells_of(array, &Vec::from_iter(0..scop.arrays[array].rank()))).sum();
    let in_caches = tuning::BUFFER_CACHES * target.l2_bytes as f64 / scop.arrays[buffer].element.bytes as f64;
    cells_of(buffer, dims) <= in_caches.max(tuning::BUFFER_CELLS_PER_CELL * touched)
}

/// The cells of the box that an access touches in some of its dimensions. An unknown cell counts as one.
fn cells(scop: &Scop, sizes: &Sizes, params: &[f64], at: AccessRef, dims: &[usize]) -> f64 {
    let mut spans = vec![1.0; scop.arrays[scop.access(at).array].rank()];
    for coordinate in 0..scop.stmts[at.stmt].depth() {
        let steps = (sizes.extent(at.stmt, coordinate, params) - 1.0).max(0.0);
        for (span, slope) in spans.iter_mut().zip(strides::slopes(scop.access(at), coordinate)) {
            *span += slope.unwrap_or(0).unsigned_abs() as f64 * steps;
        }
    }
    dims.iter().map(|&dim| spans[dim]).product()
}

/// All buffers that take room, each with its rank.
pub fn in_memory(scop: &Scop) -> Vec<(ArrayId, usize)> {
    unfolded_buffers(scop).into_iter().map(|(buffer, _)| (buffer, scop.arrays[buffer].rank())).collect()
}

/// For code without a heap.
pub fn fit_on_stack(scop: &Scop) -> bool {
    let mut total: u64 = 0;
    for (buffer, dims) in unfolded_buffers(scop) {
        match constant_bytes(scop, buffer, &dims) {
            Some(bytes @ ..=tuning::STACK_BUFFER_BYTES) => total += bytes.next_multiple_of(tuning::CACHE_LINE_BYTES),
            _ => return false,
        }
    }
    total <= tuning::STACK_BUFFER_BYTES
}

/// The most that some dimensions of a buffer take, if that is the same whatever the parameters.
fn constant_bytes(scop: &Scop, buffer: ArrayId, dims: &[usize]) -> Option<u64> {
    let each = scop.accesses_to(buffer).into_iter().map(|at| scop.relation(at).range());
    let cells = each.reduce(|all, more| all.union(&more))?;
    let mut bytes = scop.arrays[buffer].element.bytes;
    if let ArrayKind::Buffer { period: Some(period), .. } = scop.arrays[buffer].kind {
        bytes *= period.count.unsigned_abs();
    }
    for &dim in dims {
        let subscript = Aff::var(&cells.space(), dim);
        let extent = cells.max_val(&subscript)?.checked_sub(cells.min_val(&subscript)?)?;
        bytes = bytes.checked_mul(extent.unsigned_abs().saturating_add(1))?;
    }
    Some(bytes)
}
