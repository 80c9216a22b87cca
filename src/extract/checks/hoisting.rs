//! Which loads from invariant addresses can leave the region, and which must be pinned in it.

use super::{Classes, Pending};
use crate::decline::Obstacle;
use crate::detect::pointers::root;
use crate::extract::arrays::{Purpose, Use};
use crate::extract::{Extractor, Refusal};
use crate::isl::Set;
use crate::llvm::Value;
use crate::model::{ArrayId, Check, Invariant, InvariantId};

impl Extractor<'_, '_> {
    /// Adds the steps that set the loads against the writes to their own arrays, or asks for
    /// another try in which the loads that cannot be hoisted stay.
    pub(super) fn check_hoisting(&mut self, pending: &mut Vec<Pending>) -> Result<(), Refusal> {
        let needed = self.classes_that_shape_the_model(pending);
        let (mut pinned, mut obstacle) = (Vec::new(), Obstacle::LoadUnsafe);
        for (class, own) in self.region.symbols.classes.iter().enumerate() {
            let under_branch = own.members.iter().filter(|&&load| self.is_under_branch_on_data(load));
            pinned.extend(under_branch.filter(|_| !self.is_always_safe(class)));
            let Some(cell) = self.preload_use(class) else { continue };
            let overwrites = self.overwrites(cell, own.only_store());
            // With several dimensions, the cell would be set against a box that holds its own store.
            let is_in_the_box = own.only_store().is_some() && self.arrays[cell.access.array].rank() > 1;
            if is_in_the_box || self.changes(cell.access.array, &overwrites, needed.contains(&class)) {
                pinned.extend(&own.members);
                obstacle = Obstacle::LoadChanges;
            }
            for (params, step) in overwrites {
                self.overwritten.push(params);
                pending.push(step);
            }
        }
        if pinned.is_empty() { Ok(()) } else { Err(Refusal::Pin(pinned, obstacle)) }
    }

    /// Those in bounds, subscripts, strides and the starts of arrays. The others are mere data.
    fn classes_that_shape_the_model(&self, pending: &[Pending]) -> Classes {
        let mut classes = self.classes_in_names(self.modelled.values().cloned());
        classes.extend(pending.iter().flat_map(|step| &step.needs));
        classes.extend(self.scans.keys().flat_map(|&class| self.classes_in_probe(class)));
        classes.extend((0..self.arrays.len()).flat_map(|array| self.classes_in_layout(ArrayId(array))));
        classes
    }

    fn is_under_branch_on_data(&self, load: Value) -> bool {
        let Some(home) = self.region.symbols.home(load) else { return false };
        self.region.unit_of(home).is_some_and(|unit| unit.entry != home)
    }

    /// For each write to the array of a class that can hit its cell: the parameters for which it
    /// does, and the step that rules them out. The `known` one is part of the model.
    fn overwrites(&self, own: &Use, known: Option<Value>) -> Vec<(Set, Pending)> {
        let rank = self.arrays[own.access.array].rank();
        let cell = own.access.relation(&Set::universe(&own.domain.space()), rank).range();
        let mut found = Vec::new();
        for write in self.writes_to(own.access.array).filter(|write| Some(write.instruction) != known) {
            let params = write.access.relation(&write.domain, rank).range().intersect(&cell).params();
            if !params.is_empty() {
                let (check, needs) = (Check::Avoid(params.clone()), self.classes_in_names(params.used_params()));
                found.push((params, Pending { check, needs, block: write.block, write: Some(write.instruction) }));
            }
        }
        found
    }

    /// Whether the check that the cell of a class is not written would fail too often, or cannot be made.
    fn changes(&self, array: ArrayId, overwrites: &[(Set, Pending)], is_needed: bool) -> bool {
        if overwrites.iter().any(|(params, step)| self.finite_domain(step.block).params().is_subset(params)) {
            return true;
        }
        // With several dimensions, the cell is set against the whole box of the writes.
        let is_at_risk = !overwrites.is_empty() || self.arrays[array].rank() > 1;
        if !is_needed && is_at_risk && self.writes_to(array).next().is_some() {
            return true;
        }
        let mut unbounded =
            self.uses.iter().filter(|used| used.purpose == Purpose::Write && used.access.subscripts.is_none());
        unbounded.any(|write| write.access.array == array || self.may_overlap(write.access.array, array))
    }

    /// A class that is scanned has none.
    pub(super) fn address_of(&self, class: usize) -> Option<InvariantId> {
        let symbols = &self.region.symbols;
        match symbols.invariants[symbols.classes[class].load] {
            Invariant::Load(_, address) => Some(address),
            _ => None,
        }
    }

    /// Whether a class can be loaded even if the original would not get to it.
    pub(in crate::extract) fn is_always_safe(&self, class: usize) -> bool {
        let symbols = &self.region.symbols;
        let own = &symbols.classes[class];
        let Some(address) = self.address_of(class) else { return false };
        if !symbols.classes_in(address).is_empty() {
            return false;
        }
        let was_just_loaded = own.value != own.load;
        let is_promised = self.options.dereference_parameters && symbols.origin(address).is_argument();
        // What an instruction of the region says of its result holds only where it runs.
        let starts_outside = symbols.home(root(own.members[0].address())).is_none();
        was_just_loaded || is_promised || (starts_outside && own.members[0].is_always_loadable())
    }
}
