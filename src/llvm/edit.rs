//! Changes to IR that exists already.

use super::inkwell::AtomicOrdering;
use super::sys::{LLVMOpaqueMetadata, core::*};
use super::{Block, Metadata, Opcode, Text, Value, bridge};
use std::ffi::c_void;

bridge! {
    fn prs_add_loop_property(Value, Text, *mut LLVMOpaqueMetadata);
    fn prs_split_after_phis(Block) -> Block;
    fn prs_replace_successor(Value, Block, Block);
    fn prs_remove_incoming(Value, u32);
    fn prs_merge_uses(Value, Value, Block, *mut c_void, extern "C" fn(*mut c_void, Block) -> bool);
    fn prs_delete_blocks(*const Block, u32);
    fn prs_delete_dead_instructions(*const Block, u32);
    fn prs_move_to_start(Value, Block);
    fn prs_drop_alias_scopes(Value);
    fn prs_split_before(Value) -> Block;
}

impl Value {
    pub fn named(self, name: &str) -> Value {
        if self.is_instruction() {
            unsafe { LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()) };
        }
        self
    }

    /// Sets the alignment of a load, store or alloca; 0 leaves it.
    pub fn aligned(self, alignment: u32) -> Value {
        if alignment != 0 {
            self.instruction()
                .set_alignment(alignment)
                .expect("it accesses memory, and the alignment is a power of two");
        }
        self
    }

    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.instruction().get_num_operands() as usize, "it has that operand");
        unsafe { LLVMSetOperand(self.raw(), index as u32, value.raw()) }
    }

    pub fn add_incoming(self, value: Value, block: Block) {
        assert!(self.is(Opcode::LLVMPHI), "it is a PHI");
        unsafe { LLVMAddIncoming(self.raw(), &mut value.raw(), &mut block.raw(), 1) }
    }

    /// Removes from a PHI, and returns, the entries of the blocks that are `chosen`.
    pub fn take_incoming(self, chosen: impl Fn(Block) -> bool) -> Vec<(Value, Block)> {
        let taken: Vec<_> = self.incoming().into_iter().enumerate().filter(|(_, (_, block))| chosen(*block)).collect();
        taken.iter().rev().for_each(|&(index, _)| unsafe { prs_remove_incoming(self, index as u32) });
        taken.into_iter().map(|(_, entry)| entry).collect()
    }

    pub fn add_loop_property(self, name: &str, argument: Option<Metadata>) {
        unsafe { prs_add_loop_property(self, name.into(), argument.map_or(std::ptr::null_mut(), |found| found.0)) }
    }

    /// Makes the uses in blocks that are `outside` see `new` when control came through
    /// `new_end`, and this value otherwise.
    pub fn merge_uses(self, new: Value, new_end: Block, outside: &dyn Fn(Block) -> bool) {
        extern "C" fn ask(user: *mut c_void, block: Block) -> bool {
            (unsafe { *user.cast::<&dyn Fn(Block) -> bool>() })(block)
        }
        unsafe { prs_merge_uses(self, new, new_end, (&raw const outside).cast_mut().cast(), ask) }
    }

    /// The block has no PHI.
    pub fn move_to_start(self, block: Block) {
        unsafe { prs_move_to_start(self, block) }
    }

    pub fn move_to_entry(self) {
        self.move_to_start(self.block().expect("it is in a block").function().entry());
    }

    pub fn drop_alias_scopes(self) {
        unsafe { prs_drop_alias_scopes(self) }
    }

    pub fn erase(self) {
        self.instruction().erase_from_basic_block();
    }

    /// Moves this instruction and those after it into a new block, which is returned.
    pub fn split_block_before(self) -> Block {
        unsafe { prs_split_before(self) }
    }

    /// Of a load or a store.
    pub fn volatile(self) -> Value {
        self.instruction().set_volatile(true).expect("it is a load or a store");
        self
    }

    /// Of a load or a store, with no order among other accesses.
    pub fn atomic(self) -> Value {
        self.instruction().set_atomic_ordering(AtomicOrdering::Monotonic).expect("it is a load or a store");
        self
    }

    /// Erases this instruction, whose users get `other`.
    pub fn replace_with(self, other: Value) {
        unsafe { LLVMReplaceAllUsesWith(self.raw(), other.raw()) };
        self.erase();
    }

    /// Gives this branch the `llvm.loop` of another, as all latches of one loop must have the same.
    pub fn share_loop_properties(self, other: Value) {
        let kind = self.metadata_kind("llvm.loop");
        if let Some(properties) = other.instruction().get_metadata(kind) {
            self.instruction().set_metadata(properties, kind).expect("it is a node");
        }
    }
}

impl Block {
    /// Moves all but the PHIs into a new block, which is returned.
    pub fn split_after_phis(self) -> Block {
        unsafe { prs_split_after_phis(self) }
    }

    pub fn replace_successor(self, old: Block, new: Block) {
        unsafe { prs_replace_successor(self.terminator(), old, new) }
    }

    pub fn move_after(self, other: Block) {
        unsafe { LLVMMoveBasicBlockAfter(self.raw(), other.raw()) }
    }

    pub fn move_before(self, other: Block) {
        unsafe { LLVMMoveBasicBlockBefore(self.raw(), other.raw()) }
    }
}

/// Deletes blocks that nothing else refers to.
pub fn delete_blocks(blocks: &[Block]) {
    unsafe { prs_delete_blocks(blocks.as_ptr(), blocks.len() as u32) }
}

pub fn delete_dead_instructions(blocks: &[Block]) {
    unsafe { prs_delete_dead_instructions(blocks.as_ptr(), blocks.len() as u32) }
}
