//! The order in which loads are hoisted.
//!
//! A hoisted load may run only if the original would get to it. That is so if the model says so
//! and nothing makes the model wrong before its first execution: no hazard, and no write to the
//! cell of a load that it rests on. So it waits for the checks of all that might come before it.

use super::{Classes, Pending};
use crate::decline::{Obstacle, limit};
use crate::extract::names::Names;
use crate::extract::{Extractor, Refusal};
use crate::isl::{Dim, Set};
use crate::limits;
use crate::llvm::TypeKind;
use crate::model::{ArrayId, Check, Preload, Span};
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The check so far.
pub(super) struct Staging<'x, 'a, 'b> {
    extractor: &'x Extractor<'a, 'b>,
    pending: Vec<Pending>,
    pub checks: Vec<Check>,
    pub preloads: Vec<Preload>,
    /// The class of each preload.
    loaded: Vec<usize>,
    /// The classes that have been loaded, in that order, and are yet to be scanned.
    unscanned: Vec<usize>,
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
            unscanned: Vec::new(),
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
                self.scan_before(class);
            }
            if extractor.scans.contains_key(&class) {
                self.unscanned.push(class);
            }
            waiting.retain(|&other| other != class);
            self.checks.push(Check::Preload(self.loaded.len()));
            self.loaded.push(class);
            self.preloads.push(extractor.preload(class, context));
        }
        Ok(())
    }

    /// Makes all steps about the parameters that the loads so far allow.
    pub fn rule_out_hazards(&mut self) {
        for hazard in &self.extractor.hazards {
            if !self.has(&self.extractor.classes_in_names(hazard.params.used_params())) {
                continue;
            }
            let covers = |known: &Check| matches!(known, Check::Avoid(set) if hazard.params.is_subset(set));
            if !self.checks.iter().any(covers) {
                self.checks.push(Check::Avoid(hazard.params.clone()));
            }
        }
        self.make_steps(|this, step| this.has(&step.needs) && !matches!(step.check, Check::Touches(..)));
    }

    /// How many of the unscanned classes must be scanned before a class is loaded.
    fn scans_due(&self, class: usize) -> usize {
        self.unscanned
            .iter()
            .rposition(|&scan| self.extractor.may_differ_before(scan, class))
            .map_or(0, |last| last + 1)
    }

    /// A scan, like the first value of one, finds its cells by the model, so that must be right so far.
    fn scan_before(&mut self, class: usize) {
        let due = self.scans_due(class);
        if due > 0 || self.extractor.scans.contains_key(&class) {
            self.rule_out_hazards();
        }
        self.scan(due);
    }

    pub fn scan_all(&mut self) {
        self.scan(self.unscanned.len());
    }

    /// A flag may guard what comes after it, and a length what a flag reads. Among lengths, those
    /// of an inner loop come first, since the original has seen them all before its second outer iteration.
    fn scan(&mut self, count: usize) {
        let (extractor, mut classes) = (self.extractor, self.unscanned.drain(..count).collect::<Vec<_>>());
        let symbols = &extractor.region.symbols;
        let is_length = |class: usize| symbols.classes[class].members[0].ty().kind() != TypeKind::Int(1);
        for lengths in classes.chunk_by_mut(|&first, &second| is_length(first) && is_length(second)) {
            lengths.sort_by_key(|&class| {
                Reverse(extractor.last_scanned_loop(class).map(|own| symbols.cfg.loops_around(own.0).count()))
            });
        }
        for class in classes {
            let preload = self.loaded.iter().position(|&own| own == class).expect("it has been loaded");
            self.checks.push(Check::Scan(preload));
        }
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
                let Some(own) = extractor.preload_use(class).map(|cell| cell.access.array) else { continue };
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
        let address = extractor.address_of(class);
        let inputs =
            address.map_or_else(|| extractor.classes_in_probe(class), |own| extractor.region.symbols.classes_in(own));
        let is_missing = |&scan: &usize| !self.loaded.contains(&scan) && extractor.may_differ_before(scan, class);
        let due = &self.unscanned[..self.scans_due(class)];
        if !self.has(&inputs)
            || extractor.scans.keys().any(is_missing)
            || due.iter().any(|&scan| !self.has(&extractor.classes_in_ranges(scan)))
        {
            return true;
        }
        // Before the first load, there is nothing that a write could have made stale.
        let matters = |step: &&Pending| step.write.is_none() || !self.loaded.is_empty();
        // Finding the writes to rows would read the very tables that are scanned.
        let is_made = |step: &Pending| self.can_make(step) || (address.is_none() && step.reads_a_table(extractor));
        let mut open = self.pending.iter().filter(matters).filter(|step| !is_made(step));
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

    fn preload(&self, class: usize, context: Set) -> Preload {
        let symbols = &self.region.symbols;
        let (own, scan) = (&symbols.classes[class], self.scans.get(&class));
        let shown = self.preload_use(class).or_else(|| self.reads_of(&scan?.probe).next());
        // A factor of a complex product may read nothing at all.
        let shown = shown.or(self.uses.first()).expect("a region with a class has a use");
        let (array, block) = (&self.arrays[shown.access.array], symbols.cfg.blocks[shown.block].block);
        Preload {
            load: own.load,
            bytes: own.members[0].ty().bytes(symbols.host.function),
            context,
            statement: Names::default().fresh("Stmt", &block.name(), shown.block.0, ""),
            array: array.name.clone(),
            relation: shown.access.relation(&Set::universe(&shown.domain.space()), array.rank()),
            scan: scan.cloned(),
        }
    }
}
