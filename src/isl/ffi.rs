//! The calling conventions of isl, the per-thread context and its operation budget.

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint, c_ulong, c_void};

pub(super) type Raw = *mut c_void;

unsafe extern "C" {
    fn isl_options_set_on_error(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_schedule_maximize_band_depth(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_schedule_whole_component(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_schedule_max_coefficient(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_schedule_max_constant_term(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_ast_build_atomic_upper_bound(ctx: Raw, value: c_int) -> c_int;
    fn isl_options_set_ast_build_detect_min_max(ctx: Raw, value: c_int) -> c_int;
    fn isl_ctx_last_error(ctx: Raw) -> c_int;
    fn isl_ctx_last_error_msg(ctx: Raw) -> *const c_char;
    fn isl_ctx_reset_error(ctx: Raw);
    fn isl_ctx_set_max_operations(ctx: Raw, operations: c_ulong);
    fn isl_ctx_reset_operations(ctx: Raw);
    fn isl_id_alloc(ctx: Raw, name: *const c_char, user: Raw) -> Raw;
    fn isl_id_get_name(id: Raw) -> *const c_char;
    fn isl_id_free(id: Raw) -> Raw;
    fn isl_val_int_from_si(ctx: Raw, value: c_long) -> Raw;
    fn isl_val_read_from_str(ctx: Raw, text: *const c_char) -> Raw;
    fn isl_val_is_int(value: Raw) -> c_int;
    fn isl_val_cmp_si(value: Raw, other: c_long) -> c_int;
    fn isl_val_get_num_si(value: Raw) -> c_long;
    fn isl_val_free(value: Raw) -> Raw;
    fn free(memory: Raw);
}

const ON_ERROR_CONTINUE: c_int = 1;
const ERROR_NONE: c_int = 0;
const ERROR_INVALID: c_int = 5;
const ERROR_QUOTA: c_int = 6;

thread_local! {
    static CONTEXT: isl_rs::Context = new_context();
    static LIVE_OBJECTS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

fn new_context() -> isl_rs::Context {
    let context = isl_rs::Context::alloc();
    let raw = context.ptr as Raw;
    unsafe {
        isl_options_set_on_error(raw, ON_ERROR_CONTINUE);
        isl_options_set_schedule_maximize_band_depth(raw, 1);
        isl_options_set_schedule_whole_component(raw, 1);
        isl_options_set_schedule_max_coefficient(raw, 8);
        isl_options_set_schedule_max_constant_term(raw, 16);
        isl_options_set_ast_build_atomic_upper_bound(raw, 1);
        isl_options_set_ast_build_detect_min_max(raw, 1);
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

pub(super) fn failed() -> bool {
    unsafe { isl_ctx_last_error(ctx()) != ERROR_NONE }
}

/// Whether that was the pending error.
pub(super) fn forget_invalid_argument() -> bool {
    let is_invalid = unsafe { isl_ctx_last_error(ctx()) } == ERROR_INVALID;
    if is_invalid {
        unsafe { isl_ctx_reset_error(ctx()) };
    }
    is_invalid
}

/// Unwinds with the pending error. An error met after the budget ran out is its consequence.
fn fail() -> ! {
    let message = unsafe { isl_ctx_last_error_msg(ctx()) };
    let message = if message.is_null() { String::new() } else { borrowed_text(message) };
    let over_budget = unsafe { isl_ctx_last_error(ctx()) } == ERROR_QUOTA || spent();
    unsafe { isl_ctx_reset_error(ctx()) };
    let failure = if over_budget { Failure::Budget } else { Failure::Error(message) };
    std::panic::resume_unwind(Box::new(failure))
}

/// `None` if isl reports an error. A spent budget unwinds further.
pub(super) fn attempt<T>(work: impl FnOnce() -> T) -> Option<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
        Ok(result) => Some(result),
        Err(failure) if matches!(failure.downcast_ref(), Some(Failure::Error(_))) => None,
        Err(failure) => std::panic::resume_unwind(failure),
    }
}

/// Whether the current budget is used up: even the smallest allocation then fails.
pub fn spent() -> bool {
    unsafe {
        let probe = isl_val_int_from_si(ctx(), 0);
        let spent = probe.is_null();
        isl_val_free(probe);
        isl_ctx_reset_error(ctx());
        spent
    }
}

/// Starts a phase that may take `operations` isl operations; 0 lifts the limit.
pub fn budget(operations: u64) {
    unsafe {
        isl_ctx_reset_error(ctx());
        isl_ctx_reset_operations(ctx());
        isl_ctx_set_max_operations(ctx(), operations as c_ulong);
    }
    super::meter::reset(operations);
}

/// Makes isl's next operation fail.
pub(super) fn exhaust_budget() {
    unsafe { isl_ctx_set_max_operations(ctx(), 1) };
}

pub(super) fn checked(raw: Raw) -> Raw {
    if raw.is_null() {
        fail()
    }
    raw
}

/// Forgets the error of a call that may fail on the user's text.
pub(super) fn parsed(raw: Raw) -> Option<Raw> {
    unsafe { isl_ctx_reset_error(ctx()) };
    (!raw.is_null()).then_some(raw)
}

fn borrowed_text(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

pub(super) fn owned_text(text: *mut c_char) -> String {
    let copy = borrowed_text(checked(text.cast()).cast());
    unsafe { free(text.cast()) };
    copy
}

pub(super) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).expect("no NUL is left")
}

/// `enum isl_dim_type`. The dimensions of a set are `Out`.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum Dim {
    Param = 1,
    In = 2,
    Out = 3,
    Div = 4,
}

/// A Rust value as an argument of isl. `take` says that the callee consumes it.
pub(super) trait Arg {
    type C;
    fn pass(self, take: bool) -> Self::C;
}

/// A result of isl as a Rust value.
pub(super) trait Ret {
    type C;
    fn receive(raw: Self::C) -> Self;
}

impl Arg for Dim {
    type C = Dim;
    fn pass(self, _: bool) -> Dim {
        self
    }
}

impl Arg for usize {
    type C = c_uint;
    fn pass(self, _: bool) -> c_uint {
        self as c_uint
    }
}

/// An `isl_val`, always consumed.
impl Arg for i128 {
    type C = Raw;
    fn pass(self, _: bool) -> Raw {
        match c_long::try_from(self) {
            Ok(small) => unsafe { isl_val_int_from_si(ctx(), small) },
            Err(_) => unsafe { isl_val_read_from_str(ctx(), c_text(&self.to_string()).as_ptr()) },
        }
    }
}

/// An `isl_id`, always consumed.
impl Arg for &str {
    type C = Raw;
    fn pass(self, _: bool) -> Raw {
        unsafe { isl_id_alloc(ctx(), c_text(self).as_ptr(), std::ptr::null_mut()) }
    }
}

impl Ret for usize {
    type C = c_int;
    fn receive(raw: c_int) -> usize {
        if raw < 0 || failed() {
            fail()
        }
        raw as usize
    }
}

impl Ret for bool {
    type C = c_int;
    fn receive(raw: c_int) -> bool {
        usize::receive(raw) != 0
    }
}

/// An `isl_val`; `None` unless it is an integer of 64 bits.
impl Ret for Option<i64> {
    type C = Raw;
    fn receive(raw: Raw) -> Self {
        let raw = checked(raw);
        unsafe {
            let fits = isl_val_is_int(raw) > 0
                && isl_val_cmp_si(raw, c_long::MAX) <= 0
                && isl_val_cmp_si(raw, c_long::MIN) >= 0;
            let value = fits.then(|| isl_val_get_num_si(raw));
            isl_val_free(raw);
            value
        }
    }
}

/// The name of an `isl_id`.
impl Ret for String {
    type C = Raw;
    fn receive(raw: Raw) -> String {
        let name = borrowed_text(unsafe { isl_id_get_name(checked(raw)) });
        unsafe { isl_id_free(raw) };
        name
    }
}

/// Some isl functions swallow an inner failure and return a weaker result.
pub(super) fn reject_hidden_failure() {
    if failed() {
        fail()
    }
}

/// Calls the isl function with the given name.
macro_rules! call {
    ($name:expr, $take:expr, ($($arg:expr => $ty:ty),*) -> $ret:ty) => {{
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            #[link_name = $name]
            fn isl_function($(_: <$ty as $crate::isl::ffi::Arg>::C),*) -> <$ret as $crate::isl::ffi::Ret>::C;
        }
        let raw = unsafe { isl_function($($crate::isl::ffi::Arg::pass($arg, $take)),*) };
        <$ret as $crate::isl::ffi::Ret>::receive(raw)
    }};
}

/// Declares an isl type and its methods. `take` and `keep` repeat isl's own annotation of the
/// arguments, `new` marks a constructor, and `= "name"` gives a C name that differs.
macro_rules! object {
    ($type:ident $prefix:literal {
        $($mode:ident $name:ident $(= $c_name:literal)? ($($arg:ident: $ty:ty),*) -> $ret:ty;)*
    }) => {
        pub struct $type(pub(super) $crate::isl::ffi::Raw);

        const _: () = {
            use $crate::isl::ffi::{self, Raw};
            unsafe extern "C" {
                #[link_name = concat!($prefix, "_copy")]
                fn copy(object: Raw) -> Raw;
                #[link_name = concat!($prefix, "_free")]
                fn free(object: Raw) -> Raw;
            }
            impl ffi::Arg for &$type {
                type C = Raw;
                fn pass(self, take: bool) -> Raw {
                    if take { unsafe { copy(self.0) } } else { self.0 }
                }
            }
            impl ffi::Ret for $type {
                type C = Raw;
                fn receive(raw: Raw) -> Self {
                    let object = $type(ffi::checked(raw));
                    ffi::count_object(1);
                    ffi::reject_hidden_failure();
                    object
                }
            }
            impl Clone for $type {
                fn clone(&self) -> Self {
                    ffi::Ret::receive(unsafe { copy(self.0) })
                }
            }
            impl Drop for $type {
                fn drop(&mut self) {
                    ffi::count_object(-1);
                    unsafe { free(self.0) };
                }
            }
        };

        impl $type {
            $($crate::isl::ffi::method!($mode $type $name
                $crate::isl::ffi::c_name!($prefix $name $($c_name)?), ($($arg: $ty),*) -> $ret);)*
        }
    };
}

macro_rules! c_name {
    ($prefix:literal $name:ident) => {
        concat!($prefix, "_", stringify!($name))
    };
    ($prefix:literal $name:ident $c_name:literal) => {
        concat!("isl_", $c_name)
    };
}

macro_rules! method {
    (new $type:ident $name:ident $c:expr, ($($arg:ident: $ty:ty),*) -> $ret:ty) => {
        pub fn $name($($arg: $ty),*) -> $ret {
            $crate::isl::ffi::call!($c, true, ($($arg => $ty),*) -> $ret)
        }
    };
    // It only respells its argument, so where isl 0.27 trips over its own assertions, nothing is lost.
    (tidy $type:ident $name:ident $c:expr, () -> $ret:ty) => {
        pub fn $name(&self) -> $ret {
            let tidied = $crate::isl::ffi::attempt(|| $crate::isl::ffi::call!($c, true, (self => &$type) -> $ret));
            tidied.unwrap_or_else(|| self.clone())
        }
    };
    ($mode:ident $type:ident $name:ident $c:expr, ($($arg:ident: $ty:ty),*) -> $ret:ty) => {
        pub fn $name(&self $(, $arg: $ty)*) -> $ret {
            $crate::isl::ffi::call!($c, stringify!($mode) == "take", (self => &$type $(, $arg => $ty)*) -> $ret)
        }
    };
}

/// Gives isl types `Display`, and `parse` for text in isl's notation.
macro_rules! textual {
    ($($type:ident $prefix:literal),*) => {$(const _: () = {
        use $crate::isl::ffi::{self, Raw};
        unsafe extern "C" {
            #[link_name = concat!($prefix, "_to_str")]
            fn to_str(object: Raw) -> *mut std::ffi::c_char;
            #[link_name = concat!($prefix, "_read_from_str")]
            fn read(ctx: Raw, text: *const std::ffi::c_char) -> Raw;
        }
        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(&ffi::owned_text(unsafe { to_str(self.0) }))
            }
        }
        impl $type {
            pub fn parse(text: &str) -> Option<Self> {
                ffi::parsed(unsafe { read(ffi::ctx(), ffi::c_text(text).as_ptr()) }).map(ffi::Ret::receive)
            }
        }
    };)*};
}

/// The context, as an argument.
pub(super) struct Ctx;

impl Arg for Ctx {
    type C = Raw;
    fn pass(self, _: bool) -> Raw {
        ctx()
    }
}

pub(super) use {c_name, call, method, object, textual};
