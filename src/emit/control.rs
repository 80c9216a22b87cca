//! Branches and counted loops.

use super::{Emitter, PROCESSED};
use crate::llvm::{Block, Value};
use crate::loops::Finish;

impl Emitter<'_> {
    /// Goes on only if `condition` holds, and otherwise to `other`.
    pub(super) fn continue_if(&mut self, condition: Value, name: &str, other: Block) {
        let next = self.block(name);
        self.b.branch(condition, next, other);
        self.b.move_to(next);
    }

    /// The values of `then` if `condition` holds, and those of `otherwise` if not.
    pub(super) fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        if let Some(known) = condition.as_int() {
            return if known != 0 { then(self) } else { otherwise(self) };
        }
        let other = self.block("polly.else");
        self.continue_if(condition, "polly.then", other);
        let (first, first_end) = (then(self), self.b.block());
        other.move_after(first_end);
        self.b.move_to(other);
        let (second, second_end) = (otherwise(self), self.b.block());
        let merge = self.block("polly.merge");
        for end in [first_end, second_end] {
            self.b.move_to(end);
            self.b.jump(merge);
        }
        self.b.move_to(merge);
        first.into_iter().zip(second).map(|(a, b)| self.b.phi(a.ty(), "", &[(a, first_end), (b, second_end)])).collect()
    }

    /// The same for branches that have no values.
    pub(super) fn choose(&mut self, condition: Value, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let run_then = |this: &mut Self| {
            then(this);
            Vec::new()
        };
        let run_otherwise = |this: &mut Self| {
            otherwise(this);
            Vec::new()
        };
        self.either(condition, run_then, run_otherwise);
    }

    pub(super) fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        self.choose(condition, then, |_| {});
    }

    pub(super) fn mark_latch(&self, latch: Value, finish: Finish) {
        latch.add_loop_property(PROCESSED, None);
        if finish > Finish::Free {
            latch.add_loop_property("llvm.loop.isvectorized", Some(self.b.metadata_number(1)));
            latch.add_loop_property("llvm.loop.unroll.disable", None);
        }
    }

    /// The same number. No metadata turns strength reduction off, but it cannot see through this, which costs nothing.
    fn hidden(&self, counter: Value) -> Value {
        self.b.intrinsic("llvm.expect", counter.ty(), &[counter, counter.ty().zero()])
    }

    /// A loop that runs at least once. `body` turns the carried values into the next ones.
    /// Returns the first value of the variable that did not run, then the carried values.
    pub(super) fn repeat(
        &mut self,
        [first, last, step]: [Value; 3],
        finish: Finish,
        carried: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (before, header) = (self.b.block(), self.block("polly.loop_header"));
        self.b.jump(header);
        self.b.move_to(header);
        let var = self.b.phi(first.ty(), "polly.indvar", &[(first, before)]);
        let phis: Vec<Value> = carried.iter().map(|&start| self.b.phi(start.ty(), "", &[(start, before)])).collect();
        let seen = if finish == Finish::Verbatim { self.hidden(var) } else { var };
        let results = body(self, seen, &phis);
        let (next, exit) = (self.b.add_exact(var, step).named("polly.indvar_next"), self.block("polly.loop_exit"));
        let results = [vec![next], results].concat();
        std::iter::once(&var)
            .chain(&phis)
            .zip(&results)
            .for_each(|(phi, &result)| phi.add_incoming(result, self.b.block()));
        self.mark_latch(self.b.branch(self.b.at_most(next, last), header, exit), finish);
        self.b.move_to(exit);
        results
    }

    /// A loop that may not run at all.
    pub(super) fn count(&mut self, range: [Value; 3], finish: Finish, body: impl FnOnce(&mut Self, Value)) {
        let once = |this: &mut Self, var, _: &[Value]| {
            body(this, var);
            Vec::new()
        };
        self.when(self.b.at_most(range[0], range[1]), |this| _ = this.repeat(range, finish, &[], once));
    }
}
