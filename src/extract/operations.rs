//! From instructions to the model's operations. The emitter reads the same table backward.

use crate::llvm::{self, FloatPredicate, Host, Predicate, TypeKind, Value};
use crate::model::{Flag, Opcode, Operation};

/// How LLVM writes an operation.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Binary(llvm::Opcode),
    Cast(llvm::Opcode),
    Comparison(Predicate),
    FloatComparison(FloatPredicate),
    Intrinsic(&'static str),
    Negation,
    Select,
    Freeze,
    /// Only the source instruction tells.
    Source,
}

pub fn spelling(opcode: Opcode) -> Spelling {
    use {FloatPredicate::*, Predicate::*, Spelling::*, llvm::Opcode::*};
    match opcode {
        Opcode::Add => Binary(LLVMAdd),
        Opcode::Sub => Binary(LLVMSub),
        Opcode::Mul => Binary(LLVMMul),
        Opcode::SDiv => Binary(LLVMSDiv),
        Opcode::UDiv => Binary(LLVMUDiv),
        Opcode::SRem => Binary(LLVMSRem),
        Opcode::URem => Binary(LLVMURem),
        Opcode::Shl => Binary(LLVMShl),
        Opcode::LShr => Binary(LLVMLShr),
        Opcode::AShr => Binary(LLVMAShr),
        Opcode::And => Binary(LLVMAnd),
        Opcode::Or => Binary(LLVMOr),
        Opcode::Xor => Binary(LLVMXor),
        Opcode::FAdd => Binary(LLVMFAdd),
        Opcode::FSub => Binary(LLVMFSub),
        Opcode::FMul => Binary(LLVMFMul),
        Opcode::FDiv => Binary(LLVMFDiv),
        Opcode::SMin => Intrinsic("llvm.smin"),
        Opcode::SMax => Intrinsic("llvm.smax"),
        Opcode::UMin => Intrinsic("llvm.umin"),
        Opcode::UMax => Intrinsic("llvm.umax"),
        Opcode::FMulAdd => Intrinsic("llvm.fmuladd"),
        Opcode::Sqrt => Intrinsic("llvm.sqrt"),
        Opcode::Trunc => Cast(LLVMTrunc),
        Opcode::ZExt => Cast(LLVMZExt),
        Opcode::SExt => Cast(LLVMSExt),
        Opcode::FpTrunc => Cast(LLVMFPTrunc),
        Opcode::FpExt => Cast(LLVMFPExt),
        Opcode::FpToSi => Cast(LLVMFPToSI),
        Opcode::FpToUi => Cast(LLVMFPToUI),
        Opcode::SiToFp => Cast(LLVMSIToFP),
        Opcode::UiToFp => Cast(LLVMUIToFP),
        Opcode::BitCast => Cast(LLVMBitCast),
        Opcode::FNeg => Negation,
        Opcode::Select => Select,
        Opcode::Freeze => Freeze,
        Opcode::Equal => Comparison(LLVMIntEQ),
        Opcode::NotEqual => Comparison(LLVMIntNE),
        Opcode::SLess => Comparison(LLVMIntSLT),
        Opcode::SAtMost => Comparison(LLVMIntSLE),
        Opcode::SGreater => Comparison(LLVMIntSGT),
        Opcode::SAtLeast => Comparison(LLVMIntSGE),
        Opcode::ULess => Comparison(LLVMIntULT),
        Opcode::UAtMost => Comparison(LLVMIntULE),
        Opcode::UGreater => Comparison(LLVMIntUGT),
        Opcode::UAtLeast => Comparison(LLVMIntUGE),
        Opcode::FEqual => FloatComparison(LLVMRealOEQ),
        Opcode::FLessOrGreater => FloatComparison(LLVMRealONE),
        Opcode::FLess => FloatComparison(LLVMRealOLT),
        Opcode::FAtMost => FloatComparison(LLVMRealOLE),
        Opcode::FGreater => FloatComparison(LLVMRealOGT),
        Opcode::FAtLeast => FloatComparison(LLVMRealOGE),
        Opcode::FOrdered => FloatComparison(LLVMRealORD),
        Opcode::FUnordered => FloatComparison(LLVMRealUNO),
        Opcode::FNotLessOrGreater => FloatComparison(LLVMRealUEQ),
        Opcode::FNotEqual => FloatComparison(LLVMRealUNE),
        Opcode::FNotAtLeast => FloatComparison(LLVMRealULT),
        Opcode::FNotGreater => FloatComparison(LLVMRealULE),
        Opcode::FNotAtMost => FloatComparison(LLVMRealUGT),
        Opcode::FNotLess => FloatComparison(LLVMRealUGE),
        Opcode::Abs | Opcode::LibrarySqrt | Opcode::Lanewise | Opcode::Other => Source,
    }
}

