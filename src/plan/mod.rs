//! Picks the order, and judges whether it is worth having. All policy is here.
//!
//! A [`Plan`] is a list of the steps of `transform`, which leads from the order of the source to the
//! new one. [`propose`] finds the steps, by a recursion over the dependence [`Graph`]. Each proposal
//! comes with a gain. A region without one on its deepest statements is left alone, and the sizes
//! from which the best one pays become the [`Gate`], the first part of the run-time check.

mod draft;
mod gain;
mod gate;
mod graph;
mod order;
pub mod product;
mod propose;
mod rows;
mod screen;
mod storage;
mod strides;
#[cfg(test)]
mod tests;
mod tuning;

pub use draft::{Draft, Plan};
pub use gain::Change;
pub use gate::Gate;
pub use graph::Graph;
pub use order::{keeps_dependences, mark_independent_loops};
pub use screen::screen;

use crate::decline::Decline;
use crate::isl::PwAff;
use crate::model::{Op, Scop, StmtId, Tree};
use crate::options::Options;
use crate::target::Target;
use crate::transform::{Step, cases_of_subscripts};
use gain::Gain;
use propose::{Context, Outcome};
use std::cell::Cell;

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

    pub fn summary(&self) -> String {
        match self.changes.as_deref() {
            None => "regenerated in the original order".to_owned(),
            Some([]) => "regenerated with no change worth naming".to_owned(),
            Some(changes) => changes.iter().map(Change::to_string).collect::<Vec<_>>().join("; "),
        }
    }
}

/// Chooses a plan and applies it. The model changes in the flags of its sums and the folding of its buffers.
pub fn schedule(scop: &mut Scop, target: Target, options: &Options) -> Result<Schedule, Decline> {
    loosen_reductions(scop);
    let model = Graph::of(scop);
    let context = Context { scop, target, options, is_tiled: false, pieces: &Cell::new(0) };
    let mut outcome = propose::search(&context, &model);
    start_threads(&mut outcome);
    let Outcome { mut draft, mut gains, .. } = outcome;
    let peeled = statements_with_edges(scop, draft.tree(), false);
    for &stmt in &peeled {
        let innermost = scop.stmts[stmt].depth() - 1;
        gains.push(Gain::along(stmt, Change::PeeledEdges, &[innermost], innermost, tuning::PEELING));
    }
    let gate = if options.force { Gate::open() } else { gate::gate(scop, &gains)? };

    draft.fold_buffers();
    if !options.force {
        storage::weigh(draft.scop())?;
    }
    if !target.heap {
        storage::fit_on_stack(draft.scop())?;
    }
    if !options.prints() {
        draft.hold_results();
    }
    if !peeled.is_empty() {
        draft.step(Step::Peel { most_pieces: tuning::MOST_PEELED_PIECES });
    }
    let (plan, planned, tree) = draft.finish(&model);
    *scop = planned;
    Ok(Schedule { changes: Some(changes(gains, &tree)), tree, gate, plan })
}

/// The flags of a sum that may be reordered do not hold for other partial sums.
pub fn loosen_reductions(scop: &mut Scop) {
    for stmt in &mut scop.stmts {
        for id in stmt.slice(stmt.reductions().into_iter().map(|(_, write, _)| write)) {
            if let Op::Compute(operation) = &mut stmt.body[id].op {
                operation.moved |= operation.reducer.is_some();
            }
        }
    }
}

/// Gives threads to the outermost loops that can have them.
fn start_threads(outcome: &mut Outcome) {
    outcome.parallel.sort_by_key(|at| at.depth);
    let mut on_threads: Vec<StmtId> = Vec::new();
    for &at in &outcome.parallel {
        if outcome.draft.try_step(Step::Threads(at)).is_ok() {
            on_threads.extend(at.node(outcome.draft.tree()).into_iter().flat_map(Tree::parts).map(|part| part.stmt));
        }
    }
    let depth_of = |stmt: StmtId| outcome.draft.scop().stmts[stmt].depth();
    if let Some(stmt) = on_threads.into_iter().max_by_key(|&stmt| depth_of(stmt)) {
        let dims: Vec<usize> = (0..depth_of(stmt)).collect();
        outcome.gains.push(Gain::along(stmt, Change::Threads, &dims, 0, tuning::THREADS));
    }
}

/// The statements in vector code whose subscripts change their formula.
fn statements_with_edges(scop: &Scop, tree: &Tree, in_lanes: bool) -> Vec<StmtId> {
    match tree {
        Tree::Leaf(part) if in_lanes && cases_of_subscripts(scop, part, tuning::MOST_PEELED_PIECES).is_some() => {
            vec![part.stmt]
        }
        Tree::Loop(style, body) => statements_with_edges(scop, body, in_lanes || style.lanes.is_some()),
        _ => tree.children().iter().flat_map(|child| statements_with_edges(scop, child, in_lanes)).collect(),
    }
}

/// Each change once.
fn changes(gains: Vec<Gain>, tree: &Tree) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    for gain in gains {
        if !changes.contains(&gain.change) {
            changes.push(gain.change);
        }
    }
    if tree.any(&|node| matches!(node, Tree::Loop(style, body) if style.lanes.is_some() && !body.has_loop())) {
        changes.push(Change::Vectorized);
    }
    changes
}
