"""Builds a program with and without the plugin, runs both, and fails if they differ.

It also fails if the plugin changes nothing. It prints the plugin's remarks, then for each CASE of
harness.h whether it ran the `new code` only or took a `fallback`, with what it printed.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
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
    parser.add_argument("source")
    arguments, arguments_for_clang = parser.parse_known_args()
    arguments.flags = arguments_for_clang
    return arguments


def tool(*words: object, options: str = "") -> str:
    """Returns the diagnostics."""
    command = [str(word) for word in words]
    environment = os.environ | {"POLLY_RS_OPTIONS": options}
    done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True)
    if done.returncode or "(bug)" in done.stderr:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")
    return done.stderr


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

    def run(self) -> list[tuple[str, str]]:
        """The name and the output of each case. A program without cases is one."""
        done = subprocess.run(self.work / "program", stdout=subprocess.PIPE, text=True, timeout=60)
        start, *cases = re.split(r"^== (.*)\n", done.stdout, flags=re.MULTILINE)
        status = f"signal {-done.returncode}" if done.returncode < 0 else f"exit {done.returncode}"
        if cases and status != "exit 0":
            sys.exit(f"outside its cases, the program ended with {status}")
        whole = [("main", f"{start}-- {status}\n")]
        return list(zip(cases[::2], cases[1::2], strict=True)) or whole


def compare(program: Program, options: str) -> None:
    program.build(None)
    expected = program.run()
    remarks = program.build(f"{options};trap-fallback")
    print(remarks, end="")
    if not re.search(r"remark: (?!.*not optimized)", remarks):
        sys.exit(f"the plugin changed nothing\n{remarks}")
    actual = program.run()
    fell_back = [output.endswith(TRAPS) for _, output in actual]
    if any(fell_back):
        program.build(options)
        actual = program.run()
    for (name, before), (_, after), fallback in zip(expected, actual, fell_back, strict=True):
        if before.endswith(FAULTS + TRAPS):
            sys.exit(f"{name} crashes without the plugin:\n{before}")
        if before != after:
            sys.exit(f"{name} differs. Without the plugin:\n{before}With it:\n{after}")
        print(f"{name}: {'fallback' if fallback else 'new code'}\n{after}", end="")


if __name__ == "__main__":
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as directory:
        compare(Program(given, Path(directory)), given.options)
