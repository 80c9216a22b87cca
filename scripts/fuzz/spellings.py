"""Families that are common kernels, spelled so that only a check at run time can show it."""

from __future__ import annotations

from contractions import Point, Space
from draft import Draft, Handle
from formulas import apply, assign, blend, folding, product, zero
from scalars import Type
from tree import Allocated, Block, Cell, Copy, Expr, If, Loop, Role, Rotate, Var, binary, lift


def zero_skipping_product(draft: Draft) -> Block:
    """Skips a row for a zero factor. Some inputs have no zero, and some have many."""
    space = Space(draft, {axis: draft.extent() for axis in "ijk"})
    result, left, right = draft.array(draft.element), draft.array(vary=True), draft.array(vary=True)
    factor, fold, slides = draft.scalar(left.type), folding(draft), draft.chance(0.3)

    def add(at: Point) -> Block:
        target = result[at["i"], at["j"]]
        return (assign(target, fold(target, product(draft, [factor, right[at["k"], at["j"]]]))),)

    def row(at: Point) -> Block:
        i, k = at["i"], at["k"]
        load = assign(factor, left[i + k] if slides else left[i, k])
        return load, If(binary("!=", factor, 0), space.nest("j", at, add))

    return space.nest(draft.shuffled("ik"), {}, row)


def index_tables(draft: Draft) -> Block:
    """Finds neighbours through tables, to read them or to add to them."""
    space = Space(draft, {axis: draft.size() for axis in "ij"})
    rows, columns = (draft.table(space.extents[axis]) for axis in "ij")
    source = draft.array(draft.element)
    result = source if draft.chance(0.15) else draft.array(draft.element)

    def update(at: Point) -> Block:
        i, j = at["i"], at["j"]
        if draft.chance(0.25):
            target = draft.pick([result[rows[i], j], result[i, columns[j]]])
            return (assign(target, apply("+", target, source[i, j])),)
        near = [source[i, j], source[rows[i], j], source[i, columns[j]]]
        return (assign(result[i, j], blend(draft, draft.random.sample(near, 2))),)

    return space.nest(draft.shuffled("ij"), {}, update)


def grouped_sum(draft: Draft) -> Block:
    """Sums in groups whose length is known at run time, and scales each group."""
    length, n = draft.param(Role.STEP), draft.size()
    x, weights, scales = draft.array(), draft.array(), draft.array(draft.element)
    result, total, part = draft.array(draft.element), draft.scalar(), draft.scalar()
    first = Var(draft.index, "first")

    def row(i: Expr) -> Block:
        def add(k: Expr) -> Block:
            term = apply("*", x[first + k], weights[i, first + k])
            return (assign(part, apply("+", part, term)),)

        scaled = apply("*", part, scales[i, binary("/", first, length)])
        group = (
            assign(part, lift(0)),
            draft.loop(0, length, add),
            assign(total, apply("+", total, scaled)),
        )
        groups = Loop(first, lift(0), "<=", n - length, 1, group, step_factor=length)
        return assign(total, lift(0)), groups, assign(result[i], total)

    return (draft.loop(0, draft.size(), row),)


def struct_copies(draft: Draft) -> Block:
    """Moves a few elements at once, as copying a struct does. At times one is read too."""
    space, fields = Space(draft, {axis: draft.size() for axis in "ij"}), draft.pick([2, 3, 3, 4, 6])
    source, sums = draft.array(draft.element), draft.array(draft.element)
    result = source if draft.chance(0.2) else draft.array(draft.element)

    def move(at: Point) -> Block:
        row, column = (at[axis] for axis in draft.shuffled("ij"))
        origin = source[at["i"], at["j"] * fields + draft.pick([0, 0, 0, fields, 1])]
        copy = Copy("memmove", result[row, column * fields], origin, lift(fields))
        total = assign(sums[at["j"]], apply("+", sums[at["j"]], origin))
        return (copy, total) if draft.chance(0.25) else (copy,)

    return space.nest(draft.shuffled("ij"), {}, move)


def chunked_rows(draft: Draft) -> Block:
    """Sums along chunks of a flat array, of which the last is at times short."""
    rows, columns, length = draft.size(), draft.size(), draft.size()
    flat, weights, result = draft.array(), draft.array(), draft.array(draft.element)
    end = rows * length - draft.param(Role.FLAG)

    def row(i: Expr) -> Block:
        def cell(j: Expr) -> Block:
            def add(k: Expr) -> Block:
                term = product(draft, [flat[i, k], weights[j, k]])
                return (assign(result[i, j], apply("+", result[i, j], term)),)

            return (draft.loop(0, binary("min", length, end - i * length), add),)

        return (draft.loop(0, columns, cell),)

    return (draft.loop(0, rows, row),)


