//! One plan, from one search.

use super::draft::Draft;
use super::gain::{Change, Gain};
use super::graph::Graph;
use super::propose::{self, Context, Outcome, Strategy};
use super::{gate, tuning};
use crate::model::{Scop, StmtId, Tree};
use crate::options::Options;
use crate::target::Target;
use crate::transform::{Step, WideLoops, cases_to_peel};
use std::cell::Cell;

pub struct Candidate<'a> {
    pub strategy: Strategy,
    pub draft: Draft<'a>,
    pub gains: Vec<Gain>,
}

impl<'a> Candidate<'a> {
    /// Its order is final. If that has a gain, or is forced, its buffers are folded too.
    pub fn search(scop: &'a Scop, model: &Graph, target: Target, options: &Options, strategy: Strategy) -> Self {
        let context = Context { scop, target, options, strategy, is_tiled: false, pieces: &Cell::new(0) };
        let search = if strategy == Strategy::AsAsked { propose::asked::search } else { propose::search };
        let mut outcome = search(&context, model, Draft::new(scop));
        start_threads(&mut outcome);
        let Outcome { draft, mut gains, .. } = outcome;
        for stmt in statements_with_edges(scop, draft.tree(), 0, WideLoops::default()) {
            let innermost = scop.stmts[stmt].depth() - 1;
            gains.push(Gain::along(stmt, Change::PeeledEdges, &[innermost], innermost, tuning::PEELING));
        }
        let mut candidate = Candidate { strategy, draft, gains };
        if options.force || candidate.has_gain() {
            candidate.draft.fold_buffers();
        }
        candidate
    }

    /// Whether it changes the heaviest work for the better, as far as its proposers can tell.
    pub fn has_gain(&self) -> bool {
        let is_asked_for = self.strategy == Strategy::AsAsked && !self.gains.is_empty();
        is_asked_for || !gate::leading_gains(self.draft.scop(), &self.gains).is_empty()
    }

    pub fn has_threads(&self) -> bool {
        self.gains.iter().any(|gain| gain.change == Change::Threads)
    }

    /// Each change once.
    pub fn changes(&self) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for gain in &self.gains {
            if !changes.contains(&gain.change) {
                changes.push(gain.change.clone());
            }
        }
        let is_vector_loop =
            |node: &Tree| matches!(node, Tree::Loop(style, body) if style.lanes.is_some() && !body.has_loop());
        if self.draft.tree().any(&is_vector_loop) {
            changes.push(Change::Vectorized);
        }
        changes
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

/// The statements that can be peeled, in a tree that lies in `depth` loops.
fn statements_with_edges(scop: &Scop, tree: &Tree, depth: usize, around: WideLoops) -> Vec<StmtId> {
    match tree {
        Tree::Leaf(part) => {
            cases_to_peel(scop, part, around, tuning::MOST_PEELED_PIECES).map(|_| part.stmt).into_iter().collect()
        }
        Tree::Loop(style, body) => statements_with_edges(scop, body, depth + 1, around.and(style, depth)),
        _ => tree.children().iter().flat_map(|child| statements_with_edges(scop, child, depth, around)).collect(),
    }
}
