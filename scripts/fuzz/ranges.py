"""Interval analysis of a kernel on one input.

It proves that no arithmetic overflows, every loop ends and every assumption holds, and it
finds the subscripts that are used, from which the arrays are sized. The generator and the
shrinker may therefore build any tree: an input without a proof is never run.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from scalars import Type, common
from tree import (
    COMPARISONS,
    AddVector,
    Advance,
    Allocated,
    Assign,
    Assume,
    Binary,
    Block,
    Call,
    Cast,
    Cell,
    Const,
    Copy,
    Cursor,
    Entry,
    Expr,
    FalsePromises,
    Fence,
    Fill,
    If,
    Jump,
    Loop,
    Math,
    Repoint,
    Rotate,
    Select,
    Stmt,
    Switch,
    Var,
    While,
    lift,
)

MAX_WORK = 1_200_000

Interval = tuple[int, int]
Box = tuple[Interval, ...]
# Variables by name, and the compound subscripts that an enclosing `if` has tested.
Scope = dict[str | Expr, Interval]

_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Unproved(Exception):
    """The kernel may be undefined, or too slow, on this input."""


def require(fact: bool) -> None:
    if not fact:
        raise Unproved


@dataclass
class Usage:
    """What a run may do, at most."""

    boxes: dict[str, set[Box]] = field(default_factory=lambda: defaultdict(set))
    written: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    unsigned_subscripts: set[str] = field(default_factory=set)
    kept_apart: set[str] = field(default_factory=set)
    repointed: list[Repoint] = field(default_factory=list)
    rotated: set[str] = field(default_factory=set)
    # For each table, what its entries must stay below.
    limits: dict[str, int] = field(default_factory=dict)
    work: int = 0
    has_idle_loop: bool = False


def analyze(body: Block, scalars: tuple[Var, ...], values: dict[str, int]) -> Usage:
    scope: Scope = {name: (value, value) for name, value in values.items()}
    scope |= {scalar.name: _whole(scalar.type) for scalar in scalars}
    analysis = _Analysis()
    analysis.block(body, scope, 1)
    usage = analysis.usage
    for repoint in usage.repointed:
        usage.kept_apart |= {repoint.array, repoint.to}
        if repoint.array in usage.boxes:
            usage.boxes[repoint.to] |= usage.boxes[repoint.array]
    if shared := {box for array in usage.rotated for box in usage.boxes.get(array, ())}:
        usage.boxes |= dict.fromkeys(usage.rotated, shared)
        usage.written |= usage.rotated
    return usage


def evaluate(expr: Expr, values: dict[str, int]) -> int:
    """The value of an expression of parameters."""
    names = (node.name for node in expr.descendants() if isinstance(node, Var))
    return _Analysis().value(expr, {name: (values[name], values[name]) for name in names})[0]


def _whole(type: Type) -> Interval:
    return type.low, type.high


def _reduce(interval: Interval, type: Type) -> Interval:
    low, high = interval
    if type.low <= low and high <= type.high:
        return interval
    wrapped = type.wrap(low)
    return (wrapped, wrapped + high - low) if wrapped + high - low <= type.high else _whole(type)


def _compare(relation: str, left: Interval, right: Interval) -> Interval:
    if relation in (">", ">="):
        return _compare(relation.replace(">", "<"), right, left)
    if relation == "<":
        return int(left[1] < right[0]), int(left[0] < right[1])
    if relation == "<=":
        return int(left[1] <= right[0]), int(left[0] <= right[1])
    always = left[0] == left[1] == right[0] == right[1]
    ever = left[0] <= right[1] and right[0] <= left[1]
    return (int(always), int(ever)) if relation == "==" else (int(not ever), int(not always))


def _ring(operator: str, left: Interval, right: Interval) -> Interval:
    if operator == "+":
        return left[0] + right[0], left[1] + right[1]
    if operator == "-":
        return left[0] - right[1], left[1] - right[0]
    corners = [x * y for x in left for y in right]
    return min(corners), max(corners)


def _divide(operator: str, left: Interval, right: Interval) -> Interval:
    require(right[0] > 0)
    if operator == "%":
        return max(min(left[0], 0), 1 - right[1]), min(max(left[1], 0), right[1] - 1)
    corners = [x // y if x >= 0 else -(-x // y) for x in left for y in right]
    return min(corners), max(corners)


class _Analysis:
    def __init__(self) -> None:
        self.usage = Usage()
        self.advanced: dict[str, int] = defaultdict(int)

    def value(self, expr: Expr, scope: Scope) -> Interval:
        return _reduce(self.residue(expr, scope), expr.type)

    def tested_value(self, expr: Expr, scope: Scope) -> Interval:
        return (isinstance(expr, Binary) and scope.get(expr)) or self.value(expr, scope)

    def converted(self, expr: Expr, type: Type, scope: Scope) -> Interval:
        return _reduce(self.converted_residue(expr, type, scope), type)

    def converted_residue(self, expr: Expr, type: Type, scope: Scope) -> Interval:
        require(type.real or not expr.type.real)
        return self.value(expr, scope) if type.bits > expr.type.bits else self.residue(expr, scope)

    def residue(self, expr: Expr, scope: Scope) -> Interval:
        """Bounds the value modulo its type's size, so `i - base` stays tight when `i` wraps."""
        if isinstance(expr, Var):
            require(expr.name in scope)
            self.usage.variables.add(expr.name)
            return scope[expr.name]
        if isinstance(expr, Binary):
            return self.binary(expr, scope)
        if isinstance(expr, Const):
            return int(expr.value), int(expr.value)
        if isinstance(expr, Cursor):
            return 0, 0  # Each `Advance` accounts for the cells that it may reach.
        if isinstance(expr, Cast):
            return self.converted_residue(expr.operand, expr.type, scope)
        if isinstance(expr, Entry):
            return self.entry(expr, scope)
        if isinstance(expr, Cell):
            self.touch(expr, scope)
        elif isinstance(expr, Math):
            self.residue(expr.operand, scope)
        elif isinstance(expr, Select):
            self.residue(expr.condition, scope)
            then = self.converted(expr.then, expr.type, scope)
            otherwise = self.converted(expr.otherwise, expr.type, scope)
            return min(then[0], otherwise[0]), max(then[1], otherwise[1])
        return _whole(expr.type)

    def entry(self, entry: Entry, scope: Scope) -> Interval:
        self.touch(entry, scope)
        limit, limits = max(self.value(entry.limit, scope)[0], 1), self.usage.limits
        require(limit <= entry.type.high)
        limits[entry.array] = min(limit, limits.get(entry.array, limit))
        self.usage.kept_apart.add(entry.array)
        return 0, limit - 1

    def binary(self, expr: Binary, scope: Scope) -> Interval:
        operator, type = expr.operator, expr.type
        if expr.left.type.real or expr.right.type.real:
            self.residue(expr.left, scope)
            self.residue(expr.right, scope)
            return 0, 1
        if operator in COMPARISONS:
            type = common(expr.left.type, expr.right.type)
        left = self.converted_residue(expr.left, type, scope)
        right = self.converted_residue(expr.right, type, scope)
        if operator in "+-*" and not type.signed:
            return _ring(operator, left, right)
        left, right = _reduce(left, type), _reduce(right, type)
        if operator in "+-*":
            low, high = _ring(operator, left, right)
            require(type.low <= low and high <= type.high)
            return low, high
        if operator in COMPARISONS:
            return _compare(operator, left, right)
        if operator in "/%":
            return _divide(operator, left, right)
        if operator in ("&&", "||"):
            left, right = _compare("!=", left, (0, 0)), _compare("!=", right, (0, 0))
        if operator in ("min", "&&"):
            return min(left[0], right[0]), min(left[1], right[1])
        if operator in ("max", "||"):
            return max(left[0], right[0]), max(left[1], right[1])
        return (0, right[1]) if operator == "&" and right[0] >= 0 else _whole(type)

    def touch(self, cell: Cell, scope: Scope, count: Expr | None = None) -> None:
        box = [self.tested_value(subscript, scope) for subscript in cell.subscripts]
        if count is not None:
            fewest, most = self.value(count, scope)
            require(fewest >= 0)
            box[-1] = box[-1][0], box[-1][1] + max(most - 1, 0)
        self.usage.boxes[cell.array].add(tuple(box))
        if not all(subscript.type.signed for subscript in cell.subscripts):
            self.usage.unsigned_subscripts.add(cell.array)

    def block(self, block: Block, scope: Scope, runs: int) -> None:
        self.usage.work += runs * len(block)
        require(self.usage.work <= MAX_WORK)
        for statement in block:
            self.statement(statement, scope, runs)
            match statement:
                case If(condition, (Jump(),), ()):
                    scope = self.narrowed(condition, False, scope)

    def statement(self, statement: Stmt, scope: Scope, runs: int) -> None:
        match statement:
            case Assign(target, value):
                self.converted(value, target.type, scope)
                self.residue(target, scope)
                if isinstance(target, Cell):
                    self.usage.written.add(target.array)
            case AddVector(target, value, lanes):
                self.touch(target, scope, lift(lanes))
                self.usage.written.add(target.array)
                if isinstance(value, Cell):
                    self.touch(value, scope, lift(lanes))
                else:
                    self.value(value, scope)
            case FalsePromises():
                raise Unproved
            case Allocated(_, count, body):
                require(self.value(count, scope)[0] >= 0)
                self.block(body, scope, runs)
            case Rotate(arrays):
                self.usage.rotated.update(arrays)
                self.usage.variables.update(arrays)
            case Advance(Cell(_, array), step):
                self.advanced[array] += runs * step
                reach = self.advanced[array]
                self.usage.boxes[array].add(((min(reach, 0), max(reach, 0)),))
            case Loop():
                self.loop(statement, scope, runs)
            case While(counter, seed, body):
                most = self.converted(seed, counter.type, scope)[1]
                self.block(body, scope | {counter.name: (0, most)}, runs * most.bit_length())
            case If(condition, then, otherwise):
                outcomes = self.value(condition, scope)
                if outcomes != (0, 0):
                    self.block(then, self.narrowed(condition, True, scope), runs)
                if otherwise and outcomes[0] <= 0:
                    self.block(otherwise, self.narrowed(condition, False, scope), runs)
            case Switch(value, arms):
                self.value(value, scope)
                for arm in arms:
                    self.block(arm, scope, runs)
            case Fill(target, _, count):
                self.touch(target, scope, count)
                self.usage.written.add(target.array)
            case Copy(function, target, source, count):
                self.touch(target, scope, count)
                self.touch(source, scope, count)
                self.usage.written.add(target.array)
                if function == "memcpy":
                    require(target.array != source.array)
                    self.usage.kept_apart.add(target.array)
            case Call(argument):
                self.converted(argument, Type.LONG, scope)
            case Assume(condition):
                require(self.value(condition, scope) == (1, 1))
            case Repoint():
                self.usage.repointed.append(statement)

    def narrowed(self, condition: Expr, holds: bool, scope: Scope) -> Scope:
        """Uses a test of counters, so that `if (i > 0) a[i - 1]` gets an exact array."""
        if not isinstance(condition, Binary):
            return scope
        counter, operator = condition.left, condition.operator
        if operator == ("&&" if holds else "||"):
            return self.narrowed(condition.right, holds, self.narrowed(counter, holds, scope))
        if operator not in COMPARISONS or not isinstance(counter, Var | Binary):
            return scope
        type = common(counter.type, condition.right.type)
        low, high = self.tested_value(counter, scope)
        # A cell, or a scalar, whose range is its whole type, may change under the test.
        may_change = any(
            isinstance(node, Cell)
            or (isinstance(node, Var) and scope[node.name][1] >= node.type.high)
            for node in counter.descendants()
        )
        if type.real or low < type.low or may_change:
            return scope
        least, most = self.converted(condition.right, type, scope)
        relation = operator if holds else _NEGATED[operator]
        if relation in ("<", "<=", "=="):
            high = min(high, most - (relation == "<"))
        if relation in (">", ">=", "=="):
            low = max(low, least + (relation == ">"))
        key = counter.name if isinstance(counter, Var) else counter
        return scope | {key: (low, high)} if low <= high else scope

    def loop(self, loop: Loop, scope: Scope, runs: int) -> None:
        for row in loop.rows() if loop.names_rows else ():
            self.touch(row, scope)
        if loop.step_factor:
            least, most = self.value(loop.step_factor, scope)
            require(0 < least == most)
            loop = replace(loop, step=loop.step * most)
        low, high = self.counter_range(loop, scope)
        trips = (high - low) // abs(loop.step) + 1
        if loop.fence:
            self.fence(loop, loop.fence, scope)
        if trips > 0:
            self.block(loop.body, scope | {loop.counter.name: (low, high)}, runs * trips)
        else:
            self.usage.has_idle_loop = True

    def fence(self, loop: Loop, fence: Fence, scope: Scope) -> None:
        """Keeps every pointer that the test forms within the array, or just past its end."""
        require(loop.start.type.signed and loop.bound.type.signed)
        start, bound = self.value(loop.start, scope), self.value(loop.bound, scope)
        stop = [limit + loop.step for limit in bound]
        offsets = 0, fence.lead, fence.lead - fence.margin
        formed = [index + offset for index in (*start, *bound, *stop) for offset in offsets]
        self.usage.boxes[fence.array].add(((min(formed), max(formed) - 1),))

    def counter_range(self, loop: Loop, scope: Scope) -> Interval:
        type, step = loop.counter.type, loop.step
        compared_as = common(type, loop.bound.type)
        start = self.converted(loop.start, type, scope)
        bound = self.converted(loop.bound, compared_as, scope)
        floor = max(type.low, compared_as.low)
        require(start[0] >= floor)
        if loop.relation == "!=":
            require(step == 1 and floor <= bound[0] and bound[1] <= type.high)
            require(not any(isinstance(node, Cell) for node in loop.bound.descendants()))
            if start[1] <= bound[0]:
                return start[0], bound[1] - 1
            require(start[0] == start[1] and bound[0] == bound[1])
            require(not type.signed or type.bits < 32)
            return start[0], bound[0] + (1 << type.bits) - 1
        if loop.relation == "-- >":
            require(bound[0] >= floor)
            require(not type.signed or min(start[0], bound[0]) > type.low)
            return bound[0], start[1] - 1
        stride = abs(step) if start[0] == start[1] else 1
        if step > 0:
            last = bound[1] - (loop.relation == "<")
            last -= (last - start[0]) % stride
            require(last < start[0] or last + step <= type.high)
            return start[0], last
        last = bound[0] + (loop.relation == ">")
        last += (start[1] - last) % stride
        require(last > start[1] or last + step >= floor)
        return last, start[1]
