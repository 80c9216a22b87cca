"""The tree of a generated kernel. Nodes are immutable and mean what they do in C."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from scalars import Type, common

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


@dataclass(frozen=True)
class Node:
    def descendants(self) -> Iterator[Node]:
        """This node and all below it."""
        pending: list[object] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Node):
                yield item
                pending.extend(vars(item).values())
            elif isinstance(item, tuple):
                pending.extend(item)


@dataclass(frozen=True)
class Expr(Node):
    type: Type

    def __add__(self, other: Expr | int) -> Expr:
        if isinstance(other, int) and other <= 0:
            return self - -other
        return binary("+", self, other)

    def __sub__(self, other: Expr | int) -> Expr:
        return self if other == 0 else binary("-", self, other)

    def __mul__(self, other: Expr | int) -> Expr:
        return self if other == 1 else binary("*", self, other)


@dataclass(frozen=True)
class Const(Expr):
    value: float


@dataclass(frozen=True)
class Var(Expr):
    name: str


@dataclass(frozen=True)
class Cell(Expr):
    array: str
    subscripts: tuple[Expr, ...]

    def row_start(self) -> Cell:
        return Cell(self.type, self.array, (*self.subscripts[:-1], lift(0)))


@dataclass(frozen=True)
class Entry(Cell):
    """A cell of a table that nothing writes. The runtime fills it with values below `limit`."""

    limit: Expr


@dataclass(frozen=True)
class Cursor(Expr):
    """The only subscript of a cell: it starts at 0, and moves with each `Advance` in its array."""

    by_pointer: bool


@dataclass(frozen=True)
class Binary(Expr):
    """A C operator, or `min` or `max` spelled as a conditional."""

    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Cast(Expr):
    operand: Expr


@dataclass(frozen=True)
class Select(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Math(Expr):
    function: str
    operand: Expr


def lift(value: Expr | int) -> Expr:
    return Const(Type.INT, value) if isinstance(value, int) else value


ZERO = lift(0)


def binary(operator: str, left: Expr | int, right: Expr | int) -> Expr:
    left, right = lift(left), lift(right)
    is_test = operator in COMPARISONS or operator in ("&&", "||")
    return Binary(Type.INT if is_test else common(left.type, right.type), operator, left, right)


def cast(type: Type, operand: Expr) -> Expr:
    return operand if operand.type is type else Cast(type, operand)


def select(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    return Select(common(then.type, otherwise.type), condition, then, otherwise)


@dataclass(frozen=True)
class Stmt(Node):
    pass


Block = tuple[Stmt, ...]


@dataclass(frozen=True)
class Assign(Stmt):
    target: Cell | Var
    value: Expr


@dataclass(frozen=True)
class AddVector(Stmt):
    """Adds a vector to the cells from `target` on: those from `value` on, or a ramp times it."""

    target: Cell
    value: Expr
    lanes: int


@dataclass(frozen=True)
class FalsePromises(Stmt):
    """Has fast math and fully aligned vectors, so it must never run."""

    body: Block


@dataclass(frozen=True)
class Allocated(Stmt):
    """In `body`, an array is `count` fresh cells from `malloc`, if it is a plain pointer."""

    array: str
    count: Expr
    body: Block


@dataclass(frozen=True)
class Advance(Stmt):
    """Moves the cursor of `target`."""

    target: Cell
    step: int


@dataclass(frozen=True)
class Fence(Node):
    """Spells a loop's test as `p + lead RELATION end + margin`, with pointers into `array`.

    If `opaque`, the compiler cannot tell that they point into the same array.
    """

    array: str
    lead: int
    margin: int
    opaque: bool


@dataclass(frozen=True)
class Loop(Stmt):
    """`for (counter = start; counter RELATION bound; counter += step)`.

    The relation `-- >` does its own stepping. With `by_pointer`, the cells of
    `walked_cells` are reached through pointers that advance with the counter. With `names_rows`,
    each of `rows` gets a pointer before the loop. `step_factor` multiplies a positive step.
    """

    counter: Var
    start: Expr
    relation: str
    bound: Expr
    step: int
    body: Block
    by_pointer: bool = False
    fence: Fence | None = None
    names_rows: bool = False
    step_factor: Expr | None = None

    def rows(self) -> list[Cell]:
        """The first cell of each row that is the same in all iterations."""
        if not all(isinstance(statement, Assign) for statement in self.body):
            return []
        cells = (node for node in nodes_of(self.body) if isinstance(node, Cell))
        rows = (cell.row_start() for cell in cells if len(cell.subscripts) > 1)
        return [row for row in dict.fromkeys(rows) if self.counter not in row.descendants()]

    def walked_cells(self) -> list[Cell]:
        """Cells that every iteration touches, each right after that of the one before."""
        if self.relation != "<" or self.step != 1 or self.step_factor:
            return []
        if not all(isinstance(statement, Assign) for statement in self.body):
            return []
        cells = (
            node
            for node in self.descendants()
            if isinstance(node, Cell)
            and node.subscripts[-1] == self.counter
            and all(
                isinstance(outer, Var | Const) and outer != self.counter
                for outer in node.subscripts[:-1]
            )
        )
        return list(dict.fromkeys(cells))


@dataclass(frozen=True)
class While(Stmt):
    """Runs once for each significant bit of `seed`."""

    counter: Var
    seed: Expr
    body: Block


@dataclass(frozen=True)
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Switch(Stmt):
    """Arm `k` is `case k`, and the last one is the default."""

    value: Expr
    arms: tuple[Block, ...]
    falls_through: bool


@dataclass(frozen=True)
class Jump(Stmt):
    keyword: str


@dataclass(frozen=True)
class Fill(Stmt):
    target: Cell
    byte: int
    count: Expr


@dataclass(frozen=True)
class Copy(Stmt):
    function: str
    target: Cell
    source: Cell
    count: Expr


@dataclass(frozen=True)
class Call(Stmt):
    """A call into the runtime, which records `argument` and may not return."""

    argument: Expr
    returns: bool


@dataclass(frozen=True)
class Assume(Stmt):
    condition: Expr


@dataclass(frozen=True)
class Repoint(Stmt):
    """Makes one array's pointer refer to another array."""

    array: str
    to: str


