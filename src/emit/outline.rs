//! Moves joined code into functions of its own.

use super::join::NewCode;
use super::library;
use crate::llvm::{Block, Builder, Function, Opcode, Value, outline};
use std::collections::HashSet;

/// The attribute of a function that we made.
pub const OUTLINED: &str = "polly-rs-outlined";

/// The blocks from `entry` up to, but without, the `borders`.
fn blocks_between(entry: Block, borders: &[Block]) -> Vec<Block> {
    let (mut blocks, mut seen, mut next) =
        (vec![entry], borders.iter().copied().chain([entry]).collect::<HashSet<_>>(), 0);
    while let Some(block) = blocks.get(next).copied() {
        blocks.extend(block.successors().into_iter().filter(|&successor| seen.insert(successor)));
        next += 1;
    }
    blocks
}

fn raise_slots(frame: Block) {
    frame
        .instructions()
        .filter(|slot| slot.is(Opcode::LLVMAlloca))
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(Value::move_to_entry);
}

pub(super) fn place(b: &Builder, code: &NewCode, wants_own_function: bool) {
    let function = b.function;
    for team in &code.teams {
        let call = outline(&blocks_between(team.entry, &[team.exit]), true, "polly_subfn")
            .expect("a team's code has one entry");
        raise_slots(team.entry);
        adopt(call.called_function(), code);
        let b = Builder::new(function);
        b.move_before(call);
        let size = b.load(function.int_type(32), team.size, 0, None);
        library::run_team(&b, call.called_function().as_value(), call.operand(0), size);
        call.erase();
    }
    let blocks = blocks_between(code.start, &[code.fallback, code.exiting]);
    match wants_own_function.then(|| outline(&blocks, false, "polly")).flatten() {
        Some(call) => {
            adopt(call.called_function(), code);
            // Registers are then saved around the call, where that costs nothing next to the work.
            let tests = blocks_between(code.split, &[code.fallback, call.block().expect("the call is in a block")]);
            let mut branches = tests.iter().map(|block| block.terminator());
            branches.rfind(|branch| branch.condition().is_some()).inspect(|&last| b.mark_unlikely(last));
        }
        None => allow_vectors(function, code.vector_bits),
    }
    raise_slots(code.start);
}

fn adopt(made: Function, code: &NewCode) {
    made.set_string_attribute(OUTLINED, "");
    made.remove_attribute("alwaysinline");
    made.add_attribute("noinline");
    if code.forbids_implicit_vectors {
        made.add_attribute("noimplicitfloat");
    }
    allow_vectors(made, code.vector_bits);
}

fn allow_vectors(function: Function, bits: u64) {
    let name = "min-legal-vector-width";
    let width = function.string_attribute(name).and_then(|width| width.parse::<u64>().ok());
    if width.is_some_and(|width| width < bits) {
        function.set_string_attribute(name, &bits.to_string());
    }
}
