//! Appends instructions to new blocks.

use super::sys::{self, LLVMBuilder, LLVMOpaqueMetadata, core::*};
use super::text::c_text;
use super::{Block, FloatPredicate, Function, Opcode, Predicate, Text, Type, TypeKind, Value, bridge, inkwell};
use std::ffi::c_char;

type Raw = *mut LLVMBuilder;

bridge! {
    fn prs_copy_operation(Raw, Value, *const Value, u32, u32, bool) -> Value;
    fn prs_locate_at(Raw, Value);
    fn prs_intrinsic(Raw, Type, u32, *const Value, u32) -> Value;
    fn prs_reinterpreting_intrinsic(Raw, u32, *const Value) -> Value;
    fn prs_splat(Raw, Value, u32) -> Value;
    fn prs_reverse(Raw, Value) -> Value;
    fn prs_masked_load(Raw, Type, Value, u32, Option<Value>) -> Value;
    fn prs_masked_store(Raw, Value, Value, u32, Option<Value>) -> Value;
    fn prs_alias_domain(*mut sys::LLVMContext) -> Metadata;
    fn prs_alias_scope(Metadata, Text) -> Metadata;
}

const UNNAMED: *const c_char = c"".as_ptr();

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Metadata(pub(super) *mut LLVMOpaqueMetadata);

pub struct Builder {
    inner: inkwell::builder::Builder<'static>,
    pub function: Function,
}

impl Builder {
    pub fn new(function: Function) -> Builder {
        let inner = unsafe { inkwell::builder::Builder::new(LLVMCreateBuilderInContext(function.context())) };
        Builder { inner, function }
    }

    fn raw(&self) -> Raw {
        self.inner.as_mut_ptr()
    }

    pub fn new_block(&self, name: &str) -> Block {
        let (context, function) = (self.function.context(), self.function.as_value().raw());
        Block::new(unsafe { LLVMAppendBasicBlockInContext(context, function, c_text(name).as_ptr()) })
    }

    pub fn block(&self) -> Block {
        Block::new(unsafe { LLVMGetInsertBlock(self.raw()) })
    }