def collapsed_loops(draft: Draft) -> Block:
    """One counter for two loops, as in OpenMP. At times its parts do not come together again."""
    blocks, rows, space = draft.size(), draft.size(), Space(draft, {"j": draft.size()})
    x, weights, result = draft.array(), draft.array(), draft.array(draft.element)
    space.extents["k"], rejoins = draft.size(), draft.chance(0.85)

    def row(counter: Expr) -> Block:
        block = binary("/", counter, rows)
        i = block * rows + binary("%", counter, rows)

        def add(at: Point) -> Block:
            term = apply("*", x[i if rejoins else block, at["k"]], weights[at["j"], at["k"]])
            return (assign(result[i, at["j"]], apply("+", result[i, at["j"]], term)),)

        return space.nest("jk", {}, add)

    return (draft.loop(0, binary("min", blocks, 3) * rows, row),)


def unfolded_patches(draft: Draft) -> Block:
    """Copies each shifted view of an image to a plane of its own. One counter names them all."""
    draft.index = draft.pick([Type.INT, Type.INT, Type.LONG])
    size, window = draft.size(), draft.param(Role.STEP)
    stride = draft.param(Role.STEP) if draft.chance(0.7) else 1
    image, planes = draft.array(draft.element), draft.array(draft.element)
    space = Space(draft, dict.fromkeys("yx", draft.size()))

    def plane(part: Expr) -> Block:
        def copy(at: Point) -> Block:
            row = at["y"] * stride + binary("/", part, window) - 1
            column = at["x"] * stride + binary("%", part, window) - 1
            above = binary("&&", binary(">=", row, 0), binary(">=", column, 0))
            below = binary("&&", binary("<", row, size), binary("<", column, size))
            target = planes[part, at["y"], at["x"]]
            take, clear = assign(target, image[row, column]), assign(target, zero(draft))
            return (If(binary("&&", above, below), (take,), (clear,)),)

        return space.nest("yx", {}, copy)

    return (draft.loop(0, draft.param(Role.SMALL), plane),)


def ring_stencil(draft: Draft) -> Block:
    """Time steps on a line whose ends meet, at times with a source where a parameter says."""
    n, now, later = draft.size(), draft.array(draft.element), draft.array(draft.element)

    def sweep(i: Expr) -> Block:
        return (assign(later[i], blend(draft, [now[i - 1], now[i], now[i + 1]])),)

    def step(_: Expr) -> Block:
        ends = assign(now[0], now[n]), assign(now[n + 1], now[1])
        source = now[draft.param(Role.SMALL)]
        start = ends if draft.chance(0.6) else (assign(source, apply("+", source, later[0])),)
        rotation = Rotate((now.name, later.name))
        return *start, draft.loop(1, n + 1, sweep), rotation

    return (draft.loop(0, draft.param(draft.pick([Role.SMALL, Role.SIZE])), step),)


def swapping_stencil(draft: Draft) -> Block:
    """Time steps whose buffers trade places, by their pointers or by the parity of the step."""
    sizes = [draft.size() for _ in range(draft.pick([1, 1, 2]))]
    by_parity = draft.chance(0.3)
    count = 1 if by_parity else draft.pick([2, 2, 2, 3])
    buffers = [draft.array(draft.element) for _ in range(count)]

    def cell(buffer: Handle, time: Expr, at: tuple[Expr, ...]) -> Cell:
        if by_parity:
            return buffer[binary("%", time, 2), *at]
        # Flat by hand, since pointers that trade places must have one layout.
        return buffer[at[0] if len(at) == 1 else at[0] * (sizes[1] + 1) + at[1]]

    def sweep(time: Expr, at: tuple[Expr, ...]) -> Block:
        if len(at) < len(sizes):
            return (draft.loop(1, sizes[len(at)], lambda i: sweep(time, (*at, i))),)
        near = [tuple(i + draft.pick([-1, 0, 1]) for i in at) for _ in range(3)]
        operands = [cell(buffers[-1], time, where) for where in near]
        operands += [cell(older, time, at) for older in buffers[1:-1]]
        return (assign(cell(buffers[0], time + 1, at), blend(draft, operands)),)

    def step(time: Expr) -> Block:
        rotation = () if by_parity else (Rotate(tuple(buffer.name for buffer in buffers)),)
        return sweep(time, ()) + rotation

    return (draft.loop(0, draft.param(draft.pick([Role.SMALL, Role.SIZE])), step),)


