//! Cuts vector code where a subscript changes its formula, as a clamped one does at an edge.
//! Each instance keeps its rows, so the order stays as it is.

use crate::isl::{Dim, Set};
use crate::model::{Part, Scop, StmtId, Tree};

const MOST_PIECES: usize = 16;

/// The subsets of a part on which all its subscripts are affine, and the innermost row that
/// decides between them for each subscript.
fn pieces(scop: &Scop, part: &Part) -> Option<(Vec<Set>, Vec<usize>)> {
    let (mut subsets, mut rows) = (vec![part.domain.clone()], Vec::new());
    let subscripts = scop.stmts[part.stmt].accesses().flat_map(|(_, access)| access.subscripts.iter().flatten());
    for cases in subscripts.filter(|subscript| subscript.piece_count() > 1).map(|subscript| subscript.cases()) {
        let halves = subsets.iter().flat_map(|subset| cases.iter().map(|(case, _)| subset.intersect(case)));
        subsets = halves.filter(|half| !half.is_empty()).collect();
        (subsets.len() <= MOST_PIECES).then_some(())?;
        let decides = |dim| cases.iter().any(|(case, _)| case.gist(&part.domain).involves_dims(Dim::Out, dim, 1));
        let dims: Vec<usize> = (0..part.domain.rank()).filter(|&dim| decides(dim)).collect();
        rows.extend(part.rows.iter().rposition(|row| dims.iter().any(|&dim| row.involves_dims(Dim::In, dim, 1))));
    }
    (subsets.len() > 1).then_some((subsets, rows))
}

/// Returns the statements that were cut, each with the depth of a loop that must be cut with it.
pub fn cut(scop: &Scop, tree: &mut Tree, depth: usize, in_lanes: bool) -> Vec<(StmtId, usize)> {
    match tree {
        Tree::Leaf(part) if in_lanes => {
            let Some((subsets, rows)) = pieces(scop, part) else { return Vec::new() };
            let cuts = rows.into_iter().map(|row| (part.stmt, row)).collect();
            *tree = Tree::sequence(subsets.into_iter().map(|domain| Tree::Leaf(Part { domain, ..part.clone() })));
            cuts
        }
        Tree::Loop(style, body) => {
            let cuts = cut(scop, body, depth + 1, in_lanes || style.lanes.is_some());
            style.separate = cuts.iter().any(|&(_, row)| row == depth);
            cuts
        }
        _ => tree.children_mut().iter_mut().flat_map(|child| cut(scop, child, depth, in_lanes)).collect(),
    }
}
