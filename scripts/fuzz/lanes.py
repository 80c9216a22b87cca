"""Families with a loop of independent results, and something awkward inside it."""

from __future__ import annotations

from collections.abc import Callable

from contractions import Point, Space
from draft import Draft, T
from formulas import apply, assign, blend, constant, folding, libm, magnitude, product, zero
from scalars import NARROW, REALS, Type
from tree import Block, Cell, Const, Expr, If, Jump, Layout, Math, Role, binary, cast, lift, select

Indices = tuple[Expr, ...]


def _unless(draft: Draft, skip: Expr, keep: Expr, body: Block) -> Block:
    """The rest of a loop's body. `keep` is the opposite of `skip`."""
    if draft.chance(0.5):
        return If(skip, (Jump("continue"),)), *body
    return (If(keep, body),)


def padded_convolution(draft: Draft) -> Block:
    draft.index = draft.pick([Type.INT, Type.INT, Type.LONG])
    return _Convolution(draft).nest()


class _Convolution:
    """Sums over taps and input channels `c`, for each place and output channel `o`."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.places = "yx" if draft.chance(0.08) else "x"
        self.size, self.taps = draft.size(), draft.param(Role.SMALL)
        self.stride = draft.param(Role.STEP) if draft.chance(0.4) else draft.pick([1, 1, 2])
        self.dilation = draft.param(Role.STEP) if draft.chance(0.15) else 1
        self.padding = draft.param(Role.OFFSET) if draft.chance(0.6) else 1
        self.is_depthwise, self.channels_last = draft.chance(0.4), draft.chance(0.5)
        self.per_group = draft.size() if draft.chance(0.15) else None
        self.image, self.weights = draft.array(), draft.array()
        self.result, self.total = draft.array(draft.element), draft.scalar()
        outputs: Expr = self.size
        if draft.chance(0.3):
            outputs = binary("/", self.size + 1, self.stride)
        extents = dict.fromkeys(self.places, outputs) | {"o": draft.size(), "c": draft.size()}
        self.space = Space(draft, extents)

    def nest(self) -> Block:
        return self.space.nest("".join(self.ordered(tuple(self.places), "o")), {}, self.output)

    def ordered(self, places: tuple[T, ...], channel: T) -> tuple[T, ...]:
        return (*places, channel) if self.channels_last else (channel, *places)

    def output(self, at: Point) -> Block:
        if self.is_depthwise:
            loops = self.window(at, (), (), lambda cell, tap: self.add(at, cell, tap))
        elif self.channels_last:
            loops = self.window(
                at, (), (), lambda c, t: self.space.nest("c", at, lambda p: self.add(p, c, t))
            )
        else:
            loops = self.space.nest(
                "c", at, lambda p: self.window(p, (), (), lambda c, t: self.add(p, c, t))
            )
        target = self.result[self.ordered(tuple(at[place] for place in self.places), at["o"])]
        return assign(self.total, zero(self.draft)), *loops, assign(target, self.total)

    def window(
        self, at: Point, cell: Indices, tap: Indices, body: Callable[[Indices, Indices], Block]
    ) -> Block:
        if len(cell) == len(self.places):
            return body(cell, tap)

        def one_tap(k: Expr) -> Block:
            where = at[self.places[len(cell)]] * self.stride - self.padding + k * self.dilation
            outside = binary("||", binary("<", where, 0), binary(">=", where, self.size))
            inside = binary("&&", binary(">=", where, 0), binary("<", where, self.size))
            rest = self.window(at, (*cell, where), (*tap, k), body)
            return _unless(self.draft, outside, inside, rest)

        return (self.draft.loop(0, self.taps, one_tap),)

    def add(self, at: Point, cell: Indices, tap: Indices) -> Block:
        channel = at["o" if self.is_depthwise else "c"]
        which = self.ordered(tap, channel)
        weight = self.weights[which if self.is_depthwise else (at["o"], *which)]
        if self.per_group:
            channel += binary("/", at["o"], self.per_group) * self.space.extents["c"]
        term = apply("*", self.image[self.ordered(cell, channel)], weight)
        return (assign(self.total, apply("+", self.total, term)),)


def filter_gradient(draft: Draft) -> Block:
    """A sum over the whole image, for each filter, channel and tap."""
    space = Space(draft, {axis: draft.size() for axis in "fcx"} | {"t": draft.param(Role.SMALL)})
    errors, image, gradient = draft.array(), draft.array(), draft.array(draft.element)

    def add(at: Point) -> Block:
        target = gradient[at["f"], at["c"], at["t"]]
        term = apply("*", errors[at["f"], at["x"]], image[at["c"], at["x"] + at["t"]])
        return (assign(target, apply("+", target, term)),)

    return space.nest(draft.shuffled("fct") + "x", {}, add)


def scattered_window(draft: Draft) -> Block:
    """Each input adds to the cells of its window, as in the gradient of a convolution's input."""
    sizes = {axis: draft.extent() for axis in "cyx"}
    taps = {axis: draft.pick([draft.param(Role.SMALL), lift(3)]) for axis in "pq"}
    space, fold = Space(draft, sizes | taps), folding(draft)
    image, weights, result = draft.array(), draft.array(), draft.array(draft.element)
    steps = [draft.pick([1, 1, 1, 2]) for _ in "yx"]

    def add(at: Point) -> Block:
        target = result[at["y"] * steps[0] + at["p"], at["x"] * steps[1] + at["q"]]
        operands = [image[at["c"], at["y"], at["x"]], weights[at["c"], at["p"], at["q"]]]
        return (assign(target, fold(target, product(draft, operands))),)

    return space.nest(draft.pick(["cyxpq", "yxcpq", draft.shuffled("cyxpq")]), {}, add)


