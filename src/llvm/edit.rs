//! Changes to IR that exists already.

use super::sys::{LLVMOpaqueMetadata, core::*};
use super::values::attribute_kind;
use super::{Block, Function, Metadata, Text, Value, bridge};
use std::ffi::c_void;

bridge! {
    fn prs_add_loop_property(Value, Text, *mut LLVMOpaqueMetadata);
    fn prs_split_after_phis(Block) -> Block;
    fn prs_replace_successor(Value, Block, Block);
    fn prs_remove_incoming(Value, u32);
    fn prs_merge_uses(Value, Value, Block, *mut c_void, extern "C" fn(*mut c_void, Block) -> bool);
    fn prs_delete_blocks(*const Block, u32);
    fn prs_delete_dead_instructions(*const Block, u32);
    fn prs_move_to_entry(Value);
    fn prs_outline(*const Block, u32, bool, Text) -> Option<Value>;
}

/// The attribute index of a function itself.
const ON_FUNCTION: u32 = u32::MAX;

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
            unsafe { LLVMSetAlignment(self.raw(), alignment) };
        }
        self
    }

    pub fn set_operand(self, index: usize, value: Value) {
        unsafe { LLVMSetOperand(self.raw(), index as u32, value.raw()) }
    }

    pub fn add_incoming(self, value: Value, block: Block) {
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

    pub fn move_to_entry(self) {
        unsafe { prs_move_to_entry(self) }
    }

    pub fn erase(self) {
        unsafe { LLVMInstructionEraseFromParent(self.raw()) }
    }

    /// The function that a direct call calls.
    pub fn called_function(self) -> Function {
        Function::new(Value::new(unsafe { LLVMGetCalledValue(self.raw()) }))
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

impl Function {
    pub fn add_attribute(self, name: &str) {
        unsafe {
            let attribute = LLVMCreateEnumAttribute(self.context(), attribute_kind(name), 0);
            LLVMAddAttributeAtIndex(self.as_value().raw(), ON_FUNCTION, attribute);
        }
    }

    pub fn remove_attribute(self, name: &str) {
        unsafe { LLVMRemoveEnumAttributeAtIndex(self.as_value().raw(), ON_FUNCTION, attribute_kind(name)) }
    }

    pub fn set_string_attribute(self, name: &str, value: &str) {
        let (name_length, value_length) = (name.len() as u32, value.len() as u32);
        unsafe {
            let (name, value) = (name.as_ptr().cast(), value.as_ptr().cast());
            let attribute = LLVMCreateStringAttribute(self.context(), name, name_length, value, value_length);
            LLVMAddAttributeAtIndex(self.as_value().raw(), ON_FUNCTION, attribute);
        }
    }
}

/// Deletes blocks that nothing else refers to.
pub fn delete_blocks(blocks: &[Block]) {
    unsafe { prs_delete_blocks(blocks.as_ptr(), blocks.len() as u32) }
}

pub fn delete_dead_instructions(blocks: &[Block]) {
    unsafe { prs_delete_dead_instructions(blocks.as_ptr(), blocks.len() as u32) }
}

/// Moves `blocks`, entered through the first, into a new function, and returns its call. With
/// `one_argument` all that it uses is passed through one pointer.
pub fn outline(blocks: &[Block], one_argument: bool, suffix: &str) -> Option<Value> {
    unsafe { prs_outline(blocks.as_ptr(), blocks.len() as u32, one_argument, suffix.into()) }
}
