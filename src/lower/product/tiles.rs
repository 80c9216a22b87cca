//! Takes each tile of results through the terms of a block.

use super::{Blocks, LEFT, RIGHT, Range, Writer, short_sums, unit};
use crate::isl::AstOp;
use crate::loops::{Access, End, Expr, Group, Place, Scope, Slot, Step, Unit, Value, Width, substitute};
use crate::lower::Setting;
use crate::lower::vectorize::spacing;

/// One tile of results, by its first row and column.
struct Tile {
    top: Expr,
    left: Expr,
    /// Its last row that is in the block, and its last column.
    bottom: Expr,
    right: Expr,
    vectors: u32,
    /// The first column of its panel of right values.
    panel: Expr,
}

impl Writer<'_, '_> {
    /// The least or greatest value that a bound of the columns has in the rows from `top` to `bottom`.
    fn over_rows(&self, bound: &Expr, end: End, top: &Expr, bottom: &Expr) -> Expr {
        if bound.slope(self.row).is_some() {
            return bound.bound(end, self.row, &[top.clone(), bottom.clone()]);
        }
        let each = (0..self.height).map(|row| bound.with(self.row, &top.plus(row).least(bottom)));
        Expr::op(if end == End::Least { AstOp::Min } else { AstOp::Max }, each.collect())
    }

    /// The bounds of one row's columns. A bound that all rows share holds for the whole block.
    fn row_columns(&self, blocks: &Blocks) -> Range {
        [0, 1].map(|end| {
            let own = &self.kernel.row_columns[end];
            if own.uses(self.row) { own.clone() } else { blocks.columns[end].clone() }
        })
    }

    pub(super) fn tiles(&mut self, blocks: &Blocks) -> Step {
        let (top_var, left_var, mut steps) = (self.new_var(), self.new_var(), Vec::new());
        let (top, left) = (Expr::from(top_var), Expr::from(left_var));
        let bottom = self.bind(&mut steps, top.plus(self.height - 1).least(&blocks.rows[1]));
        let [first, last] = &self.row_columns(blocks);
        // The columns that some row of the tile has, and those that all have.
        let [in_any, in_all] = [[End::Least, End::Greatest], [End::Greatest, End::Least]].map(|[start, end]| {
            let from = self.over_rows(first, start, &top, &bottom).greatest(&blocks.columns[0]);
            let to = self.over_rows(last, end, &top, &bottom).least(&blocks.columns[1]);
            [from, to].map(|bound| self.bind(&mut steps, bound))
        });
        let skipped = in_any[0].minus(&blocks.columns[0]).divided_by(&Expr::int(self.width));
        let start = blocks.columns[0].clone().add(self.width, &skipped);
        let lanes = i64::from(self.product.lanes);
        let tile_at = |own: Expr, vectors: u32| {
            let right = own.plus(i64::from(vectors) * lanes - 1);
            Tile { top: top.clone(), bottom: bottom.clone(), left: own, right, vectors, panel: left.clone() }
        };
        let vector = self.new_var();
        let mut panel = self.tile(blocks, &tile_at(left.clone(), self.product.tile_vectors), &in_all);
        // A panel whose last vector is empty gets narrow tiles.
        if self.product.tile_vectors > 1 {
            let narrow = self.tile(blocks, &tile_at(vector.into(), 1), &in_all);
            let otherwise = vec![self.plain_loop(vector, [left.clone(), in_any[1].clone()], lanes, narrow)];
            let condition = left.plus(self.width - lanes).at_most(&in_any[1]);
            panel = vec![Step::If { condition, then: panel, otherwise }];
        }
        steps.push(self.plain_loop(left_var, [start, in_any[1].clone()], self.width, panel));
        self.plain_loop(top_var, blocks.rows.clone(), self.height, steps)
    }

    fn result(&mut self) -> Access {
        self.expander.start_instance(&self.kernel.run).access(self.product.write)
    }

    /// Whether the results of a row can be loaded and stored as vectors.
    fn has_near_results(&mut self) -> bool {
        let Place::Cell(cell) = self.result().place else { return false };
        let (Setting { scop, target, .. }, ty) = (self.expander.setting, self.spare.ty.element);
        spacing(scop, &cell, self.column, ty)
            .is_some_and(|own| (1..=target.widest_store_spacing(ty.bytes)).contains(&own))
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
        let [first, last] = &self.row_columns(blocks);
        let columns = [first.greatest(&tile.left), last.least(&blocks.columns[1]).least(&tile.right)];
        let row = match self.has_near_results() {
            true => self.vector_loop(columns, vec![copy]),
            false => self.plain_loop(self.column, columns, 1, vec![copy]),
        };
        self.plain_loop(self.row, [tile.top.clone(), tile.bottom.clone()], 1, vec![row])
    }

    /// All rows of the tile have the columns `in_all`.
    fn tile(&mut self, blocks: &Blocks, tile: &Tile, in_all: &[Expr; 2]) -> Vec<Step> {
        let has_all_columns = in_all[0].at_most(&tile.left).and(&tile.right.at_most(&in_all[1]));
        let is_full = tile.top.plus(self.height - 1).at_most(&blocks.rows[1]).and(&has_all_columns);
        let is_in_place = if self.has_near_results() { is_full } else { Expr::int(0) };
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
        each_result.extend(self.add_corrections(blocks, &sum));
        each_result.extend(choose(vec![self.copy(sum.clone(), result.clone())], vec![self.copy(sum, spare.clone())]));

        let (inward, outward) = (self.copy(result.clone(), spare.clone()), self.copy(spare, result));
        let mut steps = choose(Vec::new(), vec![self.for_results(blocks, tile, inward)]);
        let width = Width { copies: tile.vectors, lanes: self.product.lanes };
        let columns = Step::Group(Group { width, ..self.all_columns(&tile.left, each_result) });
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
        let (left, right) = (self.left_index(blocks, &tile.top, term), self.right_index(blocks, &tile.panel, term));
        let update = self.expander.setting.scop.stmts[run.stmt].body[self.product.write].inputs[0];
        if let Some(dot) = self.product.dot {
            let words = [self.packs[LEFT][0].at(left), self.packs[RIGHT][0].at(right)].map(Value::Load);
            return self.add_words(dot, blocks, term, sum, words);
        }
        let words = self.loads_of_words([&left, &right]);
        let mut instance = self.expander.start_instance(run);
        for (packs, index) in [(&self.packs[RIGHT], right), (&self.packs[LEFT], left)] {
            for pack in packs {
                instance.define(pack.node, Value::Load(pack.at(index.clone())));
            }
        }
        instance.define(self.product.read, Value::Load(sum.clone()));
        if let Some(short_sum) = &self.product.short_sum {
            short_sums::add_up(&mut instance, short_sum, words);
        }
        let value = instance.evaluate(update);
        instance.steps.push(Step::store(sum.clone(), self.spare.ty, value));
        let body = vec![Step::Unit(Unit { stmt: Some(run.stmt), body: instance.steps })];
        self.tile_loop(blocks, term, body)
    }
}
