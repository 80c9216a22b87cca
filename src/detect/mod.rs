//! Finds the largest regions that can be described exactly. It uses neither isl nor
//! ScalarEvolution, so a function without such a region costs little.

pub mod assignments;
mod carried;
pub mod cfg;
mod choices;
mod chunks;
mod collapsed;
mod complex;
pub mod conditions;
pub mod descriptors;
mod frozen;
mod function;
mod guesses;
mod inductions;
pub mod instructions;
pub mod invariants;
mod low_bits;
mod merges;
pub mod needs;
pub mod pointers;
mod probes;
pub mod region;
pub mod shape;
mod steps;
pub mod symbolic;
mod tables;
mod temporaries;
pub mod triangles;
pub mod turns;
mod views;
pub mod windows;

use crate::decline::{Decline, Obstacle, contain};
use crate::limits;
use crate::llvm::{Cache, Host, Value};
use crate::options::Options;
use assignments::StandIn;
use cfg::{BlockId, Cfg, LoopId};
use region::Region;
use shape::{Shape, shapes_from};
use std::rc::Rc;
use windows::Reading;

#[derive(Clone)]
pub struct Rejection {
    pub decline: Decline,
    /// The instruction that is to blame.
    pub at: Option<Value>,
}

impl From<Decline> for Rejection {
    fn from(decline: Decline) -> Self {
        Rejection { decline, at: None }
    }
}

/// The result of the analysis `polly-detect`.
pub struct Detection {
    pub cfg: Cfg,
    pub scops: Vec<Shape>,
    /// The loops that are in no SCoP, outer ones first.
    pub rejected: Vec<(LoopId, Rejection)>,
}

/// A walk over a function that offers regions, large before small, until one is taken.
pub struct Search<'a> {
    pub host: Host,
    pub cfg: &'a Cfg,
    pub options: &'a Options,
    /// Unless set, only the forms of the first release are modelled, as its JSCoP files expect.
    pub takes_all_forms: bool,
    /// Unless set, a region allocates nothing. A JSCoP file cannot describe an array that comes and goes.
    pub takes_temporaries: bool,
    pub stand_ins: &'a [StandIn],
    reading: Reading,
    /// By block: whether it is in a region that has been taken.
    claimed: Vec<bool>,
    pub taken: Vec<Shape>,
    pub rejected: Vec<(LoopId, Rejection)>,
}

/// Takes a region, so that no part of it is offered, or says why not.
pub type Attempt<'a> = dyn FnMut(&Search, &Shape) -> Result<(), Rejection> + 'a;

impl<'a> Search<'a> {
    pub fn new(host: Host, cfg: &'a Cfg, options: &'a Options) -> Self {
        Search {
            host,
            cfg,
            options,
            takes_all_forms: true,
            takes_temporaries: options.import_jscop.is_none(),
            stand_ins: &[],
            reading: Reading::FIRST,
            claimed: vec![false; cfg.blocks.len()],
            taken: Vec::new(),
            rejected: Vec::new(),
        }
    }

