//! The run-time check. It is straight-line code on a flag, but for the loads that the flag guards.
//! Arithmetic that could overflow clears the flag if it does.

use super::Emitter;
use crate::llvm::{Block, Builder, Predicate, Value};
use crate::loops::Expr;
use crate::lower::causes::Cause;
use crate::lower::guard::{Guard, Interval, Step};
use crate::model::{ArrayId, ArrayKind, Invariant, InvariantId, ParamId, ParamValue, Poly};
use crate::plan::Gate;
use crate::target::runtime;
use std::collections::HashMap;

/// Whether there are any values, and the first and last in each dimension.
#[derive(Clone)]
pub(super) struct Extent {
    pub any: Value,
    pub bounds: Vec<[Value; 2]>,
}

pub(super) struct Checker<'e, 'a> {
    pub e: &'e mut Emitter<'a>,
    pub ok: Value,
    pub boxes: HashMap<ArrayId, Extent>,
    /// The first and last byte of each box that has been compared. An array is in many pairs.
    pub spans: HashMap<ArrayId, [Value; 2]>,
    /// Pairs of arrays with rows that are yet to be shown apart.
    pub tables: Vec<(ArrayId, ArrayId)>,
    /// By preload: whether it ran, and the bytes that it read.
    cells: Vec<(Value, [Value; 2])>,
    verified: Vec<bool>,
}

impl Emitter<'_> {
    /// Returns the first block after the test of the sizes.
    pub(super) fn check(&mut self, guard: &Guard, fallback: Block) -> Block {
        let gate = &guard.gate;
        let is_early = gate.tests().is_empty() || self.early_gate(guard, fallback);
        self.invariants.fill(None);
        self.params.fill(None);
        let start = self.block("polly.start");
        self.storage.frame.block = start;
        self.b.jump(start);
        self.b.move_to(start);
        let mut checker = Checker::new(self);
        checker.e.blame_next(checker.ok, Cause::OutOfRange);
        checker.materialize();
        for (index, step) in guard.steps.iter().enumerate() {
            checker.e.blame_step(checker.ok, index);
            checker.step(step);
            if !is_early && step.preload().is_some_and(|index| index + 1 == checker.e.scop.preloads.len()) {
                checker.e.blame_next(checker.ok, Cause::TooSmall);
                checker.gate(gate, &gate.tests(), fallback);
            }
        }
        checker.e.blame_next(checker.ok, Cause::Overlap);
        checker.rows_apart();
        checker.e.blame_next(checker.ok, Cause::NoMemory);
        checker.allocate(fallback);
        start
    }

    /// Tests the sizes before the call of the new code, so that small runs pay for little else. Sizes in
    /// memory need the start of the check, which then runs twice. Returns whether the whole gate is tested.
    fn early_gate(&mut self, guard: &Guard, fallback: Block) -> bool {
        let mut steps = self.quick_steps(guard).into_iter();
        let mut untested = guard.gate.tests();
        let mut checker = Checker::new(self);
        loop {
            let is_known =
                |(extent, _): &mut (Expr, i64)| extent.params().into_iter().all(|id| checker.e.try_param(id).is_some());
            let known: Vec<(Expr, i64)> = untested.extract_if(.., is_known).collect();
            if untested.is_empty() {
                checker.gate(&guard.gate, &known, fallback);
                return true;
            }
            checker.least_extents(&known, fallback);
            let Some(step) = steps.next() else { return false };
            checker.materialize();
            checker.step(step);
        }
    }

    /// The start of the check, as far as it is quick. To show that tables of rows spare a cell is not. Without
    /// that, its value serves only as a size, and no load may follow it.
    fn quick_steps<'g>(&mut self, guard: &'g Guard) -> Vec<&'g Step> {
        let has_tables = self.scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Rows { .. }));
        let is_about_boxes = |step: &Step| matches!(step, Step::Touches(..) | Step::Spares(..));
        let steps = guard.steps.iter().filter(|step| !(has_tables && is_about_boxes(step)));
        let is_quick = |step: &&Step| match step {
            Step::Preload(index, context) => !has_tables || self.follows_no_load(*index, context),
            Step::Avoid(_) | Step::InRange { .. } => true,
            other => is_about_boxes(other),
        };
        steps.take_while(is_quick).collect()
    }

    /// Whether the address of a preload, and whether it runs, are known before any other has run.
    fn follows_no_load(&mut self, preload: usize, context: &Expr) -> bool {
        let Invariant::Load(_, address) = self.scop.invariants[self.scop.preloads[preload].load] else { return false };
        self.try_invariant(address).is_some() && context.params().into_iter().all(|id| self.try_param(id).is_some())
    }
}

impl<'e, 'a> Checker<'e, 'a> {
    fn new(e: &'e mut Emitter<'a>) -> Self {
        let (ok, verified) = (e.b.truth(true), vec![false; e.params.len()]);
        Checker { verified, ..Checker::within(e, ok, HashMap::new()) }
    }

