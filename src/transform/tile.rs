//! Tiling: a new outer loop takes the values of a row `size` at a time. The loops inside stay, and
//! each walks what lies in the tile. A tile of several dimensions takes one step for each.

use super::{Axis, Misfit};
use crate::model::Tree;

pub fn tile(tree: &Tree, axis: &Axis, size: i64) -> Result<Tree, Misfit> {
    if size < 1 {
        return Err(Misfit::BadCount);
    }
    let rows = axis.rows.iter().map(|(part, row)| (*part, row.floor_div(size))).collect();
    let (tiles, site) = (Axis { depth: axis.depth, rows }, axis.site());
    let body = site.nodes(tree)?.iter().map(|node| tiles.deepen(node));
    site.replace(tree, Tree::plain_loop(Tree::sequence(body)))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, TWO_NESTS};
    use super::*;

    #[test]
    fn tiles_hold_smaller_tiles() {
        let example = Example::new(TWO_NESTS);
        let tile = |depth, size| Step::Tile { axis: example.axis(depth, "T: j"), size };
        assert_eq!(
            example.after(&[tile(0, 64), tile(1, 8)]).unwrap(),
            "for { for { S[i, j] } }; for { for { for { for { T[floor((j)/64), floor((j)/8), i, j] } } } }"
        );
        assert_eq!(example.after(&[tile(0, 0)]), Err(Misfit::BadCount));
    }

    #[test]
    fn one_tile_may_hold_several_nests() {
        let example = Example::new(TWO_NESTS);
        let after = example.after(&[Step::Tile { axis: example.axis(0, "S: i; T: i"), size: 4 }]);
        assert_eq!(
            after.unwrap(),
            "for { for { for { S[floor((i)/4), i, j] } }; for { for { T[floor((i)/4), i, j] } } }"
        );
    }
}
