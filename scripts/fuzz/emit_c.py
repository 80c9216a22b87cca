"""Prints programs as C: the kernels under test, and the references with the runtime's table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scalars import Type
from tree import (
    SPARE_ROWS,
    ZERO,
    AddVector,
    Advance,
    Allocated,
    Array,
    Assign,
    Assume,
    Binary,
    Block,
    Call,
    Cast,
    Cell,
    Const,
    Copy,
    Cursor,
    Expr,
    FalsePromises,
    Fence,
    Fill,
    If,
    Jump,
    Kernel,
    Layout,
    Loop,
    Math,
    Program,
    Repoint,
    Rotate,
    Select,
    Stmt,
    Switch,
    Var,
    While,
    cast,
    nodes_of,
)

# No headers: parsing them would cost as much as several kernels.
PRELUDE = """\
typedef __SIZE_TYPE__ size_t;
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
void fuzz_note(long);
_Noreturn void fuzz_stop(long);
"""


def subject(kernel: Kernel) -> str:
    printer = _Printer(kernel)
    return printer.struct() + printer.function(kernel.name)


def harness(programs: Sequence[Program]) -> str:
    """The reference copy of each kernel, and the table by which the runtime calls both.

    It needs a unit of its own at -O0: `optnone` would turn contraction back on.
    """
    text, entries = "", ""
    for program in programs:
        printer, name = _Printer(program.kernel), program.kernel.name
        text += f"{printer.struct()}{printer.signature(name)};\n"
        text += printer.function(f"{name}_reference")
        text += printer.caller()
        inputs = "".join(f'\n    "{run.encoded}\\n"' for run in program.runs)
        entries += f"  {{{name}_call,{inputs}}},\n"
    entry = "struct fuzz_kernel { void (*call)(int, const long *); const char *inputs; }"
    return f"{text}const {entry} fuzz_kernels[] = {{\n{entries}  {{0, 0}},\n}};\n"


def indented(lines: Iterator[str]) -> Iterator[str]:
    return ("  " + line for line in lines)


class _Printer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.arrays = {array.name: array for array in kernel.arrays}
        self.cursors: dict[Cell, str] = {}
        self.rows: dict[Cell, str] = {}
        self.statics = [array for array in kernel.arrays if array.layout is Layout.STATIC]
        self.assumes_alignment = False
        self.declarations = {var.name: f"{var.type.c} {var.name}" for var in kernel.params}
        self.declarations |= {array.name: self.declarator(array) for array in kernel.passed_arrays}

    def declarator(self, array: Array) -> str:
        if array.layout is Layout.STATIC:
            return f"void *{array.name}_passed"
        if array.layout is Layout.ROWS:
            return f"{array.type.c} **{array.name}"
        pointer = f"*{'restrict ' * self.kernel.restrict}{array.name}"
        if array.layout is Layout.FLAT:
            return f"{array.type.c} {pointer}"
        return f"{array.type.c} ({pointer}){self.brackets(array.pitches)}"

    def struct(self) -> str:
        fields = [f"{text}; " for name, text in self.declarations.items() if self.is_loaded(name)]
        return f"struct {self.kernel.name}_view {{ {''.join(fields)}}};\n" if fields else ""

    def is_loaded(self, name: str) -> bool:
        return name in self.kernel.loaded

    def signature(self, function: str) -> str:
        params = [text for name, text in self.declarations.items() if not self.is_loaded(name)]
        if self.kernel.loaded:
            params.append(f"struct {self.kernel.name}_view *view")
        return f"void {function}({', '.join(params) or 'void'})"

    def function(self, name: str) -> str:
        lines = [f"{scalar.type.c} {scalar.name} = 1;" for scalar in self.kernel.scalars]
        lines += [
            f"{array.type.c} {array.name}{self.brackets(array.pitches)} = {{0}};"
            for array in self.kernel.arrays
            if array.layout is Layout.LOCAL
        ]
        lines += [line for array in self.statics for line in self.static_array(array)]
        cells = (node for node in nodes_of(self.kernel.body) if isinstance(node, Cell))
        for cell in dict.fromkeys(c for c in cells if isinstance(c.subscripts[0], Cursor)):
            if self.runs_by_pointer(cell):
                lines.append(f"{cell.type.c} *{cell.array}_next = {cell.array};")
            else:
                lines.append(f"{cell.subscripts[0].type.c} {cell.array}_next = 0;")
        copies_back = [
            f"  __builtin_memcpy({array.name}_passed, {array.name}_all, sizeof {array.name}_all);"
            for array in self.statics
        ]
        body = "\n".join([*indented(iter(lines)), *self.block(self.kernel.body), *copies_back])
        return f"{self.signature(name)} {{\n{body}\n}}\n"

    def static_array(self, array: Array) -> Iterator[str]:
        name, type, row = array.name, array.type.c, self.brackets(array.pitches[1:])
        yield f"static {type} {name}_all[{self.expr(array.pitches[0] + SPARE_ROWS)}]{row};"
        yield f"__builtin_memcpy({name}_all, {name}_passed, sizeof {name}_all);"
        yield f"{type} (*{name}){row} = {name}_all + {self.expr(array.shift)};"
        if array.escapes:
            yield f'__asm__ volatile("" : : "r"({name}) : "memory");'

    def runs_by_pointer(self, cell: Cell) -> bool:
        """Never for a loaded array: the struct may be null on a run that touches nothing."""
        cursor = cell.subscripts[0]
        return isinstance(cursor, Cursor) and cursor.by_pointer and not self.is_loaded(cell.array)

    def caller(self) -> str:
        kernel = self.kernel
        values = {
            var.name: f"args[{position}]{' / 4.0' * var.type.real}"
            for position, var in enumerate(kernel.params)
        }
        for array in kernel.passed_arrays:
            values[array.name] = f"(void *)args[{len(values)}]"
        passed = [value for name, value in values.items() if not self.is_loaded(name)]
        if kernel.loaded:
            fields = ", ".join(value for name, value in values.items() if self.is_loaded(name))
            passed.append(f"args[{len(values)}] ? &(struct {kernel.name}_view){{{fields}}} : 0")
        return (
            f"static void {kernel.name}_call(int subject, const long *args) {{\n"
            f"  (subject ? {kernel.name} : {kernel.name}_reference)({', '.join(passed)});\n}}\n"
        )

    def name(self, name: str) -> str:
        return f"view->{name}" if self.is_loaded(name) else name

    def brackets(self, subscripts: Sequence[Expr]) -> str:
        return "".join(f"[{self.expr(subscript)}]" for subscript in subscripts)

    def operand(self, expr: Expr) -> str:
        is_infix = isinstance(expr, Binary) and not expr.operator.isalpha()
        return f"({self.expr(expr)})" if is_infix or isinstance(expr, Select) else self.expr(expr)

    def expr(self, expr: Expr) -> str:
        match expr:
            case Var(_, name):
                return self.name(name)
            case Cell():
                return self.cell(expr)
            case Binary(_, operator, left, right) if operator.isalpha():
                return f"{operator}({self.expr(left)}, {self.expr(right)})"
            case Binary(_, operator, left, right):
                return f"{self.operand(left)} {operator} {self.operand(right)}"
            case Const(type, value) if type.real:
                return f"{float(value)}{'f' * (type is Type.FLOAT)}"
            case Const(type, value):
                return str(value) if type is Type.INT else f"({type.c}){value}"
            case Cast(type, operand):
                return f"({type.c}){self.operand(operand)}"
            case Select(_, condition, then, otherwise):
                return f"{self.operand(condition)} ? {self.expr(then)} : {self.operand(otherwise)}"
            case Math(type, function, operand):
                return f"__builtin_{function}{'f' * (type is Type.FLOAT)}({self.expr(operand)})"
        raise TypeError(expr)

    def cell(self, cell: Cell) -> str:
        if self.cursors and cell in self.cursors:
            return f"(*{self.cursors[cell]})"
        if self.runs_by_pointer(cell):
            return f"(*{cell.array}_next)"
        if isinstance(cell.subscripts[0], Cursor):
            return f"{self.name(cell.array)}[{cell.array}_next]"
        if self.rows and cell.row_start() in self.rows:
            return self.rows[cell.row_start()] + self.brackets(cell.subscripts[-1:])
        array = self.arrays[cell.array]
        if array.shift != ZERO and isinstance(cell.subscripts[0], Var):
            # One array by two names: these cells by that of its storage, others by the pointer.
            first = cell.subscripts[0] + array.shift
            return f"{array.name}_all{self.brackets((first, *cell.subscripts[1:]))}"
        subscripts = [array.flat_offset(cell)] if array.layout is Layout.FLAT else cell.subscripts
        return self.name(array.name) + self.brackets(subscripts)

    def block(self, block: Block) -> Iterator[str]:
        for statement in block:
            yield from indented(self.statement(statement))

    def statement(self, statement: Stmt) -> Iterator[str]:
        match statement:
            case Assign(target, value):
                yield f"{self.expr(target)} = {self.expr(value)};"
            case AddVector():
                yield from self.vector_sum(statement)
            case FalsePromises(body):
                self.assumes_alignment = True
                yield from ("{", "#pragma clang fp contract(fast) reassociate(on)")
                yield from (*self.block(body), "}")
                self.assumes_alignment = False
            case Allocated():
                yield from self.with_temporary(statement)
            case Rotate(arrays):
                names = [self.name(array) for array in arrays]
                moves = zip(names, [*names[1:], "first_buffer"], strict=True)
                rotation = " ".join(f"{to} = {source};" for to, source in moves)
                yield f"{{ void *first_buffer = {names[0]}; {rotation} }}"
            case Advance(target, step):
                yield f"{target.array}_next += {step};"
            case Loop(fence=Fence() as fence):
                yield from self.fenced_loop(statement, fence)
            case Loop() if statement.by_pointer and statement.walked_cells():
                yield from self.pointer_loop(statement)
            case Loop(names_rows=True):
                yield from self.loop_with_named_rows(statement)
            case Loop(counter, start, relation, bound, step, body, step_factor=factor):
                stride = self.expr(factor * step) if factor else step
                advance = "" if relation == "-- >" else f"{counter.name} += {stride}"
                test = f"{counter.name} {relation} {self.operand(bound)}"
                first = f"{counter.type.c} {counter.name} = {self.expr(start)}"
                yield from self.braced(f"for ({first}; {test}; {advance})", body)
            case While(Var(type, name), seed, body):
                head = f"for ({type.c} {name} = {self.expr(seed)}; {name}; {name} >>= 1)"
                yield from self.braced(head, body)
            case If(condition, then, otherwise):
                yield from self.braced(f"if ({self.expr(condition)})", then)
                if otherwise:
                    yield from self.braced("else", otherwise)
            case Switch(value, arms, falls_through):
                yield f"switch ({self.expr(value)}) {{"
                for number, arm in enumerate(arms):
                    yield "default:" if number == len(arms) - 1 else f"case {number}:"
                    yield from self.block(arm)
                    yield "  ;" if falls_through else "  break;"
                yield "}"
            case Jump(keyword):
                yield f"{keyword};"
            case Fill(target, byte, count):
                yield self.block_call("memset", target, str(byte), count)
            case Copy(function, target, source, count):
                yield self.block_call(function, target, f"&{self.expr(source)}", count)
            case Call(argument, returns):
                yield f"fuzz_{'note' if returns else 'stop'}({self.expr(argument)});"
            case Assume(condition):
                yield f"__builtin_assume({self.expr(condition)});"
            case Repoint(array, to):
                yield f"{self.name(array)} = {self.name(to)};"

    def braced(self, head: str, body: Block) -> Iterator[str]:
        yield f"{head} {{"
        yield from self.block(body)
        yield "}"

    def with_temporary(self, scope: Allocated) -> Iterator[str]:
        array = self.arrays[scope.array]
        lines = list(self.block(scope.body))
        if array.layout is Layout.FLAT and not self.is_loaded(array.name):
            size = f"{self.operand(scope.count)} * sizeof({array.type.c})"
            lines.insert(0, f"  {array.type.c} *{array.name} = __builtin_malloc({size});")
            lines.append(f"  __builtin_free({array.name});")
        yield from ("{", *lines, "}")

    def block_call(self, function: str, target: Cell, source: str, count: Expr) -> str:
        size = f"{self.operand(count)} * sizeof({target.type.c})"
        return f"__builtin_{function}(&{self.expr(target)}, {source}, {size});"

    def vector_sum(self, statement: AddVector) -> Iterator[str]:
        target, value, type = statement.target, statement.value, statement.target.type
        size = statement.lanes * type.bytes
        alignment = size if self.assumes_alignment else type.bytes
        if isinstance(value, Cell):
            added = f"*(vector *)&{self.expr(value)}"
        else:
            ramp = ", ".join(str(lane + 1) for lane in range(statement.lanes))
            added = f"(vector){{{ramp}}} * {self.operand(value)}"
        yield "{"
        attributes = f"vector_size({size}), aligned({alignment})"
        yield f"  typedef {type.c} vector __attribute__(({attributes}));"
        yield f"  vector added = {added};"
        yield f"  *(vector *)&{self.expr(target)} += added;"
        yield "}"

    def loop_with_named_rows(self, loop: Loop) -> Iterator[str]:
        rows = {row: f"row{number}" for number, row in enumerate(loop.rows())}
        yield "{"
        for row, name in rows.items():
            yield f"  {row.type.c} *{name} = &{self.expr(row)};"
        self.rows = rows
        yield from self.block((replace(loop, names_rows=False),))
        self.rows = {}
        yield "}"

    def fenced_loop(self, loop: Loop, fence: Fence) -> Iterator[str]:
        counter, type = loop.counter, self.arrays[fence.array].type
        first = Cell(type, fence.array, (loop.start,))
        last = Cell(type, fence.array, (loop.bound + (fence.lead - fence.margin),))
        yield "{"
        yield f"  {type.c} *walker = &{self.expr(first)}, *fence = &{self.expr(last)};"
        if fence.opaque:
            yield '  __asm__("" : "+r"(fence));'
        first_value = f"{counter.type.c} {counter.name} = {self.expr(loop.start)}"
        test = f"walker + {fence.lead} {loop.relation} fence + {fence.margin}"
        advance = f"{counter.name} += {loop.step}, walker += {loop.step}"
        self.cursors = {Cell(type, fence.array, (counter,)): "walker"}
        yield from indented(self.braced(f"for ({first_value}; {test}; {advance})", loop.body))
        self.cursors = {}
        yield "}"

    def pointer_loop(self, loop: Loop) -> Iterator[str]:
        """Guarded, so that no pointer is formed into a row that the loop does not touch."""
        counter, start = loop.counter, cast(loop.counter.type, loop.start)
        cursors = {cell: f"p{number}" for number, cell in enumerate(loop.walked_cells())}
        bound = self.operand(loop.bound)
        yield f"if ({self.operand(start)} < {bound}) {{"
        for cell, cursor in cursors.items():
            first = replace(cell, subscripts=(*cell.subscripts[:-1], start))
            yield f"  {cell.type.c} *{cursor} = &{self.expr(first)};"
        test = f"{counter.name} < {bound}"
        if not any(isinstance(node, Cell) for node in loop.bound.descendants()):
            yield f"  void *end = p0 + ({bound} - {self.operand(start)});"
            test = "p0 != end"
        first_value = f"{counter.type.c} {counter.name} = {self.expr(loop.start)}"
        advance = ", ".join(f"{name}++" for name in (counter.name, *cursors.values()))
        outer, self.cursors = self.cursors, self.cursors | cursors
        yield from indented(self.braced(f"for ({first_value}; {test}; {advance})", loop.body))
        self.cursors = outer
        yield "}"
