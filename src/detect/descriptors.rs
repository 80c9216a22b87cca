//! Fortran's array descriptors. The stride of the first dimension is nearly always one element,
//! so the model takes it to be, and the run-time check sees that it is.

use super::pointers::{field_distance, root};
use crate::llvm::{Function, Opcode, Value};
use std::ops::RangeInclusive;

// The offsets of the fields of `CFI_cdesc_t`, as flang lays it out where pointers have 64 bits.
pub const DATA: i64 = 0;
pub const ELEMENT_BYTES: i64 = 8;
pub const VERSION: i64 = 16;
pub const RANK: i64 = 20;
pub const TYPE_CODE: i64 = 21;

pub const fn extent(dim: i64) -> i64 {
    32 + 24 * dim
}

/// It counts bytes.
pub const fn stride(dim: i64) -> i64 {
    40 + 24 * dim
}

pub const KNOWN_VERSIONS: [i64; 2] = [20180515, 20240719];
/// Integers, reals, complex numbers and logicals. Characters may be padded, and derived types finalized.
pub const NUMERIC_TYPE_CODES: RangeInclusive<i64> = 1..=39;

pub struct Dimension {
    pub extent: Value,
    pub stride: Value,
}

const FIRST_STRIDE: i128 = (stride(0) - DATA) as i128;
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
