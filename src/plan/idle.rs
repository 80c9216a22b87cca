//! Finds trees whose loops would mostly run idle.
//!
//! A loop walks all that lies between the iterations of its parts. If the parts point in different
//! directions, the loops that they share sweep a space of more dimensions than any of them has: two planes
//! in three loops take n^3 steps for n^2 instances. The costs count instances, so they do not show this.

use crate::isl::Aff;
use crate::model::{Part, Scop, Tree};
use crate::transform::Span;

/// Whether a loop, with those around it, sweeps more dimensions than the deepest of its statements has.
pub fn has_idle_loops(scop: &Scop, tree: &Tree) -> bool {
    has_idle_loops_within(scop, tree, 0)
}

/// The tree lies in so many `loops`.
fn has_idle_loops_within(scop: &Scop, tree: &Tree, loops: usize) -> bool {
    let Tree::Loop(_, body) = tree else {
        return tree.children().iter().any(|child| has_idle_loops_within(scop, child, loops));
    };
    let parts = body.parts();
    let deepest = parts.iter().map(|part| scop.stmts[part.stmt].depth()).max().unwrap_or(0);
    swept_dimensions(&parts, loops + 1) > deepest || has_idle_loops_within(scop, body, loops + 1)
}

/// How many of the outermost `loops` do not follow from those around them, in one way for all parts.
fn swept_dimensions(parts: &[&Part], loops: usize) -> usize {
    let mut directions = Span::default();
    for depth in 0..loops {
        let of_all: Vec<i64> = parts.iter().flat_map(|part| slopes(part, &part.rows[depth])).collect();
        directions.add(&of_all);
    }
    directions.dimension()
}

/// A loop over tiles has none, since the loop within the tile makes up the dimension with it.
fn slopes(part: &Part, row: &Aff) -> Vec<i64> {
    row.linear().map_or_else(|| vec![0; part.domain.rank()], |linear| linear.dims)
}
