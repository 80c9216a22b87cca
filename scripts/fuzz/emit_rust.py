"""Prints programs as safe Rust on slices, with a thin unsafe bridge to `runtime.c`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scalars import Type, common
from tree import (
    COMPARISONS,
    Assign,
    Binary,
    Block,
    Call,
    Cast,
    Cell,
    Const,
    Copy,
    Expr,
    Fill,
    If,
    Kernel,
    Layout,
    Loop,
    Math,
    Program,
    Select,
    Stmt,
    Var,
)

PRELUDE = """\
#![no_main]
#![feature(optimize_attribute)]
#![allow(warnings, arithmetic_overflow, unconditional_panic)]
macro_rules! min { ($a:expr, $b:expr) => {{ let (a, b) = ($a, $b); if a < b { a } else { b } }} }
macro_rules! max { ($a:expr, $b:expr) => {{ let (a, b) = ($a, $b); if a > b { a } else { b } }} }
unsafe extern "C" { safe fn fuzz_note(value: i64); }
"""

_BRIDGE = """\
#[repr(C)]
struct Entry(Option<unsafe extern "C" fn(i32, &[i64; 64])>, *const std::ffi::c_char);
unsafe impl Sync for Entry {}

/// Hands the message of a panic to the runtime, which compares it.
#[inline(never)]
#[optimize(none)]
fn observe(kernel: &mut dyn FnMut()) {
    std::panic::set_hook(Box::new(|panic| {
        for byte in panic.payload_as_str().unwrap_or("?").bytes() {
            fuzz_note(byte.into());
        }
    }));
    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(kernel));
}
"""


def subject(kernel: Kernel) -> str:
    return _Printer(kernel).function("#[unsafe(no_mangle)]", kernel.name)


def harness(programs: Sequence[Program]) -> str:
    text, entries = _BRIDGE, ""
    for program in programs:
        printer, name = _Printer(program.kernel), program.kernel.name
        text += printer.function("#[optimize(none)]", f"{name}_reference") + printer.caller()
        inputs = "".join(f"{run.encoded}\\n" for run in program.runs)
        entries += f'    Entry(Some({name}_call), c"{inputs}".as_ptr()),\n'
    table = f"static fuzz_kernels: [Entry; {len(programs) + 1}]"
    last = "    Entry(None, std::ptr::null()),\n"
    return f"{text}#[unsafe(no_mangle)]\n{table} = [\n{entries}{last}];\n"


class _Printer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.arrays = {array.name: array for array in kernel.arrays}

    def function(self, attribute: str, name: str) -> str:
        kernel = self.kernel
        params = [f"{var.name}: {var.type.rust}" for var in kernel.params]
        params += [f"{array.name}: &mut [{array.type.rust}]" for array in kernel.passed_arrays]
        lines = [f"    let mut {scalar.name} = 1{scalar.type.rust};" for scalar in kernel.scalars]
        lines += [
            f"    let mut {array.name} = [0{array.type.rust}; {self.index(array.pitches[0])}];"
            for array in kernel.arrays
            if array.layout is Layout.LOCAL
        ]
        body = "\n".join([*lines, *self.block(kernel.body)])
        return f"#[inline(never)]\n{attribute}\nfn {name}({', '.join(params)}) {{\n{body}\n}}\n"

    def caller(self) -> str:
        kernel = self.kernel
        values = [
            f"args[{position}] as {var.type.rust}{' / 4.0' * var.type.real}"
            for position, var in enumerate(kernel.params)
        ]
        for number in range(len(kernel.passed_arrays)):
            at = len(kernel.params) + 2 * number
            values.append(f"std::slice::from_raw_parts_mut(args[{at}] as _, args[{at + 1}] as _)")
        return (
            f'unsafe extern "C" fn {kernel.name}_call(subject: i32, args: &[i64; 64]) {{\n'
            f"    let kernel = if subject != 0 {{ {kernel.name} }}"
            f" else {{ {kernel.name}_reference }};\n"
            f"    observe(&mut || unsafe {{ kernel({', '.join(values)}) }});\n}}\n"
        )

    def typed(self, expr: Expr, type: Type) -> str:
        if isinstance(expr, Const) and not expr.type.real and expr.value >= 0:
            return f"{expr.value}{type.rust}"
        return self.expr(expr) if expr.type is type else f"({self.expr(expr)} as {type.rust})"

    def index(self, expr: Expr) -> str:
        return self.typed(expr, Type.SIZE)

    def offset(self, cell: Cell) -> str:
        return self.index(self.arrays[cell.array].flat_offset(cell))

    def test(self, expr: Expr) -> str:
        if isinstance(expr, Binary) and expr.operator in COMPARISONS:
            type = common(expr.left.type, expr.right.type)
            return f"({self.typed(expr.left, type)} {expr.operator} {self.typed(expr.right, type)})"
        return f"({self.expr(expr)} != 0{expr.type.rust})"

    def expr(self, expr: Expr) -> str:
        match expr:
            case Var(_, name):
                return name
            case Cell(_, array):
                return f"{array}[{self.offset(expr)}]"
            case Const(type, value):
                return f"({value}{type.rust})"
            case Binary(_, operator) if operator in COMPARISONS:
                return f"({self.test(expr)} as i32)"
            case Binary(type, operator, left, right) if operator.isalpha():
                return f"{operator}!({self.typed(left, type)}, {self.typed(right, type)})"
            case Binary(type, operator, left, right):
                return f"({self.typed(left, type)} {operator} {self.typed(right, type)})"
            case Cast(type, operand):
                return self.typed(operand, type)
            case Select(type, condition, then, otherwise):
                arms = f"{{ {self.typed(then, type)} }} else {{ {self.typed(otherwise, type)} }}"
                return f"(if {self.test(condition)} {arms})"
            case Math(_, function, operand):
                return f"{self.expr(operand)}.{function.removeprefix('f')}()"
        raise TypeError(expr)

    def block(self, block: Block) -> Iterator[str]:
        for statement in block:
            yield from ("    " + line for line in self.statement(statement))

    def statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{self.expr(target)} = {self.typed(value, target.type)};"
            case Loop():
                yield f"for {statement.counter.name} in {self.iterator(statement)} {{"
                yield from self.block(statement.body)
                yield "}"
            case If(condition, then, ()):
                yield f"if {self.test(condition)} {{"
                yield from self.block(then)
                yield "}"
            case Fill(target, 0, count):
                yield f"{self.slice(target, count)}.fill(0{target.type.rust});"
            case Copy(_, target, source, count):
                yield f"{self.slice(target, count)}.copy_from_slice(&{self.slice(source, count)});"
            case Call(argument, True):
                yield f"fuzz_note({self.typed(argument, Type.LONG)});"
            case Call(argument, False):
                yield f'panic!("stopped at {{}}", {{ {self.expr(argument)} }});'
            case _:
                raise TypeError(statement)

    def slice(self, first: Cell, count: Expr) -> str:
        return f"{first.array}[{self.offset(first)}..][..{self.index(count)}]"

    def iterator(self, loop: Loop) -> str:
        type = loop.counter.type
        start, bound = self.typed(loop.start, type), self.typed(loop.bound, type)
        values = {
            "<": f"({start}..{bound})",
            "!=": f"({start}..{bound})",
            "<=": f"({start}..={bound})",
            ">=": f"({bound}..{start} + 1).rev()",
            ">": f"({bound} + 1..={start}).rev()",
            "-- >": f"({bound}..{start}).rev()",
        }[loop.relation]
        return values if abs(loop.step) == 1 else f"{values}.step_by({abs(loop.step)})"
