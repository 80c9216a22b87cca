"""Families whose iterations feed one another, and those that only move data."""

from __future__ import annotations

from collections.abc import Callable

from contractions import Point, Space
from draft import Draft, Handle
from formulas import apply, assign, blend, constant, finish, folding, product, quotient, root, zero
from scalars import NARROW
from tree import Block, Cell, Copy, Expr, If, Role, binary, lift, select


def _subtract(
    draft: Draft,
    target: Cell,
    span: tuple[Expr | int, Expr],
    operands: Callable[[Expr], list[Expr]],
) -> Block:
    """Takes a dot product off `target`, in memory or through a scalar."""
    total = draft.scalar() if draft.chance(0.4) else target
    loop = draft.loop(
        *span, lambda k: (assign(total, apply("-", total, product(draft, operands(k)))),)
    )
    if total is target:
        return (loop,)
    draft.tag("scalar accumulator")
    return assign(total, target), loop, assign(target, total)


def factorization(draft: Draft) -> Block:
    draft.tag("triangular bound")
    a, n = draft.array(draft.element, vary=True), draft.size()

    def divide(i: Expr, j: Expr) -> Block:
        return (assign(a[i, j], quotient(draft, a[i, j], a[j, j])),)

    def lu_row(i: Expr) -> Block:
        def update(j: Expr, end: Expr) -> Block:
            return _subtract(draft, a[i, j], (0, end), lambda k: [a[i, k], a[k, j]])

        lower = draft.loop(0, i, lambda j: update(j, j) + divide(i, j))
        return lower, draft.loop(i, n, lambda j: update(j, i))

    def cholesky_row(i: Expr) -> Block:
        def update(j: Expr) -> Block:
            return _subtract(draft, a[i, j], (0, j), lambda k: [a[i, k], a[j, k]])

        lower = draft.loop(0, i, lambda j: update(j) + divide(i, j))
        return lower, *update(i), assign(a[i, i], root(draft, a[i, i]))

    def eliminate(k: Expr) -> Block:
        def update(i: Expr, j: Expr) -> Block:
            return (assign(a[i, j], apply("-", a[i, j], product(draft, [a[i, k], a[k, j]]))),)

        def row(i: Expr) -> Block:
            return (draft.loop(k + 1, n, lambda j: update(i, j)),)

        if draft.chance(0.5):
            return (draft.loop(k + 1, n, lambda i: divide(i, k) + row(i)),)
        return draft.loop(k + 1, n, lambda i: divide(i, k)), draft.loop(k + 1, n, row)

    return (draft.loop(0, n, draft.pick([lu_row, cholesky_row, eliminate])),)


def triangular_solve(draft: Draft) -> Block:
    draft.tag("triangular bound")
    a, x, n = draft.array(vary=True), draft.array(draft.element, vary=True), draft.size()
    backward = draft.chance(0.35)

    def solve(i: Expr, *column: Expr) -> Block:
        unknown = x[i, *column]
        start = (assign(unknown, draft.array()[i, *column]),) if draft.chance(0.5) else ()
        span = (i + 1, n) if backward else (lift(0), i)
        update = _subtract(draft, unknown, span, lambda k: [a[i, k], x[k, *column]])
        return *start, *update, assign(unknown, quotient(draft, unknown, a[i, i]))

    def rows(body: Callable[[Expr], Block]) -> Block:
        return (draft.loop(0, n, body, down=backward),)

    if draft.chance(0.4):
        return rows(solve)
    if draft.chance(0.5):
        return rows(lambda i: (draft.loop(0, draft.extent(), lambda j: solve(i, j)),))
    return (draft.loop(0, draft.extent(), lambda j: rows(lambda i: solve(i, j))),)


