"""The sources of programs. Each checks a batch of them by number, and saves one that failed."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Protocol

from builds import Build, Command
from differential import Checker, Trial
from generator import generate
from outcome import Failure, Outcome
from process import Fault, compile_with, execute, gist
from remarks import parse_remarks
from reproducer import header, save_program
from shrink import shrink
from tree import Program

_TOOL_SECONDS = 120
_CSMITH_INCLUDE = "-I/usr/include/csmith"
_CSMITH_REFERENCE_SECONDS = 1
_CSMITH_SUBJECT_SECONDS = 20
_TRAP_STATUSES = (-4, -5)


class Source(Protocol):
    def check(self, numbers: range, builds: list[Build]) -> list[Outcome]: ...

    def save(self, number: int, failure: Failure, stem: Path) -> Path: ...


@dataclass(frozen=True)
class Nests:
    seed: int
    checker: Checker
    shrinks: bool
    max_failures: int
    families: tuple[str, ...]

    def check(self, numbers: range, builds: list[Build]) -> list[Outcome]:
        programs = [self._program(number) for number in numbers]
        outcomes = [
            Outcome(number, builds[0].mode, program.kernel.features)
            for number, program in zip(numbers, programs, strict=True)
        ]
        self._check_trials(list(zip(programs, outcomes, strict=True)), builds)
        return [o for o in outcomes if o.failure or o.compared_runs or o.trapped_runs]

    def _program(self, number: int) -> Program:
        return generate(self.seed, number, self.checker.language, self.families)

    def _check_trials(self, trials: list[Trial], builds: list[Build]) -> None:
        """Fills in the outcomes, with only those failures that are the plugin's."""
        self.checker.check(trials, builds, self.max_failures)
        for program, outcome in trials:
            if outcome.failure and self._is_llvms_fault(program, outcome.failure):
                outcome.failure, outcome.avoided_fallback = None, False
                outcome.features |= {"LLVM: wrong without the plugin"}

    def _is_llvms_fault(self, program: Program, failure: Failure) -> bool:
        """Whether what went wrong does so, in the same way, without the plugin."""
        if not failure.build.uses_plugin:
            return False
        if failure.run_number is not None:
            program = Program(program.kernel, (program.runs[failure.run_number],))
        plain = self.checker.failure_of(program, _plain(failure.build))
        return plain is not None and plain.fault.detail == failure.fault.detail

    def save(self, number: int, failure: Failure, stem: Path) -> Path:
        is_rust = self.checker.language == "rust"
        program = self._program(number)
        run = program.runs[-1 if failure.run_number is None else failure.run_number]

        def still_fails(candidate: Program) -> bool:
            nonlocal failure
            outcome = Outcome(number, failure.build.mode, frozenset())
            self._check_trials([(candidate, outcome)], [failure.build])
            again = outcome.failure
            if again is None or again.fault.kind != failure.fault.kind:
                return False
            failure = again
            return True

        if still_fails(Program(program.kernel, (run,))):
            program = Program(program.kernel, (run,))
            # Each attempt on a hang would take the whole time limit.
            if self.shrinks and "hang" not in failure.fault.kind:
                program = shrink((program.kernel, run.input), is_rust, still_fails)
        path = stem.with_suffix(".rs" if is_rust else ".c")
        save_program(program, failure, path)
        return path


