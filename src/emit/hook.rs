//! Joins the new code to the function: the last step, which cannot fail.

use super::errno::keeping_errno;
use super::{Emitter, Offsets};
use crate::llvm::{Block, Builder, Function, Opcode, Value, delete_dead_instructions, outline};
use std::collections::HashSet;

/// The property of a loop that we wrote or left as a fallback, so that a second run skips it.
pub const PROCESSED: &str = "llvm.loop.polly_rs.done";
/// The attribute of a function that we made.
pub const OUTLINED: &str = "polly-rs-outlined";

pub struct Ends {
    /// The first block after the test of the sizes.
    start: Block,
    fallback: Block,
    exiting: Block,
    /// The last values of what escapes, and of the exit's PHIs.
    escaping: Vec<Value>,
    exit_phis: Vec<Value>,
}

/// The blocks from `entry` up to, but without, the `borders`.
fn blocks_between(entry: Block, borders: &[Block]) -> Vec<Block> {
    let (mut blocks, mut seen, mut next) =
        (vec![entry], borders.iter().copied().chain([entry]).collect::<HashSet<_>>(), 0);
    while let Some(block) = blocks.get(next).copied() {
        blocks.extend(block.successors().into_iter().filter(|&successor| seen.insert(successor)));
        next += 1;
    }
    blocks
}

fn raise_slots(frame: Block) {
    frame
        .instructions()
        .filter(|slot| slot.is(Opcode::LLVMAlloca))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(Value::move_to_entry);
}

/// The new code does not repeat lifetime markers, so slots that had one in a region live throughout.
pub fn drop_lifetime_markers(slots: impl Iterator<Item = Value>) {
    for slot in slots {
        let markers: Vec<Value> =
            slot.users().filter(|user| user.intrinsic().is_some_and(|name| name == "lifetime")).collect();
        markers.into_iter().for_each(Value::erase);
    }
}

