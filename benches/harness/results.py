"""What a run measured, and its form in JSON."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .catalog import UsageError

PLAIN = "plain"
POLLY = "polly"
TUNED = "tuned"
POLLY_RS = "rs"
COMPILERS = (PLAIN, POLLY, TUNED, POLLY_RS)

OPENBLAS = "openblas"
ONEDNN = "onednn"
TWO_THREADS = "rs-2-threads"
C_VERSION = "rs-on-c"
PORTABLE = "rs-cpus"

TITLES = {
    PLAIN: "plain",
    POLLY: "Polly",
    TUNED: "Polly tuned",
    POLLY_RS: "polly-rs",
    OPENBLAS: "OpenBLAS",
    ONEDNN: "oneDNN",
    TWO_THREADS: "polly-rs, 2 threads",
    C_VERSION: "polly-rs on the C version",
    PORTABLE: "polly-rs with cpus",
}


@dataclass
class Measurement:
    seconds: float
    compile_seconds: float
    output_hash: str


@dataclass
class Row:
    """One kernel at one size. Each column is in `measurements` or in `failures`."""

    name: str
    group: str
    size: int
    measurements: dict[str, Measurement]
    failures: dict[str, str]

    def seconds(self, *columns: str) -> float | None:
        """The least time among these columns."""
        times = [self.measurements[c].seconds for c in columns if c in self.measurements]
        return min(times, default=None)

    def speedup(self, column: str, over: tuple[str, ...] = (PLAIN,)) -> float | None:
        own, baseline = self.seconds(column), self.seconds(*over)
        return baseline / own if own and baseline else None

    def differs(self, column: str) -> bool:
        """Whether a column that compiles the same source gave other bits than plain."""
        own, plain = self.measurements.get(column), self.measurements.get(PLAIN)
        if column in (OPENBLAS, ONEDNN, C_VERSION) or not own or not plain:
            return False
        return own.output_hash != plain.output_hash

    def is_sound(self) -> bool:
        """Whether all is well, leaving aside Polly's own faults."""
        failed = self.failures.keys() - {POLLY, TUNED}
        return not (failed or any(map(self.differs, (POLLY_RS, TWO_THREADS, PORTABLE))))


@dataclass
class Results:
    experiment: str
    setup: dict[str, str]
    columns: list[str]
    rows: list[Row]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load_results(path: Path) -> Results:
    try:
        fields = json.loads(path.read_text())
        for row in fields["rows"]:
            row["measurements"] = {c: Measurement(**m) for c, m in row["measurements"].items()}
        fields["rows"] = [Row(**row) for row in fields["rows"]]
        return Results(**fields)
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} was not written by --json ({error})") from error
