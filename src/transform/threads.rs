//! Threads share out the iterations of a loop, or the rows of a packed product.

use super::{LoopAt, Misfit};
use crate::model::Tree;

pub fn threads(tree: &Tree, at: LoopAt) -> Result<Tree, Misfit> {
    let mut node = at.node(tree)?.clone();
    match &mut node {
        Tree::Loop(style, _) => style.threads = true,
        Tree::Product(_, product) => product.threads = true,
        _ => return Err(Misfit::NoSuchLoop),
    }
    at.replace(tree, node)
}

pub(super) fn has_threads(node: &Tree) -> bool {
    match node {
        Tree::Loop(style, _) => style.threads,
        Tree::Product(_, product) => product.threads,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_STATEMENTS};
    use super::*;

    #[test]
    fn threads_go_inside_tiles_of_time() {
        let example = Example::new(TWO_STATEMENTS);
        let steps = [Step::Tile { axis: example.axis(0, "S: i; T: i"), size: 4 }, Step::Threads(example.at("S", 2))];
        assert_eq!(
            example.after(&steps).unwrap(),
            "for { for { for (threads) { S[floor((i)/4), i, j]; T[floor((i)/4), i, j] } } }"
        );
    }

    #[test]
    fn threads_start_only_from_one_iteration_at_a_time() {
        let example = Example::new(TWO_STATEMENTS);
        let threads = |depth| Step::Threads(example.at("S", depth));
        let jam = Step::Jam { at: example.at("S", 0), copies: 2 };
        assert_eq!(example.after(&[threads(1), threads(0)]), Err(Misfit::NestedThreads));
        assert_eq!(example.after(&[jam, threads(1)]), Err(Misfit::JammedThreads));
    }
}
