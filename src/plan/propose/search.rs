//! The recursion over the dependence graph: distribute into components, fuse those that share data,
//! and give each group what a proposer offers for it, or else its next loop.

use super::{Context, Finished, PROPOSERS, Proposal, STYLERS, fusion, lane_sums, loop_order, strips};
use crate::isl::Aff;
use crate::model::Tree;
use crate::plan::draft::Draft;
use crate::plan::gain::Gain;
use crate::plan::graph::Graph;
use crate::plan::rows;
use crate::transform::LoopAt;

pub struct Outcome<'a> {
    pub draft: Draft<'a>,
    pub gains: Vec<Gain>,
    /// The loops and products that could run on threads. Some may lie inside others.
    pub parallel: Vec<LoopAt>,
}

/// Parts of a graph that stay together, and what becomes of them.
struct Group {
    members: Vec<usize>,
    choice: Choice,
}

enum Choice {
    /// They share a loop over these rows.
    Loop(Vec<Aff>),
    Proposed(Proposal),
    /// One part, with no loop left.
    Leaf,
    /// No loop was found for them, so they keep those of the source.
    AsItIs,
}

/// `model` is the graph of the whole model.
pub fn search<'a>(context: &Context, model: &Graph, draft: Draft<'a>) -> Outcome<'a> {
    let mut outcome = Outcome { draft, gains: Vec::new(), parallel: Vec::new() };
    if !model.parts.is_empty() {
        outcome.plan(context, model);
    }
    outcome
}

fn choose(context: &Context, component: &Graph) -> Choice {
    let lead = context.lead(component);
    if component.free[lead].is_empty() {
        return if component.parts.len() == 1 { Choice::Leaf } else { Choice::AsItIs };
    }
    if lane_sums::of_part(context, component, lead).is_some() {
        return rows::of_source(context.scop, component).map_or(Choice::AsItIs, Choice::Loop);
    }
    if let Some(proposal) = PROPOSERS.iter().find_map(|propose| propose(context, component)) {
        return Choice::Proposed(proposal);
    }
    loop_order::next_loop(context, component, lead)
        .or_else(|| rows::of_source(context.scop, component))
        .map_or(Choice::AsItIs, Choice::Loop)
}

impl Outcome<'_> {
    fn plan(&mut self, context: &Context, graph: &Graph) {
        let groups = self.groups(context, graph);
        self.draft.distribute(graph.depth(), groups.iter().map(|group| graph.ids(&group.members)).collect());
        for Group { members, choice } in groups {
            match choice {
                Choice::Loop(rows) => self.plan_loop(context, &graph.subgraph(&members), &rows),
                Choice::Proposed(proposal) => self.accept(context, proposal),
                Choice::Leaf => self.draft.make_leaf(&graph.subgraph(&members)),
                Choice::AsItIs => {}
            }
        }
    }

    /// The components of a graph in their order, with neighbours fused where that is good.
    fn groups(&mut self, context: &Context, graph: &Graph) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for members in graph.components() {
            let mut next = Group { choice: choose(context, &graph.subgraph(&members)), members };
            // The remark names these gains before those of the loops that are planned later.
            if let Choice::Proposed(proposal) = &mut next.choice {
                self.gains.append(&mut proposal.gains);
            }
            while let Some(fused) = groups.last().and_then(|before| self.fused(context, graph, before, &next)) {
                groups.pop();
                next = fused;
            }
            groups.push(next);
        }
        groups
    }

    fn fused(&mut self, context: &Context, graph: &Graph, before: &Group, next: &Group) -> Option<Group> {
        let (Choice::Loop(first_rows), Choice::Loop(second_rows)) = (&before.choice, &next.choice) else { return None };
        let members = [&before.members[..], &next.members].concat();
        let halves = [(before, first_rows), (next, second_rows)];
        let rows =
            loop_order::in_step(context, halves.map(|(group, rows)| (graph.subgraph(&group.members), &rows[..])));
        let both = fusion::Pair { graph: &graph.subgraph(&members), rows: &rows, in_first: before.members.len() };
        let Ok(gain) = both.judge(context) else {
            return Some(Group { choice: Choice::Proposed(both.in_turns(context)?), members });
        };
        self.gains.extend(gain);
        Some(Group { members, choice: Choice::Loop(rows) })
    }

    fn plan_loop(&mut self, context: &Context, graph: &Graph, rows: &[Aff]) {
        self.draft.make_loop(graph, rows);
        self.plan(context, &graph.inside(rows));
        self.gains.extend(loop_order::gains(context, graph, rows));
        if context.wants_threads(graph, rows) {
            self.parallel.push(graph.next_loop());
        }
        if let Some(proposal) = self.style(context, graph, rows) {
            self.accept(context, proposal);
        }
    }

    fn style(&self, context: &Context, graph: &Graph, rows: &[Aff]) -> Option<Proposal> {
        let Ok(Tree::Loop(_, body)) = graph.next_loop().node(self.draft.tree()) else { return None };
        if context.options.prints() || body.has_product() {
            return None;
        }
        let lead = context.lead(graph);
        // The loop over the strips gets the lanes and the copies.
        if strips::is_in_a_strip(context, graph, lead) {
            return None;
        }
        let dim = rows::walked(graph, lead, &rows[lead])?;
        let finished = Finished { graph, rows, body, draft: &self.draft, lead, dim };
        STYLERS.iter().find_map(|propose| propose(context, &finished))
    }

    fn accept(&mut self, context: &Context, proposal: Proposal) {
        proposal.steps.into_iter().for_each(|step| self.draft.step(step));
        self.gains.retain(|earlier| !proposal.gains.iter().any(|gain| gain.includes(earlier)));
        self.gains.extend(proposal.gains);
        self.parallel.extend(proposal.parallel);
        let inside = Context { is_tiled: context.is_tiled || proposal.tiles, ..*context };
        for graph in &proposal.rest {
            self.plan(&inside, graph);
        }
    }
}
