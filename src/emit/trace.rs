//! Code that prints what runs.

use super::Emitter;
use crate::llvm::{Opcode, TypeKind, Value};
use crate::loops::Piece;

impl Emitter<'_> {
    /// Names go in as arguments, never into the format.
    pub(super) fn print(&mut self, pieces: &[Piece]) {
        let (mut format, mut arguments) = (String::new(), Vec::new());
        for piece in pieces {
            let (conversion, argument) = match piece {
                Piece::Text(text) => ("%s", self.b.string(text)),
                Piece::Name(value) => ("%s", self.b.string(&self.links.values[value.0].spelling())),
                Piece::Index(index) => self.printable(self.value(index)),
                Piece::Value(value) => self.printable(self.reg(*value)),
                Piece::Address(place) => ("%p", self.place_address(place, 1, None)),
            };
            format += conversion;
            arguments.push(argument);
        }
        let (b, int) = (&self.b, self.b.function.int_type(32));
        arguments.insert(0, b.string(&(format + "\n")));
        b.call("printf", int, &arguments, Some(1));
        b.call("fflush", int, &[b.function.pointer_type().zero()], None);
    }

    /// A conversion of `printf` for a value, and its argument.
    fn printable(&self, value: Value) -> (&'static str, Value) {
        let b = &self.b;
        match value.ty().kind() {
            TypeKind::Float(64) => ("%f", value),
            TypeKind::Float(_) => ("%f", b.cast(Opcode::LLVMFPExt, value, b.function.double_type())),
            TypeKind::Int(bits @ ..=64) => ("%lld", b.resize(value, self.index_type(), bits > 1)),
            TypeKind::Pointer(_) => ("%p", value),
            _ => ("%s", b.string("?")),
        }
    }
}
