"""Filters over a window whose radius is known at run time, with each way to treat the border."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from draft import Draft
from formulas import apply, assign, finish, folding, magnitude, product, root, zero
from scalars import Type
from tree import Block, Cell, Expr, If, Role, Var, binary, lift, select

Indices = tuple[Expr, ...]

_BORDERS = ("zero-padded", "clamped", "cut", "one-sided", "scattered", "strided", "wrapped")


def window(draft: Draft) -> Block:
    border = draft.pick(_BORDERS)
    # A border on four sides costs the plugin as much as twenty other programs.
    rank = 2 if draft.chance(0.25 if border in ("scattered", "strided", "cut") else 0.1) else 1
    draft.tag(f"{border} window")
    draft.tag(f"{rank}-D window")
    if border in ("clamped", "cut", "one-sided", "wrapped") and not draft.index.signed:
        draft.index = draft.pick([Type.INT, Type.LONG])
    return _Filter(draft, border, rank).outputs(())


class _Filter:
    def __init__(self, draft: Draft, border: str, rank: int) -> None:
        self.draft = draft
        self.border = border
        self.sizes = [draft.size() for _ in range(rank)]
        self.radius = draft.param(Role.SMALL if rank > 1 or draft.chance(0.7) else Role.SIZE)
        self.stride: Expr | int = 1
        if border == "strided" or draft.chance(0.1):
            self.stride = draft.param(Role.STEP) if draft.chance(0.4) else draft.pick([2, 3, 4])
        if border == "strided" and draft.chance(0.3):
            self.radius = self.stride = draft.param(Role.STEP)
        self.result, self.source = draft.array(draft.element), draft.array()
        self.weights = draft.array() if draft.chance(0.8) else None
        self.fold = folding(draft)

    def outputs(self, at: Indices) -> Block:
        draft = self.draft
        if len(at) < len(self.sizes):
            return (draft.loop(0, self.sizes[len(at)], lambda i: self.outputs((*at, i))),)
        target = self.result[at]
        if self.border == "scattered":
            return self.taps(at, (), (), lambda to, tap: self.add(self.result[to], at, tap))
        if draft.chance(0.3):
            start = (assign(target, zero(draft)),) if draft.chance(0.6) else ()
            return start + self.taps(at, (), (), lambda cell, tap: self.add(target, cell, tap))
        total = draft.scalar()
        loops = self.taps(at, (), (), lambda cell, tap: self.add(total, cell, tap))
        value = finish(draft, total) if draft.chance(0.3) else total
        return assign(total, zero(draft)), *loops, assign(target, value)

    def taps(
        self, at: Indices, cell: Indices, tap: Indices, body: Callable[[Indices, Indices], Block]
    ) -> Block:
        """Gives `body` each cell of the window around `at`, and its place in the window."""
        if len(cell) == len(at):
            return body(cell, tap)
        draft, radius, size = self.draft, self.radius, self.sizes[len(cell)]
        centre = at[len(cell)] * self.stride

        def inner(position: Expr, place: Expr) -> Block:
            return self.taps(at, (*cell, position), (*tap, place), body)

        def bordered(position: Expr, place: Expr) -> Block:
            if self.border == "clamped":
                return inner(binary("min", binary("max", position, 0), size - 1), place)
            if self.border == "wrapped":
                within = binary("%", position, size) if draft.chance(0.3) else position
                return inner(binary("%", within + size, size), place)
            tests = [binary(">=", position, 0)] * draft.index.signed + [binary("<", position, size)]
            inside = reduce(lambda left, right: binary("&&", left, right), tests)
            return (If(inside, inner(position, place)),)

        def around(low: Expr | int, high: Expr, body: Callable[[Expr], Block]) -> Block:
            return (draft.loop(low, high, body, down=self.border == "cut" and draft.chance(0.3)),)

        match self.border, draft.chance(0.5):
            case "cut", True:
                low, high = binary("max", centre - radius, 0), centre + radius + 1
                return around(low, binary("min", high, size), lambda k: inner(k, k - low))
            case "cut", False:
                low = binary("max", lift(0) - radius, lift(0) - centre)
                high = binary("min", radius + 1, size - centre)
                return around(low, high, lambda k: inner(centre + k, k + radius))
            case "one-sided", True:
                return around(0, binary("min", radius, centre + 1), lambda k: inner(centre - k, k))
            case "one-sided", False:
                high = binary("min", radius, size - centre)
                return around(0, high, lambda k: inner(centre + k, k))
            case "scattered" | "strided", _:
                return around(0, radius, lambda k: inner(centre + k, k))
            case _, True if draft.index.signed:
                low = lift(0) - radius
                return around(low, radius + 1, lambda k: bordered(centre + k, k + radius))
        return around(0, radius * 2 + 1, lambda k: bordered(centre + k - radius, k))

    def add(self, total: Cell | Var, cell: Indices, tap: Indices) -> Block:
        draft = self.draft
        term = product(draft, [self.source[cell], *([self.weights[tap]] if self.weights else [])])
        if draft.chance(0.25):
            draft.tag("sqrt or abs in a window")
            term = root(draft, term) if draft.chance(0.5) else _absolute(term)
        return (assign(total, self.fold(total, term)),)


def _absolute(value: Expr) -> Expr:
    if value.type.real:
        return magnitude(value)
    return select(binary("<", value, 0), apply("-", lift(0), value), value)
