//! Packing: the loops from a depth on, around a part that is alone in them, become one blocked
//! product. The loops outside stay, so the product may lie in a tile or in a batch.

use super::{Misfit, Site};
use crate::model::{PartId, Product, Tree};

pub fn pack(tree: &Tree, part: PartId, depth: usize, product: &Product) -> Result<Tree, Misfit> {
    let site = Site::of_part(part, depth);
    let mut leaf = site.nodes(tree)?[0].parts()[0].clone();
    leaf.rows.truncate(depth);
    site.replace(tree, Tree::Product(leaf, Box::new(product.clone())))
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, PRODUCT, small_product};
    use super::*;

    fn pack_at(example: &Example, depth: usize) -> Step {
        let product = small_product();
        Step::Pack { part: example.part("S"), depth, product: Box::new(product) }
    }

    #[test]
    fn a_product_on_threads_lies_in_a_tile() {
        let example = Example::new(PRODUCT);
        let tile = Step::Tile { axis: example.axis(0, "S: k"), size: 48 };
        let after = example.after(&[tile, pack_at(&example, 1), Step::Threads(example.at("S", 1))]);
        assert_eq!(after.unwrap(), "for { product (threads) S[floor((k)/48)] }");
    }

    #[test]
    fn a_product_is_not_jammed() {
        let example = Example::new(PRODUCT);
        let tile = Step::Tile { axis: example.axis(0, "S: i"), size: 48 };
        let jam = Step::Jam { at: example.at("S", 0), copies: 2 };
        assert_eq!(example.after(&[tile, jam, pack_at(&example, 1)]), Err(Misfit::JammedProduct));
    }
}
