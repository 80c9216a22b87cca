//! Finds trees whose loops would mostly run idle.
//!
//! A loop walks all that lies between the iterations of its parts. If the parts point in different
//! directions, the loops that they share sweep a space of more dimensions than any of them has: two planes
//! in three loops take n^3 steps for n^2 instances. The costs count instances, so they do not show this.
//! Two narrow bands that a parameter sets apart do likewise: the loops walk the gap between them.

use super::strides;
use crate::isl::{Aff, Dim, Map, PwAff, Set};
use crate::model::{Part, Scop, Tree};
use crate::transform::Span;

/// Whether a loop, with those around it, sweeps more dimensions than its statements have.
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
    swept_dimensions(&parts, loops + 1) > deepest
        || has_bands_apart(&parts, loops + 1)
        || has_idle_loops_within(scop, body, loops + 1)
}

/// Whether each part has a bounded run in the last of the `loops`, but all of them together do not.
fn has_bands_apart(parts: &[&Part], loops: usize) -> bool {
    if loops < 2 || parts.len() < 2 || !parts.iter().all(|part| is_a_band(&part.domain)) {
        return false;
    }
    let iterations_of = |part: &&Part| {
        let rows: Vec<PwAff> = part.rows[..loops].iter().map(Aff::to_pw).collect();
        part.domain.apply(&Map::from_functions(&part.domain.space(), &rows))
    };
    let each: Vec<Set> = parts.iter().map(iterations_of).collect();
    each.iter().all(|own| are_near(own, own)) && each[1..].iter().any(|other| !are_near(&each[0], other))
}

/// Whether it lies between two parallel bounds that are slanted.
fn is_a_band(domain: &Set) -> bool {
    let bounds = strides::slanted_bounds(domain);
    bounds.iter().any(|own| bounds.contains(&own.iter().map(|slope| -slope).collect()))
}

/// Whether iterations that differ only in the last loop are a bounded distance apart.
fn are_near(first: &Set, second: &Set) -> bool {
    let last = first.rank() - 1;
    let all_pairs = Map::from_domain_and_range(first, second);
    let pairs = (0..last).fold(all_pairs, |pairs, dim| pairs.equate(Dim::In, dim, Dim::Out, dim));
    let counter = Aff::var(&first.space(), last);
    let (distance, pairs) = (pairs.distance(&counter, &counter), pairs.wrap());
    pairs.is_empty() || (pairs.min_val(&distance).is_some() && pairs.max_val(&distance).is_some())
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
