//! A blocked product as plain loops and groups, which the later passes make into a tile of registers.
//!
//! ```text
//! for each block of rows
//!   for each block of terms:     pack the left values, a tile's rows side by side
//!     for each block of columns: pack the right values, a tile's columns side by side
//!       for each tile:           load the results, walk the terms, store the results
//! ```
//!
//! A panel of left values stays in the first cache and the right values in the second. A tile
//! that sticks out of the domain, or whose results are not neighbours, works on a copy of them.

use super::ast::Kernel;
use super::expand::Expander;
use super::threads::length;
use super::transpose::is_along_rows;
use super::vectorize::spacing;
use crate::isl::AstOp;
use crate::loops::{Access, Cell, End, Expr, Group, Loop, Memory, Pattern, Place, Scope, Slot, Step, Team, Type, Unit};
use crate::loops::{CACHE_LINE, Value, Var, Width, substitute};
use crate::model::{NodeId, Product};
use crate::plan::tuning;

/// The first and last value.
type Range = [Expr; 2];

/// A row of the work room that holds values of one node.
#[derive(Clone, Copy)]
struct Pack {
    node: NodeId,
    ty: Type,
    memory: Memory,
}

/// The blocks that the loops around a step are at.
#[derive(Clone)]
struct Blocks {
    rows: Range,
    columns: Range,
    first_term: Expr,
    terms: Expr,
}

/// One tile of results, by its first row and column.
struct Tile {
    top: Expr,
    left: Expr,
    /// Its last row that is in the block.
    bottom: Expr,
}

struct Writer<'e, 'a> {
    expander: &'e mut Expander<'a>,
    kernel: &'e Kernel,
    product: &'e Product,
    row: Var,
    column: Var,
    /// The rows and columns of a tile.
    height: i64,
    width: i64,
    left: Vec<Pack>,
    right: Vec<Pack>,
    /// The copy of a tile's results.
    spare: Pack,
}

impl Pack {
    fn at(self, index: Expr) -> Access {
        let cell = Cell { memory: self.memory, subscripts: vec![index], pattern: Pattern::Scattered };
        Access { place: Place::Cell(cell), mask: None, alignment: self.ty.element.bytes as u32 }
    }
}

fn unit(body: Vec<Step>) -> Step {
    Step::Unit(Unit { stmt: None, body })
}

fn rounded_up_quotient(dividend: &Expr, divisor: &Expr) -> Expr {
    dividend.clone().add(1, divisor).plus(-1).divided_by(divisor)
}

impl Expander<'_> {
    pub(super) fn product(&mut self, kernel: &Kernel) -> Vec<Step> {
        let (product, stmt) = (&kernel.product, &self.setting.scop.stmts[kernel.run.stmt]);
        let (height, width) = (product.tile_rows, product.lanes * product.tile_vectors);
        let mut end = 0;
        let mut pack = |node: NodeId, length: u32| {
            let (ty, offset, length) = (stmt.body[node].ty, end, u64::from(length));
            end += (ty.bytes * length).next_multiple_of(CACHE_LINE);
            Pack { node, ty: Type::scalar(ty), memory: Memory::Work { offset, length, bytes: ty.bytes } }
        };
        let [rows, columns] =
            [product.block_rows.next_multiple_of(height), product.block_columns.next_multiple_of(width)];
        let left = product.left.iter().map(|&node| pack(node, rows * product.block_sums)).collect();
        let right = product.right.iter().map(|&node| pack(node, columns * product.block_sums)).collect();
        let spare = pack(product.write, height * width);
        self.work_bytes = self.work_bytes.max(end);
        let [row, column] = [kernel.depth, kernel.depth + 1].map(Var::Numbered);
        let (height, width) = (height.into(), width.into());
        Writer { expander: self, kernel, product, row, column, height, width, left, right, spare }.whole()
    }
}

impl Writer<'_, '_> {
    fn new_var(&mut self) -> Var {
        self.expander.names.new_var()
    }

    /// Gives a value a name, so that it is written once.
    fn bind(&mut self, steps: &mut Vec<Step>, value: Expr) -> Expr {
        if value.as_int().is_some() {
            return value;
        }
        let var = self.new_var();
        steps.push(Step::Let(var, value));
        var.into()
    }

    fn plain_loop(&self, var: Var, range: Range, step: i64, body: Vec<Step>) -> Step {
        Step::For(Loop::plain(var, self.kernel.depth, range, Expr::int(step), body))
    }

