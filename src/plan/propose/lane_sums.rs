//! Lanes along a sum of narrow integers, for results that are too few, or share too little, to be packed.
//! The loops keep the order of the source, and a few results are jammed, to share an operand and their loops.

use super::{Context, Finished, Proposal, Strategy};
use crate::model::{LaneSum, Style, Tree};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{dot, strides, tuning};
use crate::transform::Step;

/// The sum of a part, if this search is for such sums.
pub fn of_part(context: &Context, graph: &Graph, part: usize) -> Option<LaneSum> {
    (context.strategy == Strategy::AlongSums).then(|| dot::in_lanes(context.scop, graph.stmt(part), context.target))?
}

/// It takes every loop around such a sum, so that no other gives it lanes.
pub fn propose(context: &Context, finished: &Finished) -> Option<Proposal> {
    let Finished { graph, body, lead, dim, .. } = *finished;
    let (sum, stmt) = (of_part(context, graph, lead)?, context.stmt(graph, lead));
    if body.has_style(|style| style.sum.is_some()) {
        return Some(Proposal {
            steps: jam_results(context, finished, &sum).into_iter().collect(),
            ..Proposal::default()
        });
    }
    if !matches!(body, Tree::Leaf(_)) || dim + 1 != stmt.depth() {
        return None;
    }
    let dims: Vec<usize> = (0..stmt.depth()).collect();
    let threshold = tuning::Threshold { along: tuning::LANE_SUM_ITERATIONS.max(sum.terms.into()), across: 1, work: 0 };
    let gain = Gain::along(sum.stmt, Change::LaneSum { terms: sum.terms }, &dims, dim, threshold);
    let steps = vec![Step::LaneSum { at: graph.next_loop(), sum }];
    Some(Proposal { steps, gains: vec![gain], ..Proposal::default() })
}

/// For the innermost loop of independent results whose sums are equally long.
fn jam_results(context: &Context, finished: &Finished, sum: &LaneSum) -> Option<Step> {
    let Finished { graph, rows, body, lead, dim, .. } = *finished;
    let stmt = context.stmt(graph, lead);
    let moves_bounds = strides::slanted_bounds(&stmt.domain).iter().any(|slopes| slopes[dim] != 0);
    let fitting = context.target.registers as u32 / (tuning::REGISTERS_FOR_A_PARTIAL_SUM * sum.partial_sums(stmt));
    let copies = fitting.min(tuning::LANE_SUM_COPIES);
    let step = Step::Jam { at: graph.next_loop(), copies };
    let is_small = context.size(graph) * copies as usize <= tuning::LARGEST_JAMMED_NODES;
    let is_open = !body.has_style(Style::is_jammed) && !strides::is_sum(context.scop, stmt, dim) && !moves_bounds;
    (copies > 1 && is_small && is_open && graph.is_parallel(rows) && finished.allows(std::slice::from_ref(&step)))
        .then_some(step)
}
