"""Shrinks a failing program on its own tree. Every candidate is proved safe again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from generator import without_unused
from placement import place
from ranges import Unproved
from tree import (
    Array,
    Binary,
    Block,
    Cast,
    Cell,
    Const,
    Expr,
    If,
    Input,
    Jump,
    Kernel,
    Layout,
    Loop,
    Math,
    Node,
    Program,
    Select,
    Stmt,
    Switch,
    While,
    cast,
    nodes_of,
)

_MAX_ATTEMPTS = 400

Case = tuple[Kernel, Input]


def shrink(case: Case, slices: bool, still_fails: Callable[[Program], bool]) -> Program:
    def program_of(kernel: Kernel, input: Input) -> Program:
        return Program(kernel, (place(kernel, input, slices=slices),))

    smallest, attempts = program_of(*case), 0
    tried = {repr(case)}
    # Resuming at the same position spares retrying what has just been refused.
    position, progressed = 0, False
    while attempts < _MAX_ATTEMPTS:
        candidates = list(_smaller_cases(*case))
        if position >= len(candidates):
            if not progressed:
                break
            position, progressed = 0, False
            continue
        candidate = candidates[position]
        position += 1
        if repr(candidate) in tried:
            continue
        tried.add(repr(candidate))
        try:
            program = program_of(*candidate)
        except Unproved:
            continue
        attempts += 1
        if still_fails(program):
            case, smallest, position, progressed = candidate, program, position - 1, True
    return smallest


def _smaller_cases(kernel: Kernel, input: Input) -> Iterator[Case]:
    for body in _smaller_blocks(kernel.body):
        yield without_unused(replace(kernel, body=body)), input
    if kernel.loaded or kernel.restrict:
        yield replace(kernel, loaded=frozenset(), restrict=False), input
    for position, array in enumerate(kernel.arrays):
        if array.layout in (Layout.C99, Layout.FIXED):
            arrays = _with(kernel.arrays, position, replace(array, layout=Layout.FLAT))
            yield replace(kernel, arrays=arrays), input
        if array.layout is Layout.STATIC:
            flat = Array(array.name, array.type, Layout.FLAT, array.pitches[1:])
            yield replace(kernel, arrays=_with(kernel.arrays, position, flat)), input
    yield kernel, replace(input, overlapping=False)
    yield kernel, replace(input, special_values=False)
    for param in kernel.params:
        value = input.values[param.name]
        for smaller in (1, 2, value // 2, value - 1):
            if 0 < smaller < value < 1 << 16:
                yield kernel, replace(input, values=input.values | {param.name: smaller})


def _with(items: tuple[Any, ...], position: int, *new: Any) -> tuple[Any, ...]:
    return (*items[:position], *new, *items[position + 1 :])


def _smaller_blocks(block: Block) -> Iterator[Block]:
    for position, statement in enumerate(block):
        yield _with(block, position)
        for inner in _unwrapped(statement):
            if not any(isinstance(node, Jump) for node in nodes_of(inner)):
                yield _with(block, position, *inner)
    for position, statement in enumerate(block):
        for smaller in _smaller_parts(statement):
            yield _with(block, position, smaller)


def _unwrapped(statement: Stmt) -> list[Block]:
    match statement:
        case Loop(counter, start, _, _, _, body):
            once = _substituted(body, counter, cast(counter.type, start))
            plain = replace(statement, by_pointer=False, names_rows=False, step_factor=None)
            return [once, *[(plain,)] * (plain != statement)]
        case While(_, _, body):
            return [body]
        case If(_, then, otherwise):
            return [then, otherwise]
        case Switch(_, arms):
            return list(arms)
    return []


def _substituted(item: Any, old: Expr, new: Expr) -> Any:
    if isinstance(item, tuple):
        return tuple(_substituted(part, old, new) for part in item)
    if not isinstance(item, Node):
        return item
    if item == old:
        return new
    return replace(
        item, **{name: _substituted(part, old, new) for name, part in vars(item).items()}
    )


def _smaller_parts(node: Any) -> Iterator[Any]:
    """The node with one of its fields shrunk."""
    for name, part in vars(node).items():
        smaller: Iterator[Any]
        if isinstance(part, Expr):
            must_stay = name in ("target", "source", "counter", "limit")
            smaller = _smaller_parts(part) if must_stay else _smaller_exprs(part)
        elif isinstance(part, tuple) and name in ("subscripts", "arms"):
            each: Any = _smaller_exprs if name == "subscripts" else _smaller_blocks
            smaller = iter(
                [_with(part, at, new) for at, old in enumerate(part) for new in each(old)]
            )
        elif isinstance(part, tuple) and name != "arrays":
            smaller = _smaller_blocks(part)
        else:
            continue
        for new in smaller:
            yield replace(node, **{name: new})


def _smaller_exprs(expr: Expr) -> Iterator[Expr]:
    operands: tuple[Expr, ...] = ()
    match expr:
        case Binary(_, _, left, right) | Select(_, _, left, right):
            operands = left, right
        case Math(_, _, operand) | Cast(_, Cast(_, operand)):
            operands = (operand,)
    for operand in operands:
        yield cast(expr.type, operand)
    if isinstance(expr, Binary | Cell | Math | Select):
        yield Const(expr.type, 1)
    yield from _smaller_parts(expr)
