//! Sets a plan against its rival, at any sizes.

use super::cost::{Cost, Cycles, Sizes};
use super::gain::{Change, Gain};
use super::tuning;
use crate::model::{Array, Scop, StmtId};

/// The cycles of the rival and of a plan at one value of the parameters.
#[derive(Clone)]
pub struct Estimate {
    pub params: Vec<f64>,
    pub rival: Cycles,
    pub plan: Cycles,
    runs_anything: bool,
}

impl Estimate {
    /// The plan's part of the rival's time. A nest that runs nothing at these sizes gives no verdict.
    pub fn ratio(&self) -> Option<f64> {
        self.runs_anything.then(|| self.plan.total() / self.rival.total())
    }
}

#[derive(Clone, Copy)]
pub struct Contest<'a> {
    pub scop: &'a Scop,
    pub sizes: &'a Sizes,
    pub rival: &'a Cost,
    pub plan: &'a Cost,
    pub gains: &'a [Gain],
}

/// A plan, and the sizes at which it runs.
#[derive(Clone, Copy)]
pub struct Gated<'a> {
    pub contest: Contest<'a>,
    pub gain: &'a Gain,
}

impl Contest<'_> {
    pub fn estimate(&self, params: Vec<f64>) -> Estimate {
        let baseline = self.rival.baseline(&params);
        let plan = self.plan.cycles(&params, &baseline);
        Estimate { rival: baseline.cycles, plan, runs_anything: baseline.runs_anything(), params }
    }

    /// The extent at which neither the work nor the data are more than typical.
    pub fn typical_extent(&self) -> f64 {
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
        let mut values = vec![self.typical_extent(); self.sizes.count()];
        for size in self.sizes.of_windows(self.scop) {
            values[size] = tuning::TYPICAL_WINDOW_EXTENT;
        }
        self.estimate(self.sizes.params(&values))
    }
}

impl Gated<'_> {
    /// Its part of the rival's time, if it runs at these parameters.
    pub fn ratio(&self, params: &[f64]) -> Option<f64> {
        self.gain.lets_through(self.contest.sizes, params).then(|| self.contest.estimate(params.to_vec()).ratio())?
    }
}
