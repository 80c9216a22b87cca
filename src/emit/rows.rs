//! The step of the run-time check that shows the rows of tables to be apart, in linear time.
//!
//! A sweep visits the rows of all tables, and asks each to start above the end of every row so far
//! that it must not meet. That is sound in any order, and passes in the order of the addresses if
//! no rows overlap. Tables that each run up or down are merged into that order. Others are sorted.

use super::check::Checker;
use super::sort::{self, Keys};
use super::{Emitter, library};
use crate::llvm::{Builder, Opcode, Predicate, Value};
use crate::loops::{Finish, Home};
use crate::model::ArrayId;

/// The most rows that are sorted on the stack, where there is no heap.
const ROWS_ON_STACK: i64 = 128;
/// A nest two deep does so little for each row that sorting pays only for rows of this many bytes.
const ROW_WORTH_SORTING: i64 = 512;
/// A key is the distance of a row from the lowest, followed by this many bits for its table.
const TABLE_BITS: i64 = 6;
const _: () = assert!(crate::limits::ARRAYS <= 1 << TABLE_BITS);

/// The rows of one array that the region touches.
#[derive(Clone, Copy)]
struct Table {
    array: ArrayId,
    first_row: Value,
    count: Value,
    /// The bytes from a row's pointer to the first that is touched, and from that to the last.
    offset: Value,
    span: Value,
}

struct Tables {
    all: Vec<Table>,
    /// Places in `all` whose rows must not meet. Each pair is there in both orders.
    rivals: Vec<(usize, usize)>,
    /// The number of all rows, and their first and last byte.
    count: Value,
    hull: [Value; 2],
}

/// The state of a sweep.
struct Sweep {
    ok: Value,
    /// By table: the last byte of its rows so far.
    reach: Vec<Value>,
}

impl Sweep {
    fn start(b: &Builder, tables: &Tables) -> Sweep {
        Sweep { ok: b.truth(true), reach: vec![b.int(i64::MIN); tables.all.len()] }
    }

    fn from_carried(values: &[Value]) -> Sweep {
        Sweep { ok: values[0], reach: values[1..].to_vec() }
    }

    fn carried(&self) -> Vec<Value> {
        [&[self.ok], &self.reach[..]].concat()
    }

    /// Takes in a row that starts at `first`, of the table for which `belongs` holds.
    fn visit(&mut self, b: &Builder, tables: &Tables, first: Value, belongs: &[Value]) {
        for &(own, rival) in &tables.rivals {
            self.ok = b.and(self.ok, b.not(b.and(belongs[own], b.at_most(first, self.reach[rival]))));
        }
        for (index, table) in tables.all.iter().enumerate() {
            let reach = self.reach[index];
            self.reach[index] = b.select(belongs[index], b.max(reach, b.add(first, table.span)), reach);
        }
    }
}

impl Checker<'_, '_> {
    /// Requires the rows of each pair in `tables` to be apart; those of one array, from each other.
    pub(super) fn rows_apart(&mut self) {
        let pairs = std::mem::take(&mut self.tables);
        let tables = self.measure(&pairs);
        if tables.rivals.is_empty() {
            return;
        }
        let (b, ok) = (&self.e.b, self.ok);
        let has_rows = b.and(ok, b.at_most(b.int(1), tables.count));
        let sweep = |e: &mut Emitter| {
            let is_apart = e.sweep_merged(&tables);
            let may_sort = e.b.and(e.b.not(is_apart), e.can_sort(&tables));
            e.either(may_sort, |e| vec![e.sweep_sorted(&tables)], |_| vec![is_apart])
        };
        self.ok = self.e.either(has_rows, sweep, |_| vec![ok])[0];
    }

    /// Also sees to it that the address of no row overflows, so that the sweeps need not.
    fn measure(&mut self, pairs: &[(ArrayId, ArrayId)]) -> Tables {
        let b = &self.e.b;
        let hull = [b.int(i64::MAX), b.int(i64::MIN)];
        let mut tables = Tables { all: Vec::new(), rivals: Vec::new(), count: b.int(0), hull };
        for &(first, second) in pairs {
            if self.boxes.contains_key(&first) && self.boxes.contains_key(&second) {
                let (first, second) = (self.enter(&mut tables, first), self.enter(&mut tables, second));
                tables.rivals.extend([(first, second), (second, first)]);
            }
        }
        tables.rivals.sort();
        tables.rivals.dedup();
        tables
    }

