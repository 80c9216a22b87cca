"""Random arithmetic on array data, defined for all values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from draft import Draft
from scalars import Type, common
from tree import Assign, Cell, Const, Expr, Math, Role, Var, binary, cast, lift, select

Operation = Callable[[Expr, Expr], Expr]


def apply(operator: str, left: Expr, right: Expr) -> Expr:
    """`left OPERATOR right`, in unsigned arithmetic where signed could overflow."""
    type = common(left.type, right.type)
    if type.real or not type.signed or operator not in "+-*":
        return binary(operator, left, right)
    if left.type.bits < 32 and right.type.bits < 32 and Type.USHORT not in (left.type, right.type):
        return binary(operator, left, right)
    unsigned = Type.UINT if type is Type.INT else Type.SIZE
    return cast(type, binary(operator, cast(unsigned, left), cast(unsigned, right)))


def assign(target: Cell | Var, value: Expr) -> Assign:
    # Converting a real to an integer is undefined when it does not fit.
    if value.type.real and not target.type.real:
        value = binary(">", value, 0)
    return Assign(target, value)


def constant(draft: Draft) -> Expr:
    # Short mantissas: a product of two is exact, whether or not it is folded or fused.
    if draft.element.real:
        return Const(draft.element, draft.pick([0.5, 0.25, 0.75, 1.5, -0.375, 2.0]))
    return lift(draft.pick([2, 3, 5, 7]))


def factor(draft: Draft) -> Expr:
    return draft.param(Role.FACTOR, draft.element) if draft.chance(0.4) else constant(draft)


def zero(draft: Draft) -> Expr:
    return Const(draft.element, draft.pick([0.0, 0.0, -0.0])) if draft.element.real else lift(0)


def magnitude(value: Expr) -> Expr:
    return Math(value.type, "fabs", value) if value.type.real else binary("&", value, 127)


def root(draft: Draft, value: Expr) -> Expr:
    if not value.type.real:
        return binary("/", value, 3)
    draft.tag("sqrt and errno")
    return Math(value.type, "sqrt", magnitude(value) if draft.chance(0.6) else value)


def libm(draft: Draft, value: Expr) -> Expr:
    """A call that may set `errno`: `log` to either of two values."""
    draft.tag("call of libm")
    return Math(value.type, draft.pick(["exp", "exp", "log", "tanh", "sin"]), value)


def quotient(draft: Draft, dividend: Expr, divisor: Expr) -> Expr:
    if divisor.type.real and draft.chance(0.5):
        return binary("/", dividend, divisor)
    return binary("/", dividend, magnitude(divisor) + 1)


def folding(draft: Draft) -> Operation:
    """A way to fold a term into a running result."""
    kind = draft.pick(["+"] * 7 + ["-", "-", "min", "max", "select", "other"])
    scale = constant(draft)

    def fold(total: Expr, term: Expr) -> Expr:
        if kind == "select":
            return select(binary(">", term, 0), apply("+", total, term), total)
        if kind != "other":
            return apply(kind, total, term)
        if common(total.type, term.type).real:
            return apply("+", apply("*", total, scale), term)
        return binary("^", total, term)

    if kind in ("min", "max", "select"):
        draft.tag("min, max or select body")
    return fold


def product(draft: Draft, operands: Sequence[Expr]) -> Expr:
    """Mostly the product of the operands, else another way to pair them."""
    kind = draft.pick(["*"] * 7 + ["scaled", "+", "min", "distance"])
    if kind == "scaled":
        return reduce(lambda left, right: apply("*", left, right), operands, factor(draft))
    if kind == "distance":
        return magnitude(reduce(lambda left, right: apply("-", left, right), operands))
    return reduce(lambda left, right: apply(kind, left, right), operands)


def blend(draft: Draft, operands: Sequence[Expr]) -> Expr:
    """A weighted sum or an extreme of the operands, as a stencil takes."""
    if draft.chance(0.15):
        draft.tag("min, max or select body")
        first = apply(draft.pick(["min", "max"]), operands[0], operands[-1])
        operands = [first, *operands[1:-1]]
    total = operands[0]
    for operand in operands[1:]:
        term = apply("*", operand, constant(draft)) if draft.chance(0.2) else operand
        total = apply(draft.pick("+++-"), total, term)
    if total.type.real:
        return total * Const(total.type, 0.375)
    return apply("+", total, constant(draft))


def finish(draft: Draft, value: Expr) -> Expr:
    """What may follow a sum: scaling, clamping or a root."""
    kind = draft.pick(["scale", "scale", "clamp", "shift", "root"])
    if kind == "root":
        return root(draft, value)
    if kind == "clamp":
        return apply("max", value, zero(draft))
    return apply("*" if kind == "scale" else "+", value, factor(draft))
