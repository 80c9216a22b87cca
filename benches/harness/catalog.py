"""Finds the kernels and their versions in other languages."""

import re
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

BENCHES = Path(__file__).resolve().parent.parent
FINE_GROUP = "fine"
GROUPS = (
    "linear_algebra",
    "stencils",
    "images",
    "networks",
    "simulations",
    "dynamic_programming",
    FINE_GROUP,
)


class UsageError(Exception):
    """A problem that the user can fix; the message says how."""


@dataclass(frozen=True)
class Kernel:
    source: Path
    group: str
    default_size: int

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def is_matrix_product(self) -> bool:
        return self.name.startswith("matmul_")

    def translations(self) -> list[Path]:
        """The files languages/LANGUAGE/NAME.SPELLING.EXTENSION."""
        return sorted(BENCHES.glob(f"languages/*/{self.name}.*"))

    def matches(self, pattern: str) -> bool:
        return pattern == self.group or fnmatch(self.name, pattern)


def read_kernel(source: Path) -> Kernel:
    found = re.search(r"^BENCHMARK\((\w+), (\d+)\)", source.read_text(), re.MULTILINE)
    if not found or found[1] not in GROUPS:
        raise UsageError(f"{source} needs BENCHMARK(group, size), with a group from {GROUPS}")
    return Kernel(source, found[1], int(found[2]))


def select_kernels(patterns: list[str]) -> list[Kernel]:
    """The kernels that a name, a glob or a group picks; all if there is no pattern."""
    kernels = [read_kernel(source) for source in BENCHES.glob("kernels/*.c")]
    kernels.sort(key=lambda kernel: (GROUPS.index(kernel.group), kernel.name))
    for pattern in patterns:
        if not any(kernel.matches(pattern) for kernel in kernels):
            known = ", ".join([*GROUPS, *(kernel.name for kernel in kernels)])
            raise UsageError(f"nothing matches '{pattern}'; choose from {known}")
    return [kernel for kernel in kernels if not patterns or any(map(kernel.matches, patterns))]
