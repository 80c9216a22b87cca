"""What lies around a nest and beside its loops, whatever its family."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from draft import Draft
from formulas import apply, assign, constant
from scalars import Type
from tree import (
    AddVector,
    Assign,
    Block,
    Cell,
    Cursor,
    Expr,
    FalsePromises,
    If,
    Loop,
    Role,
    Var,
    binary,
    lift,
    nodes_of,
)


def surround(draft: Draft, body: Block) -> Block:
    first = body[0]
    if isinstance(first, Loop) and draft.chance(0.07):
        add = draft.pick([_with_wide_vectors, _with_twins])
        body = (add(draft, first), *body[1:])
    return _with_probes(draft, body) if draft.chance(0.12) else body


def _around_body(draft: Draft, loop: Loop, one: Block, other: Block = ()) -> Loop:
    before, after = (one, other) if draft.chance(0.5) else (other, one)
    return replace(loop, body=before + loop.body + after)


def _vector_sum(draft: Draft, counter: Var, from_memory: bool) -> AddVector:
    type = draft.element if draft.element.real else Type.UINT
    lanes = draft.pick([16, 32, 64, 64, 128]) // type.bytes
    value = draft.array(type)[draft.pick([0, 1])] if from_memory else draft.param(Role.FACTOR, type)
    return AddVector(draft.array(type)[counter * lanes], value, lanes)


def _with_wide_vectors(draft: Draft, loop: Loop) -> Loop:
    """One that is made of a parameter is computed before the nest, and so lives into it."""
    draft.tag("wide vector value")
    return _around_body(draft, loop, (_vector_sum(draft, loop.counter, draft.chance(0.3)),))


def _with_twins(draft: Draft, loop: Loop) -> Loop:
    """Computes an invariant twice. The twin that never runs has flags that do not hold."""
    draft.tag("twin with other flags")
    live: Assign | AddVector
    dead: Assign | AddVector
    if draft.chance(0.4):
        live = dead = _vector_sum(draft, loop.counter, from_memory=True)
    else:
        source, target = draft.array(draft.element), draft.array(draft.element)[loop.counter]
        x, y, z = source[0], source[1], source[2]
        live = assign(target, apply("-", apply("*", x, y), z))
        dead = assign(target, x * y - z)
    never = draft.param(Role.NEVER)
    twin = If(binary(">=", loop.counter, never), (FalsePromises((dead,)),))
    guarded = If(binary("<", loop.counter, never - 1), (live,)) if draft.chance(0.5) else live
    return _around_body(draft, loop, (twin,), (guarded,))


def _with_probes(draft: Draft, body: Block) -> Block:
    """Touches a cell before the nest and after it, which LLVM merges if told that it may."""
    targets = [node.target for node in nodes_of(body) if isinstance(node, Assign)]
    cells = [c for c in targets if isinstance(c, Cell) and not isinstance(c.subscripts[0], Cursor)]
    sizes = [param.var for param in draft.params if param.role is Role.SIZE]
    if not cells or not sizes:
        return body
    draft.tag("same cell before and after")
    cell, place = draft.pick(cells), draft.pick([0, 0, 1, 2])
    probe = replace(cell, subscripts=(lift(place),) * len(cell.subscripts))
    earlier, seen = draft.scalar(cell.type), draft.array(cell.type)
    before = assign(earlier, probe) if draft.chance(0.6) else assign(probe, constant(draft))
    after = assign(seen[0], probe), assign(seen[1], earlier)
    overwrite = (assign(probe, constant(draft)),) if draft.chance(0.3) else ()
    tests: list[Expr] = [binary(">", size, place) for size in sizes]
    has_cell = reduce(lambda left, right: binary("&&", left, right), tests)
    return (If(has_cell, (before, *body, *after, *overwrite)),)
