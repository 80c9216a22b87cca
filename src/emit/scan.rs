//! The steps of the run-time check that look at data.

use super::Emitter;
use super::check::Checker;
use crate::llvm::{Predicate, Value};
use crate::loops::{Expr, Finish, Var};
use crate::lower::guard::Offset;
use crate::model::{InvariantId, Probe};

impl Checker<'_, '_> {
    /// Computes a scanned value for the `first` counters, if the original would.
    pub(super) fn first_value(&mut self, id: InvariantId, context: &Expr, probe: &Probe<Offset>, first: &[Expr]) {
        let ty = self.e.links.values[self.e.scop.invariants[id].source().0].ty();
        let runs = self.e.b.and(self.ok, self.e.test(context));
        let compute = |e: &mut Emitter| {
            for (depth, counter) in first.iter().enumerate() {
                e.vars.insert(Var::Numbered(depth), e.value(counter));
            }
            let value = e.probe(probe);
            vec![e.b.freeze(value)]
        };
        let value = self.e.either(runs, compute, |_| vec![ty.zero()])[0].named("polly.scanned");
        // No box of writes holds such a cell. The cells that it reads are set against them as arrays.
        let no_cell = [self.e.b.int(i64::MAX), self.e.b.int(i64::MIN)];
        self.define(id, value, runs, no_cell);
    }

    /// Requires a scanned value to be the same for all counters in the `ranges`.
    pub(super) fn scan(&mut self, preload: usize, probe: &Probe<Offset>, ranges: &[[Expr; 2]]) {
        let (ok, expected) = (self.ok, self.e.invariant(self.e.scop.preloads[preload].load));
        let runs = self.e.b.and(ok, self.has_run(preload));
        self.ok = self.e.either(runs, |e| vec![e.is_always(expected, probe, ranges, 0)], |_| vec![ok])[0];
    }
}

impl Emitter<'_> {
    /// Nothing is loaded after the first difference, since the original might have stopped there.
    fn is_always(&mut self, expected: Value, probe: &Probe<Offset>, ranges: &[[Expr; 2]], depth: usize) -> Value {
        let Some([low, high]) = ranges.get(depth) else {
            let value = self.probe(probe);
            return self.b.compare(Predicate::LLVMIntEQ, self.b.freeze(value), expected);
        };
        let iteration = |e: &mut Emitter, counter, so_far: &[Value]| {
            e.vars.insert(Var::Numbered(depth), counter);
            e.either(so_far[0], |e| vec![e.is_always(expected, probe, ranges, depth + 1)], |e| vec![e.b.truth(false)])
        };
        let range = [self.value(low), self.value(high), self.b.int(1)];
        self.repeat(range, Finish::Final, &[self.b.truth(true)], iteration)[1]
    }

    fn probe(&mut self, probe: &Probe<Offset>) -> Value {
        match probe {
            &Probe::Invariant(id) => self.invariant(id),
            Probe::Load(load, pointer, offset) => {
                let mut address = self.probe(pointer);
                for (factor, function) in offset {
                    address = self.b.offset(address, self.b.mul(self.polynomial(factor), self.value(function)));
                }
                let ty = load.map_or(address.ty(), |load| self.links.values[load.0].ty());
                self.b.load(ty, address, 1, None)
            }
            Probe::Compute(source, inputs) => {
                let inputs: Vec<Value> = inputs.iter().map(|input| self.probe(input)).collect();
                self.b.copy(self.links.values[source.0], &inputs, None, true)
            }
            Probe::Either(flag, ways) => {
                let flag = self.invariant(*flag);
                self.either(self.b.freeze(flag), |e| vec![e.probe(&ways[0])], |e| vec![e.probe(&ways[1])])[0]
            }
            Probe::IsFinite(number) => {
                let (number, function) = (self.probe(number), self.b.function);
                let arguments = [number, function.int_type(32).constant(FINITE_CLASSES)];
                self.b.intrinsic("llvm.is.fpclass", function.int_type(1), &arguments)
            }
        }
    }
}

/// Of `llvm.is.fpclass`: zeros, subnormal and normal numbers.
const FINITE_CLASSES: i64 = 0b01_1111_1000;
