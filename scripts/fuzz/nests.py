"""Free-form nests: any shape, with bounds, conditions and subscripts from a grammar."""

from __future__ import annotations

from draft import Draft, Handle
from formulas import apply, assign, blend, constant, finish, folding, libm, product
from ranges import require
from scalars import Type
from tree import (
    COMPARISONS,
    Assign,
    Binary,
    Block,
    Call,
    Cell,
    Copy,
    Expr,
    Fill,
    If,
    Jump,
    Loop,
    Math,
    Repoint,
    Role,
    Switch,
    Var,
    While,
    binary,
    cast,
    lift,
    nodes_of,
    select,
)

Counters = tuple[Expr, ...]

# isl's time grows steeply with a nest's weight, and faults do not, so few nests may be heavy.
_USUAL_MAX_WEIGHT = 9
_HEAVY_SHARE = 0.08


def affine_nest(draft: Draft) -> Block:
    return _Grammar(draft, irregular=False).kernel()


def irregular_nest(draft: Draft) -> Block:
    """A nest that also lets the data decide branches, bounds, subscripts or pointers."""
    return _Grammar(draft, irregular=True).kernel()


def _weight(body: Block) -> int:
    """Counts loops and assignments, and twice each division, which adds a dimension to sets."""
    nodes = list(nodes_of(body))
    divisions = sum(isinstance(node, Binary) and node.operator in ("/", "%") for node in nodes)
    return sum(isinstance(node, Loop | Assign) for node in nodes) + 2 * divisions


