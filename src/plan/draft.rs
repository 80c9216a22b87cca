//! A plan, and the tree that it has made so far.

use super::graph::Graph;
use super::order;
use crate::isl::Aff;
use crate::model::{ArrayKind, Part, PartId, Scop, Tree};
use crate::transform::{Misfit, Nest, Site, Step, folding};

/// The steps that lead from the order of the source to a new one.
#[derive(Clone, Default)]
pub struct Plan {
    pub steps: Vec<Step>,
}

impl Plan {
    /// One line for each step.
    pub fn lines(&self, scop: &Scop) -> Vec<String> {
        self.steps.iter().map(|step| step.text(scop)).collect()
    }
}

/// Its tree changes only by a step of its plan, so the plan says all that was done.
#[derive(Clone)]
pub struct Draft<'a> {
    plan: Plan,
    nest: Nest<'a>,
}

impl<'a> Draft<'a> {
    pub fn new(scop: &'a Scop) -> Draft<'a> {
        Draft { plan: Plan::default(), nest: Nest::in_source_order(scop) }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn scop(&self) -> &Scop {
        &self.nest.scop
    }

    pub fn tree(&self) -> &Tree {
        &self.nest.tree
    }

    /// A step that does not fit changes nothing.
    pub fn try_step(&mut self, step: Step) -> Result<(), Misfit> {
        self.nest = step.apply(&self.nest)?;
        self.plan.steps.push(step);
        Ok(())
    }

    /// For a step that must fit.
    pub fn step(&mut self, step: Step) {
        if let Err(misfit) = self.try_step(step.clone()) {
            panic!("the plan cannot {}: {misfit}", step.text(self.scop()));
        }
    }

    /// The tree as it would be after more steps.
    pub fn preview(&self, steps: &[Step]) -> Result<Tree, Misfit> {
        steps.iter().try_fold(self.nest.clone(), |nest, step| step.apply(&nest)).map(|nest| nest.tree)
    }

    fn nodes(&self, site: &Site) -> &[Tree] {
        site.nodes(self.tree()).unwrap_or_else(|misfit| panic!("the plan has lost its place: {misfit}"))
    }

    /// Lets the groups run one after another, unless they do so already.
    pub fn distribute(&mut self, depth: usize, groups: Vec<Vec<PartId>>) {
        let group_of = |part: &Part| groups.iter().position(|group| group.contains(&part.id()));
        let nodes = self.nodes(&Site { depth, parts: groups.concat() });
        let by_node: Vec<Vec<_>> = nodes.iter().map(|node| node.parts().into_iter().map(group_of).collect()).collect();
        let are_apart = by_node.iter().all(|own| own.iter().all(|group| *group == own[0]));
        if !(are_apart && by_node.concat().is_sorted()) {
            self.step(Step::Distribute { depth, groups });
        }
    }

    /// Puts the parts of a graph into one loop over these rows, unless they are in it already.
    pub fn make_loop(&mut self, graph: &Graph, rows: &[Aff]) {
        let axis = graph.axis(rows);
        let has_its_row = |part: &Part| {
            axis.rows.iter().any(|(id, row)| *id == part.id() && row.is_plainly_equal(&part.rows[axis.depth]))
        };
        match self.nodes(&graph.site()) {
            [Tree::Loop(_, body)] if body.parts().into_iter().all(has_its_row) => {}
            [_] => self.step(Step::Interchange(axis)),
            _ => self.step(Step::Fuse(axis)),
        }
    }

    /// Drops the loops that are left around the only part of a graph, which has no open coordinate.
    pub fn make_leaf(&mut self, graph: &Graph) {
        if self.nodes(&graph.site())[0].has_loop() {
            self.step(Step::Collapse { part: graph.parts[0].id(), depth: graph.depth() });
        }
    }

    /// Folds each buffer as far as the order allows.
    pub fn fold_buffers(&mut self) {
        for buffer in self.scop().array_ids() {
            let ArrayKind::Buffer { folded, period } = &self.scop().arrays[buffer].kind else { continue };
            let folding = folding(self.scop(), self.tree(), buffer);
            if (&folding.folded, &folding.period) != (folded, period) {
                self.step(Step::Fold { buffer, folding });
            }
        }
    }

    /// Holds results in registers, if any can be.
    pub fn hold_results(&mut self) {
        let mut held = self.clone();
        held.step(Step::Hold);
        if held.tree().has_style(|style| !style.held.is_empty()) {
            *self = held;
        }
    }

    /// The plan, with the model and the tree that it leads to. `model` is the graph of the whole model.
    pub fn finish(self, model: &Graph) -> (Plan, Scop, Tree) {
        let Nest { scop, mut tree } = self.nest;
        order::mark_independent_loops(model, &mut tree);
        (self.plan, scop.into_owned(), tree)
    }
}
