//! A blocked product: packed operands, and a tile of results in registers.
//!
//! ```text
//! for each block of rows
//!   for each block of sums:      pack the left values, a tile's rows side by side
//!     for each block of columns: pack the right values, a tile's columns side by side
//!       for each tile:           load the results, walk the sums upward, store the results
//! ```
//!
//! A panel of left values stays in the first cache and the right values in the second. A tile
//! that sticks out of the domain, or whose results are not neighbours, works on a copy of them.

use super::control::Finish;
use super::{Emitter, Lanes, Offsets};
use crate::ast::{Expr, Kernel};
use crate::llvm::{Opcode, Predicate, Value};
use crate::model::NodeId;

const CACHE_LINE: i64 = 64;

/// The first and last value of a block.
type Range = [Value; 2];

struct Blocks<'k> {
    kernel: &'k Kernel,
    /// By left value, then by right value: where it is packed.
    packs: Vec<Value>,
    rows: Range,
    columns: Range,
    /// The number of the first term, and how many there are.
    first_sum: Value,
    sums: Value,
}

impl Kernel {
    fn tile_columns(&self) -> i64 {
        i64::from(self.product.lanes * self.product.tile_vectors)
    }
}

impl Emitter<'_> {
    /// The offset of each pack, and the room for all.
    pub(super) fn pack_layout(&self, kernel: &Kernel) -> (Vec<i64>, i64) {
        let (product, mut total) = (&kernel.product, 0);
        let values = product
            .left
            .iter()
            .map(|id| (id, product.block_rows))
            .chain(product.right.iter().map(|id| (id, product.block_columns)));
        let place = |(id, count): (&NodeId, u32)| {
            let start = total;
            total += (self.body(&kernel.run)[id.0].ty.bytes * u64::from(count) * u64::from(product.block_sums))
                .next_multiple_of(CACHE_LINE as u64) as i64;
            start
        };
        (values.map(place).collect(), total)
    }

    fn length(&self, [first, last]: Range) -> Value {
        self.b.add(self.b.sub(last, first), self.b.int(1))
    }

    /// Cuts a range into blocks of about one size: a multiple of `unit`, up to `most`.
    fn blocks(&mut self, range: Range, unit: i64, most: u32, each: impl FnOnce(&mut Self, Range)) {
        let b = &self.b;
        let ceiling = |a, c| b.binary(Opcode::LLVMUDiv, b.add(a, b.sub(c, b.int(1))), c);
        let length = b.max(self.length(range), b.int(1));
        let size = b.mul(ceiling(ceiling(length, ceiling(length, b.int(most.into()))), b.int(unit)), b.int(unit));
        self.count([range[0], range[1], size], Finish::AsItIs, |this, first| {
            let last = this.b.min(this.b.add(first, this.b.sub(size, this.b.int(1))), range[1]);
            each(this, [first, last]);
        });
    }

    pub(super) fn product(&mut self, kernel: &Kernel) {
        self.uses_vectors = true;
        let product = &kernel.product;
        let ranges: Vec<Range> =
            kernel.ranges.iter().map(|range| range.each_ref().map(|bound| self.value(bound))).collect();
        let terms = ranges[2..].iter().fold(self.b.int(1), |all, &range| self.b.mul(all, self.length(range)));
        let run = |this: &mut Self, first, last| {
            let storage = this.packs.expect("there is room for the packs");
            let packs: Vec<Value> = this
                .pack_layout(kernel)
                .0
                .into_iter()
                .map(|offset| this.b.offset(storage, this.b.int(offset)))
                .collect();
            this.blocks([first, last], product.tile_rows.into(), product.block_rows, |this, rows| {
                this.blocks([this.b.int(0), this.b.sub(terms, this.b.int(1))], 1, product.block_sums, |this, sums| {
                    let mut blocks =
                        Blocks { kernel, packs, rows, columns: ranges[1], first_sum: sums[0], sums: this.length(sums) };
                    this.pack_left(&blocks);
                    this.blocks(ranges[1], kernel.tile_columns(), product.block_columns, |this, columns| {
                        blocks.columns = columns;
                        this.pack_right(&blocks);
                        this.tiles(&blocks);
                    });
                });
            });
        };
        if product.threads {
            let work = self.b.mul(self.b.mul(self.length(ranges[0]), self.length(ranges[1])), terms);
            let is_triangular = kernel.row_columns.iter().any(|bound| bound.uses(kernel.depth));
            let work = self.b.binary(Opcode::LLVMAShr, work, self.b.int(3));
            self.share(ranges[0], product.tile_rows.into(), if is_triangular { 3 } else { 1 }, work, run);
        } else {
            run(self, ranges[0][0], ranges[0][1]);
        }
    }

    /// Runs `each` on the number of each term within its block, with the variables of the sums set.
    fn for_terms(&mut self, blocks: &Blocks, each: impl FnOnce(&mut Self, Value)) {
        self.count(
            [self.b.int(0), self.b.sub(blocks.sums, self.b.int(1)), self.b.int(1)],
            Finish::AsItIs,
            |this, term| {
                let mut rest = this.b.add(blocks.first_sum, term);
                for (index, range) in blocks.kernel.ranges.iter().enumerate().skip(2).rev() {
                    let (b, range) = (&this.b, range.each_ref().map(|bound| this.value(bound)));
                    let own = if index == 2 { rest } else { b.binary(Opcode::LLVMURem, rest, this.length(range)) };
                    rest = b.binary(Opcode::LLVMUDiv, rest, this.length(range));
                    this.set_var(blocks.kernel.depth + index, b.add(range[0], own));
                }
                each(this, term);
            },
        );
    }

    /// The address in a pack of the values of one term, for the tile `skipped` rows or columns in.
    fn packed(&self, blocks: &Blocks, pack: usize, skipped: Value, term: Value) -> (NodeId, Value, i64) {
        let (b, product) = (&self.b, &blocks.kernel.product);
        let (id, width) = match product.left.get(pack) {
            Some(&id) => (id, product.tile_rows.into()),
            None => (product.right[pack - product.left.len()], blocks.kernel.tile_columns()),
        };
        let bytes = self.body(&blocks.kernel.run)[id.0].ty.bytes as i64;
        let panel = b.offset(blocks.packs[pack], b.mul(b.mul(skipped, blocks.sums), b.int(bytes)));
        (id, b.offset(panel, b.mul(term, b.int(width * bytes))), bytes)
    }

    /// Rows past the end repeat the last one.
    fn tile_rows(&self, blocks: &Blocks, first: Value) -> Vec<Value> {
        (0..blocks.kernel.product.tile_rows)
            .map(|row| self.b.min(self.b.add(first, self.b.int(row.into())), blocks.rows[1]))
            .collect()
    }

    fn pack_left(&mut self, blocks: &Blocks) {
        let Kernel { product, run, depth, .. } = blocks.kernel;
        self.count(
            [blocks.rows[0], blocks.rows[1], self.b.int(product.tile_rows.into())],
            Finish::AsItIs,
            |this, first| {
                let (rows, skipped) = (this.tile_rows(blocks, first), this.b.sub(first, blocks.rows[0]));
                this.for_terms(blocks, |this, term| {
                    for (index, &row) in rows.iter().enumerate() {
                        this.set_var(*depth, row);
                        let mut values = vec![None; this.body(run).len()];
                        for pack in 0..product.left.len() {
                            let (id, address, bytes) = this.packed(blocks, pack, skipped, term);
                            let value = this.evaluate(run, id, &Offsets::new(), &mut values);
                            this.b.store(value, this.b.offset(address, this.b.int(index as i64 * bytes)), 0, None);
                        }
                    }
                });
            },
        );
    }

    fn pack_right(&mut self, blocks: &Blocks) {
        let Kernel { product, run, depth, .. } = blocks.kernel;
        let (count, width, [first, last]) = (product.lanes, blocks.kernel.tile_columns(), blocks.columns);
        let copy = |this: &mut Self, column: Value, term: Value| {
            this.set_var(depth + 1, column);
            let (b, narrow) = (&this.b, this.b.function.int_type(32));
            let left = b.splat(b.resize(b.sub(last, column), narrow, true), count);
            let vectors = |this: &mut Self, is_full: bool| {
                for start in (0..width).step_by(count as usize) {
                    let mask = (!is_full).then(|| {
                        this.b.compare(
                            Predicate::LLVMIntSLE,
                            this.b.int_vector(narrow, start..start + i64::from(count)),
                            left,
                        )
                    });
                    this.lanes = Some(Lanes { depth: depth + 1, count, step: 1, mask });
                    let (offsets, mut values) =
                        ([vec![0; depth + 1], vec![start]].concat(), vec![None; this.body(run).len()]);
                    for pack in product.left.len()..blocks.packs.len() {
                        let (id, address, bytes) = this.packed(blocks, pack, this.b.sub(column, first), term);
                        let value = this.evaluate(run, id, &offsets, &mut values);
                        this.b.store(
                            this.spread(value),
                            this.b.offset(address, this.b.int(start * bytes)),
                            bytes as u32,
                            None,
                        );
                    }
                    this.lanes = None;
                }
                Vec::new()
            };
            this.either(
                b.at_most(b.add(column, b.int(width - 1)), last),
                |this| vectors(this, true),
                |this| vectors(this, false),
            );
        };
        // Read along the rows of the operand.
        let reads = self.scop.stmts[run.stmt].slice(product.right.iter().copied());
        let runs_across = reads.iter().any(|id| run.functions[id.0].last().is_some_and(|inner| inner.uses(depth + 1)));
        let columns = [first, last, self.b.int(width)];
        if runs_across {
            self.for_terms(blocks, |this, term| {
                _ = this.count(columns, Finish::AsItIs, |this, column| copy(this, column, term))
            });
        } else {
            self.count(columns, Finish::AsItIs, |this, column| {
                this.for_terms(blocks, |this, term| copy(this, column, term))
            });
        }
    }

    fn tiles(&mut self, blocks: &Blocks) {
        let Kernel { product, run, depth, row_columns, .. } = blocks.kernel;
        let result = &self.body(run)[product.write.0];
        let (width, height, bytes) =
            (blocks.kernel.tile_columns(), i64::from(product.tile_rows), result.ty.bytes as i64);
        let spare =
            self.stack_slot(self.ty(result.ty).array((width * height) as u64), "polly.tile").aligned(CACHE_LINE as u32);
        let (b, void) = (&self.b, self.b.function.void_type());
        b.intrinsic(
            "llvm.memset",
            void,
            &[spare, b.function.int_type(8).zero(), b.int(width * height * bytes), b.truth(false)],
        );
        let cell = |this: &mut Self, row, column| {
            this.set_var(*depth, row);
            this.set_var(depth + 1, column);
            this.address(result.access().expect("it is a write").array, &run.functions[product.write.0]).0
        };
        let is_dense = run.functions[product.write.0].last().is_some_and(|inner| inner.slope(depth + 1) == Some(1));
        let columns_of = |this: &mut Self, row| {
            this.set_var(*depth, row);
            let [first, last] = row_columns.each_ref().map(|bound: &Expr| this.value(bound));
            [this.b.max(first, blocks.columns[0]), this.b.min(last, blocks.columns[1])]
        };
        self.count([blocks.rows[0], blocks.rows[1], self.b.int(height)], Finish::AsItIs, |this, top| {
            let rows = this.tile_rows(blocks, top);
            let spans: Vec<Range> = rows.iter().map(|&row| columns_of(this, row)).collect();
            let b = &this.b;
            let any = spans[1..].iter().fold(spans[0], |all, span| [b.min(all[0], span[0]), b.max(all[1], span[1])]);
            let every = spans[1..].iter().fold(spans[0], |all, span| [b.max(all[0], span[0]), b.min(all[1], span[1])]);
            let (bottom, has_all_rows) =
                (rows[rows.len() - 1], b.at_most(b.add(top, b.int(height - 1)), blocks.rows[1]));
            let start = b.sub(any[0], b.binary(Opcode::LLVMURem, b.sub(any[0], blocks.columns[0]), b.int(width)));
            this.count([start, any[1], b.int(width)], Finish::AsItIs, |this, left| {
                let b = &this.b;
                let right = b.add(left, b.int(width - 1));
                let is_full = b.and(has_all_rows, b.and(b.at_most(every[0], left), b.at_most(right, every[1])));
                let is_full = if is_dense { is_full } else { b.truth(false) };
                let exchange = |this: &mut Self, inward: bool| {
                    this.count([top, bottom, this.b.int(1)], Finish::AsItIs, |this, row| {
                        let span = columns_of(this, row);
                        let span = [this.b.max(span[0], left), this.b.min(span[1], right)];
                        let count = if is_dense { this.b.max(this.length(span), this.b.int(1)) } else { this.b.int(1) };
                        this.count([span[0], span[1], count], Finish::AsItIs, |this, column| {
                            let (real, b) = (cell(this, row, column), &this.b);
                            let index = b.add(b.mul(b.sub(row, top), b.int(width)), b.sub(column, left));
                            let copy = b.offset(spare, b.mul(index, b.int(bytes)));
                            let [to, from] = if inward { [copy, real] } else { [real, copy] };
                            b.intrinsic("llvm.memcpy", void, &[to, from, b.mul(count, b.int(bytes)), b.truth(false)]);
                        });
                    });
                };
                let in_place = |this: &mut Self| {
                    (0..height).map(|row| cell(this, this.b.add(top, this.b.int(row)), left)).collect()
                };
                let on_copy = |this: &mut Self| {
                    exchange(this, true);
                    (0..height).map(|row| this.b.offset(spare, this.b.int(row * width * bytes))).collect()
                };
                let results = this.either(is_full, in_place, on_copy);
                this.tile(blocks, &results, [this.b.sub(top, blocks.rows[0]), this.b.sub(left, blocks.columns[0])]);
                this.when(this.b.not(is_full), |this| exchange(this, false));
            });
        });
    }

    /// `results` points to each row of the tile, which is `skipped` rows and columns into the block.
    fn tile(&mut self, blocks: &Blocks, results: &[Value], skipped: [Value; 2]) {
        let Kernel { product, run, depth, .. } = blocks.kernel;
        let (body, count, vectors) = (self.body(run), product.lanes, i64::from(product.tile_vectors));
        let (result, b) = (&body[product.write.0], &self.b);
        let vector_bytes = i64::from(count) * result.ty.bytes as i64;
        let cells: Vec<Value> = results
            .iter()
            .flat_map(|&row| (0..vectors).map(move |vector| b.offset(row, b.int(vector * vector_bytes))))
            .collect();
        let before: Vec<Value> =
            cells.iter().map(|&cell| b.load(self.ty(result.ty).vector(count), cell, 1, None)).collect();
        // The next tile's results arrive while this one is worked on.
        let int = b.function.int_type(32);
        for (&row, line) in results
            .iter()
            .flat_map(|row| (0..vectors * vector_bytes).step_by(CACHE_LINE as usize).map(move |line| (row, line)))
        {
            b.intrinsic(
                "llvm.prefetch",
                b.function.void_type(),
                &[b.offset(row, b.int(vectors * vector_bytes + line)), int.zero(), int.constant(3), int.constant(1)],
            );
        }
        self.lanes = Some(Lanes { depth: depth + 1, count, step: 1, mask: None });
        let after = self.repeat(
            [b.int(0), b.sub(blocks.sums, b.int(1)), b.int(1)],
            Finish::AsItIs,
            &before,
            |this, term, sums| {
                let load = |this: &Self, pack: usize, index: i64| {
                    let is_left = pack < product.left.len();
                    let (id, address, bytes) = this.packed(blocks, pack, skipped[usize::from(!is_left)], term);
                    let (ty, lanes) = if is_left {
                        (this.ty(body[id.0].ty), 1)
                    } else {
                        (this.ty(body[id.0].ty).vector(count), count.into())
                    };
                    (id, this.b.load(ty, this.b.offset(address, this.b.int(index * lanes * bytes)), bytes as u32, None))
                };
                let right: Vec<Vec<_>> = (0..vectors)
                    .map(|vector| {
                        (product.left.len()..blocks.packs.len()).map(|pack| load(this, pack, vector)).collect()
                    })
                    .collect();
                let mut next = Vec::new();
                for (row, sums) in sums.chunks(vectors as usize).enumerate() {
                    let left: Vec<_> = (0..product.left.len()).map(|pack| load(this, pack, row as i64)).collect();
                    for (&sum, right) in sums.iter().zip(&right) {
                        let mut values = vec![None; body.len()];
                        left.iter()
                            .chain(right)
                            .chain(&[(product.read, sum)])
                            .for_each(|&(id, value)| values[id.0] = Some(value));
                        next.push(this.evaluate(run, result.inputs[0], &Offsets::new(), &mut values));
                    }
                }
                next
            },
        );
        self.lanes = None;
        cells.iter().zip(&after[1..]).for_each(|(&cell, &sum)| _ = self.b.store(sum, cell, 1, None));
    }
}
