//! Extends a loop of one statement to the others of its component.

use super::graph::Graph;
use super::tuning;
use crate::isl::{Aff, Dim, PwAff, Space};
use crate::model::{Scop, Stmt};
use std::cmp::Reverse;

pub fn runs_down(stmt: &Stmt, dim: usize) -> bool {
    stmt.counters[dim].linear().is_some_and(|counter| counter.dims[dim] < 0)
}

fn coordinate(stmt: &Stmt, dim: usize, is_down: bool) -> Aff {
    Aff::var(&stmt.domain.space(), dim).scale(if is_down { -1 } else { 1 })
}

/// The coordinate, in the direction in which the source walks it.
pub fn forwards(stmt: &Stmt, dim: usize) -> Aff {
    coordinate(stmt, dim, runs_down(stmt, dim))
}

/// A linear function of the parameters alone, as one on the instances in a space.
pub fn of_params(value: &PwAff, space: &Space) -> Option<Aff> {
    let linear = value.align_params(&space.params()).linear()?;
    let add = |sum: Aff, (param, &factor): (usize, &i64)| sum.add_coefficient(Dim::Param, param, factor.into());
    Some(linear.params.iter().enumerate().fold(Aff::zero(space).plus(linear.constant), add))
}

/// The constant closest to 0 that may be added to the row of `part`, given those that are `placed`.
pub fn shift(graph: &Graph, rows: &[Aff], placed: &[usize], part: usize) -> Option<i64> {
    let (mut low, mut high) = (i64::MIN, i64::MAX);
    for edge in graph.ordering_edges() {
        match (edge.from == part, edge.to == part) {
            (true, true) if edge.goes_back(rows) => return None,
            (false, true) if placed.contains(&edge.from) => low = low.max(-edge.least(rows)?),
            (true, false) if placed.contains(&edge.to) => high = high.min(edge.least(rows)?),
            _ => {}
        }
    }
    (low <= high).then(|| 0.clamp(low, high))
}

/// Rows that no dependence goes back along, in which `lead` walks `dim`.
pub fn align(scop: &Scop, graph: &Graph, lead: usize, dim: usize) -> Option<Vec<Aff>> {
    align_in_direction(scop, graph, lead, dim, runs_down(&scop.stmts[graph.stmt(lead)], dim))
}

/// The same against the direction of the source.
pub fn align_backwards(scop: &Scop, graph: &Graph, lead: usize, dim: usize) -> Option<Vec<Aff>> {
    align_in_direction(scop, graph, lead, dim, !runs_down(&scop.stmts[graph.stmt(lead)], dim))
}

fn align_in_direction(scop: &Scop, graph: &Graph, lead: usize, dim: usize, is_down: bool) -> Option<Vec<Aff>> {
    let mut search = Alignment {
        scop,
        graph,
        dim,
        is_down,
        order: placing_order(graph, lead),
        rows: graph.parts.iter().map(|part| Aff::zero(&part.domain.space())).collect(),
        attempts_left: tuning::ALIGNMENT_ATTEMPTS.max(tuning::ALIGNMENT_ATTEMPTS_PER_PART * graph.parts.len()),
    };
    search.place_from(0).then_some(search.rows)
}

/// The lead, and then each time the deepest part that has dependences with those before.
fn placing_order(graph: &Graph, lead: usize) -> Vec<usize> {
    let mut order = vec![lead];
    loop {
        let rank = |&part: &usize| {
            let own = graph.edges.iter().filter(|edge| edge.from == part || edge.to == part);
            let ties = own.filter(|edge| order.contains(&edge.from) || order.contains(&edge.to)).count();
            (ties > 0, graph.free[part].len(), ties)
        };
        match graph.indices().filter(|part| !order.contains(part)).max_by_key(rank) {
            Some(next) => order.push(next),
            None => return order,
        }
    }
}

