//! What later stages need to know of an instruction that they repeat.

use crate::llvm::{Opcode, TypeKind, Value};
use crate::model::{Operation, Reducer};

/// Intrinsics that work lane by lane on operands of their result's type, and perhaps a constant flag.
const LANEWISE: [&str; 29] = [
    "abs",
    "ctlz",
    "cttz",
    "minnum",
    "maxnum",
    "minimumnum",
    "maximumnum",
    "fmuladd",
    "fma",
    "fabs",
    "sqrt",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "copysign",
    "minimum",
    "maximum",
    "smin",
    "smax",
    "umin",
    "umax",
    "ctpop",
    "bswap",
    "bitreverse",
    "fshl",
    "fshr",
];

fn reducer(instruction: Value, intrinsic: Option<&str>) -> Option<Reducer> {
    use Opcode::*;
    match (instruction.opcode()?, intrinsic) {
        (_, Some(name @ ("smin" | "umin"))) => Some(Reducer::Min { signed: name == "smin" }),
        (_, Some(name @ ("smax" | "umax"))) => Some(Reducer::Max { signed: name == "smax" }),
        (LLVMFAdd, _) | (_, Some("fmuladd")) if instruction.allows_reassociation() => Some(Reducer::Add),
        (LLVMFMul, _) if instruction.allows_reassociation() => Some(Reducer::Mul),
        (LLVMAdd, _) => Some(Reducer::Add),
        (LLVMMul, _) => Some(Reducer::Mul),
        (LLVMAnd, _) => Some(Reducer::And),
        (LLVMOr, _) => Some(Reducer::Or),
        (LLVMXor, _) => Some(Reducer::Xor),
        _ => None,
    }
}

pub fn describe(instruction: Value, moved: bool) -> Operation {
    use Opcode::*;
    let intrinsic = instruction.intrinsic();
    let is_number =
        |value: Value| matches!(value.ty().kind(), TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64));
    // It is the library's if it has an effect, which can then only be on errno.
    let is_library_root = instruction.is(LLVMCall)
        && instruction.touches_memory()
        && matches!(instruction.callee().as_deref(), Some("sqrt" | "sqrtf"));
    let is_lanewise = match intrinsic.as_deref() {
        Some(name) => {
            LANEWISE.contains(&name)
                || instruction.callee().is_some_and(|callee| callee.contains(".sat.i"))
                    && name.len() == 4
                    && !name.ends_with("shl")
        }
        None if is_library_root => true,
        None => !matches!(instruction.opcode(), Some(LLVMCall | LLVMFRem)),
    };
    let divides = matches!(instruction.opcode(), Some(LLVMFDiv | LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem));
    Operation {
        speculatable: instruction.is_speculatable(),
        vectorizable: is_lanewise && is_number(instruction) && instruction.inputs().into_iter().all(is_number),
        slow: divides
            || is_library_root
            || intrinsic.as_deref() == Some("sqrt")
            || (instruction.is(LLVMCall) && !is_lanewise),
        moved,
        reducer: reducer(instruction, intrinsic.as_deref()),
    }
}
