//! The calls that new code makes and the original did not. None of them shows in `errno`.
//!
//! [`Target`](crate::target::Target) says which of them may be used. Each function here may append
//! blocks to the function, and leaves the builder at the end of the last.

use crate::llvm::{Builder, Predicate, Type, Value};
use crate::target::runtime::{self, ALLOCATE, COUNT_THREADS, FREE, PRINT, RUN_TEAM, WRITE};

const STANDARD_ERROR: i64 = 2;

/// A pointer to `bytes` of memory, or null. Needs `Target::heap`.
pub fn allocate(b: &Builder, bytes: Value) -> Value {
    let (pointer, size) = (b.function.pointer_type(), b.function.int_type(b.function.pointer_bits()));
    let bytes = b.resize(bytes, size, false);
    let can_allocate = is_linked(b, ALLOCATE, pointer, &[size]);
    let can_free = is_linked(b, FREE, b.function.void_type(), &[pointer]);
    value_or_zero(b, b.and(can_allocate, can_free), || call_keeping_errno(b, ALLOCATE, pointer, &[bytes]))
}

/// Gives back what [`allocate`] returned, which was not null.
pub fn free(b: &Builder, storage: Value) {
    call_keeping_errno(b, FREE, b.function.void_type(), &[storage]);
}

/// The address of this thread's `errno`, unless it is not known how the platform finds it. It is
/// null in a program that has no way to ask for it.
pub fn errno_cell(b: &Builder) -> Option<Value> {
    let (name, pointer) = (runtime::errno_function(b.function)?, b.function.pointer_type());
    Some(value_or_zero(b, is_linked(b, name, pointer, &[]), || call(b, name, pointer, &[])))
}

/// How many threads may work at once, as an `i64`. Needs `Target::threads`.
pub fn thread_count(b: &Builder) -> Value {
    let count = call_keeping_errno(b, COUNT_THREADS, b.function.int_type(32), &[]);
    b.resize(count, b.function.int_type(64), true)
}

/// Runs `worker(argument)` on each of `size` threads, this one among them, and waits for all.
pub(super) fn run_team(b: &Builder, worker: Value, argument: Value, size: Value) {
    let flags = size.ty().zero();
    let call = call_keeping_errno(b, RUN_TEAM, b.function.void_type(), &[worker, argument, size, flags]);
    // Some ABIs want whole registers. Neither number is negative, so either extension does.
    call.add_call_attribute(Some(2), "signext");
    call.add_call_attribute(Some(3), "signext");
}

/// Writes the bytes from `start` up to `end` to standard error. Needs `runtime::has_standard_error`.
pub(super) fn write_error(b: &Builder, start: Value, end: Value) {
    let (int, size) = (b.function.int_type(32), b.function.int_type(b.function.pointer_bits()));
    let length = b.sub(b.resize(end, size, false), b.resize(start, size, false));
    let can_write = is_linked(b, WRITE, size, &[int, start.ty(), size]);
    value_or_zero(b, can_write, || call_keeping_errno(b, WRITE, size, &[int.constant(STANDARD_ERROR), start, length]));
}

/// `printf` to standard error, for the end of the program. It is linked strongly, since a weak
/// reference takes nothing from a static C library. Needs `runtime::has_standard_error`.
pub(super) fn print_error(b: &Builder, format: Value, arguments: &[Value]) {
    let int = b.function.int_type(32);
    b.call(PRINT, int, &[&[int.constant(STANDARD_ERROR), format], arguments].concat(), Some(2));
}

/// Declares a function of the C library, and tests whether the program has it.
fn is_linked(b: &Builder, name: &str, result: Type, parameters: &[Type]) -> Value {
    is_not_null(b, b.function.declare(name, result, parameters, runtime::links_weakly(b.function)))
}

fn is_not_null(b: &Builder, pointer: Value) -> Value {
    b.compare(Predicate::LLVMIntNE, pointer, pointer.ty().zero())
}

fn call(b: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let call = b.call(name, result, arguments, None);
    call.add_call_attribute(None, "nounwind");
    // LLVM would otherwise be free to call another function in its place, such as `calloc`.
    call.add_call_attribute(None, "nobuiltin");
    call
}

/// `malloc` sets it when it fails, and an OpenMP runtime as it starts or when a wait is cut short.
/// The accesses are volatile, since LLVM may hold that the call leaves `errno` alone.
fn call_keeping_errno(b: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let Some(cell) = errno_cell(b) else { return call(b, name, result, arguments) };
    let has_cell = is_not_null(b, cell);
    let saved = value_or_zero(b, has_cell, || b.load(b.function.int_type(32), cell, 0, None).volatile());
    let returned = call(b, name, result, arguments);
    value_or_zero(b, has_cell, || {
        b.store(saved, cell, 0, None).volatile();
        saved
    });
    returned
}

/// Runs `then` only if `condition` holds.
pub(super) fn value_or_zero(b: &Builder, condition: Value, then: impl FnOnce() -> Value) -> Value {
    if condition.as_int().is_some_and(|known| known != 0) {
        return then();
    }
    let before = b.block();
    let first = b.new_block("polly.library");
    b.move_to(first);
    let value = then();
    let last = b.block();
    let after = b.new_block("polly.after_library");
    b.jump(after);
    b.move_to(before);
    b.branch(condition, first, after);
    b.move_to(after);
    b.phi(value.ty(), "", &[(value, last), (value.ty().zero(), before)])
}
