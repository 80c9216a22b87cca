//! The calling conventions of isl, and the macros that bind its objects.
//!
//! # Safety
//!
//! All `unsafe` in `isl/` rests on these contracts, one for each kind of wrapper.
//!
//! - An **object** (`object!`) owns one reference to an isl object of this thread's context, and
//!   is never null. It holds a raw pointer, so it cannot leave the thread; none is kept in a
//!   `static`, so it dies before the context.
//! - A **call** (`call!`, and each line of `object!`) repeats a prototype of isl's headers, which
//!   no compiler compares it with: the same arguments in the same order, `take` or `new` if isl
//!   consumes all objects among them, and `keep` if none. A result is one that isl gives away.
//! - An **argument** ([`Arg`]) that isl consumes is a new reference. It is null if that could not
//!   be made; isl then frees the other arguments and fails.
//! - A **result** ([`Ret`]) is tested before use. A failure unwinds from there, never through C.
//! - A **callback**, or a function that the linker puts in place of one of isl's (`meter.rs`,
//!   `repairs.rs`), has the signature of the pinned version of isl, and does not panic.

use super::context::{count_object, ctx, fail, failed, forget_error};
use isl_rs::{ASTExprOpType, ASTExprType, ASTLoopType, ScheduleNodeType};
use std::ffi::{CStr, CString, c_char, c_int, c_long, c_uint, c_void};

pub(super) type Raw = *mut c_void;

unsafe extern "C" {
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

pub(super) fn checked(raw: Raw) -> Raw {
    if raw.is_null() {
        fail()
    }
    raw
}

/// Counts a reference that an object is about to own.
pub(super) fn adopted(raw: Raw) -> Raw {
    let raw = checked(raw);
    count_object(1);
    raw
}

/// Forgets the error of a call that may fail on the user's text.
pub(super) fn parsed(raw: Raw) -> Option<Raw> {
    forget_error();
    (!raw.is_null()).then_some(raw)
}

pub(super) fn borrowed_text(text: *const c_char) -> String {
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

impl Arg for ASTLoopType {
    type C = c_int;
    fn pass(self, _: bool) -> c_int {
        self.to_i32()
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

/// Receives isl's enums as those of isl-rs.
macro_rules! enum_results {
    ($($type:ident),*) => {$(
        impl Ret for $type {
            type C = c_int;
            fn receive(raw: c_int) -> $type {
                if raw < 0 || failed() {
                    fail()
                }
                $type::from_i32(raw)
            }
        }
    )*};
}
enum_results!(ASTExprOpType, ASTExprType, ScheduleNodeType);

/// An `isl_val`; `None` unless it is an integer of 64 bits that can be negated.
impl Ret for Option<i64> {
    type C = Raw;
    fn receive(raw: Raw) -> Self {
        let raw = checked(raw);
        unsafe {
            let fits = isl_val_is_int(raw) > 0
                && isl_val_cmp_si(raw, c_long::MAX) <= 0
                && isl_val_cmp_si(raw, c_long::MIN) > 0;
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
                    let object = $type(ffi::adopted(raw));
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
                    $crate::isl::context::count_object(-1);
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
            let tidied = $crate::isl::context::attempt(|| $crate::isl::ffi::call!($c, true, (self => &$type) -> $ret));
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
                ffi::parsed(unsafe { read($crate::isl::context::ctx(), ffi::c_text(text).as_ptr()) }).map(ffi::Ret::receive)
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
