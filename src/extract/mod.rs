//! From a valid region to its model: the analysis `polly-function-scops`.

mod affine;
mod arrays;
mod bodies;
mod bulk;
mod checks;
mod delinearize;
mod domains;
mod links;
mod names;
pub mod operations;
mod padding;
mod pragmas;
mod quotients;
mod rings;
mod starts;
mod units;
mod variables;

pub use links::{Border, Links};
pub use variables::Scalars;

use crate::decline::{Decline, Obstacle, limit};
use crate::detect::cfg::{BlockId, LoopId};
use crate::detect::instructions::Errno;
use crate::detect::needs::Need;
use crate::detect::region::Region;
use crate::detect::shape::Shape;
use crate::detect::symbolic::Atom;
use crate::detect::{Rejection, Search};
use crate::isl::{Set, Space};
use crate::limits;
use crate::llvm::{Type, Value};
use crate::model::{AccessRef, Array, ArrayId, Check, NodeId, Param, ParamId, Preload, Scan, Scop, Stmt, Ty};
use crate::options::Options;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

struct Extractor<'a, 'b> {
    region: Region<'a>,
    options: &'b Options,
    names: names::Names,
    types: Vec<Type>,
    /// The parameters that take part in sets, and their names there.
    modelled: BTreeMap<ParamId, String>,
    starts: BTreeMap<LoopId, starts::Start>,
    iterations: HashMap<LoopId, domains::Iterations>,
    domains: HashMap<BlockId, Set>,
    /// What `finite_domain` has answered since the domains last changed. Each access asks.
    finite_domains: RefCell<HashMap<BlockId, Set>>,
    /// The parameters for which a loop does not end, and those for which a hoisted load's cell is written.
    endless: Set,
    overwritten: Vec<Set>,
    hazards: Vec<affine::Hazard>,
    /// All needs so far, and those of them that are not affine.
    required: Vec<(BlockId, Need)>,
    ranges: Vec<(BlockId, Need)>,
    arrays: Vec<Array>,
    uses: Vec<arrays::Use>,
    /// By value, and by whether the array holds the incoming values of that PHI.
    scalars: HashMap<(Value, bool), ArrayId>,
    /// The values that share a scalar with others, and that scalar.
    variables: HashMap<Value, ArrayId>,
    synthesizable: HashMap<Value, bool>,
    errno: Option<(Errno, ArrayId)>,
    /// By class.
    scans: BTreeMap<usize, Scan>,
    /// Arrays that may overlap, and that no check can tell apart.
    joined: Vec<[ArrayId; 2]>,
}

enum Refusal {
    /// Try again with these loads left in place.
    Pin(Vec<Value>, Obstacle),
    Final(Rejection),
}

impl From<Rejection> for Refusal {
    fn from(rejection: Rejection) -> Self {
        Refusal::Final(rejection)
    }
}

pub fn extract(search: &Search, shape: &Shape, scalars: Scalars) -> Result<(Scop, Links), Rejection> {
    let mut pinned = Vec::new();
    let mut cause: Option<Rejection> = None;
    loop {
        // If a load that had to stay makes the region invalid, that load is what to report.
        let region = Region::validate(search, shape, &pinned).map_err(|rejection| cause.take().unwrap_or(rejection))?;
        match Extractor::new(region, search.options).run(scalars) {
            Ok(model) => return Ok(model),
            Err(Refusal::Final(rejection)) => return Err(rejection),
            Err(Refusal::Pin(loads, obstacle)) => {
                log::debug!(
                    "{obstacle:?}, so these stay: {:?}",
                    loads.iter().map(|own| own.text()).collect::<Vec<_>>()
                );
                cause = Some(Rejection { decline: obstacle.into(), at: loads.first().copied() });
                pinned.extend(loads);
            }
        }
    }
}

impl<'a, 'b> Extractor<'a, 'b> {
    fn new(region: Region<'a>, options: &'b Options) -> Self {
        Extractor {
            region,
            options,
            names: names::Names::default(),
            types: Vec::new(),
            modelled: BTreeMap::new(),
            starts: BTreeMap::new(),
            iterations: HashMap::new(),
            domains: HashMap::new(),
            finite_domains: RefCell::default(),
            endless: Set::empty(&Space::with_params([])),
            overwritten: Vec::new(),
            hazards: Vec::new(),
            required: Vec::new(),
            ranges: Vec::new(),
            arrays: Vec::new(),
            uses: Vec::new(),
            scalars: HashMap::new(),
            variables: HashMap::new(),
            synthesizable: HashMap::new(),
            errno: None,
            scans: BTreeMap::new(),
            joined: Vec::new(),
        }
    }

    fn ty(&mut self, ty: Type) -> Ty {
        let id = self.types.iter().position(|&known| known == ty).unwrap_or_else(|| {
            self.types.push(ty);
            self.types.len() - 1
        });
        Ty { kind: ty.kind(), bytes: ty.bytes(self.region.symbols.host.function), id }
    }

