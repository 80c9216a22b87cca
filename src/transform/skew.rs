//! Skewing: a multiple of another loop's row is added to the row of a loop.
//!
//! By an outer loop, this only moves each run of the loop, so that it trails the run before. By an
//! inner loop, it turns the iterations into diagonals: a wavefront.

use super::{LoopAt, Misfit};
use crate::model::Tree;

pub fn skew(tree: &Tree, at: LoopAt, by_depth: usize, factor: i64) -> Result<Tree, Misfit> {
    let mut node = at.node(tree)?.clone();
    for part in node.parts_mut() {
        if by_depth == at.depth || by_depth.max(at.depth) >= part.rows.len() {
            return Err(Misfit::NoSuchLoop);
        }
        part.rows[at.depth] = part.rows[at.depth].add(&part.rows[by_depth].scale(factor.into()));
    }
    at.replace(tree, node)
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_STATEMENTS};
    use super::*;

    #[test]
    fn it_moves_every_part_of_the_loop() {
        let example = Example::new(TWO_STATEMENTS);
        let skew = |depth, by_depth| example.after(&[Step::Skew { at: example.at("S", depth), by_depth, factor: 2 }]);
        assert_eq!(skew(1, 0).unwrap(), "for { for { S[i, 2i + j]; T[i, 2i + j] } }");
        assert_eq!(skew(0, 1).unwrap(), "for { for { S[i + 2j, j]; T[i + 2j, j] } }");
        assert_eq!(skew(1, 1), Err(Misfit::NoSuchLoop));
        assert_eq!(skew(1, 2), Err(Misfit::NoSuchLoop));
    }
}
