"""The plugin inside its host, which may have a Polly and an isl of its own."""

import re
import tempfile
import unittest
from pathlib import Path

from support import CHECKOUT, LLVM_BIN, PLUGIN, run

KERNEL = CHECKOUT / "examples/make/multiply.c"
FUNCTION = Path(__file__).with_name("function.ll")
SAMPLE_VALUES = {
    "Bool": ["true", "false"],
    "ExternalBool": ["true", "false"],
    "String": ["some-text"],
    "Strings": ["first,second"],
    "Int": ["4096"],
    "Ints": ["3,17,5"],
    "Enum": ["bb", "scalar-indep", "store"],
}


def opt(*words, directory=LLVM_BIN, **more):
    load = f"-load-pass-plugin={PLUGIN}"
    return run(directory / "opt", load, "-disable-output", FUNCTION, *words, **more)


def options_from(*flags, environment=""):
    output = opt("-passes=default<O2>", *flags, POLLY_RS_LOG="debug", POLLY_RS_OPTIONS=environment)
    return re.search(r"Options \{.*", output)[0]


def major_version(directory):
    return re.search(r"LLVM version (\d+)", run(directory / "opt", "--version"))[1]


class Passes(unittest.TestCase):
    def test_our_passes_run_where_the_host_knows_their_names(self):
        printers = ["detect", "function-scops", "dependences", "schedule", "ast"]
        names = ["polly-codegen", "polly-canonicalize", "polly-export-jscop", "dot-scops"]
        names += ["require<polly-detect>", "require<polly-function-scops>"]
        for name in names + [f"print<polly-{printer}>" for printer in printers]:
            with self.subTest(name), tempfile.TemporaryDirectory() as work:
                output = opt(f"-passes={name}", "-debug-pass-manager", cwd=work)
                self.assertIn("Running pass: PollyRsPass", output)
                self.assertNotIn("polly::", output)

    def test_clang_runs_the_plugin_from_level_two(self):
        for level, count in {"0": 0, "1": 0, "2": 1, "3": 1}.items():
            with self.subTest(level):
                flags = [f"-O{level}", f"-fpass-plugin={PLUGIN}", "-Xclang", "-fdebug-pass-manager"]
                output = run(LLVM_BIN / "clang", *flags, "-S", KERNEL, "-o", "-")
                self.assertEqual(output.count("Running pass: PollyRsPass on multiply "), count)


class Flags(unittest.TestCase):
    def test_each_polly_flag_is_read_as_the_host_stores_it(self):
        table = (CHECKOUT / "src/settings.rs").read_text()
        flags = re.findall(r'\(\s*"(polly-[\w-]+)",\s*(\w+),\s*"([\w-]+)",?\s*\)', table)
        self.assertGreater(len(flags), 20)
        for flag, kind, option in flags:
            for value in SAMPLE_VALUES[kind]:
                with self.subTest(f"-{flag}={value}"):
                    expected = options_from(environment=f"{option}={value}")
                    self.assertEqual(options_from(f"-{flag}={value}"), expected)

    def test_a_flag_beats_the_environment(self):
        self.assertIn("force: true", options_from(environment="force"))
        self.assertIn("force: false", options_from("-polly-rs=no-force", environment="force"))

    def test_clang_passes_our_flag_on(self):
        flags = [f"-fplugin={PLUGIN}", f"-fpass-plugin={PLUGIN}", "-mllvm", "-polly-rs=force"]
        output = run(
            LLVM_BIN / "clang", "-O2", *flags, "-S", KERNEL, "-o", "-", POLLY_RS_LOG="debug"
        )
        self.assertIn("force: true", output)


class Library(unittest.TestCase):
    def test_only_the_entry_points_are_exported(self):
        symbols = run("nm", "--dynamic", "--defined-only", "--just-symbols", PLUGIN).split()
        foreign = [symbol for symbol in symbols if not symbol.startswith("polly_rs_")]
        self.assertEqual(foreign, ["llvmGetPassPluginInfo"])

    def test_isl_is_our_own_and_llvm_is_the_hosts(self):
        self.assertNotIn(" isl_", run("nm", "--dynamic", "--undefined-only", PLUGIN))
        self.assertNotIn("libLLVM", run("readelf", "--dynamic", PLUGIN))

    def test_another_llvm_gets_a_message(self):
        ours = major_version(LLVM_BIN)
        installed = [tool.parent for tool in Path("/usr/lib").glob("llvm-*/bin/opt")]
        others = [directory for directory in installed if major_version(directory) != ours]
        self.assertTrue(others, "this test needs a second LLVM, which scripts/setup installs")
        for directory in others:
            with self.subTest(directory):
                output = opt("-passes=default<O2>", directory=directory, status=1)
                self.assertIn(f"built for LLVM {ours} but is loaded into", output)
