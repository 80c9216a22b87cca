//! The order of a product that cannot be packed, such as a triangular solve or the fringe of one of its blocks.
//!
//! A loop over independent columns, or rows, goes outermost and gets lanes. A strip of them then stays in
//! cache, and with the sum innermost its results stay in registers.

use super::Context;
use super::vectors::{self, Role};
use crate::isl::Aff;
use crate::model::Product;
use crate::plan::graph::Graph;
use crate::plan::{product, rows, strides};

/// The two coordinates of a product's results.
struct Strips {
    /// It has the lanes.
    across: usize,
    along: usize,
    /// The lanes lie far apart.
    are_transposed: bool,
}

/// The rows of the loop over the strips, or of the one just inside it.
pub fn next_loop(context: &Context, graph: &Graph, lead: usize) -> Option<Vec<Aff>> {
    let scop = context.scop;
    if let Some(Strips { along, .. }) = around(context, graph, lead) {
        // The source may walk the results against the direction in which they wait for each other.
        return rows::align(scop, graph, lead, along).or_else(|| rows::align_backwards(scop, graph, lead, along));
    }
    let strips = Strips::of(context, graph, lead, &graph.free[lead])?;
    let rows = rows::align(scop, graph, lead, strips.across)?;
    let role = |part: usize| if graph.free[part].len() < graph.free[lead].len() { Role::Light } else { Role::Sum };
    let roles: Vec<Role> = graph.indices().map(role).collect();
    let has_lanes = strips.are_transposed || vectors::width_around_loops(context, graph, &rows, &roles).is_some();
    (has_lanes && graph.is_parallel(&rows)).then_some(rows)
}

/// Whether the loop just around a part is over its strips.
pub fn is_in_a_strip(context: &Context, graph: &Graph, part: usize) -> bool {
    around(context, graph, part).is_some()
}

fn around(context: &Context, graph: &Graph, part: usize) -> Option<Strips> {
    let walked = graph.parts[part].rows.last()?.linear()?.dims.iter().rposition(|&slope| slope != 0)?;
    let mut dims = [&graph.free[part][..], &[walked]].concat();
    dims.sort_unstable();
    Strips::of(context, graph, part, &dims).filter(|strips| strips.across == walked)
}

impl Strips {
    /// Those that a part should have, if it is a product over these coordinates.
    fn of(context: &Context, graph: &Graph, part: usize, dims: &[usize]) -> Option<Strips> {
        let (scop, stmt) = (context.scop, context.stmt(graph, part));
        let Product { row, column, .. } = product::shape(scop, stmt, dims, context.results(), context.target)?;
        let slanted = strides::slanted_bounds(&stmt.domain);
        let is_slanted = |dim: usize| slanted.iter().any(|slopes| slopes[dim] != 0);
        // In a block, columns that make a triangle with the sum are too few for lanes.
        if context.is_tiled && is_slanted(column) && !is_slanted(row) {
            return Some(Strips { across: row, along: column, are_transposed: true });
        }
        // Columns are better innermost if their results lie side by side, and no row waits for another.
        let are_rows_free = || graph.subgraph(&[part]).is_parallel(&[Aff::var(&stmt.domain.space(), row)]);
        let is_better_innermost = strides::suits_lanes(scop, stmt, column) && are_rows_free();
        (strides::suits_lanes_around_sum(scop, stmt, column) && !is_better_innermost).then_some(Strips {
            across: column,
            along: row,
            are_transposed: false,
        })
    }
}
