//! The steps of the run-time check, and the order in which loads can be hoisted.
//!
//! A hoisted load may run only if the original would get to it. That is so if the model says so
//! and nothing makes the model wrong before its first execution: no hazard, and no write to the
//! cell of a load that it rests on. So it waits for the checks of all that might come before it.

use super::arrays::{Purpose, Use};
use super::{Extractor, Refusal};
use crate::decline::Obstacle;
use crate::detect::Rejection;
use crate::detect::cfg::BlockId;
use crate::isl::{Dim, PwAff, Set};
use crate::llvm::{TypeKind, Value};
use crate::model::{ArrayId, ArrayKind, Check, Invariant, InvariantId, Preload, Span};
use std::collections::BTreeSet;

type Classes = BTreeSet<usize>;

/// A step that waits for hoisted loads.
struct Pending {
    check: Check,
    needs: Classes,
    block: BlockId,
    /// For the box of a write: the first such write.
    write: Option<Value>,
}

#[derive(Default)]
struct Staging {
    checks: Vec<Check>,
    preloads: Vec<Preload>,
    /// The class of each preload.
    loaded: Vec<usize>,
    /// Pairs of an array and a preload that have been checked since the array's box last grew.
    spared: BTreeSet<(ArrayId, usize)>,
    written: BTreeSet<ArrayId>,
}

impl Staging {
    fn has(&self, needs: &Classes) -> bool {
        needs.iter().all(|class| self.loaded.contains(class))
    }

    fn add(&mut self, check: Check) {
        let same = |a: &[Span], b: &[Span]| {
            a.iter().zip(b).all(|(a, b)| a.low.is_plainly_equal(&b.low) && a.high.is_plainly_equal(&b.high))
        };
        let is_repeat = |known: &Check| matches!((known, &check), (Check::Touches(a, old), Check::Touches(b, new)) if a == b && same(old, new));
        if !self.checks.iter().any(is_repeat) {
            self.checks.push(check);
        }
    }
}

/// A function without its constant term, if it has only one piece.
fn split_constant(function: &PwAff) -> (PwAff, i128) {
    let constant = function.single().and_then(|only| only.constant()).map_or(0, i128::from);
    (function.add_constant(-constant), constant)
}

impl Extractor<'_, '_> {
    fn classes_in_names(&self, names: impl IntoIterator<Item = String>) -> Classes {
        let ids = names.into_iter().filter_map(|name| self.modelled.iter().find(|(_, known)| **known == name));
        ids.flat_map(|(&id, _)| self.region.symbols.classes_in_param(id)).collect()
    }

