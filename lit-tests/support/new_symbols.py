"""Builds a file with and without the plugin, and fails if it gains a need that is not allowed."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--options", default="force", help="the plugin's options")
    parser.add_argument("--allow", default="", help="names; one that ends in ? must be weak")
    parser.add_argument("--assembly", action="store_true", help="read PTX, which has no objects")
    return parser.parse_known_args()


def needed_symbols(output: Path, is_assembly: bool) -> set[str]:
    if is_assembly:
        return set(re.findall(r"^\.extern .*?(\w+)\s*[(;]?$", output.read_text(), re.MULTILINE))
    command = ["llvm-nm", "--undefined-only", "--format=bsd", str(output)]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    # For Mach-O there is no column of kinds.
    entries = (line.split() for line in listing.splitlines())
    return {words[-1] + ("?" if words[0] == "w" else "") for words in entries}


def main() -> None:
    arguments, flags = parse_arguments()
    environment = os.environ | {"POLLY_RS_OPTIONS": arguments.options}
    plugin = [f"-fpass-plugin={arguments.plugin}", "-Rpass=polly-rs", "-Rpass-missed=polly-rs"]
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "output"
        clang = ["clang", "-O2", "-S" if arguments.assembly else "-c", *flags, "-o", str(output)]
        subprocess.run(clang, check=True)
        before = needed_symbols(output, arguments.assembly)
        command = [*clang, *plugin, "-fverify-intermediate-code", "-fno-caret-diagnostics"]
        done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True)
        print(done.stderr, end="")
        if done.returncode or "(bug)" in done.stderr or "remark:" not in done.stderr:
            sys.exit("the build failed, or the plugin did not run")
        added = needed_symbols(output, arguments.assembly) - before - set(arguments.allow.split())
    if added:
        sys.exit(f"the object now needs {', '.join(sorted(added))}")


if __name__ == "__main__":
    main()
