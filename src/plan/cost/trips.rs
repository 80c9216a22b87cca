//! How many iterations each loop has, at given values of the parameters.

use crate::isl::{Linear, Set};

/// A bound with a larger constant is the limit of a type, which no loop reaches.
const LARGEST_CONSTANT: i64 = 1 << 24;
/// For a loop whose bounds are not known.
const GUESSED_ITERATIONS: f64 = 64.0;
/// Up to here, each iteration of a loop that moves inner bounds is looked at.
const MOST_SAMPLES: f64 = 4.0;
/// Further in, one iteration stands for all.
const MOST_SAMPLED_LOOPS: usize = 4;

/// The bounds of one coordinate, each a function that is not negative, of it and those before it.
#[derive(Clone)]
pub struct Range {
    pub lower: Vec<Linear>,
    pub upper: Vec<Linear>,
}

impl Range {
    /// That of the last coordinate of a convex set.
    pub fn of_last(points: &Set) -> Range {
        let last = points.rank() - 1;
        let bounds = points.simple_hull().inequalities().into_iter().filter_map(|bound| bound.linear());
        let own =
            bounds.filter(|bound| bound.dims[last] != 0 && bound.constant.unsigned_abs() < LARGEST_CONSTANT as u64);
        let (lower, upper) = own.partition(|bound| bound.dims[last] > 0);
        Range { lower, upper }
    }

    /// The first value, and how many there are.
    pub fn at(&self, outer: &[f64], params: &[f64]) -> (f64, f64) {
        let limit = |bound: &Linear| {
            let rest = dot(&bound.dims, outer) + dot(&bound.params, params) + bound.constant as f64;
            -rest / bound.dims[outer.len()] as f64
        };
        let first = self.lower.iter().map(limit).reduce(f64::max).map(f64::ceil);
        let last = self.upper.iter().map(limit).reduce(f64::min).map(f64::floor);
        match (first, last) {
            (Some(first), Some(last)) => (first, (last - first + 1.0).max(0.0)),
            _ => (first.unwrap_or(0.0), GUESSED_ITERATIONS),
        }
    }

    fn moves_with(&self, dim: usize) -> bool {
        self.lower.iter().chain(&self.upper).any(|bound| bound.dims[dim] != 0)
    }
}

fn dot(factors: &[i64], values: &[f64]) -> f64 {
    factors.iter().zip(values).map(|(&factor, value)| factor as f64 * value).sum()
}

/// A convex set without divisions that holds these points.
pub fn hull(points: &Set) -> Set {
    points.remove_divs().simple_hull().remove_divs().to_set()
}

/// The loops that scan the hull of a set, outermost first.
pub struct Trips {
    ranges: Vec<Range>,
    /// Whether a loop moves the bounds of inner ones, so that its iterations are not all alike.
    is_sampled: Vec<bool>,
}

impl Trips {
    pub fn of(points: &Set) -> Trips {
        let (mut outer, mut ranges) = (hull(points), Vec::new());
        while outer.rank() > 0 {
            ranges.insert(0, Range::of_last(&outer));
            outer = outer.with_rank(outer.rank() - 1).remove_divs();
        }
        let mut is_sampled = vec![false; ranges.len()];
        let moving = (0..ranges.len()).filter(|&dim| ranges[dim + 1..].iter().any(|inner| inner.moves_with(dim)));
        moving.take(MOST_SAMPLED_LOOPS).for_each(|dim| is_sampled[dim] = true);
        Trips { ranges, is_sampled }
    }

    /// By how much the first and the last value of an inner loop move with one iteration of an outer one.
    pub fn slants(&self, outer: usize, inner: usize) -> [f64; 2] {
        let slant = |bound: &Linear| (bound.dims[outer] as f64 / bound.dims[inner] as f64).abs();
        let Range { lower, upper } = &self.ranges[inner];
        [lower, upper].map(|bounds| bounds.iter().map(slant).fold(0.0, f64::max))
    }

    /// Whether either bound of an inner loop moves with an outer one in the middle of all loops around it.
    /// If not, it is a window that only the edges cut.
    pub fn is_ragged_in_the_middle(&self, outer: usize, inner: usize, params: &[f64]) -> bool {
        let mut point: Vec<f64> = Vec::new();
        for range in &self.ranges[..inner] {
            let (first, length) = range.at(&point, params);
            point.push(first + (length / 2.0).floor());
        }
        let here = self.ranges[inner].at(&point, params);
        point[outer] -= 1.0;
        here != self.ranges[inner].at(&point, params)
    }

    /// For each loop, the iterations of all its runs together.
    pub fn totals(&self, params: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.ranges.len()];
        self.count(&mut Vec::new(), 1.0, params, &mut totals);
        totals
    }

    /// The iteration `outer` of the outer loops stands for `weight` of them.
    fn count(&self, outer: &mut Vec<f64>, weight: f64, params: &[f64], totals: &mut [f64]) {
        let depth = outer.len();
        let Some(range) = self.ranges.get(depth) else { return };
        let (first, length) = range.at(outer, params);
        totals[depth] += weight * length;
        let samples = length.min(if self.is_sampled[depth] { MOST_SAMPLES } else { 1.0 });
        for sample in 0..samples as usize {
            outer.push(first + ((sample as f64 + 0.5) * length / samples).floor());
            self.count(outer, weight * length / samples, params, totals);
            outer.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn totals(points: &str, n: f64) -> Vec<f64> {
        Trips::of(&Set::parse(&format!("[n] -> {{ {points} }}")).unwrap()).totals(&[n])
    }

    #[test]
    fn boxes_bands_and_few_tiles_are_counted_exactly() {
        assert_eq!(totals("[i, j] : 0 <= i < n and 0 <= j < 3", 100.0), [100.0, 300.0]);
        assert_eq!(totals("[i, j] : 0 <= i < n and i <= j < i + 5", 100.0), [100.0, 500.0]);
        assert_eq!(totals("[t, i] : 0 <= i < n and 48t <= i < 48t + 48", 100.0), [3.0, 100.0]);
    }

    #[test]
    fn a_pyramid_is_counted_within_a_few_percent() {
        let volume = totals("[i, j, k] : 0 <= k < j < i < n", 1000.0)[2];
        assert!((volume / (1e9 / 6.0) - 1.0).abs() < 0.03, "{volume}");
    }
}
