//! Unroll and jam: neighbouring iterations of a loop go through its body together, as copies that
//! run one after another at each leaf.

use super::{LoopAt, Misfit};
use crate::model::Tree;

/// One copy takes the jamming off again.
pub fn jam(tree: &Tree, at: LoopAt, copies: u32) -> Result<Tree, Misfit> {
    if copies == 0 {
        return Err(Misfit::BadCount);
    }
    at.restyle(tree, |style| style.copies = (copies > 1).then_some(copies))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_STATEMENTS};
    use super::*;

    #[test]
    fn copies_nest_and_come_off_again() {
        let example = Example::new(TWO_STATEMENTS);
        let jam = |depth, copies| Step::Jam { at: example.at("T", depth), copies };
        let both = example.after(&[jam(0, 4), jam(1, 2)]);
        assert_eq!(both.unwrap(), "for (4 copies) { for (2 copies) { S[i, j]; T[i, j] } }");
        assert_eq!(example.after(&[jam(0, 4), jam(0, 1)]), example.after(&[]));
        assert_eq!(example.after(&[jam(2, 2)]), Err(Misfit::NoSuchLoop));
    }
}
