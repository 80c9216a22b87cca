//! Picks the order, and judges whether it is worth having. All policy is here.
//!
//! A [`Plan`] is a list of the steps of `transform`, which leads from the order of the source to the
//! new one.
//!
//! 1. [`screen`] declines what plainly cannot gain.
//! 2. `propose` finds steps, by a recursion over the dependence [`Graph`]. Each search, with more or
//!    fewer proposers, gives a `candidate`.
//! 3. `cost` prices each, and the source as LLVM would compile it. The `planner` takes the cheapest.
//! 4. `tighten` finds the sizes from which that pays. They are the [`Gate`], the first part of the
//!    run-time check. A second plan may take shapes that the first one's gate turns away.
//!
//! Every threshold is in `tuning`, and every cost in `cost::machine`.

mod candidate;
mod contest;
mod cost;
mod dot;
mod draft;
mod gain;
mod gate;
mod graph;
mod idle;
mod order;
pub mod pins;
mod planner;
pub mod product;
mod propose;
mod report;
mod rows;
mod screen;
mod short_sum;
mod snapshots;
mod storage;
mod strides;
mod succession;
mod teams;
#[cfg(test)]
mod tests;
mod tighten;
pub mod tuning;

pub use draft::{Draft, Plan};
pub use gain::Change;
pub use gate::Gate;
pub use graph::Graph;
pub use order::{keeps_dependences, mark_independent_loops};
pub use screen::screen;

use crate::decline::Decline;
use crate::isl::PwAff;
use crate::model::{Op, Scop, Tree};
use crate::options::Options;
use crate::target::Target;
use planner::Planner;
use teams::Lineup;

pub struct Schedule {
    pub tree: Tree,
    pub gate: Gate<PwAff>,
    pub plan: Plan,
    /// What the plan does, for the remark; `None` if no order was chosen.
    pub changes: Option<Vec<Change>>,
}

impl Schedule {
    pub fn original(scop: &Scop) -> Schedule {
        Schedule { tree: Tree::original(scop), gate: Gate::open(), plan: Plan::default(), changes: None }
    }

    pub fn has_time_tiles(&self) -> bool {
        self.changes.iter().flatten().any(|change| matches!(change, Change::TimeTiles { .. }))
    }

    pub fn summary(&self) -> String {
        match self.changes.as_deref() {
            None => "regenerated in the original order".to_owned(),
            Some([]) => "regenerated with no change worth naming".to_owned(),
            Some(changes) => changes.iter().map(Change::to_string).collect::<Vec<_>>().join("; "),
        }
    }
}

/// Chooses a plan or a few, in the order in which their gates are tried, and applies each. Its model
/// differs in the flags of its sums and the folding of its buffers. Unless the caller `takes_all`, the first must do alone.
pub fn schedules(
    mut scop: Scop,
    target: Target,
    options: &Options,
    takes_all: bool,
) -> Result<Vec<(Scop, Schedule)>, Decline> {
    prepare(&mut scop, target, options);
    let planner = Planner::new(&scop, target, options);
    let candidates = planner.candidates();
    let choices = planner.choose(&candidates)?;
    let Lineup { choices, serial } =
        if takes_all { teams::line_up(&planner, &candidates, choices) } else { Lineup { choices, serial: Vec::new() } };
    Ok(choices.into_iter().map(|choice| planner.finish(&candidates[choice.index], choice.gate)).chain(serial).collect())
}

/// The candidate plans, their costs beside the rival's, and the choice.
pub fn describe(scop: &Scop, target: Target, options: &Options) -> String {
    let mut scop = scop.clone();
    prepare(&mut scop, target, options);
    report::describe(&Planner::new(&scop, target, options))
}

/// The changes to the model that all plans share.
fn prepare(scop: &mut Scop, target: Target, options: &Options) {
    loosen_reductions(scop);
    if target.heap && options.tile_sizes.is_empty() && !options.prints() {
        snapshots::copy_pivot_rows(scop);
    }
}

/// The flags of a sum that may be reordered do not hold for other partial sums.
pub fn loosen_reductions(scop: &mut Scop) {
    for stmt in &mut scop.stmts {
        for id in stmt.nodes_of_reductions() {
            if let Op::Compute(operation) = &mut stmt.body[id].op {
                operation.moved |= operation.reducer.is_some();
            }
        }
    }
}
