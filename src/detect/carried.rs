//! Pointers that a loop hands to its next iteration through memory, as `u.swap(v)` does for two vectors
//! that LLVM cannot tell apart:
//!
//! ```text
//! for (t = 0; ...) { a = u.data; b = v.data; ...; u.data = b; v.data = a; }
//! ```
//!
//! Such a cell acts as a PHI. The run-time check loads what it starts with, and sees to it that nothing
//! but its one store writes it.

use super::cfg::{BlockId, LoopId};
use super::instructions::{Role, role};
use super::invariants::{LoadClass, Source, Symbols};
use super::pointers::without_constants;
use crate::llvm::{Opcode, Value};
use crate::model::{Invariant, InvariantId};

/// A cell that each iteration of an outermost loop reads, and then writes once.
pub(super) struct Carried {
    pub counted: LoopId,
    /// The first of its loads, which stands for them all.
    pub first_load: Value,
    pub store: Value,
}

impl Symbols<'_> {
    /// The cell of a load, if the load sees what the iteration before has left there.
    pub(super) fn carried(&self, load: Value) -> Option<Carried> {
        let may_move = self.pinned.as_ref().is_some_and(|pinned| !pinned.contains(&load));
        if !may_move || !load.is(Opcode::LLVMLoad) || !load.ty().is_pointer() || self.is_in_error_block(load) {
            return None;
        }
        let (cfg, home) = (self.cfg, self.home(load)?);
        let counted = cfg.loops_around(home).take_while(|&around| Some(around) != self.shape.level).last()?;
        let accesses = self.accesses_of_cell(load, counted)?;
        let (&(store, end), loads) = accesses.split_last()?;
        let ends_each_iteration =
            cfg.blocks[end].innermost == Some(counted) && cfg.latches(counted).all(|latch| cfg.dominates(end, latch));
        let is_only_store = store.is(Opcode::LLVMStore) && loads.iter().all(|(own, _)| own.is(Opcode::LLVMLoad));
        let (first_load, _) = *loads.first()?;
        let is_counted = !self.uncounted.contains(&counted.0) && !self.pinned.as_ref()?.contains(&first_load);
        (ends_each_iteration && is_only_store && is_counted).then_some(Carried { counted, first_load, store })
    }

    /// The loads and stores in a loop that plainly have the cell of `load`, in their order.
    fn accesses_of_cell(&self, load: Value, counted: LoopId) -> Option<Vec<(Value, BlockId)>> {
        let cell_of = |access: Value| without_constants(self.host.function, access.address());
        let cell = Some(cell_of(load)).filter(|&(start, _)| self.home(start).is_none())?;
        let is_such = |&own: &Value| {
            matches!(role(self.host, own), Role::Access) && own.accessed_type() == load.ty() && cell_of(own) == cell
        };
        let blocks = self.live_blocks().into_iter().filter(|&block| self.cfg.contains(counted, block));
        let of_block = |block| self.instructions(block).into_iter().filter(is_such).map(move |own| (own, block));
        Some(blocks.flat_map(of_block).collect())
    }

    /// What the cell of a load holds before the region.
    pub(super) fn first_content(&mut self, load: Value) -> Option<InvariantId> {
        let Carried { counted, first_load, store } = self.carried(load)?;
        if let Some(class) = self.classes.iter().find(|class| class.only_store() == Some(store)) {
            return Some(class.value);
        }
        // The store runs in each iteration, so its address is good.
        let first = Invariant::Load(self.id_of(first_load), self.invariant(store.address())?);
        let accesses = self.accesses_of_cell(load, counted)?;
        let members = accesses.into_iter().map(|(own, _)| own).filter(|&own| own != store).collect();
        let id = self.add_invariant(first);
        self.classes.push(LoadClass { load: id, members, value: id, source: Source::FirstContent(store) });
        Some(id)
    }
}
