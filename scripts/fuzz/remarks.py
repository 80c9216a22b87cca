"""Reads the plugin's remarks from diagnostics, or from optimization records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_REMARK = re.compile(r"(?:not optimized \((?P<kind>[a-z ]+)\)|\boptimized): (?P<text>.*)")
_LINE_NUMBER = re.compile(r":(\d+):\d+")
_FLAG_SUFFIX = re.compile(r" \[-Rpass.*\]$")
_RECORD_FUNCTION = re.compile(r"^Function: +'?([^'\n]*)", re.MULTILINE)
_RECORD_ARGUMENT = re.compile(r"^  - \w+: +(['\"]?)(.*)\1$", re.MULTILINE)
_PARENTHESES = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Remark:
    """`declined` is the kind of refusal, or `None` for a nest that was optimized."""

    line: int | None
    declined: str | None
    text: str
    function: str | None = None

    def steps(self) -> list[str]:
        """The names of the transformations, without their details."""
        text, removed = self.text, 1
        while removed:
            text, removed = _PARENTHESES.subn("", text)
        return [" ".join(step.split()) for step in text.split(";") if step.strip()]


def parse_remarks(diagnostics: str, source: str) -> Iterator[Remark]:
    """A remark has a line only if it lies in `source`."""
    for line in diagnostics.splitlines():
        if remark := _REMARK.search(line):
            _, found, location = line[: remark.start()].partition(source)
            number = _LINE_NUMBER.match(location) if found else None
            text = _FLAG_SUFFIX.sub("", remark["text"])
            yield Remark(int(number[1]) or None if number else None, remark["kind"], text)


def parse_records(yaml: str) -> Iterator[Remark]:
    """Records name the function, which matters in Rust: a loop's line is often in `core`."""
    for record in yaml.split("\n--- "):
        message = "".join(text for _, text in _RECORD_ARGUMENT.findall(record))
        function = _RECORD_FUNCTION.search(record)
        if function and (remark := _REMARK.search(message.replace("''", "'"))):
            yield Remark(None, remark["kind"], remark["text"], function[1])
