"""Runs tools, and turns their crashes and hangs into faults."""

from __future__ import annotations

import ctypes
import os
import re
import signal
import subprocess
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from builds import Command

_TELLING_LINE = re.compile(r'error|panicked|Assertion|Running pass "[^"(]*"|ERROR')
_LIBC = ctypes.CDLL(None)
_PR_SET_PDEATHSIG = 1


class Fault(Exception):
    """Something went wrong. Faults of one `kind` count as the same while shrinking."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


def die_with(parent: int) -> None:
    """Has this process killed when its parent ends, even by a signal that cannot be caught."""
    _LIBC.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(1)


def execute(
    command: Command, directory: Path, seconds: float
) -> subprocess.CompletedProcess[str] | None:
    """`None` if it ran out of time."""
    environment = os.environ | {"CLANG_CRASH_DIAGNOSTICS_DIR": str(directory)}
    # Symbolizing a crash takes seconds, and shrinking repeats it many times.
    environment |= {"LLVM_DISABLE_SYMBOLIZATION": "1", **dict(command.environment)}
    try:
        return subprocess.run(
            command.words,
            cwd=directory,
            env=environment,
            timeout=seconds,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            preexec_fn=partial(die_with, os.getpid()),
        )
    except subprocess.TimeoutExpired:
        return None


def compile_with(commands: Iterable[Command], directory: Path, seconds: float) -> str:
    """Returns the diagnostics."""
    diagnostics = ""
    for command in commands:
        result = execute(command, directory, seconds)
        if result is None:
            raise Fault("compiler hang", f"{command.words[0]} ran for over {seconds:.0f} s")
        if result.returncode:
            raise Fault("compiler crash", f"{command.words[0]}: {gist(result)}")
        diagnostics += result.stderr
    return diagnostics


def gist(result: subprocess.CompletedProcess[str]) -> str:
    lines = result.stderr.splitlines()
    telling = [line.strip()[:300] for line in lines if _TELLING_LINE.search(line)] or lines[:1]
    return " | ".join([f"status {result.returncode}", *telling[:3]])
