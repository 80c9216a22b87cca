"""Saves a failure as one file, headed by the commands that reproduce it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import emit_c
import emit_rust
from builds import CLANG, RUNTIME, Command
from outcome import Failure
from tree import Program


def header(comment: str, failure: Failure, commands: Sequence[Command], *notes: str) -> str:
    lines = [f"{failure.fault.kind}: {failure.fault.detail}", *notes, "In this directory, run:"]
    lines += [f"  {command}" for command in commands]
    return "".join(f"{comment} {line}\n" for line in lines) + "\n"


def save_program(program: Program, failure: Failure, path: Path) -> None:
    build, kernel = failure.build, program.kernel
    if path.suffix == ".rs":
        commands = [
            Command((CLANG, "-O2", "-fPIC", "-c", RUNTIME.name)),
            build.compile_rust(path.name, "runtime.o"),
        ]
        (path.parent / RUNTIME.name).write_text(RUNTIME.read_text())
        text = f"{emit_rust.PRELUDE}\n{emit_rust.subject(kernel)}\n{emit_rust.harness([program])}"
    else:
        reference = replace(build, flags=(*build.flags, "-DREFERENCE"))
        commands = [
            *build.compile_subject(path.name, "case.o"),
            reference.compile_reference(path.name, "reference.o"),
            build.link("case.o", "reference.o"),
        ]
        text = (
            f"{emit_c.PRELUDE}\n#ifndef REFERENCE\n{emit_c.subject(kernel)}\n"
            f"#else\n{emit_c.harness([program])}"
            f"#define FUZZ_TABLE_ABOVE\n\n{RUNTIME.read_text()}#endif\n"
        )
    notes = []
    for run in program.runs:
        values = ", ".join(f"{var.name} = {run.input.values[var.name]}" for var in kernel.params)
        odd = "a short slice" if path.suffix == ".rs" else "arrays that may overlap"
        notes.append(f"Input: {values}{f'; {odd}' * run.input.overlapping}")
    path.write_text(header("//", failure, [*commands, build.run()], *notes) + text)