    fn run(mut self, scalars: Scalars) -> Result<(Scop, Links), Refusal> {
        // What is printed, exported or traced has the iteration numbers of the source.
        if scalars == Scalars::ByVariable && !self.options.prints() {
            self.find_clamped_starts();
        }
        let sites = self.build_domains();
        self.build_arrays()?;
        limit(self.arrays.len() <= limits::ARRAYS, "arrays");
        limit(self.modelled.len() <= limits::PARAMETERS, "parameters");
        let border = self.find_border();
        if scalars == Scalars::ByVariable {
            self.find_variables();
        }
        let mut stmts = self.build_statements(&sites);
        self.share_out_rings();
        let (checks, preloads) = self.build_checks()?;
        self.join_arrays(&mut stmts);
        let mut scop = self.assemble(stmts, checks, preloads);
        scop.pragmas = self.pragmas(&scop, &sites);
        limit(scop.stmts.len() <= limits::STATEMENTS, "statements");
        let valid = self.with_true_quotients(&scop.valid_context());
        let can_run = |stmt: &Stmt| stmt.depth() == scop.depth() && !stmt.domain.intersect_params(&valid).is_empty();
        if valid.is_empty() || !(scop.stmts.is_empty() || scop.stmts.iter().any(can_run)) {
            return Err(Rejection::from(Decline::from(Obstacle::CheckNeverPasses)).into());
        }
        Ok((scop, Links { values: self.region.symbols.values, types: self.types, border }))
    }

    /// What the branches on the way to the region say about the parameters that are in the model so far.
    fn facts(&mut self) -> Vec<Set> {
        let is_modelled = |(monomial, _): (Vec<Atom>, i128)| match monomial[..] {
            [Atom::Param(id)] => self.modelled.contains_key(&id),
            _ => monomial.is_empty(),
        };
        let mut facts = self.region.symbols.facts();
        facts.retain(|fact| fact.sums().iter().all(|sum| sum.terms().all(is_modelled)));
        facts.iter().map(|fact| self.set(fact, &[]).params()).collect()
    }

    /// What is known of the parameters, what is assumed of them, and what is invalid.
    fn contexts(&mut self, space: &Space) -> (Set, Set, Set) {
        let bounded = |set: Set| {
            let set = set.coalesce();
            limit(set.disjunct_count() <= limits::DISJUNCTS, "disjuncts");
            set
        };
        let mut context = self.param_bounds(space);
        let mut inequations = Vec::new();
        for fact in self.facts() {
            match fact {
                convex if convex.disjunct_count() == 1 => context = context.intersect(&convex),
                other => inequations.push(other),
            }
        }
        // Each access brings hazards. Most lie within those of others, and a union drops them cheaply.
        let all_that = |wraps: bool| {
            let hazards = self.hazards.iter().filter(|hazard| hazard.wraps == wraps).map(|hazard| &hazard.params);
            let overwritten = self.overwritten.iter().filter(|_| !wraps);
            let add = |all: Set, more: &Set| if more.is_subset(&all) { all } else { all.union(more).coalesce() };
            hazards.chain(overwritten).fold(Set::empty(space), add).gist(&context)
        };
        let invalid = bounded(all_that(false));
        let mut assumed = Set::universe(space);
        for wrapping in all_that(true).disjuncts() {
            // The bounds of the types make a gist dear, so it waits until the pieces are too many.
            let rest = assumed.subtract(&wrapping.to_set()).coalesce();
            assumed = if rest.disjunct_count() > limits::DISJUNCTS / 2 { bounded(rest.gist(&context)) } else { rest };
        }
        assumed = bounded(assumed.gist(&context));
        // `n != 0` is worth keeping where it makes `n >= 0` into `n > 0`.
        for fact in inequations {
            let sharper = assumed.intersect(&context).intersect(&fact).coalesce();
            if sharper.disjunct_count() <= assumed.disjunct_count() {
                assumed = sharper.gist(&context);
            }
        }
        (context.align_params(space), assumed.align_params(space), invalid.align_params(space))
    }

    fn assemble(&mut self, mut stmts: Vec<Stmt>, checks: Vec<Check>, mut preloads: Vec<Preload>) -> Scop {
        let space = Space::with_params(self.modelled.values().map(String::as_str));
        let (context, assumed, invalid) = self.contexts(&space);
        for stmt in &mut stmts {
            stmt.domain = stmt.domain.align_params(&space);
            stmt.counters.iter_mut().for_each(|counter| *counter = counter.align_params(&space));
            stmt.body.iter_mut().for_each(|node| node.map_functions(&|function| function.align_params(&space)));
        }
        for preload in &mut preloads {
            (preload.context, preload.relation) =
                (preload.context.align_params(&space), preload.relation.align_params(&space));
        }
        let count = self.region.symbols.params.len();
        let param = |id: ParamId| {
            let name = self.modelled.get(&id).cloned().unwrap_or_else(|| self.name_param(id));
            Param { name, value: self.region.symbols.params[id.0].clone(), bits: self.param_range(id).0 }
        };
        let params = (0..count).map(ParamId).map(param).collect();
        let (invariants, arrays) = (self.region.symbols.invariants.clone(), self.arrays.clone());
        let (pragmas, valid) = Default::default();
        let mut scop =
            Scop { params, invariants, preloads, arrays, stmts, context, assumed, invalid, checks, pragmas, valid };
        scop.split_statements(self.options.granularity);
        for id in scop.stmt_ids() {
            scop.stmts[id].origin = id;
            for (node, own) in scop.stmts[id].body.iter_mut().enumerate() {
                own.claim.node = AccessRef { stmt: id, node: NodeId(node) };
            }
        }
        scop
    }
}
