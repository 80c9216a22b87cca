//! The branches and loops within a statement, in lanes.
//!
//! If all lanes go the same way, the branches stay. If not, each block has a mask of the lanes that
//! wait for it. The blocks run in turn under their masks, and hand their lanes on to their targets.
//! The blocks of a loop are repeated while a lane waits for the first of them.

use super::vectorize::{Mask, Vectorizer};
use crate::loops::{Access, Block, Definition, Exit, Expr, Place, Reg, Scope, Slot, SlotId, Step, Store};
use crate::loops::{Type, Value, visit};
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// The blocks from a target of a backward branch to the last that leads back to it.
type Cycle = RangeInclusive<usize>;

/// A flow whose lanes go different ways.
struct Divergent {
    blocks: Vec<Block>,
    cycles: Vec<Cycle>,
    /// By block, the slot for the mask of the lanes that wait for it.
    waiting: Vec<SlotId>,
    entry: Mask,
}

/// By their first block. Two of them are apart, or one holds the other.
fn cycles(blocks: &[Block]) -> Vec<Cycle> {
    let mut found: Vec<Cycle> = Vec::new();
    for first in (0..blocks.len()).rev() {
        let leads_back = |&from: &usize| blocks[from].exit.targets().iter().any(|target| target.0 == first);
        let Some(latch) = (first..blocks.len()).rfind(leads_back) else { continue };
        let last = found.iter().fold(latch, |last, inner| if inner.contains(&last) { *inner.end() } else { last });
        found.insert(0, first..=last);
    }
    found
}

/// The slot that a step stores to, and the value.
fn stored_slot(step: &Step) -> Option<(SlotId, Reg)> {
    match step {
        Step::Store(Store { access: Access { place: Place::Slot(slot), .. }, value, .. }) => Some((*slot, *value)),
        _ => None,
    }
}

fn loads(block: &Block, slot: SlotId) -> bool {
    definitions(block)
        .any(|own| matches!(own.value, Value::Load(Access { place: Place::Slot(read), .. }) if read == slot))
}

fn stored_slots(blocks: &[Block]) -> Vec<(SlotId, Reg)> {
    let mut stored = Vec::new();
    for block in blocks {
        visit(&block.body, &mut |step| stored.extend(stored_slot(step)));
    }
    stored
}

fn definitions(block: &Block) -> impl Iterator<Item = &Definition> {
    block.body.iter().filter_map(|step| if let Step::Define(definition) = step { Some(definition) } else { None })
}

fn uses(block: &Block, reg: Reg) -> bool {
    block.exit.input() == Some(reg) || crate::loops::any_step(&block.body, &|step| step.inputs().contains(&reg))
}

impl Divergent {
    fn is_in_cycle(&self, block: usize) -> bool {
        self.cycles.iter().any(|cycle| cycle.contains(&block))
    }

    /// Whether each lane that enters the flow runs this block, once.
    fn is_on_every_path(&self, block: usize) -> bool {
        let skips = |earlier: &Block| earlier.exit.targets().iter().any(|target| target.0 > block);
        !self.is_in_cycle(block) && !self.blocks[..block].iter().any(skips)
    }

    /// The blocks that other lanes may be waiting for while this one runs.
    fn awaited_during(&self, block: usize) -> Vec<usize> {
        let mut awaited = Vec::new();
        for (from, source) in self.blocks.iter().enumerate() {
            for to in source.exit.targets().iter().map(|target| target.0) {
                let passes_by = from < block && !(from + 1..=block).contains(&to);
                let leaves = |cycle: &Cycle| cycle.contains(&from) && cycle.contains(&block) && !cycle.contains(&to);
                if passes_by || self.cycles.iter().any(leaves) {
                    awaited.push(to);
                }
            }
        }
        awaited
    }

    /// Whether a lane outside `block` may still load what it has in a local slot.
    fn others_need(&self, block: usize, slot: SlotId) -> bool {
        let (mut pending, mut seen) = (self.awaited_during(block), HashSet::new());
        while let Some(index) = pending.pop() {
            let reached = &self.blocks[index];
            if loads(reached, slot) {
                return true;
            }
            if seen.insert(index) && !reached.body.iter().filter_map(stored_slot).any(|(own, _)| own == slot) {
                pending.extend(reached.exit.targets().iter().map(|target| target.0));
            }
        }
        false
    }
}