class _Grammar:
    def __init__(self, draft: Draft, irregular: bool) -> None:
        self.draft = draft
        self.depth = draft.pick([1, 2, 2, 2, 3, 3, 4])
        ranks = [min(draft.pick([1, 2, 2, 3]), self.depth) for _ in range(draft.pick([2, 3, 4]))]
        self.arrays = [(draft.array(), rank) for rank in ranks]
        self.scalars: list[Var] = []
        self.spare_loops = draft.pick([0, 0, 1, 1, 2])
        self.irregularities = draft.pick([1, 1, 2]) if irregular else 0

    def kernel(self) -> Block:
        draft = self.draft
        body = self.loop((), self.depth)
        if self.spare_loops:
            self.spare_loops -= 1
            body += self.loop((), draft.random.randint(1, self.depth))
        for scalar in self.scalars:
            if draft.chance(0.8):
                draft.tag("escaping scalar")
                body += (assign(draft.array(scalar.type)[0], scalar),)
        require(_weight(body) <= _USUAL_MAX_WEIGHT or draft.chance(_HEAVY_SHARE))
        return body

    def loop(self, outer: Counters, levels: int) -> Block:
        low, high = self.bounds(outer)
        return (self.draft.loop(low, high, lambda i: self.body((*outer, i), levels - 1)),)

    def bounds(self, outer: Counters) -> tuple[Expr, Expr]:
        draft = self.draft
        low, high = lift(draft.pick([0, 0, 0, 1, 2])), draft.extent()
        kind = draft.pick(["plain"] * 6 + ["triangular", "triangular", "band", "divided", "offset"])
        if kind == "triangular" and outer:
            draft.tag("triangular bound")
            edge = draft.pick(outer) + draft.pick([0, 1])
            return (edge, high) if draft.chance(0.5) else (low, edge)
        if kind == "band" and outer:
            draft.tag("min or max bound")
            centre, width = draft.pick(outer), draft.pick([2, 3, 8])
            return binary("max", centre, width) - width, binary("min", centre + width, high)
        if kind == "divided":
            return low, self.divided(draft.pick((*outer, high)) + draft.pick([0, 1, 3]))
        if kind == "offset":
            return draft.param(Role.OFFSET), high
        return low, high

    def divided(self, value: Expr) -> Expr:
        self.draft.tag("division or remainder")
        return binary(self.draft.pick("//%"), value, self.draft.pick([2, 2, 3, 4, 5]))

    def body(self, counters: Counters, levels: int) -> Block:
        draft = self.draft
        if not levels:
            block = self.statement(counters)
            if draft.chance(0.35):
                block += self.statement(counters)
            if self.irregularities:
                self.irregularities -= 1
                block = self.irregular(counters, block)
            return block
        block = self.loop(counters, levels)
        if self.spare_loops and draft.chance(0.5):
            self.spare_loops -= 1
            block += self.loop(counters, draft.random.randint(1, levels))
        if draft.chance(0.08):
            block = (If(self.condition(counters), block),)
        if draft.chance(0.35):
            extra = self.block_call(counters) if draft.chance(0.4) else self.statement(counters)
            block = extra + block if draft.chance(0.5) else block + extra
        return block

    def statement(self, counters: Counters) -> Block:
        draft = self.draft
        if draft.chance(0.2):
            otherwise = self.assignment(counters) if draft.chance(0.4) else ()
            return (If(self.condition(counters), self.assignment(counters), otherwise),)
        if draft.chance(0.05):
            draft.tag("switch")
            value = draft.pick(counters)
            arms = tuple(self.assignment(counters) for _ in range(draft.pick([2, 3])))
            value = self.divided(value) if draft.chance(0.6) else value
            return (Switch(value, arms, falls_through=draft.chance(0.2)),)
        return self.assignment(counters)

    def assignment(self, counters: Counters) -> Block:
        draft = self.draft
        value = self.value(counters)
        if draft.chance(0.18):
            if not self.scalars or draft.chance(0.3):
                self.scalars.append(draft.scalar())
            scalar = draft.pick(self.scalars)
            if draft.chance(0.6):
                draft.tag("scalar accumulator")
                return (assign(scalar, folding(draft)(scalar, value)),)
            draft.tag("carried scalar")
            target = self.cell(counters)
            return assign(target, apply("+", target, scalar)), assign(scalar, value)
        target = self.cell(counters)
        if value.type.real and draft.chance(0.04):
            # LLVM takes such a call for pure. In a `?:`, it would itself run it before the test.
            draft.tag("logarithm behind a test")
            return (If(binary(">", value, 0), (assign(target, Math(value.type, "log", value)),)),)
        return (assign(target, folding(draft)(target, value) if draft.chance(0.6) else value),)

    def value(self, counters: Counters) -> Expr:
        draft = self.draft
        operands: list[Expr] = [self.cell(counters) for _ in range(draft.pick([1, 1, 2]))]
        if self.scalars and draft.chance(0.3):
            operands.append(draft.pick(self.scalars))
        if draft.chance(0.2):
            operands.append(cast(draft.element, draft.pick(counters)))
        value = draft.pick([product, blend])(draft, operands)
        if draft.chance(0.08):
            draft.tag("?: condition")
            return select(self.condition(counters), value, constant(draft))
        if value.type.real and draft.chance(0.03):
            return libm(draft, value)
        return finish(draft, value) if draft.chance(0.15) else value

    def condition(self, counters: Counters) -> Expr:
        draft = self.draft
        draft.tag("affine condition")
        if draft.chance(0.25):
            draft.tag("and/or condition")
            return binary(draft.pick(["&&", "||"]), self.test(counters), self.test(counters))
        return self.test(counters)

    def test(self, counters: Counters) -> Expr:
        draft = self.draft
        counter = draft.pick(counters)
        others = [other + draft.pick([0, 0, 1]) for other in counters if other is not counter]
        if draft.chance(0.2):
            return binary(draft.pick(["==", "!="]), self.divided(counter), draft.pick([0, 1]))
        if draft.chance(0.25):
            return binary(draft.pick(COMPARISONS), counter, draft.param(Role.SMALL))
        return binary(draft.pick(COMPARISONS), counter, draft.pick([*others, lift(1), lift(4)]))

    def cell(self, counters: Counters) -> Cell:
        array, rank = self.draft.pick(self.arrays)
        return array[self.subscripts(counters, rank)]

    def subscripts(self, counters: Counters, rank: int) -> tuple[Expr, ...]:
        draft = self.draft
        used = draft.random.sample(range(len(counters)), min(rank, len(counters)))
        if draft.chance(0.6):
            used.sort()
        varying = tuple(self.subscript(counters[level], counters) for level in used)
        return varying + (lift(draft.pick([0, 0, 1])),) * (rank - len(used))

    def subscript(self, counter: Expr, counters: Counters) -> Expr:
        draft = self.draft
        if draft.chance(0.65):
            return counter
        match draft.pick(["shift"] * 8 + ["scale", "sum", "offset", "mirror", "divide", "clamp"]):
            case "scale":
                return counter * draft.pick([2, 3]) + draft.pick([0, 1])
            case "sum":
                return counter + draft.pick(counters)
            case "offset":
                return counter + draft.param(Role.OFFSET)
            case "mirror" if draft.index.signed:
                return draft.extent() - counter
            case "divide":
                return self.divided(counter)
            case "clamp" if draft.chance(0.5):
                return binary("max", counter, 1) - 1
            case "clamp":
                draft.tag("wrapping subscript")
                return cast(Type.UCHAR, counter + draft.pick([0, 240, 250]))
        return counter + draft.pick([1, 1, 2, -1] if draft.index.signed else [1, 2])

    def block_call(self, counters: Counters) -> Block:
        draft = self.draft
        array, rank = draft.pick(self.arrays)

        def row(array: Handle) -> Cell:
            return array[*self.subscripts(counters, rank - 1), draft.pick([0, 0, 1])]

        count = draft.extent() if draft.chance(0.8) else draft.pick(counters)
        function = draft.pick(["memset", "memcpy", "memmove"])
        draft.tag(function)
        if function == "memset":
            return (Fill(row(array), draft.pick([0, 0, 0x3F]), count),)
        source = array if function == "memmove" and draft.chance(0.6) else draft.array(array.type)
        return (Copy(function, row(array), row(source), count),)

    def irregular(self, counters: Counters, block: Block) -> Block:
        draft = self.draft
        kind = draft.pick(
            ["data-dependent branch", "indirect subscript"] * 4
            + ["inner while loop", "bound loaded from an array"] * 2
            + ["early exit", "assertion on data", "pointer replaced in the loop"]
        )
        draft.tag(kind)
        test = binary(draft.pick("<>"), self.cell(counters), self.cell(counters))
        match kind:
            case "data-dependent branch":
                return (If(test, block, self.assignment(counters) if draft.chance(0.4) else ()),)
            case "indirect subscript":
                cell = draft.array()[self.small_datum(draft.pick(counters))]
                other = self.cell(counters)
                target, source = (cell, other) if draft.chance(0.5) else (other, cell)
                return *block, assign(target, apply("+", target, source))
            case "inner while loop":
                return (While(Var(Type.UINT, "rest"), self.small_datum(counters[-1]), block),)
            case "bound loaded from an array":
                bound = self.small_datum(draft.pick([lift(0), lift(0), counters[-1]]))
                return (draft.loop(0, bound, lambda i: self.assignment((*counters, i))), *block)
            case "early exit":
                return If(test, (Jump(draft.pick(["break", "continue"])),)), *block
            case "assertion on data":
                fails = binary("==", self.small_datum(counters[0]), 3)
                return If(fails, (Call(counters[-1], returns=draft.chance(0.5)),)), *block
        first, second = draft.array(draft.element), draft.array(draft.element)
        when = binary("==", draft.pick(counters), draft.param(Role.TRIGGER))
        target = self.cell(counters)
        use = assign(target, apply("+", target, first[draft.pick([lift(0), counters[-1]])]))
        return If(when, (Repoint(first.name, second.name),)), use, *block

    def small_datum(self, where: Expr) -> Expr:
        """Masked, so that it stays in range even when the nest overwrites it."""
        draft = self.draft
        table = draft.array(Type.INT if draft.element.real else draft.element)
        return cast(Type.INT, binary("&", table[where], draft.pick([7, 15])))
