//! What LLVM holds about a function and its module, and new code can make false.

use crate::llvm::{Function, Host};

/// False of a function that calls the C library, or traps.
const OF_A_LEAF: &[&str] = &["memory", "nofree", "nosync", "nocallback", "willreturn", "speculatable"];
/// False of pointers that other threads get. LLVM 21 renamed the first to the second.
const OF_ONE_THREAD: &[&str] = &["nocapture", "captures"];

pub(super) fn withdraw_for_calls(function: Function) {
    OF_A_LEAF.iter().for_each(|name| function.remove_attribute(name));
}

pub(super) fn withdraw_for_threads(function: Function) {
    withdraw_for_calls(function);
    OF_ONE_THREAD.iter().for_each(|name| function.remove_attribute(name));
}

/// Those of the attributes above that a function had before it was changed.
pub struct Promises(Vec<&'static str>);

impl Promises {
    pub fn of(function: Function) -> Promises {
        let all = OF_A_LEAF.iter().chain(OF_ONE_THREAD).copied();
        Promises(all.filter(|name| function.has_attribute_anywhere(name)).collect())
    }

    /// Once all new code is in the function, corrects what was inferred from the old.
    pub fn correct_module(self, host: Host) {
        let function = host.function;
        let broken: Vec<&str> = self.0.into_iter().filter(|name| !function.has_attribute_anywhere(name)).collect();
        if !broken.is_empty() {
            withdraw_from_callers(host, &broken);
        }
        // GlobalsAA outlives every function pass. It may hold that the address of a variable is
        // never passed or stored, which new code does, or that the function writes no memory.
        if !broken.is_empty() || function.uses_private_variable() {
            host.recompute_globals();
        }
    }
}

fn withdraw_from_callers(host: Host, broken: &[&str]) {
    let callers = host.function.callers();
    for &function in callers.iter().chain([&host.function]) {
        let calls = function.calls();
        for name in broken {
            function.remove_attribute(name);
            calls.iter().for_each(|call| call.remove_call_attribute(name));
        }
    }
    for caller in callers {
        host.forget_analyses_of(caller);
    }
}
