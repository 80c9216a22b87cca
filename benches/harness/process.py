"""Runs compilers and benchmark programs."""

import os
import resource
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .catalog import UsageError

TIMEOUT_SECONDS = 300


class CommandError(Exception):
    """A command crashed, hung or reported failure."""


@dataclass(frozen=True)
class Finished:
    output: str
    errors: str
    cpu_seconds: float


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None, feed: str = ""
) -> Finished:
    words = [str(word) for word in command]
    before = _children_cpu_seconds()
    try:
        done = subprocess.run(
            words,
            env={**os.environ, **(environment or {})},
            input=feed,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except FileNotFoundError as error:
        raise UsageError(f"{words[0]} is not on the PATH; install it") from error
    except subprocess.TimeoutExpired as error:
        raise CommandError(f"no end after {TIMEOUT_SECONDS} s: {shlex.join(words)}") from error
    if done.returncode != 0:
        code = done.returncode
        status = signal.strsignal(-code) if code < 0 else f"exit status {code}"
        raise CommandError(f"{status}: {shlex.join(words)}\n{done.stderr[:2000]}".rstrip())
    return Finished(done.stdout, done.stderr, _children_cpu_seconds() - before)