def packed_triangle(draft: Draft) -> Block:
    """A triangle whose rows lie back to back, as the result of a product or as its operand."""
    n, is_upper = draft.size(), draft.chance(0.35)
    # Rows that are too long overlap, and so fail the check.
    gap = draft.pick([0, 0, 0, 1, 1, -1])
    ordered = [("i", "j", gap) if is_upper else ("j", "i", gap)]
    space = Space(draft, {"i": n, "j": n, "k": draft.size()}, ordered)
    if gap != 0:
        space.starts["i"] = lift(1)
    triangle, dense, other = draft.array(draft.element), draft.array(draft.element), draft.array()
    is_result, fold = draft.chance(0.6), folding(draft)

    def update(at: Point) -> Block:
        i, j, k = at["i"], at["j"], at["k"]
        if is_upper:
            start = binary("/", i * (n * 2 - i - 1), 2)
        else:
            start = binary("/", i * (i - 1 if gap == 1 else i + 1), 2)
        if is_result:
            target, factors = triangle[start + j], [dense[i, k], other[j, k]]
        else:
            target, factors = dense[i, k], [triangle[start + j], other[j, k]]
        return (assign(target, fold(target, product(draft, factors))),)

    return space.nest(draft.pick(["ijk", "ijk", "ikj", "kij"]), {}, update)


def temporary_arrays(draft: Draft) -> Block:
    """Each step computes into an array from `malloc`, and goes on from there, as flang does."""
    rows, columns = draft.size(), draft.size()
    grid, fresh = draft.array(draft.element), draft.array(draft.element)
    result = grid if draft.chance(0.7) else draft.array(draft.element)
    i, j, is_a_row = Var(draft.index, "row"), Var(draft.index, "column"), draft.chance(0.35)

    def fill(row: Expr, start: Expr) -> Block:
        near = [grid[row + draft.pick([0, 1, 2]), j + draft.pick([0, 1, 2])] for _ in range(3)]
        # Without quirks, which might leave a cell out.
        return (Loop(j, lift(0), "<", columns, 1, (assign(fresh[start + j], blend(draft, near)),)),)

    def use(row: Expr, start: Expr) -> Block:
        if draft.chance(0.3):
            return (Copy("memcpy", result[row + 1, 1], fresh[start], columns),)
        return (
            draft.loop(0, columns, lambda k: (assign(result[row + 1, k + 1], fresh[start + k]),)),
        )

    def step(time: Expr) -> Block:
        if is_a_row:
            return (Allocated(fresh.name, columns, fill(time, lift(0)) + use(time, lift(0))),)
        filling = Loop(i, lift(0), "<", rows, 1, fill(i, i * columns))
        using = draft.loop(0, rows, lambda row: use(row, row * columns))
        return (Allocated(fresh.name, rows * columns, (filling, using)),)

    return (draft.loop(0, rows if is_a_row else draft.param(Role.SMALL), step),)


def copied_grids(draft: Draft) -> Block:
    """A stencil whose two grids have lower bounds of their own, and a copy with other extents."""
    sizes = [draft.size() for _ in range(draft.pick([1, 2, 2]))]
    now, later = draft.array(draft.element), draft.array(draft.element)
    own = [draft.param(Role.FLAG) for _ in sizes]
    other = [draft.param(Role.FLAG) if draft.chance(0.4) else bound for bound in own]
    extents = [size + (draft.param(Role.SMALL) if draft.chance(0.5) else 3) for size in sizes]
    is_whole = draft.chance(0.7)

    def cell(grid: Handle, bounds: list[Var], at: tuple[Expr, ...]) -> Cell:
        return grid[tuple(i + bound for i, bound in zip(at, bounds, strict=True))]

    def sweep(at: tuple[Expr, ...]) -> Block:
        if len(at) < len(sizes):
            return (draft.loop(1, sizes[len(at)], lambda i: sweep((*at, i))),)
        near = [cell(now, own, tuple(i + draft.pick([-1, 0, 1]) for i in at)) for _ in range(3)]
        return (assign(cell(later, other, at), blend(draft, near)),)

    def copy(at: tuple[Expr, ...]) -> Block:
        if len(at) < len(sizes):
            return (draft.loop(0, extents[len(at)], lambda i: copy((*at, i))),)
        if is_whole:
            return (assign(now[at], later[at]),)
        return (assign(cell(now, own, at), cell(later, other, at)),)

    return (draft.loop(0, draft.param(Role.SMALL), lambda _: sweep(()) + copy(())),)
