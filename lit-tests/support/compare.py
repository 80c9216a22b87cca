"""Builds a program with and without the plugin, runs both, and fails if they differ.

It also fails if the plugin changes nothing. It prints the plugin's remarks, then for each CASE of
harness.h whether it ran the `new code` only, took a `fallback` or reached `no optimized nest`, with
what it printed. A program in Fortran or Rust is run once for each of --cases instead, with that
name as its argument.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

TO_SSA = Path(__file__).with_name("to-ssa")
TRAPS = tuple(f"-- signal {number.value}\n" for number in (signal.SIGILL, signal.SIGTRAP))
FAULTS = tuple(f"-- signal {number.value}\n" for number in (signal.SIGSEGV, signal.SIGBUS))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--bare", action="store_true", help="run only polly-codegen, on SSA form")
    parser.add_argument("--options", default="force", help="the plugin's options")
    parser.add_argument("--driver", help="a source file to link that the plugin does not see")
    parser.add_argument("--cases", help="names, separated by commas")
    parser.add_argument("source")
    arguments, arguments_for_clang = parser.parse_known_args()
    arguments.flags = arguments_for_clang
    return arguments


def tool(*words: object, options: str = "") -> str:
    """Returns the diagnostics."""
    command = [str(word) for word in words]
    environment = os.environ | {"POLLY_RS_OPTIONS": options, "RUSTC_BOOTSTRAP": "1"}
    done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True)
    if done.returncode or "(bug)" in done.stderr:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return done.stderr


def execute(*words: object, with_errors: bool) -> tuple[str, str]:
    """What a program prints, and how it ends."""
    command = [str(word) for word in words]
    errors = subprocess.STDOUT if with_errors else None
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=errors, text=True, timeout=60)
    code = done.returncode
    return done.stdout, f"signal {-code}" if code < 0 else f"exit {code}"


class Program:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments, self.work = arguments, work
        self.source = Path(arguments.source)
        self.compiler = "clang++" if self.source.suffix == ".cpp" else "clang"
        self.linked: list[object] = ["-fuse-ld=lld", "-lm"]
        if arguments.driver:
            tool("clang", "-c", arguments.driver, "-o", work / "driver.o")
            self.linked.append(work / "driver.o")
        if arguments.bare and self.source.suffix != ".ll":
            with (work / "ssa.ll").open("w") as ssa:
                subprocess.run([TO_SSA, self.source, *arguments.flags], stdout=ssa, check=True)
            self.source = work / "ssa.ll"

    def build(self, options: str | None) -> str:
        """Returns the remarks. Without options, the plugin is left out."""
        plugin, source, remarks = self.arguments.plugin, self.source, ""
        flags = ["-O0" if self.arguments.bare else "-O2", "-Wno-override-module"]
        if options is not None and self.arguments.bare:
            source = self.work / "optimized.bc"
            opt = ["opt", f"-load-pass-plugin={plugin}", "-passes=polly-codegen", "-o", source]
            wanted = ["-pass-remarks=polly-rs", "-pass-remarks-missed=polly-rs"]
            remarks = tool(*opt, *wanted, self.source, options=options)
        elif options is not None:
            flags += [f"-fpass-plugin={plugin}", "-Rpass=polly-rs", "-Rpass-missed=polly-rs"]
            flags += ["-fverify-intermediate-code", "-fno-caret-diagnostics"]
        words = [self.compiler, *flags, *self.arguments.flags, source, *self.linked]
        remarks += tool(*words, "-o", self.work / "program", options=options or "")
        return "".join(line for line in remarks.splitlines(True) if "marked optnone" not in line)

    def run(self, with_errors: bool = False) -> list[tuple[str, str]]:
        """The name and the output of each case. A program without cases is one."""
        program = partial(execute, self.work / "program", with_errors=with_errors)
        if self.arguments.cases:
            names = self.arguments.cases.split(",")
            return [(name, "{}-- {}\n".format(*program(name))) for name in names]
        output, status = program()
        start, *cases = re.split(r"^== (.*)\n", output, flags=re.MULTILINE)
        if cases and status != "exit 0":
            sys.exit(f"outside its cases, the program ended with {status}")
        whole = [("main", f"{start}-- {status}\n")]
        return list(zip(cases[::2], cases[1::2], strict=True)) or whole


class FortranProgram(Program):
    def build(self, options: str | None) -> str:
        flags = ["-O2", "-ffp-contract=off", "-module-dir", self.work, *self.arguments.flags]
        if options is not None:
            flags += [f"-fpass-plugin={self.arguments.plugin}"]
            flags += ["-Rpass=polly-rs", "-Rpass-missed=polly-rs"]
        words = ["flang", *flags, self.source, *self.linked, "-o", self.work / "program"]
        return tool(*words, options=options or "")


class RustProgram(Program):
    def build(self, options: str | None) -> str:
        flags = ["-O", "--edition=2021", "-Ccodegen-units=1", *self.arguments.flags]
        if options is not None:
            flags += [f"-Zllvm-plugins={self.arguments.plugin}", "-Zverify-llvm-ir"]
            flags += ["-Cremark=polly-rs", "-Cdebuginfo=line-tables-only"]
        words = ["rustc", *flags, self.source, "-o", self.work / "program"]
        notes = tool(*words, options=options or "")
        return re.sub(r"note: (\S+) polly-rs \(\w+\):", r"\1: remark:", notes)


def path_taken(output: str) -> str:
    """From what a case prints under `trap-fallback` and `report`, and how it ends."""
    if any(trap in output for trap in TRAPS):
        return "fallback"
    # After the last case comes the report of the program that started it.
    output = re.split(r"^-- (?:exit|signal) ", output, flags=re.MULTILINE)[0]
    # A case that a signal ends prints no report.
    has_report = "new code ran" in output
    is_idle = has_report and not re.search(r"new code ran [1-9]", output)
    return "no optimized nest" if is_idle else "new code"


def compare(program: Program, options: str) -> None:
    program.build(None)
    expected = program.run()
    remarks = program.build(f"{options};verify;trap-fallback;report")
    print(remarks, end="")
    if not re.search(r"remark: (?!.*not optimized)", remarks):
        sys.exit(f"the plugin changed nothing\n{remarks}")
    paths = [path_taken(output) for _, output in program.run(with_errors=True)]
    if "fallback" in paths:
        program.build(options)
    for (name, before), (_, after), path in zip(expected, program.run(), paths, strict=True):
        if before.endswith(FAULTS + TRAPS):
            sys.exit(f"{name} crashes without the plugin:\n{before}")
        if before != after:
            sys.exit(f"{name} differs. Without the plugin:\n{before}With it:\n{after}")
        print(f"{name}: {path}\n{after}", end="")


if __name__ == "__main__":
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as directory:
        kind = {".f90": FortranProgram, ".rs": RustProgram}.get(Path(given.source).suffix, Program)
        compare(kind(given, Path(directory)), given.options)
