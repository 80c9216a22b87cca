//! Splitting: some instances of a part become a part of their own, which other steps can then move.
//! Each instance keeps its rows, so the order stays as it is.

use super::site::holds;
use super::{LoopAt, Misfit};
use crate::isl::Set;
use crate::model::{Part, PartId, Tree};

/// The `chosen` instances get the number `piece`, and the others keep the part's name.
pub fn split(tree: &Tree, id: PartId, chosen: &Set, piece: usize) -> Result<Tree, Misfit> {
    if holds(tree, PartId { piece, ..id }) {
        return Err(Misfit::NameTaken);
    }
    let whole = tree.parts().into_iter().find(|part| part.id() == id).ok_or(Misfit::NoSuchPart)?;
    let at = LoopAt { part: id, depth: whole.rows.len() };
    if at.node(tree)?.has_product() {
        return Err(Misfit::SeveralInstances);
    }
    let rest = Part { domain: whole.domain.subtract(chosen).coalesce(), ..whole.clone() };
    let taken = Part { piece, domain: whole.domain.intersect(chosen).coalesce(), ..whole.clone() };
    at.replace(tree, Tree::Sequence(vec![Tree::Leaf(rest), Tree::Leaf(taken)]))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_STATEMENTS};
    use super::*;

    #[test]
    fn the_two_pieces_share_the_domain_out() {
        let example = Example::new(TWO_STATEMENTS);
        let below = example.set("[i, j] : j < i");
        let split = |piece| [Step::Split { part: example.part("S"), chosen: below.clone(), piece }];
        assert_eq!(example.after(&split(1)).unwrap(), "for { for { S[i, j]; S.1[i, j]; T[i, j] } }");
        assert_eq!(example.after(&split(0)), Err(Misfit::NameTaken));

        let tree = example.nest_after(&split(1)).unwrap().tree;
        assert!(tree.parts()[0].domain.is_equal(&example.set("[i, j] : 0 <= i <= j < n")));
        assert!(tree.parts()[1].domain.is_equal(&example.set("[i, j] : 0 <= j < i < n")));
    }
}
