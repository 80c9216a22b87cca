#!/usr/bin/env python3
"""Times every candidate plan at many shapes, judges the planner's choices by that, and fits the
cycles of the items in src/plan/cost/machine.rs."""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, log, sqrt
from statistics import fmean

from harness import shapes
from harness.build import CLANG
from harness.catalog import BENCHES, UsageError
from harness.process import CommandError, execute
from harness.shapes import Shape, Subject, Workshop

MACHINE = BENCHES.parent / "src/plan/cost/machine.rs"
ITEM = re.compile(r"^    (\w+) = ([\d.]+),$", re.MULTILINE)
ORIGINAL = 0
NEAR_ENOUGH = 1.1
# The fit: its rounds, and how many samples' worth of evidence holds an item where it is.
ROUNDS, INERTIA = 60, 20.0
# A greater error, as a logarithm, is taken for something that the model does not know of.
OUTLIER = 0.5

Bill = dict[str, float]


@dataclass(frozen=True)
class Forecast:
    """At one shape: the version that runs, and by version the cycles of each item."""

    chosen: int
    bills: dict[int, Bill]


@dataclass(frozen=True)
class Trial:
    subject: str
    shape: Shape
    forecast: Forecast
    seconds: dict[int, float]

    @property
    def regret(self) -> float:
        """The time of the chosen version over that of the fastest."""
        return self.seconds[self.forecast.chosen] / min(self.seconds.values())


def size_names(subject: Subject) -> list[str]:
    """The kernel's first integer parameters, which are its extents."""
    head = subject.text.partition("void kernel(")[2].partition("{")[0]
    return re.findall(r"\b(?:int|long|size_t) (\w+)[,)]", head)[: subject.rank]


def parse_forecast(text: str) -> Forecast:
    chosen = re.match(r"plan (\d+)", text)
    bills = {}
    for number, items in re.findall(r"^ +(?:original|plan (\d+)): (.*)$", text, re.MULTILINE):
        pairs = (item.split() for item in items.split(", "))
        bills[int(number or ORIGINAL)] = {name: float(cycles) for name, cycles in pairs}
    return Forecast(int(chosen[1]) if chosen else ORIGINAL, bills)


def forecasts(
    subject: Subject, workshop: Workshop, wanted: list[Shape]
) -> tuple[list[Forecast], str]:
    """One for each shape, and the steps of all plans. None, unless the kernel is one region whose
    parameters are its extents."""
    names = size_names(subject)
    if len(names) < subject.rank:
        return [], ""
    points = ("+".join(map("{}:{}".format, names, shape)) for shape in wanted)
    environment = {"POLLY_RS_LOG": "debug", "POLLY_RS_OPTIONS": f"estimate-at={','.join(points)}"}
    command = [
        CLANG,
        *subject.flags,
        f"-fpass-plugin={workshop.plugin}",
        "-fno-discard-value-names",
    ]
    source = workshop.source(subject)
    errors = execute([*command, "-S", "-emit-llvm", "-o", "-", source], environment).errors
    regions = re.findall(r"plans:\n(.*?)\n\[", errors, re.DOTALL)
    if len(regions) != 1:
        return [], ""
    plans, *texts = regions[0].split("It runs ")
    if not texts or not all(f" {name} = " in texts[0] for name in names):
        return [], ""
    steps = re.sub(r"(?m)^ *(Original|Choice|Or else).*$|: \S+ cycles.*$", "", plans)
    return [parse_forecast(text) for text in texts], steps.strip()


