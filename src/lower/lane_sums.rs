//! Adds the terms of a sum of narrow integers a vector at a time, with the instructions for products.
//!
//! With pieces `a` and `b`, and the shifts `α` and `β` that give the factors from them,
//!
//! ```text
//! Σ (a + α)(b + β)  =  Σ a·b  +  β Σ a·1  +  α Σ 1·b  +  αβ Σ 1·1
//! ```
//!
//! modulo 2^32. Each of those sums that is needed has a vector of its own. They are put together only after
//! the outermost loop that does nothing else. The last vector of terms overlaps the one before, and leaves out
//! what that has added, so no load needs a mask. A loop that is shorter than a vector stays scalar.

use super::ast::{self, Ast, Run};
use super::expand::Expander;
use super::statement::Instance;
use super::transpose::can_be_prefetched;
use super::vectorize::vectorize_group;
use crate::loops::{Access, Expr, Finish, Group, Loop, Reg, Scope, Slot, SlotId, Step, Type, Unit, Value, Var, Width};
use crate::loops::{Place, substitute, visit};
use crate::model::{LaneSum, Opcode, Operation, Ty};

const SUM: Ty = Ty::int(4);

/// The partial sums of a nest.
#[derive(Clone)]
pub(super) struct Partials {
    vectors: Vec<Partial>,
    /// Without a term, the result and the zero points need not exist.
    has_terms: SlotId,
}

#[derive(Clone, Copy)]
struct Partial {
    slot: SlotId,
    /// By side: it takes 1 for each piece, and is multiplied by that side's shift in the end.
    takes_ones: [bool; 2],
}

/// The sum and its run, if a loop does nothing else, and adds all terms to one cell with the same zero points.
fn only_sum<'l>(expander: &Expander, outer: &'l ast::Loop) -> Option<(LaneSum, &'l Run)> {
    let [run] = outer.body.runs().collect::<Vec<_>>()[..] else { return None };
    let loops: Vec<&ast::Loop> = [outer].into_iter().chain(outer.body.loops()).collect();
    let sum = loops.last()?.style.sum?;
    let is_plain = |own: &&ast::Loop| {
        !own.style.is_jammed() && !own.style.threads && run.is_one_sum_along(expander.setting.scop, &sum, own.depth)
    };
    loops.iter().all(is_plain).then_some((sum, run))
}

fn vector_type(sum: &LaneSum) -> Type {
    Type { element: SUM, lanes: sum.terms / sum.dot.kind.terms() }
}

fn unit(body: Vec<Step>) -> Step {
    Step::Unit(Unit { stmt: None, body })
}

