"""What checking one program showed."""

from __future__ import annotations

from dataclasses import dataclass, field

from builds import Build
from process import Fault
from remarks import Remark


@dataclass(frozen=True)
class Failure:
    fault: Fault
    build: Build
    run_number: int | None = None


@dataclass
class Outcome:
    number: int
    mode: str
    features: frozenset[str]
    remarks: list[Remark] = field(default_factory=list)
    # Whether a non-trivial input agreed with the reference while the fallback would have trapped.
    avoided_fallback: bool = False
    compared_runs: int = 0
    trapped_runs: int = 0
    failure: Failure | None = None

    @property
    def transformed(self) -> bool:
        return self.avoided_fallback and any(not remark.declined for remark in self.remarks)

    def fail(self, fault: Fault, build: Build, run_number: int | None = None) -> None:
        self.failure = self.failure or Failure(fault, build, run_number)