def narrow_product(draft: Draft) -> Block:
    """Products or differences of 8 or 16 bits, summed in 32."""
    draft.element = Type.INT
    one, other = draft.pick(NARROW), draft.pick(NARROW)
    types = draft.pick([(Type.UCHAR, Type.SCHAR), (one, one), (one, other)])
    left, right, result = draft.array(types[0]), draft.array(types[1], True), draft.array(Type.INT)
    zero_points = [draft.param(Role.SMALL, Type.INT) if draft.chance(0.3) else 0 for _ in types]
    space, total = Space(draft, {axis: draft.extent() for axis in "ijk"}), draft.scalar()

    def add(at: Point) -> Block:
        x, y = left[at["i"], at["k"]] - zero_points[0], right[at["j"], at["k"]] - zero_points[1]
        term = x * y if types[0].bits == types[1].bits == 8 else apply("*", x, y)
        if draft.chance(0.25):
            term = select(binary("<", x - y, 0), y - x, x - y)
        return (assign(total, apply("+", total, term)),)

    def dot(at: Point) -> Block:
        store = assign(result[at["i"], at["j"]], total)
        return assign(total, lift(0)), *space.nest("k", at, add), store

    return space.nest(draft.shuffled("ij"), {}, dot)


def narrow_sums(draft: Draft) -> Block:
    """Narrow products with no third loop to share them: a layer on one input, in groups or not."""
    draft.element = Type.INT
    one, other = draft.pick(NARROW), draft.pick(NARROW)
    types = draft.pick([(Type.UCHAR, Type.SCHAR), (Type.SCHAR, Type.SCHAR), (one, other)])
    vector, matrix = draft.array(types[0]), draft.array(types[1])
    points, result = draft.array(Type.INT), draft.array(Type.INT)
    summed = draft.pick(["k", "k", "gk"])
    space = Space(draft, {axis: draft.extent() for axis in "i" + summed})
    if draft.chance(0.2):
        space.ordered.append((*draft.pick([("i", "k"), ("k", "i")]), 0))
    total, fixed = draft.scalar(), draft.param(Role.SMALL, Type.INT)

    def factor(value: Expr, at: Point) -> Expr:
        zero_points = [fixed, lift(-128), points[at["i"]], points[at[summed[0]]], total]
        value = cast(Type.INT, value)
        return apply("-", value, draft.pick(zero_points)) if draft.chance(0.35) else value

    def add(at: Point) -> Block:
        inner = tuple(at[axis] for axis in summed)
        x, y = factor(vector[inner], at), factor(matrix[(at["i"], *inner)], at)
        if draft.chance(0.15):
            x = y = apply("-", x, y)
        return (assign(total, apply("+", total, apply("*", x, y))),)

    def dot(at: Point) -> Block:
        terms = space.nest(summed[len(at) - 1 :], at, add)
        store = assign(result[at["i"]], apply("+", result[at["i"]], total))
        return assign(total, lift(0)), *terms, store

    return space.nest(draft.pick(["i", "i" + summed[:-1]]), {}, dot)


def block_product(draft: Draft) -> Block:
    """Sums of a few narrow products, which LLVM unrolls, each scaled or added as it is."""
    draft.element = draft.pick([Type.INT, *REALS])
    narrow = [Type.UCHAR, Type.SCHAR, Type.SHORT]
    left, right = draft.array(draft.pick(narrow)), draft.array(draft.pick(NARROW))
    scales, result = draft.array(draft.element), draft.array(draft.element)
    space, length = Space(draft, {axis: draft.size() for axis in "ijb"}), draft.pick([5, 5, 6, 8])
    total, part = draft.scalar(), draft.scalar(Type.INT)

    def block(at: Point) -> Block:
        def add(k: Expr) -> Block:
            x, y = left[at["i"], at["b"] * length + k], right[at["j"], at["b"] * length + k]
            return (assign(part, apply("+", part, apply("*", cast(Type.INT, x), y))),)

        start = lift(0) if draft.chance(0.7) else cast(Type.INT, right[at["j"], at["b"]])
        term = cast(draft.element, part)
        if draft.chance(0.7):
            term = apply("*", term, scales[at[draft.pick("ij")], at["b"]])
        by_hand = tuple(step for k in range(length) for step in add(lift(k)))
        terms = by_hand if length < 8 else (draft.loop(0, length, add),)
        return assign(part, start), *terms, assign(total, apply("+", total, term))

    def dot(at: Point) -> Block:
        store = assign(result[at["i"], at["j"]], total)
        return assign(total, zero(draft)), *space.nest("b", at, block), store

    return space.nest(draft.shuffled("ij"), {}, dot)


