//! Code that prints what runs.

use super::memory::Place;
use super::statement::Values;
use super::{Emitter, Offsets};
use crate::ast::Run;
use crate::llvm::{Opcode, TypeKind, Value};
use crate::model::{ArrayKind, Op};

/// A call to `printf` in the making. Names go in as arguments, never into the format.
#[derive(Default)]
struct Line {
    format: String,
    arguments: Vec<Value>,
}

impl Emitter<'_> {
    fn append_text(&self, line: &mut Line, text: &str) {
        line.format += "%s";
        line.arguments.push(self.b.string(text));
    }

    fn append_value(&self, line: &mut Line, value: Value) {
        let (b, wide) = (&self.b, self.index_type());
        let (format, argument) = match value.ty().kind() {
            TypeKind::Float(64) => ("%f", value),
            TypeKind::Float(_) => ("%f", b.cast(Opcode::LLVMFPExt, value, b.function.double_type())),
            TypeKind::Int(bits @ ..=64) => ("%lld", b.resize(value, wide, bits > 1)),
            TypeKind::Pointer(_) => ("%p", value),
            _ => return line.format += "?",
        };
        line.format += format;
        line.arguments.push(argument);
    }

    fn print(&self, line: Line) {
        let (b, int) = (&self.b, self.b.function.int_type(32));
        b.call("printf", int, &[vec![b.string(&(line.format + "\n"))], line.arguments].concat(), Some(1));
        b.call("fflush", int, &[b.function.pointer_type().zero()], None);
    }

    /// `Stmt(0,1) %i=1 %sum=5`
    pub(super) fn trace(&mut self, run: &Run, offsets: &Offsets, values: &mut Values) {
        if !self.options.trace_stmts && !self.options.trace_scalars {
            return;
        }
        let (stmt, mut line) = (&self.scop.stmts[run.stmt], Line::default());
        self.append_text(&mut line, &stmt.name);
        line.format += "(";
        for (index, counter) in run.counters.iter().enumerate() {
            line.format += if index == 0 { "" } else { "," };
            self.append_value(&mut line, self.value(&counter.shifted(offsets)));
        }
        line.format += ")";
        for (id, node) in stmt.nodes().filter(|_| self.options.trace_scalars) {
            let is_scalar = match &node.op {
                Op::Read(access) => matches!(self.scop.arrays[access.array].kind, ArrayKind::Scalar { .. }),
                op => matches!(op, Op::Formula(_)),
            };
            if let Some(source) = node.source.filter(|_| is_scalar) {
                let value = self.evaluate(run, id, offsets, values);
                self.append_text(&mut line, &format!(" {}=", self.links.values[source.0].spelling()));
                self.append_value(&mut line, value);
            }
        }
        self.print(line);
    }

    pub(super) fn print_access(&self, what: &str, place: Place, value: Value) {
        if let (true, Place::Cells(address)) = (self.options.debug_printing, place) {
            let mut line = Line { format: what.to_owned(), arguments: Vec::new() };
            self.append_value(&mut line, address);
            line.format += ": ";
            self.append_value(&mut line, value);
            self.print(line);
        }
    }
}
