//! Rewrites the loads and stores of one row, in units that run one after another.

use super::rows::{Row, certain_steps};
use crate::loops::{Columns, Names, Reg, Step, Value};
use std::collections::{BTreeMap, BTreeSet};

struct Mover<'a> {
    names: &'a mut Names,
    row: &'a Row,
    /// The first positions of the blocks to load, and of those to store.
    loaded: Vec<i64>,
    stored: Vec<i64>,
    /// By position: how many stores are still to come.
    stores_left: BTreeMap<i64, usize>,
    /// By position: a register that has its present value, and that no other step defines.
    values: BTreeMap<i64, Reg>,
}

pub fn move_in_blocks(names: &mut Names, row: &Row, body: &mut [Step]) {
    let (mut from_memory, mut stores_left) = (BTreeSet::new(), BTreeMap::new());
    for step in certain_steps(body) {
        match row.position(step) {
            Some(position) if matches!(step, Step::Store(_)) => *stores_left.entry(position).or_default() += 1,
            Some(position) if !stores_left.contains_key(&position) => _ = from_memory.insert(position),
            _ => {}
        }
    }
    let (loaded, stored) = (whole_blocks(row, from_memory), whole_blocks(row, stores_left.keys().copied().collect()));
    let mut mover = Mover { names, row, loaded, stored, stores_left, values: BTreeMap::new() };
    for step in body {
        if let Step::Unit(unit) = step {
            for own in std::mem::take(&mut unit.body) {
                mover.step(own, &mut unit.body);
            }
        }
    }
}

/// The first positions of blocks that lie within `positions`. They are cut from the end that the loop moves
/// to. A load of the next turn then falls within one store of this one, which the core can forward.
fn whole_blocks(row: &Row, mut positions: BTreeSet<i64>) -> Vec<i64> {
    let mut firsts = Vec::new();
    while let Some(end) = if row.step > 0 { positions.pop_last() } else { positions.pop_first() } {
        let first = if row.step > 0 { end + 1 - row.width } else { end };
        let block = first..first + row.width;
        if block.clone().all(|position| position == end || positions.contains(&position)) {
            positions.retain(|position| !block.contains(position));
            firsts.push(first);
        }
    }
    firsts
}

impl Mover<'_> {
    fn step(&mut self, step: Step, out: &mut Vec<Step>) {
        match (self.row.position(&step), step) {
            (Some(position), Step::Store(store)) => {
                self.keep(position, store.value, out);
                self.store(position, Step::Store(store), out);
            }
            (Some(position), Step::Define(mut load)) => {
                self.load_block(position, out);
                let (result, known) = (load.result, self.values.get(&position).copied());
                load.value = known.map_or(load.value, Value::Same);
                out.push(Step::Define(load));
                if known.is_none() {
                    self.keep(position, result, out);
                }
            }
            (_, other) => out.push(other),
        }
    }

    fn keep(&mut self, position: i64, value: Reg, out: &mut Vec<Step>) {
        self.values.insert(position, self.names.define(out, self.row.ty, Value::Same(value)));
    }

    /// The positions of that one of the blocks that holds a position.
    fn block_around(&self, firsts: &[i64], position: i64) -> Option<std::ops::Range<i64>> {
        firsts.iter().map(|&first| first..first + self.row.width).find(|block| block.contains(&position))
    }

    /// At the first load from a block, which comes before any store to it.
    fn load_block(&mut self, position: i64, out: &mut Vec<Step>) {
        if let Some(block) = self.block_around(&self.loaded, position)
            && !self.values.contains_key(&position)
        {
            let (first, regs) = (self.row.at(block.start), Vec::from_iter(block.clone().map(|_| self.names.new_reg())));
            self.values.extend(block.zip(regs.iter().copied()));
            out.push(Step::Columns(Columns { regs, ty: self.row.ty, first }));
        }
    }

    /// Only the last store to a cell is made, and that of a block waits for the block's last.
    fn store(&mut self, position: i64, scatter: Step, out: &mut Vec<Step>) {
        *self.stores_left.get_mut(&position).expect("the store has been counted") -= 1;
        match self.block_around(&self.stored, position) {
            None if self.stores_left[&position] == 0 => out.push(scatter),
            Some(block) if block.clone().all(|own| self.stores_left[&own] == 0) => {
                let (first, regs) = (self.row.at(block.start), block.map(|own| self.values[&own]).collect());
                out.push(Step::StoreColumns(Columns { regs, ty: self.row.ty, first }));
            }
            _ => {}
        }
    }
}
