//! Joins the new code to the function. All that could be missing is looked up first, so that the
//! function is changed either fully or not at all.

use super::outline::{Passing, blocks_between, instructions_of, move_out};
use super::phases::Phase;
use super::{promises, team};
use crate::decline::Decline;
use crate::extract::Border;
use crate::llvm::{Block, Builder, Function, Opcode, Value, delete_blocks, delete_dead_instructions};
use crate::options::Options;
use std::collections::{HashMap, HashSet};

/// The property of a loop that we wrote or left as a fallback, so that a second run skips it.
pub const PROCESSED: &str = "llvm.loop.polly_rs.done";

/// Code that has been written apart from the function's CFG. Its blocks are `split` and all that
/// follow it in the function. Whether it calls out is read from them.
pub struct NewCode {
    /// Where the test of the sizes starts.
    pub split: Block,
    /// The first block after that test. A stack slot ends up in the frame of the function that its block does.
    pub start: Block,
    /// Where the code goes when a test fails, and where it goes when it is done. Neither has a terminator.
    pub fallback: Block,
    pub exiting: Block,
    /// The last values of the border's `escaping` and `exit_phis`, in their order.
    pub escaping: Vec<Value>,
    pub exit_phis: Vec<Value>,
    pub teams: Vec<Team>,
    pub phases: Vec<Phase>,
    /// The width of the registers that its vectors are meant for; 0 if it has none.
    pub vector_bits: u64,
    /// LLVM would slow it down by gathering its scalars into vectors.
    pub forbids_implicit_vectors: bool,
}

