//! Jams a loop around innermost ones that wait: a scalar loop for the value that it carries, or a vector
//! loop for the memory that it adds to or for the rows that it shares with its neighbours.

use super::{Context, Finished, Proposal};
use crate::isl::{Aff, MultiAff};
use crate::llvm::TypeKind;
use crate::model::{Access, Node, Part, Stmt, StmtId, Tree};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::rows;
use crate::plan::strides::{self, Stride};
use crate::plan::tuning::{self, Threshold};
use crate::transform::{Axis, LoopAt, Step};

pub fn propose(context: &Context, finished: &Finished) -> Option<Proposal> {
    let inner: Vec<&Tree> = finished.body.nodes().iter().filter(|node| node.has_loop()).collect();
    let are_innermost = inner.iter().all(|own| !own.children()[0].has_loop());
    if inner.is_empty() || !are_innermost || !is_light(context, finished.graph) {
        return None;
    }
    let most_copies = 1 << (tuning::LARGEST_JAMMED_NODES / context.size(finished.graph)).max(1).ilog2();
    if most_copies < 2 || is_tiny(finished) {
        return None;
    }
    let jammer = Jammer { context, finished, inner };
    if jammer.has_chain() {
        let copies = if jammer.quickly_writes_rows() { tuning::QUICKLY_WRITTEN_COPIES } else { tuning::CHAIN_COPIES };
        return jammer.interleave_chains(copies.min(most_copies));
    }
    if jammer.has_sum() {
        return jammer.jam_sum(tuning::SUM_COPIES.min(most_copies));
    }
    if jammer.shares_rows() {
        return jammer.jam_rows(tuning::STENCIL_COPIES.min(most_copies));
    }
    None
}

/// Whether the loop has too few iterations for a group, as one over a window of a known size does.
fn is_tiny(finished: &Finished) -> bool {
    let (domain, row) = (&finished.graph.parts[finished.lead].domain, &finished.rows[finished.lead]);
    let range = domain.max_val(row).zip(domain.min_val(row));
    range.is_some_and(|(last, first)| last.saturating_sub(first) + 1 < tuning::SUM_COPIES.into())
}

/// Whether the inner loops are straight code without calls.
fn is_light(context: &Context, graph: &Graph) -> bool {
    let in_inner_loops = graph.indices().filter(|&part| graph.free[part].len() > 1);
    in_inner_loops.map(|part| context.stmt(graph, part)).all(|stmt| {
        !stmt.has_control_flow() && stmt.body.iter().filter_map(Node::operation).all(|operation| operation.speculatable)
    })
}

/// The statements that wait for their own results.
pub fn recurrent_statements(graph: &Graph) -> Vec<StmtId> {
    graph.parts_on_chains().into_iter().map(|part| graph.stmt(part)).collect()
}

/// Whether its chain takes less time than a store that misses the first cache.
pub fn is_quick(stmt: &Stmt) -> bool {
    let operations = || stmt.body.iter().filter(|node| node.operation().is_some());
    let of_floats = operations().filter(|node| matches!(node.ty.kind, TypeKind::Float(_))).count();
    operations().count() <= tuning::QUICK_CHAIN_OPERATIONS && of_floats <= 1
}

fn has_lanes(tree: &Tree) -> bool {
    tree.has_style(|style| style.lanes.is_some())
}

struct Jammer<'a> {
    context: &'a Context<'a>,
    finished: &'a Finished<'a>,
    /// The loops of the body.
    inner: Vec<&'a Tree>,
}

