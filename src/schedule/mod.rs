//! Picks the order, and judges whether it is worth having.
//!
//! The search is a recursion over the dependence graph, led by the strides of the heaviest
//! statement (see [`nest`]). Each transformation that it applies records a [`Gain`]. A region
//! without one on its deepest statements is left alone, and the sizes from which the best one
//! pays become part of the run-time check.

mod blocking;
mod graph;
mod jam;
mod nest;
mod pieces;
mod product;
mod rows;
mod screen;
mod storage;
mod strides;
mod tiling;

use crate::ast::Gate;
use crate::decline::{Decline, Objection};
use crate::isl::{Aff, Dim, PwAff, Set};
use crate::model::{ArrayId, ArrayKind, Op, Scop, StmtId, Tree};
use crate::options::Options;
use crate::target::Target;
use graph::Graph;
pub use screen::screen;

pub struct Schedule {
    pub tree: Tree,
    pub gate: Gate<PwAff>,
    /// What was done, for the remark.
    pub steps: Vec<String>,
}

struct Gain {
    stmt: StmtId,
    what: String,
    /// It pays once these coordinates have such extents, and their product reaches `work`.
    least: Vec<(usize, i64)>,
    work: i64,
}

struct Scheduler<'a> {
    scop: &'a Scop,
    target: Target,
    options: &'a Options,
    gains: Vec<Gain>,
    /// Steps that LLVM would have taken too.
    notes: Vec<&'static str>,
    is_tiled: bool,
}

impl Schedule {
    pub fn of_tree(tree: Tree, step: &str) -> Schedule {
        Schedule { tree, gate: Gate { extents: Vec::new(), work: 0 }, steps: vec![step.to_owned()] }
    }

    pub fn original(scop: &Scop) -> Schedule {
        Schedule::of_tree(Tree::original(scop), "regenerated in the original order")
    }

    pub fn summary(&self) -> String {
        self.steps.join("; ")
    }
}

impl Scheduler<'_> {
    fn tiled(&mut self, build: impl FnOnce(&mut Self) -> Tree) -> Tree {
        let outer = std::mem::replace(&mut self.is_tiled, true);
        let tree = build(self);
        self.is_tiled = outer;
        tree
    }

    /// `errno` belongs to a thread, and printed lines have an order.
    fn may_use_threads(&self) -> bool {
        self.options.parallel
            && self.target.threads
            && !self.options.prints()
            && !self.scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Errno { .. }))
    }

    fn wants_threads(&self, graph: &Graph, rows: &[Aff]) -> bool {
        let is_heavy =
            graph.free.iter().any(|free| free.len() >= 2) || (self.options.force && graph.parts[0].rows.is_empty());
        self.may_use_threads() && !self.is_tiled && is_heavy && graph.is_parallel(rows)
    }
}

/// Leaves threads to the outermost loops that can have them, and returns the deepest statement on threads.
fn settle_threads(scop: &Scop, tree: &mut Tree, is_allowed: bool) -> Option<StmtId> {
    let (has_threads, is_jammed) = match tree {
        Tree::Loop(style, _) => {
            style.threads &= is_allowed;
            (style.threads, style.is_jammed())
        }
        Tree::Product(_, product) => {
            product.threads &= is_allowed;
            (product.threads, false)
        }
        _ => (false, false),
    };
    let own: Vec<StmtId> = tree.parts().iter().filter(|_| has_threads).map(|part| part.stmt).collect();
    let inner = tree
        .children_mut()
        .iter_mut()
        .filter_map(|child| settle_threads(scop, child, is_allowed && !has_threads && !is_jammed));
    inner.chain(own).max_by_key(|&stmt| scop.stmts[stmt].depth())
}

/// The flags of a sum that may be reordered do not hold for other partial sums.
fn loosen_reductions(scop: &mut Scop) {
    for stmt in &mut scop.stmts {
        for id in stmt.slice(stmt.reductions().into_iter().map(|(_, write, _)| write)) {
            if let Op::Compute(operation) = &mut stmt.body[id].op {
                operation.moved |= operation.reducer.is_some();
            }
        }
    }
}

pub fn schedule(scop: &mut Scop, target: Target, options: &Options) -> Result<Schedule, Decline> {
    loosen_reductions(scop);
    let mut scheduler = Scheduler { scop, target, options, gains: Vec::new(), notes: Vec::new(), is_tiled: false };
    let mut tree = scheduler.schedule(&Graph::of(scop));
    let Scheduler { mut gains, notes, .. } = scheduler;
    if let Some(stmt) = settle_threads(scop, &mut tree, true) {
        let least = (0..scop.stmts[stmt].depth()).map(|dim| (dim, 1)).collect();
        gains.push(Gain { stmt, what: "ran on threads".to_owned(), least, work: 1 << 16 });
    }
    for (stmt, _) in pieces::cut(scop, &mut tree.clone(), 0, false) {
        let least = vec![(scop.stmts[stmt].depth() - 1, 32)];
        gains.push(Gain { stmt, what: "peeled the edges off vector loops".to_owned(), least, work: 0 });
    }
    let gate = if options.force { Gate { extents: Vec::new(), work: 0 } } else { gate(scop, &gains)? };
    storage::fold_buffers(scop, &tree);
    if !options.prints() {
        storage::hold_results(scop, &mut tree, &[]);
    }
    pieces::cut(scop, &mut tree, 0, false);
    if !options.force {
        weigh_buffers(scop)?;
    }
    let mut steps: Vec<String> = Vec::new();
    for step in gains.into_iter().map(|gain| gain.what).chain(notes.into_iter().map(str::to_owned)) {
        steps.extend((!steps.contains(&step)).then_some(step));
    }
    if steps.is_empty() {
        steps.push("regenerated with no change worth naming".to_owned());
    }
    Ok(Schedule { tree, gate, steps })
}

