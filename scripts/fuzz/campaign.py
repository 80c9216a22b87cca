#!/usr/bin/env python3
"""Compares random programs built with the plugin against the same programs built without it.

Exits with 1 on a wrong result, a crash, a hang, a refusal of the kind "bug", or too small a
share of transformed programs. The same arguments check the same programs in the same way.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from builds import CLANG, MODE_WEIGHTS, OPT, OPTIMIZERS, PIPELINE_WEIGHTS, Build, for_older_plugin
from differential import Checker
from generator import families_of
from outcome import Outcome
from process import Fault, compile_with, die_with
from sources import Csmith, Nests, Source, Stress
from summary import Summary

ROOT = Path(__file__).resolve().parents[2]

# A trapping build shows that the new code ran. Where its fallback cannot run on past the trap,
# this share of the batches is built a second time without one.
_SECOND_BUILD_SHARE = 0.12
_MAX_BATCH = 50
_MIN_BATCHES = 20

Batch = tuple[range, list[Build]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--count", type=int, default=500, help="number of programs (default: %(default)s)")
    add(
        "--mode",
        type=lambda text: text.split(","),
        default=list(MODE_WEIGHTS),
        help="some of forced,parallel,default; batches take turns, 3:1:1 (default: all)",
    )
    add(
        "--pipeline",
        choices=PIPELINE_WEIGHTS,
        help="what follows the plugin for C nests; see builds.py (default: all, mostly short)",
    )
    add("--plugin", type=Path, default=ROOT / "target/release/libpolly_rs.so")
    add("--older-plugin", action="store_true", help="it knows neither verify nor no-heap")
    add("--jobs", type=int, default=2)
    add("--source", choices=("nests", "csmith", "stress"), default="nests")
    add("--language", choices=("c", "rust"), default="c", help="of the generated nests")
    add(
        "--family",
        type=lambda text: tuple(text.split(",")),
        default=(),
        help="some families of nests, such as tied_statements,window (default: all)",
    )
    add("--aarch64", action="store_true", help="cross-compile, and run under qemu-aarch64")
    add("--options", help="plugin options, separated by ';', in place of the random ones")
    add(
        "--optimizer",
        choices=OPTIMIZERS,
        default="polly-rs",
        help="what to test; plain and ubsan test the generator itself",
    )
    add("--min-transformed", type=float, default=0, metavar="SHARE", help="fail below this share")
    add("--max-failures", type=int, default=3, help="stop after this many (default: %(default)s)")
    add("--no-shrink", action="store_true", help="save failures as they were generated")
    add("--output", type=Path, default=ROOT / "target/fuzz", help="directory for failures")
    arguments = parser.parse_args()

    if not set(arguments.mode) <= set(MODE_WEIGHTS):
        parser.error(f"--mode takes some of {','.join(MODE_WEIGHTS)}")
    families = [family.__name__ for family in families_of(arguments.language)]
    if not set(arguments.family) <= set(families):
        parser.error(f"--family takes some of {','.join(families)}")
    if min(arguments.count, arguments.jobs, arguments.max_failures) < 1:
        parser.error("--count, --jobs and --max-failures must be positive")
    if arguments.language == "rust" and (arguments.aarch64 or arguments.source != "nests"):
        parser.error("--language rust goes with neither --aarch64 nor --source")
    if arguments.pipeline and (arguments.language == "rust" or arguments.source != "nests"):
        parser.error("--pipeline goes with neither --language rust nor --source")
    only_c = arguments.optimizer in ("polly", "ubsan")
    if only_c and (arguments.language == "rust" or arguments.source == "stress"):
        parser.error(f"--optimizer {arguments.optimizer} needs C programs")
    if arguments.optimizer == "polly-rs" and not arguments.plugin.is_file():
        parser.error(f"{arguments.plugin} is missing: run `cargo build --release`")
    for tool, packages in _needed_tools(arguments).items():
        if not shutil.which(tool):
            parser.error(f"{tool} is missing: install {packages}")
    return arguments


def _needed_tools(arguments: argparse.Namespace) -> dict[str, str]:
    tools = {CLANG: "clang-22", OPT: "llvm-22"}
    if arguments.source == "csmith":
        tools["csmith"] = "csmith and libcsmith-dev"
    if arguments.language == "rust":
        tools["rustc"] = "a Rust toolchain built on LLVM 22"
    if arguments.aarch64:
        cross = "qemu-user, lld-22, libc6-dev-arm64-cross and libgcc-12-dev-arm64-cross"
        tools |= {"qemu-aarch64": cross, "ld.lld-22": cross}
    return tools


def plan_batches(arguments: argparse.Namespace, base: Build) -> Iterator[Batch]:
    # Short campaigns get small batches, so that they too see many ways to build.
    size = max(1, min(_MAX_BATCH, arguments.count // _MIN_BATCHES))
    size = size if arguments.source == "nests" else 1
    turns = range(max(MODE_WEIGHTS.values()))
    modes = [mode for turn in turns for mode in arguments.mode if turn < MODE_WEIGHTS[mode]]
    pipelines = _pipelines(arguments)
    for batch, first in enumerate(range(0, arguments.count, size)):
        random = Random(f"{arguments.seed}/build/{batch}")
        build = base.varied(random, modes[batch % len(modes)], next(pipelines))
        build = replace(build, options=_chosen_options(arguments, build.options))
        builds = [build]
        # In Rust, only the fallback can fail a bounds check.
        wants_fallback = arguments.language == "rust" or random.random() < _SECOND_BUILD_SHARE
        if wants_fallback and build.trap_fallback and not build.runs_past_traps:
            builds.append(replace(build, trap_fallback=False))
        yield range(first, min(first + size, arguments.count)), builds


def _chosen_options(arguments: argparse.Namespace, drawn: tuple[str, ...]) -> tuple[str, ...]:
    if arguments.options is not None:
        drawn = tuple(filter(None, arguments.options.split(";")))
    options = (*drawn, "verify")
    return for_older_plugin(options) if arguments.older_plugin else options


def _pipelines(arguments: argparse.Namespace) -> Iterator[str]:
    """Deals from shuffled decks, so that a short campaign too has its share of each."""
    weights = PIPELINE_WEIGHTS
    if arguments.pipeline:
        weights = {arguments.pipeline: 1}
    elif arguments.language == "rust" or arguments.source != "nests":
        weights = {"whole": 6, "opt": 1}
    deck = list(Counter(weights).elements())
    random = Random(f"{arguments.seed}/pipelines")
    while True:
        yield from random.sample(deck, len(deck))


def make_source(arguments: argparse.Namespace, base: Build, scratch: Path) -> Source:
    if arguments.source == "csmith":
        return Csmith(arguments.seed)
    if arguments.source == "stress":
        return Stress(arguments.seed)
    compile_with([base.compile_runtime("runtime.o")], scratch, seconds=120)
    checker = Checker(arguments.language, scratch / "runtime.o")
    shrinks = not arguments.no_shrink
    return Nests(arguments.seed, checker, shrinks, arguments.max_failures, arguments.family)


def run_batches(arguments: argparse.Namespace, source: Source, base: Build) -> Summary:
    summary = Summary(arguments.count)
    batches = plan_batches(arguments, base)
    failed: list[Outcome] = []
    pending: deque[Future[list[Outcome]]] = deque()
    with ProcessPoolExecutor(arguments.jobs, get_context("fork"), die_with, (os.getpid(),)) as pool:
        while len(failed) < arguments.max_failures:
            for batch in islice(batches, 2 * arguments.jobs - len(pending)):
                pending.append(pool.submit(source.check, *batch))
            if not pending:
                break
            for outcome in pending.popleft().result():
                summary.add(outcome)
                if outcome.failure:
                    failed.append(outcome)
                    fault = outcome.failure.fault
                    summary.say(f"program {outcome.number}: {fault.kind}: {fault.detail}")
            summary.show_progress()
        pool.shutdown(cancel_futures=True)
    summary.say(summary.report())
    save_failures(arguments, source, failed[: arguments.max_failures])
    return summary


def save_failures(arguments: argparse.Namespace, source: Source, failed: list[Outcome]) -> None:
    for outcome in failed:
        assert outcome.failure
        print(f"reducing program {outcome.number} ... ", end="", flush=True)
        arguments.output.mkdir(parents=True, exist_ok=True)
        stem = arguments.output / f"{arguments.source}_{arguments.seed}_{outcome.number}"
        print(f"saved {source.save(outcome.number, outcome.failure, stem)}")


def main() -> int:
    arguments = parse_arguments()
    base = Build(arguments.plugin.resolve(), arguments.optimizer, arguments.aarch64)
    try:
        with TemporaryDirectory(prefix="polly-rs-fuzz-") as scratch:
            summary = run_batches(arguments, make_source(arguments, base, Path(scratch)), base)
    except Fault as fault:
        print(f"the campaign cannot run: {fault.detail}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    if summary.transformed_share < arguments.min_transformed:
        print(f"fewer than {arguments.min_transformed:.0%} of the programs were transformed")
        return 1
    return int(summary.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
