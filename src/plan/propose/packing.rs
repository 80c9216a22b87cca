//! Each result combines values of its row with values of its column: pack both, and keep a tile of
//! results in registers.

use super::{Context, Proposal};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{product, strides, tuning};
use crate::transform::Step;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    if !context.may_pack() {
        return None;
    }
    let product = product::find(context.scop, graph, context.results(), context.target)?;
    let change = Change::Product { rows: product.tile_rows, columns: product.lanes * product.tile_vectors };
    let mut gain = Gain::along(graph.stmt(0), change, &[product.row, product.column], product.column, tuning::PRODUCT);
    let stmt = context.stmt(graph, 0);
    let sums = (0..stmt.depth()).filter(|&dim| strides::is_sum(context.scop, stmt, dim)).count();
    let least_terms = if sums == 1 { tuning::PRODUCT.across } else { 1 };
    gain.sums = (gain.least.len()..).take(product.sums.len()).collect();
    gain.least.extend(product.sums.iter().map(|&sum| (sum, least_terms)));
    Some(Proposal {
        steps: vec![Step::Pack { part: graph.parts[0].id(), depth: graph.depth(), product: Box::new(product) }],
        gains: vec![gain],
        parallel: if context.may_use_threads() { vec![graph.next_loop()] } else { Vec::new() },
        ..Proposal::default()
    })
}
