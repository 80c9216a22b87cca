//! Cuts an innermost loop at the one iteration that writes what all the others read, and takes rows
//! through several steps at once where [`snapshots`] has copied the row that they all read.

use super::{Context, Proposal};
use crate::isl::{Aff, PwAff};
use crate::model::{Scop, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, snapshots, tuning};
use crate::transform::Step;

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    let [free] = &graph.free[..] else { return None };
    let &[dim] = &free[..] else { return None };
    let stmt = context.stmt(graph, 0);
    let distance = distance_from_pivot(context.scop, stmt, dim)?;
    let row = [rows::forwards(stmt, dim)];
    if !strides::suits_lanes(context.scop, stmt, dim) || graph.is_parallel(&row) {
        return None;
    }
    let (mut proposal, mut pieces) = (Proposal::default(), graph.clone());
    for side in [distance.zero_set(), distance.nonneg_set()] {
        if pieces.parts[0].domain.is_disjoint(&side) || pieces.parts[0].domain.is_subset(&side) {
            return None;
        }
        pieces = proposal.split(context, &pieces, 0, &side);
    }
    proposal.rest = proposal.distribute(&pieces);
    if proposal.rest.len() != 3 || !proposal.rest.iter().all(|piece| piece.is_parallel(&row)) {
        return None;
    }
    proposal.gains.push(Gain::along(graph.stmt(0), Change::Pivot, &[dim], dim, tuning::PIVOT));
    Some(proposal)
}

/// In each block of steps, its pivot rows go first. Every other row then takes all its steps while it is in cache.
pub fn propose_blocks(context: &Context, graph: &Graph) -> Option<Proposal> {
    let lead = context.lead(graph);
    if !context.may_tile()
        || graph.free[lead].len() != 3
        || !snapshots::reads_a_copy(context.scop, context.stmt(graph, lead))
    {
        return None;
    }
    let along = |graph: &Graph, dim: usize| -> Vec<Aff> {
        graph.parts.iter().map(|part| Aff::var(&part.domain.space(), dim)).collect()
    };
    let (steps, size) = (along(graph, snapshots::STEP), tuning::PIVOT_BLOCK_STEPS);
    if !graph.allows(&steps) {
        return None;
    }
    let mut proposal = Proposal::default();
    let mut block = proposal.tile(&Context { is_tiled: true, ..*context }, graph, &steps, size);
    for part in graph.indices().filter(|&part| graph.free[part].contains(&snapshots::ROW)) {
        let row = Aff::var(&graph.parts[part].domain.space(), snapshots::ROW);
        let past_start = row.sub(&steps[part].floor_div(size).scale(size.into()));
        for outside in [past_start.neg().plus(-1), past_start.plus(-size)] {
            if !graph.parts[part].domain.is_disjoint(&outside.nonneg_set()) {
                block = proposal.split(context, &block, part, &outside.nonneg_set());
            }
        }
    }
    let mut has_free_rows = false;
    for component in proposal.distribute(&block) {
        let has_rows = component.free.iter().all(|free| free.contains(&snapshots::ROW));
        let rows = has_rows.then(|| along(&component, snapshots::ROW)).filter(|rows| component.is_parallel(rows));
        let Some(rows) = rows else {
            proposal.rest.push(component);
            continue;
        };
        has_free_rows = true;
        proposal.steps.push(Step::Interchange(component.axis(&rows)));
        if context.may_use_threads() {
            proposal.parallel.push(component.next_loop());
        }
        proposal.rest.push(component.inside(&rows));
    }
    let change = Change::PivotBlocks { steps: size };
    proposal.gains.push(Gain::along(graph.stmt(lead), change, &graph.free[lead], graph.free[lead][2], tuning::PIVOT));
    has_free_rows.then_some(proposal)
}

/// How far the one write of a statement lies past a cell of its array that stays in place along `dim`.
fn distance_from_pivot(scop: &Scop, stmt: &Stmt, dim: usize) -> Option<PwAff> {
    let &[write] = &stmt.writes()[..] else { return None };
    let result = stmt.body[write].access()?;
    let mut same_array = stmt.accesses().map(|(_, access)| access).filter(|access| access.array == result.array);
    let pivot = same_array.find(|access| strides::stride(scop, access, dim) == Stride::None)?;
    Some(result.subscripts.as_ref()?.last()?.sub(pivot.subscripts.as_ref()?.last()?))
}
