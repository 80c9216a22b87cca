//! This thread's isl context: its options, its errors and its budget.

use super::ffi::{Raw, borrowed_text};
use super::meter;
use isl_rs::{Context, Error, Options, Val};
use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

unsafe extern "C" {
    // isl-rs has nothing of `isl_ast_build`.
    fn isl_options_set_ast_build_atomic_upper_bound(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_ast_build_detect_min_max(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_ast_build_scale_strides(ctx: Raw, value: c_int) -> c_int;
    // isl-rs reads this text even if it is null.
    fn isl_ctx_last_error_msg(ctx: Raw) -> *const c_char;
}

/// `ISL_ON_ERROR_CONTINUE`: a failed call prints nothing and returns.
const ON_ERROR_CONTINUE: i32 = 1;

thread_local! {
    static CONTEXT: Context = new_context();
    static LIVE_OBJECTS: Cell<usize> = const { Cell::new(0) };
}

fn new_context() -> Context {
    let context = Context::alloc();
    let outcomes = [
        Options::set_on_error(&context, ON_ERROR_CONTINUE),
        Options::set_schedule_maximize_band_depth(&context, 1),
        Options::set_schedule_whole_component(&context, 1),
        Options::set_schedule_max_coefficient(&context, 8),
        Options::set_schedule_max_constant_term(&context, 16),
    ];
    assert!(outcomes.iter().all(Result::is_ok), "isl takes its options");
    unsafe {
        isl_options_set_ast_build_atomic_upper_bound(context.ptr as Raw, 1);
        isl_options_set_ast_build_detect_min_max(context.ptr as Raw, 1);
        // The variable of a loop is its row, even if that takes only every other value.
        isl_options_set_ast_build_scale_strides(context.ptr as Raw, 0);
    }
    context
}

pub(super) fn ctx() -> Raw {
    CONTEXT.with(|context| context.ptr as Raw)
}

pub(super) fn count_object(change: isize) {
    LIVE_OBJECTS.set(LIVE_OBJECTS.get().wrapping_add_signed(change));
}

/// Whether every isl object of this thread has been dropped.
pub fn context_is_unused() -> bool {
    LIVE_OBJECTS.get() == 0
}

/// Why an isl call gave no result.
#[derive(Debug)]
pub enum Failure {
    Budget,
    Error(String),
}

pub(super) fn pending_error() -> Error {
    CONTEXT.with(Context::last_error)
}

pub(super) fn failed() -> bool {
    pending_error() != Error::None_
}

pub(super) fn forget_error() {
    CONTEXT.with(Context::reset_error);
}

/// Unwinds with the pending error. An error met after the budget ran out is its consequence.
pub(super) fn fail() -> ! {
    let message = unsafe { isl_ctx_last_error_msg(ctx()) };
    let message = if message.is_null() { String::new() } else { borrowed_text(message) };
    let over_budget = pending_error() == Error::Quota || spent();
    forget_error();
    resume_unwind(Box::new(if over_budget { Failure::Budget } else { Failure::Error(message) }))
}

/// `None` if isl reports an error. A spent budget unwinds further.
pub(super) fn attempt<T>(work: impl FnOnce() -> T) -> Option<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(failure) if matches!(failure.downcast_ref(), Some(Failure::Error(_))) => None,
        Err(failure) => resume_unwind(failure),
    }
}

/// Whether the current budget is used up: even the smallest allocation then fails.
pub fn spent() -> bool {
    forget_error();
    CONTEXT.with(Val::zero).is_err()
}

pub const UNLIMITED: u64 = 0;

/// From now on isl may take that many operations, as [`meter`] counts them.
pub fn budget(operations: u64) {
    CONTEXT.with(|context| {
        context.reset_error();
        context.set_max_operations(UNLIMITED);
    });
    meter::allow((operations != UNLIMITED).then_some(operations));
}

/// Makes isl's next allocation or pivot fail, and all after it: isl has counted more than one of them.
pub(super) fn exhaust_budget() {
    CONTEXT.with(|context| context.set_max_operations(1));
}
