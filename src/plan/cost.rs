//! What a nest costs, in cycles, as a function of its parameters.
//!
//! A [`Cost`] is worked out once for a tree, with isl. After that, [`Cost::cycles`] is plain
//! arithmetic, so it can be asked at many sizes. It adds up, for each nest:
//!
//! - the time of the core, which [`body`] gives for each loop body from its operations, its chain
//!   of dependences and its [`registers`], and [`packed`] for a product; [`trips`] says how often each runs;
//! - the time of the caches ([`traffic`]), most of which overlaps with that;
//!
//! and for new code the run-time check, the allocation and the start of threads.
//!
//! The *rival* is the tree of the source as LLVM will compile it. Where that is in doubt it gets the
//! benefit, because new code must never be the slower.

mod body;
mod chains;
mod cycles;
mod leaf;
pub mod machine;
mod packed;
mod registers;
mod sizes;
mod traffic;
mod trips;
mod units;

pub use cycles::Cycles;
pub use sizes::Sizes;

use super::graph::Graph;
use super::tuning;
use crate::model::{ArrayId, ArrayKind, Check, Scop, StmtId, Tree};
use crate::target::Target;
use leaf::{Leaf, Run};
use machine::Item;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Compiler {
    /// It vectorizes innermost loops and unrolled sums, and keeps in registers what we keep in buffers.
    Llvm,
    /// The tree says all.
    Ours,
}

pub struct Cost {
    leaves: Vec<Leaf>,
    target: Target,
    /// The cycles that come before the loops whatever the sizes. Tables of rows add to them.
    entry_cycles: Cycles,
    compiler: Compiler,
}

/// The rival's cycles at some parameters, and the instances of each statement.
pub struct Baseline {
    pub cycles: Cycles,
    instances: Vec<(StmtId, f64)>,
}

impl Baseline {
    /// For one instance of the statement that has the most.
    pub fn cycles_per_instance(&self) -> Option<f64> {
        let most = self.instances.iter().map(|&(_, count)| count).fold(0.0, f64::max);
        (most > 0.0).then(|| self.cycles.total() / most)
    }

    pub fn runs_anything(&self) -> bool {
        !self.instances.is_empty()
    }
}

impl Cost {
    /// `model` is the graph of the whole model.
    pub fn of_rival(scop: &Scop, model: &Graph, target: Target) -> Cost {
        let leaves = leaf::leaves(scop, model, &Tree::original(scop), target, Compiler::Llvm);
        Cost { leaves, target, entry_cycles: Item::Call * 1.0, compiler: Compiler::Llvm }
    }

    /// The buffers of `scop` are folded as they will be.
    pub fn of_plan(scop: &Scop, model: &Graph, tree: &Tree, target: Target) -> Cost {
        let takes_room = |array: ArrayId| match &scop.arrays[array].kind {
            ArrayKind::Buffer { folded, .. } => folded.contains(&None),
            _ => false,
        };
        let needs_storage = tree.has_product() || scop.accesses().any(|(_, access)| takes_room(access.array));
        let mut entry_cycles = Item::Call * 1.0 + Item::Entry * 1.0 + Item::CheckStep * check_steps(scop) as f64;
        if needs_storage && target.heap {
            entry_cycles += Item::Allocation * 1.0;
        }
        let leaves = leaf::leaves(scop, model, tree, target, Compiler::Ours);
        Cost { leaves, target, entry_cycles, compiler: Compiler::Ours }
    }

    pub fn baseline(&self, params: &[f64]) -> Baseline {
        let runs = self.runs(params);
        let instances = runs.iter().map(|run| (run.leaf.stmt, run.instances())).collect();
        Baseline { cycles: self.total(&runs), instances }
    }

    /// Counts of iterations are estimates, which differ from one order to another. So they are scaled
    /// to give each statement as many instances as it has in the baseline.
    pub fn cycles(&self, params: &[f64], baseline: &Baseline) -> Cycles {
        let mut runs = self.runs(params);
        for &(stmt, wanted) in &baseline.instances {
            let counted: f64 = runs.iter().filter(|run| run.leaf.stmt == stmt).map(Run::instances).sum();
            for run in runs.iter_mut().filter(|run| run.leaf.stmt == stmt && counted > 0.0) {
                run.scale = wanted / counted;
            }
        }
        self.total(&runs)
    }

