//! Sets a plan against its rival: at typical sizes, to choose among plans; and towards small and
//! lopsided ones, to find where it stops paying.

use super::cost::{Cost, Sizes};
use super::gain::{Change, Gain};
use super::tuning;
use crate::model::{Array, Scop, StmtId};

/// The cycles of the rival and of a plan at one value of the parameters.
#[derive(Clone)]
pub struct Estimate {
    pub params: Vec<f64>,
    pub rival: f64,
    pub plan: f64,
}

impl Estimate {
    /// The plan's part of the rival's time. A nest that runs nothing at these sizes gives no verdict.
    pub fn ratio(&self) -> Option<f64> {
        (self.rival > 0.0).then(|| self.plan / self.rival)
    }
}

pub struct Contest<'a> {
    pub scop: &'a Scop,
    pub sizes: &'a Sizes,
    pub rival: &'a Cost,
    pub plan: &'a Cost,
    pub gains: &'a [Gain],
}

impl Contest<'_> {
    fn estimate(&self, values: &[f64]) -> Estimate {
        let params = self.sizes.params(values);
        let baseline = self.rival.baseline(&params);
        Estimate { rival: baseline.cycles, plan: self.plan.cycles(&params, &baseline), params }
    }

    /// The extent at which neither the work nor the data are more than typical.
    fn typical_extent(&self) -> f64 {
        // Tiles in time are for grids that fill the caches, however long the steps then take.
        if let Some(tiles) = self.gains.iter().find(|gain| matches!(gain.change, Change::TimeTiles { .. })) {
            return tuning::TYPICAL_CELLS.powf(1.0 / tiles.least.len() as f64).round();
        }
        let open_loops =
            |stmt: StmtId| (0..self.scop.stmts[stmt].depth()).filter_map(|dim| self.sizes.size_of(stmt, dim)).count();
        let depth = self.scop.stmt_ids().map(open_loops).max().unwrap_or(0);
        let rank = self.scop.arrays.iter().filter(|array| array.is_memory()).map(Array::rank).max().unwrap_or(0);
        let root = |volume: f64, dimensions: usize| volume.powf(1.0 / dimensions.max(1) as f64);
        let [least, most] = tuning::TYPICAL_EXTENTS;
        root(tuning::TYPICAL_WORK, depth).min(root(tuning::TYPICAL_CELLS, rank.min(depth))).round().clamp(least, most)
    }

    pub fn at_typical_sizes(&self) -> Estimate {
        self.estimate(&vec![self.typical_extent(); self.sizes.count()])
    }

    /// Raises the sizes that a gain asks for, until the plan is safely faster than its rival at those that
    /// were tried: each size short on its own, each long on its own, and all alike.
    pub fn tighten(&self, gain: &Gain) -> Gain {
        let depth = self.scop.stmts[gain.stmt].depth();
        let mut own: Vec<usize> = (0..depth).filter_map(|dim| self.sizes.size_of(gain.stmt, dim)).collect();
        own.sort_unstable();
        own.dedup();
        let safe_ratio = tuning::SAFE_RATIO.max(f64::midpoint(self.at_typical_sizes().ratio().unwrap_or(0.0), 1.0));
        let mut search =
            Search { contest: self, gain: gain.clone(), safe_ratio, least: vec![1.0; self.sizes.count()], own };
        search.start_from_the_gain();
        for size in search.own.clone() {
            search.shorten_alone(size);
        }
        for size in search.own.clone() {
            search.lengthen_alone(size);
        }
        search.shorten_all();
        search.gain
    }
}

/// 1, 2, 3, 4, 6, 8, 12 and so on: the values from `least` up to `most`, with both.
fn ladder(least: f64, most: f64) -> Vec<f64> {
    let steps = (0..).flat_map(|power| [2.0, 3.0].map(|step| step * 2.0_f64.powi(power)));
    let between = steps.skip_while(|&step| step <= least).take_while(|&step| step < most);
    [least].into_iter().chain(between).chain((most > least).then_some(most)).collect()
}

struct Search<'a> {
    contest: &'a Contest<'a>,
    gain: Gain,
    /// Above it, the plan counts as losing.
    safe_ratio: f64,
    /// The sizes of the gain's statement, and by size the least value that the gain lets through.
    own: Vec<usize>,
    least: Vec<f64>,
}

