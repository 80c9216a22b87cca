//! Calls that the original does not make must leave `errno` alone.

use crate::llvm::{Builder, Value};

/// `malloc` sets it when it fails, and an OpenMP runtime when a wait is cut short.
pub fn keeping_errno(b: &Builder, call: impl FnOnce() -> Value) -> Value {
    let function = b.function;
    if !function.triple().contains("linux") {
        return call();
    }
    let cell = b.call("__errno_location", function.pointer_type(), &[], None);
    let (saved, result) = (b.load(function.int_type(32), cell, 0, None), call());
    b.store(saved, cell, 0, None);
    result
}