    fn runs(&self, params: &[f64]) -> Vec<Run<'_>> {
        self.leaves.iter().filter_map(|leaf| leaf.run(params)).collect()
    }

    fn total(&self, runs: &[Run]) -> Cycles {
        let mut cycles = self.entry_cycles;
        if self.compiler == Compiler::Ours {
            cycles += Item::TableRow * traffic::table_rows(runs);
        }
        let whole_bytes = traffic::footprint(runs, 0);
        for nest in leaf::nodes_at(runs, 0) {
            let core = self.core_cycles(nest, 0);
            let mut caches = traffic::cycles(nest, whole_bytes, self.target);
            // Each thread has caches of its own, and waits for its own lines.
            let teams = teams_within(nest, 0);
            if teams > 0.0 {
                caches = on_threads(caches, teams);
            }
            cycles += core.max(caches) + core.min(caches) * machine::UNHIDDEN_SHARE;
        }
        cycles
    }

    /// For the leaves of one node that lies inside `depth` loops.
    fn core_cycles(&self, node: &[Run], depth: usize) -> Cycles {
        let alone = self.core_cycles_alone(node, depth);
        if starts_team(node, depth) { on_threads(alone, starts(node, depth)) } else { alone }
    }

    /// The same without a team for the node itself.
    fn core_cycles_alone(&self, node: &[Run], depth: usize) -> Cycles {
        let first = &node[0];
        if first.leaf.loop_at(depth).is_none() {
            return match &first.leaf.product {
                Some(product) => packed::cycles(first, product),
                None => units::cycles(node, self.compiler, self.target),
            };
        }
        // Innermost loops that take turns in the short tiles of this one overlap as if they were one.
        let is_in_its_body = |leaf: &Leaf| match leaf.loops.len() - depth {
            1 => true,
            2 => leaf.hosts[depth].is_some(),
            _ => false,
        };
        let inside = match node.iter().all(|run| run.leaf.product.is_none() && is_in_its_body(run.leaf)) {
            true => units::cycles(node, self.compiler, self.target),
            false => leaf::nodes_at(node, depth + 1).map(|inner| self.core_cycles(inner, depth + 1)).sum(),
        };
        inside + Item::LoopStart * starts(node, depth)
    }
}

/// Each term of a range takes products at both of its ends, with tests for overflow.
fn check_steps(scop: &Scop) -> usize {
    let steps = |check: &Check| match check {
        Check::InRange { terms, .. } => 1 + terms.iter().map(|(factor, _)| 1 + factor.terms().count()).sum::<usize>(),
        _ => 1,
    };
    scop.checks.iter().map(steps).sum()
}

fn starts(node: &[Run], depth: usize) -> f64 {
    node.iter().map(|run| run.starts(depth)).fold(0.0, f64::max)
}

/// By the test that the new code makes. If the costs expected a team any sooner, the gate would let through
/// sizes that only pay on threads, and they would then run on one.
fn starts_team(node: &[Run], depth: usize) -> bool {
    let leaf = node[0].leaf;
    let work = match (leaf.loop_at(depth), &leaf.product) {
        (Some(own), _) if own.threads => node.iter().map(|run| run.nodes(depth)).sum(),
        (None, Some(product)) if product.threads => node[0].instances() / tuning::PRODUCT_STEPS_PER_NODE as f64,
        _ => return false,
    };
    work / starts(node, depth) >= tuning::TEAM_NODES as f64
}

/// How many start for the node, or for those inside it.
fn teams_within(node: &[Run], depth: usize) -> f64 {
    if starts_team(node, depth) {
        return starts(node, depth);
    }
    match node[0].leaf.loop_at(depth) {
        Some(_) => leaf::nodes_at(node, depth + 1).map(|inner| teams_within(inner, depth + 1)).sum(),
        None => 0.0,
    }
}

fn on_threads(alone: Cycles, teams: f64) -> Cycles {
    alone * (1.0 / machine::THREADS) + Item::TeamStart * teams
}