impl Search<'_> {
    fn start_from_the_gain(&mut self) {
        for &(dim, least) in &self.gain.least {
            if let Some(size) = self.contest.sizes.size_of(self.gain.stmt, dim) {
                self.least[size] = self.least[size].max(least as f64);
            }
        }
    }

    /// Gives the statement's sizes their values. Those of other statements take the mean.
    fn shape(&self, value_of: impl Fn(usize) -> f64) -> Vec<f64> {
        let value = |size: usize| value_of(size).max(self.least[size]);
        let mean = self.own.iter().map(|&size| value(size)).product::<f64>().powf(1.0 / self.own.len() as f64).round();
        (0..self.least.len()).map(|size| if self.own.contains(&size) { value(size) } else { mean }).collect()
    }

    /// The product of the extents that the gate tests.
    fn work(&self, shape: &[f64]) -> f64 {
        let params = self.contest.sizes.params(shape);
        self.gain.least.iter().map(|&(dim, _)| self.contest.sizes.extent(self.gain.stmt, dim, &params)).product()
    }

    /// Round sizes flatter vectors and tiles, so sizes that leave one iteration over count as well.
    fn ratio(&self, shape: &[f64]) -> f64 {
        let longer: Vec<f64> = shape.iter().map(|value| value + 1.0).collect();
        [shape, &longer].into_iter().filter_map(|shape| self.contest.estimate(shape).ratio()).fold(0.0, f64::max)
    }

    fn is_let_through(&self, shape: &[f64]) -> bool {
        self.work(shape) >= self.gain.work as f64
    }

    fn loses(&self, shape: &[f64]) -> bool {
        self.ratio(shape) > self.safe_ratio
    }

    /// If the plan loses at the first of some growing shapes that the gain lets through: the first where it does not.
    fn break_even(&self, mut shapes: Vec<Vec<f64>>) -> Option<Vec<f64>> {
        shapes.retain(|shape| self.is_let_through(shape));
        if !self.loses(shapes.first()?) {
            return None;
        }
        let losing = shapes.partition_point(|shape| self.loses(shape));
        Some(shapes.swap_remove(losing.min(shapes.len() - 1)))
    }

    /// Makes the gate ask for a size to be at least as it is in this shape.
    fn require(&mut self, size: usize, shape: &[f64]) {
        let (sizes, stmt) = (self.contest.sizes, self.gain.stmt);
        let is_its = |dim: usize| sizes.size_of(stmt, dim) == Some(size);
        let tested = self.gain.least.iter().position(|&(dim, _)| is_its(dim));
        let Some(dim) = tested
            .map(|at| self.gain.least[at].0)
            .or((0..self.contest.scop.stmts[stmt].depth()).find(|&dim| is_its(dim)))
        else {
            return;
        };
        let extent = sizes.extent(stmt, dim, &sizes.params(shape)) as i64;
        self.least[size] = shape[size];
        match tested {
            Some(at) => self.gain.least[at].1 = self.gain.least[at].1.max(extent),
            None => {
                // The work now has one more factor.
                self.gain.least.push((dim, extent));
                self.gain.work = self.gain.work.saturating_mul(extent);
            }
        }
    }

    fn shorten_alone(&mut self, short: usize) {
        let typical = self.contest.typical_extent();
        let shape = |value: f64| self.shape(|size| if size == short { value } else { typical });
        if let Some(shape) = self.break_even(ladder(self.least[short], typical).into_iter().map(shape).collect()) {
            self.require(short, &shape);
        }
    }

    /// While the plan loses with all other sizes short, the one that helps most grows by a step.
    fn lengthen_alone(&mut self, long: usize) {
        let typical = self.contest.typical_extent();
        loop {
            let thin = self.shape(|size| if size == long { typical * tuning::LONG_EXTENT_FACTOR } else { 1.0 });
            if !self.is_let_through(&thin) || !self.loses(&thin) {
                return;
            }
            let mut wider = Vec::new();
            for &size in self.own.iter().filter(|&&size| size != long && thin[size] < typical) {
                let mut shape = thin.clone();
                shape[size] = ladder(thin[size], typical)[1];
                wider.push((self.ratio(&shape), size, shape));
            }
            let Some((_, size, shape)) = wider.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
            self.require(size, &shape);
        }
    }

    fn shorten_all(&mut self) {
        if self.own.is_empty() {
            return;
        }
        let shapes = ladder(1.0, self.contest.typical_extent()).into_iter().map(|value| self.shape(|_| value));
        if let Some(shape) = self.break_even(shapes.collect()) {
            self.gain.work = self.gain.work.max(self.work(&shape) as i64);
        }
    }
}
