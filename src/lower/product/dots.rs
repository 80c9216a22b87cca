//! Products of narrow integers, packed as words of several terms.
//!
//! With pieces `a` and `b`, and the shifts `α` and `β` that give the factors from them,
//!
//! ```text
//! Σ (a + α)(b + β)  =  Σ ab  +  β (Σ a + count · α)  +  α Σ b
//! ```
//!
//! modulo 2^32. The last two are *corrections*, one for each row and one for each column.

use super::{Blocks, LEFT, RIGHT, Writer, unit};
use crate::isl::AstOp;
use crate::loops::{Access, Expr, Group, Place, Reg, Scope, Slot, Step, Type, Value, Var, Width, substitute};
use crate::lower::threads::length;
use crate::lower::vectorize::spacing;
use crate::model::{Dot, Opcode, Operation, Stmt, Ty};

const SUM: Ty = Ty::int(4);

impl<'a> Writer<'_, 'a> {
    fn stmt(&self) -> &'a Stmt {
        &self.expander.setting.scop.stmts[self.kernel.run.stmt]
    }

    fn define(&mut self, steps: &mut Vec<Step>, ty: Ty, value: Value) -> Reg {
        self.expander.names.define(steps, Type::scalar(ty), value)
    }

    pub(super) fn compute(&mut self, steps: &mut Vec<Step>, ty: Ty, opcode: Opcode, inputs: &[Reg]) -> Reg {
        self.define(steps, ty, Value::Compute(Operation::plain(opcode), inputs.to_vec()))
    }

    pub(super) fn with_constant(
        &mut self,
        steps: &mut Vec<Step>,
        ty: Ty,
        opcode: Opcode,
        input: Reg,
        constant: i64,
    ) -> Reg {
        let constant = self.define(steps, ty, Value::number(Expr::int(constant)));
        self.compute(steps, ty, opcode, &[input, constant])
    }

    /// The variable of the sum whose terms share a word, and its last value.
    fn innermost_sum(&self) -> (Var, &Expr) {
        let index = self.kernel.ranges.len() - 1;
        (Var::Numbered(self.kernel.depth + index), &self.kernel.ranges[index][1])
    }

    /// Packs the word that starts at the present term. Its values are those of `row`.
    pub(super) fn fill_word(&mut self, dot: Dot, side: usize, index: &Expr, row: &Expr) -> Step {
        let pack = self.packs[side][0];
        let [then, otherwise] = [true, false].map(|is_whole| {
            let mut steps = Vec::new();
            let loaded = if is_whole { self.word_in_memory(&mut steps, dot, side) } else { None };
            let word = loaded.unwrap_or_else(|| self.word_of_pieces(&mut steps, dot, side, is_whole));
            substitute(&mut steps, self.row, row);
            steps.push(Step::store(pack.at(index.clone()), pack.ty, word));
            vec![unit(steps)]
        });
        let (term, last) = self.innermost_sum();
        Step::If { condition: Expr::from(term).plus(i64::from(dot.kind.terms()) - 1).at_most(last), then, otherwise }
    }

    /// One load, if the pieces lie side by side.
    fn word_in_memory(&mut self, steps: &mut Vec<Step>, dot: Dot, side: usize) -> Option<Reg> {
        let (scop, id, ty) = (self.expander.setting.scop, dot.operands[side].value, Ty::int(dot.kind.word_bytes()));
        let node = &self.stmt().body[id];
        let array = &scop.arrays[node.access()?.array];
        let access = self.expander.start_instance(&self.kernel.run).access(id);
        let Place::Cell(cell) = &access.place else { return None };
        let (term, (last, outer)) = (self.innermost_sum().0, cell.subscripts.split_last()?);
        let is_along_row =
            last.slope(term) == Some(1) && !last.uses(self.column) && !outer.iter().any(|own| own.uses(term));
        let has_pieces = [node.ty.bytes, array.element.bytes] == [dot.kind.piece_bytes(); 2];
        if !is_along_row || !has_pieces || spacing(scop, cell, term, node.ty) != Some(1) {
            return None;
        }
        let word = self.define(steps, ty, Value::Load(access));
        Some(match dot.is_flipped(self.stmt(), side) {
            true => self.with_constant(steps, ty, Opcode::Xor, word, dot.kind.ones().wrapping_mul(dot.kind.top_bit())),
            false => word,
        })
    }

    /// Unless the word is whole, its pieces past the end of the sum are zero.
    fn word_of_pieces(&mut self, steps: &mut Vec<Step>, dot: Dot, side: usize, is_whole: bool) -> Reg {
        let (ty, last) = (Ty::int(dot.kind.word_bytes()), self.innermost_sum().1.clone());
        let zero = self.define(steps, ty, Value::Zero);
        let mut word = zero;
        for index in 0..dot.kind.terms() {
            let term = Expr::from(self.innermost_sum().0).plus(index.into());
            let mut piece = self.piece(steps, dot, side, &if is_whole { term.clone() } else { term.least(&last) });
            if !is_whole {
                let exists = self.define(steps, Ty::BOOL, Value::Test(term.at_most(&last)));
                piece = self.define(steps, ty, Value::Blend(exists, [piece, zero]));
            }
            let placed = self.with_constant(steps, ty, Opcode::Mul, piece, dot.kind.place_value(index));
            word = self.compute(steps, ty, Opcode::Add, &[word, placed]);
        }
        word
    }

    /// The piece for one term, in the low bits of a word.
    fn piece(&mut self, steps: &mut Vec<Step>, dot: Dot, side: usize, term: &Expr) -> Reg {
        let ty = Ty::int(dot.kind.word_bytes());
        let mut instance = self.expander.start_instance(&self.kernel.run);
        let mut piece = instance.piece(dot, side);
        let mut own = instance.steps;
        substitute(&mut own, self.innermost_sum().0, term);
        steps.extend(own);
        piece = self.compute(steps, ty, Opcode::ZExt, &[piece]);
        match dot.is_flipped(self.stmt(), side) {
            true => self.with_constant(steps, ty, Opcode::Xor, piece, dot.kind.top_bit()),
            false => piece,
        }
    }

    /// The loop over the block that adds the terms of a left and a right word to `sum`.
    pub(super) fn add_words(&mut self, dot: Dot, blocks: &Blocks, term: Var, sum: &Access, words: [Value; 2]) -> Step {
        let mut body = Vec::new();
        let words = words.map(|word| self.define(&mut body, Ty::int(dot.kind.word_bytes()), word));
        let before = self.define(&mut body, SUM, Value::Load(sum.clone()));
        let after = self.define(&mut body, SUM, Value::Dot(dot.kind, before, dot.order().map(|side| words[side])));
        body.push(Step::store(sum.clone(), Type::scalar(SUM), after));
        self.tile_loop(blocks, term, vec![unit(body)])
    }

    fn shift(&mut self, steps: &mut Vec<Step>, dot: Dot, side: usize) -> Reg {
        let mut instance = self.expander.start_instance(&self.kernel.run);
        let shift = instance.shift(dot, side);
        steps.extend(instance.steps);
        shift
    }

    /// Where the correction for the present row or column is.
    fn correction(&self, blocks: &Blocks, side: usize) -> Option<Access> {
        let (var, range) = if side == LEFT { (self.row, &blocks.rows) } else { (self.column, &blocks.columns) };
        Some(self.corrections[side]?.at(Expr::from(var).minus(&range[0])))
    }

    /// Works out the corrections for the rows or the columns that have just been packed.
    pub(super) fn correct(&mut self, blocks: &Blocks, side: usize) -> Option<Step> {
        let (dot, correction) = (self.product.dot?, self.correction(blocks, side)?);
        let (panel, term, ty) = (self.new_var(), self.new_var(), Type::scalar(SUM));
        let scope = Scope::Iteration(self.kernel.depth + side);
        let sum = Access::slot(self.expander.names.new_slot(Slot { ty, scope, array: None }));

        let mut start = Vec::new();
        let mut first = self.define(&mut start, SUM, Value::Zero);
        if side == LEFT {
            // The first block of terms takes `count · α` for them all.
            let all = self.kernel.ranges[2..].iter().fold(Expr::int(1), |all, range| all.times(&length(range)));
            let count = Expr::op(AstOp::Select, vec![blocks.first_term.at_most(&Expr::int(0)), all, Expr::int(0)]);
            let factors = [self.define(&mut start, SUM, Value::number(count)), self.shift(&mut start, dot, LEFT)];
            first = self.compute(&mut start, SUM, Opcode::Mul, &factors);
        }
        start.push(Step::store(sum.clone(), ty, first));

        let index = if side == LEFT { Self::left_index } else { Self::right_index };
        let mut words = [LEFT, RIGHT].map(|_| Value::number(Expr::int(dot.kind.ones())));
        words[side] = Value::Load(self.packs[side][0].at(index(self, blocks, &panel.into(), term)));
        let add_pieces = self.add_words(dot, blocks, term, &sum, words);

        let mut end = Vec::new();
        let factors = [self.define(&mut end, SUM, Value::Load(sum)), self.shift(&mut end, dot, 1 - side)];
        let value = self.compute(&mut end, SUM, Opcode::Mul, &factors);
        end.push(Step::store(correction, ty, value));
        Some(self.for_panels(blocks, side, panel, vec![unit(start), add_pieces, unit(end)]))
    }

    /// Runs `body` in lanes for all rows, or all columns, of each panel.
    fn for_panels(&self, blocks: &Blocks, side: usize, panel: Var, body: Vec<Step>) -> Step {
        if side == RIGHT {
            let columns = Step::Group(self.all_columns(&panel.into(), body));
            return self.plain_loop(panel, blocks.columns.clone(), self.width, vec![columns]);
        }
        // A vector may be narrower than a tile is high.
        let divides = |lanes: &u32| self.product.tile_rows.is_multiple_of(*lanes);
        let lanes = (2..=self.product.lanes).rev().find(divides).expect("the rows of a tile are even");
        let width = Width { copies: self.product.tile_rows / lanes, lanes };
        let rows = Step::Group(Group { width, ..self.all_rows(&panel.into(), body) });
        self.plain_loop(panel, blocks.rows.clone(), self.height, vec![rows])
    }

    pub(super) fn add_corrections(&mut self, blocks: &Blocks, sum: &Access) -> Vec<Step> {
        let add = |side: usize| {
            let (correction, mut body) = (self.correction(blocks, side)?, Vec::new());
            let addends = [sum.clone(), correction].map(|access| self.define(&mut body, SUM, Value::Load(access)));
            let total = self.compute(&mut body, SUM, Opcode::Add, &addends);
            body.push(Step::store(sum.clone(), Type::scalar(SUM), total));
            Some(unit(body))
        };
        [LEFT, RIGHT].into_iter().filter_map(add).collect()
    }
}
