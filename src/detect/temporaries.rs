//! Arrays that come from `malloc` within a region, as flang's temporaries for array expressions do.
//!
//! Such an array starts without values, so all iterations may as well use one. New code makes neither
//! call, and finds room for the array with its own buffers.

use super::Search;
use super::instructions::{Role, role};
use super::shape::Shape;
use crate::llvm::{Host, Opcode, Value};
use crate::target::runtime;

/// The calls of `malloc` and `free` for the arrays that only the region knows of.
pub fn calls(search: &Search, shape: &Shape) -> Vec<Value> {
    if !search.takes_temporaries {
        return Vec::new();
    }
    let (host, mut calls) = (search.host, Vec::new());
    let instructions = shape.blocks.iter().flat_map(|&block| search.cfg.blocks[block].block.instructions());
    for allocation in instructions.filter(|&at| is_call_of(host, at, "malloc")) {
        if let Some(frees) = frees_of(search, shape, allocation) {
            calls.push(allocation);
            calls.extend(frees);
        }
    }
    if calls.is_empty() || runtime::has_heap(host, search.options) { calls } else { Vec::new() }
}

fn is_call_of(host: Host, at: Value, name: &str) -> bool {
    at.is(Opcode::LLVMCall)
        && at.callee().is_some_and(|own| own == name)
        && host.is_library_call(at)
        && !at.calls_own_function()
        && !at.is_restricted_call()
}

/// `None` unless the pointer stays in the region, and serves for nothing but addresses.
fn frees_of(search: &Search, shape: &Shape, allocation: Value) -> Option<Vec<Value>> {
    let (mut pointers, mut frees) = (vec![allocation], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users() {
            search.cfg.block_of(user).filter(|&block| shape.contains(block))?;
            match role(search.host, user) {
                Role::Pure if user.is_gep() => pointers.push(user),
                Role::Access if user.is(Opcode::LLVMLoad) || user.operand(0) != pointer => {}
                Role::Bulk => {}
                _ if pointer == allocation && is_call_of(search.host, user, "free") => frees.push(user),
                _ => return None,
            }
        }
    }
    Some(frees)
}