    /// The place of an array among the tables, to which it is added if need be.
    fn enter(&mut self, tables: &mut Tables, array: ArrayId) -> usize {
        if let Some(known) = tables.all.iter().position(|table| table.array == array) {
            return known;
        }
        let extent = self.boxes[&array].clone();
        let [offset, last] = self.offsets(array, &extent);
        let [low, high] = self.hull_of_rows(array);
        let (b, [first_row, last_row]) = (&self.e.b, extent.bounds[0]);
        let count = b.select(extent.any, b.add(b.sub(last_row, first_row), b.int(1)), b.int(0));
        tables.all.push(Table { array, first_row, count, offset, span: b.sub(last, offset) });
        tables.count = b.add(tables.count, count);
        tables.hull = [b.min(tables.hull[0], low), b.max(tables.hull[1], high)];
        tables.all.len() - 1
    }

    /// The first and last byte of all rows of an array.
    fn hull_of_rows(&mut self, array: ArrayId) -> [Value; 2] {
        let wide = self.e.index_type();
        let [low, high] = ["polly.rows.low", "polly.rows.high"].map(|name| self.e.stack_slot(wide, name));
        let b = &self.e.b;
        b.store(b.int(i64::MAX), low, 0, None);
        b.store(b.int(i64::MIN), high, 0, None);
        self.for_bytes(array, &mut |this, _, [first, last]| {
            let b = &this.e.b;
            b.store(b.min(b.load(wide, low, 0, None), first), low, 0, None);
            b.store(b.max(b.load(wide, high, 0, None), last), high, 0, None);
        });
        [low, high].map(|slot| self.e.b.load(wide, slot, 0, None))
    }
}

