"""The ways to compile a batch, and the commands for each."""

from __future__ import annotations

import platform
import shlex
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

CLANG = "clang-22"
OPT = "opt-22"
RUNTIME = Path(__file__).with_name("runtime.c")

# Forced builds reach the most new code for the time spent.
MODE_WEIGHTS = {"forced": 3, "parallel": 1, "default": 1}
# What follows the plugin. LLVM's later passes act on wrong flags, attributes and metadata, but
# they and the back end cost more than the plugin does, so most batches do without.
PIPELINE_WEIGHTS = {
    "short": 16,  # `opt` runs the plugin where clang would; then only the back end, at -O0.
    "whole": 3,  # clang with the plugin, as users run it.
    "opt": 1,  # `opt` runs the plugin on IR from -O1; then all of clang.
}
OPTIMIZERS = ("polly-rs", "polly", "plain", "ubsan")

# LLVM's unroller and vectorizers take most of the compile time, so they run in a minority of
# batches: enough to act on wrong alias or loop metadata.
_FLAG_CHANCES = {
    "-fno-unroll-loops": 0.8,
    "-fno-vectorize": 0.6,
    "-fno-slp-vectorize": 0.6,
    "-fno-strict-aliasing": 0.15,
}
# The few nests that need more would take half of a campaign's time.
_SMALL_BUDGET = "max-operations=2000000"
# What stands for an option in a plugin from before `verify`, whose budget was for each stage.
_OLDER_OPTIONS = {"no-heap": (), "verify": (), _SMALL_BUDGET: ("max-operations=150000",)}
_AARCH64 = "--target=aarch64-linux-gnu"
_UBSAN = ("-fsanitize=undefined", "-fno-sanitize-recover=all")
_REMARKS = ("-Rpass=polly-rs", "-Rpass-missed=polly-rs", "-fno-caret-diagnostics")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    environment: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.environment]
        return " ".join([*settings, shlex.join(self.words)])


