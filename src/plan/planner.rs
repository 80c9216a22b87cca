//! Makes the candidates, prices them, and takes the cheapest; and a second one for other shapes, if that pays.

use super::candidate::Candidate;
use super::contest::{Contest, Estimate, Gated};
use super::cost::{Cost, Sizes};
use super::gain::{Change, Gain};
use super::gate::{self, Gate};
use super::graph::Graph;
use super::propose::Strategy;
use super::succession::share_shapes;
use super::{Schedule, dot, idle, product, storage, tuning};
use crate::decline::Objection;
use crate::isl::PwAff;
use crate::model::{ArrayId, Scop};
use crate::options::Options;
use crate::target::Target;
use crate::transform::Step;
use std::cell::OnceCell;

pub struct Planner<'a> {
    pub scop: &'a Scop,
    pub target: Target,
    pub options: &'a Options,
    model: Graph,
    /// Most regions have no candidate with a gain, and never need these.
    sizes: OnceCell<Sizes>,
    rival: OnceCell<Cost>,
}

pub struct Priced<'a> {
    pub candidate: Candidate<'a>,
    /// Its cost, where costs decide; or why it is out of the running.
    pub price: Result<Option<Price>, Objection>,
}

pub struct Price {
    cost: Cost,
    pub typical: Estimate,
}

/// A candidate that gets code, and when that runs.
pub struct Choice {
    pub index: usize,
    pub gate: Gate<PwAff>,
    /// What the gate tests, unless it is open.
    pub gain: Option<Gain>,
}

impl Priced<'_> {
    /// Its part of the rival's time at typical sizes, or 0 if nothing is known against it.
    fn ratio(&self) -> Result<f64, Objection> {
        match &self.price {
            Ok(price) => Ok(price.as_ref().and_then(|price| price.typical.ratio()).unwrap_or(0.0)),
            Err(objection) => Err(objection.clone()),
        }
    }
}

