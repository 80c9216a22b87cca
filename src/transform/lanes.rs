//! Vectorization: neighbouring iterations of a loop, at any depth, run in the lanes of a vector.

use super::{LoopAt, Misfit};
use crate::model::Tree;

/// One lane makes a scalar loop again.
pub fn lanes(tree: &Tree, at: LoopAt, count: u32) -> Result<Tree, Misfit> {
    if count == 0 {
        return Err(Misfit::BadCount);
    }
    at.restyle(tree, |style| style.lanes = (count > 1).then_some(count))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, PRODUCT};
    use super::*;

    #[test]
    fn one_loop_of_a_nest_has_the_lanes() {
        let example = Example::new(PRODUCT);
        let lanes = |depth| Step::Lanes { at: example.at("S", depth), count: 4 };
        assert_eq!(example.after(&[lanes(1)]).unwrap(), "for { for (4 lanes) { for { S[i, j, k] } } }");
        assert_eq!(example.after(&[lanes(1), lanes(0)]), Err(Misfit::NestedLanes));
        assert_eq!(example.after(&[lanes(1), lanes(2)]), Err(Misfit::NestedLanes));
    }
}
