//! The sizes of a nest: the extents of its loops that can be chosen freely, and the values of the
//! parameters that give them. Other parameters are large if they only limit loops, and else zero.

use super::trips::{self, Range};
use crate::isl::{Aff, Dim, Linear, Set};
use crate::model::{Scop, Stmt, StmtId, small_context};
use crate::plan::strides;
use std::cmp::Reverse;

/// For a parameter that only limits loops which have other bounds as well.
const NO_LIMIT: f64 = (1 << 22) as f64;

/// The extent of a coordinate between two of its bounds: `(factors * params + constant) / divisor`.
struct Extent {
    factors: Vec<f64>,
    constant: f64,
    divisor: f64,
}

struct Size {
    extent: Extent,
    /// The parameter that is solved for.
    param: usize,
}

struct Coordinate {
    range: Range,
    /// The size that it grows with, if any.
    size: Option<usize>,
}

pub struct Sizes {
    sizes: Vec<Size>,
    /// By statement.
    coordinates: Vec<Vec<Coordinate>>,
    /// By parameter: whether a greater value makes any loop shorter, or is not allowed.
    shortens: Vec<bool>,
}

impl Extent {
    fn between(lower: &Linear, upper: &Linear) -> Extent {
        let (up, down) = (lower.dims[0] as f64, -(upper.dims[0] as f64));
        let combined = |low: i64, high: i64| low as f64 * down + high as f64 * up;
        let factors = lower.params.iter().zip(&upper.params).map(|(&low, &high)| combined(low, high)).collect();
        Extent { factors, constant: combined(lower.constant, upper.constant) + up * down, divisor: up * down }
    }

    /// Those that it grows with. If nothing else can make it positive, a parameter is negative and counts by its size.
    fn growing_params(&self) -> impl Iterator<Item = usize> {
        let must_be_negative = self.constant <= 0.0 && self.factors.iter().all(|&factor| factor <= 0.0);
        let sign = if must_be_negative { -1.0 } else { 1.0 };
        (0..self.factors.len()).filter(move |&param| sign * self.factors[param] > 0.0)
    }
}

/// By parameter: whether the context keeps it below others, as it does the padding of a window.
fn capped_params(scop: &Scop) -> Vec<bool> {
    let bounds = small_context(&scop.context).simple_hull().inequalities();
    let bounds: Vec<Linear> = bounds.iter().filter_map(Aff::linear).collect();
    let are_opposite = |one: &Linear, other: &Linear| {
        one.constant == -other.constant && one.params.iter().zip(&other.params).all(|(own, other)| *own == -other)
    };
    let is_an_equation = |bound: &Linear| bounds.iter().any(|other| are_opposite(bound, other));
    let is_capped = |param: usize| bounds.iter().any(|bound| bound.params[param] < 0 && !is_an_equation(bound));
    (0..scop.context.dim(Dim::Param)).map(is_capped).collect()
}

/// Whether the innermost loop of the source runs along a window of one dimension, and its sum may be reordered.
fn is_vectorized_by_llvm(stmt: &Stmt, window: &[usize]) -> bool {
    let (&[window], Some(innermost)) = (window, stmt.counters.last()) else { return false };
    (0..stmt.depth()).all(|dim| innermost.involves_dims(Dim::In, dim, 1) == (dim == window))
        && !stmt.reductions().is_empty()
}

impl Sizes {
    pub fn of(scop: &Scop) -> Sizes {
        let mut found = Sizes {
            sizes: Vec::new(),
            coordinates: scop.stmts.iter().map(|_| Vec::new()).collect(),
            shortens: capped_params(scop),
        };
        let mut deepest_first: Vec<StmtId> = scop.stmt_ids().collect();
        deepest_first.sort_by_key(|&stmt| Reverse(scop.stmts[stmt].depth()));
        for stmt in deepest_first {
            let hull = trips::hull(&scop.stmts[stmt].domain);
            found.coordinates[stmt.0] = (0..hull.rank()).map(|dim| found.coordinate(&hull, dim)).collect();
        }
        found
    }

