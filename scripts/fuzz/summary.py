"""Counts what a campaign reached, and prints its progress and its summary."""

from __future__ import annotations

import re
import sys
import time
from collections import Counter

from outcome import Outcome

_SECONDS_BETWEEN_LOG_LINES = 10
_REASONS_SHOWN = 15
_NAMES_AND_NUMBERS = re.compile(r"`[^`]*`|'[^']*'|%[\w.]+|\b\d+\b")


class Summary:
    def __init__(self, planned: int) -> None:
        self.planned = planned
        self.checked = self.transformed = self.failed = 0
        self.compared_runs = self.trapped_runs = 0
        self.by_feature: Counter[str] = Counter()
        self.transformed_by_feature: Counter[str] = Counter()
        self.steps: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.started = self.last_shown = time.monotonic()

    @property
    def transformed_share(self) -> float:
        return self.transformed / max(self.checked, 1)

    def add(self, outcome: Outcome) -> None:
        self.checked += 1
        self.failed += outcome.failure is not None
        self.compared_runs += outcome.compared_runs
        self.trapped_runs += outcome.trapped_runs
        features = {*outcome.features, f"mode: {outcome.mode}"}
        self.by_feature.update(features)
        optimized = [remark for remark in outcome.remarks if not remark.declined]
        if outcome.transformed:
            self.transformed += 1
            self.transformed_by_feature.update(features)
            self.steps.update({step for remark in optimized for step in remark.steps()})
        elif optimized:
            self.reasons["optimized, but not seen to run the new code"] += 1
        else:
            self.reasons.update(
                {f"{r.declined}: {_NAMES_AND_NUMBERS.sub('_', r.text)}" for r in outcome.remarks}
            )

    def status(self) -> str:
        seconds = time.monotonic() - self.started
        return (
            f"{self.checked}/{self.planned} programs, {self.transformed_share:.1%} transformed, "
            f"{self.failed} failed, {seconds:.0f} s, {self.checked / seconds:.1f} a second"
        )

    def show_progress(self) -> None:
        if sys.stderr.isatty():
            print(f"{self.status()}\x1b[K", end="\r", file=sys.stderr, flush=True)
        elif time.monotonic() - self.last_shown >= _SECONDS_BETWEEN_LOG_LINES:
            self.last_shown = time.monotonic()
            print(self.status(), file=sys.stderr, flush=True)

    def say(self, message: str) -> None:
        """Prints over the progress line."""
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)
        print(message, flush=True)

    def report(self) -> str:
        lines = [f"{'Feature':<36}{'programs':>9}{'transformed':>13}"]
        for feature in sorted(self.by_feature, key=lambda name: (":" not in name, name.lower())):
            count = self.by_feature[feature]
            share = self.transformed_by_feature[feature] / count
            lines.append(f"{feature:<36}{count:>9}{share:>13.0%}")
        for title, counts in (
            ("Programs that ran each transformation", self.steps.most_common()),
            ("Why the others were not transformed", self.reasons.most_common(_REASONS_SHOWN)),
        ):
            if counts:
                lines += ["", title, *(f"{count:>7}  {name}" for name, count in counts)]
        runs = f"{self.compared_runs} runs agreed; {self.trapped_runs} reached the fallback"
        return "\n".join([*lines, "", runs, self.status()])