@dataclass(frozen=True)
class Build:
    plugin: Path
    optimizer: str = "polly-rs"
    aarch64: bool = False
    mode: str = "forced"
    level: str = "2"
    cpu: str = "native"
    flags: tuple[str, ...] = ()
    contract: bool = False
    pipeline: str = "whole"
    options: tuple[str, ...] = ()
    trap_fallback: bool = False
    threads: int = 2

    def varied(self, random: Random, mode: str, pipeline: str) -> Build:
        return replace(
            self,
            mode=mode,
            level=random.choice("23"),
            cpu="generic" if self.aarch64 else random.choice(_host_cpus()),
            flags=tuple(flag for flag, chance in _FLAG_CHANCES.items() if random.random() < chance),
            # LLVM's vectorizer for AArch64 splits the multiply-adds of a sum, where it runs.
            contract=random.random() < 0.4 and not self.aarch64,
            pipeline=pipeline,
            options=_varied_options(random, mode),
            trap_fallback=self.uses_plugin,
            threads=random.choice([2, 3]),
        )

    @property
    def uses_plugin(self) -> bool:
        return self.optimizer == "polly-rs"

    @property
    def runs_past_traps(self) -> bool:
        """Whether the fallback only reports that it was reached, and then runs."""
        return self.pipeline == "short"

    def plugin_environment(self, with_force: bool = True) -> tuple[tuple[str, str], ...]:
        options = ["force"] * (with_force and self.mode != "default")
        options += ["parallel"] * (self.mode == "parallel") + list(self.options)
        options += ["trap-fallback"] * self.trap_fallback
        return (("POLLY_RS_OPTIONS", ";".join(options)),)

    def clang(self, *words: str) -> tuple[str, ...]:
        """Flags that decide results, and so are the same for the reference."""
        is_x86 = not self.aarch64 and platform.machine() == "x86_64"
        cpu = f"-march={self.cpu}" if is_x86 else f"-mcpu={self.cpu}"
        contract = f"-ffp-contract={'on' if self.contract else 'off'}"
        return CLANG, *[_AARCH64] * self.aarch64, cpu, contract, "-w", *self.flags, *words

    def compile_runtime(self, output: str) -> Command:
        target = [_AARCH64] * self.aarch64
        return Command((CLANG, *target, "-O2", "-fPIC", "-c", str(RUNTIME), "-o", output))

    def compile_reference(self, source: str, output: str) -> Command:
        return Command(self.clang("-O0", "-c", source, "-o", output))

    def compile_subject(self, source: str, output: str) -> list[Command]:
        level, passes = f"-O{self.level}", f"{self.codegen_pass},verify"
        match self.pipeline if self.uses_plugin else "whole":
            case "short":
                # Before a link, clang stops about where the plugin would run. Asking for remarks
                # keeps the lines of the source.
                pre_link = (level, "-flto=thin", *_REMARKS, "-c", source, "-o", "before.bc")
                report = "s/call void @llvm.trap()/call void @fuzz_fallback()/"
                declare = "$a declare void @fuzz_fallback()"
                return [
                    Command(self.clang(*pre_link)),
                    self.opt(passes, "before.bc", "after.ll"),
                    Command(("sed", "-i", "-e", report, "-e", declare, "after.ll")),
                    Command(self.clang("-O0", "-c", "after.ll", "-o", output)),
                ]
            case "opt":
                emit = ("-O1", "-emit-llvm", "-gline-tables-only", "-c", source, "-o", "before.bc")
                return [
                    Command(self.clang(*emit)),
                    self.opt(passes, "before.bc", "after.bc"),
                    Command(self.clang(level, "-c", "after.bc", "-o", output)),
                ]
        forced = ("-mllvm", "-polly-process-unprofitable") * (self.mode != "default")
        optimizer = {
            "polly-rs": (f"-fpass-plugin={self.plugin}", *_REMARKS),
            "polly": ("-mllvm", "-polly", *forced),
            "plain": (),
            "ubsan": ("-O0", *_UBSAN),
        }[self.optimizer]
        words = (level, "-fverify-intermediate-code", *optimizer)
        return [Command(self.clang(*words, "-c", source, "-o", output), self.plugin_environment())]

    @property
    def codegen_pass(self) -> str:
        return "polly-codegen" if self.mode == "default" else "polly-codegen<force>"

    def opt(self, passes: str, source: str, output: str) -> Command:
        plugin = [f"-load-pass-plugin={self.plugin}"] * self.uses_plugin
        remarks = ("-pass-remarks=polly-rs", "-pass-remarks-missed=polly-rs")
        as_text = ["-S"] * output.endswith(".ll")
        words = (OPT, *plugin, f"-passes={passes}", *remarks, *as_text, source, "-o", output)
        return Command(words, self.plugin_environment(with_force="<force>" not in passes))

    def link(self, *objects: str) -> Command:
        flags = [_AARCH64, "-fuse-ld=lld", "-static"] * self.aarch64
        flags += _UBSAN * (self.optimizer == "ubsan")
        libraries = ["-lm"] + ["-lgomp"] * (self.mode == "parallel")
        return Command((CLANG, *flags, *objects, *libraries, "-o", "driver"))

    def compile_rust(self, source: str, runtime: str, *flags: str) -> Command:
        words = ["rustc", "--edition=2024", f"-Copt-level={self.level}", "-Ccodegen-units=1"]
        words += [f"-Ctarget-cpu={self.cpu}", "-Zverify-llvm-ir", "-Zmerge-functions=disabled"]
        if self.uses_plugin:
            words += [f"-Zllvm-plugins={self.plugin}", "-Cremark=polly-rs", "-Cdebuginfo=1"]
        words += ["-lgomp"] * (self.mode == "parallel")
        words += [*flags, f"-Clink-arg={runtime}", "-Clink-arg=-lc", source, "-o", "driver"]
        return Command(tuple(words), (("RUSTC_BOOTSTRAP", "1"), *self.plugin_environment()))

    def run(self, *arguments: str) -> Command:
        threads = (("OMP_NUM_THREADS", str(self.threads)), ("OMP_WAIT_POLICY", "passive"))
        words = (*["qemu-aarch64"] * self.aarch64, "./driver", *arguments)
        return Command(words, threads if self.mode == "parallel" else ())


def for_older_plugin(options: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(older for option in options for older in _OLDER_OPTIONS.get(option, (option,)))


def _varied_options(random: Random, mode: str) -> tuple[str, ...]:
    """Mostly tiny tiles and caches, so that small arrays cross the edges of blocks."""
    options = []
    if random.random() < 0.5:
        # A tile that is narrower than a vector, or than a group of copies, never runs one whole.
        sizes = random.choices(random.choice([[4], [2, 3, 4, 5, 8, 16], [9, 16, 20, 32]]), k=3)
        options.append(f"tile-sizes={','.join(map(str, sizes))}")
    if random.random() < 0.75:
        l1_bytes = random.choice([256, 256, 512, 1024, 4096])
        options += [f"l1-cache={l1_bytes}", f"l2-cache={l1_bytes * random.choice([4, 4, 16])}"]
    chances = {"allow-nonaffine": 0.6, "allow-nonaffine-loops": 0.6, _SMALL_BUDGET: 0.85}
    chances["no-heap"] = 0.15
    chances["no-opt"] = 0.08 if mode == "forced" else 0
    return (*options, *(option for option, chance in chances.items() if random.random() < chance))


@cache
def _host_cpus() -> tuple[str, ...]:
    if platform.machine() != "x86_64":
        return ("generic", "native")
    runs_v3 = {"avx2", "fma", "bmi2"} <= set(Path("/proc/cpuinfo").read_text().split())
    return ("x86-64", *["x86-64-v3"] * runs_v3, "native")
