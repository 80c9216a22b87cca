//! Lanes on the outer loops for which a pragma asks, in the order of the source and whatever the strides.

use super::{Context, Outcome};
use crate::isl::Aff;
use crate::model::Pragma;
use crate::plan::draft::Draft;
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{order, strides};
use crate::transform::Step;

/// `model` is the graph of the whole model. Of two such loops inside each other, the outer comes first.
pub fn search<'a>(context: &Context, model: &Graph, draft: Draft<'a>) -> Outcome<'a> {
    let mut outcome = Outcome { draft, gains: Vec::new(), parallel: Vec::new() };
    for pragma in context.scop.pragmas.iter().filter(|pragma| pragma.asks_for_lanes) {
        if let Some((step, gain)) = lanes(context, model, &outcome.draft, pragma) {
            outcome.draft.step(step);
            outcome.gains.push(gain);
        }
    }
    outcome
}

fn lanes(context: &Context, model: &Graph, draft: &Draft, pragma: &Pragma) -> Option<(Step, Gain)> {
    let members: Vec<usize> = model.indices().filter(|&part| pragma.holds(context.stmt(model, part))).collect();
    let stmts = || members.iter().map(|&part| context.stmt(model, part));
    let fitting = (context.target.vector_bytes / stmts().map(strides::lane_bytes).max()?) as u32;
    let count = pragma.width.filter(|width| width.is_power_of_two()).unwrap_or(fitting).min(fitting);
    if count < 2 || context.options.prints() || !stmts().all(|stmt| stmt.can_run_in_lanes()) {
        return None;
    }
    let counters = |depth: usize| stmts().map(|stmt| stmt.counters[depth].clone()).collect::<Vec<Aff>>();
    let graph = (0..pragma.depth()).fold(model.subgraph(&members), |graph, depth| graph.inside(&counters(depth)));
    let step = Step::Lanes { at: graph.next_loop(), count };
    let tree = draft.preview(std::slice::from_ref(&step)).ok()?;
    if !order::can_run_together(&graph, &counters(pragma.depth()), graph.next_loop().node(&tree).ok()?) {
        return None;
    }
    let lead = graph.stmt(context.lead(&graph));
    Some((
        step,
        Gain::even(lead, Change::OuterLanes { lanes: count, chains: None }, &[pragma.depth()], count.into(), 0),
    ))
}
