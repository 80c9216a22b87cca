//! Fusion: neighbouring nests get one outermost loop. In each iteration they keep their order.

use super::{Axis, Misfit, interchange};
use crate::model::Tree;

pub fn fuse(tree: &Tree, axis: &Axis) -> Result<Tree, Misfit> {
    let site = axis.site();
    let bodies = site.nodes(tree)?.iter().map(|nest| interchange::inside(axis, nest));
    site.replace(tree, Tree::plain_loop(Tree::sequence(bodies)))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_NESTS};

    #[test]
    fn each_nest_may_lend_another_loop_and_lag_behind() {
        let example = Example::new(TWO_NESTS);
        let after = example.after(&[Step::Fuse(example.axis(0, "S: i; T: j + 1"))]);
        assert_eq!(after.unwrap(), "for { for { S[i, j] }; for { T[1 + j, i] } }");
    }

    #[test]
    fn it_goes_on_inwards() {
        let example = Example::new(TWO_NESTS);
        let steps = [Step::Fuse(example.axis(0, "S: i; T: i")), Step::Fuse(example.axis(1, "S: j; T: j"))];
        assert_eq!(example.after(&steps).unwrap(), "for { for { S[i, j]; T[i, j] } }");
    }
}
