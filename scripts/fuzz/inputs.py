"""The parameter values that a kernel runs on."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from draft import Draft
from tree import Input, Param, Role

_SMALL = (2, 3, 4, 5, 6, 7, 8, 9)
# By depth: sizes around a vector or a tile, and the largest that is still quick at -O0.
_EDGES = {1: (15, 16, 17, 31, 33, 65), 2: (15, 16, 17, 32, 33), 3: (9, 13, 16, 17, 33)}
_LARGE = {1: (129, 257, 1025), 2: (65, 97, 129, 200), 3: (33, 35, 49, 65)}
_DEEP_EDGES = (4, 5, 8, 9, 17)
_DEEP_LARGE = (9, 13, 17, 19, 33)
# Without `force`, the new code runs only where it pays: these pass the usual tests of the sizes.
_PAYING = {1: (4099, 8200), 2: (131, 160, 259), 3: (66, 70, 81)}
_DEEP_PAYING = (17, 20, 33)


def choose_inputs(draft: Draft) -> list[Input]:
    random = draft.random
    edges = _EDGES.get(draft.depth, _DEEP_EDGES)
    large = _LARGE.get(draft.depth, _DEEP_LARGE)
    size_names = [param.var.name for param in draft.params if param.role is Role.SIZE]

    def draw(
        sizes: Sequence[int],
        one_size: int | None = None,
        calm: bool = False,
        overlapping: bool = False,
        special_values: bool = False,
    ) -> Input:
        odd_one = random.choice(size_names) if size_names else None
        values: dict[str, int] = {}
        for param in draft.params:
            value = _value(random, param, sizes, calm, values)
            if one_size is not None and param.var.name == odd_one:
                value = one_size
            values[param.var.name] = param.var.type.wrap(value)
        return Input(values, random.getrandbits(31), overlapping, special_values)

    return [
        draw((0, *_SMALL), one_size=random.choice([0, 0, 0, -1])),
        draw((1, 1, 2, *edges), one_size=1),
        draw(_SMALL, calm=True),
        draw(edges, calm=True),
        draw(large, calm=True),
        draw(_PAYING.get(draft.depth, _DEEP_PAYING), calm=True),
        draw((*_SMALL, *edges), special_values=True),
        draw(_SMALL, calm=True, overlapping=True),
        draw(edges, calm=True, overlapping=True),
    ]


def _value(
    random: Random, param: Param, sizes: Sequence[int], calm: bool, earlier: dict[str, int]
) -> int:
    """A calm input stays out of the error blocks."""
    type = param.var.type
    followed = sum(earlier[name] for name in param.follows)
    match param.role:
        case Role.SIZE:
            return random.choice(sizes)
        case Role.SMALL:
            return random.choice((2, 3, 4, 5, 7) if calm else (0, 1, 2, 3, 9))
        case Role.OFFSET:
            return random.randint(-3 if type.signed and not calm else 0, 3)
        case Role.WIDE:
            return min(random.choice(sizes), 127) + random.choice([0, 256, 1 << 40, -(1 << 32)])
        case Role.BASE:
            top, sign_bit = type.high - followed, type.high // 2 - followed // 2
            return random.choice([top, top, top - 1, type.low, type.low + 1, sign_bit])
        case Role.WRAPPING_BASE:
            return random.choice([type.high - followed // 2, type.high - followed + 1, 0, 3])
        case Role.END:
            return followed
        case Role.FLAG:
            return 0 if calm else random.choice([0, 1, 1])
        case Role.TRIGGER:
            return 5000 if calm else random.choice([0, 1, 2, 3, max(sizes) - 1, max(sizes)])
        case Role.NEVER:
            return 1 << 20
        case Role.STEP:
            return random.choice((1, 1, 2, 3, 4) if calm else (0, 1, 2, 16))
        case Role.FACTOR:
            return random.choice([1, 2, 3, 5, -3] if calm else [0, 4, -4, 7])
