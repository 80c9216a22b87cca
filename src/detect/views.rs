//! Views whose strides are all run-time values, as in `ndarray`, `std::mdspan` and Eigen's `Stride`.
//! The stride that is stored last is nearly always one element.

use super::guesses::Guess;
use super::invariants::Symbols;
use super::pointers::field_distance;
use super::symbolic::{Atom, Base, Symbolic, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::ParamValue;

/// How many fields the strides of one view may lie apart.
const MOST_DIMENSIONS: i128 = 4;

impl Symbols<'_> {
    pub(super) fn guesses_about_strides(&mut self) -> Vec<Guess> {
        // Fortran stores the stride of neighbours first.
        if !self.takes_all_forms || self.has_descriptors || self.host.function.was_compiled_by("flang") {
            return Vec::new();
        }
        let instructions = self.live_blocks().into_iter().flat_map(|block| self.instructions(block));
        let is_access = |at: &Value| matches!(at.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore));
        let mut addresses: Vec<(Value, Symbolic)> = Vec::new();
        for access in instructions.filter(is_access).collect::<Vec<_>>() {
            addresses.extend(self.symbolic(access.address()).map(|address| (access, address)));
        }
        // Cells at constant distances, such as the channels of a pixel, lie within the least stride.
        let has_fields = |own: &Symbolic| {
            addresses.iter().any(|(_, other)| other.base == own.base && other.sum.coefficient(&[]) != 0)
        };
        // A nest three deep packs what it only reads, with any strides, so a transposed operand gains too.
        let is_deep = self.shape.nests(self.cfg).any(|nest| self.cfg.height(nest) >= 3);
        let matters = |access: Value| !is_deep || access.is(Opcode::LLVMStore);
        let plain = addresses.iter().filter(|(access, address)| matters(*access) && !has_fields(address));
        plain.filter_map(|(access, address)| self.unit_stride_of(*access, address)).collect()
    }

    fn unit_stride_of(&self, access: Value, address: &Symbolic) -> Option<Guess> {
        if !matches!(address.base, Some(Base::Invariant(_))) || !is_multilinear(&address.sum) {
            return None;
        }
        // Each stride, with the bytes that one of it stands for.
        let mut strides: Vec<(Value, i128)> = Vec::new();
        for (_, step) in steps(&address.sum) {
            let (monomial, bytes) = step.leading();
            let (&[Atom::Param(id)], 1) = (&monomial[..], step.term_count()) else { return None };
            let ParamValue::Signed(stride) = self.params[id.0] else { return None };
            strides.push((self.origin(stride), bytes));
        }
        let is_last = |&&(own, _): &&(Value, i128)| {
            strides.iter().all(|&(other, _)| other == own || self.is_stored_before(other, own))
        };
        let &(last, bytes) = strides.iter().find(is_last)?;
        let element = i128::from(access.accessed_type().bytes(self.host.function));
        let has_another = strides.iter().any(|&(other, _)| other != last);
        (has_another && (bytes == element || bytes == 1)).then_some(Guess::UnitStride(last, element / bytes))
    }

    /// Whether two values are neighbouring fields of a structure, in this order.
    fn is_stored_before(&self, first: Value, second: Value) -> bool {
        let function = self.host.function;
        let size = i128::from(first.ty().bytes(function));
        field_distance(function, first, second).is_some_and(|bytes| (1..=MOST_DIMENSIONS * size).contains(&bytes))
    }
}
