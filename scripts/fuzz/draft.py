"""A kernel under construction: its names, and the spellings of its loops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from scalars import INTEGERS, NARROW, REALS, Type
from tree import (
    Array,
    Assume,
    Block,
    Call,
    Cell,
    Const,
    Entry,
    Expr,
    If,
    Layout,
    Loop,
    Param,
    Role,
    Var,
    binary,
    cast,
    lift,
)

T = TypeVar("T")
Body = Callable[[Expr], Block]

# Each quirk is drawn for a kernel with this probability, and then given to one of its loops.
_QUIRKS = {
    "assertion": 0.06,
    "debug call": 0.04,
    "assume": 0.04,
    "bound near a limit": 0.06,
    "wrapping counter": 0.03,
    "narrow counter": 0.05,
    "step other than 1": 0.06,
    "downward loop": 0.08,
    "pointer induction": 0.12,
    "named rows": 0.06,
    "run-time step": 0.015,
}


@dataclass(frozen=True)
class Handle:
    """Makes cells of an array, whose dimensions may be stored in reverse or shifted."""

    name: str
    type: Type
    transposed: bool = False
    margin: int = 0

    def __getitem__(self, where: Expr | int | tuple[Expr | int, ...]) -> Cell:
        given = where if isinstance(where, tuple) else (where,)
        subscripts = tuple(lift(subscript) + self.margin for subscript in given)
        return Cell(self.type, self.name, subscripts[::-1] if self.transposed else subscripts)


@dataclass(frozen=True)
class Table:
    """Makes entries of a table of indices below `limit`."""

    name: str
    limit: Expr

    def __getitem__(self, where: Expr) -> Expr:
        return cast(self.limit.type, Entry(Type.INT, self.name, (where,), self.limit))


class Draft:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.params: list[Param] = []
        self.arrays: list[Array] = []
        self.scalars: list[Var] = []
        self.temporaries: set[str] = set()
        self.features: set[str] = set()
        self.quirks = {quirk for quirk, chance in _QUIRKS.items() if self.chance(chance)}
        self.index = self.pick([Type.INT] * 5 + [Type.LONG, Type.SIZE] * 2 + [Type.UINT])
        self.element = self.pick(REALS if self.chance(0.62) else (*INTEGERS, Type.INT, Type.INT))
        self.mixes_elements = self.chance(0.15)
        self.layout: Layout | None = None
        self.depth = 0
        self._open_loops = 0
        self._relation = self.pick(["<"] * 8 + ["<=", "!="])

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.random.choice(choices)

    def shuffled(self, axes: str) -> str:
        return "".join(self.random.sample(axes, len(axes)))

    def tag(self, feature: str) -> None:
        self.features.add(feature)

    def param(self, role: Role, type: Type | None = None, follows: tuple[str, ...] = ()) -> Var:
        stem = "n" if role is Role.SIZE else role.name.lower()
        var = Var(type or self.index, f"{stem}{len(self.params)}")
        self.params.append(Param(var, role, follows))
        return var

    def size(self) -> Var:
        return self.param(Role.SIZE)

    def extent(self) -> Expr:
        """The length of an axis: a new size, a size in use, or a constant."""
        sizes = [param.var for param in self.params if param.role is Role.SIZE]
        if sizes and self.chance(0.3):
            return self.pick(sizes)
        if sizes and self.chance(0.08):
            return lift(self.pick([3, 8, 17, 32]))
        if self.chance(0.02):
            self.tag("truncated bound")
            narrowed = cast(self.pick([Type.SCHAR, Type.UCHAR]), self.param(Role.WIDE, Type.LONG))
            return cast(self.index, narrowed)
        if self.chance(0.01):
            self.tag("invariant quotient")
            return binary("/", self.size(), self.param(Role.STEP))
        return self.size()

    def array(self, type: Type | None = None, vary: bool = False) -> Handle:
        if type is None and self.mixes_elements and self.chance(0.5):
            type = self.pick((*REALS, Type.UCHAR, Type.SHORT) if self.element.real else INTEGERS)
        array = Array(f"a{len(self.arrays)}", type or self.element)
        self.arrays.append(array)
        margin = self.pick([1, 2]) if vary and self.chance(0.1) else 0
        return Handle(array.name, array.type, vary and self.chance(0.35), margin)

    def table(self, limit: Expr) -> Table:
        return Table(self.array(Type.INT).name, limit)

    def temporary(self) -> Handle:
        """An array that may become a local variable."""
        handle = self.array(self.element)
        self.temporaries.add(handle.name)
        return handle

    def scalar(self, type: Type | None = None) -> Var:
        var = Var(type or self.element, f"s{len(self.scalars)}")
        self.scalars.append(var)
        return var

    def tiles(self, high: Expr, size: int, body: Body) -> Loop:
        """A loop over the first index of each tile."""
        if self.chance(0.3):
            return self.loop(0, binary("/", high + (size - 1), size), lambda t: body(t * size))
        counter = Var(self.index, f"tile{self._open_loops}")
        self._open_loops += 1
        loop = Loop(counter, lift(0), "<", high, size, body(counter))
        self._open_loops -= 1
        return loop

    def loop(self, low: Expr | int, high: Expr | int, body: Body, down: bool = False) -> Loop:
        """A loop over `low <= i < high`, give or take a quirk."""
        low, high = lift(low), lift(high)
        name = "ijklmopq"[self._open_loops]
        self._open_loops += 1
        self.depth = max(self.depth, self._open_loops)

        def guarded(index: Expr) -> Block:
            checks = self._checks(index, high)
            return checks + body(index) if self.chance(0.7) else body(index) + checks

        is_size = isinstance(high, Var) and Param(high, Role.SIZE) in self.params
        if isinstance(high, Var) and is_size and low == lift(0) and self._take("wrapping counter"):
            loop = self._shifted(name, high, guarded, wraps=True)
        elif isinstance(high, Var) and is_size and self._take("bound near a limit"):
            loop = self._shifted(name, high, guarded, wraps=False)
        else:
            type = self.pick(NARROW) if self._take("narrow counter") else self.index
            step = self.pick([2, 2, 3, 4, 7]) if self._take("step other than 1") else 1
            spell = self._downward if down or self._take("downward loop") else self._upward
            loop = spell(Var(type, name), low, high, step, guarded)
        self._open_loops -= 1
        self.tag(f"{loop.counter.type.c} counter")
        if "pointer induction" in self.quirks and loop.walked_cells():
            self.tag("pointer induction")
            return replace(loop, by_pointer=True)
        if "named rows" in self.quirks and loop.rows():
            self.tag("named rows")
            return replace(loop, names_rows=True)
        if loop.relation in ("<", "<=") and self._take("run-time step"):
            return replace(loop, step_factor=self.param(Role.STEP))
        return loop

    def _take(self, quirk: str) -> bool:
        if quirk not in self.quirks or self.chance(0.45):
            return False
        self.quirks.remove(quirk)
        self.tag(quirk)
        return True

    def _upward(self, counter: Var, low: Expr, high: Expr, step: int, body: Body) -> Loop:
        if self._relation == "<=" and high.type.signed and counter.type.signed:
            return Loop(counter, low, "<=", high - 1, step, body(counter))
        plain = step == 1 and isinstance(high, Var) and low == lift(0)
        relation = "!=" if self._relation == "!=" and plain else "<"
        return Loop(counter, low, relation, high, step, body(counter))

    def _downward(self, counter: Var, low: Expr, high: Expr, step: int, body: Body) -> Loop:
        self.tag("downward loop")
        if counter.type.signed and self.index.signed:
            return Loop(counter, high - 1, ">=", low, -step, body(counter))
        if step == 1 and self.chance(0.5):
            return Loop(counter, high, "-- >", low, -1, body(counter))
        return Loop(counter, high, ">", low + (step - 1), -step, body(counter - 1))

    def _shifted(self, name: str, size: Var, body: Body, wraps: bool) -> Loop:
        """Counts `size` values from a base near a limit of the counter's type."""
        types = (Type.UCHAR, Type.SCHAR, Type.UINT, Type.UINT, Type.SIZE) if wraps else INTEGERS
        counter = Var(self.pick(types), name)
        base = self.param(Role.WRAPPING_BASE if wraps else Role.BASE, counter.type, (size.name,))
        end: Expr = self.param(Role.END, counter.type, (base.name, size.name))
        index = counter - base
        if wraps and counter.type.bits == 8:
            index = cast(Type.UCHAR, index)
        if not wraps and self.chance(0.4):
            end = base + cast(counter.type, size)
        return Loop(counter, base, "!=" if wraps else "<", end, 1, body(cast(self.index, index)))

    def _checks(self, index: Expr, high: Expr) -> Block:
        """Error blocks and assumptions about one iteration."""
        checks: Block = ()
        if self._take("assertion"):
            fails = binary(self.pick([">=", "==", ">"]), index, self.param(Role.TRIGGER))
            checks += (If(fails, (Call(index, returns=self.chance(0.3)),)),)
        if self._take("debug call"):
            checks += (If(self.param(Role.FLAG, Type.INT), (Call(index, returns=True),)),)
        if not any(isinstance(node, Cell) for node in high.descendants()) and self._take("assume"):
            facts = [
                binary(">", high, self.pick([0, 1])),
                binary("&&", binary(">=", index, 0), binary("<", index, 2000)),
                binary("<", cast(Type.SCHAR, high), 100),
                binary("<=", high, Const(Type.INT, 64)),
            ]
            checks += (Assume(self.pick(facts)),)
        return checks