def line_solver(draft: Draft) -> Block:
    """Eliminates along each line and substitutes back, with a scratch row that all lines use."""
    draft.element = draft.pick(REALS)
    x, weights, row = draft.array(draft.element, vary=True), draft.array(), draft.temporary()
    n, pivot = draft.size(), draft.scalar()
    # Without a fresh start, each line depends on the one before.
    starts_afresh = draft.chance(0.85)
    # The unknowns at each point, of which one may be left out.
    fields = draft.pick([1, 1, 1, 2, 3, 5])
    solved = range(fields - (fields > 1 and draft.chance(0.2)))

    def line(i: Expr) -> Block:
        def unknowns(j: Expr) -> list[tuple[Cell, Cell]]:
            """Those before a point, and those at it."""
            return [(x[i, (j - 1) * fields + m], x[i, j * fields + m]) for m in solved]

        def eliminate(j: Expr) -> Block:
            return (
                assign(pivot, constant(draft) - weights[i, j] * row[j - 1]),
                assign(row[j], binary("/", weights[i, j], pivot)),
                *(assign(here, binary("/", here - before, pivot)) for before, here in unknowns(j)),
            )

        def substitute(j: Expr) -> Block:
            return tuple(assign(before, before - row[j - 1] * here) for before, here in unknowns(j))

        start = assign(row[0], constant(draft) if starts_afresh else row[1])
        return start, draft.loop(1, n, eliminate), draft.loop(1, n, substitute, down=True)

    return (draft.loop(0, draft.extent(), line),)


def all_pairs(draft: Draft) -> Block:
    """Particles, whose fields are the columns of a fixed-size array."""
    draft.element, draft.layout = draft.pick(REALS), Layout.FIXED
    bodies, n, axes = draft.array(draft.element), draft.size(), range(draft.pick([1, 2, 3]))
    results = bodies if draft.chance(0.6) else draft.array(draft.element)
    # At times the result is a field that later particles read.
    first_field = 0 if draft.chance(0.1) else len(axes)
    pulls, distance = [draft.scalar() for _ in axes], draft.scalar()

    def particle(i: Expr) -> Block:
        def pair(j: Expr) -> Block:
            gaps = [bodies[j, axis] - bodies[i, axis] for axis in axes]
            squares = [gap * gap for gap in gaps]
            length = Math(draft.element, "sqrt", sum(squares[1:], squares[0]))
            sums = [
                assign(pull, pull + binary("/", gap, distance))
                for pull, gap in zip(pulls, gaps, strict=True)
            ]
            work = assign(distance, length), *sums
            return _unless(draft, binary("==", j, i), binary("!=", j, i), work)

        return (
            *(assign(pull, zero(draft)) for pull in pulls),
            draft.loop(0, n, pair),
            *(assign(results[i, first_field + axis], pulls[axis]) for axis in axes),
        )

    return (draft.loop(0, n, particle),)


def nearest_centre(draft: Draft) -> Block:
    """A sum for each pair of a point and a centre, which a second fold takes in order."""
    space = Space(draft, {axis: draft.extent() for axis in "ijk"})
    points, centres, results = draft.array(draft.element), draft.array(), draft.array(draft.element)
    distance, best, fold = draft.scalar(), draft.scalar(), folding(draft)
    has_one_point = draft.chance(0.25)

    def add(at: Point) -> Block:
        operands = [points[at["i"], at["k"]], centres[at["j"], at["k"]]]
        return (assign(distance, fold(distance, product(draft, operands))),)

    def centre(at: Point) -> Block:
        take = assign(best, distance)
        keep = If(binary("<", distance, best), (take,))
        add_up = assign(best, apply("+", best, distance))
        return assign(distance, zero(draft)), *space.nest("k", at, add), draft.pick([keep, add_up])

    def point(at: Point) -> Block:
        start = assign(best, constant(draft))
        return start, *space.nest("j", at, centre), assign(results[at["i"]], best)

    return point({"i": lift(0)}) if has_one_point else space.nest("i", {}, point)


