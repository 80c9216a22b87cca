#!/usr/bin/env python3
"""Looks for shapes at which a kernel is slower with the plugin than without."""

import argparse
import sys
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from harness import shapes
from harness.catalog import UsageError
from harness.experiments import plugin_options
from harness.process import CommandError
from harness.shapes import PLACEMENTS, Subject, Timing, Workshop

# A call loses if it is slower than this, and by more time than that.
LEAST_RATIO, TOLERATED_SECONDS = 0.95, 3e-9
FIRST_ROUNDS, RERUN_ROUNDS = 6, 12


@dataclass
class Tally:
    shapes: int = 0
    losses: int = 0
    losses_in_new_code: int = 0
    undecided: int = 0
    other_bits: int = 0


def speedup(timing: Timing) -> float:
    return timing.seconds[0] / timing.seconds[1]


def is_slower(seconds: float, reference: float) -> bool:
    return reference < LEAST_RATIO * seconds and seconds - reference > TOLERATED_SECONDS


def loses(timing: Timing) -> bool:
    return is_slower(timing.seconds[1], timing.seconds[0])


def shape_text(timing: Timing) -> str:
    return " x ".join(map(str, timing.shape))


def sweep(
    subject: Subject, workshop: Workshop, arguments: argparse.Namespace, tally: Tally
) -> None:
    options = plugin_options("parallel" if arguments.threads else "")
    reference = workshop.compile(subject, plugin_options() if arguments.threads else None)
    tested = workshop.compile(subject, options)
    if reference.read_bytes() == tested.read_bytes():
        print(f"{subject.name}: the same code")
        return
    builds = [workshop.library(reference), workshop.library(tested)]
    if arguments.build_only:
        workshop.driver(subject)
        return
    timings = workshop.time(subject, builds, subject.shapes(arguments.shapes), FIRST_ROUNDS)
    ratios = [speedup(timing) for timing in timings]
    print(
        f"{subject.name}: {geometric_mean(ratios):.2f}x in the mean of {len(ratios)} shapes,"
        f" {max(ratios):.1f}x at best"
    )
    tally.shapes += len(timings)
    for timing in timings:
        if subject.math == "exact" and not timing.same_bits[1]:
            print(f"  OTHER BITS at {shape_text(timing)}")
            tally.other_bits += 1
    suspects = [timing.shape for timing in timings if loses(timing)]
    if suspects:
        placed = [workshop.library(own, at) for own in (reference, tested) for at in PLACEMENTS]
        for timing in workshop.time(subject, placed, suspects, RERUN_ROUNDS):
            if is_a_loss(timing, tally):
                report_loss(timing, workshop.runs_new_code(subject, options, timing.shape), tally)


def by_build(rerun: Timing) -> tuple[list[float], list[float]]:
    """The seconds of the reference and of the tested build, at each placement."""
    return rerun.seconds[: len(PLACEMENTS)], rerun.seconds[len(PLACEMENTS) :]


def is_a_loss(rerun: Timing, tally: Tally) -> bool:
    """Takes each build at its mean over all placements. Those of the reference are identical
    code, and so show how much of a difference is luck."""
    reference, tested = by_build(rerun)
    if not is_slower(fmean(tested), fmean(reference)):
        return False
    is_luck = not is_slower(min(tested), min(reference)) or fmean(tested) <= max(reference)
    tally.undecided += is_luck
    return not is_luck


def report_loss(rerun: Timing, is_in_new_code: bool, tally: Tally) -> None:
    tally.losses += 1
    tally.losses_in_new_code += is_in_new_code
    reference, tested = map(fmean, by_build(rerun))
    print(
        f"  loses at {shape_text(rerun)}: {reference / tested:.2f}x of {reference * 1e9:.0f} ns,"
        f" in {'new code' if is_in_new_code else 'the original loops'}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="The plugin takes its options from POLLY_RS_OPTIONS."
    )
    shapes.add_arguments(parser)
    parser.add_argument("--threads", action="store_true", help="`parallel` against one thread")
    parser.add_argument("--build-only", action="store_true", help="fill the cache, time nothing")
    arguments = parser.parse_args()
    tally = Tally()
    try:
        workshop = Workshop(arguments.cache, arguments.plugin)
        for subject in shapes.subjects(arguments):
            sweep(subject, workshop, arguments, tally)
            sys.stdout.flush()
    except (UsageError, CommandError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(
        f"Of {tally.shapes} shapes, {tally.losses} lose ({tally.losses_in_new_code} in new code),"
        f" {tally.undecided} more are within the spread of identical code,"
        f" and {tally.other_bits} give other bits."
    )
    return 1 if tally.losses or tally.other_bits else 0


if __name__ == "__main__":
    sys.exit(main())
