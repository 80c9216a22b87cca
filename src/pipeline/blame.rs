//! Detection tells only which rule an instruction breaks. A look at that instruction often tells
//! what the user wrote.

use crate::decline::Obstacle;
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::pointers::root;
use crate::llvm::{Opcode, Value};
use crate::options::Options;
use std::collections::HashSet;

pub fn refine(obstacle: Obstacle, culprit: Value, nest: LoopId, cfg: &Cfg, options: &Options) -> Obstacle {
    match obstacle {
        Obstacle::Branch if !options.nonaffine_branches => Obstacle::BranchNotAllowed,
        Obstacle::Branch if !tests_array_data(culprit, nest, cfg) => Obstacle::Condition,
        Obstacle::Instruction if allocates_on_the_stack(culprit) => Obstacle::StackArray,
        // OpenMP's bounds are not the user's to copy. Only a write to an unknown cell can reach them.
        Obstacle::LoadChanges if is_bound_of_a_thread(culprit) => Obstacle::Subscript,
        other => other,
    }
}

/// Whether a value is computed, within the nest, from a load whose address is computed there too.
fn tests_array_data(branch: Value, nest: LoopId, cfg: &Cfg) -> bool {
    let is_inside = |value: &Value| cfg.block_of(*value).is_some_and(|block| cfg.contains(nest, block));
    let (mut pending, mut seen): (Vec<Value>, _) = (branch.condition().into_iter().collect(), HashSet::new());
    while let Some(value) = pending.pop() {
        if !is_inside(&value) || !seen.insert(value) {
            continue;
        }
        if !value.is(Opcode::LLVMLoad) {
            pending.extend(value.inputs());
        } else if is_inside(&value.address()) {
            return true;
        }
    }
    false
}

fn allocates_on_the_stack(instruction: Value) -> bool {
    instruction.is(Opcode::LLVMAlloca)
        || matches!(instruction.intrinsic().as_deref(), Some("stacksave" | "stackrestore"))
}

fn is_bound_of_a_thread(load: Value) -> bool {
    let is_of_openmp = |user: Value| user.callee().is_some_and(|name| name.starts_with("__kmpc_"));
    let slot = load.is(Opcode::LLVMLoad).then(|| root(load.address()));
    slot.is_some_and(|slot| slot.is(Opcode::LLVMAlloca) && slot.users().any(is_of_openmp))
}
