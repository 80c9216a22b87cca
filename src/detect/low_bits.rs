//! Extensions whose new bits nothing reads.
//!
//! LLVM widens the counter of `for (q = -r; q <= r; q++)`, and if each use cuts it back, extends its start
//! with zeros. To read that as a number would ask for `-r >= 0`.

use super::invariants::Symbols;
use super::symbolic::Symbolic;
use crate::llvm::{Opcode, Value};

/// How many values may be computed from an extension before all are cut back.
const MOST_VALUES: usize = 16;

impl Symbols<'_> {
    /// A description of such an extension that is right in the bits that count.
    pub(super) fn unread_extension(&mut self, extension: Value, bits: u32) -> Option<Symbolic> {
        let narrow = self.symbolic(extension.operand(0)).filter(|narrow| !narrow.unsigned && narrow.bits > 1)?;
        let is_unread = self.takes_all_forms
            && !extension.extends_non_negative()
            && self.only_low_bits_count(extension, narrow.bits);
        is_unread.then_some(Symbolic { bits, signed: false, ..narrow })
    }

    fn only_low_bits_count(&self, value: Value, bits: u32) -> bool {
        use Opcode::*;
        let (mut wide, mut next) = (vec![value], 0);
        while let Some(&own) = wide.get(next) {
            next += 1;
            for user in own.users() {
                // Under such a promise, other high bits could make the result poison.
                if user.has_no_signed_wrap() || user.has_no_unsigned_wrap() || wide.len() > MOST_VALUES {
                    return false;
                }
                match user.opcode() {
                    Some(LLVMTrunc) if self.bits_of(user).is_some_and(|kept| kept <= bits) => {}
                    Some(LLVMAdd | LLVMSub | LLVMMul | LLVMPHI) if wide.contains(&user) => {}
                    Some(LLVMAdd | LLVMSub | LLVMMul | LLVMPHI) => wide.push(user),
                    _ => return false,
                }
            }
        }
        true
    }
}
