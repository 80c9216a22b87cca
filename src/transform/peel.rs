//! Peeling: cuts vector code where a subscript changes its formula, as a clamped one does at an edge,
//! and any code where an inner loop skips an iteration that differs between lanes or jammed copies. Each
//! instance keeps its rows, so the order stays as it is.

use crate::isl::{Dim, Set};
use crate::model::{Part, PartId, Scop, Style, Tree};

/// The subsets of a part on which all its subscripts are affine.
pub struct Cases {
    subsets: Vec<Set>,
    /// For each subscript that has cases, the innermost loop that decides among them.
    deciding_depths: Vec<usize>,
}

/// Of the loops around a tree, the depths of the outermost with lanes and of the outermost with copies.
#[derive(Clone, Copy, Default)]
pub struct WideLoops {
    lanes: Option<usize>,
    copies: Option<usize>,
}

impl WideLoops {
    /// With one more loop, at this depth.
    pub fn and(self, style: &Style, depth: usize) -> WideLoops {
        WideLoops {
            lanes: self.lanes.or(style.lanes.map(|_| depth)),
            copies: self.copies.or(style.copies.map(|_| depth)),
        }
    }
}

/// `None` if there is but one case, or more than `most`.
pub fn cases_to_peel(scop: &Scop, part: &Part, around: WideLoops, most: usize) -> Option<Cases> {
    let Some(lanes) = around.lanes else { return sides_of_a_gap(part, around.copies?) };
    let whole = || Cases { subsets: vec![part.domain.clone()], deciding_depths: Vec::new() };
    let mut found = sides_of_a_gap(part, lanes).unwrap_or_else(whole);
    let subscripts = scop.stmts[part.stmt].accesses().flat_map(|(_, access)| access.subscripts.iter().flatten());
    for subscript in subscripts.filter(|subscript| subscript.piece_count() > 1) {
        let cases: Vec<Set> = subscript.cases().into_iter().map(|(case, _)| case).collect();
        let halves = found.subsets.iter().flat_map(|subset| cases.iter().map(|case| subset.intersect(case)));
        found.subsets = halves.filter(|half| !half.is_empty()).collect();
        if found.subsets.len() > most {
            return None;
        }
        found.deciding_depths.extend(deciding_depth(part, &cases));
    }
    (found.subsets.len() > 1).then_some(found)
}

/// The instances before and after what a loop inside that at depth `wide` skips, as with `if (j == i) continue`.
fn sides_of_a_gap(part: &Part, wide: usize) -> Option<Cases> {
    let [before, after] = &part.domain.disjuncts()[..] else { return None };
    let subsets = vec![before.to_set(), after.to_set()];
    let depth = deciding_depth(part, &subsets).filter(|&depth| depth > wide)?;
    subsets[0].is_disjoint(&subsets[1]).then(|| Cases { subsets, deciding_depths: vec![depth] })
}

fn deciding_depth(part: &Part, cases: &[Set]) -> Option<usize> {
    let tests: Vec<Set> = cases.iter().map(|case| case.gist(&part.domain)).collect();
    let is_tested = |&dim: &usize| tests.iter().any(|test| test.involves_dims(Dim::Out, dim, 1));
    let dims: Vec<usize> = (0..part.domain.rank()).filter(is_tested).collect();
    part.rows.iter().rposition(|row| dims.iter().any(|&dim| row.involves_dims(Dim::In, dim, 1)))
}

pub fn peel(scop: &Scop, tree: &Tree, most_pieces: usize) -> Tree {
    let taken: Vec<PartId> = tree.parts().into_iter().map(Part::id).collect();
    let mut peeled = tree.clone();
    Peeler { scop, most_pieces, taken }.cut(&mut peeled, 0, WideLoops::default());
    peeled
}

struct Peeler<'a> {
    scop: &'a Scop,
    most_pieces: usize,
    taken: Vec<PartId>,
}

impl Peeler<'_> {
    /// Returns the depths of the loops that must be cut with the leaves.
    fn cut(&mut self, tree: &mut Tree, depth: usize, around: WideLoops) -> Vec<usize> {
        match tree {
            Tree::Leaf(part) => {
                let Some(cases) = cases_to_peel(self.scop, part, around, self.most_pieces) else { return Vec::new() };
                *tree = self.pieces(part, cases.subsets);
                cases.deciding_depths
            }
            Tree::Loop(style, body) => {
                let depths = self.cut(body, depth + 1, around.and(style, depth));
                style.separate |= depths.contains(&depth);
                depths
            }
            Tree::Sequence(nodes) => {
                let depths = nodes.iter_mut().flat_map(|node| self.cut(node, depth, around)).collect();
                *tree = Tree::sequence(std::mem::take(nodes));
                depths
            }
            Tree::Product(..) => Vec::new(),
        }
    }

    /// The first piece keeps the name of the whole.
    fn pieces(&mut self, whole: &Part, subsets: Vec<Set>) -> Tree {
        self.taken.retain(|&id| id != whole.id());
        let mut piece = whole.piece;
        let mut leaves = Vec::new();
        for domain in subsets {
            while self.taken.contains(&PartId { stmt: whole.stmt, piece }) {
                piece += 1;
            }
            self.taken.push(PartId { stmt: whole.stmt, piece });
            leaves.push(Tree::Leaf(Part { piece, domain, ..whole.clone() }));
        }
        Tree::sequence(leaves)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::Example;

    #[test]
    fn a_clamped_subscript_is_cut_only_in_lanes() {
        let example = Example::new("params n\n array A[n], B[n]\n S[i] at 0 0 : 0 <= i < n\n B[i] = A[max(i - 2, 0)]");
        let lanes = || Step::Lanes { at: example.at("S", 0), count: 4 };
        let peel = |most_pieces| Step::Peel { most_pieces };
        assert_eq!(example.after(&[lanes(), peel(2)]).unwrap(), "for (4 lanes, separate) { S[i]; S.1[i] }");
        assert_eq!(example.after(&[lanes(), peel(1)]).unwrap(), "for (4 lanes) { S[i] }");
        assert_eq!(example.after(&[peel(2)]).unwrap(), "for { S[i] }");
    }
}