    /// To model one region again.
    pub fn with_reading(&self, reading: Reading) -> Search<'a> {
        Search { reading, claimed: self.claimed.clone(), taken: Vec::new(), rejected: Vec::new(), ..*self }
    }

    pub fn without_stand_ins(&self) -> Search<'a> {
        Search { stand_ins: &[], ..self.with_reading(self.reading) }
    }

    pub fn run(&mut self, attempt: &mut Attempt) {
        let cfg = self.cfg;
        if let Some(obstacle) = function::obstacle(self.host.function, cfg) {
            let nests = cfg.ids().filter_map(|id| cfg.loop_at(id)).filter(|&nest| cfg.parent(nest).is_none());
            self.rejected = nests.map(|nest| (nest, Decline::from(obstacle.clone()).into())).collect();
            return;
        }
        // Dominators come first in this order, so a region knows of all whose values it may use.
        for entry in cfg.ids().skip(1) {
            let own_loop = cfg.loop_at(entry);
            if !self.claimed[entry.0] && (own_loop.is_some() || self.guards_loop(entry)) {
                match (self.offer(entry, attempt), own_loop) {
                    (Ok(shape), _) => {
                        shape.blocks.iter().for_each(|block| self.claimed[block.0] = true);
                        self.taken.push(shape);
                    }
                    (Err(rejection), Some(own_loop)) => self.rejected.push((own_loop, rejection)),
                    (Err(_), None) => {}
                }
            }
        }
    }

    /// Whether a block branches round loops that all lie on one side of it.
    fn guards_loop(&self, block: BlockId) -> bool {
        let cfg = self.cfg;
        let level = cfg.blocks[block].innermost;
        let leads_to_loop = |&start: &BlockId| {
            let next = |&from: &BlockId| {
                cfg.onward(from)
                    .find(|&to| to > from && cfg.blocks[to].dominator == Some(from) && cfg.dominates(start, to))
            };
            let is_nested =
                |at: BlockId| cfg.loop_at(at).is_some_and(|inner| Some(inner) != level && cfg.parent(inner) == level);
            cfg.blocks[start].predecessors.iter().all(|&from| from == block || from >= start)
                && std::iter::successors(Some(start), next).take(4).any(is_nested)
        };
        cfg.onward(block).count() > 1 && cfg.onward(block).filter(leads_to_loop).count() == 1
    }

    fn offer(&self, entry: BlockId, attempt: &mut Attempt) -> Result<Shape, Rejection> {
        let cfg = self.cfg;
        let level = cfg.loop_at(entry).map_or(cfg.blocks[entry].innermost, |own| cfg.parent(own));
        let mut shapes: Vec<Shape> = Vec::new();
        for shape in shapes_from(cfg, entry, level) {
            let has_rivals =
                |&block: &BlockId| cfg.blocks[block].innermost == level && self.chooses_between_nests(&shape, block);
            let is_taken = shape.blocks.iter().any(|block| self.claimed[block.0]);
            if !(1..=limits::NESTS).contains(&shape.nests(cfg).count())
                || is_taken
                || shape.blocks.iter().any(has_rivals)
            {
                break;
            }
            shapes.push(shape);
        }
        let mut last =
            Decline::from(if self.ends(entry) { Obstacle::SeveralExits } else { Obstacle::EndlessLoop }).into();
        while let Some(shape) = shapes.pop() {
            last = match contain(|| attempt(self, &shape)) {
                Ok(()) => return Ok(shape),
                Err(rejection) => rejection,
            };
            match last.at.and_then(|at| cfg.block_of(at)).filter(|&block| shape.contains(block)) {
                Some(culprit) => shapes.retain(|smaller| !smaller.contains(culprit)),
                // The whole has been tried; of a sequence of nests, the first is tried alone.
                None if shape.nests(cfg).count() > 1 && cfg.loop_at(entry).is_some() => shapes.truncate(1),
                None => break,
            }
        }
        Err(last)
    }

    fn ends(&self, header: BlockId) -> bool {
        let members = &self.cfg.blocks[header].members;
        members.iter().any(|&from| self.cfg.onward(from).any(|to| !members.contains(&to)))
    }

    /// Unswitching leaves copies of a nest on both sides of a branch. They are better apart.
    fn chooses_between_nests(&self, shape: &Shape, block: BlockId) -> bool {
        let cfg = self.cfg;
        let is_own =
            |to: BlockId| cfg.blocks[to].predecessors.iter().all(|&from| from == block || cfg.dominates(to, from));
        cfg.onward(block)
            .filter(|&to| to > block && is_own(to) && shape.nests(cfg).any(|nest| cfg.dominates(to, nest.0)))
            .count()
            > 1
    }
}

impl Detection {
    /// The cached analysis, which takes all forms.
    pub fn of(host: Host, options: &Options) -> Rc<Detection> {
        host.cached(Cache::Detection, || Detection::new(host, options, true))
    }

    pub fn new(host: Host, options: &Options, takes_all_forms: bool) -> Detection {
        let cfg = Cfg::new(host);
        let mut search = Search { takes_all_forms, ..Search::new(host, &cfg, options) };
        search.run(&mut |search, shape| Region::validate(search, shape, &[]).map(drop));
        let (scops, rejected) = (search.taken, search.rejected);
        Detection { cfg, scops, rejected }
    }
}
