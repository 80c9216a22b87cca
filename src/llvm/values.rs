//! Read-only questions about values, blocks and functions.

use super::inkwell::values::{AsValueRef, InstructionValue};
use super::sys::{self, LLVMBasicBlock, LLVMContext, LLVMModule, LLVMValue, core::*};
use super::text::{TextSink, collect_texts, copy_bytes, take_message};
use super::{Text, Type, TypeKind, bridge};
use std::ffi::c_void;
use std::iter::successors;
use std::ptr::NonNull;

pub use sys::{LLVMIntPredicate as Predicate, LLVMOpcode as Opcode};

bridge! {
    fn prs_operand_text(Value, *mut c_void, TextSink);
    fn prs_gep_offset(Value, Function, &mut i64, *mut c_void, extern "C" fn(*mut c_void, Value, i64)) -> bool;
    fn prs_same_operation(Value, Value) -> bool;
    fn prs_comes_before(Value, Value) -> bool;
    fn prs_wrap_flags(Value) -> u32;
    fn prs_loop_property(Value, Text, &mut i64) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonNull<LLVMValue>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(NonNull<LLVMBasicBlock>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Function(Value);

/// What a `getelementptr` adds to its pointer, in bytes.
pub struct GepOffset {
    pub constant: i64,
    pub scaled_indices: Vec<(Value, i64)>,
}

macro_rules! bridged_tests {
    ($($name:ident => $function:ident,)*) => {
        bridge! { $(fn $function(Value) -> bool;)* }
        impl Value { $(pub fn $name(self) -> bool { unsafe { $function(self) } })* }
    };
}

// These take any value.
bridged_tests! {
    is_gep => prs_is_gep,
    is_identified_object => prs_is_identified_object,
    is_target_intrinsic => prs_is_target_intrinsic,
    is_thread_dependent => prs_is_thread_dependent,
}

// These take an instruction; the last two a call and a load.
bridged_tests! {
    touches_memory => prs_touches_memory,
    writes_memory => prs_writes_memory,
    has_side_effects => prs_has_side_effects,
    is_speculatable => prs_is_speculatable,
    hides_errno => prs_hides_errno,
    is_associative => prs_is_associative,
    allows_reassociation => prs_allows_reassociation,
    is_volatile_or_atomic => prs_is_ordered_access,
    is_restricted_call => prs_is_restricted_call,
    is_always_loadable => prs_is_always_loadable,
}

impl Value {
    pub(super) fn new(raw: *mut LLVMValue) -> Value {
        Value::maybe(raw).expect("LLVM returned a value")
    }

    pub(super) fn maybe(raw: *mut LLVMValue) -> Option<Value> {
        NonNull::new(raw).map(Value)
    }

    pub(super) fn raw(self) -> *mut LLVMValue {
        self.0.as_ptr()
    }

    fn from_inkwell(value: impl AsValueRef) -> Value {
        Value::new(value.as_value_ref())
    }

    pub(super) fn instruction(self) -> InstructionValue<'static> {
        assert!(self.is_instruction(), "it is an instruction");
        unsafe { InstructionValue::new(self.raw()) }
    }

    pub fn ty(self) -> Type {
        Type::new(unsafe { LLVMTypeOf(self.raw()) })
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let data = unsafe { LLVMGetValueName2(self.raw(), &mut length) };
        copy_bytes(data, length)
    }

    /// As it is written as an operand: `%name`, `%7` or a constant. Slow for unnamed values.
    pub fn spelling(self) -> String {
        collect_texts(|user, sink| unsafe { prs_operand_text(self, user, sink) }).concat()
    }

    /// An instruction as a line of IR.
    pub fn text(self) -> String {
        unsafe { take_message(LLVMPrintValueToString(self.raw())) }
    }

    /// The opcode of an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        self.is_instruction().then(|| unsafe { LLVMGetInstructionOpcode(self.raw()) })
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_instruction(self) -> bool {
        unsafe { !LLVMIsAInstruction(self.raw()).is_null() }
    }

    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.raw()) != 0 }
    }

    pub fn is_argument(self) -> bool {
        unsafe { !LLVMIsAArgument(self.raw()).is_null() }
    }

    pub fn is_undefined(self) -> bool {
        unsafe { LLVMIsUndef(self.raw()) != 0 }
    }

    pub fn is_null(self) -> bool {
        unsafe { LLVMIsNull(self.raw()) != 0 }
    }

    /// The signed value of an integer constant of up to 64 bits.
    pub fn as_int(self) -> Option<i64> {
        let is_small = matches!(self.ty().kind(), TypeKind::Int(..=64));
        (is_small && unsafe { !LLVMIsAConstantInt(self.raw()).is_null() })
            .then(|| unsafe { LLVMConstIntGetSExtValue(self.raw()) })
    }

    /// The block of an instruction.
    pub fn block(self) -> Option<Block> {
        let parent = self.is_instruction().then(|| self.instruction().get_parent())??;
        Some(Block::new(parent.as_mut_ptr()))
    }

    /// Of an instruction or a constant expression.
    pub fn operand(self, index: usize) -> Value {
        assert!(index < unsafe { LLVMGetNumOperands(self.raw()) } as usize, "it has that operand");
        Value::new(unsafe { LLVMGetOperand(self.raw(), index as u32) })
    }

    /// The operands, or the arguments of a call.
    pub fn inputs(self) -> Vec<Value> {
        let count = match self.opcode() {
            Some(Opcode::LLVMCall) => unsafe { LLVMGetNumArgOperands(self.raw()) as usize },
            _ => unsafe { LLVMGetNumOperands(self.raw()) as usize },
        };
        (0..count).map(|index| self.operand(index)).collect()
    }

    pub fn users(self) -> impl Iterator<Item = Value> {
        let first = NonNull::new(unsafe { LLVMGetFirstUse(self.raw()) });
        successors(first, |usage| NonNull::new(unsafe { LLVMGetNextUse(usage.as_ptr()) }))
            .map(|usage| Value::new(unsafe { LLVMGetUser(usage.as_ptr()) }))
    }

    /// The values of a PHI, with the blocks that they come from.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        assert!(self.is(Opcode::LLVMPHI), "it is a PHI");
        let at = |index| unsafe {
            (Value::new(LLVMGetIncomingValue(self.raw(), index)), Block::new(LLVMGetIncomingBlock(self.raw(), index)))
        };
        (0..unsafe { LLVMCountIncoming(self.raw()) }).map(at).collect()
    }

    /// The name of the function that a call names directly.
    pub fn callee(self) -> Option<String> {
        let is_call = matches!(self.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke));
        is_call.then(|| Value::maybe(unsafe { LLVMIsAFunction(LLVMGetCalledValue(self.raw())) }))?.map(Value::name)
    }

    /// The name of the intrinsic that a call names, without `llvm.` and from the next dot on.
    pub fn intrinsic(self) -> Option<String> {
        self.callee()?.strip_prefix("llvm.")?.split('.').next().map(str::to_owned)
    }

    /// Of an `icmp`.
    pub fn predicate(self) -> Predicate {
        unsafe { LLVMGetICmpPredicate(self.raw()) }
    }

    /// What a conditional branch or a switch decides on.
    pub fn condition(self) -> Option<Value> {
        match self.opcode()? {
            Opcode::LLVMSwitch => Some(self.operand(0)),
            Opcode::LLVMBr if unsafe { LLVMIsConditional(self.raw()) } != 0 => {
                Some(Value::new(unsafe { LLVMGetCondition(self.raw()) }))
            }
            _ => None,
        }
    }

    /// The case values of a switch, in the order of the successors after the default.
    pub fn cases(self) -> Vec<Value> {
        bridge! { fn prs_switch_case(Value, u32) -> Value; }
        (1..unsafe { LLVMGetNumSuccessors(self.raw()) })
            .map(|case| unsafe { prs_switch_case(self, case - 1) })
            .collect()
    }

    /// The address of a load or a store.
    pub fn address(self) -> Value {
        self.operand(usize::from(self.is(Opcode::LLVMStore)))
    }

    /// The type that a load or a store moves.
    pub fn accessed_type(self) -> Type {
        if self.is(Opcode::LLVMStore) { self.operand(0).ty() } else { self.ty() }
    }

    /// Of a load, a store or an alloca.
    pub fn alignment(self) -> u32 {
        self.instruction().get_alignment().expect("it accesses memory")
    }

    /// Of a `getelementptr`, as is the next.
    pub fn gep_offset(self, function: Function) -> Option<GepOffset> {
        extern "C" fn push(user: *mut c_void, index: Value, scale: i64) {
            unsafe { &mut *user.cast::<Vec<(Value, i64)>>() }.push((index, scale));
        }
        let mut offset = GepOffset { constant: 0, scaled_indices: Vec::new() };
        let user = (&raw mut offset.scaled_indices).cast();
        unsafe { prs_gep_offset(self, function, &mut offset.constant, user, push) }.then_some(offset)
    }

    pub fn gep_source_type(self) -> Type {
        Type::new(unsafe { LLVMGetGEPSourceElementType(self.raw()) })
    }

    pub fn has_no_signed_wrap(self) -> bool {
        unsafe { prs_wrap_flags(self) & 1 != 0 }
    }

    pub fn has_no_unsigned_wrap(self) -> bool {
        unsafe { prs_wrap_flags(self) & 2 != 0 }
    }

    pub fn is_disjoint(self) -> bool {
        unsafe { prs_wrap_flags(self) & 4 != 0 }
    }

    pub fn extends_non_negative(self) -> bool {
        unsafe { prs_wrap_flags(self) & 8 != 0 }
    }

    pub fn is_same_operation(self, other: Value) -> bool {
        self.is_instruction() && other.is_instruction() && unsafe { prs_same_operation(self, other) }
    }

    /// The order of two instructions of one block.
    pub fn comes_before(self, other: Value) -> bool {
        unsafe { prs_comes_before(self, other) }
    }

    /// The instruction after this one in its block.
    pub fn next(self) -> Option<Value> {
        self.instruction().get_next_instruction().map(Value::from_inkwell)
    }

    pub(super) fn metadata_kind(self, name: &str) -> u32 {
        self.block().expect("it is an instruction").function().inkwell_context().get_kind_id(name)
    }

    /// The `llvm.loop` of a latch's branch.
    pub fn loop_properties(self) -> Option<Value> {
        self.instruction().get_metadata(self.metadata_kind("llvm.loop")).map(Value::from_inkwell)
    }

    /// A property in the `llvm.loop` of a latch's branch; 1 if it has no number.
    pub fn loop_property(self, name: &str) -> Option<i64> {
        let mut value = 0;
        unsafe { prs_loop_property(self, name.into(), &mut value) }.then_some(value)
    }
}

