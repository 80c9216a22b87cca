//! A radix sort of 64-bit keys, for the run-time check. It calls no library, and its time is linear.

use super::Emitter;
use crate::llvm::{Builder, Opcode, Value};
use crate::loops::Finish;

const DIGIT_BITS: i64 = 6;
const DIGITS: i64 = 1 << DIGIT_BITS;
const KEY_BYTES: i64 = 8;

/// An array of at least one key.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub cells: Value,
    pub count: Value,
}

impl Keys {
    fn cell(&self, b: &Builder, index: Value) -> Value {
        b.offset(self.cells, b.mul(index, b.int(KEY_BYTES)))
    }

    pub fn get(&self, b: &Builder, index: Value) -> Value {
        b.load(b.function.int_type(64), self.cell(b, index), 0, None)
    }

    pub fn set(&self, b: &Builder, index: Value, key: Value) {
        b.store(key, self.cell(b, index), 0, None);
    }

    /// The first index, the last and the step.
    pub fn range(&self, b: &Builder) -> [Value; 3] {
        [b.int(0), b.sub(self.count, b.int(1)), b.int(1)]
    }

    /// The array that starts where this one ends.
    fn followed_by(&self, b: &Builder, count: Value) -> Keys {
        Keys { cells: self.cell(b, self.count), count }
    }

    /// Adds 1 to a cell, and returns what it held.
    fn step(&self, b: &Builder, index: Value) -> Value {
        let old = self.get(b, index);
        self.set(b, index, b.add(old, b.int(1)));
        old
    }
}

/// The room that sorting takes: the keys, a copy, and a counter for each digit.
pub(super) fn cells_for(count: i64) -> i64 {
    2 * count + DIGITS
}

pub(super) fn bytes_for(b: &Builder, count: Value) -> Value {
    b.add(b.mul(count, b.int(2 * KEY_BYTES)), b.int(DIGITS * KEY_BYTES))
}

/// Of a positive number.
pub(super) fn highest_bit(b: &Builder, number: Value) -> Value {
    b.sub(b.int(63), b.intrinsic("llvm.ctlz", number.ty(), &[number, b.truth(false)]))
}

impl Emitter<'_> {
    /// Sorts by the bits from the first to at least the last. The keys stand at the start of the
    /// room of [`cells_for`], and the result lies somewhere in it.
    pub(super) fn sort(&mut self, keys: Keys, [first_bit, last_bit]: [Value; 2]) -> Keys {
        let b = &self.b;
        let spare = keys.followed_by(b, keys.count);
        let counters = spare.followed_by(b, b.int(DIGITS));
        let pass = |e: &mut Emitter, bit, arrays: &[Value]| {
            e.sort_by_digit(Keys { cells: arrays[0], ..keys }, Keys { cells: arrays[1], ..keys }, counters, bit);
            vec![arrays[1], arrays[0]]
        };
        let bits = [first_bit, last_bit, b.int(DIGIT_BITS)];
        let ends = self.repeat(bits, Finish::Final, &[keys.cells, spare.cells], pass);
        Keys { cells: ends[1], ..keys }
    }

    /// Keys with the same digit keep their order.
    fn sort_by_digit(&mut self, from: Keys, to: Keys, counters: Keys, bit: Value) {
        let digit = |b: &Builder, key| b.and(b.int(DIGITS - 1), b.binary(Opcode::LLVMLShr, key, bit));
        self.for_cells(counters, |b, index| counters.set(b, index, b.int(0)));
        self.for_cells(from, |b, index| _ = counters.step(b, digit(b, from.get(b, index))));
        // Each counter becomes the place of the first key with its digit.
        let add_up = |e: &mut Emitter, index, below: &[Value]| {
            let own = counters.get(&e.b, index);
            counters.set(&e.b, index, below[0]);
            vec![e.b.add(below[0], own)]
        };
        self.repeat(counters.range(&self.b), Finish::Final, &[self.b.int(0)], add_up);
        self.for_cells(from, |b, index| {
            let key = from.get(b, index);
            to.set(b, counters.step(b, digit(b, key)), key);
        });
    }

    fn for_cells(&mut self, keys: Keys, body: impl FnOnce(&Builder, Value)) {
        self.repeat(keys.range(&self.b), Finish::Final, &[], |e, index, _| {
            body(&e.b, index);
            Vec::new()
        });
    }
}
