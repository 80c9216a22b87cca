#!/usr/bin/env python3
"""Breaks the compiler on purpose, one way at a time, and shows that the tests notice each.

It works on a copy in target/mutants, and needs the build that scripts/test leaves.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "target/mutants"
LIT = "/usr/lib/llvm-22/bin/lit"

# What is lost: the file under src/, the text that is replaced, and what replaces it.
MUTANTS = {
    "the alias check": ("extract/checks.rs", "checks.push(Check::Apart(written, other));", ""),
    "the check that rows are apart": (
        "extract/checks.rs",
        "rank() > 1 && !is_trusted",
        "rank() > 9 && !is_trusted",
    ),
    "the check that a hoisted cell is not written": (
        "extract/checks.rs",
        "staging.checks.push(Check::Spares(array, preload));",
        "",
    ),
    "the no-wrap conditions": (
        "extract/affine.rs",
        "wraps && self.options.ignore_wrapping",
        "wraps",
    ),
    "the bounds of flat indices": (
        "extract/affine.rs",
        "self.ranges.push((block, need.clone()));",
        "",
    ),
    "the conditions of error blocks": (
        "extract/domains.rs",
        "self.avoid(block, &failing, false);",
        "",
    ),
    "anti-dependences": (
        "plan/graph.rs",
        "(scop.node(from).is_read() && scop.node(to).is_read())",
        "scop.node(from).is_read()",
    ),
    "the results of edge tiles": ("emit/product.rs", "exchange(this, false)", "_ = this"),
    "the mask of the last vector": ("emit/loops.rs", "mask: Some(mask)", "mask: None"),
    "the tail of a ragged loop": ("emit/ragged.rs", "!self.agree(&inner.last, copies)", "false"),
    "the order of floating-point sums": (
        "extract/operations.rs",
        'Some("fmuladd")) if instruction.allows_reassociation()',
        'Some("fmuladd")) if true',
    ),
    "the escaping values": (
        "emit/hook.rs",
        "border.escaping.iter().map(&mut reload)",
        "border.escaping.iter().map(|old| reload(old).ty().zero())",
    ),
}


def first_failing_test() -> str | None:
    fast = ["-Copt-level=0", f"-Cincremental={COPY}/incremental", "-Awarnings"]
    subprocess.run(
        ["cargo", "rustc", "-q", "--release", "--lib", "--", *fast], cwd=COPY, check=True
    )
    lit = subprocess.run(
        [LIT, "--max-failures=1", "lit-tests"],
        cwd=COPY,
        capture_output=True,
        text=True,
        check=False,
    )
    failure = re.search(r"^FAIL: polly-rs :: (\S+)", lit.stdout, re.MULTILINE)
    return failure[1] if failure else None


def main() -> int:
    # The copy lies below our .cargo, and a second one would make cargo build isl again.
    skipped = shutil.ignore_patterns("target", ".git", ".cargo")
    shutil.copytree(ROOT, COPY, ignore=skipped, dirs_exist_ok=True)
    if not (COPY / "target/release").exists():
        shutil.copytree(ROOT / "target/release", COPY / "target/release")
    if failure := first_failing_test():
        sys.exit(f"{failure} fails without a mutation")
    survivors = 0
    for name, (file, old, new) in MUTANTS.items():
        path = COPY / "src" / file
        original = path.read_text()
        if original.count(old) != 1:
            sys.exit(f"src/{file} does not have `{old}` exactly once")
        path.write_text(original.replace(old, new))
        failure = first_failing_test()
        path.write_text(original)
        survivors += failure is None
        print(f"without {name}: {f'{failure} fails' if failure else 'ALL TESTS PASS'}", flush=True)
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
