"""Facts about the machine that a result depends on."""

import platform
import re
import sys
from pathlib import Path

from .catalog import UsageError
from .process import CommandError, execute

# Best first, each with the processor flag that it needs.
OPENBLAS_CORES = (("SkylakeX", "avx512vl"), ("Haswell", "avx2"))

PRINT_OPENBLAS_CONFIG = """
import ctypes
config = ctypes.CDLL("libopenblas.so.0").openblas_get_config
config.restype = ctypes.c_char_p
print(config().decode())
"""


def _cpu_field(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def cpu_name() -> str:
    return _cpu_field("model name") or platform.machine()


def openblas_environment() -> dict[str, str]:
    """One thread on the best kernel: OpenBLAS takes a slow one on processors newer than itself."""
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    flags = _cpu_field("flags").split()
    for core, flag in OPENBLAS_CORES:
        if flag in flags:
            return environment | {"OPENBLAS_CORETYPE": core}
    return environment


def openblas_config() -> str:
    """The library's own account of its version and of the kernel that it runs."""
    environment = openblas_environment()
    try:
        config = execute([sys.executable, "-c", PRINT_OPENBLAS_CONFIG], environment).output.strip()
    except CommandError as error:
        raise UsageError("cannot load OpenBLAS; install libopenblas-dev") from error
    core = environment.get("OPENBLAS_CORETYPE", "")
    if core.lower() not in config.lower():
        raise UsageError(f"OpenBLAS does not run its {core} kernel: {config}")
    return config
