//! Gives each phase of a product a function, which all products with the same phase share.
//!
//! The forms of a routine, and the copies that LLVM makes of a nest for each value of a flag, differ
//! in little but how they read their operands. Their tiles are most of the code, and so of LLVM's time.

use super::Emitter;
use super::outline::{Passing, blocks_between, instructions_of, move_out};
use crate::llvm::{Block, Opcode, Value};
use std::collections::HashSet;

/// The blocks from `entry` up to `exit`.
pub struct Phase {
    entry: Block,
    exit: Block,
    /// The start of the work room, which they reach in no other way.
    room: Value,
}

impl Emitter<'_> {
    pub(super) fn phase(&mut self, write: impl FnOnce(&mut Self)) {
        let entry = self.block("polly.phase");
        self.enter(entry);
        write(self);
        let exit = self.block("polly.phase_exit");
        self.enter(exit);
        self.phases.push(Phase { entry, exit, room: self.storage.work() });
    }
}

impl Phase {
    /// The function that it is in must have its final attributes, since they decide what can be shared.
    pub(super) fn move_out(&self) {
        let blocks = blocks_between(self.entry, &[self.exit]);
        let Some(slots) = private_slots(&blocks) else { return };
        slots.iter().for_each(|slot| slot.move_to_start(self.entry));
        let call = move_out(&blocks, Passing::Arguments, "phase");
        slots.into_iter().for_each(Value::move_to_entry);
        let Some(call) = call else { return };
        // LLVM's comparison of functions does not tell alias scopes apart, so a parameter takes their place.
        instructions_of(&blocks).for_each(Value::drop_alias_scopes);
        let made = call.called_function();
        if let Some(place) = call.inputs().into_iter().position(|argument| argument == self.room) {
            made.add_parameter_attribute(place as u32, "noalias");
        }
        // It may come to serve other functions, so a profile should not show it under this one's name.
        made.rename("polly.product_phase");
        made.merge_into_twin();
    }
}

/// The stack slots that the blocks use. `None` if others use one too: once passed, it could not be a register.
fn private_slots(blocks: &[Block]) -> Option<Vec<Value>> {
    let inside: HashSet<Block> = blocks.iter().copied().collect();
    let mut seen: HashSet<Value> = HashSet::new();
    let inputs = instructions_of(blocks).flat_map(Value::inputs);
    let slots: Vec<Value> = inputs.filter(|&input| input.is(Opcode::LLVMAlloca) && seen.insert(input)).collect();
    let is_private = |slot: &Value| slot.users().all(|user| user.block().is_some_and(|own| inside.contains(&own)));
    slots.iter().all(is_private).then_some(slots)
}
