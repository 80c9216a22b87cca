//! Leaves that do nothing, and only steer how isl writes a loop. A filler comes first in the body, and has
//! a convex set of iterations that holds those of all parts. So isl keeps the loop whole, with plain bounds.

use crate::isl::Set;
use crate::model::{Part, Tree};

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
    let each = body.parts().into_iter().map(|part| part.placement().range().with_rank(loops).remove_divs());
    Some(each.reduce(|all, more| all.union(&more))?.simple_hull().to_set()).filter(Set::is_bounded)
}
