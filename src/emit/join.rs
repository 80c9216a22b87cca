//! Joins the new code to the function: the last step, which cannot fail.

use super::outline;
use crate::extract::Border;
use crate::llvm::{Block, Builder, Value, delete_blocks, delete_dead_instructions};
use crate::options::Options;
use std::collections::HashSet;

/// The property of a loop that we wrote or left as a fallback, so that a second run skips it.
pub const PROCESSED: &str = "llvm.loop.polly_rs.done";

/// Code that has been written apart from the function's CFG. Its blocks are `split` and all that
/// follow it in the function. Whether it calls out is read from them.
pub struct NewCode {
    /// Where the test of the sizes starts.
    pub split: Block,
    /// The first block after that test. Stack slots go here, or in the entry of a team.
    pub start: Block,
    /// Where the code goes when a test fails, and where it goes when it is done. Both are empty.
    pub fallback: Block,
    pub exiting: Block,
    /// The last values of the border's `escaping` and `exit_phis`, in their order.
    pub escaping: Vec<Value>,
    pub exit_phis: Vec<Value>,
    pub teams: Vec<Team>,
    /// The width of the registers that its vectors are meant for; 0 if it has none.
    pub vector_bits: u64,
    /// LLVM would slow it down by gathering its scalars into vectors.
    pub forbids_implicit_vectors: bool,
}

/// Blocks that each thread runs, from `entry` up to `exit`. One thread alone can do all their work.
pub struct Team {
    pub entry: Block,
    pub exit: Block,
    /// The `i32` slot that holds how many threads to start. A plain value would be deleted as unused.
    pub size: Value,
}

/// Deletes new code that was not finished.
pub fn discard(split: Block) {
    delete_blocks(&split.and_following());
}

/// Makes `code` the other version of the region within `border`. If it `wants_own_function`, all
/// but the test of the sizes moves into one, where that is safe.
pub fn join(b: &Builder, border: &Border, code: &NewCode, options: &Options, wants_own_function: bool) {
    let blocks = code.split.and_following();
    b.move_to(code.fallback);
    if options.trap_fallback {
        b.intrinsic("llvm.trap", b.function.void_type(), &[]);
    }
    let inside = fork(b, border, code);
    let merge = merge(b, border, code, &inside);
    for latch in &border.latches {
        latch.add_loop_property(PROCESSED, None);
    }
    for block in &blocks {
        block.move_before(merge);
    }
    delete_dead_instructions(&blocks);
    if blocks.iter().flat_map(|block| block.instructions()).any(calls_out) {
        for promise in ["memory", "nofree", "nosync", "willreturn", "speculatable"] {
            b.function.remove_attribute(promise);
        }
    }
    if !code.teams.is_empty() {
        for promise in ["memory", "nofree", "nosync", "willreturn", "speculatable"] {
            b.function.remove_attribute(promise);
        }
    }
    outline::place(b, code, wants_own_function);
}

fn calls_out(instruction: Value) -> bool {
    let is_plain_intrinsic = instruction.intrinsic().is_some_and(|name| name != "trap");
    instruction.callee().is_some() && instruction.touches_memory() && !is_plain_intrinsic
}

/// Leads the region's entry to the new code, and its fallback to the original. Returns the original's blocks.
fn fork(b: &Builder, border: &Border, code: &NewCode) -> HashSet<Block> {
    let entry = border.blocks[0];
    let mut inside: HashSet<Block> = border.blocks.iter().copied().collect();
    if border.starts_with_loop {
        let before =
            entry.predecessors().into_iter().find(|from| !inside.contains(from)).expect("the loop has an entry");
        before.replace_successor(entry, code.split);
        for phi in entry.phis() {
            phi.add_incoming(phi.take_incoming(|from| from == before)[0].0, code.fallback);
        }
        b.jump(entry);
    } else {
        let original = entry.split_after_phis();
        entry.replace_successor(original, code.split);
        inside.remove(&entry);
        inside.insert(original);
        b.jump(original);
    }
    inside
}

/// Leads both versions into one block, where their values meet.
fn merge(b: &Builder, border: &Border, code: &NewCode, inside: &HashSet<Block>) -> Block {
    let exiting: Vec<Block> = border.exits.iter().filter_map(|(branch, _)| branch.block()).collect();
    let (exit, merge) = (exiting[0].successors()[border.exits[0].1], b.new_block("polly.merge_new_and_old"));
    merge.move_before(exit);
    exiting.iter().for_each(|from| from.replace_successor(exit, merge));
    b.move_to(code.exiting);
    b.jump(merge);
    b.move_to(merge);
    for phi in exit.phis() {
        let old = phi.take_incoming(|from| exiting.contains(&from));
        let find = |wanted: Value, known: &[(Value, _)], new: &[Value]| {
            known.iter().position(|&(value, _)| value == wanted).map(|index| new[index])
        };
        let new = find(phi, &border.exit_phis, &code.exit_phis)
            .or_else(|| find(old[0].0, &border.escaping, &code.escaping))
            .unwrap_or(old[0].0);
        phi.add_incoming(
            b.phi(phi.ty(), &format!("{}.merge", old[0].0.name()), &[old, vec![(new, code.exiting)]].concat()),
            merge,
        );
    }
    b.jump(exit);
    for (&(old, _), &new) in border.escaping.iter().zip(&code.escaping) {
        old.merge_uses(new, code.exiting, &|block| !inside.contains(&block));
    }
    merge
}

/// The new code does not repeat lifetime markers, so slots that had one in a region live throughout.
pub fn drop_lifetime_markers(slots: impl Iterator<Item = Value>) {
    for slot in slots {
        let markers: Vec<Value> =
            slot.users().filter(|user| user.intrinsic().is_some_and(|name| name == "lifetime")).collect();
        markers.into_iter().for_each(Value::erase);
    }
}