/// The slopes of the bounds of a domain that tie two or more of its coordinates together.
fn slanted_bounds(domain: &Set) -> Vec<Vec<i64>> {
    let bounds = domain.simple_hull().inequalities();
    let slopes = bounds.iter().filter_map(|bound| Some(bound.linear()?.dims));
    slopes.filter(|own| own.iter().filter(|&&slope| slope != 0).count() > 1).collect()
}

/// If both bounds of a coordinate move with others: positive unless it is a narrow band of its `extent`.
fn band_margin(domain: &Set, slanted: &[Vec<i64>], dim: usize, extent: &PwAff) -> Option<PwAff> {
    const WIDE: i128 = 64;
    let slants = |sign: i64| slanted.iter().any(|own| own[dim] * sign > 0);
    (slants(1) && slants(-1)).then_some(())?;
    let (line, own) = (domain.identity().project_out(Dim::Out, dim, 1), Aff::var(&domain.space(), dim));
    let pairs = line.then(&line.reverse());
    let width = pairs.wrap().bounds_of(&pairs.distance(&own, &own).to_pw()).1.add_constant(1);
    Some(width.scale(4).sub(extent).max(&width.add_constant(1 - WIDE)).coalesce())
}

/// The sizes from which the first gain on the heaviest work pays.
fn gate(scop: &Scop, gains: &[Gain]) -> Result<Gate<PwAff>, Decline> {
    let is_heaviest = |gain: &&Gain| {
        let own = &scop.stmts[gain.stmt];
        own.depth() >= 2 && scop.stmts.iter().all(|other| other.common_depth(own) == 0 || other.depth() <= own.depth())
    };
    let mut candidates: Vec<&Gain> = gains.iter().filter(is_heaviest).collect();
    candidates.sort_by_key(|gain| (std::cmp::Reverse(scop.stmts[gain.stmt].depth()), gain.what.starts_with("fused")));
    let sizes = |gain: &&Gain| {
        let domain = &scop.stmts[gain.stmt].domain;
        let extent = |dim| domain.dim_max(dim).sub(&domain.dim_min(dim)).add_constant(1).coalesce();
        let mut extents: Vec<(PwAff, i64)> = gain.least.iter().map(|&(dim, least)| (extent(dim), least)).collect();
        let slanted = slanted_bounds(domain);
        let bands = gain.least.iter().filter_map(|&(dim, _)| band_margin(domain, &slanted, dim, &extent(dim)));
        extents.extend(bands.map(|margin| (margin, 1)));
        // The check goes through every row of a table.
        let has_rows = scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Rows { .. }));
        let work = gain.work.max(if has_rows && gain.least.len() > 1 { 4096 } else { 0 });
        // A triangle has half the work of its box, and more partial tiles.
        let work = if slanted.is_empty() { work } else { 3 * work };
        let most = |extent: &PwAff| {
            let constant = |piece: Aff| piece.linear().filter(|own| own.params.iter().all(|&slope| slope == 0));
            extent
                .pieces()
                .into_iter()
                .map(|piece| constant(piece).map_or(i64::MAX, |own| own.constant))
                .max()
                .unwrap_or(0)
        };
        let can_pass = extents.iter().all(|(extent, least)| most(extent) >= *least)
            && extents.iter().fold(1, |all: i64, (extent, _)| all.saturating_mul(most(extent))) >= work;
        can_pass.then_some(Gate { extents, work })
    };
    let reason = if candidates.is_empty() { Objection::InGoodOrder } else { Objection::TooShort };
    candidates.iter().find_map(sizes).ok_or(Decline::Unprofitable(reason))
}

/// Declines where the buffers would cost as much as the nest.
fn weigh_buffers(scop: &Scop) -> Result<(), Decline> {
    let is_too_large = |array: ArrayId| {
        let ArrayKind::Buffer { folded } = &scop.arrays[array].kind else { return false };
        folded.iter().filter(|depth| depth.is_none()).count() >= scop.depth() && !scop.accesses_to(array).is_empty()
    };
    match scop.array_ids().any(is_too_large) {
        true => Err(Decline::Unprofitable(Objection::LargeTemporary)),
        false => Ok(()),
    }
}
