"""Nests whose statements and arrays are tied to one another at small distances.

Every access is near the current point, or near its mirror image. Such dependences allow some
reorderings and forbid others, and the guards and bounds make isl split, peel and drop loops.
"""

from __future__ import annotations

from dataclasses import dataclass

from draft import Draft, Handle
from formulas import assign, blend
from scalars import INTEGERS, REALS, Type
from tree import Block, Cell, Expr, If, Role, binary, lift

Counters = tuple[Expr, ...]


def tied_statements(draft: Draft) -> Block:
    return _TiedNest(draft).loops(())


@dataclass(frozen=True)
class _Grid:
    """An array, and the loop that each of its subscripts follows."""

    handle: Handle
    levels: tuple[int, ...]

    def cell(self, at: Counters, offsets: list[int]) -> Cell:
        return self.handle[tuple(at[level] + offsets[level] for level in self.levels)]


class _TiedNest:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        # Each oddity rules out some transformations, so half of the nests have none.
        self.is_plain = draft.chance(0.5)
        self.depth = 3 if self.oddity(0.2) else 2
        self.reach = draft.pick([1, 2, 2, 3, 3, 4])
        self.shape = draft.pick(["triangle", "band"]) if self.oddity(0.45) else "box"
        if self.shape == "band" and not draft.index.signed:
            draft.index = draft.pick([Type.INT, Type.LONG])
        size = draft.size()
        is_square = draft.chance(0.6)
        self.sizes = [size] + [size if is_square else draft.size() for _ in range(self.depth - 1)]
        self.is_guarded = draft.chance(0.6)
        is_mirrored = draft.chance(0.1 if self.is_guarded else 0.75)
        self.mirrored_turn = draft.pick([0, 1]) if is_mirrored else None
        # Ties in every direction would allow only the original order. So most nests tie along one
        # loop alone, or only backwards; a mirror is a tie along its loop already.
        self.tied_levels = list(range(self.depth))
        if draft.chance(0.8 if is_mirrored else 0.15):
            self.tied_levels = [draft.pick([0, 0, *self.tied_levels])]
        self.looks_ahead = draft.chance(0.7 if len(self.tied_levels) == 1 else 0.2)
        self.is_symmetric = draft.chance(0.8)
        # With `column_major`, the outer loop walks along memory, and so is the one to vectorize.
        column_major = draft.chance(0.7) if self.tied_levels == [0] else self.oddity(0.3)
        written = draft.pick([1, 1, 1, 2] if is_mirrored else [1, 2, 2, 2, 2, 3])
        # LLVM merges the stores of two branches unless their types differ.
        types = draft.random.sample(REALS if draft.element.real else INTEGERS, 2)
        mixes_types = self.is_guarded and draft.chance(0.8)
        self.grids = [
            self.grid(column_major, types[number % 2] if mixes_types else None)
            for number in range(written)
        ]
        self.read_only = self.grid(column_major)

    def oddity(self, probability: float) -> bool:
        return not self.is_plain and self.draft.chance(probability)

    def grid(self, column_major: bool, type: Type | None = None) -> _Grid:
        draft = self.draft
        levels = list(range(self.depth))
        if self.oddity(0.12 if self.depth == 2 else 0.5):
            levels.remove(draft.pick(levels))
        if column_major != self.oddity(0.1):
            levels.reverse()
        return _Grid(draft.array(type), tuple(levels))

    def loops(self, outer: Counters) -> Block:
        if len(outer) == self.depth:
            return self.statements(outer)
        draft = self.draft
        low, high = self.bounds(outer)
        block: Block = (draft.loop(low, high, lambda i: self.loops((*outer, i))),)
        if outer and self.oddity(0.15):
            edge = self.assignment((*outer, *[lift(self.reach)] * (self.depth - len(outer))))
            return edge + block if draft.chance(0.5) else block + edge
        return block

    def bounds(self, outer: Counters) -> tuple[Expr, Expr]:
        draft = self.draft
        low, high = lift(self.reach), self.sizes[len(outer)]
        if len(outer) != self.depth - 1 or self.shape == "box":
            return low, high
        centre = draft.pick(outer)
        if self.shape == "triangle":
            draft.tag("triangular bound")
            edge = centre + draft.pick([0, 1])
            return (edge, high) if draft.chance(0.5) else (low, edge)
        draft.tag("banded bound")
        width = draft.param(Role.SMALL) if draft.chance(0.3) else lift(draft.pick([1, 2, 5, 20]))
        return binary("max", centre - width, low), binary("min", centre + width + 1, high)

    def statements(self, at: Counters) -> Block:
        draft = self.draft
        first, second = self.assignment(at, 0), self.assignment(at, 1)
        if not self.is_guarded:
            block = first + second
        elif draft.chance(0.85):
            draft.tag("if/else on counters")
            block = (If(self.condition(at), first, second),)
        else:
            block = (If(self.condition(at), first), *second)
        if self.oddity(0.25):
            third = self.assignment(at, 2)
            return third + block if draft.chance(0.5) else block + third
        return block

    def condition(self, at: Counters) -> Expr:
        draft = self.draft
        relation = draft.pick(["<", "<=", ">", ">="] * 3 + ["==", "!="])
        level = self.depth - 1 if not self.oddity(0.3) else draft.random.randrange(self.depth)
        counter, other = at[level], draft.pick(at[:level] + at[level + 1 :])
        match draft.pick(["diagonal"] * 11 + ["antidiagonal", "parameter", "constant", "parity"]):
            case "diagonal":
                return binary(relation, counter, other + draft.pick([0, 0, 0, 1, 2]))
            case "antidiagonal":
                return binary(relation, counter + other, self.sizes[level])
            case "parameter":
                return binary(relation, counter, draft.param(Role.SMALL))
            case "constant":
                return binary(relation, counter, self.reach + draft.pick([1, 2, 9]))
        return binary("==", binary("%", counter, 2), 0)

    def assignment(self, at: Counters, turn: int = 0) -> Block:
        """Statements take turns at the arrays, so that each reads what another writes."""
        draft = self.draft
        own, other = (self.grids[(turn + ahead) % len(self.grids)] for ahead in (0, 1))
        reads = [(own, self.step_along_one_loop())] if draft.chance(0.8) else []
        if other is not own or draft.chance(0.3):
            reads += [(other, offsets) for offsets in self.neighbours()]
        if not reads or draft.chance(0.15):
            reads.append((self.read_only, self.distance()))
        accesses = [(own, self.distance() if self.oddity(0.12) else [0] * self.depth), *reads]
        points = [at] * len(accesses)
        if turn == self.mirrored_turn:
            draft.tag("mirrored subscript")
            image = self.mirror_image(at, own)
            if draft.chance(0.7):
                points = [image] * len(accesses)
            else:
                points[draft.random.randrange(len(points))] = image
        target, *operands = (
            grid.cell(point, offsets)
            for (grid, offsets), point in zip(accesses, points, strict=True)
        )
        return (assign(target, blend(draft, operands)),)

    def mirror_image(self, at: Counters, grid: _Grid) -> Counters:
        level = grid.levels[0] if self.draft.chance(0.8) else self.draft.pick(grid.levels)
        return *at[:level], self.sizes[level] + (self.reach - 1) - at[level], *at[level + 1 :]

    def neighbours(self) -> list[list[int]]:
        """Often one on each side of the diagonal: then ties cross a slanted guard both ways."""
        if len(self.tied_levels) == 1 or not self.is_symmetric:
            return [self.distance()]
        draft, offsets = self.draft, self.distance()
        # A tie within one row fixes the order of the statements, and leaves little to choose.
        nearest = 1 if self.reach > 1 and draft.chance(0.85) else 0
        offsets[0], offsets[-1] = draft.random.sample(range(-self.reach, 1 - nearest), 2)
        return [offsets, offsets[::-1]]

    def distance(self) -> list[int]:
        most = self.reach if self.looks_ahead else 0
        offsets = [0] * self.depth
        for level in self.tied_levels:
            offsets[level] = self.draft.random.randint(-self.reach, most)
        return offsets

    def step_along_one_loop(self) -> list[int]:
        draft = self.draft
        offsets = [0] * self.depth
        level = self.tied_levels[-1] if draft.chance(0.8) else draft.pick(self.tied_levels)
        offsets[level] = draft.pick([-1, -1, -self.reach] + [1, 1, self.reach] * self.looks_ahead)
        return offsets
