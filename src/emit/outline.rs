//! Moves joined code into functions of its own. The code is right where it stands, so what is not
//! known to be safe to move stays there.

use crate::llvm::{Block, Function, TypeKind, Value, outline};
use crate::target::function::{belongs_to_the_code, may_gain_calls};
use std::collections::HashSet;

/// The attribute of a function that we made.
pub const OUTLINED: &str = "polly-rs-outlined";

/// Besides those that work lane by lane, the families of intrinsics that mean the same in any
/// frame. `returnaddress`, `frameaddress`, `sponentry`, `stacksave` and `localrecover` do not.
#[rustfmt::skip]
const MOVABLE_INTRINSICS: &[&str] = &[
    "masked.", "vector.", "experimental.vector.", "stepvector", "vscale", "get.active.lane.mask", "matrix.",
    "memset", "memcpy", "memmove", "prefetch", "ptrmask", "threadlocal.address",
    "sadd.", "uadd.", "ssub.", "usub.", "smul.", "umul.", "scmp", "ucmp", "arithmetic.fence", "convert.", "is.fpclass",
    "frexp", "ldexp", "modf", "sincos", "exp10", "lround", "llround", "lrint", "llrint", "fptrunc.round",
    "assume", "expect", "trap", "dbg.", "lifetime.", "experimental.noalias.scope.decl",
];

/// How a new function gets the values that it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Arguments,
    /// In a structure, whose address is the only argument.
    Memory,
}

/// The blocks from `entry` up to, but without, the `borders`.
pub fn blocks_between(entry: Block, borders: &[Block]) -> Vec<Block> {
    let mut blocks = vec![entry];
    let mut seen: HashSet<Block> = borders.iter().copied().chain([entry]).collect();
    let mut next = 0;
    while let Some(block) = blocks.get(next).copied() {
        blocks.extend(block.successors().into_iter().filter(|&successor| seen.insert(successor)));
        next += 1;
    }
    blocks
}

pub fn instructions_of(blocks: &[Block]) -> impl Iterator<Item = Value> {
    blocks.iter().flat_map(|block| block.instructions())
}

/// Makes `blocks`, entered through the first, the function `PARENT.suffix`, and returns its call.
pub fn move_out(blocks: &[Block], passing: Passing, suffix: &str) -> Option<Value> {
    let parent = blocks[0].function();
    if !can_have_parts(parent) || !instructions_of(blocks).all(means_the_same_in_any_frame) {
        return None;
    }
    // How a vector is passed depends on each side's registers, and the two sides may differ.
    let in_memory = passing == Passing::Memory || !takes_only_scalars(blocks);
    let call = outline(blocks, in_memory, suffix)?;
    give_attributes(call.called_function(), parent);
    if parent.is_in_comdat() {
        // The linker may drop the comdat for another module's copy, so nothing outside it may come to call the part.
        parent.add_attribute("noinline");
    }
    Some(call)
}

fn can_have_parts(function: Function) -> bool {
    may_gain_calls(function) && !(function.is_in_comdat() && function.has_attribute("alwaysinline"))
}

fn means_the_same_in_any_frame(instruction: Value) -> bool {
    let callee = instruction.callee();
    let Some(name) = callee.as_ref().and_then(|name| name.strip_prefix("llvm.")) else { return true };
    if instruction.is_target_intrinsic() {
        return !instruction.touches_memory() && !instruction.inputs().into_iter().all(Value::is_constant);
    }
    instruction.is_lanewise_intrinsic() || MOVABLE_INTRINSICS.iter().any(|family| name.starts_with(family))
}

fn takes_only_scalars(blocks: &[Block]) -> bool {
    let inside: HashSet<Block> = blocks.iter().copied().collect();
    let is_from_outside =
        |value: &Value| value.is_argument() || value.block().is_some_and(|own| !inside.contains(&own));
    instructions_of(blocks).flat_map(Value::inputs).filter(is_from_outside).all(is_scalar)
}

pub fn is_scalar(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_))
}

fn give_attributes(made: Function, parent: Function) {
    for name in made.attribute_names() {
        made.remove_attribute(&name);
    }
    for name in parent.attribute_names().iter().filter(|name| belongs_to_the_code(name)) {
        made.copy_attribute(parent, name);
    }
    // The name keeps LLVM from merging equal parts of different comdats.
    let owner = parent.is_in_comdat().then(|| parent.string_attribute(OUTLINED).unwrap_or_else(|| parent.name()));
    made.set_string_attribute(OUTLINED, &owner.unwrap_or_default());
    made.add_attribute("noinline");
    made.add_attribute("nounwind");
}