@dataclass(frozen=True)
class Rotate(Stmt):
    """Makes each array's pointer refer to the next array, and the last to the first."""

    arrays: tuple[str, ...]


class Role(Enum):
    """What a parameter is for, which decides the values that it gets."""

    SIZE = auto()
    SMALL = auto()
    OFFSET = auto()
    WIDE = auto()  # A size in the low byte, and noise above it.
    BASE = auto()  # Near a limit of its type, with room for the size `follows[0]`.
    WRAPPING_BASE = auto()  # The same, without the room.
    END = auto()  # The sum of `follows`.
    FLAG = auto()
    TRIGGER = auto()  # Mostly beyond every counter.
    NEVER = auto()  # Beyond every counter that starts near 0.
    STEP = auto()  # A stride or a divisor, which may be 0 where it is not reached.
    FACTOR = auto()


@dataclass(frozen=True)
class Param:
    var: Var
    role: Role
    follows: tuple[str, ...] = ()


class Layout(Enum):
    FLAT = "flat"
    C99 = "C99"
    FIXED = "fixed-size"
    ROWS = "row-pointer"
    LOCAL = "local"
    STATIC = "static"  # Copied from the passed buffer before the kernel's body, and back after.


# The rows that a static array has in addition, for its `shift`.
SPARE_ROWS = 9


@dataclass(frozen=True)
class Array:
    """`pitches` has the length of each dimension but the first; of all, if local or static.

    A static array starts `shift` rows into its storage. If it `escapes`, LLVM loses track of it.
    """

    name: str
    type: Type
    layout: Layout = Layout.FLAT
    pitches: tuple[Expr, ...] = ()
    shift: Expr = ZERO
    escapes: bool = False

    def flat_offset(self, cell: Cell) -> Expr:
        offset = cell.subscripts[0]
        for pitch, subscript in zip(self.pitches, cell.subscripts[1:], strict=False):
            offset = offset * pitch + subscript
        return offset


@dataclass(frozen=True)
class Input:
    """`seed` decides the data, and where the arrays lie."""

    values: dict[str, int]
    seed: int
    overlapping: bool = False
    special_values: bool = False


@dataclass(frozen=True)
class Kernel:
    """The parameters and arrays named in `loaded` are passed in a struct."""

    name: str
    params: tuple[Var, ...]
    arrays: tuple[Array, ...]
    scalars: tuple[Var, ...]
    body: Block
    loaded: frozenset[str]
    restrict: bool
    features: frozenset[str]

    @property
    def passed_arrays(self) -> list[Array]:
        return [array for array in self.arrays if array.layout is not Layout.LOCAL]


@dataclass(frozen=True)
class Run:
    """An input that is proved safe, and its encoding for `runtime.c`."""

    input: Input
    encoded: str
    trivial: bool


@dataclass(frozen=True)
class Program:
    kernel: Kernel
    runs: tuple[Run, ...]


def nodes_of(block: Block) -> Iterator[Node]:
    for statement in block:
        yield from statement.descendants()
