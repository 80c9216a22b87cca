//! The flags of operations, and their vector forms.
//!
//! LLVM's accessors for a flag may be called only on an instruction that can have it, so each
//! method here first asks for the opcode.

use super::sys::core::*;
use super::{Opcode, Value, bridge};

pub use super::sys::LLVMRealPredicate as FloatPredicate;

bridge! {
    fn prs_is_lanewise_intrinsic(Value) -> bool;
    fn prs_keeps_operand_scalar(Value, u32) -> bool;
}

impl Value {
    /// Whether it calls an intrinsic that does the same in each lane of a vector.
    pub fn is_lanewise_intrinsic(self) -> bool {
        unsafe { prs_is_lanewise_intrinsic(self) }
    }

    /// Whether an argument of such an intrinsic stays a scalar in its vector form.
    pub fn keeps_operand_scalar(self, index: usize) -> bool {
        self.is_lanewise_intrinsic() && unsafe { prs_keeps_operand_scalar(self, index as u32) }
    }

    pub fn float_predicate(self) -> Option<FloatPredicate> {
        self.is(Opcode::LLVMFCmp).then(|| unsafe { LLVMGetFCmpPredicate(self.raw()) })
    }

    fn can_be_exact(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMSDiv | Opcode::LLVMUDiv | Opcode::LLVMAShr | Opcode::LLVMLShr))
    }

    fn can_wrap(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMMul | Opcode::LLVMShl))
    }

    fn takes_fast_math(self) -> bool {
        self.is_instruction() && unsafe { LLVMCanValueUseFastMathFlags(self.raw()) != 0 }
    }

    pub fn is_exact(self) -> bool {
        self.can_be_exact() && unsafe { LLVMGetExact(self.raw()) != 0 }
    }

    /// LLVM's bits, from `reassoc` upward.
    pub fn fast_math(self) -> u32 {
        if self.takes_fast_math() { unsafe { LLVMGetFastMathFlags(self.raw()) } } else { 0 }
    }

    /// Whether an instruction may be less accurate than its opcode says.
    pub fn has_own_accuracy(self) -> bool {
        let name = "fpmath";
        unsafe {
            let context = LLVMGetTypeContext(self.ty().raw());
            let kind = LLVMGetMDKindIDInContext(context, name.as_ptr().cast(), name.len() as u32);
            self.is_instruction() && !LLVMGetMetadata(self.raw(), kind).is_null()
        }
    }

    // The setters do nothing to a constant, which is what the builder makes of constant operands.

    pub fn set_fast_math(self, bits: u32) {
        if self.takes_fast_math() {
            unsafe { LLVMSetFastMathFlags(self.raw(), bits) }
        }
    }

    pub fn set_no_signed_wrap(self) {
        if self.can_wrap() {
            unsafe { LLVMSetNSW(self.raw(), 1) }
        }
    }

    pub fn set_no_unsigned_wrap(self) {
        if self.can_wrap() {
            unsafe { LLVMSetNUW(self.raw(), 1) }
        }
    }

    pub fn set_exact(self) {
        if self.can_be_exact() {
            unsafe { LLVMSetExact(self.raw(), 1) }
        }
    }

    pub fn set_disjoint(self) {
        if self.is(Opcode::LLVMOr) {
            unsafe { LLVMSetIsDisjoint(self.raw(), 1) }
        }
    }

    pub fn set_non_negative(self) {
        if self.is(Opcode::LLVMZExt) {
            unsafe { LLVMSetNNeg(self.raw(), 1) }
        }
    }
}
