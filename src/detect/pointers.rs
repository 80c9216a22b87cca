//! Where a pointer comes from, as far as the instructions that compute it plainly show.

use super::invariants::intern;
use crate::limits;
use crate::llvm::{Function, Opcode, Value};
use std::iter::successors;

/// The pointer to which all offsets are added.
pub fn root(pointer: Value) -> Value {
    let steps = successors(Some(pointer), |step| step.is_gep().then(|| step.operand(0)));
    steps.take(limits::EXPRESSION_DEPTH).last().unwrap_or(pointer)
}

/// The root that a pointer has on all ways through PHIs, if it is only one.
pub fn only_root(pointer: Value) -> Option<Value> {
    let mut roots = vec![root(pointer)];
    for next in 0..limits::EXPRESSION_DEPTH {
        let Some(&own) = roots.get(next) else {
            roots.retain(|own| !own.is(Opcode::LLVMPHI));
            return roots.pop().filter(|_| roots.is_empty());
        };
        if own.is(Opcode::LLVMPHI) {
            own.inputs().into_iter().for_each(|input| _ = intern(&mut roots, root(input)));
        }
    }
    None
}

/// A pointer without its constant offsets, and their sum in bytes.
pub fn without_constants(function: Function, mut pointer: Value) -> (Value, i128) {
    let mut bytes = 0;
    for _ in 0..limits::EXPRESSION_DEPTH {
        let offset = if pointer.is_gep() { pointer.gep_offset(function) } else { None };
        let Some(offset) = offset.filter(|offset| offset.scaled_indices.is_empty()) else { break };
        bytes += i128::from(offset.constant);
        pointer = pointer.operand(0);
    }
    (pointer, bytes)
}

/// The bytes from the cell of one load to that of another, if both are fields of one structure.
pub fn field_distance(function: Function, from: Value, to: Value) -> Option<i128> {
    if !from.is(Opcode::LLVMLoad) || !to.is(Opcode::LLVMLoad) {
        return None;
    }
    let (from_start, from_bytes) = without_constants(function, from.address());
    let (to_start, to_bytes) = without_constants(function, to.address());
    (from_start == to_start).then_some(to_bytes - from_bytes)
}

/// The table or structure from which a pointer was loaded.
pub fn loaded_from(pointer: Value) -> Option<Value> {
    pointer.is(Opcode::LLVMLoad).then(|| root(pointer.address()))
}
