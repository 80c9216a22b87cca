//! Tiles a statement that walks one array along its rows and another down its columns. Stores run along
//! their rows, a few rows at once, so that each line that is read is used up. Numbers go through registers
//! in blocks instead, which are transposed there.

use super::{Context, Proposal};
use crate::model::{Node, Op, Scop, Stmt};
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

    let lanes = lanes_for_blocks(context, stmt, dims);
    // The rows of a tile use up each line that it reads.
    let narrowest = stmt.body.iter().filter(|node| node.is_read()).map(|node| node.ty.bytes).min();
    let in_a_line = narrowest.filter(|_| lanes.is_some()).map_or(0, |bytes| tuning::CACHE_LINE_BYTES / bytes);
    let (rows, columns) = (tuning::CROSSING_ROWS.max(in_a_line as i64), tuning::CROSSING_COLUMNS);
    let mut proposal = Proposal::default();
    let strip = proposal.tile(context, graph, &across, rows);
    let tile = proposal.tile(&Context { is_tiled: true, ..*context }, &strip, &along, columns);
    let at = tile.next_loop();
    let (first, second, together) = match lanes {
        Some(count) => (&along, &across, Step::Lanes { at, count }),
        None => (&across, &along, Step::Jam { at, copies: tuning::CROSSING_COPIES }),
    };
    let line = tile.inside(first);
    proposal.steps.extend([Step::Interchange(tile.axis(first)), Step::Interchange(line.axis(second)), together]);
    proposal.rest.push(line.inside(second));
    let cells = match lanes {
        Some(_) => tuning::TRANSPOSED_CELLS,
        None => (context.target.l2_bytes / tuning::CROSSING_CACHE_DIVISOR / strides::lane_bytes(stmt)) as i64,
    };
    let change = Change::CrossingTiles { rows, columns };
    proposal.gains.push(Gain::even(graph.stmt(0), change, free, tuning::CROSSING_ITERATIONS, cells));
    Some(proposal)
}

/// The lanes along the written rows, if all that is read down its columns can be transposed in registers.
fn lanes_for_blocks(context: &Context, stmt: &Stmt, [across, along]: [usize; 2]) -> Option<u32> {
    let suits_blocks = |node: &Node| match &node.op {
        Op::Read(access) | Op::Write(access) => match strides::stride(context.scop, access, along) {
            Stride::None | Stride::Unit => true,
            _ => {
                let is_written = strides::written(stmt).any(|own| own.array == access.array);
                !is_written && strides::suits_blocks(context.scop, stmt, node, across)
            }
        },
        Op::Compute(operation) => operation.vectorizable,
        _ => true,
    };
    let count = ((context.target.vector_bytes / strides::lane_bytes(stmt)) as u32).min(tuning::MOST_TRANSPOSED_LANES);
    let is_plain = stmt.can_run_in_lanes() && !stmt.has_control_flow() && stmt.body.iter().all(suits_blocks);
    (is_plain && count >= tuning::LEAST_OUTER_LANES).then_some(count)
}

/// Whether an access goes to the next element along one coordinate, and far away along the other.
fn crosses(scop: &Scop, stmt: &Stmt, along: usize, down: usize) -> bool {
    stmt.accesses().any(|(_, access)| {
        strides::stride(scop, access, along) == Stride::Unit && strides::stride(scop, access, down) == Stride::Long
    })
}
