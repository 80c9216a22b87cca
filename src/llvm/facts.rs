//! What detection asks about pointers, the stack and metadata.

use super::sys::core::*;
use super::{Function, Opcode, Type, Value, bridge};

bridge! {
    fn prs_is_promotable_slot(Value) -> bool;
    fn prs_is_swift_error(Value) -> bool;
    fn prs_is_parallel_in(Value, Value) -> bool;
    fn prs_is_convergent(Value) -> bool;
    fn prs_stack_address_space(Function) -> u32;
    fn prs_index_bits(Function) -> u32;
}

impl Value {
    /// Whether it is a stack slot that `mem2reg` would turn into SSA values.
    pub fn is_promotable_slot(self) -> bool {
        unsafe { prs_is_promotable_slot(self) }
    }

    /// Such a pointer stands for a register: it may be loaded and stored through, and nothing else.
    pub fn is_swift_error(self) -> bool {
        unsafe { prs_is_swift_error(self) }
    }

    /// Of an access: whether the loop of this latch promises that it carries no dependence of it.
    pub fn is_parallel_in(self, latch: Value) -> bool {
        unsafe { prs_is_parallel_in(self, latch) }
    }

    /// Whether it is a call that the threads of a GPU must reach together.
    pub fn is_convergent(self) -> bool {
        unsafe { prs_is_convergent(self) }
    }

    /// The node of this kind on an instruction. Equal nodes are the same value.
    pub fn metadata(self, kind: &str) -> Option<Value> {
        if !self.is_instruction() {
            return None;
        }
        unsafe {
            let context = LLVMGetTypeContext(self.ty().raw());
            let kind = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            Value::maybe(LLVMGetMetadata(self.raw(), kind))
        }
    }

    /// Whether it calls a function whose body is in this module.
    pub fn calls_own_function(self) -> bool {
        let is_direct = self.is(Opcode::LLVMCall) && self.callee().is_some();
        is_direct && unsafe { LLVMIsDeclaration(LLVMGetCalledValue(self.raw())) == 0 }
    }
}

impl Type {
    /// The element of a vector or an array, or the fields of a structure.
    pub fn parts(self) -> Vec<Type> {
        let mut parts = vec![std::ptr::null_mut(); unsafe { LLVMGetNumContainedTypes(self.raw()) } as usize];
        unsafe { LLVMGetSubtypes(self.raw(), parts.as_mut_ptr()) };
        parts.into_iter().map(Type::new).collect()
    }
}

impl Function {
    pub fn stack_address_space(self) -> u32 {
        unsafe { prs_stack_address_space(self) }
    }

    /// How many bits of an ordinary pointer take part in address arithmetic.
    pub fn index_bits(self) -> u32 {
        unsafe { prs_index_bits(self) }
    }
}
