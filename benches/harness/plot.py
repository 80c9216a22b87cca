"""Draws speed-ups over plain as an SVG dot plot with a logarithmic axis."""

import math
from html import escape

from .results import (
    C_VERSION,
    OPENBLAS,
    PLAIN,
    POLLY,
    POLLY_RS,
    PORTABLE,
    TITLES,
    TUNED,
    TWO_THREADS,
    Results,
)

WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW_HEIGHT = 860, 270, 30, 84, 34, 19
LEGEND_STEP = 140
# From Okabe and Ito's palette, which stays distinct under colour blindness.
COLOURS = {
    POLLY: "#e69f00",
    TUNED: "#cc79a7",
    POLLY_RS: "#0072b2",
    OPENBLAS: "#009e73",
    TWO_THREADS: "#009e73",
    C_VERSION: "#009e73",
    PORTABLE: "#009e73",
}


def _text(x: float, y: float, text: str, anchor: str = "start", size: int = 12) -> str:
    position = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"'
    return f'<text {position} font-size="{size}">{escape(text)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def _dot(x: float, y: float, column: str) -> str:
    # Rings leave a dot beneath them visible.
    colour = COLOURS[column]
    paint = f'fill="{colour}"' if column == POLLY_RS else f'fill="none" stroke="{colour}"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" stroke-width="2" {paint}/>'


def svg(results: Results) -> str:
    columns = [column for column in results.columns if column != PLAIN]
    points = [
        (index, column, math.log2(ratio))
        for index, row in enumerate(results.rows)
        for column in columns
        if (ratio := row.speedup(column))
    ]
    powers = [-1, 1, *(power for _, _, power in points)]
    lowest, highest = math.floor(min(powers)), math.ceil(max(powers))
    bottom = TOP + ROW_HEIGHT * len(results.rows)

    def x_of(power: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * (power - lowest) / (highest - lowest)

    def y_of(index: int) -> float:
        return TOP + ROW_HEIGHT * (index + 0.5)

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        _text(LEFT, 18, "Speed-up over plain -O3", size=16),
        _text(LEFT, 40, f"{results.setup['CPU']}, -march={results.setup['-march']}"),
    ]
    for index, column in enumerate(columns):
        left = LEFT + 5 + LEGEND_STEP * index
        shapes += [_dot(left, 64, column), _text(left + 10, 64, TITLES[column])]
    for index, row in enumerate(results.rows):
        label = f"{row.name}, n = {row.size}" if results.experiment == "sizes" else row.name
        y = y_of(index)
        shapes += [_line(LEFT, y, WIDTH - RIGHT, y, "#eee"), _text(LEFT - 10, y, label, "end")]
    for power in range(lowest, highest + 1):
        x = x_of(power)
        shapes.append(_line(x, TOP, x, bottom, "#ddd" if power else "#333"))
        shapes.append(_text(x, bottom + 14, f"{2.0**power:.3g}x", "middle"))
    shapes += [_dot(x_of(power), y_of(index), column) for index, column, power in points]

    frame = f'width="{WIDTH}" height="{bottom + BOTTOM}" font-family="sans-serif"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])