def escape_time(draft: Draft) -> Block:
    """An inner loop that ends on data. It may hold another, or a second way back."""
    space = Space(draft, {axis: draft.size() for axis in draft.pick(["x", "x", "yx"])})
    starts, counts = draft.array(draft.element), draft.array(Type.INT)
    z, count = draft.scalar(), draft.scalar(Type.INT)
    limit = Const(draft.element, 2.0) if draft.element.real else lift(100)

    def point(at: Point) -> Block:
        where = tuple(at.values())

        def iterate(k: Expr) -> Block:
            leave = If(binary(">", magnitude(z), limit), (Jump("break"),))

            added = starts[where] if draft.chance(0.7) else draft.array(draft.element)[k]
            step = assign(z, apply("+", apply("*", z, z), added))
            tally = assign(count, cast(Type.INT, k) + 1)
            if draft.chance(0.3):
                shrink = assign(z, apply("-", z, limit))
                more = draft.loop(0, draft.param(Role.SMALL), lambda _: (shrink, leave))
                again = If(binary("<", z, starts[where]), (shrink, Jump("continue")))
                return (leave, step, more if draft.chance(0.5) else again, tally)
            return (leave, step, tally) if draft.chance(0.5) else (step, leave, tally)

        most = draft.param(Role.SMALL) if draft.chance(0.5) else draft.size()
        last = (assign(starts[where], z),) if draft.chance(0.4) else ()
        resets = assign(z, starts[where]), assign(count, lift(0))
        return *resets, draft.loop(0, most, iterate), assign(counts[where], count), *last

    return space.nest("".join(space.extents), {}, point)


def sparse_product(draft: Draft) -> Block:
    """Compressed rows times a dense matrix: bounds and subscripts come from tables."""
    starts, columns = draft.table(draft.size()), draft.table(draft.size())
    values, dense, result = draft.array(), draft.array(), draft.array(draft.element)
    width, fold = draft.size(), folding(draft)

    def row(i: Expr) -> Block:
        def entries(body: Callable[[Expr], Block]) -> Block:
            return (draft.loop(starts[i], starts[i + 1], body),)

        def add(j: Expr, p: Expr) -> Block:
            term = product(draft, [values[p], dense[columns[p], j]])
            return (assign(result[i, j], fold(result[i, j], term)),)

        if draft.chance(0.6):
            return (draft.loop(0, width, lambda j: entries(lambda p: add(j, p))),)
        return entries(lambda p: (draft.loop(0, width, lambda j: add(j, p)),))

    return (draft.loop(0, draft.size(), row),)


def summing_stencil(draft: Draft) -> Block:
    """A stencil that also sums its residual, in order."""
    space = Space(draft, {axis: draft.size() for axis in draft.pick(["ij", "ij", "ij", "ijk"])})
    space.starts = dict.fromkeys(space.extents, lift(1))
    source, change, total = draft.array(draft.element), draft.scalar(), draft.scalar()
    target, fold = source if draft.chance(0.15) else draft.array(draft.element), folding(draft)

    def relax(at: Point) -> Block:
        here = tuple(at.values())
        near = [source[tuple(i + draft.pick([-1, 0, 1]) for i in here)] for _ in range(3)]
        return (
            assign(change, blend(draft, near)),
            assign(total, fold(total, apply("*", change, change))),
            assign(target[here], apply("+", source[here], change)),
        )

    sweep = space.nest("".join(space.extents), {}, relax)
    return *sweep, assign(draft.array(draft.element)[0], total)


def row_normalization(draft: Draft) -> Block:
    """Like a softmax: a maximum, a sum of calls of libm, and a division, along each row."""
    draft.element = draft.pick(REALS)
    x, y = draft.array(draft.element, vary=True), draft.array(draft.element, vary=True)
    peak, total, n = draft.scalar(), draft.scalar(), draft.size()
    is_triangular = draft.chance(0.3)

    def row(i: Expr) -> Block:
        def weigh(j: Expr) -> Block:
            work = assign(y[i, j], libm(draft, x[i, j] - peak)), assign(total, total + y[i, j])
            # Where the call is skipped, it must not set `errno`.
            return (If(binary(">", x[i, j], peak), work),) if draft.chance(0.25) else work

        def find_peak(j: Expr) -> Block:
            return (assign(peak, binary("max", peak, x[i, j])),)

        def divide(j: Expr) -> Block:
            return (assign(y[i, j], binary("/", y[i, j], total)),)

        passes = [find_peak] * draft.chance(0.5) + [weigh] + [divide] * draft.chance(0.5)
        loops = (draft.loop(0, i + 1 if is_triangular else n, each) for each in passes)
        return assign(peak, zero(draft)), assign(total, zero(draft)), *loops

    return (draft.loop(0, n if is_triangular else draft.size(), row),)
