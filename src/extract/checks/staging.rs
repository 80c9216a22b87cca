//! The order in which loads are hoisted.
//!
//! A hoisted load may run only if the original would get to it. That is so if the model says so
//! and nothing makes the model wrong before its first execution: no hazard, and no write to the
//! cell of a load that it rests on. So it waits for the checks of all that might come before it.

use super::{Classes, Pending};
use crate::decline::{Obstacle, limit};
use crate::detect::cfg::BlockId;
use crate::extract::names::Names;
use crate::extract::{Extractor, Refusal};
use crate::isl::{Dim, Set};
use crate::limits;
use crate::llvm::Value;
use crate::model::{ArrayId, Check, Preload, Span};
use std::collections::BTreeSet;

/// The check so far.
pub(super) struct Staging<'x, 'a, 'b> {
    extractor: &'x Extractor<'a, 'b>,
    pending: Vec<Pending>,
    pub checks: Vec<Check>,
    pub preloads: Vec<Preload>,
    /// The class of each preload.
    loaded: Vec<usize>,
    /// The arrays with a box of writes.
    written: BTreeSet<ArrayId>,
    /// Pairs of an array and a preload that have been checked since the array's box last grew.
    spared: BTreeSet<(ArrayId, usize)>,
}

fn is_same_box(first: &Check, second: &Check) -> bool {
    let (Check::Touches(first_array, first), Check::Touches(second_array, second)) = (first, second) else {
        return false;
    };
    let is_same = |(a, b): (&Span, &Span)| a.low.is_plainly_equal(&b.low) && a.high.is_plainly_equal(&b.high);
    first_array == second_array && first.iter().zip(second).all(is_same)
}

