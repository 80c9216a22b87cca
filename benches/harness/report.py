"""Formats results as Markdown."""

from collections.abc import Iterable
from statistics import geometric_mean

from .catalog import FINE_GROUP
from .results import (
    C_VERSION,
    ONEDNN,
    OPENBLAS,
    PLAIN,
    POLLY,
    POLLY_RS,
    PORTABLE,
    TITLES,
    TUNED,
    TWO_THREADS,
    Results,
    Row,
)

MISSING = "-"


def _table(header: list[str], body: list[list[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = []
    for first, *rest in (header, rule, *body):
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _times(ratio: float | None) -> str:
    return MISSING if ratio is None else f"{ratio:.2f}x"


def _percent(ratio: float | None) -> str:
    return MISSING if ratio is None else f"{ratio:.0%}"


def _milliseconds(seconds: float | None) -> str:
    return MISSING if seconds is None else f"{seconds * 1e3:.1f}"


def _mean(ratios: Iterable[float | None]) -> float | None:
    """None if a ratio is missing, since a mean over fewer kernels would mislead."""
    listed = list(ratios)
    known = [ratio for ratio in listed if ratio is not None]
    return geometric_mean(known) if known and len(known) == len(listed) else None


def _bits(row: Row) -> str:
    faults = [f"{TITLES[column]} differs" for column in row.measurements if row.differs(column)]
    faults += [f"{TITLES[column]} failed" for column in row.failures]
    return ", ".join(faults) or "same"


def _optimizers(results: Results) -> list[str]:
    return [column for column in results.columns if column != PLAIN]


def _speedups(results: Results) -> str:
    columns = _optimizers(results)
    header = ["Speed-up over plain", "n", "plain, ms", *(TITLES[c] for c in columns), "Bits"]
    body = [
        [
            row.name,
            str(row.size),
            _milliseconds(row.seconds(PLAIN)),
            *(_times(row.speedup(column)) for column in columns),
            _bits(row),
        ]
        for row in results.rows
    ]
    return _table(header, body)


def _means(results: Results) -> str:
    columns = _optimizers(results)
    if not columns:
        return ""
    baselines = {
        "plain": (PLAIN,),
        "Polly's default": (POLLY,),
        "Polly's better setting": (POLLY, TUNED),
    }
    subsets = {
        "all kernels": results.rows,
        f'without "{FINE_GROUP}"': [row for row in results.rows if row.group != FINE_GROUP],
    }
    body = [
        [
            f"over {baseline}, {subset}",
            *(_times(_mean(row.speedup(c, over) for row in rows)) for c in columns),
        ]
        for baseline, over in baselines.items()
        if set(over) <= set(results.columns)
        for subset, rows in subsets.items()
    ]
    return _table(["Geometric mean", *(TITLES[column] for column in columns)], body)


def _compile_times(results: Results) -> str:
    def total(rows: list[Row], column: str) -> str:
        if any(column in row.failures for row in rows):
            return MISSING
        return f"{sum(row.measurements[column].compile_seconds for row in rows) * 1e3:.0f}"

    lines = [(row.name, [row]) for row in results.rows] + [("total", results.rows)]
    body = [[name, *(total(rows, c) for c in results.columns)] for name, rows in lines]
    return _table(["Compile time, ms", *(TITLES[column] for column in results.columns)], body)


def _sweep(results: Results, column: str) -> str:
    sizes = sorted({row.size for row in results.rows})
    kernels: dict[str, dict[int, float]] = {row.name: {} for row in results.rows}
    for row in results.rows:
        if ratio := row.speedup(column):
            kernels[row.name][row.size] = ratio
    header = [f"{TITLES[column]} over plain", *(f"n = {size}" for size in sizes), "worst"]
    body = [
        [
            name,
            *(_times(ratios.get(size)) for size in sizes),
            _times(min(ratios.values(), default=None)),
        ]
        for name, ratios in kernels.items()
    ]
    table = _table(header, body)
    measured = [
        (ratio, name, size) for name, ratios in kernels.items() for size, ratio in ratios.items()
    ]
    if not measured:
        return table
    ratio, name, size = min(measured)
    return f"{table}\n\nWorst for {TITLES[column]}: {_times(ratio)}, {name} at n = {size}."


def _shares(results: Results, peer: str, name: str) -> tuple[list[str], list[list[str]]]:
    """The header and the body of a table of each build's speed, over that of a library."""
    columns = [column for column in results.columns if column != peer]
    header = [f"Share of {name}'s speed", "n", *(TITLES[c] for c in columns), "Bits"]
    body = [
        [
            row.name,
            str(row.size),
            *(_percent(row.speedup(column, (peer,))) for column in columns),
            _bits(row),
        ]
        for row in results.rows
    ]
    return header, body


def _blas(results: Results) -> str:
    header, body = _shares(results, OPENBLAS, "OpenBLAS")
    header.insert(2, "OpenBLAS, GFLOP/s")
    for cells, row in zip(body, results.rows, strict=True):
        seconds = row.seconds(OPENBLAS)
        cells.insert(2, f"{2 * row.size**3 / seconds / 1e9:.1f}" if seconds else MISSING)
    return _table(header, body)


def _onednn(results: Results) -> str:
    return _table(*_shares(results, ONEDNN, "oneDNN"))


def _threads(results: Results) -> str:
    header = ["Kernel", "n", "1 thread, ms", "2 threads, ms", "2 over 1", "2 over plain", "Bits"]
    body = [
        [
            row.name,
            str(row.size),
            _milliseconds(row.seconds(POLLY_RS)),
            _milliseconds(row.seconds(TWO_THREADS)),
            _times(row.speedup(TWO_THREADS, (POLLY_RS,))),
            _times(row.speedup(TWO_THREADS)),
            _bits(row),
        ]
        for row in results.rows
    ]
    return _table(header, body)


def _languages(results: Results) -> str:
    header = ["Kernel", "n", "plain, ms", "polly-rs, ms", "Speed-up", "Share of C's speed", "Bits"]
    body = [
        [
            row.name,
            str(row.size),
            _milliseconds(row.seconds(PLAIN)),
            _milliseconds(row.seconds(POLLY_RS)),
            _times(row.speedup(POLLY_RS)),
            _percent(row.speedup(POLLY_RS, (C_VERSION,))),
            _bits(row),
        ]
        for row in sorted(results.rows, key=lambda row: row.name)
    ]
    return _table(header, body)


def _cpus(results: Results) -> str:
    header = ["Kernel", "n", "plain, ms", "native, ms", "cpus, ms", "Share of native", "Bits"]
    body = [
        [
            row.name,
            str(row.size),
            *(_milliseconds(row.seconds(column)) for column in (PLAIN, POLLY_RS, PORTABLE)),
            _percent(row.speedup(PORTABLE, (POLLY_RS,))),
            _bits(row),
        ]
        for row in results.rows
    ]
    return _table(header, body)


def _faults(results: Results) -> str:
    faults = []
    for row in results.rows:
        reasons = row.failures | {
            c: "other bits than plain" for c in row.measurements if row.differs(c)
        }
        for column, reason in reasons.items():
            indented = reason.replace("\n", "\n  ")
            faults.append(f"- {TITLES[column]}, {row.name} at n = {row.size}: {indented}")
    return "\n".join(faults) or "Every build gave the same bits as plain."


def markdown(results: Results) -> str:
    match results.experiment:
        case "sizes":
            tables = [_sweep(results, column) for column in _optimizers(results)]
        case "blas":
            tables = [_blas(results)]
        case "onednn":
            tables = [_onednn(results)]
        case "threads":
            tables = [_threads(results)]
        case "languages":
            tables = [_languages(results)]
        case "cpus":
            tables = [_cpus(results)]
        case _:
            tables = [_speedups(results), _compile_times(results), _means(results)]
    setup = "\n".join(f"- {name}: {value}" for name, value in results.setup.items())
    return "\n\n".join(filter(None, [setup, *tables, _faults(results)]))