    /// A loop over some columns, in vectors.
    fn vector_loop(&self, range: Range, body: Vec<Step>) -> Step {
        let plain = Loop::plain(self.column, self.kernel.depth + 1, range, Expr::int(1), body);
        Step::For(Loop { width: Width { copies: 1, lanes: self.product.lanes }, ..plain })
    }

    fn all_rows(&self, top: &Expr, body: Vec<Step>) -> Group {
        let width = Width { copies: self.product.tile_rows, lanes: 1 };
        let depth = self.kernel.depth;
        Group { var: self.row, depth, first: top.clone(), step: 1, width, last: None, body }
    }

    fn all_columns(&self, left: &Expr, body: Vec<Step>) -> Group {
        let width = Width { copies: self.product.tile_vectors, lanes: self.product.lanes };
        let depth = self.kernel.depth + 1;
        Group { var: self.column, depth, first: left.clone(), step: 1, width, last: None, body }
    }

    fn whole(&mut self) -> Vec<Step> {
        let (kernel, mut steps) = (self.kernel, Vec::new());
        let terms = kernel.ranges[2..].iter().fold(Expr::int(1), |all, range| all.times(&length(range)));
        let terms = self.bind(&mut steps, terms);
        if !self.product.threads {
            steps.extend(self.blocks(&kernel.ranges[0], &terms));
            return steps;
        }
        let work = length(&kernel.ranges[0]).times(&length(&kernel.ranges[1])).times(&terms);
        let is_triangular = kernel.row_columns.iter().any(|bound| bound.uses(self.row));
        let chunk = [self.new_var(), self.new_var()];
        steps.push(Step::Team(Team {
            depth: kernel.depth,
            range: kernel.ranges[0].clone(),
            chunk,
            unit: self.height,
            chunks_per_thread: if is_triangular { tuning::TRIANGLE_CHUNKS } else { 1 },
            is_worth_threads: self
                .expander
                .is_worth_threads(&work.divided_by(&Expr::int(tuning::PRODUCT_STEPS_PER_NODE))),
            body: self.blocks(&chunk.map(Expr::from), &terms),
        }));
        steps
    }

    /// Cuts a range into blocks of about one size: a multiple of `unit`, up to `most`.
    fn in_blocks(
        &mut self,
        range: &Range,
        [unit, most]: [i64; 2],
        each: impl FnOnce(&mut Self, Range) -> Vec<Step>,
    ) -> Vec<Step> {
        let (mut steps, mut body) = (Vec::new(), Vec::new());
        let total = self.bind(&mut steps, length(range).greatest(&Expr::int(1)));
        let even = rounded_up_quotient(&total, &rounded_up_quotient(&total, &Expr::int(most)));
        let size = self.bind(&mut steps, rounded_up_quotient(&even, &Expr::int(unit)).scaled(unit));
        let first = self.new_var();
        let last = self.bind(&mut body, Expr::from(first).add(1, &size).plus(-1).least(&range[1]));
        body.extend(each(self, [first.into(), last]));
        steps.push(Step::For(Loop::plain(first, self.kernel.depth, range.clone(), size, body)));
        steps
    }

    fn blocks(&mut self, rows: &Range, terms: &Expr) -> Vec<Step> {
        let (product, all_columns) = (self.product, &self.kernel.ranges[1]);
        let mut steps = vec![self.clear_spare()];
        steps.extend(self.in_blocks(rows, [self.height, product.block_rows.into()], |this, rows| {
            this.in_blocks(&[Expr::int(0), terms.plus(-1)], [1, product.block_sums.into()], |this, [first, last]| {
                let terms = last.minus(&first).plus(1);
                let blocks = Blocks { rows, columns: all_columns.clone(), first_term: first, terms };
                let mut steps = vec![this.pack_left(&blocks)];
                steps.extend(this.in_blocks(
                    all_columns,
                    [this.width, product.block_columns.into()],
                    |this, columns| {
                        let blocks = Blocks { columns, ..blocks };
                        vec![this.pack_right(&blocks), this.tiles(&blocks)]
                    },
                ));
                steps
            })
        }));
        steps
    }

    /// Stores zero in a pack at the column's variable plus `offset`.
    fn zero(&mut self, pack: Pack, offset: &Expr) -> Step {
        let mut body = Vec::new();
        let zero = self.expander.names.define(&mut body, pack.ty, Value::Zero);
        body.push(Step::store(pack.at(Expr::from(self.column).add(1, offset)), pack.ty, zero));
        unit(body)
    }

