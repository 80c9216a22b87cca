"""What the tests share. scripts/test names the plugin and the LLVM."""

import os
import shlex
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PLUGIN = Path(os.environ["PLUGIN"])
LLVM_BIN = Path(os.environ["LLVM_BIN"])


def run(*words, cwd=None, status=0, **environment):
    """The command's output, both streams in one. It must end with the given status."""
    words = [str(word) for word in words]
    done = subprocess.run(
        words,
        cwd=cwd,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode != status:
        raise AssertionError(f"{shlex.join(words)} ended with {done.returncode}:\n{done.stdout}")
    return done.stdout
