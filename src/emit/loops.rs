//! The AST's nodes, for several iterations at a time: jammed copies, vector lanes, and cells
//! that are held in registers meanwhile.

use super::control::Finish;
use super::{Emitter, Lanes, Offsets};
use crate::ast::{Ast, Expr, Loop};
use crate::llvm::{Predicate, Value};
use crate::model::Node;

impl Emitter<'_> {
    pub(super) fn node(&mut self, ast: &Ast, copies: &[Offsets]) {
        match ast {
            Ast::Block(children) => children.iter().for_each(|child| self.node(child, copies)),
            Ast::Run(run) => {
                if copies.len() > 1 && self.lanes.is_none() {
                    let is_slow = self.body(run).iter().filter_map(Node::operation).any(|operation| operation.slow);
                    self.gathers_pay = Some(is_slow || self.gathers_pay == Some(true));
                }
                copies.iter().for_each(|copy| self.statement(run, copy));
            }
            Ast::Product(kernel) => {
                assert!(copies.len() == 1 && self.lanes.is_none(), "a product is not jammed");
                self.product(kernel);
            }
            Ast::If(condition, branches) if self.agree(condition, copies) => self.branch(condition, branches, copies),
            Ast::If(condition, branches) => self.ragged_branch(condition, branches, copies),
            Ast::For(inner) if self.agree(&inner.first, copies) && self.agree(&inner.last, copies) => {
                let [first, last] = [&inner.first, &inner.last].map(|bound| self.value(&bound.shifted(&copies[0])));
                match inner.style.threads {
                    true => self.threaded_loop(inner, first, last),
                    false => self.holding(inner, first, last, copies),
                }
            }
            Ast::For(inner) if inner.step == 1 => self.ragged_loop(inner, copies),
            Ast::For(_) => copies.chunks(1).for_each(|copy| self.node(ast, copy)),
        }
    }

    pub(super) fn branch(&mut self, condition: &Expr, branches: &[Ast; 2], copies: &[Offsets]) {
        let branch = |side: usize| move |this: &mut Self| (this.node(&branches[side], copies), Vec::new()).1;
        self.either(self.test(&condition.shifted(&copies[0])), branch(0), branch(1));
    }

    /// Keeps the cells that a nest accumulates into in slots, which become registers.
    pub(super) fn holding(&mut self, outer: &Loop, first: Value, last: Value, copies: &[Offsets]) {
        let is_even = |loops: &[&Loop]| {
            loops[1..].iter().all(|inner| self.agree(&inner.first, copies) && self.agree(&inner.last, copies))
        };
        let Some((loops, writes)) =
            outer.held_nest().filter(|(loops, _)| is_even(loops) && outer.style.lanes.is_none())
        else {
            return self.styled(outer, first, last, copies);
        };
        let runs = loops[1..].iter().fold(self.b.at_most(first, last), |runs, inner| {
            let [first, last] = [&inner.first, &inner.last].map(|bound| self.value(&bound.shifted(&copies[0])));
            self.b.and(runs, self.b.at_most(first, last))
        });
        self.when(runs, |this| {
            let mut cells = Vec::new();
            for (&(run, id), copy) in writes.iter().flat_map(|write| copies.iter().map(move |copy| (write, copy))) {
                let node = &this.body(run)[id.0];
                let key = (
                    node.access().expect("it is a write").array,
                    run.functions[id.0].iter().map(|function| function.shifted(copy)).collect::<Vec<_>>(),
                );
                let place = this.place(node, &key.1, copy);
                if !matches!(place, super::memory::Place::Slot(..)) {
                    let value = this.spread(this.read(node, place, None));
                    let slot = this.stack_slot(value.ty(), "polly.held");
                    this.b.store(value, slot, 0, None);
                    this.held.insert(key.clone(), slot);
                    cells.push((node, key, place, slot, value.ty()));
                }
            }
            this.styled(outer, first, last, copies);
            for (node, key, place, slot, ty) in cells {
                this.held.remove(&key);
                this.write(node, place, this.b.load(ty, slot, 0, None), None);
            }
        });
    }

    /// A loop in its style: first the widest groups of iterations, then what they leave over.
    pub(super) fn styled(&mut self, inner: &Loop, first: Value, last: Value, copies: &[Offsets]) {
        let (style, jammed) = (&inner.style, inner.style.copies.unwrap_or(1));
        if !style.is_jammed() {
            let is_free = self.lanes.is_none() && copies.len() == 1;
            self.stretch(inner, [first, last], 1, None, copies, if is_free { Finish::Free } else { Finish::AsItIs });
            return;
        }
        let mut next = self.stretch(inner, [first, last], jammed, style.lanes, copies, Finish::AsItIs);
        match style.lanes {
            Some(count) if self.target.masks => {
                let step = self.b.int(inner.step * i64::from(count));
                self.count([next, last, step], Finish::AsItIs, |this, var| {
                    let (b, narrow) = (&this.b, this.b.function.int_type(32));
                    let left = b.resize(b.min(b.sub(last, var), step), narrow, true);
                    let mask = b.compare(
                        Predicate::LLVMIntSLE,
                        this.ramp(narrow.constant(inner.step), count),
                        b.splat(left, count),
                    );
                    this.iterate(
                        inner,
                        var,
                        1,
                        Some(Lanes { depth: inner.depth, count, step: inner.step, mask: Some(mask) }),
                        copies,
                    );
                });
                return;
            }
            Some(_) if jammed > 1 => next = self.stretch(inner, [next, last], 1, style.lanes, copies, Finish::AsItIs),
            _ => {}
        }
        self.stretch(inner, [next, last], 1, None, copies, Finish::AsItIs);
    }

    /// As many full groups as fit. Returns the first iteration that is left.
    fn stretch(
        &mut self,
        inner: &Loop,
        [first, last]: [Value; 2],
        jammed: u32,
        lanes: Option<u32>,
        copies: &[Offsets],
        finish: Finish,
    ) -> Value {
        let stride = inner.step * i64::from(jammed * lanes.unwrap_or(1));
        let lanes = lanes.map(|count| Lanes { depth: inner.depth, count, step: inner.step, mask: None });
        let range = [first, self.b.sub(last, self.b.int(stride - inner.step)), self.b.int(stride)];
        self.count(range, finish, |this, var| this.iterate(inner, var, jammed, lanes, copies))
    }

    pub(super) fn iterate(&mut self, inner: &Loop, var: Value, jammed: u32, lanes: Option<Lanes>, copies: &[Offsets]) {
        let width = inner.step * i64::from(lanes.map_or(1, |lanes| lanes.count));
        let extend = |(outer, index): (&Offsets, u32)| {
            let mut copy = outer.clone();
            copy.resize(inner.depth, 0);
            copy.push(width * i64::from(index));
            copy
        };
        let copies: Vec<Offsets> =
            copies.iter().flat_map(|outer| (0..jammed).map(move |index| (outer, index))).map(extend).collect();
        let outer_lanes = self.lanes;
        self.lanes = lanes.or(outer_lanes);
        self.uses_vectors |= lanes.is_some();
        self.set_var(inner.depth, var);
        self.node(&inner.body, &copies);
        self.lanes = outer_lanes;
    }
}