    /// What lies outside the domain is computed too, and must be a number.
    fn clear_spare(&mut self) -> Step {
        let body = vec![self.zero(self.spare, &Expr::int(0))];
        self.vector_loop([Expr::int(0), Expr::int(self.height * self.width - 1)], body)
    }

    /// A loop over the terms of the block, numbered from 0, which stand for the variables of the sums.
    fn for_terms(&self, blocks: &Blocks, term: Var, mut body: Vec<Step>) -> Step {
        let mut rest = blocks.first_term.clone().add(1, &term.into());
        for (index, range) in self.kernel.ranges.iter().enumerate().skip(2).rev() {
            let is_outermost = index == 2;
            let own = if is_outermost { rest.clone() } else { Expr::op(AstOp::Rem, vec![rest.clone(), length(range)]) };
            let is_downward = self.product.downward.contains(&self.product.sums[index - 2]);
            let value = if is_downward { range[1].minus(&own) } else { own.add(1, &range[0]) };
            substitute(&mut body, Var::Numbered(self.kernel.depth + index), &value);
            rest = rest.divided_by(&length(range));
        }
        self.plain_loop(term, [Expr::int(0), blocks.terms.plus(-1)], 1, body)
    }

    /// Where the value for the row's variable and a term is packed, in the tile that starts at `top`.
    fn left_index(&self, blocks: &Blocks, top: &Expr, term: Var) -> Expr {
        let panel = top.minus(&blocks.rows[0]).times(&blocks.terms);
        panel.add(self.height, &term.into()).add(1, &self.row.into()).minus(top)
    }

    fn right_index(&self, blocks: &Blocks, left: &Expr, term: Var) -> Expr {
        let panel = left.minus(&blocks.columns[0]).times(&blocks.terms);
        panel.add(self.width, &term.into()).add(1, &self.column.into()).minus(left)
    }

    /// The steps that compute the values of some packs, and those that store them.
    fn fill_packs(&mut self, packs: &[Pack], index: &Expr) -> [Vec<Step>; 2] {
        let mut instance = self.expander.start_instance(&self.kernel.run);
        let store = |pack: &Pack| Step::store(pack.at(index.clone()), pack.ty, instance.evaluate(pack.node));
        let stores = packs.iter().map(store).collect();
        [instance.steps, stores]
    }

    /// Rows past the end repeat the last one.
    fn pack_left(&mut self, blocks: &Blocks) -> Step {
        let (top, term) = (self.new_var(), self.new_var());
        let [mut values, stores] = self.fill_packs(&self.left.clone(), &self.left_index(blocks, &top.into(), term));
        substitute(&mut values, self.row, &Expr::from(self.row).least(&blocks.rows[1]));
        let mut rows = self.all_rows(&top.into(), vec![unit([values, stores].concat())]);
        if self.can_transpose_left() {
            rows.width = Width { copies: 1, lanes: self.product.tile_rows };
        }
        let terms = self.for_terms(blocks, term, vec![Step::Group(rows)]);
        self.plain_loop(top, blocks.rows.clone(), self.height, vec![terms])
    }

    /// Whether the rows of a tile make one vector, whose lanes each read along a row of the source.
    fn can_transpose_left(&mut self) -> bool {
        let (scop, run, sum) = (self.expander.setting.scop, &self.kernel.run, Var::Numbered(self.kernel.depth + 2));
        let (stmt, instance) = (&scop.stmts[run.stmt], self.expander.start_instance(run));
        let mut reads = stmt.slice(self.product.left.iter().copied()).into_iter().filter(|&id| stmt.body[id].is_read());
        let walks_a_row = |id: NodeId| match instance.access(id).place {
            Place::Cell(cell) if cell.subscripts.iter().any(|subscript| subscript.uses(self.row)) => {
                is_along_rows(scop, &cell, sum, stmt.body[id].ty)
            }
            _ => true,
        };
        let has_one_upward_sum = self.product.sums.len() == 1 && self.product.downward.is_empty();
        has_one_upward_sum && self.product.tile_rows.is_power_of_two() && reads.all(walks_a_row)
    }

