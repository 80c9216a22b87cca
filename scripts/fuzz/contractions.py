"""Families with independent results around an inner fold, written in index notation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from draft import Draft, Handle
from formulas import apply, assign, factor, finish, folding, product, zero
from scalars import INTEGERS
from tree import Block, Cell, Expr, Fill, Layout, Role, Stmt, Var, binary, lift

Point = dict[str, Expr]


@dataclass
class Space:
    """Axes that nest in any order. `(a, b, gap)` in `ordered` keeps `a + gap <= b`."""

    draft: Draft
    extents: dict[str, Expr]
    ordered: list[tuple[str, str, int]] = field(default_factory=list)
    starts: Point = field(default_factory=dict)

    def nest(self, axes: str, at: Point, body: Callable[[Point], Block]) -> Block:
        if not axes:
            return body(at)
        axis = axes[0]
        low, high = self.starts.get(axis, lift(0)), self.extents[axis]
        for lesser, greater, gap in self.ordered:
            if axis == greater and lesser in at:
                low = at[lesser] + gap
            elif axis == lesser and greater in at:
                limit = at[greater] + (1 - gap)
                high = limit if high == self.extents[greater] else binary("min", high, limit)
        return (self.draft.loop(low, high, lambda i: self.nest(axes[1:], at | {axis: i}, body)),)


def _cell(array: Handle, subscripts: str, at: Point) -> Cell:
    """`subscripts` is like `i 2j+k`; a scalar result has none."""

    def term(text: str) -> Expr:
        return at[text[-1]] * int(text[:-1] or 1)

    sums = [[term(text) for text in subscript.split("+")] for subscript in subscripts.split()]
    return array[tuple(sum(terms[1:], terms[0]) for terms in sums) or 0]


def _contraction(
    draft: Draft, formula: str, taps: str = "", first_operand: Handle | None = None
) -> tuple[Block, Handle]:
    """A nest for a formula like `i j = i k, k j`, and its result. `taps` are short axes."""
    left, right = formula.split("=")
    free = "".join(left.split())
    summed = "".join(sorted({letter for letter in right if letter.isalpha()} - set(free)))
    space = Space(draft, {axis: _extent(draft, axis in taps) for axis in free + summed})
    if not taps and len(free + summed) > 1 and draft.chance(0.25):
        draft.tag("triangular bound")
        lesser, greater = draft.random.sample(free + summed, 2)
        space.ordered.append((lesser, greater, draft.pick([0, 1])))
        if draft.chance(0.8):
            space.extents[lesser] = space.extents[greater]

    result = draft.array(draft.element, vary=True)
    operands = [(draft.array(vary=True), subscripts) for subscripts in right.split(",")]
    if first_operand:
        operands[0] = first_operand, operands[0][1]
    ranks = [len(subscripts.split()) for _, subscripts in operands]
    if ranks[-1] == len(free) and draft.chance(0.1):
        draft.tag("in-place operand")
        operands[-1] = result, operands[-1][1]
    elif ranks[-1] == ranks[0] and draft.chance(0.15):
        operands[-1] = operands[0][0], operands[-1][1]

    def term(at: Point) -> Expr:
        return product(draft, [_cell(array, subscripts, at) for array, subscripts in operands])

    return _spell(space, free, summed, lambda at: _cell(result, left, at), term), result


def _extent(draft: Draft, short: bool) -> Expr:
    if not short:
        return draft.extent()
    return draft.param(Role.SMALL) if draft.chance(0.7) else lift(draft.pick([3, 5]))


def _spell(
    space: Space,
    free: str,
    summed: str,
    target: Callable[[Point], Cell],
    term: Callable[[Point], Expr],
) -> Block:
    """Folds `term` into `target`, in one of the ways that people write it."""
    draft, fold = space.draft, folding(space.draft)
    free, summed = draft.shuffled(free), draft.shuffled(summed)
    finishes = draft.chance(0.3)

    def initial(at: Point) -> Expr:
        return zero(draft) if draft.chance(0.6) else apply("*", target(at), factor(draft))

    def with_scalar(at: Point) -> Block:
        draft.tag("scalar accumulator")
        total = draft.scalar()
        start = assign(total, target(at) if draft.chance(0.25) else initial(at))
        loops = space.nest(summed, at, lambda inner: (assign(total, fold(total, term(inner))),))
        value = finish(draft, total) if finishes else total
        if draft.chance(0.2):
            value = apply("+", target(at), value)
        return (start, *loops, assign(target(at), value))

    def update(at: Point) -> Block:
        return (assign(target(at), fold(target(at), term(at))),)

    def clear(axes: str, at: Point) -> Block:
        if len(axes) == 1 and draft.chance(0.4):
            first = target(at | {axes: lift(0)})
            if first.subscripts[-1] == lift(0):
                draft.tag("memset")
                return (Fill(first, 0, space.extents[axes]),)
        return space.nest(axes, at, lambda inner: (assign(target(inner), initial(inner)),))

    def conclude(at: Point) -> Block:
        return (assign(target(at), finish(draft, target(at))),)

    def in_phases(at: Point) -> Block:
        rest = free[len(at) :]
        phases = clear(rest, at) + space.nest(draft.shuffled(rest + summed), at, update)
        return phases + space.nest(rest, at, conclude) if finishes else phases

    spelling = draft.pick([with_scalar, in_phases, update])
    if spelling is update:
        return space.nest(draft.shuffled(free + summed), {}, update)
    shared = len(free) if spelling is with_scalar else draft.random.randint(0, len(free))
    return space.nest(free[:shared], {}, spelling)


def matrix_product(draft: Draft) -> Block:
    block, result = _contraction(draft, "i j = i k, k j")
    if draft.chance(0.1):
        block += _contraction(draft, "i j = i k, k j", first_operand=result)[0]
    return block


def tiled_product(draft: Draft) -> Block:
    space = Space(draft, {axis: draft.extent() for axis in "ijk"})
    result, left, right = draft.array(draft.element), draft.array(vary=True), draft.array(vary=True)
    fold = folding(draft)

    def update(total: Cell | Var, at: Point) -> Block:
        term = product(draft, [_cell(left, "i k", at), _cell(right, "k j", at)])
        return (assign(total, fold(total, term)),)

    def with_scalar(at: Point) -> Block:
        total, target = draft.scalar(), _cell(result, "i j", at)
        loop = space.nest("k", at, lambda inner: update(total, inner))
        return assign(total, target), *loop, assign(target, total)

    def tile(axes: str) -> Block:
        if not axes and draft.chance(0.4):
            return space.nest(draft.shuffled("ij"), {}, with_scalar)
        if not axes:
            return space.nest(
                draft.shuffled("ijk"), {}, lambda p: update(_cell(result, "i j", p), p)
            )
        extent, size = space.extents[axes[0]], draft.pick([3, 4, 8, 16])

        def inside(start: Expr) -> Block:
            space.starts[axes[0]] = start
            space.extents[axes[0]] = binary("min", start + size, extent)
            return tile(axes[1:])

        return (draft.tiles(extent, size, inside),)

    return tile(draft.shuffled("ijk")[: draft.pick([1, 2, 3])])


def interleaved_product(draft: Draft) -> Block:
    """Two results side by side, as the parts of a complex number are."""
    space = Space(draft, {axis: draft.extent() for axis in "ijk"})
    result, left, right = draft.array(draft.element), draft.array(vary=True), draft.array()
    fold, parts = folding(draft), draft.pick([(0, 1), (0, 1), (1, 0), (1,)])
    crossed = draft.chance(0.5)

    def target(at: Point, part: int) -> Cell:
        return result[at["i"], at["j"] * 2 + part]

    def update(total: Cell | Var, at: Point, part: int) -> Stmt:
        weight = right[at["k"], at["j"] * 2 + (1 - part if crossed else part)]
        return assign(total, fold(total, product(draft, [_cell(left, "i k", at), weight])))

    def in_place(at: Point) -> Block:
        return tuple(update(target(at, part), at, part) for part in parts)

    def with_scalars(at: Point) -> Block:
        totals = {part: draft.scalar() for part in parts}
        return (
            *(assign(total, zero(draft)) for total in totals.values()),
            *space.nest("k", at, lambda p: tuple(update(totals[part], p, part) for part in parts)),
            *(assign(target(at, part), total) for part, total in totals.items()),
        )

    if draft.chance(0.5):
        return space.nest(draft.shuffled("ij"), {}, with_scalars)
    return space.nest(draft.shuffled("ijk"), {}, in_place)


def row_pointer_product(draft: Draft) -> Block:
    draft.layout = Layout.ROWS
    return _contraction(draft, "i j = i k, j k")[0]


def tensor_contraction(draft: Draft) -> Block:
    formulas = [
        "b i j = b i k, b k j",
        "b i j = b i k, k j",
        "i j = i k l, k l j",
        "i j = i k, k, k j",
        "i j = i k, k j, i j",
    ]
    return _contraction(draft, draft.pick(formulas))[0]


def convolution(draft: Draft) -> Block:
    formula, taps = draft.pick(
        [
            ("i = i+k, k", ""),
            ("i = i+k, k", "k"),
            ("i = 2i+k, k", "k"),
            ("i j = i j+k, k", "k"),
            ("i j = i+k j, k", "k"),
            ("i j = i+k j+l, k l", "kl"),
            ("i j = 2i+k 2j+l", "kl"),
            ("i j = c j+k, i c k", "k"),
        ]
    )
    return _contraction(draft, formula, taps)[0]


def matrix_vector(draft: Draft) -> Block:
    if draft.chance(0.6):
        return _contraction(draft, draft.pick(["i = i k, k", "i = i k, k", "i = i k"]))[0]
    matrix = draft.array(vary=True)
    x, y, u, v = (draft.array() for _ in range(4))
    rows, columns, fold = draft.extent(), draft.extent(), folding(draft)
    chained = draft.chance(0.5)

    def row(i: Expr) -> Block:
        def along(j: Expr) -> Block:
            return (assign(y[i], fold(y[i], product(draft, [matrix[i, j], x[j]]))),)

        def across(j: Expr) -> Block:
            weight = y[i] if chained else u[i]
            return (assign(v[j], fold(v[j], product(draft, [matrix[i, j], weight]))),)

        if chained:
            return draft.loop(0, columns, along), draft.loop(0, columns, across)
        return (draft.loop(0, columns, lambda j: along(j) + across(j)),)

    return (draft.loop(0, rows, row),)


def integer_reduction(draft: Draft) -> Block:
    draft.element = draft.pick(INTEGERS)
    formulas = ["= i j", "= i j, j i", "= i, i", "i = i j", "i = i j k", "= i j k", "i = i j, i j"]
    return _contraction(draft, draft.pick(formulas))[0]
