//! The calls that new code makes and the original did not. None of them shows in `errno`.
//!
//! [`Target`](crate::target::Target) says which of them may be used. Each function here may append
//! blocks to the function, and leaves the builder at the end of the last.

use crate::llvm::{Builder, Value};

/// A pointer to `bytes` of memory, or null. Needs `Target::heap`.
pub fn allocate(b: &Builder, bytes: Value) -> Value {
    let bytes = b.resize(bytes, b.function.int_type(b.function.pointer_bits()), false);
    keeping_errno(b, || b.call("malloc", b.function.pointer_type(), &[bytes], None))
}

/// Gives back what [`allocate`] returned, which was not null.
pub fn free(b: &Builder, storage: Value) {
    keeping_errno(b, || b.call("free", b.function.void_type(), &[storage], None));
}

/// The address of this thread's `errno`, unless it is not known how the platform finds it.
pub fn errno_cell(b: &Builder) -> Option<Value> {
    let name = match b.function.triple() {
        triple if triple.contains("apple") => "__error",
        triple if triple.contains("linux") => "__errno_location",
        _ => return None,
    };
    Some(b.call(name, b.function.pointer_type(), &[], None))
}

/// How many threads may work at once, as an `i64`. Needs `Target::threads`.
pub fn thread_count(b: &Builder) -> Value {
    let count = keeping_errno(b, || b.call("omp_get_max_threads", b.function.int_type(32), &[], None));
    b.resize(count, b.function.int_type(64), true)
}

/// Runs `worker(argument)` on each of `size` threads, this one among them, and waits for all.
pub(super) fn run_team(b: &Builder, worker: Value, argument: Value, size: Value) {
    let arguments = [worker, argument, size, size.ty().zero()];
    keeping_errno(b, || b.call("GOMP_parallel", b.function.void_type(), &arguments, None));
}

fn keeping_errno(b: &Builder, call: impl FnOnce() -> Value) -> Value {
    let Some(cell) = errno_cell(b) else { return call() };
    let saved = b.load(b.function.int_type(32), cell, 0, None);
    let result = call();
    b.store(saved, cell, 0, None);
    result
}
