//! Keeps the cells that a loop accumulates into in slots, which become registers.
//!
//! ```text
//! for k { A[i] = A[i] + ... }   =>   if k has a value { s = A[i] }; for k { s = s + ... }; if k has a value { A[i] = s }
//! ```
//!
//! This comes before lanes and copies are made, so each of those gets a slot of its own.

use super::ast::{self, Held};
use super::expand::Expander;
use crate::loops::{Access, Scope, Slot, SlotId, Step, Type, Unit, Value};
use crate::model::AccessRef;

impl Expander<'_> {
    /// The steps of `write_loop`, between the loads and the stores of the cells that the loop holds.
    pub(super) fn holding(&mut self, inner: &ast::Loop, write_loop: impl FnOnce(&mut Self) -> Vec<Step>) -> Vec<Step> {
        let (outer_count, mut loads, mut stores) = (self.held.len(), Vec::new(), Vec::new());
        for held in &inner.held {
            if self.slot_that_holds(held.write).is_some() {
                continue;
            }
            let ty = Type::scalar(self.setting.scop.node(held.write).ty);
            let scope = inner.depth.checked_sub(1).map_or(Scope::Region, Scope::Iteration);
            let slot = self.names.new_slot(Slot { ty, scope, array: None });
            let cell = self.cell(held.write, held.subscripts.clone());
            loads.push(self.copy_if_used(held, cell.clone(), Access::slot(slot)));
            stores.push(self.copy_if_used(held, Access::slot(slot), cell));
            self.held.push((held.write, slot));
        }
        loads.extend(write_loop(self));
        self.held.truncate(outer_count);
        [loads, stores].concat()
    }

    /// Where the cell of an access is meanwhile, if a loop around it holds that.
    pub(super) fn slot_that_holds(&self, at: AccessRef) -> Option<SlotId> {
        let scop = self.setting.scop;
        let is_its_cell = |write: AccessRef| write.stmt == at.stmt && scop.access(write).has_cells_of(scop.access(at));
        self.held.iter().find(|(write, _)| is_its_cell(*write)).map(|&(_, slot)| slot)
    }

    fn copy_if_used(&mut self, held: &Held, from: Access, to: Access) -> Step {
        let (ty, mut body) = (Type::scalar(self.setting.scop.node(held.write).ty), Vec::new());
        let value = self.names.define(&mut body, ty, Value::Load(from));
        body.push(Step::store(to, ty, value));
        let copy = Step::Unit(Unit { stmt: None, body });
        if held.when.as_int() == Some(1) { copy } else { Step::only_if(held.when.clone(), vec![copy]) }
    }
}
