//! Tiles a statement that walks one array along its rows and another down its columns. Stores run along
//! their rows, a few rows at once, so that each line that is read is used up.

use super::{Context, Proposal};
use crate::model::{Scop, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};
use crate::transform::Step;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    let [free] = &graph.free[..] else { return None };
    let &[outer, inner] = &free[..] else { return None };
    let (scop, stmt) = (context.scop, context.stmt(graph, 0));
    if !context.may_tile() || !crosses(scop, stmt, outer, inner) || !crosses(scop, stmt, inner, outer) {
        return None;
    }
    let is_written_down = strides::written(stmt).any(|access| strides::stride(scop, access, inner) == Stride::Long);
    let dims = if is_written_down { [inner, outer] } else { [outer, inner] };
    let [across, along] = dims.map(|dim| [rows::forwards(stmt, dim)]);
    if !graph.is_parallel(&across) || !graph.is_parallel(&along) {
        return None;
    }

    let (rows, columns) = (tuning::CROSSING_ROWS, tuning::CROSSING_COLUMNS);
    let mut proposal = Proposal::default();
    let strip = proposal.tile(context, graph, &across, rows);
    let tile = proposal.tile(&Context { is_tiled: true, ..*context }, &strip, &along, columns);
    let row = tile.inside(&across);
    proposal.steps.extend([
        Step::Interchange(tile.axis(&across)),
        Step::Interchange(row.axis(&along)),
        Step::Jam { at: tile.next_loop(), copies: tuning::CROSSING_COPIES },
    ]);
    proposal.rest.push(row.inside(&along));
    let cells = (context.target.l2_bytes / tuning::CROSSING_CACHE_DIVISOR / strides::lane_bytes(stmt)) as i64;
    let change = Change::CrossingTiles { rows, columns };
    proposal.gains.push(Gain::even(graph.stmt(0), change, free, tuning::CROSSING_ITERATIONS, cells));
    Some(proposal)
}

/// Whether an access goes to the next element along one coordinate, and far away along the other.
fn crosses(scop: &Scop, stmt: &Stmt, along: usize, down: usize) -> bool {
    stmt.accesses().any(|(_, access)| {
        strides::stride(scop, access, along) == Stride::Unit && strides::stride(scop, access, down) == Stride::Long
    })
}
