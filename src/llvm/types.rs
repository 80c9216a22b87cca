//! LLVM types and their constants.

use super::inkwell::AddressSpace;
use super::inkwell::types::{AsTypeRef, IntType};
use super::inkwell::values::AsValueRef;
use super::sys::{LLVMType, LLVMTypeKind, core::*, target::*};
use super::text::take_message;
use super::{Function, Value, bridge};
use std::ptr::NonNull;

bridge! {
    fn prs_is_scalable(Type) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(NonNull<LLVMType>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int(u32),
    /// `float` or `double`.
    Float(u32),
    /// A pointer, with its address space.
    Pointer(u32),
    Vector(u32),
    /// Any other type of a fixed size.
    Plain,
    /// Labels, tokens, metadata, target types and scalable types.
    Unsized,
}

impl Type {
    pub(super) fn new(raw: *mut LLVMType) -> Type {
        Type(NonNull::new(raw).expect("LLVM returned a type"))
    }

    fn from_inkwell(ty: impl AsTypeRef) -> Type {
        Type::new(ty.as_type_ref())
    }

    pub(super) fn raw(self) -> *mut LLVMType {
        self.0.as_ptr()
    }

    pub fn kind(self) -> TypeKind {
        use LLVMTypeKind::*;
        unsafe {
            match LLVMGetTypeKind(self.raw()) {
                LLVMVoidTypeKind => TypeKind::Void,
                LLVMIntegerTypeKind => TypeKind::Int(LLVMGetIntTypeWidth(self.raw())),
                LLVMFloatTypeKind => TypeKind::Float(32),
                LLVMDoubleTypeKind => TypeKind::Float(64),
                LLVMPointerTypeKind => TypeKind::Pointer(LLVMGetPointerAddressSpace(self.raw())),
                LLVMVectorTypeKind => TypeKind::Vector(LLVMGetVectorSize(self.raw())),
                LLVMTargetExtTypeKind => TypeKind::Unsized,
                _ if LLVMTypeIsSized(self.raw()) == 0 || prs_is_scalable(self) => TypeKind::Unsized,
                _ => TypeKind::Plain,
            }
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Int(_))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer(_))
    }

    /// The distance between neighbours in an array.
    pub fn bytes(self, function: Function) -> u64 {
        match self.kind() {
            TypeKind::Void | TypeKind::Unsized => 0,
            _ => unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(function.module()), self.raw()) },
        }
    }

    /// The element type, if this is an array.
    pub fn array_element(self) -> Option<Type> {
        let is_array = unsafe { LLVMGetTypeKind(self.raw()) } == LLVMTypeKind::LLVMArrayTypeKind;
        is_array.then(|| Type::new(unsafe { LLVMGetElementType(self.raw()) }))
    }

    pub fn vector(self, lanes: u32) -> Type {
        Type::new(unsafe { LLVMVectorType(self.raw(), lanes) })
    }

    pub fn array(self, length: u64) -> Type {
        Type::new(unsafe { LLVMArrayType2(self.raw(), length) })
    }

    pub fn constant(self, value: i64) -> Value {
        assert!(self.is_integer(), "only an integer type has such a constant");
        Value::new(unsafe { IntType::new(self.raw()) }.const_int(value as u64, true).as_value_ref())
    }

    pub fn zero(self) -> Value {
        Value::new(unsafe { LLVMConstNull(self.raw()) })
    }

    pub fn spelling(self) -> String {
        unsafe { take_message(LLVMPrintTypeToString(self.raw())) }
    }
}

impl Function {
    pub fn int_type(self, bits: u32) -> Type {
        Type::new(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn float_type(self) -> Type {
        Type::from_inkwell(self.inkwell_context().f32_type())
    }

    pub fn double_type(self) -> Type {
        Type::from_inkwell(self.inkwell_context().f64_type())
    }

    pub fn void_type(self) -> Type {
        Type::from_inkwell(self.inkwell_context().void_type())
    }

    pub fn pointer_type(self) -> Type {
        Type::from_inkwell(self.inkwell_context().ptr_type(AddressSpace::default()))
    }

    pub fn pointer_bits(self) -> u32 {
        self.pointer_type().bytes(self) as u32 * 8
    }

    pub fn struct_type(self, fields: &[Type]) -> Type {
        Type::new(unsafe { LLVMStructTypeInContext(self.context(), fields.as_ptr() as _, fields.len() as u32, 0) })
    }
}
