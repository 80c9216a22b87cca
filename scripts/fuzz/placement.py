"""Lays out the arrays of one run in exactly sized buffers, and encodes that for `runtime.c`."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import permutations
from math import prod
from random import Random

from ranges import Box, Usage, analyze, evaluate, require
from scalars import Type
from tree import SPARE_ROWS, Array, Input, Kernel, Layout, Run

# These mirror runtime.c.
_MAX_BUFFERS = 32
_MAX_BUFFER_BYTES = 3 << 20
_INTEGERS, _REALS, _ROW_TABLE, _INDICES = range(4)
_ORDINARY, _SPECIAL, _FEW_VALUES = range(3)
_NOT_A_POINTER = -1

# Far enough below 2^31 that the arithmetic of a flat subscript cannot overflow.
_MAX_FLAT_OFFSET = 1 << 24
_TRIVIAL_WORK = 4


@dataclass
class _Region:
    """The bytes `low <= b < high` around an array's pointer, which lies at `origin`."""

    array: Array
    low: int
    high: int
    rows: int = 0
    row_pitch: int = 0
    origin: int = 0
    # Of the entries, if this is a table of indices.
    limit: int = 0


def place(kernel: Kernel, input: Input, usage: Usage | None = None, slices: bool = False) -> Run:
    """Raises `Unproved` if the input is unsafe. A slice also gets a length, at times too short."""
    usage = usage or analyze(kernel.body, kernel.scalars, input.values)
    random = Random(input.seed)
    regions = [_region(array, input, usage, random) for array in kernel.arrays]
    regions = [region for region in regions if region.array.layout is not Layout.LOCAL]
    groups = [[region] for region in regions]
    if slices:
        _cut_slices(regions, input, random)
    elif input.overlapping and not kernel.restrict:
        _overlap(groups, usage, random)

    buffers: list[tuple[int, ...]] = []
    pointers: dict[str, tuple[int, int]] = {}
    for group in groups:
        _allocate(group, input, random, buffers, pointers)
    require(len(buffers) <= _MAX_BUFFERS)

    arguments = [(_NOT_A_POINTER, Type.LONG.wrap(input.values[p.name])) for p in kernel.params]
    for region in regions:
        is_unused = region.array.name not in usage.boxes and not region.high
        is_null = not slices and is_unused and random.random() < 0.5
        arguments.append((_NOT_A_POINTER, 0) if is_null else pointers[region.array.name])
        if slices:
            arguments.append((_NOT_A_POINTER, region.high // region.array.type.bytes))
    needs_struct = usage.boxes or usage.repointed or usage.variables & kernel.loaded
    arguments.append((_NOT_A_POINTER, int(bool(needs_struct))))

    records = [(len(buffers),), *buffers, (len(arguments),), *arguments]
    encoded = " ".join(str(number) for record in records for number in record)
    return Run(input, encoded, trivial=usage.has_idle_loop or usage.work <= _TRIVIAL_WORK)


def _region(array: Array, input: Input, usage: Usage, random: Random) -> _Region:
    boxes = usage.boxes.get(array.name, set())
    pitches = [evaluate(pitch, input.values) for pitch in array.pitches]
    unsigned = array.name in usage.unsigned_subscripts or any(
        not pitch.type.signed for pitch in array.pitches
    )
    if array.layout is not Layout.FLAT or (unsigned and pitches):
        require(all(low >= 0 for box in boxes for low, _ in box))
        require(not boxes or all(pitch >= 0 for pitch in pitches))
    if array.layout in (Layout.C99, Layout.FIXED, Layout.LOCAL, Layout.STATIC):
        require(all(pitch > 0 for pitch in pitches))
        for box in boxes:
            inner = box[-len(pitches) :]
            require(all(high < pitch for (_, high), pitch in zip(inner, pitches, strict=True)))
    region = _Region(array, 0, 0, limit=usage.limits.get(array.name, 0))
    if array.layout is Layout.STATIC:
        require(0 <= evaluate(array.shift, input.values) <= SPARE_ROWS)
        region.high = (pitches[0] + SPARE_ROWS) * prod(pitches[1:]) * array.type.bytes
        return region
    if array.layout is Layout.LOCAL or not boxes:
        return region
    if array.layout is Layout.ROWS:
        width = max(box[1][1] for box in boxes) + 1
        pitches = [random.choice([width, width, width + 3, -width, 0])]
        region.rows = max(box[0][1] for box in boxes) + 1
        region.row_pitch = pitches[0] * array.type.bytes
        require(region.rows * 8 <= _MAX_BUFFER_BYTES)
    spans = [_linear_span(box, pitches) for box in boxes]
    region.low = min(0, *(low for low, _ in spans)) * array.type.bytes
    region.high = max(0, *(high + 1 for _, high in spans)) * array.type.bytes
    return region


def _linear_span(box: Box, pitches: list[int]) -> tuple[int, int]:
    low, high = box[0]
    for (first, last), pitch in zip(box[1:], pitches, strict=True):
        low, high = sorted((low * pitch, high * pitch))
        require(max(-low, high, -first, last) < _MAX_FLAT_OFFSET)
        low, high = low + first, high + last
    return low, high


def _cut_slices(regions: list[_Region], input: Input, random: Random) -> None:
    """Slices cannot overlap, so those inputs make a bounds check fail instead."""
    if input.overlapping and regions:
        region = random.choice(regions)
        size = region.array.type.bytes
        length = region.high // size
        region.high = max(0, random.choice([length - 1, length - 1, length // 2, 0])) * size


def _may_alias(first: Type, second: Type) -> bool:
    # The bytes of a real are left alone: they would show which NaN it is.
    return first is second or (Type.UCHAR in (first, second) and not (first.real or second.real))


def _overlap(groups: list[list[_Region]], usage: Usage, random: Random) -> None:
    """Moves an array onto a written one: the same cells, shifted, barely touching or beside."""
    movable = [
        group[0]
        for group in groups
        if group[0].array.name in usage.boxes and group[0].array.name not in usage.kept_apart
    ]
    pairs = [
        (fixed, moved)
        for fixed, moved in permutations(movable, 2)
        if fixed.array.name in usage.written and _may_alias(fixed.array.type, moved.array.type)
    ]
    if not pairs:
        return
    fixed, moved = random.choice(pairs)
    size = max(fixed.array.type.bytes, moved.array.type.bytes)
    after, before = fixed.high - moved.low, fixed.low - moved.high
    shifts = [0, 0, size, -size, 3 * size, after // 2, after - size, before + size, after, before]
    moved.origin = random.choice(shifts) // size * size
    groups.remove([moved])
    groups[groups.index([fixed])].append(moved)


def _allocate(
    group: list[_Region],
    input: Input,
    random: Random,
    buffers: list[tuple[int, ...]],
    pointers: dict[str, tuple[int, int]],
) -> None:
    """Adds one buffer that holds the group, and a table for each array of row pointers."""
    type = max((region.array.type for region in group), key=lambda type: type.bytes)
    start = min(region.origin + region.low for region in group) // type.bytes * type.bytes
    end = -(-max(region.origin + region.high for region in group) // type.bytes) * type.bytes
    require(end - start <= _MAX_BUFFER_BYTES)
    fill = _SPECIAL if input.special_values else random.choice([_ORDINARY] * 5 + [_FEW_VALUES])
    kind, at_end = _REALS if type.real else _INTEGERS, int(random.random() < 0.7)
    data, limit = len(buffers), group[0].limit
    if limit:
        kind, fill = _INDICES, random.choice([_ORDINARY, _FEW_VALUES])
    buffers.append((kind, type.bytes, end - start, at_end, fill, random.getrandbits(31), limit))
    for region in group:
        offset = region.origin - start
        if region.array.layout is Layout.ROWS:
            pointers[region.array.name] = len(buffers), 0
            buffers.append((_ROW_TABLE, 8, region.rows * 8, at_end, data, offset, region.row_pitch))
        else:
            pointers[region.array.name] = data, offset
