//! The time of the core for a packed product: its packing, its tiles, and the copies of those at the edges.

use super::leaf::Run;
use super::machine::{Item, SHORT_SUM_OPERATIONS};
use super::traffic::Walk;
use super::{Cycles, units};
use crate::model::Product;
use crate::target::dots::DotKind;

pub fn cycles(run: &Run, product: &Product) -> Cycles {
    let (row, column) = (run.leaf.depth(), run.leaf.depth() + 1);
    let (rows, columns, terms) = (run.trips[row], run.trips[column], run.trips[column + 1..].iter().product::<f64>());
    let terms = product.dot.map_or(terms, |dot| {
        let innermost = run.trips[run.trips.len() - 1].max(1.0);
        terms / innermost * (innermost / f64::from(dot.kind.terms())).ceil()
    });
    let [height, vectors, lanes] = [product.tile_rows, product.tile_vectors, product.lanes].map(f64::from);
    let words = product.short_sum.as_ref().map_or(0.0, |sum| sum.words() as f64);
    let [left, right] = [&product.left, &product.right].map(|values| values.len() as f64 + words);
    // What the wide tiles leave of a row goes to tiles of one vector.
    let (down, all_vectors) = ((rows / height).ceil(), (columns / lanes).ceil());
    let (wide, narrow) = ((all_vectors / vectors).floor(), all_vectors % vectors);
    let whole_tiles = (rows / height).floor() * (wide + narrow - f64::from(columns % lanes > 0.0));

    let operations = match product.dot.map(|dot| dot.kind) {
        None if words > 0.0 => 1.5 * words + SHORT_SUM_OPERATIONS,
        None => units::mixed_operations(&run.leaf.body),
        Some(DotKind::MixedBytes | DotKind::SignedBytes) => 1.0,
        Some(DotKind::Pairs) => 2.0,
        Some(DotKind::Distances) => 6.0,
    };
    let visits = (terms / f64::from(product.block_sums)).ceil();
    let one_tile = |vectors: f64| {
        let arithmetic = Item::TileOperation * (height * vectors * operations);
        arithmetic.max(Item::Load * (height * left + vectors * right)) * terms + Item::TileVisit * visits
    };
    let tiles = (one_tile(vectors) * wide + one_tile(1.0) * narrow) * down;
    let edges = Item::EdgeRow * ((down * (wide + narrow) - whole_tiles) * visits * height.min(rows));

    let right_moves = columns / lanes * moves_per_vector(run, product) + vectors;
    let row_blocks = (rows / f64::from(product.block_rows)).ceil();
    let packing = Item::PackLeft * (down * height * left) + Item::PackRight * (row_blocks * right_moves * right);
    let packing = packing + Item::PackEdge * (row_blocks * f64::from(columns % (lanes * vectors) > 0.0));
    (Item::ProductStart * 1.0 + tiles + edges + packing * terms) * run.starts(row)
}

/// To pack one vector of a right value: a load, a transposed load, or a load for each lane.
fn moves_per_vector(run: &Run, product: &Product) -> f64 {
    let (column, innermost, lanes) = (run.leaf.depth() + 1, run.trips.len() - 1, f64::from(product.lanes));
    if product.short_sum.is_some() {
        return 2.0 * lanes;
    }
    let operands = run.leaf.touches.iter().filter(|touch| touch.node != product.read && touch.node != product.write);
    let moves = operands.map(|touch| match touch.walk(column) {
        Walk::Stays | Walk::Along(1.0) => product.dot.map_or(1.0, |dot| dot.kind.terms().into()),
        _ if product.dot.is_some() => lanes,
        _ if touch.can_be_transposed(innermost) && run.trips[innermost] >= lanes => lanes.log2(),
        _ => lanes,
    });
    moves.fold(1.0, f64::max)
}
