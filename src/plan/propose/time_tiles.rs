//! Several time steps of a stencil follow one another closely through the grid, while its rows are
//! in cache.

use super::{Context, Proposal, loop_order};
use crate::isl::{Aff, PwAff};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{rows, strides, tuning};
use crate::transform::Step;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    // Threads do more for a stencil than its tiles, which would leave them too little to share.
    if !context.may_tile() || context.options.parallel || graph.parts.len() < 2 {
        return None;
    }
    let lead = context.lead(graph);
    let (stmt, (&time, space)) = (context.stmt(graph, lead), graph.free[lead].split_first()?);
    let grids = grids(context, graph)?;
    if !(2..=3).contains(&space.len()) || grids.iter().any(|grid| grid.len() != space.len()) {
        return None;
    }
    if !strides::is_sum(context.scop, stmt, time) || loop_order::lane_dim(context, graph, lead) != space.last().copied()
    {
        return None;
    }
    let steps = rows::of_source(context.scop, graph)?;
    let waves: Vec<Vec<Aff>> =
        (0..space.len() - 1).map(|axis| gentlest_wave(graph, &grids, &steps, axis)).collect::<Option<_>>()?;

    let depth = if space.len() == 2 { tuning::FLAT_TIME_STEPS } else { tuning::SOLID_TIME_STEPS };
    let mut proposal = Proposal::default();
    let mut tile = proposal.tile(context, graph, &steps, depth);
    for wave in &waves[1..] {
        tile = proposal.tile(context, &tile, wave, tuning::PLANE_ROWS);
    }
    proposal.steps.push(Step::Interchange(tile.axis(&waves[0])));
    proposal.rest.push(tile.inside(&waves[0]));
    let cells = (context.target.l2_bytes / strides::lane_bytes(stmt)) as i64;
    let change = Change::TimeTiles { steps: depth };
    proposal.gains.push(Gain::even(graph.stmt(lead), change, space, tuning::TIME_TILE_ITERATIONS, cells));
    Some(proposal)
}

/// For each part, the subscripts of its first write: its place in the grid.
fn grids<'a>(context: &Context<'a>, graph: &Graph) -> Option<Vec<&'a [PwAff]>> {
    graph.indices().map(|part| strides::written(context.stmt(graph, part)).next()?.subscripts.as_deref()).collect()
}

/// Rows along an axis of the grid, leaning as little for each time step as the dependences allow.
fn gentlest_wave(graph: &Graph, grids: &[&[PwAff]], steps: &[Aff], axis: usize) -> Option<Vec<Aff>> {
    let places: Vec<Aff> = grids.iter().map(|grid| grid[axis].single()).collect::<Option<_>>()?;
    let order: Vec<usize> = graph.indices().collect();
    (1..=tuning::STEEPEST_TILE_SKEW).find_map(|skew| {
        let mut rows: Vec<Aff> = places.iter().zip(steps).map(|(at, step)| at.add(&step.scale(skew.into()))).collect();
        for part in graph.indices() {
            rows[part] = rows[part].plus(rows::shift(graph, &rows, &order[..part], part)?);
        }
        Some(rows)
    })
}
