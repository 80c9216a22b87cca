//! The iterations in which each block runs, from the branch conditions.
//!
//! Edges to errors count as never taken; the parameters for which one would be, in any
//! iteration, become a hazard of its block. Blocks that only errors lead to have no domain.

use super::Extractor;
use super::affine::{later_iterations, space};
use crate::decline::limit;
use crate::detect::cfg::{BlockId, LoopId};
use crate::detect::conditions::Condition;
use crate::detect::needs::Need;
use crate::isl::{Aff, Set};
use crate::limits;
use std::collections::BTreeMap;

/// How a loop runs once it is entered, for any values of the outer counters.
pub struct Iterations {
    pub all: Set,
    /// The outer counters for which it never ends.
    pub endless: Set,
    /// Its blocks and inner loops in order, with the iterations that get to them.
    body: Vec<(BlockId, Set)>,
}

/// A block outside opaque units, or the entry of one.
pub struct Site {
    pub block: BlockId,
    /// Its place in the region and in each loop around it.
    pub positions: Vec<usize>,
}

type Edges = BTreeMap<BlockId, Set>;

fn orthant(rank: usize) -> Set {
    let space = space(rank);
    (0..rank).fold(Set::universe(&space), |set, dim| set.intersect(&Aff::var(&space, dim).nonneg_set()))
}

fn tidy(set: Set) -> Set {
    let set = set.coalesce();
    limit(set.disjunct_count() <= limits::DISJUNCTS, "disjuncts");
    set
}

fn join(edges: &mut Edges, to: BlockId, points: Set) {
    let all = edges.remove(&to).map_or(points.clone(), |known| tidy(known.union(&points)));
    edges.insert(to, all);
}

impl Extractor<'_, '_> {
    pub(super) fn build_domains(&mut self) -> Vec<Site> {
        let shape = self.region.symbols.shape;
        let (body, _) = self.walk(shape.entry, shape.level, 0);
        let mut sites = Vec::new();
        self.settle(&body, shape.level, &orthant(0), &[], &mut sites);
        self.assume_usual_padding();
        sites.iter().for_each(|site| self.rule_out_errors(site.block));
        sites
    }

    fn counted_loop_at(&self, block: BlockId, level: Option<LoopId>) -> Option<LoopId> {
        let symbols = &self.region.symbols;
        symbols.cfg.loop_at(block).filter(|&found| Some(found) != level && !symbols.uncounted.contains(&block))
    }

    /// Goes once through the body of `level`, and returns its units and the edges out of it.
    fn walk(&mut self, entry: BlockId, level: Option<LoopId>, rank: usize) -> (Vec<(BlockId, Set)>, Edges) {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        let is_inside = |to| to != entry && to != shape.exit && level.is_none_or(|level| cfg.contains(level, to));
        let (mut pending, mut leaving, mut body) = (Edges::from([(entry, orthant(rank))]), Edges::new(), Vec::new());
        while let Some((block, mut domain)) = pending.pop_first() {
            if pending.is_empty() && leaving.is_empty() {
                domain = orthant(rank);
            }
            let edges = match (self.counted_loop_at(block, level), self.region.unit_of(block)) {
                (Some(inner), _) => self.summarize(inner, rank + 1),
                (None, Some(unit)) => Edges::from([(unit.exit, orthant(rank))]),
                (None, None) => self.branch(block, rank),
            };
            for (to, taken) in edges {
                join(if is_inside(to) { &mut pending } else { &mut leaving }, to, tidy(domain.intersect(&taken)));
            }
            body.push((block, domain));
        }
        (body, leaving)
    }

    fn branch(&mut self, block: BlockId, rank: usize) -> Edges {
        let symbols = &self.region.symbols;
        let successors = symbols.cfg.blocks[block].successors.iter().copied().enumerate();
        let onward: Vec<(usize, BlockId)> = successors.filter(|&(_, to)| !symbols.is_error_edge(block, to)).collect();
        if onward.iter().all(|&(_, to)| to == onward[0].1) {
            return Edges::from([(onward[0].1, orthant(rank))]);
        }
        let conditions = self.region.symbols.edge_conditions(block, &mut Vec::new()).expect("the branch is affine");
        let (place, mut edges) = (self.place(block), Edges::new());
        onward.into_iter().for_each(|(edge, to)| join(&mut edges, to, self.set(&conditions[edge], &place)));
        edges
    }