    pub fn move_to(&self, block: Block) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw(), block.raw()) }
    }

    /// Also takes the source location of `instruction`.
    pub fn move_before(&self, instruction: Value) {
        unsafe { LLVMPositionBuilderBefore(self.raw(), instruction.raw()) }
    }

    pub fn move_to_start(&self, block: Block) {
        match block.instructions().next() {
            Some(first) => self.move_before(first),
            None => self.move_to(block),
        }
    }

    /// Gives what follows the source location of `instruction`.
    pub fn locate_at(&self, instruction: Value) {
        unsafe { prs_locate_at(self.raw(), instruction) }
    }

    pub fn int(&self, value: i64) -> Value {
        self.function.int_type(64).constant(value)
    }

    pub fn truth(&self, value: bool) -> Value {
        self.function.int_type(1).constant(-i64::from(value))
    }

    pub fn int_vector(&self, ty: Type, values: impl Iterator<Item = i64>) -> Value {
        let elements: Vec<Value> = values.map(|value| ty.constant(value)).collect();
        Value::new(unsafe { LLVMConstVector(elements.as_ptr() as _, elements.len() as u32) })
    }

    pub fn string(&self, text: &str) -> Value {
        Value::new(unsafe { LLVMBuildGlobalString(self.raw(), c_text(text).as_ptr(), c"polly.text".as_ptr()) })
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value::new(unsafe { LLVMBuildBinOp(self.raw(), opcode, left.raw(), right.raw(), UNNAMED) })
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        match (left.is_null(), right.is_null()) {
            (true, _) => right,
            (_, true) => left,
            _ => self.binary(Opcode::LLVMAdd, left, right),
        }
    }

    /// A sum that is known not to overflow.
    pub fn add_exact(&self, left: Value, right: Value) -> Value {
        Value::new(unsafe { LLVMBuildNSWAdd(self.raw(), left.raw(), right.raw(), UNNAMED) })
    }

    pub fn sub(&self, left: Value, right: Value) -> Value {
        if right.is_null() { left } else { self.binary(Opcode::LLVMSub, left, right) }
    }

    pub fn mul(&self, left: Value, right: Value) -> Value {
        match (left.as_int(), right.as_int()) {
            (Some(0), _) | (_, Some(1)) => left,
            (_, Some(0)) | (Some(1), _) => right,
            _ => self.binary(Opcode::LLVMMul, left, right),
        }
    }

    pub fn and(&self, left: Value, right: Value) -> Value {
        if left.as_int() == Some(-1) { right } else { self.binary(Opcode::LLVMAnd, left, right) }
    }

    pub fn or(&self, left: Value, right: Value) -> Value {
        if left.is_null() { right } else { self.binary(Opcode::LLVMOr, left, right) }
    }

    pub fn not(&self, value: Value) -> Value {
        Value::new(unsafe { LLVMBuildNot(self.raw(), value.raw(), UNNAMED) })
    }

    pub fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value::new(unsafe { LLVMBuildICmp(self.raw(), predicate, left.raw(), right.raw(), UNNAMED) })
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        Value::new(unsafe { LLVMBuildFCmp(self.raw(), predicate, left.raw(), right.raw(), UNNAMED) })
    }

    pub fn negate_float(&self, value: Value) -> Value {
        Value::new(unsafe { LLVMBuildFNeg(self.raw(), value.raw(), UNNAMED) })
    }

    /// Signed.
    pub fn at_most(&self, left: Value, right: Value) -> Value {
        self.compare(Predicate::LLVMIntSLE, left, right)
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        match condition.as_int() {
            Some(0) => otherwise,
            Some(_) => then,
            None => Value::new(unsafe {
                LLVMBuildSelect(self.raw(), condition.raw(), then.raw(), otherwise.raw(), UNNAMED)
            }),
        }
    }

    /// Signed.
    pub fn min(&self, left: Value, right: Value) -> Value {
        self.select(self.at_most(left, right), left, right)
    }

    /// Signed.
    pub fn max(&self, left: Value, right: Value) -> Value {
        self.select(self.at_most(left, right), right, left)
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value::new(unsafe { LLVMBuildCast(self.raw(), opcode, value.raw(), to.raw(), UNNAMED) })
    }

    /// An integer or a pointer as an integer of another width.
    pub fn resize(&self, value: Value, to: Type, signed: bool) -> Value {
        if value.ty().is_pointer() {
            return self.cast(Opcode::LLVMPtrToInt, value, to);
        }
        Value::new(unsafe { LLVMBuildIntCast2(self.raw(), value.raw(), to.raw(), signed.into(), UNNAMED) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        if value.as_int().is_some() {
            value
        } else {
            Value::new(unsafe { LLVMBuildFreeze(self.raw(), value.raw(), UNNAMED) })
        }
    }

    pub fn field(&self, aggregate: Value, index: u32) -> Value {
        Value::new(unsafe { LLVMBuildExtractValue(self.raw(), aggregate.raw(), index, UNNAMED) })
    }

    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        unsafe { prs_splat(self.raw(), value, lanes) }
    }

    /// A scalar in as many lanes as `model` has.
    pub fn like(&self, model: Value, scalar: Value) -> Value {
        if let TypeKind::Vector(lanes) = model.ty().kind() { self.splat(scalar, lanes) } else { scalar }
    }

    pub fn poison(&self, ty: Type) -> Value {
        Value::new(unsafe { LLVMGetPoison(ty.raw()) })
    }

    /// From a vector, or from an array that stands for one.
    pub fn extract(&self, vector: Value, lane: u32) -> Value {
        let TypeKind::Vector(_) = vector.ty().kind() else { return self.field(vector, lane) };
        Value::new(unsafe { LLVMBuildExtractElement(self.raw(), vector.raw(), self.int(lane.into()).raw(), UNNAMED) })
    }

    pub fn insert(&self, vector: Value, element: Value, lane: u32) -> Value {
        let (builder, whole, element) = (self.raw(), vector.raw(), element.raw());
        Value::new(match vector.ty().kind() {
            TypeKind::Vector(_) => unsafe {
                LLVMBuildInsertElement(builder, whole, element, self.int(lane.into()).raw(), UNNAMED)
            },
            _ => unsafe { LLVMBuildInsertValue(builder, whole, element, lane, UNNAMED) },
        })
    }

    /// `lanes` number those of `first`, then those of `second`.
    pub fn shuffle(&self, first: Value, second: Value, lanes: impl Iterator<Item = i64>) -> Value {
        let lanes = self.int_vector(self.function.int_type(32), lanes);
        Value::new(unsafe { LLVMBuildShuffleVector(self.raw(), first.raw(), second.raw(), lanes.raw(), UNNAMED) })
    }

    /// Of vectors of one type, whose number is a power of two.
    pub fn concatenate(&self, vectors: &[Value]) -> Value {
        if let [only] = vectors {
            return *only;
        }
        let (first, second) = vectors.split_at(vectors.len() / 2);
        let (first, second) = (self.concatenate(first), self.concatenate(second));
        let TypeKind::Vector(lanes) = first.ty().kind() else { unreachable!("they are vectors") };
        self.shuffle(first, second, 0..2 * i64::from(lanes))
    }

    pub fn reverse(&self, vector: Value) -> Value {
        unsafe { prs_reverse(self.raw(), vector) }
    }

    /// `pointer + bytes`, with no promise to stay in bounds. `bytes` may be a vector.
    pub fn offset(&self, pointer: Value, bytes: Value) -> Value {
        if bytes.as_int() == Some(0) {
            return pointer;
        }
        let byte = self.function.int_type(8).raw();
        Value::new(unsafe { LLVMBuildGEP2(self.raw(), byte, pointer.raw(), &mut bytes.raw(), 1, UNNAMED) })
    }

    pub fn alloca(&self, ty: Type, name: &str) -> Value {
        Value::new(unsafe { LLVMBuildAlloca(self.raw(), ty.raw(), c_text(name).as_ptr()) })
    }

    /// A load from one address or, by lane, from a vector of them. An `alignment` of 0 means
    /// that of the type. Lanes that are off read as zero.
    pub fn load(&self, ty: Type, address: Value, alignment: u32, mask: Option<Value>) -> Value {
        if mask.is_some() || matches!(address.ty().kind(), TypeKind::Vector(_)) {
            return unsafe { prs_masked_load(self.raw(), ty, address, alignment.max(1), mask) };
        }
        Value::new(unsafe { LLVMBuildLoad2(self.raw(), ty.raw(), address.raw(), UNNAMED) }).aligned(alignment)
    }

    /// The counterpart of [`Builder::load`].
    pub fn store(&self, value: Value, address: Value, alignment: u32, mask: Option<Value>) -> Value {
        if mask.is_some() || matches!(address.ty().kind(), TypeKind::Vector(_)) {
            return unsafe { prs_masked_store(self.raw(), value, address, alignment.max(1), mask) };
        }
        Value::new(unsafe { LLVMBuildStore(self.raw(), value.raw(), address.raw()) }).aligned(alignment)
    }

    /// Adds atomically, and returns the value before.
    pub fn fetch_add(&self, address: Value, value: Value) -> Value {
        let add = sys::LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd;
        let relaxed = sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        Value::new(unsafe { LLVMBuildAtomicRMW(self.raw(), add, address.raw(), value.raw(), relaxed, 0) })
    }

    pub fn phi(&self, ty: Type, name: &str, incoming: &[(Value, Block)]) -> Value {
        let phi = Value::new(unsafe { LLVMBuildPhi(self.raw(), ty.raw(), c_text(name).as_ptr()) });
        incoming.iter().for_each(|&(value, block)| phi.add_incoming(value, block));
        phi
    }

    pub fn jump(&self, target: Block) -> Value {
        Value::new(unsafe { LLVMBuildBr(self.raw(), target.raw()) })
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value::new(unsafe { LLVMBuildCondBr(self.raw(), condition.raw(), then.raw(), otherwise.raw()) })
    }

    pub fn switch(&self, value: Value, default: Block, cases: &[(Value, Block)]) -> Value {
        let switch = unsafe { LLVMBuildSwitch(self.raw(), value.raw(), default.raw(), cases.len() as u32) };
        cases.iter().for_each(|(case, target)| unsafe { LLVMAddCase(switch, case.raw(), target.raw()) });
        Value::new(switch)
    }

    pub fn return_nothing(&self) {
        unsafe { LLVMBuildRetVoid(self.raw()) };
    }

    pub fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.raw()) };
    }

    pub fn intrinsic(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert!(id != 0, "{name} is an intrinsic");
        unsafe { prs_intrinsic(self.raw(), result, id, arguments.as_ptr(), arguments.len() as u32) }
    }

    /// An intrinsic that is not overloaded, on the bits of the arguments. Its types differ between versions of LLVM.
    pub fn reinterpreting_intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert!(id != 0, "{name} is an intrinsic");
        unsafe { prs_reinterpreting_intrinsic(self.raw(), id, arguments.as_ptr()) }
    }

    /// Calls an external function, declaring it if need be. Arguments past `fixed` are variadic.
    pub fn call(&self, name: &str, result: Type, arguments: &[Value], fixed: Option<usize>) -> Value {
        let types: Vec<Type> = arguments[..fixed.unwrap_or(arguments.len())].iter().map(|value| value.ty()).collect();
        let (module, name) = (self.function.module(), c_text(name));
        unsafe {
            let ty = LLVMFunctionType(result.raw(), types.as_ptr() as _, types.len() as u32, fixed.is_some().into());
            let callee = Value::maybe(LLVMGetNamedFunction(module, name.as_ptr()))
                .unwrap_or_else(|| Value::new(LLVMAddFunction(module, name.as_ptr(), ty)));
            let count = arguments.len() as u32;
            Value::new(LLVMBuildCall2(self.raw(), ty, callee.raw(), arguments.as_ptr() as _, count, UNNAMED))
        }
    }

    /// Repeats `original` on other inputs, which are vectors unless `lanes` is `None`. Where it
    /// is `moved` to a place at which the original may not have run on these inputs, it loses
    /// the flags and attributes that promise something about them.
    pub fn copy(&self, original: Value, inputs: &[Value], lanes: Option<u32>, moved: bool) -> Value {
        unsafe {
            prs_copy_operation(self.raw(), original, inputs.as_ptr(), inputs.len() as u32, lanes.unwrap_or(0), moved)
        }
    }

    pub fn alias_domain(&self) -> Metadata {
        unsafe { prs_alias_domain(self.function.context()) }
    }

    pub fn alias_scope(&self, domain: Metadata, name: &str) -> Metadata {
        unsafe { prs_alias_scope(domain, name.into()) }
    }

    /// Says that a conditional branch seldom goes to its first successor.
    pub fn mark_unlikely(&self, branch: Value) {
        let name = "branch_weights";
        let name =
            Metadata(unsafe { LLVMMDStringInContext2(self.function.context(), name.as_ptr().cast(), name.len()) });
        self.attach(branch, "prof", self.metadata_list(&[name, self.metadata_number(1), self.metadata_number(2000)]));
    }

    pub fn metadata_list(&self, items: &[Metadata]) -> Metadata {
        Metadata(unsafe { LLVMMDNodeInContext2(self.function.context(), items.as_ptr() as _, items.len()) })
    }

    pub fn metadata_value(&self, metadata: Metadata) -> Value {
        Value::new(unsafe { LLVMMetadataAsValue(self.function.context(), metadata.0) })
    }

    pub fn metadata_number(&self, number: i64) -> Metadata {
        Metadata(unsafe { LLVMValueAsMetadata(self.function.int_type(32).constant(number).raw()) })
    }

    pub fn attach(&self, instruction: Value, kind: &str, metadata: Metadata) {
        unsafe {
            let kind = LLVMGetMDKindIDInContext(self.function.context(), kind.as_ptr().cast(), kind.len() as u32);
            LLVMSetMetadata(instruction.raw(), kind, self.metadata_value(metadata).raw());
        }
    }
}