impl NewCode {
    /// The blocks that can run, but for `fallback` and `exiting`.
    pub(super) fn blocks(&self) -> Vec<Block> {
        blocks_between(self.split, &[self.fallback, self.exiting])
    }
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

/// Makes `code` the other version of the region within `border`, or else discards it.
pub(super) fn sew_in(b: &Builder, border: &Border, code: &NewCode, options: &Options) -> Result<(), Decline> {
    let blocks = code.split.and_following();
    let Some(mut seam) = Seam::find(border).filter(|_| is_complete(code, &blocks, border)) else {
        discard(code.split);
        return Err(Decline::Bug("the new code does not fit the region's border".to_owned()));
    };
    b.move_to(code.fallback);
    if options.trap_fallback {
        b.intrinsic("llvm.trap", b.function.void_type(), &[]);
    }
    let original = fork(b, &mut seam, border, code);
    let merge = merge(b, &seam, border, code, &original);
    mark_processed(b, border);
    for block in &blocks {
        block.move_before(merge);
    }
    delete_dead_instructions(&blocks);
    if instructions_of(&blocks).any(calls_out) {
        promises::withdraw_for_calls(b.function);
    }
    Ok(())
}

/// The edges at which the new code is sewn in.
struct Seam {
    entry: Block,
    /// If the entry is the header of a loop, the blocks outside that lead to it.
    before: Vec<Block>,
    exiting: Vec<Block>,
    exit: Block,
}

impl Seam {
    fn find(border: &Border) -> Option<Seam> {
        let entry = *border.blocks.first()?;
        let mut before = entry.predecessors();
        before.retain(|from| border.starts_with_loop && !border.blocks.contains(from));
        let exiting: Vec<Block> = border.exits.iter().map(|(branch, _)| branch.block()).collect::<Option<_>>()?;
        let exit = *exiting.first()?.successors().get(border.exits[0].1)?;
        (border.starts_with_loop != before.is_empty()).then_some(Seam { entry, before, exiting, exit })
    }
}

fn is_complete(code: &NewCode, blocks: &[Block], border: &Border) -> bool {
    let is_open = |block: Block| block == code.fallback || block == code.exiting;
    blocks.iter().all(|&block| block.has_terminator() != is_open(block))
        && code.escaping.len() == border.escaping.len()
        && code.exit_phis.len() == border.exit_phis.len()
}

/// Leads the region's entry to the new code, and its fallback to the original. Returns the original's blocks.
fn fork(b: &Builder, seam: &mut Seam, border: &Border, code: &NewCode) -> HashSet<Block> {
    let mut original: HashSet<Block> = border.blocks.iter().copied().collect();
    if !border.starts_with_loop {
        let rest = seam.entry.split_after_phis();
        seam.entry.replace_successor(rest, code.split);
        original.remove(&seam.entry);
        original.insert(rest);
        // The entry's branch has moved, and with it any edge to the exit.
        seam.exiting.iter_mut().filter(|from| **from == seam.entry).for_each(|from| *from = rest);
        b.jump(rest);
        return original;
    }
    b.jump(seam.entry);
    for from in &seam.before {
        from.replace_successor(seam.entry, code.split);
    }
    for phi in seam.entry.phis() {
        // One block leads to a loop that is a region, but others that are never reached may too.
        let incoming = phi.take_incoming(|from| seam.before.contains(&from));
        let start = if let [(only, _)] = incoming[..] {
            only
        } else {
            let b = Builder::new(b.function);
            b.move_to_start(code.split);
            b.phi(phi.ty(), "", &incoming)
        };
        phi.add_incoming(start, code.fallback);
    }
    original
}

/// Leads both versions into one block, where their values meet.
fn merge(b: &Builder, seam: &Seam, border: &Border, code: &NewCode, original: &HashSet<Block>) -> Block {
    let merge = b.new_block("polly.merge_new_and_old");
    merge.move_before(seam.exit);
    for from in &seam.exiting {
        from.replace_successor(seam.exit, merge);
    }
    b.move_to(code.exiting);
    b.jump(merge);
    b.move_to(merge);
    let olds = border.escaping.iter().map(|&(old, _)| old);
    let escaping: Vec<(Value, Value)> = olds.zip(code.escaping.iter().copied()).collect();
    for phi in seam.exit.phis() {
        let mut incoming = phi.take_incoming(|from| seam.exiting.contains(&from));
        // The verifier sees to it that a PHI has an entry for each edge.
        let old = incoming[0].0;
        let new = match border.exit_phis.iter().position(|&(own, _)| own == phi) {
            Some(index) => code.exit_phis[index],
            None => escaping.iter().find(|&&(own, _)| own == old).map_or(old, |&(_, new)| new),
        };
        incoming.push((new, code.exiting));
        phi.add_incoming(b.phi(phi.ty(), &format!("{}.merge", old.name()), &incoming), merge);
    }
    b.jump(seam.exit);
    for (old, new) in escaping {
        old.merge_uses(new, code.exiting, &|block| !original.contains(&block));
    }
    merge
}

/// LLVM ignores the pragmas of a loop unless all its latches share one node, so those that did still do.
fn mark_processed(b: &Builder, border: &Border) {
    let mut marked: HashMap<Option<Value>, Value> = HashMap::new();
    for &latch in border.latches.iter().filter(|latch| latch.loop_property(PROCESSED).is_none()) {
        let properties = latch.loop_properties();
        match marked.get(&properties) {
            Some(&twin) if properties.is_some() => latch.share_loop_properties(twin),
            _ => {
                latch.add_loop_property(PROCESSED, None);
                // LLVM vectorizes no outer loop, and would warn that the pragma has come to nothing.
                if border.outer_latches.contains(&latch) && latch.loop_property("llvm.loop.vectorize.enable") == Some(1)
                {
                    latch.add_loop_property("llvm.loop.isvectorized", Some(b.metadata_number(1)));
                }
                marked.insert(properties, latch);
            }
        }
    }
}

fn calls_out(instruction: Value) -> bool {
    let is_plain_intrinsic = instruction.intrinsic().is_some_and(|name| name != "trap");
    instruction.callee().is_some() && instruction.touches_memory() && !is_plain_intrinsic
}

/// Moves each team, and then the whole if that is wanted, into a function of its own. Returns those functions.
pub(super) fn give_functions(b: &Builder, code: &NewCode, wants_own_function: bool) -> Vec<Function> {
    let slots: Vec<Value> = instructions_of(&code.blocks()).filter(|slot| slot.is(Opcode::LLVMAlloca)).collect();
    let mut made: Vec<Function> = code.teams.iter().filter_map(team::start_threads).collect();
    if !made.is_empty() {
        promises::withdraw_for_threads(b.function);
    }
    let blocks = blocks_between(code.start, &[code.fallback, code.exiting]);
    match wants_own_function.then(|| move_out(&blocks, Passing::Arguments, "polly")).flatten() {
        Some(call) => {
            made.push(call.called_function());
            mark_call_unlikely(b, code, call);
        }
        None => allow_vectors(b.function, code.vector_bits),
    }
    slots.into_iter().for_each(Value::move_to_entry);
    for &function in &made {
        allow_vectors(function, code.vector_bits);
        if code.forbids_implicit_vectors {
            function.add_attribute("noimplicitfloat");
        }
    }
    made
}

/// Registers are then saved around the call, where that costs nothing next to the work.
fn mark_call_unlikely(b: &Builder, code: &NewCode, call: Value) {
    let borders: Vec<Block> = call.block().into_iter().chain([code.fallback]).collect();
    let mut branches = blocks_between(code.split, &borders).into_iter().map(Block::terminator);
    if let Some(last_test) = branches.rfind(|branch| branch.condition().is_some()) {
        b.mark_unlikely(last_test);
    }
}

fn allow_vectors(function: Function, bits: u64) {
    let name = "min-legal-vector-width";
    let width = function.string_attribute(name).and_then(|width| width.parse::<u64>().ok());
    if width.is_some_and(|width| width < bits) {
        function.set_string_attribute(name, &bits.to_string());
    }
}

/// The new code does not repeat lifetime markers, so slots that had one in a region live throughout.
pub fn drop_lifetime_markers(slots: impl Iterator<Item = Value>) {
    for slot in slots {
        let markers: Vec<Value> =
            slot.users().filter(|user| user.intrinsic().is_some_and(|name| name == "lifetime")).collect();
        markers.into_iter().for_each(Value::erase);
    }
}