def trials(subject: Subject, workshop: Workshop, count: int) -> Iterator[Trial]:
    wanted = subject.shapes(count)
    expected, steps = forecasts(subject, workshop, wanted)
    if not expected:
        return
    versions = sorted(expected[0].bills)
    # The times hold for as long as the plans do, so a change of the costs needs no new ones.
    saved = workshop.path(".json", subject.text, subject.flags, wanted, steps)
    if not saved.exists():
        options = [None if version == ORIGINAL else f"plan={version}" for version in versions]
        builds = [workshop.library(workshop.compile(subject, own)) for own in options]
        timings = workshop.time(subject, builds, wanted, suspect_rounds=0)
        saved.write_text(json.dumps([(timing.shape, timing.seconds) for timing in timings]))
    by_shape = dict(zip(wanted, expected, strict=True))
    for extents, seconds in json.loads(saved.read_text()):
        shape = tuple(extents)
        yield Trial(subject.name, shape, by_shape[shape], dict(zip(versions, seconds, strict=True)))


def report_choices(title: str, all_trials: list[Trial]) -> None:
    near = fmean(trial.regret <= NEAR_ENOUGH for trial in all_trials)
    mean = exp(fmean(log(trial.regret) for trial in all_trials))
    print(
        f"{title}: within 10% of the best version at {near:.0%} of {len(all_trials)} shapes;"
        f" {mean:.2f} times its time in the mean"
    )


Sample = tuple[Bill, float]


def total(bill: Bill, factors: dict[str, float]) -> float:
    return sum(cycles * factors[item] for item, cycles in bill.items())


def spread(samples: list[Sample], factors: dict[str, float]) -> float:
    """The factor by which an estimate is off, as the root of the mean square of logarithms."""
    return exp(sqrt(fmean(log(cycles / total(bill, factors)) ** 2 for bill, cycles in samples)))


def fit(samples: list[Sample]) -> dict[str, float]:
    """The factor for each item that brings the logarithms of the estimates closest to those of
    the times. Each round moves all items by the mean error of the samples that they matter in."""
    factors: dict[str, float] = defaultdict(lambda: 1.0)
    for _ in range(ROUNDS):
        pull: dict[str, float] = defaultdict(float)
        weight: dict[str, float] = defaultdict(float)
        for bill, cycles in samples:
            estimate = total(bill, factors)
            error = max(-OUTLIER, min(OUTLIER, log(cycles / estimate)))
            for item, own in bill.items():
                share = own * factors[item] / estimate
                pull[item] += share * error
                weight[item] += share
        for item, shares in weight.items():
            towards_old = INERTIA * OUTLIER**2 * log(factors[item])
            factors[item] *= exp((pull[item] - towards_old) / (shares + INERTIA))
    return factors


def report_fit(all_trials: list[Trial], gigahertz: float, writes: bool) -> None:
    samples = [
        (trial.forecast.bills[version], seconds * gigahertz * 1e9)
        for trial in all_trials
        for version, seconds in trial.seconds.items()
    ]
    factors, text = fit(samples), MACHINE.read_text()
    before = spread(samples, defaultdict(lambda: 1.0))
    after = spread(samples, factors)
    print(f"Estimates are off by a factor of {before:.2f}; when fitted, {after:.2f}")
    fitted = {item: float(f"{float(old) * factors[item]:.2g}") for item, old in ITEM.findall(text)}
    for item, old in ITEM.findall(text):
        print(f"  {item}: {old} -> {fitted[item]}")
    if writes:
        MACHINE.write_text(ITEM.sub(lambda old: f"    {old[1]} = {fitted[old[1]]},", text))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    shapes.add_arguments(parser)
    parser.add_argument("--gigahertz", type=float, default=3.5, help="the core's clock under load")
    parser.add_argument("--write", action="store_true", help="put the fitted cycles in machine.rs")
    arguments = parser.parse_args()
    all_trials: list[Trial] = []
    try:
        workshop = Workshop(arguments.cache, arguments.plugin)
        for subject in shapes.subjects(arguments):
            if own := list(trials(subject, workshop, arguments.shapes)):
                report_choices(subject.name, own)
                sys.stdout.flush()
                all_trials += own
        if not all_trials:
            raise UsageError("none of these kernels has a plan")
    except (UsageError, CommandError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    report_choices("In all", all_trials)
    report_fit(all_trials, arguments.gigahertz, arguments.write)
    return 0


if __name__ == "__main__":
    sys.exit(main())