@dataclass(frozen=True)
class Csmith:
    """Whole programs that print a checksum of their state.

    One counts as transformed if it has a remark and never traps, even if that loop is not reached.
    """

    seed: int

    def check(self, numbers: range, builds: list[Build]) -> list[Outcome]:
        outcomes = (self._check_one(number, builds) for number in numbers)
        return [outcome for outcome in outcomes if outcome]

    def save(self, number: int, failure: Failure, stem: Path) -> Path:
        path, build = stem.with_suffix(".c"), _with_csmith_headers(failure.build)
        commands = [*build.compile_subject(path.name, "case.o"), build.link("case.o"), build.run()]
        path.write_text(header("//", failure, commands) + self._text(number))
        return path

    def _text(self, number: int) -> str:
        # Volatile accesses would keep every loop from being a SCoP.
        options = ("--no-volatiles", "--no-packed-struct", "--no-argc", "--max-funcs", "4")
        return _output_of(("csmith", "--seed", _tool_seed(self.seed, number), *options))

    def _check_one(self, number: int, builds: list[Build]) -> Outcome | None:
        """`None` for a program that runs too long, as Csmith's may."""
        outcome = Outcome(number, builds[0].mode, frozenset())
        with TemporaryDirectory(prefix="polly-rs-fuzz-") as name:
            directory, build = Path(name), _with_csmith_headers(builds[0])
            (directory / "case.c").write_text(self._text(number))
            reference = [build.compile_reference("case.c", "case.o"), build.link("case.o")]
            compile_with(reference, directory, _TOOL_SECONDS)
            wanted = execute(build.run(), directory, _CSMITH_REFERENCE_SECONDS)
            if wanted is None or wanted.returncode:
                return None
            for build in (builds[0], replace(builds[0], trap_fallback=False)):
                try:
                    if self._compare(build, directory, wanted.stdout, outcome):
                        break
                except Fault as fault:
                    outcome.fail(fault, build)
                    break
        return outcome

    def _compare(self, build: Build, directory: Path, wanted: str, outcome: Outcome) -> bool:
        """False if the program trapped, and so must run again with its fallback."""
        build = _with_csmith_headers(build)
        commands = [*build.compile_subject("case.c", "case.o"), build.link("case.o")]
        _record_remarks(outcome, compile_with(commands, directory, _TOOL_SECONDS))
        got = execute(build.run(), directory, _CSMITH_SUBJECT_SECONDS)
        if got is None:
            raise Fault("hang", "the program did not end")
        if build.trap_fallback and got.returncode in _TRAP_STATUSES:
            outcome.trapped_runs += 1
            return False
        if got.returncode:
            raise Fault("crash", gist(got))
        if got.stdout != wanted:
            raise Fault("differs", f"{got.stdout.strip()} instead of {wanted.strip()}")
        outcome.compared_runs += 1
        outcome.avoided_fallback = build.trap_fallback
        return True


@dataclass(frozen=True)
class Stress:
    """Odd IR that cannot be run: it must come out valid, without a crash."""

    seed: int

    def check(self, numbers: range, builds: list[Build]) -> list[Outcome]:
        return [self._check_one(number, builds[0]) for number in numbers]

    def save(self, number: int, failure: Failure, stem: Path) -> Path:
        path = stem.with_suffix(".ll")
        commands = self._commands(failure.build, path.name)
        path.write_text(header(";", failure, commands) + self._text(number))
        return path

    def _text(self, number: int) -> str:
        seed = _tool_seed(self.seed, number)
        size = Random(seed).choice([30, 100, 300, 1000])
        return _output_of(("llvm-stress-22", f"-seed={seed}", f"-size={size}"))

    def _commands(self, build: Build, source: str) -> list[Command]:
        pipelines = [f"default<O{build.level}>"]
        if build.uses_plugin:
            pipelines += [build.codegen_pass, f"polly-canonicalize,{build.codegen_pass}"]
        return [build.opt(passes, source, "after.bc") for passes in pipelines]

    def _check_one(self, number: int, build: Build) -> Outcome:
        outcome = Outcome(number, build.mode, frozenset())
        with TemporaryDirectory(prefix="polly-rs-fuzz-") as name:
            directory = Path(name)
            (directory / "case.ll").write_text(self._text(number))
            try:
                commands = self._commands(build, "case.ll")
                _record_remarks(outcome, compile_with(commands, directory, _TOOL_SECONDS))
            except Fault as fault:
                # IR that breaks LLVM alone says nothing about the plugin.
                with suppress(Fault):
                    compile_with(self._commands(_plain(build), "case.ll"), directory, _TOOL_SECONDS)
                    outcome.fail(fault, build)
        return outcome


def _plain(build: Build) -> Build:
    return replace(build, optimizer="plain", trap_fallback=False)


def _with_csmith_headers(build: Build) -> Build:
    return replace(build, flags=(*build.flags, _CSMITH_INCLUDE))


def _tool_seed(seed: int, number: int) -> str:
    return str(Random(f"{seed}/{number}").getrandbits(31))


def _output_of(words: tuple[str, ...]) -> str:
    with TemporaryDirectory(prefix="polly-rs-fuzz-") as directory:
        result = execute(Command(words), Path(directory), _TOOL_SECONDS)
    if result is None or result.returncode:
        raise Fault("generator failed", " ".join(words))
    return result.stdout


def _record_remarks(outcome: Outcome, diagnostics: str) -> None:
    outcome.remarks = list(parse_remarks(diagnostics, "case"))
    for remark in outcome.remarks:
        if remark.declined == "bug":
            raise Fault("refusal of kind bug", remark.text)