    /// An iteration runs unless an earlier one failed to take the back edge.
    fn summarize(&mut self, counted: LoopId, rank: usize) -> Edges {
        let (body, mut exits) = self.walk(counted.0, Some(counted), rank);
        let repeats = exits.remove(&counted.0).unwrap_or_else(|| Set::empty(&space(rank)));
        let started = orthant(rank).intersect(&self.past_the_clamp(counted));
        let stops = started.subtract(&repeats);
        let mut all = tidy(started.subtract(&stops.apply(&later_iterations(rank))));
        let mut endless = orthant(rank - 1).subtract(&stops.with_rank(rank - 1)).coalesce();
        // `i != n` never ends for a negative `n`. As a rule a test before the region rules that out,
        // and each loop that kept the case would double the pieces of all domains inside it.
        if !endless.is_empty() && self.is_ruled_out(&endless.params()) {
            all = tidy(all.subtract(&endless.with_rank(rank)));
            endless = Set::empty(&endless.space());
        }
        let is_only = exits.len() == 1;
        for taken in exits.values_mut() {
            *taken = if is_only { orthant(rank - 1) } else { tidy(taken.intersect(&all).with_rank(rank - 1)) };
        }
        self.iterations.insert(counted, Iterations { all, endless, body });
        exits
    }

    /// Whether the branches on the way to the region exclude these parameters.
    fn is_ruled_out(&mut self, params: &Set) -> bool {
        let facts = self.facts();
        facts.iter().fold(params.clone(), |left, fact| left.intersect(fact)).is_empty()
    }

    /// Narrows the units of a body to the iterations of the loops `around` it.
    fn settle(
        &mut self,
        body: &[(BlockId, Set)],
        level: Option<LoopId>,
        around: &Set,
        outer: &[usize],
        sites: &mut Vec<Site>,
    ) {
        for (position, (block, relative)) in body.iter().enumerate() {
            let (domain, positions) = (tidy(around.intersect(relative)), [outer, &[position]].concat());
            let Some(inner) = self.counted_loop_at(*block, level) else {
                let blocks = self.region.unit_of(*block).map_or(vec![*block], |unit| unit.blocks.clone());
                self.domains.extend(blocks.into_iter().map(|block| (block, domain.clone())));
                sites.push(Site { block: *block, positions });
                continue;
            };
            let Iterations { all, endless, body } = &self.iterations[&inner];
            let (endless, body) = (domain.intersect(endless).params().coalesce(), body.clone());
            self.settle(&body, Some(inner), &tidy(domain.with_rank(all.rank()).intersect(all)), &positions, sites);
            let block = self.region.symbols.cfg.latches(inner).last().expect("a loop has a latch");
            if !endless.is_empty() {
                self.endless = self.endless.union(&endless).coalesce();
                self.hazards.push(super::affine::Hazard { block, params: endless, wraps: false });
            }
        }
    }

    fn rule_out_errors(&mut self, block: BlockId) {
        let symbols = &mut self.region.symbols;
        if self.region.opaque.iter().any(|unit| unit.contains(block)) {
            return;
        }
        let mut needs = Vec::new();
        let Some(conditions) = symbols.edge_conditions(block, &mut needs) else { return };
        let safe = symbols.safe_condition(block, &conditions);
        self.require(block, &needs, true);
        let place = self.place(block);
        for part in safe.conjuncts() {
            match part {
                Condition::NonNegative(sum) => self.require(block, &[Need::at_least(sum.clone(), 0)], false),
                _ => {
                    let failing = self.set(&part.negated(), &place);
                    self.avoid(block, &failing, false);
                }
            }
        }
    }

    /// The domain of a block, for the parameters for which all loops end.
    pub(super) fn finite_domain(&self, block: BlockId) -> Set {
        let mut known = self.finite_domains.borrow_mut();
        known.entry(block).or_insert_with(|| self.without_endless_loops(&self.domains[&block])).clone()
    }

    fn without_endless_loops(&self, domain: &Set) -> Set {
        if self.endless.is_empty() || domain.is_bounded() {
            return domain.clone();
        }
        tidy(domain.subtract(&domain.intersect_params(&self.endless)))
    }
}