/// Whether the coordinates of two statements lie at other parameters from the counter of their loop.
fn have_other_offsets(first: &Aff, second: &Aff) -> bool {
    first.linear().map(|counter| counter.params) != second.linear().map(|counter| counter.params)
}

/// A search with backtracking for one row of each part.
struct Alignment<'a> {
    scop: &'a Scop,
    graph: &'a Graph,
    /// The coordinate of the lead, which is the first in `order`.
    dim: usize,
    is_down: bool,
    order: Vec<usize>,
    rows: Vec<Aff>,
    attempts_left: usize,
}

impl Alignment<'_> {
    fn place_from(&mut self, placed: usize) -> bool {
        let Some(&part) = self.order.get(placed) else { return true };
        for row in self.candidates(part) {
            if self.attempts_left == 0 {
                return false;
            }
            self.attempts_left -= 1;
            self.rows[part] = row;
            let Some(shift) = shift(self.graph, &self.rows, &self.order[..placed], part) else { continue };
            self.rows[part] = self.rows[part].plus(shift);
            if self.place_from(placed + 1) {
                return true;
            }
        }
        false
    }

    fn candidates(&self, part: usize) -> Vec<Aff> {
        let Alignment { graph, dim, is_down, .. } = *self;
        let (stmt, leader) = (&self.scop.stmts[graph.stmt(part)], &self.scop.stmts[graph.stmt(self.order[0])]);
        if part == self.order[0] {
            return vec![coordinate(stmt, dim, is_down)];
        }
        // The same loop of the source first, then the deepest: it is there that sums end.
        let mut dims: Vec<usize> = (0..stmt.depth()).collect();
        dims.sort_by_key(|&own| (!graph.free[part].contains(&own), own != dim, Reverse(own)));
        let mut rows: Vec<Aff> = dims.into_iter().map(|own| coordinate(stmt, own, is_down)).collect();
        if stmt.common_depth(leader) > dim && runs_down(stmt, dim) != is_down {
            rows.push(forwards(stmt, dim));
        }
        rows.push(Aff::zero(&stmt.domain.space()));
        if stmt.common_depth(leader) > dim && have_other_offsets(&stmt.counters[dim], &leader.counters[dim]) {
            rows.retain(|row| !self.lies_far_from_the_lead(part, row));
        }
        rows
    }

    /// Whether the parameters can put a long distance between the values of a row and those of the lead's.
    /// Their loop would walk all of that gap.
    fn lies_far_from_the_lead(&self, part: usize, row: &Aff) -> bool {
        let lead = self.order[0];
        let (own_low, own_high) = self.graph.parts[part].domain.bounds_of(&row.to_pw());
        let (low, high) = self.graph.parts[lead].domain.bounds_of(&self.rows[lead].to_pw());
        let can_be_far = |gap: &PwAff| !gap.add_constant(-tuning::FAR_ITERATIONS).nonneg_set().is_empty();
        [own_low.sub(&high), low.sub(&own_high)].iter().any(can_be_far)
    }
}

/// The outermost open loop of the source, if all parts are in it.
pub fn of_source(scop: &Scop, graph: &Graph) -> Option<Vec<Aff>> {
    let stmts: Vec<&Stmt> = graph.parts.iter().map(|part| &scop.stmts[part.stmt]).collect();
    let level = *graph.free.iter().filter_map(|free| free.first()).min()?;
    if stmts.iter().any(|stmt| stmt.common_depth(stmts[0]) <= level) {
        return None;
    }
    let rows: Vec<Aff> = stmts.iter().map(|stmt| stmt.counters[level].clone()).collect();
    graph.allows(&rows).then_some(rows)
}

/// The one open coordinate of a part that its row walks.
pub fn walked(graph: &Graph, part: usize, row: &Aff) -> Option<usize> {
    let dims = row.linear()?.dims;
    graph.free[part].iter().copied().rfind(|&dim| dims[dim] != 0)
}
