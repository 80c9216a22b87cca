//! Lanes along a sum: an innermost loop adds a vector of its terms at a time, to partial sums.

use super::{LoopAt, Misfit};
use crate::model::{LaneSum, Tree};

pub fn lane_sum(tree: &Tree, at: LoopAt, sum: LaneSum) -> Result<Tree, Misfit> {
    match at.node(tree)?.children() {
        [Tree::Leaf(part)] if part.stmt == sum.stmt => at.restyle(tree, |style| style.sum = Some(sum)),
        _ => Err(Misfit::NotOneSum),
    }
}
