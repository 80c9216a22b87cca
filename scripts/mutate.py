#!/usr/bin/env python3
"""Breaks the compiler on purpose, one way at a time, and shows that the tests notice each.

It works on a copy in target/mutants, and needs the build that scripts/test leaves.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "target/mutants"
LIT = "/usr/lib/llvm-22/bin/lit"

# Says what has noticed a mutant, if anything has.
Judge = Callable[[], str | None]

# What is lost: the file under src/, the text that is replaced, and what replaces it.
MUTANTS = {
    "the alias check": (
        "extract/checks/separation.rs",
        "checks.push(Check::Apart(written, other))",
        "()",
    ),
    "the check that rows are apart": (
        "extract/checks/separation.rs",
        "rank() > 1",
        "rank() > 9",
    ),
    "the check that a hoisted cell is not written": (
        "extract/checks/staging.rs",
        "self.checks.push(Check::Spares(array, preload));",
        "",
    ),
    "the no-wrap conditions": (
        "extract/affine.rs",
        "if self.options.ignore_wrapping {",
        "if true {",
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
    "the order of floating-point sums": (
        "model/operation.rs",
        "Opcode::FMulAdd if flags.has(Flag::Reassociate)",
        "Opcode::FMulAdd",
    ),
    "the escaping values": (
        "emit/join.rs",
        "olds.zip(code.escaping.iter().copied())",
        "olds.zip(code.escaping.iter().map(|new| new.ty().zero()))",
    ),
}

# These must be caught by the check or by `verify`, with no program run.
LOWERING_MUTANTS = {
    "the test of isl's shape": ("lower/ast/styles.rs", "own.style.independent ||", "true ||"),
    "the body of a branch": ("lower/expand.rs", "self.steps(&branches[0]), self", "vec![], self"),
    "the sense of a branch": (
        "lower/statement.rs",
        "targets[0], targets[1]",
        "targets[1], targets[0]",
    ),
    "the end of a chunk": ("lower/threads.rs", "last: chunk[1].into(), ", ""),
    "the last cell of a buffer": (
        "lower/buffers.rs",
        "high: cells.dim_max(dim)",
        "high: cells.dim_max(dim).add_constant(-1)",
    ),
    "the results of edge tiles": (
        "lower/product/tiles.rs",
        "self.for_results(blocks, tile, outward)",
        "unit(Vec::new())",
    ),
    "the end of the packed rows": ("lower/product/packs.rs", ".least(&blocks.rows[1]);", ";"),
    "the end of the last word": ("lower/product/dots.rs", "[piece, zero]", "[piece, piece]"),
    "the mask of overlapping terms": ("lower/lane_sums.rs", "|_| side == 0", "|_| side == 2"),
    "the test that turns differ": (
        "lower/reuse.rs",
        "|| take_other_turns(",
        "|| true || take_other_turns(",
    ),
    "the mask of the last vector": ("lower/edges.rs", "lanes }, Some(last),", "lanes }, None,"),
    "the tail of a ragged loop": ("lower/ragged.rs", "(to != inner.last)", "(false)"),
    "the slots of copies": ("lower/jam.rs", "if copy == 0 ||", "if true ||"),
    "the safe divisor": ("lower/vectorize.rs", "[inputs[1], one]", "[inputs[1], inputs[1]]"),
    "the values that leave a loop on data": (
        "lower/predicate.rs",
        "self.keep_values_that_leave_cycles(&mut flow);",
        "",
    ),
    "the lanes that wait for another round": (
        "lower/predicate.rs",
        "from < block && !(from + 1..=block).contains(&to)",
        "from < block && to > block",
    ),
    "the test that a held sum runs": (
        "lower/hold.rs",
        "held.when.as_int() == Some(1)",
        "true",
    ),
    "the test that a block is not written": (
        "lower/transpose/rows.rs",
        "!row.is_written ||",
        "true ||",
    ),
    "the wait for a block's last store": (
        "lower/transpose/blocks.rs",
        "None if self.stores_left[&position] == 0",
        "None if false",
    ),
}


def cargo(command: str, *words: str) -> subprocess.CompletedProcess[str]:
    """Only the plugin's own crate is built again, and quickly."""
    quick = ("opt-level=0", "incremental=true", "codegen-units=256")
    settings = [f"--config=profile.release.package.polly-rs.{setting}" for setting in quick]
    return run("cargo", command, "--release", *settings, *words)


def run(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, cwd=COPY, capture_output=True, text=True, check=False)


def build(command: str, *words: str) -> None:
    built = cargo(command, *words)
    if built.returncode != 0:
        sys.exit(built.stderr)


def failing_lit_test() -> str | None:
    build("build")
    output = run(LIT, "--max-failures=1", "lit-tests").stdout
    failure = re.search(r"^FAIL: polly-rs :: (\S+)", output, re.MULTILINE)
    return f"{failure[1]} fails" if failure else None


def verdict_on_lowering() -> str | None:
    build("test", "--lib", "--no-run")
    output = cargo("test", "--lib", "lower::tests::together").stdout
    verdict = re.search(r"caught by (the check|verify).*", output)
    return verdict[0] if verdict else None


def count_survivors(mutants: dict[str, tuple[str, str, str]], judge: Judge) -> int:
    if mutants and (failure := judge()):
        sys.exit(f"without a mutation: {failure}")
    survivors = 0
    for name, (file, old, new) in mutants.items():
        path = COPY / "src" / file
        original = path.read_text()
        if original.count(old) != 1:
            sys.exit(f"src/{file} does not have `{old}` exactly once")
        path.write_text(original.replace(old, new))
        failure = judge()
        path.write_text(original)
        survivors += failure is None
        print(f"without {name}: {failure or 'NOT CAUGHT'}", flush=True)
    return survivors


def left_out(folder: str, _names: list[str]) -> list[str]:
    """The copy lies below our .cargo, and a second one would make cargo build isl again."""
    return ["target", ".git", ".cargo"] if Path(folder) == ROOT else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("place", nargs="?", default="", help="only mutants in src/PLACE...")
    place = parser.parse_args().place
    shutil.copytree(ROOT, COPY, ignore=left_out, dirs_exist_ok=True, copy_function=shutil.copy)
    if not (COPY / "target/release").exists():
        shutil.copytree(ROOT / "target/release", COPY / "target/release")
    survivors = 0
    for mutants, judge in (LOWERING_MUTANTS, verdict_on_lowering), (MUTANTS, failing_lit_test):
        chosen = {name: mutant for name, mutant in mutants.items() if mutant[0].startswith(place)}
        survivors += count_survivors(chosen, judge)
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
