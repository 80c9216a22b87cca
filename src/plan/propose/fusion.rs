//! Gives two neighbouring loops one, if they would walk the same data and neither would suffer.

use super::{Context, Proposal, Strategy, vectors};
use crate::isl::Aff;
use crate::model::{AccessRef, ArrayKind, Node, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};

/// Two loops, as the graph and the rows of both. The parts of the first come first.
pub struct Pair<'a> {
    pub graph: &'a Graph,
    pub rows: &'a [Aff],
    pub in_first: usize,
}

pub enum NoFusion {
    NothingShared,
    /// A product would no longer be alone in its loops.
    Product,
    /// One has vectors of its own, which it would lose.
    Unlike,
    TooLarge,
    Dependence,
}

/// What the two loops have in common.
#[derive(Default)]
struct Shared {
    was_one_loop: bool,
    buffer: bool,
    /// A buffer that nothing else uses, so that it would shrink to a register.
    register: bool,
    /// A part of the second that sweeps a whole matrix in step with a part of the first.
    sweep: Option<usize>,
}

impl Pair<'_> {
    /// If the loops should be fused: the gain, where there is one over the source.
    pub fn judge(&self, context: &Context) -> Result<Option<Gain>, NoFusion> {
        let shared = self.shared(context);
        if !(shared.buffer || shared.was_one_loop || shared.sweep.is_some()) {
            return Err(NoFusion::NothingShared);
        }
        if !shared.buffer
            && !matches!(context.strategy, Strategy::NoPacking | Strategy::AlongSums)
            && self.holds_a_product(context)
        {
            return Err(NoFusion::Product);
        }
        if !shared.was_one_loop && context.size(self.graph) > tuning::LARGEST_FUSED_NODES {
            return Err(NoFusion::TooLarge);
        }
        if !self.are_alike(context, &shared) {
            return Err(NoFusion::Unlike);
        }
        let mut between = self.graph.edges.iter().filter(|edge| self.is_first(edge.from) != self.is_first(edge.to));
        if !between.all(|edge| edge.is_level(self.rows)) && !self.are_chains_of_one_loop(&shared) {
            return Err(NoFusion::Dependence);
        }
        Ok(shared.sweep.filter(|_| !shared.was_one_loop && !is_flat(self.graph)).map(|part| self.gain(context, part)))
    }

    /// For two that the source has in one innermost loop, which the chain in one of them keeps scalar.
    /// They get one loop over short tiles, in which the other is vector code.
    pub(super) fn in_turns(&self, context: &Context) -> Option<Proposal> {
        if !is_flat(self.graph) || !context.may_tile() || !self.shared(context).was_one_loop {
            return None;
        }
        let [first, second] = self.halves();
        let (vector, rows) = match (first.0.parts_on_chains().is_empty(), second.0.parts_on_chains().is_empty()) {
            (true, false) => first,
            (false, true) => second,
            _ => return None,
        };
        let (lead, lanes) = (context.lead(&vector), vectors::width(context, &vector, rows)?);
        let dim = *vector.free[lead].first()?;
        if context.size(&vector) < tuning::LEAST_FISSION_NODES
            || !vector.is_parallel(rows)
            || !self.graph.allows(self.rows)
        {
            return None;
        }
        let gains = vec![Gain::along(vector.stmt(lead), Change::Fission, &[dim], dim, tuning::FISSION)];
        let mut proposal = Proposal { gains, ..Proposal::default() };
        let size = i64::from(lanes * tuning::FISSION_TURN_VECTORS);
        let tile = proposal.tile(&Context { is_tiled: true, ..*context }, self.graph, self.rows, size);
        proposal.rest.push(tile);
        Some(proposal)
    }

    fn halves(&self) -> [(Graph, &[Aff]); 2] {
        let all: Vec<usize> = self.graph.indices().collect();
        [0..self.in_first, self.in_first..all.len()]
            .map(|own| (self.graph.subgraph(&all[own.clone()]), &self.rows[own]))
    }

    fn is_first(&self, part: usize) -> bool {
        part < self.in_first
    }

    fn shared(&self, context: &Context) -> Shared {
        let mut shared = Shared::default();
        for first in 0..self.in_first {
            for second in self.in_first..self.graph.parts.len() {
                self.compare(context, first, second, &mut shared);
            }
        }
        shared
    }

    fn compare(&self, context: &Context, first: usize, second: usize, shared: &mut Shared) {
        let walked = |part: usize| rows::walked(self.graph, part, &self.rows[part]);
        let (Some(own_dim), Some(other_dim)) = (walked(first), walked(second)) else { return };
        let (own, other) = (context.stmt(self.graph, first), context.stmt(self.graph, second));
        shared.was_one_loop |= own_dim == other_dim && own.common_depth(other) > own_dim;
        for (_, access) in own.accesses() {
            for (_, other_access) in other.accesses().filter(|(_, candidate)| candidate.array == access.array) {
                let slopes = strides::slopes(access, own_dim);
                if slopes != strides::slopes(other_access, other_dim) || slopes.iter().all(|&slope| slope == Some(0)) {
                    continue;
                }
                if let ArrayKind::Buffer { .. } = context.scop.arrays[access.array].kind {
                    let is_here = |at: &AccessRef| self.graph.parts.iter().any(|part| part.stmt == at.stmt);
                    shared.buffer = true;
                    shared.register |= context.scop.accesses_to(access.array).iter().all(is_here);
                }
                let sweeps = |part: usize| slopes.len() > 1 && self.graph.free[part].len() == slopes.len();
                if sweeps(first) && sweeps(second) {
                    shared.sweep.get_or_insert(second);
                }
            }
        }
    }

    fn holds_a_product(&self, context: &Context) -> bool {
        self.graph.indices().any(|part| context.product_shape(self.graph, part).is_some())
    }

    /// A statement that has vectors of its own keeps them, unless it merely starts or ends a deeper one.
    fn are_alike(&self, context: &Context, shared: &Shared) -> bool {
        let [(first, first_rows), (second, second_rows)] = self.halves();
        if is_flat(self.graph) {
            return match [is_vector(context, &first, first_rows), is_vector(context, &second, second_rows)] {
                [true, true] => shared.buffer || self.have_the_same_iterations(),
                [first, second] => first == second,
            };
        }
        // Sums of rows want lanes across the rows, and a loop that then writes each row wants them along it.
        if shared.buffer && sums_rows(context, &first, first_rows) && writes_rows(context, &second, second_rows) {
            return false;
        }
        // Independent sums would get no lanes beside a loop whose iterations wait for each other. But a register
        // between the two is worth more if there is a loop around them, which may take the lanes.
        let may_part = !shared.register || self.graph.depth() == 0;
        if may_part
            && is_flat(&second)
            && has_independent_sums(context, &first, first_rows)
            && !second.is_parallel(second_rows)
        {
            return false;
        }
        shared.was_one_loop || shared.buffer || !(is_flat(&first) || is_flat(&second))
    }

    /// Two recurrences wait for their results side by side, and lose nothing if one feeds the other.
    fn are_chains_of_one_loop(&self, shared: &Shared) -> bool {
        let are_chains = || self.halves().iter().all(|(half, _)| !half.parts_on_chains().is_empty());
        shared.was_one_loop && is_flat(self.graph) && are_chains() && self.graph.allows(self.rows)
    }

    /// In one vector loop, a part that lacks some of its iterations would run under a mask in all.
    fn have_the_same_iterations(&self) -> bool {
        let iterations = |part: usize| self.graph.parts[part].with_row(&self.rows[part]).placement().range();
        iterations(self.in_first - 1).is_equal(&iterations(self.in_first))
    }

    /// One pass instead of two pays once the data exceed the second cache.
    fn gain(&self, context: &Context, part: usize) -> Gain {
        let cells = context.target.l2_bytes / strides::lane_bytes(context.stmt(self.graph, part));
        let dims = &self.graph.free[part];
        Gain::even(self.graph.stmt(part), Change::Fusion, dims, tuning::FUSION_ITERATIONS, cells as i64)
    }
}

