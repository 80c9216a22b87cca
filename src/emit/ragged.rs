//! Loops and conditions that differ between the iterations that run together.
//!
//! A loop is cut in three. The middle, which all copies and lanes have, runs jammed. What comes
//! before and after it runs copy by copy, with the lanes that lack an iteration turned off.

use super::control::Finish;
use super::{Emitter, Lanes, Offsets};
use crate::ast::{Ast, Expr, Loop, Term};
use crate::isl::AstOp;
use crate::llvm::{Opcode, Predicate, Value};
use std::collections::BTreeMap;

/// Farther than any two lanes are apart.
const FAR: i64 = 1 << 30;

impl Emitter<'_> {
    fn varying_lanes(&self, expr: &Expr) -> Option<Lanes> {
        self.lanes.filter(|lanes| expr.uses(lanes.depth))
    }

    /// Whether an expression has one value in all copies and lanes.
    pub(super) fn agree(&self, expr: &Expr, copies: &[Offsets]) -> bool {
        self.varying_lanes(expr).is_none() && copies.iter().all(|copy| expr.shifted(copy) == expr.shifted(&copies[0]))
    }

    fn pick(&self, op: AstOp, values: impl Iterator<Item = Value>) -> Value {
        let pick = |a, b| if op == AstOp::Min { self.b.min(a, b) } else { self.b.max(a, b) };
        values.reduce(pick).expect("a bound has a term")
    }

    /// The least or greatest value of a term of a bound, in all lanes of these copies.
    fn extreme(&self, op: AstOp, term: &Expr, copies: &[Offsets]) -> Value {
        let span = self.lanes.map_or(0, |lanes| {
            term.slope(lanes.depth).expect("a bound is linear in the lanes") * lanes.step * i64::from(lanes.count - 1)
        });
        let better = if op == AstOp::Min { i64::min } else { i64::max };
        let mut constants = BTreeMap::new();
        for Expr { terms, constant } in copies.iter().map(|copy| term.shifted(copy).plus(better(0, span))) {
            constants.entry(terms).and_modify(|known| *known = better(*known, constant)).or_insert(constant);
        }
        self.pick(op, constants.into_iter().map(|(terms, constant)| self.value(&Expr { terms, constant })))
    }

    /// A range that holds the iterations of `every` lane of these copies, or else those of any.
    fn range_of(&self, inner: &Loop, copies: &[Offsets], every: bool) -> [Value; 2] {
        [(&inner.first, AstOp::Max, AstOp::Min), (&inner.last, AstOp::Min, AstOp::Max)].map(|(bound, op, opposite)| {
            let across = if every { op } else { opposite };
            self.pick(op, bound.operands_of(op).iter().map(|term| self.extreme(across, term, copies)))
        })
    }

    pub(super) fn ragged_loop(&mut self, inner: &Loop, copies: &[Offsets]) {
        let one = self.b.int(1);
        let ([from, to], [earliest, latest]) =
            (self.range_of(inner, copies, true), self.range_of(inner, copies, false));
        if !self.agree(&inner.first, copies) {
            let before = self.b.sub(from, one);
            self.when(self.b.at_most(earliest, before), |this| this.fringe(inner, [earliest, before], copies));
        }
        self.holding(inner, from, to, copies);
        if !self.agree(&inner.last, copies) {
            let after = self.b.max(from, self.b.add(to, one));
            self.when(self.b.at_most(after, latest), |this| this.fringe(inner, [after, latest], copies));
        }
    }

    /// The iterations of each copy that lie in a range.
    fn fringe(&mut self, inner: &Loop, [from, to]: [Value; 2], copies: &[Offsets]) {
        let var = Expr::var(inner.depth);
        let above = inner.first.operands_of(AstOp::Max).into_iter().map(|term| vec![term, var.clone()]);
        let below = inner.last.operands_of(AstOp::Min).into_iter().map(|term| vec![var.clone(), term]);
        let tests = above.chain(below).map(|sides| Expr::op(AstOp::Le, sides));
        let within = tests.filter(|test| self.varying_lanes(test).is_some());
        let within = within.reduce(|all, more| Expr::op(AstOp::And, vec![all, more]));
        for copy in copies.chunks(1) {
            let [first, last] = self.range_of(inner, copy, false);
            let range = [self.b.max(first, from), self.b.min(last, to), self.b.int(1)];
            self.count(range, Finish::AsItIs, |this, value| {
                this.set_var(inner.depth, value);
                let mask = within.as_ref().map(|within| this.lanes_where(&within.shifted(&copy[0])));
                this.under(mask, |this| this.iterate(inner, value, 1, None, copy));
            });
        }
    }

    pub(super) fn ragged_branch(&mut self, condition: &Expr, branches: &[Ast; 2], copies: &[Offsets]) {
        if self.varying_lanes(condition).is_none() {
            return copies.chunks(1).for_each(|copy| self.branch(condition, branches, copy));
        }
        let masks: Vec<Value> = copies.iter().map(|copy| self.lanes_where(&condition.shifted(copy))).collect();
        let one_by_one = |this: &mut Self| {
            for (copy, &mask) in copies.chunks(1).zip(&masks) {
                this.under(Some(mask), |this| this.node(&branches[0], copy));
                this.under(Some(this.b.not(mask)), |this| this.node(&branches[1], copy));
            }
            Vec::new()
        };
        let is_worth_a_copy = copies.len() > 1 && branches[0].has_loop();
        let fails = masks.iter().map(|&mask| self.b.not(mask)).reduce(|any, more| self.b.or(any, more));
        let fails = fails.filter(|_| is_worth_a_copy).map_or(self.b.truth(true), |fails| self.any_lane(fails));
        self.either(fails, one_by_one, |this| (this.node(&branches[0], copies), Vec::new()).1);
    }

    pub(super) fn any_lane(&self, mask: Value) -> Value {
        let bits = self.b.function.int_type(self.lanes.expect("a mask has lanes").count);
        self.b.compare(Predicate::LLVMIntNE, self.b.cast(Opcode::LLVMBitCast, mask, bits), bits.zero())
    }

    /// What is the same in all lanes runs without a mask, so at least one lane must be on.
    fn under(&mut self, mask: Option<Value>, code: impl FnOnce(&mut Self)) {
        let Some((mask, outer)) = mask.zip(self.lanes) else { return code(self) };
        let mask = outer.mask.map_or(mask, |on| self.b.and(on, mask));
        self.lanes = Some(Lanes { mask: Some(mask), ..outer });
        self.when(self.any_lane(mask), code);
        self.lanes = Some(outer);
    }

    fn lanes_where(&self, condition: &Expr) -> Value {
        let (b, Some(lanes)) = (&self.b, self.varying_lanes(condition)) else {
            return self.spread(self.test(condition));
        };
        let Some((Term::Op(op, sides), _)) = condition.terms.first_key_value() else {
            unreachable!("a condition is an operation")
        };
        let at_most = |low: usize, high: usize, margin: i64| {
            let (room, narrow) = (sides[high].clone().add(-1, &sides[low]).plus(-margin), b.function.int_type(32));
            let slope = room.slope(lanes.depth).expect("a condition is linear in the lanes");
            let room = b.resize(b.max(b.min(self.value(&room), b.int(FAR)), b.int(-FAR)), narrow, true);
            b.at_most(self.ramp(narrow.constant(-slope * lanes.step), lanes.count), b.splat(room, lanes.count))
        };
        match op {
            AstOp::And => b.and(self.lanes_where(&sides[0]), self.lanes_where(&sides[1])),
            AstOp::Or => b.or(self.lanes_where(&sides[0]), self.lanes_where(&sides[1])),
            AstOp::Le | AstOp::Lt => at_most(0, 1, (*op == AstOp::Lt).into()),
            AstOp::Ge | AstOp::Gt => at_most(1, 0, (*op == AstOp::Gt).into()),
            AstOp::Eq => b.and(at_most(0, 1, 0), at_most(1, 0, 0)),
            _ => unreachable!("only comparisons vary between lanes"),
        }
    }
}
