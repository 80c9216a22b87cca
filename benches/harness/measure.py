"""Runs the contenders of each case in turns and keeps the best time of each."""

import sys

from .build import Builder
from .experiments import Case, Contender
from .process import CommandError, execute
from .results import TITLES, Measurement, Row


def _run_once(contender: Contender, size: int, builder: Builder, seconds: float) -> Measurement:
    program = builder.build(contender.recipe)
    finished = execute([program.executable, str(size), str(seconds)], contender.environment)
    # Tracing options make the kernel print before the driver does.
    time, output_hash = finished.output.split()[-2:]
    return Measurement(float(time), program.compile_seconds, output_hash)


def _measure_case(case: Case, builder: Builder, rounds: int, seconds: float) -> Row:
    row = Row(case.name, case.group, case.size, {}, {})
    # Taking turns spreads a slow spell of the machine over all contenders.
    for _ in range(rounds):
        for column, contender in case.contenders.items():
            if column in row.failures:
                continue
            try:
                latest = _run_once(contender, case.size, builder, seconds)
            except CommandError as error:
                row.failures[column] = str(error)
                continue
            best = row.measurements.setdefault(column, latest)
            best.seconds = min(best.seconds, latest.seconds)
            if latest.output_hash != best.output_hash:
                row.failures[column] = "the output changes from run to run"
    for column in row.failures:
        row.measurements.pop(column, None)
    return row


def _outcome(row: Row) -> str:
    parts = [
        f"{TITLES[column]} {measurement.seconds:.3g} s{' (other bits)' * row.differs(column)}"
        for column, measurement in row.measurements.items()
    ]
    return ", ".join(parts + [f"{TITLES[column]} failed" for column in row.failures])


def measure(cases: list[Case], builder: Builder, rounds: int, seconds: float) -> list[Row]:
    """Measures every case, with a line of progress for each on standard error."""
    rows: list[Row] = []
    for number, case in enumerate(cases, 1):
        heading = f"[{number}/{len(cases)}] {case.name}, n = {case.size}: "
        print(heading, end="", file=sys.stderr, flush=True)
        try:
            rows.append(_measure_case(case, builder, rounds, seconds))
            print(_outcome(rows[-1]), end="", file=sys.stderr)
        finally:
            print(file=sys.stderr)
    return rows
