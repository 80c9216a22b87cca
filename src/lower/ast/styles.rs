//! Decides, once, which loops keep the style that the tree gave them. The passes that follow carry
//! out every style that is left.

use super::{Ast, Loop, Run};
use crate::model::{ArrayKind, LaneSum, Scop};

/// What the loops around a node do.
#[derive(Clone, Copy, Default)]
struct Around {
    lanes: bool,
    /// They are jammed or run on threads.
    together: bool,
}

pub fn settle(scop: &Scop, ast: &mut Ast) {
    settle_within(scop, ast, Around::default());
}

fn settle_within(scop: &Scop, ast: &mut Ast, mut around: Around) {
    if let Ast::For(own) = ast {
        let wanted_lanes = own.style.lanes.is_some();
        if own.style.is_jammed() && !can_be_jammed(own) {
            (own.style.lanes, own.style.copies) = (None, None);
        }
        if own.style.lanes.is_some() && (around.lanes || !own.body.runs().all(|run| fits_lanes(scop, run, own.depth))) {
            (own.style.lanes, own.style.copies) = (None, None);
        }
        own.lost_lanes = wanted_lanes && own.style.lanes.is_none();
        own.style.threads &= !around.together;
        own.style.sum = own.style.sum.filter(|sum| !around.lanes && can_sum_in_lanes(scop, own, sum));
        around.lanes |= own.style.lanes.is_some();
        around.together |= own.style.is_jammed() || own.style.threads;
    }
    ast.children_mut().iter_mut().for_each(|child| settle_within(scop, child, around));
}

/// Iterations that depend on each other were found fit for jamming because the loops inside keep
/// them in order. That holds only if isl has left those loops as the tree has them.
fn can_be_jammed(own: &Loop) -> bool {
    !own.body.has_product() && (own.style.independent || has_shape_of_tree(&own.body, own.depth + 1, &mut Vec::new()))
}

/// Whether no loop from `depth` on has been dropped, and no node repeated or moved since those `seen`.
fn has_shape_of_tree(ast: &Ast, depth: usize, seen: &mut Vec<usize>) -> bool {
    let (node, own_depth, inner_depth) = match ast {
        Ast::For(inner) => (inner.node, inner.depth, depth + 1),
        Ast::Run(run) => (run.node, run.depth, depth),
        _ => return ast.children().iter().all(|child| has_shape_of_tree(child, depth, seen)),
    };
    let is_next = seen.last().is_none_or(|&last| last < node);
    seen.push(node);
    is_next && own_depth == depth && ast.children().iter().all(|child| has_shape_of_tree(child, inner_depth, seen))
}

fn can_sum_in_lanes(scop: &Scop, own: &Loop, sum: &LaneSum) -> bool {
    let is_plain = own.step == 1 && !own.style.is_jammed() && !own.style.threads;
    is_plain && matches!(&own.body, Ast::Run(run) if run.is_one_sum_along(scop, sum, own.depth))
}

/// A scalar that all lanes share has no room for what each of them writes.
fn fits_lanes(scop: &Scop, run: &Run, depth: usize) -> bool {
    let stmt = &scop.stmts[run.stmt];
    let is_shared_scalar = |kind: &ArrayKind| match kind {
        ArrayKind::Scalar { .. } => true,
        ArrayKind::Buffer { folded, .. } => !folded.contains(&None) && folded.iter().all(|&own| own < Some(depth)),
        _ => false,
    };
    let mut written = stmt.accesses().filter(|&(id, _)| stmt.body[id].is_write());
    stmt.can_run_in_lanes() && !written.any(|(_, access)| is_shared_scalar(&scop.arrays[access.array].kind))
}
