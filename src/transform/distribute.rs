//! Distribution: each group of parts gets a copy of the loops, and the groups run one after another.

use super::collapse::without_fixed_loops;
use super::{Misfit, Site};
use crate::model::{PartId, Tree};

pub fn distribute(tree: &Tree, depth: usize, groups: &[Vec<PartId>]) -> Result<Tree, Misfit> {
    let site = Site { depth, parts: groups.concat() };
    let nodes = site.nodes(tree)?;
    let copies = groups.iter().flat_map(|group| nodes.iter().filter_map(|node| only(node, group)));
    site.replace(tree, without_fixed_loops(Tree::sequence(copies), depth))
}

/// A tree less the parts that are not in the group, if that leaves any.
fn only(tree: &Tree, group: &[PartId]) -> Option<Tree> {
    match tree {
        Tree::Leaf(part) | Tree::Product(part, _) => group.contains(&part.id()).then(|| tree.clone()),
        Tree::Loop(style, body) => Some(Tree::Loop(style.clone(), Box::new(only(body, group)?))),
        Tree::Sequence(nodes) => {
            let kept: Vec<Tree> = nodes.iter().filter_map(|node| only(node, group)).collect();
            (!kept.is_empty()).then(|| Tree::sequence(kept))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_STATEMENTS};

    #[test]
    fn each_group_gets_the_loops_from_the_depth_on() {
        let example = Example::new(TWO_STATEMENTS);
        let groups = vec![vec![example.part("T")], vec![example.part("S")]];
        let at = |depth| example.after(&[Step::Distribute { depth, groups: groups.clone() }]).unwrap();
        assert_eq!(at(0), "for { for { T[i, j] } }; for { for { S[i, j] } }");
        assert_eq!(at(1), "for { for { T[i, j] }; for { S[i, j] } }");
        assert_eq!(at(2), "for { for { T[i, j]; S[i, j] } }");
    }

    #[test]
    fn a_loop_that_only_told_the_groups_apart_is_dropped() {
        let example = Example::new(TWO_STATEMENTS);
        let shifted = Step::Interchange(example.axis(0, "S: i; T: i + 1"));
        let apart = Step::Distribute { depth: 1, groups: vec![vec![example.part("T")], vec![example.part("S")]] };
        assert_eq!(example.after(&[shifted, apart]).unwrap(), "for { for { T[1 + i, j] }; for { S[i, j] } }");
    }
}
