//! The steps of the run-time check that compare addresses.

use super::Emitter;
use super::check::{Checker, Extent};
use crate::llvm::Value;
use crate::loops::Finish;
use crate::model::{ArrayId, ArrayKind, InvariantId, Packing};

/// Takes whether any byte is touched, and the first and the last.
type VisitBytes<'f, 'a> = dyn FnMut(&mut Checker<'_, 'a>, Value, [Value; 2]) + 'f;

impl<'a> Checker<'_, 'a> {
    fn has_rows(&self, array: ArrayId) -> bool {
        matches!(self.e.scop.arrays[array].kind, ArrayKind::Rows { .. })
    }

    /// The first and last byte of a box, from the start of its array or of one of its rows.
    pub(super) fn offsets(&mut self, array: ArrayId, Extent { any, bounds }: &Extent) -> [Value; 2] {
        let (own, skipped) = (&self.e.scop.arrays[array], self.e.scop.pointer_dimensions(array));
        let [low, high] = self.corners(self.e.b.int(0), &own.strides[skipped..], *any, &bounds[skipped..]);
        [low, self.exact("sadd", *any, high, self.e.b.int(own.element.bytes as i64 - 1))]
    }

    /// Two offsets from a pointer as addresses, which must exist if there is `any` access.
    fn bytes_at(&mut self, base: Value, offsets: [Value; 2], any: Value) -> [Value; 2] {
        let base = self.number(base);
        let [first, last] = offsets.map(|offset| self.exact("sadd", any, base, offset));
        let (b, bits) = (&self.e.b, self.e.b.function.pointer_bits());
        if bits < 64 {
            self.require_if(any, b.and(b.at_most(b.int(0), first), b.at_most(last, b.int((1 << bits) - 1))));
        }
        [first, last]
    }

    /// Runs `each` on the first and last byte of an array's box, or of each of its rows.
    pub(super) fn for_bytes(&mut self, array: ArrayId, each: &mut VisitBytes<'_, 'a>) {
        match (&self.e.scop.arrays[array].kind, self.boxes.get(&array).cloned()) {
            (ArrayKind::Errno { .. }, _) => self.for_errno(each),
            (_, None) => {}
            (&ArrayKind::Memory { base }, Some(extent)) => {
                let bytes = self.span(array, base, &extent);
                each(self, extent.any, bytes);
            }
            (ArrayKind::Packed { base, packing }, Some(extent)) => {
                let bytes = self.span_of_triangle(array, *base, packing, &extent);
                each(self, extent.any, bytes);
            }
            (_, Some(extent)) => self.for_rows(array, &extent, each),
        }
    }

    fn span(&mut self, array: ArrayId, base: InvariantId, extent: &Extent) -> [Value; 2] {
        if let Some(&known) = self.spans.get(&array) {
            return known;
        }
        let (offsets, base) = (self.offsets(array, extent), self.e.invariant(base));
        let bytes = self.bytes_at(base, offsets, extent.any);
        self.spans.insert(array, bytes);
        bytes
    }

    /// Its rows are few, and follow one another.
    fn span_of_triangle(
        &mut self,
        array: ArrayId,
        base: InvariantId,
        packing: &Packing,
        extent: &Extent,
    ) -> [Value; 2] {
        let (pitch, columns) = (self.polynomial(extent.any, &packing.pitch), self.offsets(array, extent));
        self.exact("smul", extent.any, pitch, extent.bounds[0][1]);
        let offsets = [0, 1].map(|end| {
            let start = self.e.packed_row(packing, extent.bounds[0][end]);
            self.exact("sadd", extent.any, start, columns[end])
        });
        let base = self.e.invariant(base);
        self.bytes_at(base, offsets, extent.any)
    }

    fn for_errno(&mut self, each: &mut VisitBytes<'_, 'a>) {
        let Some(cell) = super::library::errno_cell(&self.e.b) else {
            return self.require(self.e.b.truth(false));
        };
        let cell = self.number(cell);
        each(self, self.e.b.truth(true), [cell, self.e.b.add(cell, self.e.b.int(3))]);
    }

    /// The table is read only if all has been well so far.
    fn for_rows(&mut self, array: ArrayId, extent: &Extent, each: &mut VisitBytes<'_, 'a>) {
        let offsets = self.offsets(array, extent);
        let (ok, boxes, [first_row, last_row]) = (self.ok, self.boxes.clone(), extent.bounds[0]);
        let visit = |e: &mut Emitter<'a>, row, carried: &[Value]| {
            let base = e.row_pointer(array, row);
            let mut inner = Checker::within(e, carried[0], boxes);
            let bytes = inner.bytes_at(base, offsets, extent.any);
            each(&mut inner, extent.any, bytes);
            vec![inner.ok]
        };
        let rows = [first_row, last_row, self.e.b.int(1)];
        let visit_all = |e: &mut Emitter<'a>| e.repeat(rows, Finish::Final, &[ok], visit).split_off(1);
        self.ok = self.e.either(self.e.b.and(ok, extent.any), visit_all, |_| vec![ok])[0];
    }

    pub(super) fn require_apart(&mut self, both: Value, first: [Value; 2], second: [Value; 2]) {
        let b = &self.e.b;
        self.require_if(both, b.not(b.and(b.at_most(first[0], second[1]), b.at_most(second[0], first[1]))));
    }

    /// An array is apart from itself if its rows are. Pairs of tables are left for one sweep at the end.
    pub(super) fn apart(&mut self, first: ArrayId, second: ArrayId) {
        if self.has_rows(first) && self.has_rows(second) {
            return self.tables.push((first, second));
        }
        let (plain, other) = if self.has_rows(first) { (second, first) } else { (first, second) };
        self.for_bytes(plain, &mut |this, any, bytes| {
            this.for_bytes(other, &mut |this, other_any, other_bytes| {
                this.require_apart(this.e.b.and(any, other_any), bytes, other_bytes);
            });
        });
    }

    /// Each stride that is used must exceed all that the strides up to its size can add.
    pub(super) fn injective(&mut self, array: ArrayId) {
        let own = &self.e.scop.arrays[array];
        let Some(Extent { any, bounds }) = self.boxes.get(&array).cloned() else { return };
        let mut dims = Vec::new();
        for (stride, [low, high]) in own.strides.iter().zip(bounds).skip(self.e.scop.pointer_dimensions(array)) {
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
        if self.has_rows(array) {
            self.apart(array, array);
        }
    }
}
