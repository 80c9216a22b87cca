//! Jams a loop around vectors of results, if its iterations load the same vectors. That makes a tile of
//! registers where a packed product cannot be had, as in a padded convolution.

use super::{Context, Finished, Proposal};
use crate::model::{Part, Tree};
use crate::plan::strides::{self, Stride};
use crate::plan::{rows, tuning};
use crate::transform::{LoopAt, Step};

pub fn propose(context: &Context, finished: &Finished) -> Option<Proposal> {
    let Finished { graph, rows, body, lead, dim, .. } = *finished;
    let (stmt, depth) = (context.stmt(graph, lead), graph.depth() + 1);
    let results = body.nodes().iter().find_map(|node| results_in_lanes(node, graph.parts[lead].stmt))?;
    let lanes = rows::walked(graph, lead, &results.rows[depth])?;
    let is_shared_vector = |access| {
        strides::stride(context.scop, access, dim) == Stride::None
            && strides::stride(context.scop, access, lanes) != Stride::None
    };
    let moves_bounds = strides::slanted_bounds(&results.domain).iter().any(|slopes| slopes[dim] != 0);
    let is_small = stmt.body.len() <= tuning::SMALL_CHAIN_NODES;
    if !strides::in_memory(context.scop, stmt).any(is_shared_vector)
        || moves_bounds
        || !is_small
        || !graph.is_parallel(rows)
    {
        return None;
    }
    let steps = vec![
        Step::Jam { at: LoopAt { part: results.id(), depth }, copies: tuning::SHARING_VECTORS },
        Step::Jam { at: graph.next_loop(), copies: tuning::SHARING_ROWS },
    ];
    finished.allows(&steps).then(|| Proposal { steps, ..Proposal::default() })
}

/// The part of a statement, if the node is a loop in lanes around that and the loops of its sums.
fn results_in_lanes(node: &Tree, stmt: crate::model::StmtId) -> Option<&Part> {
    let Tree::Loop(style, body) = node else { return None };
    body.parts().into_iter().find(|part| part.stmt == stmt && style.lanes.is_some() && body.has_loop())
}
