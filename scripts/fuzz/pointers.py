"""Loops that pointers bound, and pointers or indices that run on from one loop to the next."""

from __future__ import annotations

from draft import Draft
from formulas import assign, blend, constant, folding, zero
from scalars import Type
from tree import Advance, Block, Cursor, Expr, Fence, If, Loop, Role, Var, binary, lift


def pointer_bounds(draft: Draft) -> Block:
    draft.index = draft.pick([Type.INT, Type.LONG])
    walked, other = draft.array(), draft.array()
    counter, step = Var(draft.index, "at"), draft.pick([1, 1, 1, 2, 3])
    low = draft.param(Role.OFFSET) if draft.chance(0.4) else lift(draft.pick([0, 1]))
    high = draft.size()

    def update(*outer: Expr) -> Block:
        here, there = walked[counter], other[*outer, counter]
        target = here if draft.chance(0.5) else there
        return (assign(target, blend(draft, [there, walked[counter + draft.pick([0, 1, -1])]])),)

    body = (draft.loop(0, draft.size(), update),) if draft.chance(0.3) else update()
    draft.depth += 1
    lead, margin = draft.pick([0, 0, 0, 1, 2, -1]), draft.pick([-3, -2, -1, -1, 0, 1, 2])
    fence = Fence(walked.name, lead, margin, opaque=draft.chance(0.8))
    if draft.chance(0.4):
        draft.tag("pointer bound, downward")
        return (Loop(counter, high, draft.pick([">", ">="]), low, -step, body, fence=fence),)
    draft.tag("pointer bound, upward")
    relation = draft.pick(["<", "<", "<="] + ["!="] * (step == 1))
    return (Loop(counter, low, relation, high, step, body, fence=fence),)


def running_cursor(draft: Draft) -> Block:
    by_pointer = draft.chance(0.5)
    draft.tag("running pointer" if by_pointer else "running index")
    type = Type.LONG if by_pointer else draft.pick([draft.index] * 6 + [Type.UCHAR])
    step = draft.pick([1, 1, 1, 2, 3] + [-1] * type.signed)
    cell, grid = draft.array()[Cursor(type, by_pointer)], draft.array(vary=True)
    rows, columns, fold = draft.extent(), draft.extent(), folding(draft)
    use = draft.pick(["write", "write", "read", "sum"])

    def element(i: Expr, j: Expr) -> Block:
        target = {"write": cell, "read": grid[i, j], "sum": grid[i]}[use]
        value: Expr = grid[i, j] if use == "write" else cell
        value = fold(target, value) if use == "sum" or draft.chance(0.4) else value
        block = assign(target, value), Advance(cell, step)
        return (If(binary("!=", i, j), block),) if draft.chance(0.1) else block

    def row(i: Expr) -> Block:
        low, high = draft.pick([(lift(0), columns)] * 4 + [(lift(1), columns), (i, columns)])
        block: Block = (draft.loop(low, high, lambda j: element(i, j)),)
        if draft.chance(0.3):
            padding = (assign(cell, zero(draft)),) if draft.chance(0.5) else ()
            block += (*padding, Advance(cell, step))
        return block

    terminator = (assign(cell, constant(draft)),) if draft.chance(0.5) else ()
    return draft.loop(0, rows, row), *terminator
