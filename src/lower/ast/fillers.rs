//! Leaves that do nothing, and only steer how isl writes a loop. A filler comes first in the body, and has
//! a convex set of iterations that holds those of all parts. So isl keeps the loop whole, with plain bounds.

use crate::isl::{Aff, Set};
use crate::model::{Part, Tree};

/// So many iterations past those of the parts cost next to nothing.
const FEW_ITERATIONS: i64 = 64;

pub fn loops_to_fill(tree: &Tree) -> Vec<&Tree> {
    let mut found = Vec::new();
    collect(tree, 0, false, &mut found);
    found
}

fn collect<'t>(tree: &'t Tree, depth: usize, in_wavefront: bool, found: &mut Vec<&'t Tree>) {
    let Tree::Loop(style, body) = tree else {
        return tree.children().iter().for_each(|child| collect(child, depth, in_wavefront, found));
    };
    let parts = body.parts();
    if parts.len() > 1 && (has_scattered_tiles(&parts, depth) || (in_wavefront && has_a_start(&parts, depth))) {
        found.push(tree);
    }
    let is_wavefront = style.copies.is_some() && style.lanes.is_none() && !style.independent;
    collect(body, depth + 1, is_wavefront, found);
}

/// Whether this is the last loop over tiles, and a parameter says in which of them a part lies. isl would
/// bound those loops exactly, by long chains of cases. A few empty tiles cost far less.
fn has_scattered_tiles(parts: &[&Part], depth: usize) -> bool {
    let is_tiled = |part: &Part, level: usize| part.rows.get(level).is_some_and(|row| row.linear().is_none());
    let has_a_param = |part: &&Part| part.rows[..=depth].iter().any(|row| !row.to_pw().used_params().is_empty());
    parts.iter().all(|part| is_tiled(part, depth) && !is_tiled(part, depth + 1)) && parts.iter().any(has_a_param)
}

/// Whether the first part has no loop of its own here. isl would move it out, and the copies of the loop
/// around would then have to run one after another.
fn has_a_start(parts: &[&Part], depth: usize) -> bool {
    parts[0].domain.rank() <= depth
}

/// The iterations of the filler of a loop with this body, inside so many loops.
pub fn iterations(body: &Tree, loops: usize) -> Option<Set> {
    let iterations_of = |part: &Part| part.placement().range().with_rank(loops).remove_divs();
    let each: Vec<Set> = body.parts().into_iter().map(iterations_of).collect();
    let hull = each.iter().cloned().reduce(|all, more| all.union(&more))?.simple_hull();
    let (near, far): (Vec<Aff>, Vec<Aff>) = hull.inequalities().into_iter().partition(|bound| is_near(bound, &each));
    let mut filled = hull.to_set();
    if !far.is_empty() {
        filled = near.iter().fold(Set::universe(&filled.space()), |set, bound| set.intersect(&bound.nonneg_set()));
    }
    Some(filled).filter(Set::is_bounded)
}

/// Whether a bound of the hull stays close to the parts at all sizes. isl moves a bound out until it holds
/// for the largest parameters, such as the greatest `short`, and the loop would go that far on every run.
fn is_near(bound: &Aff, parts: &[Set]) -> bool {
    let Some(linear) = bound.linear() else { return false };
    let Some(steepest) = linear.dims.iter().map(|slope| slope.saturating_abs()).max() else { return true };
    let slack = FEW_ITERATIONS.saturating_mul(steepest);
    let always_comes_close = |part: &Set| {
        let close = part.intersect(&bound.neg().plus(slack).nonneg_set());
        part.params().is_subset(&close.params())
    };
    steepest == 0 || linear.constant <= slack || parts.iter().any(always_comes_close)
}