    /// Columns past the end are zero.
    fn pack_right(&mut self, blocks: &Blocks) -> Step {
        let (panel, term) = (self.new_var(), self.new_var());
        let (left, packs) = (Expr::from(panel), self.right.clone());
        let index = self.right_index(blocks, &left, term);
        let [values, stores] = self.fill_packs(&packs, &index);
        let prefetch = self.prefetch_next_panel(&values);
        let copy = unit([values, stores].concat());
        let zeros = packs.iter().map(|&pack| self.zero(pack, &index.minus(&self.column.into()))).collect();
        let condition = left.plus(self.width - 1).at_most(&blocks.columns[1]);
        let whole = self.all_columns(&left, vec![copy.clone(), prefetch]);
        let rest = self.vector_loop([left.clone(), blocks.columns[1].clone()], vec![copy]);
        let partial = vec![Step::Group(self.all_columns(&left, zeros)), rest];
        if self.reads_right_across_columns() {
            let one_panel = Step::If { condition, then: vec![Step::Group(whole)], otherwise: partial };
            let panels = self.plain_loop(panel, blocks.columns.clone(), self.width, vec![one_panel]);
            return self.for_terms(blocks, term, vec![panels]);
        }
        // One vector of columns at a time, so that few rows of the source are read at once.
        let (vector, lanes) = (self.new_var(), self.product.lanes);
        let one_vector = Group { first: vector.into(), width: Width { copies: 1, lanes }, ..whole };
        let terms = self.for_terms(blocks, term, vec![Step::Group(one_vector)]);
        let then = vec![self.plain_loop(vector, [left.clone(), left.plus(self.width - 1)], lanes.into(), vec![terms])];
        let one_panel = Step::If { condition, then, otherwise: vec![self.for_terms(blocks, term, partial)] };
        self.plain_loop(panel, blocks.columns.clone(), self.width, vec![one_panel])
    }

    /// A block of one panel, as on the stack, reads too little of each term for the processor to see a stream.
    fn prefetch_next_panel(&self, values: &[Step]) -> Step {
        let mut steps = Vec::new();
        if i64::from(self.product.block_columns) > self.width {
            return unit(steps);
        }
        for step in values {
            if let Step::Define(define) = step
                && let Value::Load(Access { place: Place::Cell(cell), .. }) = &define.value
                && spacing(self.expander.setting.scop, cell, self.column, define.ty.element) == Some(1)
            {
                steps.push(Step::Prefetch(cell.clone()));
            }
        }
        substitute(&mut steps, self.column, &Expr::from(self.column).plus(self.width));
        unit(steps)
    }

    /// Whether the values of one term lie side by side, so that packing should go term by term.
    fn reads_right_across_columns(&self) -> bool {
        let run = &self.kernel.run;
        let nodes = self.expander.setting.scop.stmts[run.stmt].slice(self.product.right.iter().copied());
        nodes.iter().any(|id| run.functions[id.0].last().is_some_and(|inner| inner.uses(self.column)))
    }

    /// The least or greatest value that a bound of the columns has in the rows from `top` to `bottom`.
    fn over_rows(&self, bound: &Expr, end: End, top: &Expr, bottom: &Expr) -> Expr {
        if bound.slope(self.row).is_some() {
            return bound.bound(end, self.row, &[top.clone(), bottom.clone()]);
        }
        let each = (0..self.height).map(|row| bound.with(self.row, &top.plus(row).least(bottom)));
        Expr::op(if end == End::Least { AstOp::Min } else { AstOp::Max }, each.collect())
    }

    fn tiles(&mut self, blocks: &Blocks) -> Step {
        let (top_var, left_var, mut steps) = (self.new_var(), self.new_var(), Vec::new());
        let (top, left) = (Expr::from(top_var), Expr::from(left_var));
        let bottom = self.bind(&mut steps, top.plus(self.height - 1).least(&blocks.rows[1]));
        let [first, last] = &self.kernel.row_columns;
        // The columns that some row of the tile has, and those that all have.
        let [in_any, in_all] = [[End::Least, End::Greatest], [End::Greatest, End::Least]].map(|[start, end]| {
            let from = self.over_rows(first, start, &top, &bottom).greatest(&blocks.columns[0]);
            let to = self.over_rows(last, end, &top, &bottom).least(&blocks.columns[1]);
            [from, to].map(|bound| self.bind(&mut steps, bound))
        });
        let skipped = in_any[0].minus(&blocks.columns[0]).divided_by(&Expr::int(self.width));
        let start = blocks.columns[0].clone().add(self.width, &skipped);
        let has_all_columns = in_all[0].at_most(&left).and(&left.plus(self.width - 1).at_most(&in_all[1]));
        let is_full = top.plus(self.height - 1).at_most(&blocks.rows[1]).and(&has_all_columns);
        let is_in_place = if self.has_dense_results() { is_full } else { Expr::int(0) };
        let body = self.tile(blocks, &Tile { top, left, bottom }, &is_in_place);
        steps.push(self.plain_loop(left_var, [start, in_any[1].clone()], self.width, body));
        self.plain_loop(top_var, blocks.rows.clone(), self.height, steps)
    }

