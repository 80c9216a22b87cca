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
//! Where narrow integers are packed as words ([`dots`]), each word counts as one term.

mod dots;
mod packs;
mod short_sums;
mod tiles;

use super::ast::Kernel;
use super::expand::Expander;
use super::threads::length;
use crate::isl::AstOp;
use crate::loops::{Access, Cell, Expr, Finish, Group, Loop, Memory, Pattern, Place, Step, Team, Type, Unit};
use crate::loops::{CACHE_LINE, Value, Var, Width, substitute};
use crate::model::{NodeId, Product, Ty};
use crate::plan::tuning;

/// The two operands, as indices.
const LEFT: usize = 0;
const RIGHT: usize = 1;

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

struct Writer<'e, 'a> {
    expander: &'e mut Expander<'a>,
    kernel: &'e Kernel,
    product: &'e Product,
    row: Var,
    column: Var,
    /// The rows and columns of a tile.
    height: i64,
    width: i64,
    /// By operand.
    packs: [Vec<Pack>; 2],
    /// By operand: the words of a short sum.
    words: [Vec<Pack>; 2],
    /// What a dot must add to each result of a row, and of a column.
    corrections: [Option<Pack>; 2],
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

fn phase(step: Step) -> Step {
    let Step::For(own) = step else { unreachable!("each phase is one loop") };
    Step::For(Loop { is_phase: true, ..own })
}

fn rounded_up_quotient(dividend: &Expr, divisor: &Expr) -> Expr {
    dividend.clone().add(1, divisor).plus(-1).divided_by(divisor)
}

impl Expander<'_> {
    pub(super) fn product(&mut self, kernel: &Kernel) -> Vec<Step> {
        let (product, stmt) = (&kernel.product, &self.setting.scop.stmts[kernel.run.stmt]);
        let (height, width) = (product.tile_rows, product.lanes * product.tile_vectors);
        let mut end = 0;
        let mut pack = |node: NodeId, ty: Ty, length: u32| {
            let (offset, length) = (end, u64::from(length));
            end += (ty.bytes * length).next_multiple_of(CACHE_LINE);
            Pack { node, ty: Type::scalar(ty), memory: Memory::Work { offset, length, bytes: ty.bytes } }
        };
        let lengths = [product.block_rows.next_multiple_of(height), product.block_columns.next_multiple_of(width)];
        let packed_type = |node: NodeId| product.dot.map_or(stmt.body[node].ty, |dot| Ty::int(dot.kind.word_bytes()));
        let packs = [(&product.left, lengths[LEFT]), (&product.right, lengths[RIGHT])].map(|(nodes, length)| {
            nodes.iter().map(|&node| pack(node, packed_type(node), length * product.block_sums)).collect()
        });
        // A tile reads all words at once. With a line between them, they fall into different sets of the cache.
        let words = lengths.map(|length| {
            let (sum, length) = (product.short_sum.iter(), length * product.block_sums + short_sums::WORDS_IN_A_LINE);
            sum.flat_map(|sum| vec![sum.total; sum.words()]).map(|node| pack(node, short_sums::WORD, length)).collect()
        });
        let result = stmt.body[product.write].ty;
        let corrections = [LEFT, RIGHT].map(|side| {
            let is_needed = product.dot.is_some_and(|dot| dot.is_shifted(stmt, 1 - side));
            is_needed.then(|| pack(product.write, result, lengths[side]))
        });
        let spare = pack(product.write, result, height * width);
        self.work_bytes = self.work_bytes.max(end);
        let [row, column] = [kernel.depth, kernel.depth + 1].map(Var::Numbered);
        let (height, width) = (height.into(), width.into());
        Writer { expander: self, kernel, product, row, column, height, width, packs, words, corrections, spare }.whole()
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
        let plain = Loop::plain(var, self.kernel.depth, range, Expr::int(step), body);
        Step::For(Loop { finish: Finish::Verbatim, ..plain })
    }

    /// The loop that takes a tile through the terms of a block, which is the bulk of the work.
    fn tile_loop(&self, blocks: &Blocks, term: Var, body: Vec<Step>) -> Step {
        Step::For(Loop::plain(term, self.kernel.depth, [Expr::int(0), blocks.terms.plus(-1)], Expr::int(1), body))
    }

    /// A loop over some columns, in vectors.
    fn vector_loop(&self, range: Range, body: Vec<Step>) -> Step {
        let plain = Loop::plain(self.column, self.kernel.depth + 1, range, Expr::int(1), body);
        Step::For(Loop { width: Width { copies: 1, lanes: self.product.lanes }, finish: Finish::Verbatim, ..plain })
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

    /// How many terms one step of a sum covers. A sum is known by its place among the kernel's ranges.
    fn span_of(&self, sum: usize) -> i64 {
        self.product.dot.filter(|_| sum + 1 == self.kernel.ranges.len()).map_or(1, |dot| dot.kind.terms().into())
    }

    fn steps_of(&self, sum: usize) -> Expr {
        rounded_up_quotient(&length(&self.kernel.ranges[sum]), &Expr::int(self.span_of(sum)))
    }

    fn whole(&mut self) -> Vec<Step> {
        let (kernel, mut steps) = (self.kernel, Vec::new());
        let terms = (2..kernel.ranges.len()).fold(Expr::int(1), |all, sum| all.times(&self.steps_of(sum)));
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
                let mut steps = vec![phase(this.pack_left(&blocks))];
                steps.extend(this.correct(&blocks, LEFT));
                steps.extend(this.in_blocks(
                    all_columns,
                    [this.width, product.block_columns.into()],
                    |this, columns| {
                        let blocks = Blocks { columns, ..blocks };
                        let mut steps = vec![phase(this.pack_right(&blocks))];
                        steps.extend(this.correct(&blocks, RIGHT));
                        steps.push(phase(this.tiles(&blocks)));
                        steps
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
            let (is_outermost, steps) = (index == 2, self.steps_of(index));
            let own = if is_outermost { rest.clone() } else { Expr::op(AstOp::Rem, vec![rest.clone(), steps.clone()]) };
            let own = own.scaled(self.span_of(index));
            let is_downward = self.product.downward.contains(&self.product.sums[index - 2]);
            let value = if is_downward { range[1].minus(&own) } else { own.add(1, &range[0]) };
            substitute(&mut body, Var::Numbered(self.kernel.depth + index), &value);
            rest = rest.divided_by(&steps);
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
}