impl<'x, 'a, 'b> Staging<'x, 'a, 'b> {
    pub fn new(extractor: &'x Extractor<'a, 'b>, pending: Vec<Pending>) -> Self {
        Staging {
            extractor,
            pending,
            checks: Vec::new(),
            preloads: Vec::new(),
            loaded: Vec::new(),
            written: extractor.errno.iter().map(|&(_, array)| array).collect(),
            spared: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, check: Check) {
        if !self.checks.iter().any(|known| is_same_box(known, &check)) {
            self.checks.push(check);
        }
    }

    fn has(&self, classes: &Classes) -> bool {
        classes.iter().all(|class| self.loaded.contains(class))
    }

    fn can_make(&self, step: &Pending) -> bool {
        self.has(&step.needs) && !step.reads_a_table(self.extractor)
    }

    /// Hoists all classes, or asks for one to be pinned if each that is left waits for another.
    pub fn hoist_loads(&mut self) -> Result<(), Refusal> {
        let extractor = self.extractor;
        let classes = &extractor.region.symbols.classes;
        let mut waiting: Vec<usize> = (0..classes.len()).collect();
        waiting.sort_by_key(|&class| !extractor.is_always_safe(class));
        while let Some(&last) = waiting.last() {
            let ready = waiting.iter().find_map(|&class| Some((class, self.execution_context(class)?)));
            let Some((class, context)) = ready else {
                return Err(Refusal::Pin(classes[last].members.clone(), Obstacle::LoadUnsafe));
            };
            if !extractor.is_always_safe(class) {
                self.make_steps(Self::can_make);
                self.spare_loads_so_far();
            }
            waiting.retain(|&other| other != class);
            self.checks.push(Check::Preload(self.loaded.len()));
            self.loaded.push(class);
            self.preloads.push(extractor.preload(class, context));
        }
        Ok(())
    }

    /// Makes all steps about the parameters that are left.
    pub fn rule_out_hazards(&mut self) {
        for hazard in &self.extractor.hazards {
            let covers = |known: &Check| matches!(known, Check::Avoid(set) if hazard.params.is_subset(set));
            if !self.checks.iter().any(covers) {
                self.checks.push(Check::Avoid(hazard.params.clone()));
            }
        }
        self.make_steps(|_, step| !matches!(step.check, Check::Touches(..)));
    }

    /// Sets all hoisted cells against all writes.
    pub fn spare_hoisted_cells(&mut self) {
        self.make_steps(|_, _| true);
        self.spare_loads_so_far();
    }

    fn make_steps(&mut self, is_due: impl Fn(&Self, &Pending) -> bool) {
        for step in std::mem::take(&mut self.pending) {
            if !is_due(self, &step) {
                self.pending.push(step);
                continue;
            }
            if let Check::Touches(array, _) = step.check {
                self.written.insert(array);
                self.spared.retain(|&(grown, _)| grown != array);
            }
            self.add(step.check);
        }
    }

    fn spare_loads_so_far(&mut self) {
        let extractor = self.extractor;
        for &array in &self.written {
            for (preload, &class) in self.loaded.iter().enumerate() {
                let own = extractor.preload_use(class).access.array;
                // Within one array of one dimension, the model has told cells apart exactly.
                let is_open =
                    if own == array { extractor.arrays[array].rank() > 1 } else { extractor.may_overlap(array, own) };
                if is_open && self.spared.insert((array, preload)) {
                    self.checks.push(Check::Spares(array, preload));
                }
            }
        }
    }

    /// The parameters for which a class is loaded, if that can be told from the loads so far.
    fn execution_context(&self, class: usize) -> Option<Set> {
        let extractor = self.extractor;
        if extractor.is_always_safe(class) {
            return Some(Set::universe(&extractor.endless.space()));
        }
        if self.must_wait(class) {
            return None;
        }
        let context = extractor.reached_without_hazard(class);
        let bounds = extractor.param_bounds(&context.space());
        let mut known = context.intersect(&bounds);
        for (position, name) in context.space().param_names().into_iter().enumerate() {
            if !self.has(&extractor.classes_in_names([name])) {
                known = known.eliminate(Dim::Param, position, 1);
            }
        }
        let is_decided = known.intersect(&bounds).is_subset(&context);
        is_decided.then(|| known.gist(&bounds).coalesce())
    }

    /// Whether its address, or a step that must come before it, needs a load that is still missing.
    fn must_wait(&self, class: usize) -> bool {
        let extractor = self.extractor;
        if !self.has(&extractor.region.symbols.classes_in(extractor.address_of(class))) {
            return true;
        }
        // Before the first load, there is nothing that a write could have made stale.
        let matters = |step: &&Pending| step.write.is_none() || !self.loaded.is_empty();
        let mut open = self.pending.iter().filter(matters).filter(|step| !self.can_make(step));
        open.any(|step| extractor.may_precede(step.block, step.write, class))
    }
}

impl Extractor<'_, '_> {
    /// The parameters for which the original is sure to get to a load of the class.
    fn reached_without_hazard(&self, class: usize) -> Set {
        let symbols = &self.region.symbols;
        let mut params = Set::empty(&self.endless.space());
        for home in symbols.classes[class].members.iter().filter_map(|&load| symbols.home(load)) {
            params = params.union(&self.domains[&home].params());
        }
        for hazard in self.hazards.iter().filter(|hazard| self.may_precede(hazard.block, None, class)) {
            params = params.subtract(&hazard.params).coalesce();
        }
        limit(params.disjunct_count() <= limits::DISJUNCTS, "disjuncts");
        params
    }

    /// Whether a block's branch, or a write in it, could come before the first load of a class.
    fn may_precede(&self, block: BlockId, write: Option<Value>, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let mut is_in_earlier_nest = false;
        for &load in &symbols.classes[class].members {
            let Some(home) = symbols.home(load) else { continue };
            let always_follows = match home == block {
                true => write.is_none_or(|write| load.comes_before(write)),
                false => symbols.cfg.dominates(home, block),
            };
            if always_follows {
                return false;
            }
            is_in_earlier_nest |= self.start_of_nest(block) <= self.start_of_nest(home);
        }
        is_in_earlier_nest
    }

    /// The header of the region's outermost loop around a block, or else the block.
    fn start_of_nest(&self, block: BlockId) -> BlockId {
        let symbols = &self.region.symbols;
        let inside = symbols.cfg.loops_around(block).take_while(|&around| Some(around) != symbols.shape.level);
        inside.last().map_or(block, |nest| nest.0)
    }

    fn preload(&self, class: usize, context: Set) -> Preload {
        let (symbols, used) = (&self.region.symbols, self.preload_use(class));
        let (array, block) = (&self.arrays[used.access.array], symbols.cfg.blocks[used.block].block);
        Preload {
            load: symbols.classes[class].load,
            bytes: used.instruction.ty().bytes(symbols.host.function),
            context,
            statement: Names::default().fresh("Stmt", &block.name(), used.block.0, ""),
            array: array.name.clone(),
            relation: used.access.relation(&Set::universe(&used.domain.space()), array.rank()),
        }
    }
}
