#!/usr/bin/env python3
"""Sets plain clang, Polly and polly-rs side by side: run time, compile time and bits."""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import experiments, machine, plot, report
from harness.build import CLANG, Builder
from harness.catalog import BENCHES, UsageError, select_kernels
from harness.measure import measure
from harness.process import execute
from harness.results import COMPILERS, PLAIN, POLLY_RS, Results, load_results

MIN_SIZE = 3
ROUNDS, SECONDS_PER_RUN = 3, 0.2
# A sweep reports the worst of many ratios, so one disturbed run must not decide any.
SWEEP_ROUNDS, SECONDS_PER_SWEEP_RUN = 10, 0.01


def compiler_list(text: str) -> list[str]:
    chosen = {PLAIN, *text.split(",")}
    if not chosen <= set(COMPILERS):
        raise argparse.ArgumentTypeError(f"choose from {','.join(COMPILERS)}")
    return [compiler for compiler in COMPILERS if compiler in chosen]


def size_list(text: str) -> list[int]:
    sizes = sorted({int(size) for size in text.split(",")})
    if sizes[0] < MIN_SIZE:
        raise argparse.ArgumentTypeError(f"the smallest size is {MIN_SIZE}")
    return sizes


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The plugin takes its options from POLLY_RS_OPTIONS."
    )
    add = parser.add_argument
    add("kernels", nargs="*", help="names, globs or groups (default: all)")
    add("--compilers", type=compiler_list, help=f"some of {','.join(COMPILERS)}; plain always runs")
    add(
        "--plugin",
        type=Path,
        default=BENCHES.parent / "target/release/libpolly_rs.so",
        help="the plugin to load (default: the release build)",
    )
    add("--march", default="native", help="the target processor (default: native)")
    add("--rounds", type=int, help=f"runs of each program ({ROUNDS}; {SWEEP_ROUNDS} in a sweep)")
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--plot", type=Path, metavar="FILE", help="draw the results as SVG")
    add_mode = parser.add_mutually_exclusive_group().add_argument
    add_mode("--sizes", type=size_list, metavar="N,N,...", help="find the worst ratio to plain")
    add_mode("--blas", action="store_true", help="matrix products against OpenBLAS")
    add_mode("--onednn", action="store_true", help="convolutions and bytes against oneDNN")
    add_mode("--threads", action="store_true", help="two threads against one")
    add_mode("--languages", action="store_true", help="kernels in C++, Rust and Fortran")
    add_mode("--cpus", action="store_true", help="a portable build with cpus= against a native one")
    add_mode("--load", type=Path, metavar="FILE", help="report saved results and run nothing")
    arguments = parser.parse_args()
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if arguments.compilers and (arguments.threads or arguments.languages or arguments.cpus):
        parser.error("--threads, --languages and --cpus choose their own compilers")
    return arguments


def plan(arguments: argparse.Namespace) -> tuple[str, list[experiments.Case]]:
    kernels = select_kernels(arguments.kernels)
    compilers = arguments.compilers or [PLAIN, POLLY_RS]
    if arguments.sizes:
        return "sizes", list(experiments.size_sweep(kernels, compilers, arguments.sizes))
    if arguments.blas:
        return "blas", list(experiments.against_blas(kernels, compilers))
    if arguments.onednn:
        return "onednn", list(experiments.against_onednn(kernels, compilers))
    if arguments.threads:
        return "threads", list(experiments.two_threads(kernels))
    if arguments.languages:
        return "languages", list(experiments.other_languages(kernels))
    if arguments.cpus:
        return "cpus", list(experiments.many_processors(kernels))
    return "default", list(experiments.default_sizes(kernels, arguments.compilers or [*COMPILERS]))


def run(arguments: argparse.Namespace) -> Results:
    experiment, cases = plan(arguments)
    if not cases:
        raise UsageError(f"none of these kernels takes part in this run of --{experiment}")
    setup = {
        "CPU": machine.cpu_name(),
        "Compiler": execute([CLANG, "--version"]).output.splitlines()[0],
        "-march": arguments.march,
    }
    if options := experiments.plugin_options():
        setup["POLLY_RS_OPTIONS"] = options
    if arguments.blas:
        setup["BLAS"] = machine.openblas_config()
    rounds = arguments.rounds or (SWEEP_ROUNDS if arguments.sizes else ROUNDS)
    seconds = SECONDS_PER_SWEEP_RUN if arguments.sizes else SECONDS_PER_RUN
    with tempfile.TemporaryDirectory(prefix="polly-rs-bench-") as directory:
        builder = Builder(Path(directory), arguments.plugin.resolve(), arguments.march)
        rows = measure(cases, builder, rounds, seconds)
    return Results(experiment, setup, list(cases[0].contenders), rows)


def main() -> int:
    arguments = parse_arguments()
    try:
        results = load_results(arguments.load) if arguments.load else run(arguments)
        print(report.markdown(results))
        if arguments.json:
            results.save(arguments.json)
        if arguments.plot:
            arguments.plot.write_text(plot.svg(results))
    except (UsageError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0 if all(row.is_sound() for row in results.rows) else 1


if __name__ == "__main__":
    sys.exit(main())