/// Whether its next loop is an innermost one.
fn is_flat(graph: &Graph) -> bool {
    graph.free.iter().all(|free| free.len() <= 1)
}

fn is_vector(context: &Context, graph: &Graph, rows: &[Aff]) -> bool {
    vectors::width(context, graph, rows).is_some() && graph.is_parallel(rows)
}

/// The statement with the most work, and its two open coordinates, if the rows walk the outer one.
fn row_walk<'a>(context: &Context<'a>, graph: &Graph, rows: &[Aff]) -> Option<(&'a Stmt, [usize; 2])> {
    let lead = context.lead(graph);
    let &[outer, inner] = &graph.free[lead][..] else { return None };
    (rows::walked(graph, lead, &rows[lead]) == Some(outer)).then_some((context.stmt(graph, lead), [outer, inner]))
}

/// Whether each iteration sums a row of its own, in order.
fn sums_rows(context: &Context, graph: &Graph, rows: &[Aff]) -> bool {
    row_walk(context, graph, rows).is_some() && has_independent_sums(context, graph, rows)
}

/// Whether the iterations are independent, and the most work of each is an ordered sum that could run in lanes.
fn has_independent_sums(context: &Context, graph: &Graph, rows: &[Aff]) -> bool {
    let lead = context.lead(graph);
    let (stmt, &[_, .., inner]) = (context.stmt(graph, lead), &graph.free[lead][..]) else { return false };
    stmt.body.iter().filter_map(Node::operation).all(|operation| operation.vectorizable)
        && strides::is_sum(context.scop, stmt, inner)
        && stmt.reductions().is_empty()
        && graph.is_parallel(rows)
}

/// Whether each iteration fills a row of its own.
fn writes_rows(context: &Context, graph: &Graph, rows: &[Aff]) -> bool {
    row_walk(context, graph, rows).is_some_and(|(stmt, [outer, inner])| {
        strides::suits_lanes(context.scop, stmt, inner)
            && strides::written(stmt).all(|write| strides::stride(context.scop, write, outer) == Stride::Long)
    })
}
