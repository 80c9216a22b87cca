//! Copies the operands of a block into packs.

use super::{Blocks, LEFT, RIGHT, Writer, unit};
use crate::loops::{Access, Expr, Group, Place, Step, Value, Var, Width, substitute};
use crate::lower::transpose::is_along_rows;
use crate::lower::vectorize::spacing;
use crate::model::NodeId;

impl Writer<'_, '_> {
    /// Packs one term of an operand at `index`. Its values are those of `row`.
    fn fill_packs(&mut self, side: usize, index: &Expr, row: &Expr) -> Step {
        if let Some(dot) = self.product.dot {
            return self.fill_word(dot, side, index, row);
        }
        let mut instance = self.expander.start_instance(&self.kernel.run);
        let packs = self.packs[side].iter();
        let stores =
            packs.map(|pack| Step::store(pack.at(index.clone()), pack.ty, instance.evaluate(pack.node))).collect();
        let mut values = instance.steps;
        let (words, word_stores) = self.fill_words(side, index);
        values.extend(words);
        substitute(&mut values, self.row, row);
        unit([values, stores, word_stores].concat())
    }

    /// Rows past the end repeat the last one.
    pub(super) fn pack_left(&mut self, blocks: &Blocks) -> Step {
        let (top, term) = (self.new_var(), self.new_var());
        let row = Expr::from(self.row).least(&blocks.rows[1]);
        let copy = self.fill_packs(LEFT, &self.left_index(blocks, &top.into(), term), &row);
        let mut rows = self.all_rows(&top.into(), vec![copy]);
        if self.can_transpose_left() {
            rows.width = Width { copies: 1, lanes: self.product.tile_rows };
        }
        let rows = match self.product.short_sum {
            Some(_) => self.plain_loop(self.row, rows.range(), 1, rows.body),
            None => Step::Group(rows),
        };
        let terms = self.for_terms(blocks, term, vec![rows]);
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
        has_one_upward_sum
            && self.product.dot.is_none()
            && self.product.tile_rows.is_power_of_two()
            && reads.all(walks_a_row)
    }

    /// Columns past the end are zero.
    pub(super) fn pack_right(&mut self, blocks: &Blocks) -> Step {
        let (panel, term) = (self.new_var(), self.new_var());
        let (left, packs) = (Expr::from(panel), [&self.packs[RIGHT][..], &self.words[RIGHT]].concat());
        let index = self.right_index(blocks, &left, term);
        let copy = self.fill_packs(RIGHT, &index, &self.row.into());
        let prefetch = self.prefetch_next_panel(copy.bodies()[0]);
        let zeros = packs.iter().map(|&pack| self.zero(pack, &index.minus(&self.column.into()))).collect();
        if self.product.short_sum.is_some() {
            // So many values are packed at once that a column is enough for an iteration.
            let columns = [left.clone(), left.plus(self.width - 1).least(&blocks.columns[1])];
            let both =
                vec![Step::Group(self.all_columns(&left, zeros)), self.plain_loop(self.column, columns, 1, vec![copy])];
            let terms = self.for_terms(blocks, term, both);
            return self.plain_loop(panel, blocks.columns.clone(), self.width, vec![terms]);
        }
        let condition = left.plus(self.width - 1).at_most(&blocks.columns[1]);
        let whole = self.all_columns(&left, vec![copy.clone(), prefetch]);
        // A word is quicker to move alone than to gather.
        let is_scalar = self.product.dot.is_some() && !self.reads_right_across_columns();
        let last_columns = [left.clone(), blocks.columns[1].clone()];
        let rest = match is_scalar {
            true => self.plain_loop(self.column, last_columns, 1, vec![copy]),
            false => self.vector_loop(last_columns, vec![copy]),
        };
        // No tile reads the vectors after that of the last column.
        let lanes = i64::from(self.product.lanes);
        let last_vector = left.clone().add(lanes, &blocks.columns[1].minus(&left).divided_by(&Expr::int(lanes)));
        let zeros =
            Group { width: Width { copies: 1, lanes: self.product.lanes }, ..self.all_columns(&last_vector, zeros) };
        let partial = vec![Step::Group(zeros), rest];
        if self.reads_right_across_columns() {
            let one_panel = Step::If { condition, then: vec![Step::Group(whole)], otherwise: partial };
            let panels = self.plain_loop(panel, blocks.columns.clone(), self.width, vec![one_panel]);
            return self.for_terms(blocks, term, vec![panels]);
        }
        // One vector of columns at a time, so that few rows of the source are read at once.
        let (vector, lanes) = (self.new_var(), self.product.lanes);
        let width = if is_scalar { Width { copies: lanes, lanes: 1 } } else { Width { copies: 1, lanes } };
        let one_vector = Group { first: vector.into(), width, ..whole };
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
}