    fn result(&mut self) -> Access {
        self.expander.start_instance(&self.kernel.run).access(self.product.write)
    }

    fn has_dense_results(&mut self) -> bool {
        let Place::Cell(cell) = self.result().place else { return false };
        spacing(self.expander.setting.scop, &cell, self.column, self.spare.ty.element) == Some(1)
    }

    fn spare_cell(&self, tile: &Tile) -> Access {
        let row = Expr::from(self.row).minus(&tile.top);
        self.spare.at(Expr::from(self.column).minus(&tile.left).add(self.width, &row))
    }

    fn copy(&mut self, from: Access, to: Access) -> Step {
        let mut body = Vec::new();
        let value = self.expander.names.define(&mut body, self.spare.ty, Value::Load(from));
        body.push(Step::store(to, self.spare.ty, value));
        unit(body)
    }

    /// Runs `copy` for those results of a tile that are in the domain.
    fn for_results(&mut self, blocks: &Blocks, tile: &Tile, copy: Step) -> Step {
        let [first, last] = &self.kernel.row_columns;
        let columns =
            [first.greatest(&tile.left), last.least(&blocks.columns[1]).least(&tile.left.plus(self.width - 1))];
        let row = match self.has_dense_results() {
            true => self.vector_loop(columns, vec![copy]),
            false => self.plain_loop(self.column, columns, 1, vec![copy]),
        };
        self.plain_loop(self.row, [tile.top.clone(), tile.bottom.clone()], 1, vec![row])
    }

    fn tile(&mut self, blocks: &Blocks, tile: &Tile, is_in_place: &Expr) -> Vec<Step> {
        let (result, spare) = (self.result(), self.spare_cell(tile));
        let scope = Scope::Iteration(self.kernel.depth + 1);
        let sum = Access::slot(self.expander.names.new_slot(Slot { ty: self.spare.ty, scope, array: None }));
        let choose = |then: Vec<Step>, otherwise: Vec<Step>| match is_in_place.as_int() {
            Some(0) => otherwise,
            _ => vec![Step::If { condition: is_in_place.clone(), then, otherwise }],
        };

        let load = vec![self.copy(result.clone(), sum.clone()), self.prefetch_next_tile(&result)];
        let mut each_result = choose(load, vec![self.copy(spare.clone(), sum.clone())]);
        each_result.push(self.add_terms(blocks, tile, &sum));
        each_result.extend(choose(vec![self.copy(sum.clone(), result.clone())], vec![self.copy(sum, spare.clone())]));

        let (inward, outward) = (self.copy(result.clone(), spare.clone()), self.copy(spare, result));
        let mut steps = choose(Vec::new(), vec![self.for_results(blocks, tile, inward)]);
        let columns = Step::Group(self.all_columns(&tile.left, each_result));
        steps.push(Step::Group(self.all_rows(&tile.top, vec![columns])));
        steps.extend(choose(Vec::new(), vec![self.for_results(blocks, tile, outward)]));
        steps
    }

    /// The next tile's results arrive while this one is worked on.
    fn prefetch_next_tile(&self, result: &Access) -> Step {
        let Place::Cell(cell) = &result.place else { return unit(Vec::new()) };
        let mut steps = vec![Step::Prefetch(cell.clone())];
        substitute(&mut steps, self.column, &Expr::from(self.column).plus(self.width));
        unit(steps)
    }

    /// The loop that takes one result through the terms of the block.
    fn add_terms(&mut self, blocks: &Blocks, tile: &Tile, sum: &Access) -> Step {
        let (term, run) = (self.new_var(), &self.kernel.run);
        let (left, right) = (self.left_index(blocks, &tile.top, term), self.right_index(blocks, &tile.left, term));
        let update = self.expander.setting.scop.stmts[run.stmt].body[self.product.write].inputs[0];
        let mut instance = self.expander.start_instance(run);
        for (packs, index) in [(&self.right, right), (&self.left, left)] {
            for pack in packs {
                instance.define(pack.node, Value::Load(pack.at(index.clone())));
            }
        }
        instance.define(self.product.read, Value::Load(sum.clone()));
        let value = instance.evaluate(update);
        instance.steps.push(Step::store(sum.clone(), self.spare.ty, value));
        let body = vec![Step::Unit(Unit { stmt: Some(run.stmt), body: instance.steps })];
        self.plain_loop(term, [Expr::int(0), blocks.terms.plus(-1)], 1, body)
    }
}
