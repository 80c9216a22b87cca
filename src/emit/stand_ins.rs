//! Spells out, for the model's sake, what [Fortran's assignments](crate::detect::assignments) usually do.
//! These instructions stand before each call while its function is optimized, and are then taken out.

use crate::detect::assignments::{Assignment, StandIn};
use crate::detect::descriptors as layout;
use crate::llvm::{Builder, Function, Predicate, Type, Value};

pub struct StandIns {
    pub list: Vec<StandIn>,
    /// In their order.
    instructions: Vec<Value>,
}

impl StandIns {
    pub fn write(function: Function, assignments: &[Assignment]) -> StandIns {
        let (mut list, mut instructions) = (Vec::new(), Vec::new());
        for assignment in assignments {
            let block = assignment.call.block().expect("a call is in a block");
            let before: Vec<Value> = block.instructions().collect();
            list.push(copy_if_alike(&Builder::new(function), assignment));
            instructions.extend(block.instructions().filter(|own| !before.contains(own)));
        }
        StandIns { list, instructions }
    }
}

impl Drop for StandIns {
    fn drop(&mut self) {
        self.instructions.iter().rev().for_each(|instruction| instruction.erase());
    }
}

fn copy_if_alike(b: &Builder, assignment: &Assignment) -> StandIn {
    let &Assignment { call, target, data, element_bytes, rank, type_code, .. } = assignment;
    b.move_before(call);
    let field = |offset: i64, ty: Type| b.load(ty, b.offset(target, b.int(offset)), 1, None);
    let destination = field(layout::DATA, data.ty());
    let mut equal: Vec<[Value; 2]> =
        [(layout::ELEMENT_BYTES, element_bytes), (layout::RANK, rank), (layout::TYPE_CODE, type_code)]
            .map(|(offset, value)| [field(offset, value.ty()), value])
            .into();
    let mut bytes = element_bytes;
    for (dim, source) in (0..).zip(&assignment.dimensions) {
        let [extent, stride] = [layout::extent(dim), layout::stride(dim)].map(|offset| field(offset, bytes.ty()));
        equal.extend([[extent, source.extent], [stride, bytes], [source.stride, bytes]]);
        bytes = b.mul(bytes, extent);
    }
    let mut condition = b.compare(Predicate::LLVMIntNE, destination, data.ty().zero());
    for [left, right] in equal {
        condition = b.and(condition, b.compare(Predicate::LLVMIntEQ, left, right));
    }
    let length = b.select(condition, bytes, b.int(0));
    b.intrinsic("llvm.memmove", b.function.void_type(), &[destination, data, length, b.truth(false)]);
    StandIn { call, target, condition, length }
}
