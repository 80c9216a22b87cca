//! Fortran's array descriptors. The stride of the first dimension is nearly always one element,
//! so the model takes it to be, and the run-time check sees that it is.

use crate::llvm::{Function, Opcode, Value};

/// Where `CFI_cdesc_t` keeps the bytes between neighbours in the first dimension.
const FIRST_STRIDE: i64 = 40;

/// The size of an element, if `value` looks like the first stride of a descriptor. A wrong
/// guess only makes the check fail.
pub fn unit_stride(function: Function, value: Value) -> Option<i128> {
    let field = Some(value).filter(|load| load.is(Opcode::LLVMLoad))?.address();
    let offset = field.is_gep().then(|| field.gep_offset(function))??;
    (offset.constant == FIRST_STRIDE && offset.scaled_indices.is_empty()).then_some(())?;
    // Follow it into an address, and take the size of what is there.
    let mut reached = vec![value];
    for next in 0..32 {
        let used = *reached.get(next)?;
        for user in used.users() {
            match user.opcode()? {
                Opcode::LLVMLoad | Opcode::LLVMStore if user.address() == used => {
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