impl Emitter<'_> {
    /// The first byte of the row that is `index` rows into the box.
    fn start_of_row(&mut self, table: &Table, index: Value) -> Value {
        let pointer = self.row_pointer(table.array, self.b.add(table.first_row, index));
        self.b.add(self.b.freeze(self.b.resize(pointer, self.index_type(), false)), table.offset)
    }

    /// Whether the last row of a table lies below its first.
    fn descends(&mut self, table: &Table) -> Value {
        let compare = |e: &mut Emitter| {
            let first = e.start_of_row(table, e.b.int(0));
            let last = e.start_of_row(table, e.b.sub(table.count, e.b.int(1)));
            vec![e.b.not(e.b.at_most(first, last))]
        };
        self.either(self.b.at_most(self.b.int(1), table.count), compare, |e| vec![e.b.truth(false)])[0]
    }

    /// Each step takes the lowest of the next rows of all tables. Returns whether all is apart.
    fn sweep_merged(&mut self, tables: &Tables) -> Value {
        let descends: Vec<Value> = tables.all.iter().map(|table| self.descends(table)).collect();
        let start = [vec![self.b.int(0); tables.all.len()], Sweep::start(&self.b, tables).carried()].concat();
        let step = |e: &mut Emitter, _, carried: &[Value]| {
            let (taken, sweep) = carried.split_at(tables.all.len());
            let (first, belongs) = e.lowest_next_row(tables, taken, &descends);
            let mut sweep = Sweep::from_carried(sweep);
            sweep.visit(&e.b, tables, first, &belongs);
            let advance = |(&taken, &belongs)| e.b.add(taken, e.b.resize(belongs, e.index_type(), false));
            taken.iter().zip(&belongs).map(advance).chain(sweep.carried()).collect()
        };
        let range = [self.b.int(1), tables.count, self.b.int(1)];
        let ends = self.repeat(range, Finish::Final, &start, step);
        Sweep::from_carried(&ends[1 + tables.all.len()..]).ok
    }

    /// Its first byte, and by table whether it is that table's. Some table has a row left.
    fn lowest_next_row(&mut self, tables: &Tables, taken: &[Value], descends: &[Value]) -> (Value, Vec<Value>) {
        let (mut lowest, mut chosen) = (self.b.int(i64::MAX), self.b.int(0));
        for (index, table) in tables.all.iter().enumerate() {
            let left = self.b.sub(table.count, taken[index]);
            let offer = |e: &mut Emitter| {
                let row = e.b.select(descends[index], e.b.sub(left, e.b.int(1)), taken[index]);
                let first = e.start_of_row(table, row);
                let (b, is_lowest) = (&e.b, e.b.at_most(first, lowest));
                vec![b.select(is_lowest, first, lowest), b.select(is_lowest, b.int(index as i64), chosen)]
            };
            let best = self.either(self.b.at_most(self.b.int(1), left), offer, |_| vec![lowest, chosen]);
            (lowest, chosen) = (best[0], best[1]);
        }
        (lowest, self.one_of(tables, chosen))
    }

    /// By table: whether it has this number.
    fn one_of(&self, tables: &Tables, number: Value) -> Vec<Value> {
        let is = |index: usize| self.b.compare(Predicate::LLVMIntEQ, number, self.b.int(index as i64));
        (0..tables.all.len()).map(is).collect()
    }

    /// The bytes in the shortest row, less 1.
    fn least_span(&self, tables: &Tables) -> Value {
        let b = &self.b;
        let shorter =
            |least, table: &Table| b.select(b.at_most(b.int(1), table.count), b.min(least, table.span), least);
        tables.all.iter().fold(b.int(i64::MAX), shorter)
    }

    /// Whether the keys fit their bits and their storage, and sorting them costs little beside the nest.
    fn can_sort(&self, tables: &Tables) -> Value {
        let (b, [low, high]) = (&self.b, tables.hull);
        let keys_fit = b.compare(Predicate::LLVMIntULT, b.sub(high, low), b.int(1 << (63 - TABLE_BITS)));
        let most_rows =
            if self.program.home == Home::Heap { i64::MAX >> (69 - b.function.pointer_bits()) } else { ROWS_ON_STACK };
        let possible = b.and(keys_fit, b.at_most(tables.count, b.int(most_rows)));
        if self.scop.depth() >= 3 || self.options.force {
            return possible;
        }
        b.and(possible, b.at_most(b.int(ROW_WORTH_SORTING - 1), self.least_span(tables)))
    }

    /// Returns whether all is apart, which is not known if there is no memory to sort in.
    fn sweep_sorted(&mut self, tables: &Tables) -> Value {
        if self.program.home == Home::Stack {
            let room = self.index_type().array(sort::cells_for(ROWS_ON_STACK) as u64);
            let storage = self.stack_slot(room, "polly.rows.keys");
            return self.sort_and_sweep(tables, storage);
        }
        let b = &self.b;
        let storage = library::allocate(b, sort::bytes_for(b, tables.count));
        let sweep = |e: &mut Emitter| {
            let is_apart = e.sort_and_sweep(tables, storage);
            library::free(&e.b, storage);
            vec![is_apart]
        };
        let is_allocated = b.compare(Predicate::LLVMIntNE, storage, storage.ty().zero());
        self.either(is_allocated, sweep, |e| vec![e.b.truth(false)])[0]
    }

    fn sort_and_sweep(&mut self, tables: &Tables, storage: Value) -> Value {
        let (keys, [low, high]) = (Keys { cells: storage, count: tables.count }, tables.hull);
        self.write_keys(tables, keys);
        // Rows that start less than the shortest apart overlap in either order, so those bits need no sorting.
        let b = &self.b;
        let shortest = b.add(self.least_span(tables), b.int(1));
        let first_bit = b.add(sort::highest_bit(b, shortest), b.int(TABLE_BITS));
        let last_bit = b.add(sort::highest_bit(b, b.add(b.sub(high, low), b.int(1))), b.int(TABLE_BITS));
        let sorted = self.sort(keys, [first_bit, last_bit]);

        let step = |e: &mut Emitter, index, carried: &[Value]| {
            let (b, key) = (&e.b, sorted.get(&e.b, index));
            let first = b.add(b.binary(Opcode::LLVMLShr, key, b.int(TABLE_BITS)), low);
            let belongs = e.one_of(tables, b.and(b.int((1 << TABLE_BITS) - 1), key));
            let mut sweep = Sweep::from_carried(carried);
            sweep.visit(b, tables, first, &belongs);
            sweep.carried()
        };
        let start = Sweep::start(&self.b, tables).carried();
        let ends = self.repeat(sorted.range(&self.b), Finish::Final, &start, step);
        Sweep::from_carried(&ends[1..]).ok
    }

    fn write_keys(&mut self, tables: &Tables, keys: Keys) {
        let mut written = self.b.int(0);
        for (number, table) in tables.all.iter().enumerate() {
            let write = |e: &mut Emitter, index, _: &[Value]| {
                let first = e.start_of_row(table, index);
                let b = &e.b;
                let distance = b.binary(Opcode::LLVMShl, b.sub(first, tables.hull[0]), b.int(TABLE_BITS));
                keys.set(b, b.add(written, index), b.add(distance, b.int(number as i64)));
                Vec::new()
            };
            let range = [self.b.int(0), self.b.sub(table.count, self.b.int(1)), self.b.int(1)];
            let write_all = |e: &mut Emitter| e.repeat(range, Finish::Final, &[], write).split_off(1);
            self.either(self.b.at_most(self.b.int(1), table.count), write_all, |_| Vec::new());
            written = self.b.add(written, table.count);
        }
    }
}
