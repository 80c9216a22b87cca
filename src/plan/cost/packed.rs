//! The time of the core for a packed product: its packing, its tiles, and the copies of those at the edges.

use super::Cycles;
use super::leaf::Run;
use super::machine::Item;
use super::traffic::Walk;
use crate::model::Product;

pub fn cycles(run: &Run, product: &Product) -> Cycles {
    let (row, column) = (run.leaf.depth(), run.leaf.depth() + 1);
    let (rows, columns, terms) = (run.trips[row], run.trips[column], run.trips[column + 1..].iter().product::<f64>());
    let [height, vectors, lanes] = [product.tile_rows, product.tile_vectors, product.lanes].map(f64::from);
    let [left, right] = [&product.left, &product.right].map(|values| values.len() as f64);
    let (down, across) = ((rows / height).ceil(), (columns / (vectors * lanes)).ceil());
    let whole_tiles = (rows / height).floor() * (columns / (vectors * lanes)).floor();

    let arithmetic = Item::TileOperation * (height * vectors * run.leaf.body.mixed_operations(row, column));
    let for_a_term = arithmetic.max(Item::Load * (height * left + vectors * right));
    let visits = (terms / f64::from(product.block_sums)).ceil();
    let tiles = (for_a_term * terms + Item::TileVisit * visits) * (down * across);
    let edges = Item::EdgeRow * ((down * across - whole_tiles) * visits * height.min(rows));

    let right_moves = across * vectors * moves_per_vector(run, product);
    let row_blocks = (rows / f64::from(product.block_rows)).ceil();
    let packing = Item::PackLeft * (down * height * left) + Item::PackRight * (row_blocks * right_moves * right);
    (Item::ProductStart * 1.0 + tiles + edges + packing * terms) * run.starts(row)
}

/// To pack one vector of a right value: a load, a transposed load, or a load for each lane.
fn moves_per_vector(run: &Run, product: &Product) -> f64 {
    let (column, innermost, lanes) = (run.leaf.depth() + 1, run.trips.len() - 1, f64::from(product.lanes));
    let operands = run.leaf.touches.iter().filter(|touch| touch.node != product.read && touch.node != product.write);
    let moves = operands.map(|touch| match touch.walk(column) {
        Walk::Stays | Walk::Along(1.0) => 1.0,
        _ if touch.can_be_transposed(innermost) && run.trips[innermost] >= lanes => lanes.log2(),
        _ => lanes,
    });
    moves.fold(1.0, f64::max)
}
