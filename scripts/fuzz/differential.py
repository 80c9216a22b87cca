"""Compiles a batch of programs as one unit, runs them, and compares each with its reference."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import emit_c
import emit_rust
from builds import Build
from outcome import Failure, Outcome
from process import Fault, compile_with, execute, gist
from remarks import Remark, parse_records, parse_remarks
from tree import Program

Trial = tuple[Program, Outcome]

_COMPILE_SECONDS = 30
_COMPILE_SECONDS_PER_KERNEL = 2
_DRIVER_SECONDS = 600
_FATAL_VERDICTS = ("crash", "hang", "bad-reference")


@dataclass(frozen=True)
class Checker:
    language: str
    runtime_object: Path

    def check(self, trials: Sequence[Trial], builds: Sequence[Build], max_faults: int) -> int:
        """Fills in the outcomes, and returns how many faults took a whole unit down.

        Such a unit is halved until the kernel at fault stands alone, or `max_faults` do.
        """
        with TemporaryDirectory(prefix="polly-rs-fuzz-") as directory:
            for build in builds:
                try:
                    self._check_build(trials, build, Path(directory))
                except Fault as fault:
                    culprit = Failure(fault, build)
                    break
            else:
                return 0
        found, middle = 0, len(trials) // 2
        for half in (trials[:middle], trials[middle:]) if middle else ():
            if found < max_faults:
                for _, outcome in half:
                    outcome.remarks.clear()
                    outcome.compared_runs = outcome.trapped_runs = 0
                found += self.check(half, builds, max_faults - found)
        if not found:
            note = f"only together with the next {len(trials) - 1}: " if middle else ""
            trials[0][1].fail(Fault(culprit.fault.kind, note + culprit.fault.detail), culprit.build)
        return max(found, 1)

    def failure_of(self, program: Program, build: Build) -> Failure | None:
        outcome = Outcome(0, build.mode, frozenset())
        self.check([(program, outcome)], [build], max_faults=1)
        return outcome.failure

    def _check_build(self, trials: Sequence[Trial], build: Build, directory: Path) -> None:
        compile_unit = self._compile_rust if self.language == "rust" else self._compile_c
        seconds = _COMPILE_SECONDS + _COMPILE_SECONDS_PER_KERNEL * len(trials)
        remarks = compile_unit([program for program, _ in trials], build, directory, seconds)
        _record_remarks(trials, build, remarks)
        first = 0
        while first < len(trials):
            first = _run_from(first, trials, build, directory)

    def _compile_c(
        self, programs: list[Program], build: Build, directory: Path, seconds: float
    ) -> list[Remark]:
        pieces = [emit_c.PRELUDE, *(emit_c.subject(program.kernel) for program in programs)]
        (directory / "subject.c").write_text("".join(pieces))
        commands = build.compile_subject("subject.c", "subject.o")
        if not (directory / "harness.o").exists():
            (directory / "harness.c").write_text(emit_c.PRELUDE + emit_c.harness(programs))
            commands.append(build.compile_reference("harness.c", "harness.o"))
        commands.append(build.link("subject.o", "harness.o", str(self.runtime_object)))
        diagnostics = compile_with(commands, directory, seconds)

        last_lines = list(accumulate(piece.count("\n") for piece in pieces))
        names = [None, *(program.kernel.name for program in programs), None]
        return [
            replace(remark, function=names[bisect_left(last_lines, remark.line or 0)])
            for remark in parse_remarks(diagnostics, "subject.c")
        ]

    def _compile_rust(
        self, programs: list[Program], build: Build, directory: Path, seconds: float
    ) -> list[Remark]:
        subjects = "".join(emit_rust.subject(program.kernel) for program in programs)
        text = emit_rust.PRELUDE + subjects + emit_rust.harness(programs)
        (directory / "subject.rs").write_text(text)
        records = Path(mkdtemp(dir=directory))
        runtime = str(self.runtime_object)
        command = build.compile_rust("subject.rs", runtime, f"-Zremark-dir={records}")
        compile_with([command], directory, seconds)
        return [remark for path in records.iterdir() for remark in parse_records(path.read_text())]


def _record_remarks(trials: Sequence[Trial], build: Build, remarks: list[Remark]) -> None:
    outcomes = {program.kernel.name: outcome for program, outcome in trials}
    for remark in remarks:
        outcome = outcomes.get(remark.function or "")
        if remark.declined == "bug":
            fault = Fault("refusal of kind bug", remark.text)
            if not outcome:
                raise fault
            outcome.fail(fault, build)
        if outcome and build.trap_fallback:
            outcome.remarks.append(remark)


def _run_from(first: int, trials: Sequence[Trial], build: Build, directory: Path) -> int:
    """Returns the kernel to resume at, since the driver stops at a crash."""
    result = execute(build.run(str(first)), directory, _DRIVER_SECONDS)
    if result is None:
        raise Fault("hang", "the driver did not end")
    last_seen = None
    for line in result.stdout.splitlines():
        words = line.split(" ", 3)
        if len(words) < 3 or not result.stdout.endswith("\n"):
            break
        position, run_number, verdict = int(words[0]), int(words[1]), words[2]
        program, outcome = trials[position]
        last_seen = position, run_number
        if verdict == "same":
            outcome.compared_runs += 1
            outcome.avoided_fallback |= build.trap_fallback and not program.runs[run_number].trivial
        elif verdict == "same-in-fallback":
            outcome.compared_runs += 1
            outcome.trapped_runs += 1
        elif verdict == "trapped" and build.trap_fallback:
            outcome.trapped_runs += 1
        else:
            outcome.fail(Fault(verdict, "".join(words[3:])), build, run_number)
        if verdict in _FATAL_VERDICTS:
            return position + 1
    finished = last_seen == (len(trials) - 1, len(trials[-1][0].runs) - 1)
    if not finished or result.returncode not in (0, 1):
        raise Fault("driver died", gist(result))
    return len(trials)
