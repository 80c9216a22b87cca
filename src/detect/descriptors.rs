//! Fortran's array descriptors. The stride of the first dimension is nearly always one element,
//! so the model takes it to be, and the run-time check sees that it is.

use super::pointers::{field_distance, root};
use crate::llvm::{Function, Opcode, Value};

/// The bytes in `CFI_cdesc_t` from the address of the data to the stride of the first dimension.
const FIRST_STRIDE: i128 = 40;
/// How many instructions may lie on the ways from a stride to its accesses.
const FOLLOWED: usize = 64;

/// The size of an element, if `value` is the first stride of a descriptor: it is part of the address
/// of an access, and was loaded from the right distance behind the pointer at which that address starts.
pub fn unit_stride(function: Function, value: Value) -> Option<i128> {
    if !value.is(Opcode::LLVMLoad) {
        return None;
    }
    let mut reached = vec![value];
    for next in 0..FOLLOWED {
        let used = *reached.get(next)?;
        for user in used.users() {
            match user.opcode()? {
                Opcode::LLVMLoad | Opcode::LLVMStore
                    if user.address() == used && field_distance(function, root(used), value) == Some(FIRST_STRIDE) =>
                {
                    return Some(user.accessed_type().bytes(function).into());
                }
                Opcode::LLVMMul | Opcode::LLVMAdd | Opcode::LLVMGetElementPtr | Opcode::LLVMFreeze => {
                    reached.push(user)
                }
                _ => {}
            }
        }
    }
    None
}
