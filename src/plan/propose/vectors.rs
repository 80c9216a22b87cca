//! Vector lanes across independent results. Each sum keeps its order, and so its bits.

use super::{Context, Finished, Proposal, time_tiles};
use crate::isl::Aff;
use crate::model::{Part, Style};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{rows, strides, tuning};
use crate::transform::Step;

/// The lanes of vector code along these rows, if all parts suit it.
pub fn width(context: &Context, graph: &Graph, rows: &[Aff]) -> Option<u32> {
    let suits = |part: usize| {
        let dim = rows::walked(graph, part, &rows[part]);
        dim.is_some_and(|dim| strides::suits_lanes(context.scop, context.stmt(graph, part), dim))
    };
    lanes_of(context, graph, graph.indices()).filter(|_| graph.indices().all(suits))
}

fn lanes_of(context: &Context, graph: &Graph, parts: impl Iterator<Item = usize>) -> Option<u32> {
    let widest = parts.map(|part| strides::lane_bytes(context.stmt(graph, part))).max().unwrap_or(1);
    Some((context.target.vector_bytes / widest) as u32).filter(|&lanes| lanes >= 2)
}

/// What the loops inside the lanes make of a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It only starts or ends the sums, so it may gather and scatter.
    Light,
    /// The innermost loop adds to its results, which stay in registers meanwhile.
    Sum,
    Other,
}

/// The lanes of a loop around others, given the role of each part.
pub fn width_around_loops(context: &Context, graph: &Graph, rows: &[Aff], roles: &[Role]) -> Option<u32> {
    let suits = |part: usize| {
        let stmt = context.stmt(graph, part);
        rows::walked(graph, part, &rows[part]).is_some_and(|dim| match roles[part] {
            Role::Light => stmt.can_run_in_lanes() && !stmt.has_inner_loop(),
            Role::Sum => strides::suits_lanes_around_sum(context.scop, stmt, dim),
            Role::Other => strides::suits_lanes(context.scop, stmt, dim),
        })
    };
    let heavy = graph.indices().filter(|&part| roles[part] != Role::Light);
    lanes_of(context, graph, heavy).filter(|_| graph.indices().all(suits))
}

fn role(context: &Context, finished: &Finished, part: usize) -> Role {
    let Finished { graph, body, .. } = *finished;
    let is_summed = |leaf: &Part| {
        let innermost = leaf.rows.last().and_then(|row| rows::walked(graph, part, row));
        innermost.is_some_and(|dim| strides::is_sum(context.scop, context.stmt(graph, part), dim))
    };
    if !finished.is_heavy(context, part) {
        Role::Light
    } else if body.parts().into_iter().filter(|leaf| leaf.stmt == graph.stmt(part)).all(is_summed) {
        Role::Sum
    } else {
        Role::Other
    }
}

/// How many inner loops of a part have bounds that move with one of its coordinates.
fn ragged_loops(graph: &Graph, part: usize, dim: usize) -> usize {
    let slanted = strides::slanted_bounds(&graph.parts[part].domain);
    let is_tied = |inner: usize| slanted.iter().any(|slopes| slopes[dim] != 0 && slopes[inner] != 0);
    graph.free[part].iter().filter(|&&inner| inner != dim && is_tied(inner)).count()
}

pub fn propose(context: &Context, finished: &Finished) -> Option<Proposal> {
    let Finished { graph, rows, body, lead, dim, .. } = *finished;
    if body.has_style(Style::is_jammed)
        || (body.has_loop() && ragged_loops(graph, lead, dim) > tuning::MOST_RAGGED_LOOPS)
    {
        return None;
    }
    let lanes = if body.has_loop() {
        let roles: Vec<Role> = graph.indices().map(|part| role(context, finished, part)).collect();
        width_around_loops(context, graph, rows, &roles)
    } else {
        width(context, graph, rows)
    };
    let (at, lanes) = (graph.next_loop(), lanes?);
    let mut proposal = Proposal { steps: vec![Step::Lanes { at, count: lanes }], ..Proposal::default() };
    if !finished.allows(&proposal.steps) {
        return None;
    }
    let size = context.size(graph);
    if body.has_loop() {
        let copies = if size <= tuning::SMALL_CHAIN_NODES { tuning::CHAIN_COPIES } else { tuning::SUM_COPIES };
        let copies = copies.min(tuning::MOST_RESULTS_TOGETHER / lanes).max(1);
        let change = Change::VectorResults { copies, lanes };
        proposal.steps.push(Step::Jam { at, copies });
        let mut gain = Gain::along(graph.stmt(lead), change, &graph.free[lead], dim, tuning::VECTOR_RESULTS);
        // The loops around count towards the work, since these lanes cost little to start.
        let outer = (0..context.stmt(graph, lead).depth()).filter(|own| !graph.free[lead].contains(own));
        gain.least.extend(outer.map(|own| (own, 1)));
        proposal.gains.push(gain);
    } else if size * tuning::LINE_STENCIL_COPIES as usize <= tuning::LARGEST_JAMMED_NODES
        && context.is_tiled
        && time_tiles::sweeps_a_line(context.stmt(graph, lead))
    {
        proposal.steps.push(Step::Jam { at, copies: tuning::LINE_STENCIL_COPIES });
    } else if size <= tuning::SMALL_STREAM_NODES && !context.is_tiled {
        proposal.steps.push(Step::Jam { at, copies: tuning::STREAM_COPIES });
    }
    let dims: Vec<usize> = (0..context.stmt(graph, lead).depth()).collect();
    let gain = |change| Gain::along(graph.stmt(lead), change, &dims, dim, tuning::VECTOR_RESULTS);
    if graph.indices().any(|part| strides::needs_table_check(context.scop, context.stmt(graph, part))) {
        proposal.gains.push(gain(Change::CheckedTables));
    }
    if !body.has_loop() && graph.indices().any(|part| context.stmt(graph, part).spared_divisions > 0) {
        proposal.gains.push(gain(Change::SparedDivisions));
    }
    Some(proposal)
}
