//! Loops that run on OpenMP's threads. They take chunks from a shared counter, and call only
//! `GOMP_parallel` and `omp_get_max_threads`, which libgomp and libomp both have.

use super::join::Team;
use super::{Emitter, Offsets, library};
use crate::ast::{Ast, Loop};
use crate::llvm::{Opcode, Value};
use crate::model::ArrayId;

/// Nodes that a team must run between them to pay for starting it.
const WORK_FOR_A_TEAM: i64 = 200_000;
const CHUNKS_PER_THREAD: i64 = 8;

#[derive(Default)]
pub struct Threads {
    most: Option<Value>,
    /// The room for packed operands that one thread needs.
    pub pack_bytes: i64,
    pub teams: Vec<Team>,
}

impl Emitter<'_> {
    /// How many threads may work at once.
    pub(super) fn count_threads(&mut self, ast: &Ast) -> Value {
        let mut is_threaded = false;
        for node in ast.descendants() {
            match node {
                Ast::For(inner) => is_threaded |= inner.style.threads,
                Ast::Product(kernel) => {
                    is_threaded |= kernel.product.threads;
                    self.threads.pack_bytes = self.threads.pack_bytes.max(self.pack_layout(kernel).1);
                }
                _ => {}
            }
        }
        let b = &self.b;
        self.threads.most = is_threaded.then(|| library::thread_count(b));
        self.threads.most.unwrap_or(b.int(1))
    }

    /// About how many nodes run, taking the middle iteration of each loop for all.
    fn work(&mut self, ast: &Ast) -> Value {
        let length =
            |this: &Self, first, last| this.b.max(this.b.add(this.b.sub(last, first), this.b.int(1)), this.b.int(0));
        match ast {
            Ast::Run(run) => self.b.int(self.body(run).len() as i64),
            Ast::Product(kernel) => kernel.ranges.iter().fold(self.b.int(1), |all, [first, last]| {
                self.b.mul(all, length(self, self.value(first), self.value(last)))
            }),
            Ast::For(inner) => {
                let (first, last) = (self.value(&inner.first), self.value(&inner.last));
                self.set_var(inner.depth, self.b.binary(Opcode::LLVMAShr, self.b.add(first, last), self.b.int(1)));
                let body = self.work(&inner.body);
                self.b.mul(length(self, first, last), body)
            }
            _ => ast.children().iter().fold(self.b.int(0), |sum, child| {
                let work = self.work(child);
                self.b.add(sum, work)
            }),
        }
    }

    pub(super) fn threaded_loop(&mut self, inner: &Loop, first: Value, last: Value) {
        self.set_var(inner.depth, self.b.binary(Opcode::LLVMAShr, self.b.add(first, last), self.b.int(1)));
        let body = self.work(&inner.body);
        let work = self.b.mul(body, self.b.add(self.b.sub(last, first), self.b.int(1)));
        let group = inner.step * i64::from(inner.style.copies.unwrap_or(1) * inner.style.lanes.unwrap_or(1));
        // Neighbouring lanes share cache lines, so each thread gets one stretch of them.
        let chunks = if inner.style.lanes.is_some() { 1 } else { CHUNKS_PER_THREAD };
        let scop = self.scop;
        let is_private = |array| crate::ast::is_private(scop, array, inner.depth);
        let is_in_memory = |array: ArrayId| scop.arrays[array].is_memory() || self.buffers.contains_key(&array);
        let shared: Vec<ArrayId> =
            scop.array_ids().filter(|&array| !is_in_memory(array) && !is_private(array)).collect();
        shared.into_iter().for_each(|array| _ = self.scalar_slot(array, &Offsets::new()));
        self.share([first, last], group, chunks, work, |this, first, last| {
            this.slots.retain(|&(array, ..), _| !is_private(array));
            this.styled(inner, first, last, &[Offsets::new()]);
        });
    }

    /// Cuts a range into `chunks` for each thread, of a multiple of `group`, and runs `each` on them.
    pub(super) fn share(
        &mut self,
        [first, last]: [Value; 2],
        group: i64,
        chunks: i64,
        work: Value,
        each: impl FnOnce(&mut Self, Value, Value),
    ) {
        let (wide, most) = (self.index_type(), self.threads.most.expect("the threads have been counted"));
        let [next, seats] = ["polly.par.next", "polly.par.seats"].map(|name| self.stack_slot(wide, name).aligned(8));
        let b = &self.b;
        let size =
            if self.options.force { most } else { b.select(b.at_most(b.int(WORK_FOR_A_TEAM), work), most, b.int(1)) };
        let groups =
            b.binary(Opcode::LLVMSDiv, b.max(b.sub(last, first), b.int(0)), b.mul(size, b.int(group * chunks)));
        let chunk = b.mul(b.add(groups, b.int(1)), b.int(group));
        b.store(first, next, 0, None);
        b.store(b.int(0), seats, 0, None);
        let count = b.resize(size, b.function.int_type(32), true);
        let size = self.stack_slot(count.ty(), "polly.par.size");
        self.b.store(count, size, 0, None);

        let [entry, take, exit] =
            ["polly.par.setup", "polly.par.next_chunk", "polly.par.exit"].map(|name| self.block(name));
        let outer = (std::mem::replace(&mut self.frame, entry), self.packs, self.slots.clone());
        self.b.jump(entry);
        self.b.move_to(entry);
        let b = &self.b;
        self.packs = self
            .packs
            .map(|packs| b.offset(packs, b.mul(b.fetch_add(seats, b.int(1)), b.int(self.threads.pack_bytes))));
        b.jump(take);
        b.move_to(take);
        let start = b.fetch_add(next, chunk);
        self.continue_if(b.at_most(start, last), "polly.par.chunk", exit);
        let end = self.b.min(self.b.add(start, self.b.sub(chunk, self.b.int(1))), last);
        each(self, start, end);
        self.b.jump(take).add_loop_property(super::PROCESSED, None);
        exit.move_after(self.b.block());
        self.b.move_to(exit);
        (self.frame, self.packs, self.slots) = outer;
        self.threads.teams.push(Team { entry, exit, size });
    }
}
