//! Charges the budget for the work that isl does not count.
//!
//! To isl, a pivot is one operation, however large the tableau and its numbers, so a problem whose
//! coefficients explode would never run out. The linker sends two functions that every pivot calls
//! through here (see `build.rs`). The charges depend on the input alone.

use super::context::exhaust_budget;
use super::ffi::Raw;
use std::cell::Cell;
use std::ffi::{c_int, c_uint};

/// About how many small multiplications take as long as one of isl's operations.
const STEPS_PER_OPERATION: u64 = 128;

unsafe extern "C" {
    fn __real_isl_seq_normalize(ctx: Raw, row: Raw, length: c_uint);
    fn __real_isl_mp_int_gcd(first: Raw, second: Raw, result: Raw) -> c_int;
    fn isl_mp_int_count_bits(number: Raw) -> c_int;
}

// They are for our own isl alone.
std::arch::global_asm!(".hidden __wrap_isl_seq_normalize", ".hidden __wrap_isl_mp_int_gcd");

thread_local! {
    static STEPS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// 0 lifts the limit.
pub(super) fn reset(operations: u64) {
    STEPS_LEFT.set(if operations == 0 { u64::MAX } else { operations.saturating_mul(STEPS_PER_OPERATION) });
}

fn charge(steps: u64) {
    match STEPS_LEFT.get().checked_sub(steps) {
        Some(left) => STEPS_LEFT.set(left),
        None => exhaust_budget(),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_seq_normalize(ctx: Raw, row: Raw, length: c_uint) {
    charge(length.into());
    unsafe { __real_isl_seq_normalize(ctx, row, length) }
}

/// The binary algorithm takes a subtraction of whole numbers for each bit.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_mp_int_gcd(first: Raw, second: Raw, result: Raw) -> c_int {
    let bits = u64::from(unsafe { isl_mp_int_count_bits(first).max(isl_mp_int_count_bits(second)) }.unsigned_abs());
    charge(bits * (4 + bits / 32));
    unsafe { __real_isl_mp_int_gcd(first, second, result) }
}
