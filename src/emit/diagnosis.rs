//! Tells the user why the original loops ran: at once under `trap-fallback`, and in counts at the
//! program's exit under `report`. Without those options, none of this is written.
//!
//! Before each part of the check, a stack slot is given that part's [`Cause`], unless the check
//! has failed already. So in the fallback it holds that of the first part to fail.

use super::{Emitter, library, promises};
use crate::llvm::{Block, Builder, Function, Predicate, Value};
use crate::lower::causes::Cause;
use crate::target::function::belongs_to_the_code;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What new code needs to know to speak of itself.
pub struct Diagnosis {
    /// For each step of the guard.
    pub causes: Vec<Cause>,
    pub nests: Vec<NestName>,
    /// If the check fails, the original loops run. Otherwise another plan is tried, which speaks for both.
    pub has_the_last_word: bool,
}

pub struct NestName {
    pub text: String,
    /// It is a file and a line, so all copies of the nest in the program have it, and count as one.
    pub is_a_place: bool,
}

// A nest's counters are one for each cause, in their order, and then these two.
const NEW_CODE: i64 = Cause::ALL.len() as i64;
/// Each module with a copy of the nest has a printer, and only the first prints.
const PRINTERS: i64 = NEW_CODE + 1;

impl Emitter<'_> {
    /// In the block where the check starts.
    pub(super) fn start_diagnosis(&mut self) {
        if self.diagnosis.is_some() {
            let slot = self.b.alloca(self.index_type(), "polly.cause");
            self.b.store(self.b.int(Cause::TooSmall as i64), slot, 0, None);
            self.cause = Some(slot);
        }
    }

    /// If the check is `ok` so far, it is for this cause if it fails next.
    pub(super) fn blame_next(&self, ok: Value, cause: Cause) {
        if let Some(slot) = self.cause {
            let earlier = self.b.load(self.index_type(), slot, 0, None);
            self.b.store(self.b.select(ok, self.b.int(cause as i64), earlier), slot, 0, None);
        }
    }

    pub(super) fn blame_step(&self, ok: Value, step: usize) {
        if let Some(diagnosis) = self.diagnosis {
            self.blame_next(ok, diagnosis.causes[step]);
        }
    }

    /// At the end of the new code. It also starts the `fallback`.
    pub(super) fn finish_diagnosis(&self, fallback: Block) {
        let (Some(diagnosis), Some(slot)) = (self.diagnosis, self.cause) else { return };
        let (b, end) = (&self.b, self.b.block());
        let counted = diagnosis.nests.iter().filter(|_| self.options.report);
        let records: Vec<Value> = counted.map(|nest| counters_of(b.function, nest)).collect();
        if diagnosis.has_the_last_word {
            b.move_to(fallback);
            let cause = b.load(self.index_type(), slot, 0, None);
            for &counters in &records {
                count(b, counters, cause);
            }
            if self.options.trap_fallback {
                announce(b, &diagnosis.nests[0], cause);
            }
        }
        b.move_to(end);
        for &counters in &records {
            count(b, counters, b.int(NEW_CODE));
        }
        promises::withdraw_for_calls(b.function);
    }
}

fn counter(b: &Builder, counters: Value, index: Value) -> Value {
    b.offset(counters, b.mul(index, b.int((b.function.pointer_bits() / 8).into())))
}

/// Adds one, on any thread, and returns the count before.
fn count(b: &Builder, counters: Value, index: Value) -> Value {
    b.fetch_add(counter(b, counters, index), b.function.int_type(b.function.pointer_bits()).constant(1))
}

/// On first use, it makes them and their printer.
fn counters_of(function: Function, nest: &NestName) -> Value {
    let mut hasher = DefaultHasher::new();
    nest.text.hash(&mut hasher);
    let name = format!("polly.report.{:x}", hasher.finish());
    function.variable_named(&name).unwrap_or_else(|| {
        let counters = function.add_counters(&name, PRINTERS as u32 + 1, nest.is_a_place);
        write_printer(&procedure_like(function, &format!("{name}.print"), 0), counters, &nest.text);
        counters
    })
}

/// A builder at the start of a new function, which is for the same machine as `model`.
fn procedure_like(model: Function, name: &str, pointers: usize) -> Builder {
    let procedure = model.add_procedure(name, pointers);
    for attribute in model.attribute_names().iter().filter(|name| belongs_to_the_code(name)) {
        procedure.copy_attribute(model, attribute);
    }
    procedure.add_attribute("nounwind");
    let b = Builder::new(procedure);
    b.move_to(b.new_block("entry"));
    b
}

/// `polly-rs: a.c:7: new code ran 5 times; the original ran 2 times because the sizes are too small`
fn write_printer(b: &Builder, counters: Value, nest: &str) {
    let size = b.function.int_type(b.function.pointer_bits());
    let read = |index: i64| b.load(size, counter(b, counters, b.int(index)), 0, None);
    let is_zero = |number: Value| b.compare(Predicate::LLVMIntEQ, number, size.zero());
    let (printing, done) = (b.new_block("printing"), b.new_block("done"));
    b.branch(is_zero(count(b, counters, b.int(PRINTERS))), printing, done);
    b.move_to(printing);
    library::print_error(b, b.string("polly-rs: %s: new code ran %zu times"), &[b.string(nest), read(NEW_CODE)]);
    for cause in Cause::ALL {
        let runs = read(cause as i64);
        let format = b.select(is_zero(runs), b.string(""), b.string("; the original ran %zu times because %s"));
        library::print_error(b, format, &[runs, b.string(&cause.to_string())]);
    }
    library::print_error(b, b.string("\n"), &[]);
    b.jump(done);
    b.move_to(done);
    b.return_nothing();
    b.function.run_at_exit();
}

/// Says why the program is about to trap. A function does the writing, since the fallback is one block.
fn announce(b: &Builder, nest: &NestName, cause: Value) {
    let (mut start, mut end) = (b.function.pointer_type().zero(), b.function.pointer_type().zero());
    for known in Cause::ALL {
        let message = format!("polly-rs: {}: trapping in the fallback because {known}\n", nest.text);
        let text = b.string(&message);
        let is_it = b.compare(Predicate::LLVMIntEQ, cause, b.int(known as i64));
        start = b.select(is_it, text, start);
        end = b.select(is_it, b.offset(text, b.int(message.len() as i64)), end);
    }
    let writer = procedure_like(b.function, "polly.announce", 2);
    library::write_error(&writer, writer.function.parameter(0), writer.function.parameter(1));
    writer.return_nothing();
    b.call(&writer.function.name(), b.function.void_type(), &[start, end], None);
}