impl<'a> Planner<'a> {
    pub fn new(scop: &'a Scop, target: Target, options: &'a Options) -> Planner<'a> {
        Planner { scop, target, options, model: Graph::of(scop), sizes: OnceCell::new(), rival: OnceCell::new() }
    }

    pub fn sizes(&self) -> &Sizes {
        self.sizes.get_or_init(|| Sizes::of(self.scop))
    }

    fn contest<'c>(&'c self, plan: &'c Cost, candidate: &'c Candidate) -> Contest<'c> {
        let rival = self.rival.get_or_init(|| Cost::of_rival(self.scop, &self.model, self.target));
        Contest { scop: self.scop, sizes: self.sizes(), rival, plan, gains: &candidate.gains }
    }

    /// `None` for a candidate that has no price.
    pub fn contest_of<'c>(&'c self, priced: &'c Priced) -> Option<Contest<'c>> {
        priced.price.as_ref().ok()?.as_ref().map(|price| self.contest(&price.cost, &priced.candidate))
    }

    pub fn candidates(&self) -> Vec<Priced<'a>> {
        let mut candidates = self.proposed();
        // Only the sizes tell which of two coordinates that share a subscript is that of the window.
        if self.scop.stmts.iter().any(|stmt| product::has_another_across_windows(self.scop, stmt, self.target)) {
            candidates.push(self.priced(Strategy::AcrossWindows));
        }
        if self.scop.stmt_ids().any(|stmt| dot::in_lanes(self.scop, stmt, self.target).is_some()) {
            candidates.push(self.priced(Strategy::AlongSums));
        }
        if self.scop.asks_for_lanes() {
            let asked = self.priced(Strategy::AsAsked);
            if !asked.candidate.gains.is_empty() {
                // Where nothing is priced, the first is taken.
                candidates.insert(0, asked);
            }
        }
        candidates
    }

    /// The plan of the full search; and unless that clearly wins, those that do without some of its steps.
    fn proposed(&self) -> Vec<Priced<'a>> {
        let full = self.priced(Strategy::Full);
        let changes = full.candidate.changes();
        let wants_all = self.options.plan.is_some() || !self.options.estimate_at.is_empty();
        // Packing needs all its loops to be long, however well it does then. So do lanes around chains that
        // would gain without them.
        let needs_long_loops = changes.iter().any(|change| match change {
            Change::OuterLanes { chains, .. } => chains.is_some(),
            other => matches!(other, Change::Product { .. }),
        });
        let is_clear = full.ratio().is_ok_and(|ratio| ratio <= tuning::CLEAR_RATIO);
        if is_clear
            && !wants_all
            && !(needs_long_loops && self.may_have_a_successor(&full) && self.contest_of(&full).is_some())
        {
            return vec![full];
        }
        let others = Strategy::ALTERNATIVES.into_iter().filter(|strategy| strategy.differs(&changes));
        [full].into_iter().chain(others.map(|strategy| self.priced(strategy))).collect()
    }

    /// A second plan doubles the new code.
    pub fn is_small(&self) -> bool {
        self.scop.stmts.iter().map(|stmt| stmt.body.len()).sum::<usize>() <= tuning::LARGEST_TWICE_PLANNED_NODES
    }

    /// What follows a plan with threads is up to [`super::teams`].
    fn may_have_a_successor(&self, first: &Priced) -> bool {
        self.is_small() && !first.candidate.has_threads() && self.sizes().count() > 1
    }

    /// If the search leaves buffers too large, it runs again with their users tied together.
    fn priced(&self, strategy: Strategy) -> Priced<'a> {
        let search = |model: &Graph| Candidate::search(self.scop, model, self.target, self.options, strategy);
        let mut candidate = search(&self.model);
        if !self.options.force && !candidate.has_gain() {
            return Priced { candidate, price: Err(Objection::InGoodOrder) };
        }
        let (ties, objection) = self.excess_buffers(&candidate);
        if !ties.is_empty() {
            candidate = search(&Graph::with_ties(self.scop, &ties));
            if !(self.options.force || candidate.has_gain()) || !self.excess_buffers(&candidate).0.is_empty() {
                return Priced { candidate, price: Err(objection) };
            }
        }
        if idle::has_idle_loops(self.scop, candidate.draft.tree()) {
            return Priced { candidate, price: Err(Objection::IdleLoops) };
        }
        Priced { price: Ok(self.price(&candidate)), candidate }
    }

    /// The buffers that must fold further, each with the loops that its users must share; and what is wrong with them.
    fn excess_buffers(&self, candidate: &Candidate) -> (Vec<(ArrayId, usize)>, Objection) {
        let folded = candidate.draft.scop();
        let buffers = storage::in_memory(folded);
        if !self.target.heap && !storage::fit_on_stack(folded) {
            return (buffers, Objection::NeedsHeap);
        }
        let mut excess = Vec::new();
        if !self.options.force && !buffers.is_empty() {
            excess = storage::oversized(folded, self.sizes(), self.target);
            excess.extend(storage::with_cell_for_each_iteration(folded));
        }
        (excess, Objection::LargeTemporary)
    }

    /// What the user has asked for is not priced.
    fn price(&self, candidate: &Candidate) -> Option<Price> {
        let draft = &candidate.draft;
        if self.options.force || !self.options.tile_sizes.is_empty() {
            return None;
        }
        let cost = Cost::of_plan(draft.scop(), &self.model, draft.tree(), self.target);
        Some(Price { typical: self.contest(&cost, candidate).at_typical_sizes(), cost })
    }

    /// The candidates that get code, in the order in which their gates are tried.
    pub fn choose(&self, candidates: &[Priced]) -> Result<Vec<Choice>, Objection> {
        if let Some(number) = self.options.plan {
            let index = number as usize - 1;
            candidates.get(index).ok_or(Objection::InGoodOrder)?.ratio()?;
            return Ok(vec![Choice { index, gate: Gate::open(), gain: None }]);
        }
        let first = self.cheapest(candidates)?;
        let may_follow = |&index: &usize| index != first.index && self.may_have_a_successor(&candidates[first.index]);
        let mut others = (0..candidates.len()).filter(may_follow);
        let both = others.find_map(|index| self.with_successor(candidates, &first, index));
        Ok(both.unwrap_or(vec![first]))
    }

    /// The cheapest candidate that pays at any sizes. If there is none, the objection is that to the first.
    fn cheapest(&self, candidates: &[Priced]) -> Result<Choice, Objection> {
        let ratio = |index: usize| candidates[index].ratio().unwrap_or(f64::INFINITY);
        let mut cheapest_first: Vec<usize> = (0..candidates.len()).collect();
        // Where nothing is priced, a plan with a gain comes first.
        cheapest_first.sort_by_key(|&index| !candidates[index].candidate.has_gain());
        cheapest_first.sort_by(|&first, &second| ratio(first).total_cmp(&ratio(second)));
        let mut objection = Objection::InGoodOrder;
        for index in cheapest_first {
            match self.gated(candidates, index) {
                Ok(choice) => return Ok(choice),
                Err(own) if index == 0 => objection = own,
                Err(_) => {}
            }
        }
        Err(objection)
    }

    fn gated(&self, candidates: &[Priced], index: usize) -> Result<Choice, Objection> {
        let priced = &candidates[index];
        let ratio = priced.ratio()?;
        // `omp simd` is often written for other compilers, so lanes that come with a promise must pay.
        let is_demanded = priced.candidate.strategy == Strategy::AsAsked
            && self.scop.pragmas.iter().any(|pragma| pragma.asks_for_lanes && !pragma.is_promise);
        if is_demanded {
            return Ok(Choice { index, gate: Gate::open(), gain: None });
        }
        let is_wavefront = priced.candidate.gains.iter().any(|gain| matches!(gain.change, Change::RowWavefront { .. }));
        if ratio > if is_wavefront { tuning::WAVEFRONT_WINNING_RATIO } else { tuning::WINNING_RATIO } {
            return Err(Objection::NoFaster { percent: (100.0 * ratio).ceil() as u32 });
        }
        if self.options.force {
            return Ok(Choice { index, gate: Gate::open(), gain: None });
        }
        let (gain, gate) = gate::gate(self.scop, &priced.candidate.gains, self.contest_of(priced))?;
        Ok(Choice { index, gate, gain: Some(gain) })
    }

    /// The first choice and another candidate, if that is worth its code for the shapes that the first
    /// leaves, or had better leave.
    fn with_successor(&self, candidates: &[Priced], first: &Choice, other: usize) -> Option<Vec<Choice>> {
        let alone = Gated { contest: self.contest_of(&candidates[first.index])?, gain: first.gain.as_ref()? };
        let second = self.gated(candidates, other).ok()?;
        let successor = Gated { contest: self.contest_of(&candidates[other])?, gain: second.gain.as_ref()? };
        let gain = share_shapes(alone, successor)?;
        let gate = gate::passable_gate(self.scop, &gain)?;
        Some(vec![Choice { index: first.index, gate, gain: Some(gain) }, second])
    }

    /// Adds the steps that do not change the order, and returns the model with its buffers folded.
    pub fn finish(&self, priced: &Priced, gate: Gate<PwAff>) -> (Scop, Schedule) {
        let (mut draft, changes) = (priced.candidate.draft.clone(), priced.candidate.changes());
        if !self.options.prints() {
            draft.hold_results();
        }
        if changes.contains(&Change::PeeledEdges) {
            draft.step(Step::Peel { most_pieces: tuning::MOST_PEELED_PIECES });
        }
        let (plan, scop, tree) = draft.finish(&self.model);
        (scop, Schedule { tree, gate, plan, changes: Some(changes) })
    }
}