    /// A size means nothing once the check has failed, and is then not blamed.
    fn require_size(&mut self, least: i64, size: Value, fallback: Block) {
        let b = &self.e.b;
        let is_enough = b.or(b.not(self.ok), b.at_most(b.int(least), size));
        self.e.continue_if(is_enough, "polly.size_check", fallback);
    }

    fn least_extents(&mut self, extents: &[(Expr, i64)], fallback: Block) {
        for (extent, least) in extents {
            self.require_size(*least, self.e.value(extent), fallback);
        }
    }

    /// Tests the extents that are yet `untested`, and then their products.
    fn gate(&mut self, gate: &Gate<Expr>, untested: &[(Expr, i64)], fallback: Block) {
        self.least_extents(untested, fallback);
        if let Some(terms) = &gate.terms {
            self.least_product(terms.extents.iter().map(|&position| &gate.extents[position].0), terms.least, fallback);
        }
        if !gate.is_met_by_its_extents() {
            self.least_product(gate.extents.iter().map(|(extent, _)| extent), gate.work, fallback);
        }
    }

    fn least_product<'g>(&mut self, extents: impl Iterator<Item = &'g Expr>, least: i64, fallback: Block) {
        let b = &self.e.b;
        // Capped, so that nothing overflows.
        let capped = |value: Value| b.min(value, b.int(least));
        let extents = extents.map(|extent| capped(self.e.value(extent)));
        let product = extents.reduce(|product, extent| b.mul(capped(product), extent)).expect("a gate has extents");
        self.require_size(least, product, fallback);
    }

    /// For a branch or a loop within a step.
    pub(super) fn within(e: &'e mut Emitter<'a>, ok: Value, boxes: HashMap<ArrayId, Extent>) -> Self {
        Checker { e, ok, boxes, spans: HashMap::new(), tables: Vec::new(), cells: Vec::new(), verified: Vec::new() }
    }

    pub(super) fn require(&mut self, condition: Value) {
        self.ok = self.e.b.and(self.ok, condition);
    }

    pub(super) fn require_if(&mut self, premise: Value, condition: Value) {
        self.require(self.e.b.or(self.e.b.not(premise), condition));
    }

    /// `sadd` or `smul`, which must not overflow if the result `matters`.
    pub(super) fn exact(&mut self, operation: &str, matters: Value, left: Value, right: Value) -> Value {
        let b = &self.e.b;
        let neutral = Some(i64::from(operation == "smul"));
        if left.as_int() == neutral || right.as_int() == neutral {
            return if left.as_int() == neutral { right } else { left };
        }
        if operation == "smul" && !runtime::can_test_products(b.function) {
            let (product, fits) = (b.mul(left, right), product_surely_fits(b, left, right));
            self.require_if(matters, fits);
            return product;
        }
        let pair = b.function.struct_type(&[self.e.index_type(), b.function.int_type(1)]);
        let result = b.intrinsic(&format!("llvm.{operation}.with.overflow"), pair, &[left, right]);
        let (value, fits) = (b.field(result, 0), b.not(b.field(result, 1)));
        self.require_if(matters, fits);
        value
    }

    pub(super) fn polynomial(&mut self, matters: Value, poly: &Poly<ParamId>) -> Value {
        poly.terms().fold(self.e.b.int(0), |sum, (monomial, coefficient)| {
            let start = self.e.b.int(crate::decline::fitting(i64::try_from(coefficient).ok()));
            let term =
                monomial.into_iter().fold(start, |product, id| self.exact("smul", matters, self.e.param(id), product));
            self.exact("sadd", matters, sum, term)
        })
    }

    /// Computes all that the loads so far allow, and checks what the model assumes of it.
    fn materialize(&mut self) {
        let scop = self.e.scop;
        (0..scop.invariants.len()).for_each(|id| _ = self.e.try_invariant(InvariantId(id)));
        let modelled = scop.context.space().param_names();
        for (index, param) in scop.params.iter().enumerate() {
            let Some(value) =
                self.e.try_param(ParamId(index)).filter(|_| !std::mem::replace(&mut self.verified[index], true))
            else {
                continue;
            };
            match &param.value {
                ParamValue::Product(factors) => {
                    _ = self.polynomial(self.e.b.truth(true), &Poly::from_iter([(factors.clone(), 1)]))
                }
                &ParamValue::Quotient(dividend, divisor) => {
                    self.require(self.e.b.compare(
                        Predicate::LLVMIntEQ,
                        self.e.b.mul(value, self.e.b.int(divisor)),
                        self.e.param(dividend),
                    ));
                }
                ParamValue::Floor { dividend, divisor } => {
                    self.polynomial(self.e.b.truth(true), dividend);
                    self.polynomial(self.e.b.truth(true), divisor);
                }
                _ => {}
            }
            if param.bits == crate::limits::PARAMETER_BITS && modelled.contains(&param.name) {
                let (b, below) =
                    (&self.e.b, if matches!(param.value, ParamValue::Unsigned(_)) { 0 } else { 1 << param.bits });
                self.require(b.compare(
                    Predicate::LLVMIntULT,
                    b.add(value, b.int(below)),
                    b.int(below + (1 << param.bits)),
                ));
            }
        }
    }

    fn extent(&self, interval: &Interval) -> Extent {
        Extent {
            any: self.e.test(&interval.when),
            bounds: interval.bounds.iter().map(|pair| pair.each_ref().map(|bound| self.e.value(bound))).collect(),
        }
    }

    /// The least and greatest value of `start + sum(factor * value)` over a box.
    pub(super) fn corners(
        &mut self,
        start: Value,
        factors: &[Poly<ParamId>],
        any: Value,
        bounds: &[[Value; 2]],
    ) -> [Value; 2] {
        factors.iter().zip(bounds).fold([start; 2], |[low, high], (factor, ends)| {
            let is_positive = factor.as_constant().is_some_and(|constant| constant > 0);
            let factor = self.polynomial(any, factor);
            let [a, b] = ends.map(|end| if end.is_null() { end } else { self.exact("smul", any, factor, end) });
            let [a, b] = if is_positive { [a, b] } else { [self.e.b.min(a, b), self.e.b.max(a, b)] };
            [self.exact("sadd", any, low, a), self.exact("sadd", any, high, b)]
        })
    }

    pub(super) fn number(&self, pointer: Value) -> Value {
        self.e.b.freeze(self.e.b.resize(pointer, self.e.index_type(), false))
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Preload(index, context) => self.preload(*index, context),
            Step::FirstValue { preload, context, probe, first } => {
                self.first_value(self.e.scop.preloads[*preload].load, context, probe, first);
            }
            Step::Scan { preload, probe, ranges } => self.scan(*preload, probe, ranges),
            Step::Avoid(condition) => self.require(self.e.b.not(self.e.test(condition))),
            Step::Touches(array, interval) => {
                let (b, new) = (&self.e.b, self.extent(interval));
                let widened = self.boxes.get(array).map_or(new.clone(), |old| {
                    let pick = |old_end, new_end, both| b.select(old.any, b.select(new.any, both, old_end), new_end);
                    let widen = |(a, c): (&[Value; 2], &[Value; 2])| {
                        [pick(a[0], c[0], b.min(a[0], c[0])), pick(a[1], c[1], b.max(a[1], c[1]))]
                    };
                    Extent {
                        any: b.or(old.any, new.any),
                        bounds: old.bounds.iter().zip(&new.bounds).map(widen).collect(),
                    }
                });
                self.boxes.insert(*array, widened);
                self.spans.remove(array);
            }
            Step::InRange { factors, interval, least, most } => {
                let Extent { any, bounds } = self.extent(interval);
                let [low, high] = self.corners(self.e.b.int(0), factors, any, &bounds);
                let b = &self.e.b;
                self.require_if(any, b.and(b.at_most(b.int(*least), low), b.at_most(high, b.int(*most))));
            }
            &Step::Spares(array, index) => {
                let (ran, cell) = self.cells[index];
                self.for_bytes(array, &mut |this, any, bytes| this.require_apart(this.e.b.and(any, ran), bytes, cell));
            }
            &Step::Apart(first, second) => self.apart(first, second),
            &Step::Injective(array) => self.injective(array),
        }
    }

    fn preload(&mut self, index: usize, context: &Expr) {
        let preload = &self.e.scop.preloads[index];
        let Invariant::Load(load, address) = self.e.scop.invariants[preload.load] else {
            unreachable!("a preload is a load")
        };
        let (load, address) = (self.e.links.values[load.0], self.e.invariant(address));
        let runs = self.e.b.and(self.ok, self.e.test(context));
        // It stands for several loads, of which any may be the one that runs, so it claims no alignment.
        let read =
            |e: &mut Emitter| vec![e.b.load(load.ty(), address, 1, None).named(&format!("{}.load", load.name()))];
        let value = self.e.either(runs, read, |_| vec![load.ty().zero()])[0]
            .named(&format!("polly.preload.{}.merge", load.name()));
        let slot = self.e.stack_slot(load.ty(), &format!("{}.preload.s2a", load.name()));
        self.e.b.store(value, slot, 0, None);
        let first = self.number(address);
        self.define(preload.load, value, runs, [first, self.e.b.add(first, self.e.b.int(preload.bytes as i64 - 1))]);
    }

    /// Ends the next preload, which has read the bytes of `cell` if it `ran`.
    pub(super) fn define(&mut self, id: InvariantId, value: Value, ran: Value, cell: [Value; 2]) {
        self.e.invariants[id.0] = Some(value);
        self.cells.push((ran, cell));
        self.materialize();
    }

    pub(super) fn has_run(&self, preload: usize) -> Value {
        self.cells[preload].0
    }
}

/// Whether the magnitudes have at most 63 bits between them. It turns away only products beyond 2^61.
fn product_surely_fits(b: &Builder, left: Value, right: Value) -> Value {
    let unused_bits = |factor: Value| {
        let magnitude = b.intrinsic("llvm.abs", factor.ty(), &[factor, b.truth(false)]);
        b.intrinsic("llvm.ctlz", factor.ty(), &[magnitude, b.truth(false)])
    };
    b.at_most(b.int(2 * 64 - 63), b.add(unused_bits(left), unused_bits(right)))
}
