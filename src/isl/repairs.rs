//! Works round a fault of isl 0.27. The linker sends its calls through here (see `build.rs`).

use super::context::{failed, forget_error, pending_error};
use super::ffi::Raw;
use isl_rs::Error;
use std::ffi::c_int;

/// isl's `isl_maybe_isl_aff`: 1 with a value, 0 without one, -1 after an error.
#[repr(C)]
struct MaybeAff {
    valid: c_int,
    value: Raw,
}

unsafe extern "C" {
    fn __real_isl_basic_map_try_find_any_output_div_mod(map: Raw, position: *mut c_int) -> MaybeAff;
}

std::arch::global_asm!(".hidden __wrap_isl_basic_map_try_find_any_output_div_mod");

/// A shortcut of `lexmax` and of dataflow, which looks for an output that is a remainder of the inputs.
/// It fails if another output stays in that remainder. The general algorithm then does the work.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_basic_map_try_find_any_output_div_mod(map: Raw, position: *mut c_int) -> MaybeAff {
    let had_failed = failed();
    let found = unsafe { __real_isl_basic_map_try_find_any_output_div_mod(map, position) };
    if found.valid >= 0 || had_failed || pending_error() != Error::Invalid {
        return found;
    }
    forget_error();
    MaybeAff { valid: 0, value: std::ptr::null_mut() }
}
