//! Cuts an innermost loop at the one iteration that writes what all the others read.

use super::{Context, Proposal};
use crate::isl::PwAff;
use crate::model::{Scop, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};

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

/// How far the one write of a statement lies past a cell of its array that stays in place along `dim`.
fn distance_from_pivot(scop: &Scop, stmt: &Stmt, dim: usize) -> Option<PwAff> {
    let &[write] = &stmt.writes()[..] else { return None };
    let result = stmt.body[write].access()?;
    let mut same_array = stmt.accesses().map(|(_, access)| access).filter(|access| access.array == result.array);
    let pivot = same_array.find(|access| strides::stride(scop, access, dim) == Stride::None)?;
    Some(result.subscripts.as_ref()?.last()?.sub(pivot.subscripts.as_ref()?.last()?))
}
