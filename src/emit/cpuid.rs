//! Code that finds the level of the x86-64 that it runs on, without a library.

use super::library::value_or_zero;
use super::outline::{Passing, blocks_between, move_out};
use crate::llvm::{Block, Builder, Predicate, Value};
use crate::target::processors::{Level, OSXSAVE};

/// The module's note of the level, which is 0 until a first run has asked the processor.
const NOTE: &str = "polly_rs.cpu_level";
const EXTENDED_LEAF: u32 = 0x8000_0001;

/// The blocks that ask, from `first` up to `after`.
pub struct Question {
    first: Block,
    after: Block,
}

impl Question {
    /// Once the code is joined: keeps the registers that `cpuid` overwrites out of the function's own frame.
    pub fn move_out(&self) {
        if let Some(call) = move_out(&blocks_between(self.first, &[self.after]), Passing::Arguments, "polly_cpu") {
            call.called_function().add_attribute("cold");
        }
    }
}

/// The level as an `i32` from 1 to 4. Threads that race to ask write the same answer.
pub fn level(b: &Builder) -> (Value, Question) {
    let int = b.function.int_type(32);
    let note = b.function.private_variable(NOTE, int);
    let known = b.load(int, note, 0, None).atomic();
    let before = b.block();
    let [first, after] = ["polly.ask_processor", "polly.choose_version"].map(|name| b.new_block(name));
    b.mark_unlikely(b.branch(b.compare(Predicate::LLVMIntEQ, known, int.zero()), first, after));
    b.move_to(first);
    let answer = ask(b);
    b.store(answer, note, 0, None).atomic();
    let last = b.block();
    b.jump(after);
    b.move_to(after);
    (b.phi(int, "polly.level", &[(known, before), (answer, last)]), Question { first, after })
}

fn ask(b: &Builder) -> Value {
    let [highest_leaf, ..] = cpuid(b, 0);
    let [_, _, basic, _] = cpuid(b, 1);
    let structured = value_or_zero(b, b.at_most(number(b, 7), highest_leaf), || cpuid(b, 7)[1]);
    // Every x86-64 has this leaf: it is the one that tells of 64-bit mode.
    let [_, _, extended, _] = cpuid(b, EXTENDED_LEAF);
    let saved_state = value_or_zero(b, has_all(b, basic, OSXSAVE), || {
        b.block().append_assembly(basic.ty(), "xgetbv", "={ax},{cx},~{dx}", &[number(b, 0)])
    });
    let mut level = number(b, 1);
    let mut is_reached = b.truth(true);
    for next in Level::ALL {
        let needs = next.needs();
        let words = [
            (basic, needs.basic),
            (structured, needs.structured),
            (extended, needs.extended),
            (saved_state, needs.saved_state),
        ];
        for (word, bits) in words {
            is_reached = b.and(is_reached, has_all(b, word, bits));
        }
        level = b.select(is_reached, number(b, next as u32), level);
    }
    level
}

/// `eax`, `ebx`, `ecx` and `edx`.
fn cpuid(b: &Builder, leaf: u32) -> [Value; 4] {
    let registers = b.function.struct_type(&[b.function.int_type(32); 4]);
    let constraints = "={ax},={bx},={cx},={dx},{ax},{cx}";
    let answer = b.block().append_assembly(registers, "cpuid", constraints, &[number(b, leaf), number(b, 0)]);
    [0, 1, 2, 3].map(|index| b.field(answer, index))
}

fn has_all(b: &Builder, word: Value, bits: u32) -> Value {
    let bits = number(b, bits);
    b.compare(Predicate::LLVMIntEQ, b.and(word, bits), bits)
}

pub fn number(b: &Builder, value: u32) -> Value {
    b.function.int_type(32).constant(i64::from(value as i32))
}