impl Vectorizer<'_> {
    pub(super) fn flow(&mut self, blocks: Vec<Block>, mask: Mask, out: &mut Vec<Step>) {
        if self.lanes_stay_together(&blocks) {
            return out.push(Step::Flow(blocks).map_bodies(|body| self.rewritten(body, mask)));
        }
        let mut flow = Divergent { cycles: cycles(&blocks), blocks, waiting: Vec::new(), entry: mask };
        self.keep_values_that_leave_cycles(&mut flow);
        self.start_local_slots(&flow.blocks, out);
        let none = self.define_mask(out, Value::Test(Expr::int(0)));
        for _ in &flow.blocks {
            let slot = self.names.new_slot(Slot { ty: Type::mask(self.lanes), scope: Scope::Local, array: None });
            flow.waiting.push(slot);
            out.push(Step::store(Access::slot(slot), Type::mask(self.lanes), none));
        }
        let entering = self.lanes_of(mask, out);
        self.hand_on(entering, flow.waiting[0], out);
        self.blocks(&flow, 0..=flow.blocks.len() - 1, &flow.cycles, out);
    }

    /// Finds the local slots that vary if no branch does, and returns whether that holds.
    fn lanes_stay_together(&mut self, blocks: &[Block]) -> bool {
        let (mut varying, stored) = (self.varying.clone(), stored_slots(blocks));
        for definition in blocks.iter().flat_map(definitions) {
            varying.regs.remove(&definition.result);
        }
        loop {
            let known = varying.regs.len() + varying.slots.len();
            for definition in blocks.iter().flat_map(definitions) {
                if self.varies(&varying, &definition.value) {
                    varying.regs.insert(definition.result);
                }
            }
            varying.slots.extend(stored.iter().filter(|(_, value)| varying.regs.contains(value)).map(|own| own.0));
            if varying.regs.len() + varying.slots.len() == known {
                break;
            }
        }
        self.varying.slots = varying.slots;
        !blocks.iter().filter_map(|block| block.exit.input()).any(|condition| varying.regs.contains(&condition))
    }

    /// A lane that has left a cycle needs the values of its own last round, so those go through slots.
    fn keep_values_that_leave_cycles(&mut self, flow: &mut Divergent) {
        for home in 0..flow.blocks.len() {
            let Some(cycle) = flow.cycles.iter().rfind(|cycle| cycle.contains(&home)) else { continue };
            for definition in definitions(&flow.blocks[home]).cloned().collect::<Vec<_>>() {
                let (reg, ty) = (definition.result, definition.ty);
                let later = cycle.end() + 1..flow.blocks.len();
                let users: Vec<usize> = later.filter(|&user| uses(&flow.blocks[user], reg)).collect();
                let is_reloaded = |&user: &usize| definitions(&flow.blocks[user]).any(|own| own.result == reg);
                if users.iter().all(is_reloaded) {
                    continue;
                }
                let slot = Access::slot(self.names.new_slot(Slot { ty, scope: Scope::Local, array: None }));
                flow.blocks[home].body.push(Step::store(slot.clone(), ty, reg));
                for user in users {
                    let reload = Definition { value: Value::Load(slot.clone()), ..definition.clone() };
                    flow.blocks[user].body.insert(0, Step::Define(reload));
                }
            }
        }
    }

    /// Masked stores keep the other lanes, which must not seem to come from the iteration before.
    fn start_local_slots(&mut self, blocks: &[Block], out: &mut Vec<Step>) {
        let mut slots: Vec<SlotId> = stored_slots(blocks).into_iter().map(|(slot, _)| slot).collect();
        slots.retain(|&slot| self.names.slots[slot].scope == Scope::Local);
        slots.sort();
        slots.dedup();
        for slot in slots {
            self.varying.slots.insert(slot);
            let wide = self.wide_slot(slot);
            let ty = self.names.slots[wide].ty;
            let undefined = self.names.define(out, ty, Value::Undefined);
            out.push(Step::store(Access::slot(wide), ty, undefined));
        }
    }

    fn lanes_of(&mut self, mask: Mask, out: &mut Vec<Step>) -> Reg {
        mask.reg.unwrap_or_else(|| self.define_mask(out, Value::Test(Expr::int(1))))
    }

    fn hand_on(&mut self, lanes: Reg, waiting: SlotId, out: &mut Vec<Step>) {
        let before = self.define_mask(out, Value::Load(Access::slot(waiting)));
        let all = self.define_mask(out, Value::Either(before, lanes));
        out.push(Step::store(Access::slot(waiting), Type::mask(self.lanes), all));
    }

    /// Runs a range of blocks. `cycles` holds those that are not being repeated already.
    fn blocks(&mut self, flow: &Divergent, range: RangeInclusive<usize>, cycles: &[Cycle], out: &mut Vec<Step>) {
        let mut next = *range.start();
        while next <= *range.end() {
            let Some(index) = cycles.iter().position(|cycle| *cycle.start() == next) else {
                self.block(flow, next, out);
                next += 1;
                continue;
            };
            let mut body = Vec::new();
            self.blocks(flow, cycles[index].clone(), &cycles[index + 1..], &mut body);
            let waiting = self.define_mask(&mut body, Value::Load(Access::slot(flow.waiting[next])));
            let condition = self.any_lane(&mut body, waiting);
            out.push(Step::Repeat { body, condition });
            next = cycles[index].end() + 1;
        }
    }

    fn block(&mut self, flow: &Divergent, index: usize, out: &mut Vec<Step>) {
        let (block, waiting) = (&flow.blocks[index], Access::slot(flow.waiting[index]));
        let mask = match flow.is_on_every_path(index) {
            true => flow.entry,
            false => Mask { reg: Some(self.define_mask(out, Value::Load(waiting.clone()))), has_lane_on: false },
        };
        if flow.is_in_cycle(index) {
            let none = self.define_mask(out, Value::Test(Expr::int(0)));
            out.push(Step::store(waiting, Type::mask(self.lanes), none));
        }
        for step in block.body.iter().cloned() {
            // Without a mask, the next round of a loop need not wait for the test of this one.
            let is_local = |slot: SlotId| self.names.slots[slot].scope == Scope::Local;
            let may_overwrite =
                stored_slot(&step).is_some_and(|(slot, _)| is_local(slot) && !flow.others_need(index, slot));
            self.step(step, if may_overwrite { Mask::ALL } else { mask }, out);
        }
        let lanes = self.lanes_of(mask, out);
        match block.exit {
            Exit::Leave => {}
            Exit::Jump(target) => self.hand_on(lanes, flow.waiting[target.0], out),
            Exit::Branch(holds, targets) => {
                let fails = self.define_mask(out, Value::Not(holds));
                for (condition, target) in [holds, fails].into_iter().zip(targets) {
                    let taken = self.define_mask(out, Value::Both(lanes, condition));
                    self.hand_on(taken, flow.waiting[target.0], out);
                }
            }
            Exit::Switch(..) => unreachable!("a switch cannot run in lanes"),
        }
    }
}
