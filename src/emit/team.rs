//! Hands the blocks of a team to OpenMP's threads, which must compute what this thread would.

use super::join::Team;
use super::library;
use super::outline::{Passing, blocks_between, instructions_of, move_out};
use crate::llvm::{Block, Builder, Function, Value};
use crate::target::runtime::{FloatMode, float_mode};

/// Returns the function that holds the team's work. Without one, this thread does all of it.
pub fn start_threads(team: &Team) -> Option<Function> {
    let blocks = blocks_between(team.entry, &[team.exit]);
    if instructions_of(&blocks).any(may_ask_which_thread_runs) {
        return None;
    }
    let b = Builder::new(team.entry.function());
    pass_thread_locals(&b, team.entry, &blocks);
    let work = move_out(&blocks, Passing::Memory, "polly_subfn")?;
    let made = work.called_function();
    let call = match float_mode(b.function) {
        Some(mode) => in_callers_mode(&b, work, &mode),
        None => work,
    };
    share_unless_alone(&b, call, team.size);
    Some(made)
}

/// Leaves `call` to a team of one, which OpenMP would take most of a microsecond to set up.
fn share_unless_alone(b: &Builder, call: Value, size_slot: Value) {
    call.add_call_attribute(None, "noinline");
    let done = call.next().expect("a call ends no block").split_block_before();
    insert_before(b, call, || {
        let size = b.load(b.function.int_type(32), size_slot, 0, None);
        let [alone, together] = ["polly.par.alone", "polly.par.together"].map(|name| b.new_block(name));
        b.branch(b.at_most(size, size.ty().constant(1)), alone, together);
        b.move_to(together);
        library::run_team(b, call.called_function().as_value(), call.operand(0), size);
        b.jump(done);
        b.move_to(alone);
    });
}

/// LLVM takes the functions that find a thread's variables for pure.
fn may_ask_which_thread_runs(instruction: Value) -> bool {
    let is_of_the_pointer_given = instruction.intrinsic().is_some_and(|family| family != "threadlocal");
    instruction.callee().is_some() && instruction.ty().is_pointer() && !is_of_the_pointer_given
}

/// The address of a thread-local variable is a constant of the IR, yet differs from thread to
/// thread. As the result of an instruction before the team, it is passed like any other value.
fn pass_thread_locals(b: &Builder, entry: Block, blocks: &[Block]) {
    let Some(before) = entry.predecessors().pop() else { return };
    b.move_before(before.terminator());
    for instruction in instructions_of(blocks) {
        for (index, input) in instruction.inputs().into_iter().enumerate() {
            if input.is_thread_dependent() {
                instruction.set_operand(index, b.freeze(input));
            }
        }
    }
}

/// Wraps the call `work` in a function that runs it in the floating-point mode of this thread,
/// and then gives the worker its own mode back. Returns the call of that function.
fn in_callers_mode(b: &Builder, work: Value, mode: &FloatMode) -> Value {
    let run = |code, slot| _ = b.block().append_assembly(b.function.void_type(), code, mode.constraints, &[slot]);
    let save_mode = |name| {
        let slot = b.alloca(b.function.int_type(64), name);
        run(mode.save, slot);
        slot
    };
    let callers = insert_before(b, work, || save_mode("polly.par.callers_mode"));
    let first = work.block().expect("the call is in a block");
    let own = insert_before(b, work, || {
        let own = save_mode("polly.par.own_mode");
        run(mode.restore, callers);
        own
    });
    let next = work.next().expect("a call ends no block");
    insert_before(b, next, || run(mode.restore, own));
    let after = next.block().expect("it is in a block");
    let call = move_out(&blocks_between(first, &[after]), Passing::Memory, "polly_worker");
    callers.move_to_entry();
    own.move_to_entry();
    call.expect("a function that could part with the work can part with its call")
}

/// Lets `write`, which may add blocks, put code before `instruction`. That then starts a block.
fn insert_before<T>(b: &Builder, instruction: Value, write: impl FnOnce() -> T) -> T {
    let head = instruction.block().expect("it is in a block");
    let tail = instruction.split_block_before();
    head.terminator().erase();
    b.move_to(head);
    b.locate_at(instruction);
    let result = write();
    b.jump(tail);
    result
}
