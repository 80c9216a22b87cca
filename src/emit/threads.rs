//! Teams of threads, which take chunks of a range from a shared counter.

use super::{Emitter, PROCESSED, join};
use crate::llvm::{Opcode, Value};
use crate::loops::Team;

impl Emitter<'_> {
    fn shared_variable(&self, start: Value, name: &str) -> Value {
        let slot = self.stack_slot(start.ty(), name).aligned(8);
        self.b.store(start, slot, 0, None);
        slot
    }

    /// Adds to a counter of the team, and returns its old value. An atomic addition takes some twenty cycles.
    pub(super) fn take_from(&mut self, counter: Value, amount: Value, is_alone: Value) -> Value {
        let plainly = |this: &mut Self| {
            let old = this.b.load(amount.ty(), counter, 0, None);
            this.b.store(this.b.add(old, amount), counter, 0, None);
            vec![old]
        };
        self.either(is_alone, plainly, |this| vec![this.b.fetch_add(counter, amount)])[0]
    }

    pub(super) fn team(&mut self, team: &Team) {
        let (b, [first, last]) = (&self.b, team.range.each_ref().map(|bound| self.value(bound)));
        let most = self.storage.threads.expect("the threads have been counted");
        let threads = b.select(self.test(&team.is_worth_threads), most, b.int(1));
        let is_alone = b.at_most(threads, b.int(1));
        // One thread has no load to balance.
        let chunks = b.select(is_alone, b.int(1), b.mul(threads, b.int(team.chunks_per_thread)));
        let one_unit_each = b.mul(chunks, b.int(team.unit));
        let units = b.add(b.binary(Opcode::LLVMSDiv, b.max(b.sub(last, first), b.int(0)), one_unit_each), b.int(1));
        let chunk = b.mul(units, b.int(team.unit));
        let next = self.shared_variable(first, "polly.par.next");
        let seats = self.shared_variable(b.int(0), "polly.par.seats");
        let size = self.shared_variable(b.resize(threads, b.function.int_type(32), true), "polly.par.size");

        let [entry, take, exit] =
            ["polly.par.setup", "polly.par.next_chunk", "polly.par.exit"].map(|name| self.block(name));
        self.b.jump(entry);
        self.b.move_to(entry);
        self.open_team_frame(team.depth, seats, is_alone);
        self.b.jump(take);
        self.b.move_to(take);
        let start = self.take_from(next, chunk, is_alone);
        self.continue_if(self.b.at_most(start, last), "polly.par.chunk", exit);
        let end = self.b.min(self.b.add(start, self.b.sub(chunk, self.b.int(1))), last);
        self.vars.extend(team.chunk.into_iter().zip([start, end]));
        self.steps(&team.body);
        self.b.jump(take).add_loop_property(PROCESSED, None);
        exit.move_after(self.b.block());
        self.b.move_to(exit);
        self.close_team_frame();
        self.teams.push(join::Team { entry, exit, size });
    }
}
