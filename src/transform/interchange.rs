//! Interchange: a nest gets a new outermost loop, and the loop that this makes needless is dropped.
//!
//! The rows are any functions, and differ from part to part. So this also reverses and shifts, and
//! moves a statement of an imperfect nest into the iteration that its row names.

use super::collapse::without_fixed_loops;
use super::{Axis, Misfit};
use crate::model::Tree;

pub fn interchange(tree: &Tree, axis: &Axis) -> Result<Tree, Misfit> {
    let site = axis.site();
    let [nest] = site.nodes(tree)? else { return Err(Misfit::NotOneNest) };
    site.replace(tree, Tree::plain_loop(inside(axis, nest)))
}

/// What is left of a nest in one iteration of the axis.
pub(super) fn inside(axis: &Axis, nest: &Tree) -> Tree {
    without_fixed_loops(axis.deepen(nest), axis.depth + 1)
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, PRODUCT, TWO_NESTS};
    use super::*;

    #[test]
    fn any_loop_can_become_the_outermost() {
        let example = Example::new(PRODUCT);
        let after = |depth, rows| example.after(&[Step::Interchange(example.axis(depth, rows))]).unwrap();
        assert_eq!(after(0, "S: k"), "for { for { for { S[k, i, j] } } }");
        assert_eq!(after(1, "S: -k"), "for { for { for { S[i, -k, j] } } }");
        assert_eq!(after(0, "S: i + j"), "for { for { for { S[i + j, i, k] } } }");
    }

    #[test]
    fn a_statement_beside_the_inner_loop_goes_where_its_row_says() {
        let example = Example::new(
            "params n\n array A[n, n], X[n]
             S[i] at 0 0 : 0 <= i < n\n X[i] = 0
             T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n\n X[i] = f(X[i], A[j, i])",
        );
        let after = example.after(&[Step::Interchange(example.axis(0, "S: 0; T: j"))]);
        assert_eq!(after.unwrap(), "for { for { S[0, i]; T[j, i] } }");
    }

    #[test]
    fn two_nests_are_for_fusion() {
        let example = Example::new(TWO_NESTS);
        assert_eq!(example.after(&[Step::Interchange(example.axis(0, "S: i; T: i"))]), Err(Misfit::NotOneNest));
    }
}