impl Block {
    pub(super) fn new(raw: *mut LLVMBasicBlock) -> Block {
        Block(NonNull::new(raw).expect("LLVM returned a block"))
    }

    pub(super) fn raw(self) -> *mut LLVMBasicBlock {
        self.0.as_ptr()
    }

    fn as_value(self) -> Value {
        Value::new(unsafe { LLVMBasicBlockAsValue(self.raw()) })
    }

    pub fn name(self) -> String {
        self.as_value().name()
    }

    pub fn spelling(self) -> String {
        self.as_value().spelling()
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = Value::maybe(unsafe { LLVMGetFirstInstruction(self.raw()) });
        successors(first, |previous| previous.next())
    }

    pub fn function(self) -> Function {
        Function::new(Value::new(unsafe { LLVMGetBasicBlockParent(self.raw()) }))
    }

    pub fn has_terminator(self) -> bool {
        unsafe { !LLVMGetBasicBlockTerminator(self.raw()).is_null() }
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|instruction| instruction.is(Opcode::LLVMPHI))
    }

    pub fn terminator(self) -> Value {
        Value::new(unsafe { LLVMGetBasicBlockTerminator(self.raw()) })
    }

    pub fn successors(self) -> Vec<Block> {
        let terminator = self.terminator().raw();
        let count = unsafe { LLVMGetNumSuccessors(terminator) };
        (0..count).map(|index| Block::new(unsafe { LLVMGetSuccessor(terminator, index) })).collect()
    }

    /// This block and those after it in the function's list.
    pub fn and_following(self) -> Vec<Block> {
        successors(Some(self), |block| NonNull::new(unsafe { LLVMGetNextBasicBlock(block.raw()) }).map(Block)).collect()
    }

    /// One for each edge, unreachable ones included.
    pub fn predecessors(self) -> Vec<Block> {
        self.as_value().users().filter_map(Value::block).collect()
    }
}

impl Function {
    pub(super) fn new(value: Value) -> Function {
        Function(value)
    }

    pub fn as_value(self) -> Value {
        self.0
    }

    pub(super) fn module(self) -> *mut LLVMModule {
        unsafe { LLVMGetGlobalParent(self.0.raw()) }
    }

    pub(super) fn context(self) -> *mut LLVMContext {
        unsafe { LLVMGetModuleContext(self.module()) }
    }

    pub fn name(self) -> String {
        self.0.name()
    }

    pub fn entry(self) -> Block {
        Block::new(self.inkwell().get_first_basic_block().expect("the function is defined").as_mut_ptr())
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.inkwell().get_basic_block_iter().map(|block| Block::new(block.as_mut_ptr()))
    }

    /// Whether the module's `llvm.ident` mentions `compiler`.
    pub fn was_compiled_by(self, compiler: &str) -> bool {
        bridge! { fn prs_visit_producers(Function, *mut c_void, TextSink); }
        collect_texts(|user, sink| unsafe { prs_visit_producers(self, user, sink) }).concat().contains(compiler)
    }
}
