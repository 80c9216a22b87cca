"""Makes the program with a given seed and number: a kernel, and inputs that are safe for it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from random import Random

import contractions
import lanes
import nests
import pointers
import recurrences
import spellings
import ties
import windows
from draft import Draft
from inputs import choose_inputs
from layouts import Layouts, Samples
from placement import place
from ranges import Unproved, analyze, require
from scalars import Type
from surroundings import surround
from tree import (
    Block,
    Cell,
    Fence,
    Kernel,
    Layout,
    Loop,
    Program,
    Repoint,
    Rotate,
    Run,
    Var,
    nodes_of,
)

Family = Callable[[Draft], Block]

_KERNEL_FAMILIES: dict[Family, int] = {
    contractions.matrix_product: 12,
    contractions.tensor_contraction: 4,
    contractions.convolution: 6,
    contractions.matrix_vector: 6,
    contractions.integer_reduction: 4,
    recurrences.factorization: 3,
    recurrences.triangular_solve: 3,
    recurrences.triangle_in_place: 2,
    recurrences.two_array_stencil: 4,
    recurrences.in_place_stencil: 4,
    recurrences.row_recurrence: 4,
    recurrences.dynamic_programming: 4,
    recurrences.transpose: 4,
    recurrences.temporary_row: 3,
    spellings.chunked_rows: 2,
}
_C_FAMILIES = _KERNEL_FAMILIES | {
    nests.affine_nest: 20,
    nests.irregular_nest: 10,
    ties.tied_statements: 36,
    windows.window: 8,
    pointers.pointer_bounds: 3,
    pointers.running_cursor: 3,
    contractions.tiled_product: 2,
    contractions.interleaved_product: 1,
    contractions.row_pointer_product: 1,
    lanes.padded_convolution: 2,
    lanes.filter_gradient: 1,
    lanes.nearest_centre: 2,
    lanes.scattered_window: 1,
    lanes.narrow_product: 3,
    lanes.narrow_sums: 3,
    lanes.block_product: 1,
    lanes.line_solver: 2,
    recurrences.narrow_rows: 2,
    lanes.all_pairs: 1,
    lanes.escape_time: 1,
    lanes.sparse_product: 1,
    lanes.summing_stencil: 1,
    lanes.row_normalization: 1,
    spellings.zero_skipping_product: 1,
    spellings.index_tables: 1,
    spellings.packed_triangle: 2,
    spellings.temporary_arrays: 2,
    spellings.copied_grids: 2,
    spellings.grouped_sum: 1,
    spellings.struct_copies: 1,
    spellings.collapsed_loops: 1,
    spellings.unfolded_patches: 1,
    spellings.ring_stencil: 1,
    spellings.swapping_stencil: 2,
}

_MIN_RUNS = 4
_MAX_NODES = 260


def families_of(language: str) -> dict[Family, int]:
    """Each with its weight."""
    return _KERNEL_FAMILIES if language == "rust" else _C_FAMILIES


def generate(seed: int, number: int, language: str, only: Collection[str] = ()) -> Program:
    """`only` names the families to draw from, if not all."""
    random, weights = Random(f"{seed}/{number}"), families_of(language)
    families = [family for family in weights if not only or family.__name__ in only]
    [family] = random.choices(families, [weights[family] for family in families])
    while True:
        with suppress(Unproved):
            return _attempt(Draft(random), family, f"kernel{number}", language == "rust")


def without_unused(kernel: Kernel) -> Kernel:
    nodes = list(nodes_of(kernel.body))
    names = {node.array for node in nodes if isinstance(node, Cell | Fence | Repoint)}
    names |= {node.to for node in nodes if isinstance(node, Repoint)}
    names |= {name for node in nodes if isinstance(node, Rotate) for name in node.arrays}
    arrays = tuple(array for array in kernel.arrays if array.name in names)
    lengths = [length for array in arrays for length in (*array.pitches, array.shift)]
    nodes += [node for length in lengths for node in length.descendants()]
    names |= {node.name for node in nodes if isinstance(node, Var)}
    return replace(
        kernel,
        params=tuple(param for param in kernel.params if param.name in names),
        arrays=arrays,
        scalars=tuple(scalar for scalar in kernel.scalars if scalar.name in names),
        loaded=kernel.loaded & names,
    )


def _attempt(draft: Draft, family: Family, name: str, rust: bool) -> Program:
    if rust:
        draft.quirks &= {"assertion", "step other than 1", "downward loop"}
        draft.index = Type.SIZE if draft.chance(0.85) else draft.index
    body = family(draft) if rust else surround(draft, family(draft))
    require(sum(1 for _ in nodes_of(body)) <= _MAX_NODES)
    samples: Samples = []
    for input in choose_inputs(draft):
        with suppress(Unproved):
            samples.append((input, analyze(body, tuple(draft.scalars), input.values)))

    kernel = _declare(draft, name, body, samples, rust)
    runs: list[Run] = []
    for input, usage in samples:
        with suppress(Unproved):
            runs.append(place(kernel, input, usage, slices=rust))
    require(len(runs) >= _MIN_RUNS)
    require(any(not run.trivial and not run.input.overlapping for run in runs))
    draft.tag("family: " + family.__name__.replace("_", " "))
    _tag_shape(draft, kernel)
    return Program(replace(kernel, features=frozenset(draft.features)), tuple(runs))


def _declare(draft: Draft, name: str, body: Block, samples: Samples, rust: bool) -> Kernel:
    params = tuple(param.var for param in draft.params)
    kernel = Kernel(
        name,
        params,
        tuple(draft.arrays),
        tuple(draft.scalars),
        body,
        loaded=frozenset(),
        restrict=False,
        features=frozenset(),
    )
    arrays = without_unused(kernel).arrays
    require(all(any(array.name in usage.boxes for _, usage in samples) for array in arrays))

    pointers_move = any(isinstance(node, Repoint | Rotate) for node in nodes_of(body))
    in_struct = not rust and draft.chance(0.4 if pointers_move else 0.13)
    allowed = [Layout.FLAT] * 8
    if not rust:
        allowed += [Layout.FIXED] * 4 + [Layout.ROWS] + [Layout.C99] * (0 if in_struct else 6)
    static = not (rust or in_struct or pointers_move) and draft.chance(0.08)
    layouts = Layouts(draft, samples, [draft.layout] if draft.layout else allowed, static)
    arrays = tuple(layouts.choose(array) for array in arrays)
    kernel = without_unused(replace(kernel, params=(*params, *layouts.new_params), arrays=arrays))
    if in_struct:
        names = [param.name for param in kernel.params] + [a.name for a in kernel.passed_arrays]
        return replace(kernel, loaded=frozenset(name for name in names if draft.chance(0.75)))
    return replace(kernel, restrict=not (rust or pointers_move) and draft.chance(0.15))


def _tag_shape(draft: Draft, kernel: Kernel) -> None:
    loops = [node for node in nodes_of(kernel.body) if isinstance(node, Loop)]
    facts = {
        f"depth {draft.depth}": True,
        "sequence of nests": sum(isinstance(statement, Loop) for statement in kernel.body) > 1,
        "imperfect nest": any(
            len(loop.body) > 1 and any(isinstance(inner, Loop) for inner in loop.body)
            for loop in loops
        ),
        "mixed element sizes": len({array.type.bits for array in kernel.arrays}) > 1,
        "NaN and signed zero": any(array.type.real for array in kernel.arrays),
        "loaded bound or pitch": any(param.name in kernel.loaded for param in kernel.params),
        "loaded pointer": any(array.name in kernel.loaded for array in kernel.arrays),
        "restrict": kernel.restrict,
    }
    draft.features |= {feature for feature, holds in facts.items() if holds}
