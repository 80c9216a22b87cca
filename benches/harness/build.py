"""Compiles a kernel with the compiler under test and links it with the driver."""

import platform
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .catalog import BENCHES, UsageError
from .process import execute
from .results import POLLY, POLLY_RS, TUNED

CLANG = "clang-22"
FRONT_ENDS = {".c": CLANG, ".cpp": "clang++-22", ".f90": "flang-22"}
POLLY_OPTIONS = {
    POLLY: ("-polly",),
    TUNED: ("-polly", "-polly-vectorizer=stripmine", "-polly-invariant-load-hoisting"),
}
DRIVER = BENCHES / "driver"


def target_flag(march: str) -> str:
    """On Arm, -march takes an architecture version and -mcpu a processor."""
    is_arm_cpu = platform.machine() == "aarch64" and not march.startswith("armv")
    return f"-{'mcpu' if is_arm_cpu else 'march'}={march}"


@dataclass(frozen=True)
class Recipe:
    """How to build one program. `description` is the C file that describes the call."""

    description: Path
    source: Path
    compiler: str
    flags: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    plugin_options: str = ""
    # At -O2 for any x86-64, as distributions build.
    is_portable: bool = False


@dataclass(frozen=True)
class Program:
    executable: Path
    compile_seconds: float


class Builder:
    """Builds each recipe once, under `directory`."""

    def __init__(self, directory: Path, plugin: Path, march: str) -> None:
        self._directory = directory
        self._plugin = plugin
        self._march = march
        self._programs: dict[Recipe, Program] = {}
        self._harness_objects: dict[tuple[Path, tuple[str, ...]], Path] = {}

    def build(self, recipe: Recipe) -> Program:
        if recipe not in self._programs:
            self._programs[recipe] = self._compile_and_link(recipe)
        return self._programs[recipe]

    def _compile_and_link(self, recipe: Recipe) -> Program:
        if recipe.compiler == POLLY_RS and not self._plugin.is_file():
            raise UsageError(f"no {self._plugin}: run `cargo build --release`, or pass --plugin")
        folder = Path(tempfile.mkdtemp(prefix=f"{recipe.source.stem}-", dir=self._directory))
        environment = {"POLLY_RS_OPTIONS": recipe.plugin_options}
        if recipe.source.suffix == ".rs":
            kernel = folder / "libkernel.a"
            command = self._rustc_command(recipe)
            environment["RUSTC_BOOTSTRAP"] = "1"
        else:
            kernel = folder / "kernel.o"
            command = self._llvm_command(recipe, folder)
        compiled = execute([*command, recipe.source, "-o", kernel], environment)

        # The kernel comes last, so that the timing loop sits alike in every program.
        objects = [
            self._harness_object(DRIVER / "driver.c", ()),
            self._harness_object(DRIVER / "support.c", ()),
            self._harness_object(recipe.description, recipe.flags),
            kernel,
        ]
        linker = FRONT_ENDS.get(recipe.source.suffix, CLANG)
        executable = folder / "bench"
        execute([linker, *objects, *recipe.libraries, "-lm", "-o", executable])
        return Program(executable, compiled.cpu_seconds)

    def _llvm_command(self, recipe: Recipe, folder: Path) -> list[str]:
        target = target_flag(self._march)
        command = [FRONT_ENDS[recipe.source.suffix], "-c", "-O3", target, *recipe.flags]
        for option in POLLY_OPTIONS.get(recipe.compiler, ()):
            command += ["-mllvm", option]
        if recipe.compiler == POLLY_RS:
            command.append(f"-fpass-plugin={self._plugin}")
        if recipe.is_portable:
            command += ["-O2", "-march=x86-64"]
        if recipe.source.suffix == ".f90":
            command += ["-module-dir", str(folder)]
        return command

    def _rustc_command(self, recipe: Recipe) -> list[str]:
        level, cpu = (2, "x86-64") if recipe.is_portable else (3, self._march)
        command = ["rustc", f"-Copt-level={level}", f"-Ctarget-cpu={cpu}", "--edition=2024"]
        command += ["--crate-type=staticlib", "--crate-name=kernel"]
        if recipe.compiler == POLLY_RS:
            command.append(f"-Zllvm-plugins={self._plugin}")
        return command

    def _harness_object(self, source: Path, flags: tuple[str, ...]) -> Path:
        """The driver or a description, which the compiler under test never sees."""
        key = (source, flags)
        if key not in self._harness_objects:
            target = self._directory / f"harness-{len(self._harness_objects)}.o"
            header = DRIVER / "bench.h"
            execute([CLANG, "-c", "-O2", *flags, "-include", header, source, "-o", target])
            self._harness_objects[key] = target
        return self._harness_objects[key]