impl Jammer<'_> {
    fn has_chain(&self) -> bool {
        let scalar: Vec<&Tree> = self.inner.iter().copied().filter(|own| !has_lanes(own)).collect();
        if scalar.is_empty() {
            return false;
        }
        let recurrent = recurrent_statements(&self.finished.graph.inside(self.finished.rows));
        scalar.into_iter().flat_map(Tree::parts).any(|part| recurrent.contains(&part.stmt))
    }

    /// Whether independent iterations each write a row of their own, as running sums do.
    fn quickly_writes_rows(&self) -> bool {
        let Finished { graph, rows, lead, dim, .. } = *self.finished;
        let (scop, stmt) = (self.context.scop, self.context.stmt(graph, lead));
        let is_a_row = |write: &Access| {
            strides::stride(scop, write, dim) == Stride::Long
                && graph.free[lead].iter().any(|&own| strides::stride(scop, write, own) == Stride::Unit)
        };
        is_quick(stmt) && strides::written(stmt).any(is_a_row) && graph.is_parallel(rows)
    }

    fn has_sum(&self) -> bool {
        let Finished { graph, rows, body, .. } = *self.finished;
        has_lanes(body) && graph.indices().any(|part| self.adds_to_memory(part)) && !graph.is_parallel(rows)
    }

    /// Whether each iteration of the loop updates the same row of cells.
    fn adds_to_memory(&self, part: usize) -> bool {
        let Finished { graph, rows, .. } = *self.finished;
        let stmt = self.context.stmt(graph, part);
        let reads = || stmt.body.iter().filter(|node| node.is_read()).filter_map(Node::access);
        graph.free[part].len() == 2
            && rows::walked(graph, part, &rows[part]).is_some_and(|dim| strides::is_sum(self.context.scop, stmt, dim))
            && strides::written(stmt).all(|write| reads().any(|read| write.has_cells_of(read)))
    }

    /// Whether it lies in a tile, where loads set the pace, and one of the next two iterations reads a row
    /// that this one does.
    fn shares_rows(&self) -> bool {
        let Finished { graph, rows, body, lead, dim, .. } = *self.finished;
        let stmt = self.context.stmt(graph, lead);
        let space = stmt.domain.space();
        let reads = || stmt.body.iter().filter(|node| node.is_read()).filter_map(Node::access);
        let is_shared = |read: &Access, distance: i64| {
            let next = MultiAff::prefix(&space, &space).set_at(dim, &Aff::var(&space, dim).plus(distance));
            let subscripts = read.subscripts.as_ref().map(|all| all.iter().map(|own| own.pullback(&next)).collect());
            let later = Access { subscripts, ..read.clone() };
            !read.has_cells_of(&later) && reads().any(|other| other.has_cells_of(&later))
        };
        let shares = || reads().any(|read| is_shared(read, 1) || is_shared(read, 2));
        self.context.is_tiled && has_lanes(body) && shares() && graph.is_parallel(rows)
    }

    fn jam_rows(&self, copies: u32) -> Option<Proposal> {
        let steps = self.steps(copies, 0);
        self.finished.allows(&steps).then(|| Proposal { steps, ..Proposal::default() })
    }

    fn jam_sum(&self, copies: u32) -> Option<Proposal> {
        let steps = self.steps(copies, 0);
        let threshold = Threshold { along: copies.into(), across: tuning::JAMMED_SUM_ITERATIONS, work: 0 };
        let gain = self.gain(Change::JammedSum { copies }, threshold);
        self.finished.allows(&steps).then(|| Proposal { steps, gains: vec![gain], ..Proposal::default() })
    }

    /// Rows that depend on one another run as a wavefront, in which each trails the one before.
    fn interleave_chains(&self, copies: u32) -> Option<Proposal> {
        self.interleave_after(&[], copies).or_else(|| self.interleave_after(&[self.take_in_the_start()?], copies))
    }

    /// Makes the statements before the only inner loop its first iteration, so that they trail as it does.
    /// Rows that share their room need that: the next but one overwrites the first cell.
    fn take_in_the_start(&self) -> Option<Step> {
        let (Tree::Loop(_, body), start @ [_, ..]) = self.finished.body.nodes().split_last()? else { return None };
        let [_] = self.inner[..] else { return None };
        let depth = self.finished.graph.depth() + 1;
        let first = body.parts().iter().map(|part| part.domain.min_val(&part.rows[depth])).min()??;
        let before = |part: &Part| (part.id(), Aff::zero(&part.domain.space()).plus(first - 1));
        let mut rows: Vec<_> = start.iter().flat_map(Tree::parts).map(before).collect();
        rows.extend(body.parts().iter().map(|part| (part.id(), part.rows[depth].clone())));
        Some(Step::Fuse(Axis { depth, rows }))
    }

    fn interleave_after(&self, first: &[Step], copies: u32) -> Option<Proposal> {
        let Finished { graph, rows, lead, .. } = *self.finished;
        let steps = |skew| [first, &self.steps(copies, skew)].concat();
        let is_legal = |skew| self.finished.allows(&steps(skew));
        let least_skew = (0..=tuning::STEEPEST_ROW_SKEW).find(|&skew| is_legal(skew))?;
        let wants_skew = least_skew > 0 || (graph.parts.len() == 1 && !graph.is_parallel(rows));
        // One step more than the dependences need leaves the copies of an iteration independent.
        let (skew, change) = match least_skew {
            _ if wants_skew && is_legal(least_skew + 1) => (least_skew + 1, Change::RowWavefront { copies }),
            0 => (0, Change::Chains { copies }),
            _ => return None,
        };
        let has_floats =
            self.context.stmt(graph, lead).body.iter().any(|node| matches!(node.ty.kind, TypeKind::Float(_)));
        let length = if has_floats { tuning::FLOAT_CHAIN_ITERATIONS } else { tuning::INTEGER_CHAIN_ITERATIONS };
        let threshold = match has_floats || skew == 0 {
            true => Threshold { along: copies.into(), across: length, work: 0 },
            false => tuning::INTEGER_WAVEFRONT,
        };
        let gains = vec![self.gain(change, threshold)];
        Some(Proposal { steps: steps(skew), gains, ..Proposal::default() })
    }

    /// The inner loops give up their own copies.
    fn steps(&self, copies: u32, skew: i64) -> Vec<Step> {
        let outer = self.finished.graph.next_loop();
        let mut steps = Vec::new();
        for own in &self.inner {
            let at = LoopAt { part: own.parts()[0].id(), depth: outer.depth + 1 };
            if skew != 0 {
                steps.push(Step::Skew { at, by_depth: outer.depth, factor: skew });
            }
            if own.has_style(|style| style.copies.is_some()) {
                steps.push(Step::Jam { at, copies: 1 });
            }
        }
        steps.push(Step::Jam { at: outer, copies });
        steps
    }

    fn gain(&self, change: Change, threshold: Threshold) -> Gain {
        let Finished { graph, lead, dim, .. } = *self.finished;
        Gain::along(graph.stmt(lead), change, &graph.free[lead], dim, threshold)
    }
}