    fn classes_in_spans<'s>(&self, spans: impl Iterator<Item = &'s Span>) -> Classes {
        self.classes_in_names(spans.flat_map(|span| [span.low.used_params(), span.high.used_params()].concat()))
    }

    fn base_of(&self, array: ArrayId) -> Option<InvariantId> {
        if let ArrayKind::Memory { base } = self.arrays[array].kind { Some(base) } else { None }
    }

    fn address_of(&self, class: usize) -> InvariantId {
        let symbols = &self.region.symbols;
        let Invariant::Load(_, address) = symbols.invariants[symbols.classes[class].load] else {
            unreachable!("a class is a load")
        };
        address
    }

    fn preload_use(&self, class: usize) -> &Use {
        self.uses.iter().find(|used| used.purpose == Purpose::Preload(class)).expect("each class has a use")
    }

    fn writes_to(&self, array: ArrayId) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |used| used.access.array == array && used.purpose == Purpose::Write)
    }

    fn may_overlap(&self, first: ArrayId, second: ArrayId) -> bool {
        let symbols = &self.region.symbols;
        let could_be_errno = |array: ArrayId| {
            let is_own = self
                .base_of(array)
                .is_some_and(|base| symbols.origin(base).is_identified_object() && !symbols.origin(base).is_argument());
            matches!(self.arrays[array].element.kind, TypeKind::Int(8 | 16 | 32)) && !is_own
        };
        match (self.base_of(first), self.base_of(second)) {
            _ if self.options.ignore_aliasing => false,
            (Some(first), Some(second)) => !symbols.host.never_alias(symbols.origin(first), symbols.origin(second)),
            _ if !self.arrays[first].is_memory() => could_be_errno(second),
            _ => true,
        }
    }

    /// The boxes of the uses: one for those of a block that differ by constants only.
    fn boxes(&self, is_wanted: impl Fn(&Use) -> bool) -> Vec<Pending> {
        /// A subscript less its constant, and the least and greatest constant.
        type Shifted = (PwAff, i128, i128);
        let mut groups: Vec<(&Use, Vec<Shifted>)> = Vec::new();
        for used in self.uses.iter().filter(|used| is_wanted(used) && !used.domain.is_empty()) {
            let Some(subscripts) = &used.access.subscripts else { continue };
            let mut own: Vec<_> =
                subscripts.iter().map(split_constant).map(|(linear, constant)| (linear, constant, constant)).collect();
            own.last_mut().into_iter().for_each(|last| last.2 += i128::from(used.access.cells) - 1);
            let is_alike = |(first, known): &&mut (&Use, Vec<Shifted>)| {
                let is_near = (first.block, first.access.array) == (used.block, used.access.array)
                    && first.domain.is_plainly_equal(&used.domain);
                is_near && known.iter().zip(&own).all(|(a, b)| a.0.is_plainly_equal(&b.0))
            };
            match groups.iter_mut().find(is_alike) {
                Some((_, known)) => {
                    known.iter_mut().zip(&own).for_each(|(a, b)| (a.1, a.2) = (a.1.min(b.1), a.2.max(b.2)))
                }
                None => groups.push((used, own)),
            }
        }
        let mut bounds: Vec<(&Set, PwAff, (PwAff, PwAff))> = Vec::new();
        let mut pending = Vec::new();
        for (used, dims) in groups {
            let mut span = |(linear, least, most): Shifted| {
                let known = bounds.iter().position(|(domain, function, _)| {
                    function.is_plainly_equal(&linear) && domain.is_plainly_equal(&used.domain)
                });
                let index = known.unwrap_or_else(|| {
                    bounds.push((&used.domain, linear.clone(), used.domain.bounds_of(&linear)));
                    bounds.len() - 1
                });
                Span { low: bounds[index].2.0.add_constant(least), high: bounds[index].2.1.add_constant(most) }
            };
            let (array, spans) = (used.access.array, dims.into_iter().map(&mut span).collect::<Vec<Span>>());
            let (symbols, mut needs) = (&self.region.symbols, self.classes_in_spans(spans.iter()));
            needs.extend(
                self.arrays[array]
                    .strides
                    .iter()
                    .flat_map(|stride| stride.variables())
                    .flat_map(|id| symbols.classes_in_param(id)),
            );
            // A table of rows is read only once all else has passed.
            needs.extend(self.base_of(array).map_or(Classes::from([usize::MAX]), |base| symbols.classes_in(base)));
            let write = (used.purpose == Purpose::Write).then_some(used.instruction);
            pending.push(Pending { check: Check::Touches(array, spans), needs, block: used.block, write });
        }
        pending
    }

    fn range_checks(&mut self) -> Vec<Pending> {
        let mut pending = Vec::new();
        for (block, need) in std::mem::take(&mut self.ranges) {
            let domain = self.finite_domain(block);
            let span = |(factor, function): (_, PwAff)| {
                let (low, high) = domain.bounds_of(&function);
                (factor, Span { low, high })
            };
            let terms: Vec<_> = self.terms_by_stride(&need.sum, &self.place(block)).into_iter().map(span).collect();
            let mut needs = self.classes_in_spans(terms.iter().map(|(_, span)| span));
            needs.extend(
                terms
                    .iter()
                    .flat_map(|(factor, _)| factor.variables())
                    .flat_map(|id| self.region.symbols.classes_in_param(id)),
            );
            let limit = |limit: Option<i128>, none| limit.map_or(none, |limit| limit as i64);
            let check = Check::InRange { terms, least: limit(need.least, i64::MIN), most: limit(need.most, i64::MAX) };
            pending.extend((!domain.is_empty()).then_some(Pending { check, needs, block, write: None }));
        }
        pending
    }

    /// Whether a block's branch, or a write in it, could come before the first load of a class.
    fn may_precede(&self, block: BlockId, write: Option<Value>, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let nest = |block: BlockId| {
            symbols
                .cfg
                .loops_around(block)
                .take_while(|&around| Some(around) != symbols.shape.level)
                .last()
                .map_or(block, |nest| nest.0)
        };
        let mut members = symbols.classes[class].members.iter().filter_map(|&load| Some((load, symbols.home(load)?)));
        let follows = |(load, home): (Value, BlockId)| {
            if home == block {
                write.is_none_or(|write| load.comes_before(write))
            } else {
                symbols.cfg.dominates(home, block)
            }
        };
        !members.clone().any(follows) && members.any(|(_, home)| nest(block) <= nest(home))
    }

    fn is_always_safe(&self, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let (own, address) = (&symbols.classes[class], self.address_of(class));
        let is_promised = self.options.dereference_parameters && symbols.origin(address).is_argument();
        symbols.classes_in(address).is_empty()
            && (own.value != own.load || is_promised || own.members[0].is_always_loadable())
    }

    /// The parameters for which a class is loaded, if that can be told from the loads so far.
    fn execution_context(&self, class: usize, staging: &Staging, pending: &[Pending]) -> Option<Set> {
        let symbols = &self.region.symbols;
        let none = Set::empty(&self.endless.space());
        if self.is_always_safe(class) {
            return Some(none.complement());
        }
        let homes = symbols.classes[class].members.iter().filter_map(|&load| symbols.home(load));
        let reached = homes.fold(none, |all, home| all.union(&self.domains[&home].params()));
        let earlier = self.hazards.iter().filter(|hazard| self.may_precede(hazard.block, None, class));
        let context = earlier.fold(reached, |rest, hazard| rest.subtract(&hazard.params).coalesce());
        crate::decline::limit(context.disjunct_count() <= crate::limits::DISJUNCTS, "disjuncts");
        let names = context.space().param_names().into_iter().enumerate();
        let unknown = names.filter(|(_, name)| !staging.has(&self.classes_in_names([name.clone()])));
        let bounds = self.param_bounds(&context.space());
        let known =
            unknown.fold(context.intersect(&bounds), |set, (position, _)| set.eliminate(Dim::Param, position, 1));
        let followed = symbols.classes_in(self.address_of(class));
        let rests_on_loads = !followed.is_empty() || !staging.loaded.is_empty();
        let must_wait = |step: &Pending| {
            (step.write.is_none() || rests_on_loads)
                && !staging.has(&step.needs)
                && self.may_precede(step.block, step.write, class)
        };
        let is_decided =
            staging.has(&followed) && !pending.iter().any(must_wait) && known.intersect(&bounds).is_subset(&context);
        is_decided.then(|| known.gist(&bounds).coalesce())
    }

    /// Emits the steps that can be made now, and checks the loads so far against the writes so far.
    fn advance(&self, staging: &mut Staging, pending: &mut Vec<Pending>, all: bool) {
        let (ready, waiting): (Vec<_>, Vec<_>) =
            std::mem::take(pending).into_iter().partition(|step| all || staging.has(&step.needs));
        *pending = waiting;
        for step in ready {
            if let Check::Touches(array, _) = step.check {
                staging.written.insert(array);
                staging.spared.retain(|&(grown, _)| grown != array);
            }
            staging.add(step.check);
        }
        for array in staging.written.clone() {
            for (preload, &class) in staging.loaded.iter().enumerate() {
                let own = self.preload_use(class).access.array;
                let is_open = if own == array { self.arrays[array].rank() > 1 } else { self.may_overlap(array, own) };
                if is_open && staging.spared.insert((array, preload)) {
                    staging.checks.push(Check::Spares(array, preload));
                }
            }
        }
    }

    /// Sets the loads against the writes to their own arrays, and refuses those that cannot leave the loop.
    fn check_hoisting(&mut self, pending: &mut Vec<Pending>) -> Result<(), Refusal> {
        let symbols = &self.region.symbols;
        let mut needed = self.classes_in_names(self.modelled.values().cloned());
        needed.extend(pending.iter().flat_map(|step| &step.needs));
        for array in &self.arrays {
            needed.extend(
                array.strides.iter().flat_map(|stride| stride.variables()).flat_map(|id| symbols.classes_in_param(id)),
            );
            if let ArrayKind::Memory { base } | ArrayKind::Rows { table: base, .. } = array.kind {
                needed.extend(symbols.classes_in(base));
            }
        }
        let (mut pinned, mut obstacle, mut hazards) = (Vec::new(), Obstacle::LoadUnsafe, Vec::new());
        for (class, members) in symbols.classes.iter().map(|class| &class.members).enumerate() {
            let is_conditional = |&load: &Value| {
                symbols.home(load).is_some_and(|home| self.region.unit_of(home).is_some_and(|unit| unit.entry != home))
            };
            pinned.extend(members.iter().copied().filter(|load| is_conditional(load) && !self.is_always_safe(class)));
            let own = self.preload_use(class);
            let (array, rank) = (own.access.array, self.arrays[own.access.array].rank());
            let cell = own.access.relation(&Set::universe(&own.domain.space()), rank).range();
            let overwritten = |write: &Use| {
                (
                    write.block,
                    write.instruction,
                    write.access.relation(&write.domain, rank).range().intersect(&cell).params(),
                )
            };
            let conflicts: Vec<_> =
                self.writes_to(array).map(overwritten).filter(|(.., params)| !params.is_empty()).collect();
            let is_certain =
                conflicts.iter().any(|(block, _, params)| self.finite_domain(*block).params().is_subset(params));
            let is_anywhere = |write: &Use| {
                write.purpose == Purpose::Write
                    && write.access.subscripts.is_none()
                    && (write.access.array == array || self.may_overlap(write.access.array, array))
            };
            let is_optional = !needed.contains(&class)
                && self.writes_to(array).next().is_some()
                && (rank > 1 || !conflicts.is_empty());
            if is_certain || is_optional || self.uses.iter().any(is_anywhere) {
                pinned.extend(members);
                obstacle = Obstacle::LoadChanges;
            }
            hazards.extend(conflicts);
        }
        for (block, write, params) in hazards {
            let needs = self.classes_in_names(params.used_params());
            pending.push(Pending { check: Check::Avoid(params.clone()), needs, block, write: Some(write) });
            self.overwritten.push(params);
        }
        if pinned.is_empty() { Ok(()) } else { Err(Refusal::Pin(pinned, obstacle)) }
    }

    pub(super) fn build_checks(&mut self) -> Result<(Vec<Check>, Vec<Preload>), Refusal> {
        let mut pending = self.range_checks();
        pending.extend(self.boxes(|used| used.purpose == Purpose::Write));
        self.check_hoisting(&mut pending)?;
        let mut staging =
            Staging { written: self.errno.iter().map(|&(_, array)| array).collect(), ..Staging::default() };
        let mut waiting: Vec<usize> = (0..self.region.symbols.classes.len()).collect();
        waiting.sort_by_key(|&class| !self.is_always_safe(class));
        while !waiting.is_empty() {
            let ready =
                waiting.iter().find_map(|&class| Some((class, self.execution_context(class, &staging, &pending)?)));
            let Some((class, context)) = ready else {
                return Err(Refusal::Pin(
                    self.region.symbols.classes[waiting[waiting.len() - 1]].members.clone(),
                    Obstacle::LoadUnsafe,
                ));
            };
            if !self.is_always_safe(class) {
                self.advance(&mut staging, &mut pending, false);
            }
            waiting.retain(|&other| other != class);
            staging.checks.push(Check::Preload(staging.loaded.len()));
            staging.loaded.push(class);
            staging.preloads.push(self.preload(class, context));
        }
        for hazard in &self.hazards {
            if !staging.checks.iter().any(|known| matches!(known, Check::Avoid(set) if hazard.params.is_subset(set))) {
                staging.checks.push(Check::Avoid(hazard.params.clone()));
            }
        }
        let (ranges, mut boxes): (Vec<_>, Vec<_>) =
            pending.into_iter().partition(|step| !matches!(step.check, Check::Touches(..)));
        staging.checks.extend(ranges.into_iter().map(|step| step.check));
        self.advance(&mut staging, &mut boxes, true);
        let separations = self.separations()?;
        let is_compared = |array| {
            separations.iter().any(|check| matches!(*check, Check::Injective(own) | Check::Apart(own, _) | Check::Apart(_, own) if own == array))
        };
        let is_read =
            |used: &Use| matches!(used.purpose, Purpose::Read | Purpose::RowPointer) && is_compared(used.access.array);
        self.boxes(is_read).into_iter().for_each(|step| staging.add(step.check));
        staging.checks.extend(separations);
        Ok((staging.checks, staging.preloads))
    }

    fn preload(&self, class: usize, context: Set) -> Preload {
        let (symbols, used) = (&self.region.symbols, self.preload_use(class));
        let (array, block) = (&self.arrays[used.access.array], symbols.cfg.blocks[used.block].block);
        Preload {
            load: symbols.classes[class].load,
            bytes: used.instruction.ty().bytes(symbols.host.function),
            context,
            statement: super::names::Names::default().fresh("Stmt", &block.name(), used.block.0, ""),
            array: array.name.clone(),
            relation: used.access.relation(&Set::universe(&used.domain.space()), array.rank()),
        }
    }

    /// What makes distinct cells of the model distinct in memory.
    fn separations(&self) -> Result<Vec<Check>, Rejection> {
        let uses = |array: ArrayId| {
            self.uses
                .iter()
                .filter(move |used| used.access.array == array && !matches!(used.purpose, Purpose::Preload(_)))
        };
        let is_written = |array: ArrayId| {
            self.writes_to(array).next().is_some() || self.errno.is_some_and(|(_, errno)| errno == array)
        };
        let arrays: Vec<ArrayId> = (0..self.arrays.len())
            .map(ArrayId)
            .filter(|&array| uses(array).next().is_some() || is_written(array))
            .collect();
        let reject =
            |obstacle: Obstacle, used: &Use| Err(Rejection { decline: obstacle.into(), at: Some(used.instruction) });
        let mut checks = Vec::new();
        for &written in arrays.iter().filter(|&&array| is_written(array)) {
            if let Some(used) = uses(written).find(|used| used.purpose == Purpose::RowPointer) {
                return reject(Obstacle::BasePointer, used);
            }
            let is_trusted = self.options.ignore_inbounds && self.base_of(written).is_some();
            checks.extend((self.arrays[written].rank() > 1 && !is_trusted).then_some(Check::Injective(written)));
            for &other in arrays.iter().filter(|&&other| {
                self.arrays[other].is_memory()
                    && (other > written || !is_written(other) || !self.arrays[written].is_memory())
            }) {
                if self.may_overlap(written, other) {
                    if let Some(used) = uses(written).chain(uses(other)).find(|used| used.access.subscripts.is_none()) {
                        return reject(Obstacle::Aliasing, used);
                    }
                    checks.push(Check::Apart(written, other));
                }
            }
        }
        Ok(checks)
    }
}