/// Intrinsics that have a vector form, but for which the processor calls the library lane by lane.
const TRANSCENDENTAL: [&str; 19] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "exp2", "exp10", "log",
    "log2", "log10", "pow", "powi", "ldexp",
];

fn is_spelled(instruction: Value, intrinsic: Option<&str>, spelling: Spelling) -> bool {
    match spelling {
        Spelling::Binary(opcode) | Spelling::Cast(opcode) => instruction.is(opcode),
        Spelling::Comparison(predicate) => {
            instruction.is(llvm::Opcode::LLVMICmp) && instruction.predicate() == predicate
        }
        Spelling::FloatComparison(predicate) => instruction.float_predicate() == Some(predicate),
        Spelling::Intrinsic(name) => name.strip_prefix("llvm.") == intrinsic,
        Spelling::Negation => instruction.is(llvm::Opcode::LLVMFNeg),
        Spelling::Select => instruction.is(llvm::Opcode::LLVMSelect),
        Spelling::Freeze => instruction.is(llvm::Opcode::LLVMFreeze),
        Spelling::Source => false,
    }
}

/// It is the library's if it has an effect, which can then only be on errno.
fn is_library_root(instruction: Value) -> bool {
    instruction.is(llvm::Opcode::LLVMCall)
        && instruction.touches_memory()
        && matches!(instruction.callee().as_deref(), Some("sqrt" | "sqrtf"))
}

fn opcode(instruction: Value, intrinsic: Option<&str>) -> Opcode {
    if instruction.has_own_accuracy() {
        return Opcode::Other;
    }
    match Opcode::ALL.iter().find(|&&opcode| is_spelled(instruction, intrinsic, spelling(opcode))) {
        Some(&opcode) => opcode,
        None if is_library_root(instruction) => Opcode::LibrarySqrt,
        None if intrinsic == Some("abs") => Opcode::Abs,
        None if instruction.is_lanewise_intrinsic() => Opcode::Lanewise,
        None => Opcode::Other,
    }
}

fn has_flag(instruction: Value, flag: Flag) -> bool {
    match flag {
        // On a truncation, they only serve detection.
        Flag::NoSignedWrap | Flag::NoUnsignedWrap if instruction.is(llvm::Opcode::LLVMTrunc) => false,
        Flag::NoSignedWrap => instruction.has_no_signed_wrap(),
        Flag::NoUnsignedWrap => instruction.has_no_unsigned_wrap(),
        Flag::Exact => instruction.is_exact(),
        Flag::Disjoint => instruction.is_disjoint(),
        Flag::NonNegative => instruction.extends_non_negative(),
        _ => {
            Flag::FAST_MATH.iter().enumerate().any(|(bit, &own)| own == flag && instruction.fast_math() >> bit & 1 != 0)
        }
    }
}

fn is_number(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64))
}

/// Those that vector libraries have.
const LIBRARY_LANES: [u32; 4] = [2, 4, 8, 16];

pub fn describe(host: Host, instruction: Value, moved: bool) -> Operation {
    let (intrinsic, inputs) = (instruction.intrinsic(), instruction.inputs());
    let flags = Flag::ALL.iter().copied().filter(|&flag| has_flag(instruction, flag)).collect();
    let plain = Operation::new(opcode(instruction, intrinsic.as_deref()), flags);
    let is_call = match &intrinsic {
        Some(name) => TRANSCENDENTAL.contains(&name.as_str()),
        None => instruction.is(llvm::Opcode::LLVMCall) || instruction.is(llvm::Opcode::LLVMFRem),
    };
    let scalar_inputs = (0..inputs.len()).filter(|&index| instruction.keeps_operand_scalar(index));
    Operation {
        speculatable: instruction.is_speculatable(),
        vectorizable: plain.vectorizable && is_number(instruction) && inputs.iter().copied().all(is_number),
        scalar_inputs: scalar_inputs.fold(0, |bits, index| bits | 1 << index),
        library_lanes: LIBRARY_LANES.into_iter().filter(|&lanes| host.vector_library_has(instruction, lanes)).sum(),
        slow: plain.slow || is_call,
        moved,
        ..plain
    }
}
