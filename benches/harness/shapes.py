"""Builds kernels in several types, and times those builds side by side at lopsided shapes."""

import argparse
import hashlib
import itertools
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from pathlib import Path

from .build import CLANG, DRIVER, target_flag
from .catalog import BENCHES, Kernel, UsageError, read_kernel
from .process import execute

Shape = tuple[int, ...]

TYPES = ("written", "int", "short")
MATH = {"exact": (), "fast": ("-ffast-math",)}
# Rows of 1,024 elements share the sets of a cache.
SIZES = (1, 4, 9, 17, 50, 260, 1024, 2000, 30000)
MOST_WORK = 1 << 22
# In integers these would divide by zero, or compute nothing.
FLOATING_ONLY = {
    "all_pairs",
    "gauss_seidel",
    "heat",
    "lu",
    "min_plus",
    "recursive_filter",
    "triangular_solve",
}
# Where a short loop happens to lie in a line of code changes its time by up to a third. Loops are
# aligned to 16 bytes, so these offsets give each all its places.
PLACEMENTS = (0, 16, 32, 48)
# Freed buffers stay with the program, so that the next shape meets no page faults.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}


@dataclass(frozen=True)
class Subject:
    """A kernel in one of the TYPES, with its flags."""

    kernel: Kernel
    types: str
    math: str
    march: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.kernel.name} ({self.types}, {self.math}, {self.march})"

    @property
    def flags(self) -> tuple[str, ...]:
        return ("-O3", "-w", target_flag(self.march), *MATH[self.math])

    @property
    def rank(self) -> int:
        return max(1, self.text.count("EXTENT("))

    def shapes(self, count: int) -> list[Shape]:
        """Combinations of the SIZES, and sizes at random. They are the same in every run."""
        chance = random.Random(self.rank)
        # A kernel that does not state its work could take hours at a large size.
        largest = SIZES[-1] if "WORK(" in self.text else self.kernel.default_size // 4
        grid = list(itertools.product(SIZES, repeat=self.rank))
        chance.shuffle(grid)
        drawn = [
            tuple(round(2000 ** chance.random()) for _ in range(self.rank))
            for _ in range(8 * count)
        ]
        chosen: set[Shape] = set()
        for source in (grid, drawn):
            fitting = (own for own in source if max(own) <= largest and prod(own) <= MOST_WORK)
            chosen.update(itertools.islice(fitting, count // 2))
        return sorted(chosen)


def _retyped(kernel: Kernel, types: str) -> str | None:
    """`short` has short operands and int results. None if the kernel has no such version."""
    text = kernel.source.read_text()
    if types == "written":
        return text
    divides = re.search(r" /=? [a-z(]|sqrt|exp", text.split("#ifdef BENCH_DRIVER")[0])
    if kernel.name in FLOATING_ONLY or divides or not re.search(r"\b(float|double)\b", text):
        return None
    text = re.sub(r"#ifndef REAL\n.*\n#endif\n", "", text)
    real = r"(?:float|double|REAL)\b"
    if types == "short":
        inputs = len(re.findall(rf"INPUT\({real}", text))
        text, operands = re.subn(rf"const {real}", "const short", text)
        shares_a_declaration = re.search(
            r"INPUT\(.*, \*\w+ = OUTPUT|OUTPUT\(.*, \*\w+ = INPUT", text
        )
        if operands < inputs or shares_a_declaration:
            return None
        text = re.sub(rf"{real}( \*\w+ = INPUT\()", r"short\1", text)
        text = re.sub(rf"INPUT\({real}", "INPUT(short", text)
    return re.sub(rf"\b{real}", "int", text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kernels", nargs="*", help="names, globs or groups (default: all)")
    add("--types", nargs="+", choices=TYPES, default=TYPES)
    add("--math", nargs="+", choices=list(MATH), default=list(MATH))
    add("--march", nargs="+", default=["native"], help="target processors (default: native)")
    add("--shapes", type=int, default=120, help="about how many for each kernel (default: 120)")
    add("--plugin", type=Path, default=BENCHES.parent / "target/release/libpolly_rs.so")
    add(
        "--cache",
        type=Path,
        default=BENCHES.parent / "target/shapes",
        help="where builds are kept from one run to the next",
    )


def subjects(arguments: argparse.Namespace) -> Iterator[Subject]:
    sources = sorted([*BENCHES.glob("kernels/*.c"), *BENCHES.glob("shapes/*.c")])
    kernels = [read_kernel(source) for source in sources]
    for pattern in arguments.kernels:
        if not any(kernel.matches(pattern) for kernel in kernels):
            raise UsageError(f"nothing matches '{pattern}'")
    for march, math, types in itertools.product(arguments.march, arguments.math, arguments.types):
        # Integers are the same under -ffast-math.
        if types != "written" and math != arguments.math[0]:
            continue
        for kernel in kernels:
            if not arguments.kernels or any(map(kernel.matches, arguments.kernels)):
                text = _retyped(kernel, types)
                if text is not None:
                    yield Subject(kernel, types, math, march, text)


@dataclass(frozen=True)
class Timing:
    """For each build, the seconds of a call, and whether it has the bits of the first."""

    shape: Shape
    seconds: list[float]
    same_bits: list[bool]


class Workshop:
    """Keeps each file under a hash of all that it is made from."""

    def __init__(self, cache: Path, plugin: Path) -> None:
        if not plugin.is_file():
            raise UsageError(f"no {plugin}: run `cargo build --release`, or pass --plugin")
        cache.mkdir(parents=True, exist_ok=True)
        self._cache = cache.resolve()
        self.plugin = plugin.resolve()
        self._plugin_stamp = str(plugin.stat().st_mtime_ns)
        self._driver_text = "".join(own.read_text() for own in sorted(DRIVER.glob("*.[ch]")))

    def path(self, suffix: str, *ingredients: object) -> Path:
        digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:20]
        return self._cache / f"{digest}{suffix}"

    def source(self, subject: Subject) -> Path:
        path = self.path(".c", subject.text)
        path.write_text(subject.text)
        return path

    def compile(self, subject: Subject, options: str | None) -> Path:
        """With the plugin and these options, or with None without it."""
        stamp = options is None or self._plugin_stamp
        path = self.path(".o", subject.text, subject.flags, options, stamp)
        if not path.exists():
            load = [] if options is None else [f"-fpass-plugin={self.plugin}"]
            command = [CLANG, *subject.flags, *load, "-fPIC", "-c"]
            execute(
                [*command, self.source(subject), "-o", path], {"POLLY_RS_OPTIONS": options or ""}
            )
        return path

    def library(self, kernel: Path, placement: int = 0) -> Path:
        """Links an object, with its code so many bytes into a line."""
        code = kernel.read_bytes()
        path = self.path(".so", code, placement)
        if not path.exists():
            runtime = ["-lgomp"] if b"GOMP_" in code else []
            objects = [self._padding(placement), kernel]
            execute([CLANG, "-shared", "-nostartfiles", *objects, *runtime, "-o", path])
        return path

    def _padding(self, placement: int) -> Path:
        path = self.path(".o", "padding", placement)
        if not path.exists():
            text = f'__asm__(".text\\n.p2align 6\\n.skip {64 + placement}");'
            execute([CLANG, "-c", "-x", "c", "-", "-o", path], feed=text)
        return path

    def driver(self, subject: Subject) -> Path:
        path = self.path(".exe", subject.text, self._driver_text)
        if not path.exists():
            parts = [self._driver_object(name) for name in ("sweep.c", "support.c")]
            flags = ["-O1", "-w", "-DBENCH_SWEEP", "-include", str(DRIVER / "bench.h")]
            execute(
                [
                    CLANG,
                    *flags,
                    self.source(subject),
                    *parts,
                    "-Wl,--no-as-needed",
                    "-lm",
                    "-o",
                    path,
                ]
            )
        return path

    def _driver_object(self, name: str) -> Path:
        path = self.path(".o", name, self._driver_text)
        if not path.exists():
            execute([CLANG, "-O2", "-c", DRIVER / name, "-o", path])
        return path

    def time(
        self, subject: Subject, libraries: list[Path], shapes: list[Shape], suspect_rounds: int
    ) -> list[Timing]:
        command: list[str | Path] = [self.driver(subject), str(MOST_WORK), str(suspect_rounds)]
        lines = "".join(" ".join(map(str, shape)) + "\n" for shape in shapes)
        timings = []
        for line in execute([*command, *libraries], KEEP_MEMORY, lines).output.splitlines():
            shape, *builds = (part.split() for part in line.split(";"))
            seconds = [float(own[0]) for own in builds]
            timings.append(
                Timing(tuple(map(int, shape)), seconds, [own[1] == "1" for own in builds])
            )
        return timings

    def runs_new_code(self, subject: Subject, options: str, shape: Shape) -> bool:
        """Whether the sizes and the arrays pass the check of any nest."""
        counting = self.library(self.compile(subject, f"{options};report"))
        command: list[str | Path] = [self.driver(subject), str(MOST_WORK), "0", counting]
        report = execute(command, KEEP_MEMORY, " ".join(map(str, shape)) + "\n").errors
        return re.search(r"new code ran [1-9]", report) is not None
