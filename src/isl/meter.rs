//! Counts isl's work in units that follow time, and stops isl when its budget is spent.
//!
//! isl's own count takes an allocation or a pivot as one operation, however large the tableau and
//! its numbers, and cannot be read. So the linker sends the functions that all heavy work passes
//! through here (see `build.rs`). The charges depend on the input alone. They are in steps of
//! about a nanosecond, as fitted to the times of the stages on the benchmarks and on hard nests.

use super::context::exhaust_budget;
use super::ffi::Raw;
use std::cell::Cell;
use std::ffi::{c_int, c_uint};

const STEPS_PER_OPERATION: u64 = 256;
/// An `isl_int` is a pointer, or a small number above a tag bit.
const UNBOXED_ONE: u64 = 1 << 32 | 1;

// They are for our own isl alone.
std::arch::global_asm!(
    ".hidden __wrap_isl_calloc_or_die",
    ".hidden __wrap_isl_seq_normalize",
    ".hidden __wrap_isl_seq_inner_product",
    ".hidden __wrap_isl_seq_cpy",
    ".hidden __wrap_isl_mp_int_gcd"
);

unsafe extern "C" {
    fn __real_isl_calloc_or_die(ctx: Raw, count: usize, size: usize) -> Raw;
    fn __real_isl_seq_normalize(ctx: Raw, row: Raw, length: c_uint);
    fn __real_isl_seq_inner_product(first: Raw, second: Raw, length: c_uint, result: Raw);
    fn __real_isl_seq_cpy(to: Raw, from: Raw, length: c_uint);
    fn __real_isl_mp_int_gcd(first: Raw, second: Raw, result: Raw) -> c_int;
    fn isl_mp_int_count_bits(number: Raw) -> c_int;
}

struct Meter {
    /// All that this thread has taken.
    steps: Cell<u64>,
    /// The count at which the budget is spent.
    limit: Cell<u64>,
}

thread_local! {
    static METER: Meter = const { Meter { steps: Cell::new(0), limit: Cell::new(u64::MAX) } };
}

/// All the operations that isl has taken on this thread.
pub fn operations() -> u64 {
    METER.with(|meter| meter.steps.get()) / STEPS_PER_OPERATION
}

/// Allows that many more operations, or any number.
pub(super) fn allow(operations: Option<u64>) {
    let steps = operations.map_or(u64::MAX, |operations| operations.saturating_mul(STEPS_PER_OPERATION));
    METER.with(|meter| meter.limit.set(meter.steps.get().saturating_add(steps)));
}

/// Runs `work` without counting its operations.
pub fn unmetered<T>(work: impl FnOnce() -> T) -> T {
    let (steps, limit) = METER.with(|meter| (meter.steps.get(), meter.limit.replace(u64::MAX)));
    let result = work();
    METER.with(|meter| {
        meter.steps.set(steps);
        meter.limit.set(limit);
    });
    result
}

fn charge(steps: u64) {
    METER.with(|meter| {
        meter.steps.set(meter.steps.get().saturating_add(steps));
        if meter.steps.get() > meter.limit.get() {
            meter.limit.set(u64::MAX);
            exhaust_budget();
        }
    });
}

/// Stands for the making and freeing of an object.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_calloc_or_die(ctx: Raw, count: usize, size: usize) -> Raw {
    charge(700);
    unsafe { __real_isl_calloc_or_die(ctx, count, size) }
}

/// Ends the work of a pivot on each row.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_seq_normalize(ctx: Raw, row: Raw, length: c_uint) {
    charge(45 * u64::from(length));
    // isl looks at every entry for the least, though a denominator of 1 comes first in most rows.
    if length == 0 || unsafe { *row.cast::<u64>() } != UNBOXED_ONE {
        unsafe { __real_isl_seq_normalize(ctx, row, length) }
    }
}

/// Tests a point against a constraint.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_seq_inner_product(first: Raw, second: Raw, length: c_uint, result: Raw) {
    charge(2 * u64::from(length));
    unsafe { __real_isl_seq_inner_product(first, second, length, result) }
}

/// Stands for the copying and simplifying of constraints, and the building of tableaus.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_seq_cpy(to: Raw, from: Raw, length: c_uint) {
    charge(45 * u64::from(length));
    unsafe { __real_isl_seq_cpy(to, from, length) }
}

/// Numbers beyond 32 bits. The binary algorithm takes a subtraction of whole numbers for each bit.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_mp_int_gcd(first: Raw, second: Raw, result: Raw) -> c_int {
    let bits = u64::from(unsafe { isl_mp_int_count_bits(first).max(isl_mp_int_count_bits(second)) }.unsigned_abs());
    charge(10 * bits * (4 + bits / 32));
    unsafe { __real_isl_mp_int_gcd(first, second, result) }
}