def triangle_in_place(draft: Draft) -> Block:
    """A triangular solve or product on many right sides, whose numbers may have two parts."""
    draft.tag("triangular bound")
    a, x, n = draft.array(), draft.array(draft.element), draft.size()
    width, by_rows, backward = draft.pick([1, 2, 2]), draft.chance(0.5), draft.chance(0.5)
    below, sides, pushes = draft.chance(0.5), draft.extent(), draft.chance(0.5)
    sides_outside, divides = draft.chance(0.5), draft.chance(0.6)

    def cell(i: Expr, side: Expr, part: int) -> Cell:
        return x[i, side * width + part] if by_rows else x[side, i * width + part]

    def for_sides(side: Expr | None, body: Callable[[Expr], Block]) -> Block:
        return (draft.loop(0, sides, body),) if side is None else body(side)

    def update(i: Expr, k: Expr, side: Expr) -> Block:
        terms = [product(draft, [a[i, k], cell(k, side, width - 1 - p)]) for p in range(width)]
        targets = [cell(i, side, part) for part in range(width)]
        return tuple(assign(t, apply("-", t, term)) for t, term in zip(targets, terms, strict=True))

    def divide(i: Expr, side: Expr) -> Block:
        targets = [cell(i, side, part) for part in range(width)]
        return tuple(assign(target, quotient(draft, target, a[i, i])) for target in targets)

    def step(pivot: Expr, side: Expr | None) -> Block:
        def with_other(other: Expr) -> Block:
            i, k = (other, pivot) if pushes else (pivot, other)
            return for_sides(side, lambda own: update(i, k, own))

        span = (pivot + 1, n) if below else (lift(0), pivot)
        updates = (draft.loop(*span, with_other, down=draft.chance(0.2)),)
        division = for_sides(side, lambda own: divide(pivot, own)) if divides else ()
        return division + updates if pushes else updates + division

    def steps(side: Expr | None) -> Block:
        return (draft.loop(0, n, lambda pivot: step(pivot, side), down=backward),)

    return (draft.loop(0, sides, steps),) if sides_outside else steps(None)


def _time_stencil(draft: Draft, in_place: bool) -> Block:
    rank = draft.pick([1, 1, 2, 2, 2, 3])
    radius = draft.pick([1, 1, 1, 2])
    sizes = [draft.extent() for _ in range(rank)]
    a = draft.array(draft.element)

    def sweep(target: Handle, source: Handle, reach: int, at: tuple[Expr, ...] = ()) -> Block:
        if len(at) < rank:
            size = sizes[len(at)]
            high = size - radius if draft.index.signed else size + radius
            return (draft.loop(radius, high, lambda i: sweep(target, source, reach, (*at, i))),)
        if not reach:
            return (assign(target[at], source[at]),)
        neighbours = [
            source[tuple(i + draft.random.randint(-reach, reach) for i in at)]
            for _ in range(draft.random.randint(2, 4))
        ]
        return (assign(target[at], blend(draft, neighbours)),)

    def step(_: Expr) -> Block:
        if in_place:
            return sweep(a, a, radius)
        b = draft.array(draft.element)
        return sweep(b, a, radius) + sweep(a, b, draft.pick([0, radius, radius]))

    return (draft.loop(0, draft.param(draft.pick([Role.SMALL, Role.SIZE])), step),)


def two_array_stencil(draft: Draft) -> Block:
    return _time_stencil(draft, in_place=False)


def in_place_stencil(draft: Draft) -> Block:
    return _time_stencil(draft, in_place=True)


def row_recurrence(draft: Draft) -> Block:
    x = draft.array(vary=True)
    y = Handle(draft.array(draft.element).name, draft.element, x.transposed)
    columns, order = draft.extent(), draft.pick([1, 1, 2])

    def in_memory(i: Expr, backward: bool) -> Block:
        def step(j: Expr) -> Block:
            earlier = [y[i, j + (lag if backward else -lag)] for lag in range(1, order + 1)]
            return (assign(y[i, j], blend(draft, [(y if backward else x)[i, j], *earlier])),)

        return (draft.loop(0 if backward else order, columns, step, down=backward),)

    def in_scalars(i: Expr, backward: bool) -> Block:
        draft.tag("carried scalar")
        history = [draft.scalar() for _ in range(order)]

        def step(j: Expr) -> Block:
            store = assign(y[i, j], blend(draft, [(y if backward else x)[i, j], *history]))
            shifts = [assign(older, history[0]) for older in history[1:]]
            return store, *shifts, assign(history[0], y[i, j])

        resets = [assign(scalar, zero(draft)) for scalar in history if draft.chance(0.9)]
        return *resets, draft.loop(0, columns, step, down=backward)

    sweep = draft.pick([in_memory, in_scalars])
    both_ways = draft.chance(0.3)
    rows = draft.extent()
    return (draft.loop(0, rows, lambda i: sweep(i, False) + (sweep(i, True) if both_ways else ())),)


