"""Chooses how each array is declared, given the subscripts that it must hold."""

from __future__ import annotations

from dataclasses import replace
from math import prod

from draft import Draft
from ranges import Usage, evaluate
from tree import SPARE_ROWS, Array, Expr, Input, Layout, Role, Var, lift

Samples = list[tuple[Input, Usage]]

_MAX_LOCAL_LENGTH = 256
_MAX_STATIC_CELLS = 80_000


class Layouts:
    """Adds a value to every input for each pitch or shift that becomes a parameter."""

    def __init__(self, draft: Draft, samples: Samples, allowed: list[Layout], static: bool) -> None:
        self.wants_static = static
        self.draft = draft
        self.samples = samples
        self.allowed = allowed
        self.usual = draft.pick(allowed)
        self.shares_sizes = draft.chance(0.7)
        self.odd_pitches = len(set(allowed)) > 1 and draft.chance(0.2)
        self.new_params: list[Var] = []

    def choose(self, array: Array) -> Array:
        draft = self.draft
        boxes = [box for _, usage in self.samples for box in usage.boxes.get(array.name, ())]
        rank = len(boxes[0])
        starts_at_zero = all(low >= 0 for box in boxes for low, _ in box)
        if self.wants_static and starts_at_zero and draft.chance(0.6):
            sizes = [max(1, *self.lengths(array, dimension)) for dimension in range(rank)]
            if prod(sizes) <= _MAX_STATIC_CELLS:
                return self.static(array, sizes)
        if rank == 1:
            length = max(self.lengths(array, 0))
            fits = starts_at_zero and length <= _MAX_LOCAL_LENGTH
            if array.name in draft.temporaries and fits and draft.chance(0.4):
                draft.tag("local array")
                return replace(array, layout=Layout.LOCAL, pitches=(lift(length),))
            return array
        layout = self.usual if draft.chance(0.85) else draft.pick(self.allowed)
        if not starts_at_zero or (layout is Layout.ROWS and rank != 2):
            layout = Layout.FLAT
        draft.tag(f"{layout.value} array")
        if layout is Layout.ROWS:
            return replace(array, layout=layout)
        pitches = tuple(self.pitch(array, layout, dimension) for dimension in range(1, rank))
        return replace(array, layout=layout, pitches=pitches)

    def static(self, array: Array, sizes: list[int]) -> Array:
        draft = self.draft
        draft.tag("static array")
        array = replace(array, layout=Layout.STATIC, pitches=tuple(map(lift, sizes)))
        if draft.chance(0.25):
            shift = Var(draft.index, f"shift{len(self.new_params)}")
            self.new_params.append(shift)
            for input, _ in self.samples:
                input.values[shift.name] = draft.random.randint(0, SPARE_ROWS)
            array = replace(array, shift=shift)
        return replace(array, escapes=draft.chance(0.3))

    def lengths(self, array: Array, dimension: int) -> list[int]:
        """How long the dimension must be, for each input."""
        return [
            max([0, *(box[dimension][1] + 1 for box in usage.boxes.get(array.name, ()))])
            for _, usage in self.samples
        ]

    def pitch(self, array: Array, layout: Layout, dimension: int) -> Expr:
        lengths = self.lengths(array, dimension)
        if layout is Layout.FIXED:
            return lift(max(*lengths, 1) + self.draft.pick([0, 0, 1, 7]))
        odd = self.odd_pitches and layout is Layout.FLAT
        shared = self.shared_size(lengths) if self.shares_sizes and not odd else None
        return shared or self.own_pitch(array, lengths, odd)

    def shared_size(self, lengths: list[int]) -> Expr | None:
        """A size that is long enough, as in `a[i * n + j]`."""
        sizes = [param.var for param in self.draft.params if param.role is Role.SIZE]
        for candidate in (size + margin for margin in range(3) for size in sizes):
            if all(
                length == 0 or length <= evaluate(candidate, input.values)
                for length, (input, _) in zip(lengths, self.samples, strict=True)
            ):
                return candidate
        return None

    def own_pitch(self, array: Array, lengths: list[int], odd: bool) -> Var:
        draft = self.draft
        var = Var(draft.index, f"pitch{len(self.new_params)}")
        self.new_params.append(var)
        for length, (input, usage) in zip(lengths, self.samples, strict=True):
            pitch = max(length, 1) + draft.pick([0, 0, 1, 3])
            if odd and draft.chance(0.5):
                signed = var.type.signed and array.name not in usage.unsigned_subscripts
                pitch = draft.pick([0, 1, max(length - 1, 0)] + [-pitch] * 3 * signed)
                draft.tag("negative pitch" if pitch < 0 else "zero or short pitch")
            input.values[var.name] = pitch
        return var