impl Expander<'_> {
    /// The steps of `write_loop`, between the start and the end of partial sums if the loop is the one to have them.
    pub(super) fn summing(&mut self, inner: &ast::Loop, write_loop: impl FnOnce(&mut Self) -> Step) -> Vec<Step> {
        let Some((sum, run)) = only_sum(self, inner).filter(|_| self.partials.is_none()) else {
            return vec![write_loop(self)];
        };
        let partials = self.new_partials(&sum, inner.depth.checked_sub(1).map_or(Scope::Region, Scope::Iteration));
        let start = self.start_partials(&sum, &partials);
        self.partials = Some(partials.clone());
        let terms = write_loop(self);
        self.partials = None;
        vec![start, terms, self.add_partials_to_result(&sum, run, &partials)]
    }

    fn new_partials(&mut self, sum: &LaneSum, scope: Scope) -> Partials {
        let stmt = &self.setting.scop.stmts[sum.stmt];
        let mut new_slot = |ty: Type| self.names.new_slot(Slot { ty, scope, array: None });
        let is_needed = |takes_ones: &[bool; 2]| (0..2).all(|side| !takes_ones[side] || sum.dot.is_shifted(stmt, side));
        let needed = [[false, false], [false, true], [true, false], [true, true]].into_iter().filter(is_needed);
        let vectors = needed.map(|takes_ones| Partial { slot: new_slot(vector_type(sum)), takes_ones }).collect();
        Partials { vectors, has_terms: new_slot(Type::mask(1)) }
    }

    fn start_partials(&mut self, sum: &LaneSum, partials: &Partials) -> Step {
        let (ty, mut body) = (vector_type(sum), Vec::new());
        let zero = self.names.define(&mut body, ty, Value::Zero);
        body.extend(partials.vectors.iter().map(|partial| Step::store(Access::slot(partial.slot), ty, zero)));
        body.extend(self.set_flag(partials.has_terms, false));
        unit(body)
    }

    fn set_flag(&mut self, slot: SlotId, is_on: bool) -> Vec<Step> {
        let mut steps = Vec::new();
        let flag = self.names.define(&mut steps, Type::mask(1), Value::Test(Expr::int(is_on.into())));
        steps.push(Step::store(Access::slot(slot), Type::mask(1), flag));
        steps
    }

    /// For a loop whose style is a sum in lanes. `scalar` is that loop without them.
    pub(super) fn sum_in_lanes(&mut self, inner: &ast::Loop, sum: &LaneSum, scalar: Loop) -> Step {
        let Ast::Run(run) = &inner.body else { unreachable!("a loop keeps this style only around one run") };
        let partials = self.partials.clone().expect("this loop or one around it has started them");
        let (start, terms) = (self.names.new_var(), i64::from(sum.terms));
        let (last_start, rest) = (scalar.last.plus(1 - terms), scalar.first_after_strides(terms));

        let mut whole = self.prefetches(&scalar, start);
        whole.push(self.add_vector(inner, run, sum, start.into(), None));
        let overlapping = self.add_vector(inner, run, sum, last_start.clone(), Some(&rest));
        let then = vec![
            unit(self.set_flag(partials.has_terms, true)),
            Step::For(scalar.in_strides(start, last_start.clone(), terms, whole)),
            Step::only_if(rest.at_most(&scalar.last), vec![overlapping]),
        ];
        let condition = scalar.first.at_most(&last_start);
        Step::If { condition, then, otherwise: vec![Step::For(Loop { finish: Finish::Verbatim, ..scalar })] }
    }

    /// Copies walk through neighbouring rows side by side, which the processor does not take for a stream.
    /// So each fetches its row of the next group.
    fn prefetches(&self, scalar: &Loop, start: Var) -> Vec<Step> {
        let Some((row, stride)) = self.jammed_around else { return Vec::new() };
        let mut steps = Vec::new();
        visit(&scalar.body, &mut |step| {
            if let Some(Access { place: Place::Cell(cell), .. }) = step.access()
                && [row, scalar.var].iter().all(|&var| cell.subscripts.iter().any(|own| own.uses(var)))
                && can_be_prefetched(self.setting.scop, cell)
            {
                steps.push(Step::Prefetch(cell.clone()));
            }
        });
        substitute(&mut steps, scalar.var, &start.into());
        substitute(&mut steps, row, &Expr::from(row).plus(stride));
        steps
    }

    /// Adds the terms of a vector from `first` on, less any that come before `rest`.
    fn add_vector(&mut self, inner: &ast::Loop, run: &Run, sum: &LaneSum, first: Expr, rest: Option<&Expr>) -> Step {
        let is_new = rest.map(|rest| rest.at_most(&first.clone().add(1, &Var::Lane.into())));
        let mut instance = self.start_instance(run);
        let pieces = [0, 1].map(|side| instance.piece(sum.dot, side));
        let (var, width) = (Var::Numbered(inner.depth), Width { copies: 1, lanes: sum.terms });
        let group = Group { var, depth: inner.depth, first, step: 1, width, last: None, body: instance.steps };
        let mut body = vectorize_group(self.setting, &mut self.names, group);

        let is_new = is_new.map(|test| self.names.define(&mut body, Type::mask(sum.terms), Value::Test(test)));
        let (dot, ty) = (sum.dot, vector_type(sum));
        for Partial { slot, takes_ones } in self.partials.clone().into_iter().flat_map(|partials| partials.vectors) {
            // A zero on one side is enough to leave a term out.
            let words = [0, 1].map(|side| {
                let own = Some(pieces[side]).filter(|_| !takes_ones[side]);
                self.words(&mut body, sum, side, own, is_new.filter(|_| side == 0))
            });
            let before = self.names.define(&mut body, ty, Value::Load(Access::slot(slot)));
            let after =
                self.names.define(&mut body, ty, Value::Dot(dot.kind, before, dot.order().map(|own| words[own])));
            body.push(Step::store(Access::slot(slot), ty, after));
        }
        unit(body)
    }

    /// What the instruction takes for the pieces of one side, or else for ones. Those outside the mask count as 0.
    fn words(
        &mut self,
        steps: &mut Vec<Step>,
        sum: &LaneSum,
        side: usize,
        pieces: Option<Reg>,
        mask: Option<Reg>,
    ) -> Reg {
        let (kind, stmt) = (sum.dot.kind, &self.setting.scop.stmts[sum.stmt]);
        let flip = if pieces.is_some() && sum.dot.is_flipped(stmt, side) { kind.top_bit() } else { 0 };
        let narrow = Type { element: Ty::int(kind.piece_bytes()), lanes: sum.terms };
        let mut define = |ty: Type, value: Value| self.names.define(steps, ty, value);
        let pieces = pieces.unwrap_or_else(|| define(Type::scalar(narrow.element), Value::number(Expr::int(1))));
        let flips_to_zero = define(Type::scalar(narrow.element), Value::number(Expr::int(flip)));
        let pieces =
            define(narrow, mask.map_or(Value::Same(pieces), |mask| Value::Blend(mask, [pieces, flips_to_zero])));
        let words = define(vector_type(sum), Value::Words(pieces));
        if flip == 0 {
            return words;
        }
        let top_bits = define(Type::scalar(SUM), Value::number(Expr::int(kind.ones() * flip)));
        define(vector_type(sum), Value::Compute(Operation::plain(Opcode::Xor), vec![words, top_bits]))
    }

    fn add_partials_to_result(&mut self, sum: &LaneSum, run: &Run, partials: &Partials) -> Step {
        let mut instance = self.start_instance(run);
        let vectors = partials.vectors.iter().map(|partial| weighted(&mut instance, sum, partial));
        let vectors: Vec<Reg> = vectors.collect();
        let add = |all, own| instance.compute(vector_type(sum), Opcode::Add, [all, own]);
        let all = vectors.into_iter().reduce(add).expect("the sum of the pieces is always needed");
        let addends = [instance.evaluate(sum.read), instance.temporary(SUM, Value::Total(all))];
        let result = instance.compute(Type::scalar(SUM), Opcode::Add, addends);
        instance.write(sum.write, result);

        let (body, mut steps) = (instance.steps, Vec::new());
        let condition = self.names.define(&mut steps, Type::mask(1), Value::Load(Access::slot(partials.has_terms)));
        steps.push(Step::When { condition, body });
        unit(steps)
    }
}

/// A vector of partial sums, times the shifts that it stands for.
fn weighted(instance: &mut Instance, sum: &LaneSum, partial: &Partial) -> Reg {
    let mut vector = instance.vector(vector_type(sum), Value::Load(Access::slot(partial.slot)));
    for side in (0..2).filter(|&side| partial.takes_ones[side]) {
        let shift = instance.shift(sum.dot, side);
        vector = instance.compute(vector_type(sum), Opcode::Mul, [vector, shift]);
    }
    vector
}