    /// Its simplest extent is a new size if that has a parameter left to solve for.
    fn coordinate(&mut self, hull: &Set, dim: usize) -> Coordinate {
        let range = Range::of_last(&hull.with_rank(dim + 1).project_out(Dim::Out, 0, dim).remove_divs());
        let mut extents = Vec::new();
        for lower in &range.lower {
            extents.extend(range.upper.iter().map(|upper| Extent::between(lower, upper)));
        }
        for extent in &extents {
            self.shortens.iter_mut().zip(&extent.factors).for_each(|(shortens, &factor)| *shortens |= factor < 0.0);
        }
        extents.retain(|extent| extent.growing_params().next().is_some());
        let simplest =
            extents.into_iter().min_by_key(|extent| extent.factors.iter().filter(|&&own| own != 0.0).count());
        Coordinate { range, size: simplest.and_then(|extent| self.size_for(extent)) }
    }

    fn size_for(&mut self, extent: Extent) -> Option<usize> {
        let size_of = |param: usize| self.sizes.iter().position(|size| size.param == param);
        let Some(param) = extent.growing_params().find(|&param| size_of(param).is_none()) else {
            // A later size has been solved with the earlier ones in its extent, such as a window in an image's.
            return extent.growing_params().filter_map(size_of).max();
        };
        self.sizes.push(Size { extent, param });
        Some(self.sizes.len() - 1)
    }

    /// The sizes of windows, which are short as a rule. One of a single dimension is often long, and counts
    /// only if LLVM vectorizes it: that serves the long ones well, and the gain is in the short.
    pub fn of_windows(&self, scop: &Scop) -> Vec<usize> {
        let of_window = |stmt: StmtId| {
            let window = Some(strides::window_dims(scop, &scop.stmts[stmt]))
                .filter(|dims| dims.len() > 1 || is_vectorized_by_llvm(&scop.stmts[stmt], dims));
            let (inside, others): (Vec<usize>, Vec<usize>) =
                (0..scop.stmts[stmt].depth()).partition(|dim| window.iter().flatten().any(|own| own == dim));
            // The image bounds a padded window too.
            let is_its_own = |size: &usize| others.iter().all(|&dim| self.size_of(stmt, dim) != Some(*size));
            inside.iter().filter_map(|&dim| self.size_of(stmt, dim)).filter(is_its_own).collect::<Vec<usize>>()
        };
        scop.stmt_ids().flat_map(of_window).collect()
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The size that a coordinate grows with; `None` if its extent is constant.
    pub fn size_of(&self, stmt: StmtId, dim: usize) -> Option<usize> {
        self.coordinates[stmt.0][dim].size
    }

    /// The parameters at which each size has its value.
    pub fn params(&self, values: &[f64]) -> Vec<f64> {
        let mut params: Vec<f64> =
            self.shortens.iter().map(|&shortens| if shortens { 0.0 } else { NO_LIMIT }).collect();
        self.sizes.iter().zip(values).for_each(|(size, &value)| params[size.param] = value);
        // An extent may hold the parameter of a later size, so once is not enough.
        for _ in 0..2 {
            for (Size { extent, param }, value) in self.sizes.iter().zip(values) {
                let now: f64 = extent.factors.iter().zip(&params).map(|(factor, param)| factor * param).sum();
                let missing = value * extent.divisor - now - extent.constant;
                params[*param] += (missing / extent.factors[*param]).ceil();
            }
        }
        params
    }

    /// How many values a coordinate takes in all.
    pub fn extent(&self, stmt: StmtId, dim: usize, params: &[f64]) -> f64 {
        self.coordinates[stmt.0][dim].range.at(&[], params).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_solved_for_the_extents() {
        let text = "params low, high, n, limit\n array A[n]
            S[i, j, k, l] at 0 0 0 0 0 : low <= i < high and 1 <= j < n - 1 and j < limit and 0 <= k <= j and 0 <= l < 3
            A[i] = 0";
        let sizes = Sizes::of(&Scop::parse(text).unwrap());
        let params = sizes.params(&vec![100.0; sizes.count()]);
        assert_eq!([0, 1, 2, 3].map(|dim| sizes.size_of(StmtId(0), dim)), [Some(0), Some(1), Some(1), None]);
        assert_eq!([0, 1, 2, 3].map(|dim| sizes.extent(StmtId(0), dim, &params)), [100.0, 100.0, 101.0, 3.0]);
    }
}
