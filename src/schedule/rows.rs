//! Extends a loop of one statement to the others of its component.

use super::graph::Graph;
use crate::isl::Aff;
use crate::model::{Scop, Stmt};

/// How many assignments are tried before giving up.
const ATTEMPTS: usize = 64;

/// The coordinate, in the direction in which the source walks it.
pub fn forwards(stmt: &Stmt, dim: usize) -> Aff {
    let sign = stmt.counters[dim].linear().map_or(1, |counter| counter.dims[dim].signum());
    Aff::var(&stmt.domain.space(), dim).scale(if sign < 0 { -1 } else { 1 })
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
    let leader = &scop.stmts[graph.stmt(lead)];
    let mut order = vec![lead];
    while order.len() < graph.parts.len() {
        let ties = |part: usize| {
            graph
                .edges
                .iter()
                .filter(|edge| {
                    [edge.from, edge.to].contains(&part) && (order.contains(&edge.from) || order.contains(&edge.to))
                })
                .count()
        };
        let next = graph
            .indices()
            .filter(|part| !order.contains(part))
            .max_by_key(|&part| (ties(part) > 0, graph.free[part].len(), ties(part)));
        order.extend(next);
    }
    let candidates = |part: usize| {
        let stmt = &scop.stmts[graph.stmt(part)];
        if part == lead {
            return vec![forwards(stmt, dim)];
        }
        // The same loop of the source first, then the deepest: it is there that sums end.
        let mut dims: Vec<usize> = (0..stmt.depth()).collect();
        dims.sort_by_key(|&own| (!graph.free[part].contains(&own), own != dim, std::cmp::Reverse(own)));
        let is_down = forwards(leader, dim).linear().is_some_and(|row| row.dims[dim] < 0);
        let walks = dims.into_iter().map(|own| Aff::var(&stmt.domain.space(), own).scale(if is_down { -1 } else { 1 }));
        let same_loop = (stmt.common_depth(leader) > dim)
            .then(|| forwards(stmt, dim))
            .filter(|own| own.linear().is_some_and(|row| (row.dims[dim] < 0) != is_down));
        walks.chain(same_loop).chain([Aff::zero(&stmt.domain.space())]).collect()
    };
    let mut rows: Vec<Aff> = graph.parts.iter().map(|part| Aff::zero(&part.domain.space())).collect();
    assign(graph, &order, 0, &mut rows, &candidates, &mut ATTEMPTS.max(8 * order.len())).then_some(rows)
}

fn assign(
    graph: &Graph,
    order: &[usize],
    done: usize,
    rows: &mut [Aff],
    candidates: &dyn Fn(usize) -> Vec<Aff>,
    attempts: &mut usize,
) -> bool {
    let Some(&part) = order.get(done) else { return true };
    candidates(part).into_iter().any(|row| {
        let Some(left) = attempts.checked_sub(1) else { return false };
        (*attempts, rows[part]) = (left, row);
        let Some(shift) = shift(graph, rows, &order[..done], part) else { return false };
        rows[part] = rows[part].plus(shift);
        assign(graph, order, done + 1, rows, candidates, attempts)
    })
}

/// The outermost open loop of the source, if all parts are in it.
pub fn of_source(scop: &Scop, graph: &Graph) -> Option<Vec<Aff>> {
    let stmts: Vec<&Stmt> = graph.parts.iter().map(|part| &scop.stmts[part.stmt]).collect();
    let level = *graph.free.iter().filter_map(|free| free.first()).min()?;
    let rows = stmts
        .iter()
        .map(|stmt| (stmt.common_depth(stmts[0]) > level).then(|| stmt.counters[level].clone()))
        .collect::<Option<Vec<Aff>>>()?;
    graph.allows(&rows).then_some(rows)
}

/// The one open coordinate of a part that its row walks.
pub fn walked(graph: &Graph, part: usize, row: &Aff) -> Option<usize> {
    let dims = row.linear()?.dims;
    graph.free[part].iter().copied().rfind(|&dim| dims[dim] != 0)
}