impl Emitter<'_> {
    pub(super) fn initialize_scalars(&mut self) {
        for &(array, value) in &self.links.border.initial {
            let (slot, _) = self.scalar_slot(array, &Offsets::new());
            self.b.store(value, slot, 0, None);
        }
    }

    pub(super) fn finish(&mut self, start: Block, fallback: Block, storage: Option<Value>) -> Ends {
        let (border, exiting) = (&self.links.border, self.block("polly.exiting"));
        storage.into_iter().for_each(|storage| _ = self.b.call("free", self.b.function.void_type(), &[storage], None));
        let mut reload = |&(value, array): &(Value, _)| {
            let (slot, ty) = self.scalar_slot(array, &Offsets::new());
            self.b.load(ty, slot, 0, None).named(&format!("{}.final_reload", value.name()))
        };
        let (escaping, exit_phis) =
            (border.escaping.iter().map(&mut reload).collect(), border.exit_phis.iter().map(&mut reload).collect());
        self.b.jump(exiting);
        Ends { start, fallback, exiting, escaping, exit_phis }
    }

    pub(super) fn hook(&mut self, ends: &Ends, is_outlined: bool) {
        let (border, split, function) = (&self.links.border, self.blocks[0], self.b.function);
        let (entry, mut inside) = (border.blocks[0], border.blocks.iter().copied().collect::<HashSet<_>>());
        self.b.move_to(ends.fallback);
        if self.options.trap_fallback {
            self.b.intrinsic("llvm.trap", function.void_type(), &[]);
        }
        if border.starts_with_loop {
            let before =
                entry.predecessors().into_iter().find(|from| !inside.contains(from)).expect("the loop has an entry");
            before.replace_successor(entry, split);
            entry.phis().for_each(|phi| phi.add_incoming(phi.take_incoming(|from| from == before)[0].0, ends.fallback));
            self.b.jump(entry);
        } else {
            let original = entry.split_after_phis();
            entry.replace_successor(original, split);
            inside.remove(&entry);
            inside.insert(original);
            self.b.jump(original);
        }
        let merge = self.merge(ends, &inside);
        border.latches.iter().for_each(|latch| latch.add_loop_property(PROCESSED, None));
        self.blocks.iter().for_each(|block| block.move_before(merge));
        delete_dead_instructions(&self.blocks);

        let calls_out = self.packs.is_some() || !self.buffers.is_empty() || !self.threads.teams.is_empty();
        if calls_out
            || self.options.prints()
            || self.options.trap_fallback
            || self.scop.arrays.iter().any(|array| matches!(array.kind, crate::model::ArrayKind::Errno { .. }))
        {
            ["memory", "nofree", "nosync", "willreturn", "speculatable"]
                .into_iter()
                .for_each(|promise| function.remove_attribute(promise));
        }
        for team in &self.threads.teams {
            let call = outline(&blocks_between(team.entry, &[team.exit]), true, "polly_subfn")
                .expect("a team's code has one entry");
            raise_slots(team.entry);
            self.adopt(call.called_function());
            let b = Builder::new(function);
            b.move_before(call);
            let size = b.load(function.int_type(32), team.size, 0, None);
            let arguments = [call.called_function().as_value(), call.operand(0), size, size.ty().zero()];
            keeping_errno(&b, || b.call("GOMP_parallel", function.void_type(), &arguments, None));
            call.erase();
        }
        match is_outlined
            .then(|| outline(&blocks_between(ends.start, &[ends.fallback, ends.exiting]), false, "polly"))
            .flatten()
        {
            Some(call) => {
                self.adopt(call.called_function());
                // Registers are then saved around the call, where that costs nothing next to the work.
                let tests = blocks_between(split, &[ends.fallback, call.block().expect("the call is in a block")]);
                let mut branches = tests.iter().map(|block| block.terminator());
                branches.rfind(|branch| branch.condition().is_some()).inspect(|&last| self.b.mark_unlikely(last));
            }
            None => self.allow_wide_vectors(function),
        }
        raise_slots(ends.start);
    }

    /// Leads both versions into one block, where their values meet.
    fn merge(&mut self, ends: &Ends, inside: &HashSet<Block>) -> Block {
        let (b, border) = (&self.b, &self.links.border);
        let exiting: Vec<Block> = border.exits.iter().filter_map(|(branch, _)| branch.block()).collect();
        let (exit, merge) = (exiting[0].successors()[border.exits[0].1], b.new_block("polly.merge_new_and_old"));
        merge.move_before(exit);
        exiting.iter().for_each(|from| from.replace_successor(exit, merge));
        b.move_to(ends.exiting);
        b.jump(merge);
        b.move_to(merge);
        for phi in exit.phis() {
            let old = phi.take_incoming(|from| exiting.contains(&from));
            let find = |wanted: Value, known: &[(Value, _)], new: &[Value]| {
                known.iter().position(|&(value, _)| value == wanted).map(|index| new[index])
            };
            let new = find(phi, &border.exit_phis, &ends.exit_phis)
                .or_else(|| find(old[0].0, &border.escaping, &ends.escaping))
                .unwrap_or(old[0].0);
            phi.add_incoming(
                b.phi(phi.ty(), &format!("{}.merge", old[0].0.name()), &[old, vec![(new, ends.exiting)]].concat()),
                merge,
            );
        }
        b.jump(exit);
        for (&(old, _), &new) in border.escaping.iter().zip(&ends.escaping) {
            old.merge_uses(new, ends.exiting, &|block| !inside.contains(&block));
        }
        merge
    }

    fn adopt(&self, made: Function) {
        made.set_string_attribute(OUTLINED, "");
        made.remove_attribute("alwaysinline");
        made.add_attribute("noinline");
        if self.gathers_pay == Some(false) {
            made.add_attribute("noimplicitfloat");
        }
        self.allow_wide_vectors(made);
    }

    fn allow_wide_vectors(&self, function: Function) {
        let (name, bits) = ("min-legal-vector-width", 8 * self.target.vector_bytes);
        if self.uses_vectors
            && function
                .string_attribute(name)
                .and_then(|width| width.parse::<u64>().ok())
                .is_some_and(|width| width < bits)
        {
            function.set_string_attribute(name, &bits.to_string());
        }
    }
}
