//! What rules out all loops of a function.

use super::cfg::Cfg;
use crate::decline::Obstacle;
use crate::llvm::{Function, Opcode, Value};

/// These must see the accesses, operations and branches of the source. LLVM's other sanitizers
/// (`sanitize_realtime`, `sanitize_realtime_blocking`, `sanitize_alloc_token`) only watch calls.
const INSTRUMENTED: [&str; 8] = [
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_numerical_stability",
    "sanitize_thread",
    "sanitize_type",
    "optforfuzzing",
];

pub(super) fn obstacle(function: Function, cfg: &Cfg) -> Option<Obstacle> {
    if function.has_attribute("optnone") {
        return Some(Obstacle::OptNone);
    }
    if INSTRUMENTED.iter().any(|name| function.has_attribute(name)) {
        return Some(Obstacle::Instrumented);
    }
    if function.has_attribute("strictfp") {
        return Some(Obstacle::StrictFloat);
    }
    if function.has_attribute("presplitcoroutine") {
        return Some(Obstacle::ControlFlow);
    }
    if !has_ordinary_stack(function) {
        return Some(Obstacle::Stack);
    }
    if !has_phi_in_header(cfg) && function.entry().instructions().any(is_variable) {
        return Some(Obstacle::NotSsa);
    }
    None
}

/// New code keeps values in stack slots, and takes any pointer for a plain number.
fn has_ordinary_stack(function: Function) -> bool {
    !function.has_attribute("naked")
        && function.stack_address_space() == 0
        && function.index_bits() == function.pointer_bits()
}

/// Unoptimized code has PHIs for `?:` and `&&`, but none for counters.
fn has_phi_in_header(cfg: &Cfg) -> bool {
    cfg.ids().any(|id| cfg.loop_at(id).is_some() && cfg.blocks[id].block.phis().next().is_some())
}

/// A counter in a stack slot is set, tested and stepped.
fn is_variable(slot: Value) -> bool {
    let is_access = |user: &Value| matches!(user.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore));
    slot.is_promotable_slot() && slot.users().filter(is_access).count() > 2
}
