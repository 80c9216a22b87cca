//! The steps of the run-time check that compare addresses.

use super::Emitter;
use super::check::{Checker, Extent};
use super::control::Finish;
use crate::llvm::{Builder, Predicate, Value};
use crate::model::{ArrayId, ArrayKind};

/// Takes whether any byte is touched, the first and the last, and the row's number in its table.
type VisitBytes<'f, 'a> = dyn FnMut(&mut Checker<'_, 'a>, Value, [Value; 2], Option<Value>) + 'f;

impl<'a> Checker<'_, 'a> {
    /// Runs `each` on the first and last byte of an array's box, or of each of its rows.
    pub(super) fn for_bytes(&mut self, array: ArrayId, each: &mut VisitBytes<'_, 'a>) {
        let scop = self.e.scop;
        let Some(Extent { any, bounds }) = self.boxes.get(&array).cloned() else {
            if matches!(scop.arrays[array].kind, ArrayKind::Errno { .. }) {
                let Some(cell) = super::library::errno_cell(&self.e.b) else {
                    return self.require(self.e.b.truth(false));
                };
                let cell = self.number(cell);
                each(self, self.e.b.truth(true), [cell, self.e.b.add(cell, self.e.b.int(3))], None);
            }
            return;
        };
        let (own, skipped) =
            (&scop.arrays[array], usize::from(matches!(scop.arrays[array].kind, ArrayKind::Rows { .. })));
        let [low, high] = self.corners(self.e.b.int(0), &own.strides[skipped..], any, &bounds[skipped..]);
        let high = self.exact("sadd", any, high, self.e.b.int(own.element.bytes as i64 - 1));
        let mut visit = |this: &mut Checker<'_, 'a>, base: Value, row| {
            let base = this.number(base);
            let bytes = [low, high].map(|offset| this.exact("sadd", any, base, offset));
            if this.e.b.function.pointer_bits() < 64 {
                let b = &this.e.b;
                this.require_if(
                    any,
                    b.and(
                        b.at_most(b.int(0), bytes[0]),
                        b.at_most(bytes[1], b.int((1 << b.function.pointer_bits()) - 1)),
                    ),
                );
            }
            each(this, any, bytes, row);
        };
        if let ArrayKind::Memory { base } = own.kind {
            let base = self.e.invariant(base);
            return visit(self, base, None);
        }
        let (ok, boxes, range) = (self.ok, self.boxes.clone(), [bounds[0][0], bounds[0][1], self.e.b.int(1)]);
        let row = |e: &mut Emitter<'a>, row, carried: &[Value]| {
            let base = e.row_pointer(array, row, 0);
            let mut inner = Checker::within(e, carried[0], boxes);
            visit(&mut inner, base, Some(row));
            vec![inner.ok]
        };
        self.ok = self.e.either(
            self.e.b.and(ok, any),
            |e| e.repeat(range, Finish::Free, &[ok], row).split_off(1),
            |_| vec![ok],
        )[0];
    }

    pub(super) fn require_apart(&mut self, both: Value, first: [Value; 2], second: [Value; 2]) {
        let b = &self.e.b;
        self.require_if(both, b.not(b.and(b.at_most(first[0], second[1]), b.at_most(second[0], first[1]))));
    }

    /// The first and last byte of all rows, and whether each row lies above the one before.
    fn scan_rows(&mut self, array: ArrayId) -> ([Value; 2], Value) {
        let starts = [self.e.b.int(i64::MAX), self.e.b.int(i64::MIN), self.e.b.truth(true)];
        let slots = starts.map(|start| self.e.stack_slot(start.ty(), "polly.rows"));
        let load = |b: &Builder| [0, 1, 2].map(|index| b.load(starts[index].ty(), slots[index], 0, None));
        let store = |b: &Builder, values: [Value; 3]| {
            values.into_iter().zip(slots).for_each(|(value, slot)| _ = b.store(value, slot, 0, None))
        };
        store(&self.e.b, starts);
        self.for_bytes(array, &mut |this, _, [first, last], _| {
            let (b, [low, high, ascends]) = (&this.e.b, load(&this.e.b));
            store(b, [b.min(low, first), b.max(high, last), b.and(ascends, b.not(b.at_most(first, high)))]);
        });
        let [low, high, ascends] = load(&self.e.b);
        ([low, high], ascends)
    }

    /// An array is apart from itself if its rows are. One pass shows that of rows that were
    /// allocated in order. All pairs are compared only where the nest has a loop more than that.
    pub(super) fn apart(&mut self, first: ArrayId, second: ArrayId) {
        let has_rows = |array: ArrayId| matches!(self.e.scop.arrays[array].kind, ArrayKind::Rows { .. });
        if !has_rows(first) || !has_rows(second) {
            return self.compare_pairs(first, second);
        }
        let (hull, ascends) = self.scan_rows(first);
        let other = (first != second).then(|| self.scan_rows(second).0);
        let b = &self.e.b;
        let is_plain =
            other.map_or(ascends, |other| b.not(b.and(b.at_most(hull[0], other[1]), b.at_most(other[0], hull[1]))));
        if self.e.scop.depth() < 3 && !self.e.options.force {
            return self.require(is_plain);
        }
        let (ok, boxes) = (self.ok, self.boxes.clone());
        let in_pairs = |e: &mut Emitter<'a>| {
            let mut inner = Checker::within(e, ok, boxes);
            inner.compare_pairs(first, second);
            vec![inner.ok]
        };
        self.ok = self.e.either(is_plain, |_| vec![ok], in_pairs)[0];
    }

    fn compare_pairs(&mut self, first: ArrayId, second: ArrayId) {
        self.for_bytes(first, &mut |this, any, bytes, row| {
            this.for_bytes(second, &mut |this, other_any, other, other_row| {
                let b = &this.e.b;
                let differ = row
                    .zip(other_row)
                    .filter(|_| first == second)
                    .map_or(b.truth(true), |(a, c)| b.compare(Predicate::LLVMIntNE, a, c));
                this.require_apart(b.and(differ, b.and(any, other_any)), bytes, other);
            });
        });
    }

    /// Each stride that is used must exceed all that the strides up to its size can add.
    pub(super) fn injective(&mut self, array: ArrayId) {
        let own = &self.e.scop.arrays[array];
        let Some(Extent { any, bounds }) = self.boxes.get(&array).cloned() else { return };
        let has_rows = matches!(own.kind, ArrayKind::Rows { .. });
        let mut dims = Vec::new();
        for (stride, [low, high]) in own.strides.iter().zip(bounds).skip(has_rows.into()) {
            let stride = self.polynomial(any, stride);
            let (size, span) = (self.exact("smul", any, stride, self.e.b.int(-1)), self.e.b.sub(high, low));
            let size = self.e.b.max(stride, size);
            dims.push((size, span, self.exact("smul", any, size, span)));
        }
        for (index, &(size, span, _)) in dims.iter().enumerate() {
            let mut reach = self.e.b.int(own.element.bytes as i64);
            for (_, &(other_size, _, other_reach)) in dims.iter().enumerate().filter(|&(other, _)| other != index) {
                let b = &self.e.b;
                reach = self.exact("sadd", any, reach, b.select(b.at_most(other_size, size), other_reach, b.int(0)));
            }
            let b = &self.e.b;
            self.require_if(b.and(any, b.at_most(b.int(1), span)), b.at_most(reach, size));
        }
        if has_rows {
            self.apart(array, array);
        }
    }
}