def dynamic_programming(draft: Draft) -> Block:
    table, n = draft.array(draft.element, vary=True), draft.size()
    best = draft.pick(["min", "max"])
    draft.tag("min, max or select body")

    def relax(cell: Cell, left: Expr, right: Expr) -> Block:
        candidate = apply("+", left, right)
        if draft.chance(0.15):
            draft.tag("data-dependent branch")
            return (If(binary("<", candidate, cell), (assign(cell, candidate),)),)
        return (assign(cell, apply(best, cell, candidate)),)

    def alignment() -> Block:
        x, y = draft.array(), draft.array()

        def cell(i: Expr, j: Expr) -> Block:
            cost = select(binary("<", x[i - 1], y[j - 1]), constant(draft), zero(draft))
            gap = apply("+", apply(best, table[i - 1, j], table[i, j - 1]), constant(draft))
            return (assign(table[i, j], apply(best, gap, apply("+", table[i - 1, j - 1], cost))),)

        m = draft.extent()
        return (draft.loop(1, n + 1, lambda i: (draft.loop(1, m + 1, lambda j: cell(i, j)),)),)

    def shortest_paths() -> Block:
        def step(at: Point) -> Block:
            i, j, k = at["i"], at["j"], at["k"]
            return relax(table[i, j], table[i, k], table[k, j])

        return Space(draft, dict.fromkeys("ijk", n)).nest("k" + draft.shuffled("ij"), {}, step)

    def intervals() -> Block:
        draft.tag("triangular bound")

        def cell(i: Expr, j: Expr) -> Block:
            edge = relax(table[i, j], table[i + 1, j - 1], constant(draft))
            splits = draft.loop(i, j, lambda k: relax(table[i, j], table[i, k], table[k + 1, j]))
            return (*edge, splits) if draft.chance(0.5) else (splits,)

        return (draft.loop(0, n, lambda i: (draft.loop(i + 1, n, lambda j: cell(i, j)),), True),)

    return draft.pick([alignment, alignment, shortest_paths, intervals])()


def transpose(draft: Draft) -> Block:
    axes = draft.pick(["ij", "ij", "ijk"])
    space = Space(draft, {axis: draft.extent() for axis in axes})
    source = draft.array()

    def move(at: Point) -> Block:
        target = draft.array()[tuple(at[axis] for axis in axes)]
        value: Expr = source[tuple(at[axis] for axis in axes[-1] + draft.shuffled(axes[:-1]))]
        if draft.chance(0.3):
            value = apply("+", target, value) if draft.chance(0.5) else finish(draft, value)
        return (assign(target, value),)

    def swap(at: Point) -> Block:
        held, upper, lower = draft.scalar(), source[at["i"], at["j"]], source[at["j"], at["i"]]
        return assign(held, upper), assign(upper, lower), assign(lower, held)

    if axes == "ij" and draft.chance(0.25):
        draft.tag("triangular bound")
        space.extents["j"] = space.extents["i"]
        space.ordered.append(("i", "j", 1))
        return space.nest(draft.shuffled(axes), {}, swap)
    return space.nest(draft.shuffled(axes), {}, move)


def narrow_rows(draft: Draft) -> Block:
    """Bytes and 16-bit numbers make the longest blocks that are transposed in registers."""
    draft.element = draft.pick(NARROW)
    return draft.pick([row_recurrence, transpose])(draft)


def temporary_row(draft: Draft) -> Block:
    a, row, fold = draft.array(draft.element), draft.temporary(), folding(draft)
    outer = draft.pick(["i", "i", "hi"])
    space = Space(draft, {axis: draft.extent() for axis in outer + "jk"})
    result = a if draft.chance(0.6) else draft.array(draft.element)

    def one_row(at: Point) -> Block:
        where = tuple(at.values())

        def clear(at: Point) -> Block:
            return (assign(row[at["j"]], zero(draft)),)

        def add(at: Point) -> Block:
            j, k = at["j"], at["k"]
            term = product(draft, [a[*where, k], draft.array(vary=True)[k, j]])
            return (assign(row[j], fold(row[j], term)),)

        def smooth(at: Point) -> Block:
            j = at["j"]
            return (assign(row[j], blend(draft, [a[*where, j], a[*where, j + 1]])),)

        def store(at: Point) -> Block:
            return (assign(result[*where, at["j"]], row[at["j"]]),)

        kind = draft.pick(["dots", "dots", "axpys", "smooth"])
        if kind == "dots":
            compute = space.nest("j", at, lambda at: clear(at) + space.nest("k", at, add))
        elif kind == "axpys":
            compute = space.nest("j", at, clear) + space.nest("kj", at, add)
        else:
            compute = space.nest("j", at, smooth)
        if draft.chance(0.25):
            draft.tag("memcpy")
            return *compute, Copy("memcpy", result[*where, 0], row[0], space.extents["j"])
        return compute + space.nest("j", at, store)

    return space.nest(outer, {}, one_row)
