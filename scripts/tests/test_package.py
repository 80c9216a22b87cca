"""The examples, built outside the checkout against the installed package."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from support import CHECKOUT, LLVM_BIN, run

SIZE = "501"
# A program that ends normally under this option has run the new code.
PROOF = {"POLLY_RS_OPTIONS": "trap-fallback"}


def temporary_directory():
    directory = tempfile.TemporaryDirectory(prefix="polly-rs-")
    unittest.addModuleCleanup(directory.cleanup)
    return Path(directory.name)


def setUpModule():
    prefix = temporary_directory() / "prefix"
    run(CHECKOUT / "scripts/install", "--prefix", prefix)
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"


def copy_of(example):
    products = shutil.ignore_patterns("product", "*.o", "build", "target")
    copy = temporary_directory() / example
    return shutil.copytree(CHECKOUT / "examples" / example, copy, ignore=products)


def checksum(program):
    return re.fullmatch(r"[\d.]+ s, checksum (\w{8})\n", run(program, SIZE))[1]


class Example(unittest.TestCase):
    def assert_optimized(self, log, source):
        self.assertRegex(log, rf"{re.escape(source)}:\d+:\d+.*(?<!not) optimized: ")
        self.assertNotIn("not optimized (bug)", log)
        self.assertNotRegex(log, r"polly-\S+: warning")


class Make(Example):
    @classmethod
    def setUpClass(cls):
        cls.expected = cls.build(LLVM_BIN / "clang", "")[1]

    @staticmethod
    def build(compiler, flags):
        project = copy_of("make")
        flags = f"-O3 -march=native -Wall -Werror {flags}"
        log = run("make", cwd=project, CC=str(compiler), CFLAGS=flags, **PROOF)
        return log, checksum(project / "product"), project

    def check(self, compiler, flags=""):
        log, result, _ = self.build(compiler, f"-Rpolly-rs {flags}")
        self.assert_optimized(log, "multiply.c")
        self.assertEqual(result, self.expected)

    def test_without_lto(self):
        self.check("polly-clang")

    def test_thin_lto(self):
        self.check("polly-clang", "-flto=thin")

    def test_full_lto(self):
        self.check("polly-clang", "-flto")

    def test_beside_polly(self):
        self.check("polly-clang", "-mllvm -polly -Qunused-arguments")

    def test_a_linker_that_cannot_load_the_plugin_is_named(self):
        log, result, _ = self.build("polly-clang", "-flto=thin -fuse-ld=bfd -Qunused-arguments")
        self.assertIn("only if the linker is lld, not bfd", log)
        self.assertEqual(result, self.expected)

    def test_records_open_in_opt_viewer(self):
        project = self.build("polly-clang", "-fsave-optimization-record")[2]
        viewer = LLVM_BIN.parent / "share/opt-viewer/opt-viewer.py"
        # Its modules are packages of the system's Python.
        run("/usr/bin/python3", "-B", viewer, "-j1", "multiply.opt.yaml", cwd=project)
        page = (project / "html/multiply.c.html").read_text()
        self.assertRegex(page, r"(?s)>polly-rs<.*?(?<!not) optimized: ")

    def test_debian_package(self):
        root = temporary_directory()
        package = run(CHECKOUT / "scripts/deb", "--output", root).splitlines()[-1]
        self.assertRegex(run("dpkg-deb", "--field", package, "Depends"), r"clang-\d+.*libc6")
        run("dpkg-deb", "--extract", package, root)
        wrappers = sorted(path.name for path in (root / "usr/bin").iterdir() if path.exists())
        self.assertEqual(wrappers, ["polly-clang", "polly-clang++", "polly-flang", "polly-rustc"])
        self.check(root / "usr/bin/polly-clang")


class CMake(Example):
    @classmethod
    def setUpClass(cls):
        cls.expected = cls.build(LLVM_BIN / "clang++", LLVM_BIN / "flang", "")[1]

    @staticmethod
    def build(cxx, fortran, flags):
        project = copy_of("cmake")
        tools = {"CXX": str(cxx), "FC": str(fortran), "CXXFLAGS": flags, "FFLAGS": flags}
        run("cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", cwd=project, **tools)
        log = run("cmake", "--build", "build", cwd=project, **PROOF)
        return log, [checksum(project / f"build/product_{name}") for name in ("cpp", "fortran")]

    def check(self, flags):
        log, results = self.build("polly-clang++", "polly-flang", f"-Rpolly-rs {flags}")
        self.assert_optimized(log, "multiply.cpp")
        self.assert_optimized(log, "multiply.f90")
        self.assertEqual(results, self.expected)

    def test_without_lto(self):
        self.check("")

    def test_thin_lto(self):
        self.check("-flto=thin")

    def test_full_lto(self):
        self.check("-flto")


class Cargo(Example):
    @classmethod
    def setUpClass(cls):
        cls.expected = cls.build(copy_of("cargo"))[1]

    @staticmethod
    def build(project, **environment):
        # LTO brings in nests of the standard library, which are too small here to run new code.
        proof = {"POLLY_RS_OPTIONS": "trap-fallback;only-func=product"}
        environment = {"RUSTFLAGS": "-Ctarget-cpu=native -Cremark=polly-rs"} | proof | environment
        words = ["cargo", "build", "--release", "--target-dir", "target"]
        log = run(*words, cwd=project, **environment)
        return log, checksum(project / "target/release/product")

    def check(self, project, **environment):
        log, result = self.build(project, RUSTC_WRAPPER="polly-rustc", **environment)
        self.assert_optimized(log, "src/lib.rs")
        self.assertEqual(result, self.expected)

    def test_after_a_build_without_the_wrapper(self):
        project = copy_of("cargo")
        self.build(project)
        self.check(project)

    def test_without_remarks(self):
        """New code is a function of its own, named after the one that it comes from."""
        environment = {"RUSTC_WRAPPER": "polly-rustc", "RUSTFLAGS": "-Ctarget-cpu=native"}
        project = copy_of("cargo")
        self.assertEqual(self.build(project, **environment)[1], self.expected)
        symbols = run(LLVM_BIN / "llvm-nm", project / "target/release/product")
        self.assertRegex(symbols, r"product\w*\.polly")

    def test_thin_lto(self):
        self.check(copy_of("cargo"), CARGO_PROFILE_RELEASE_LTO="thin")

    def test_full_lto(self):
        self.check(copy_of("cargo"), CARGO_PROFILE_RELEASE_LTO="fat")

    def test_the_language_stays_stable(self):
        source = temporary_directory() / "unstable.rs"
        source.write_text("#![feature(never_type)]\nfn main() {}\n")
        log = run("polly-rustc", "-O", source, cwd=source.parent, status=1)
        self.assertIn("`never_type` is not in the list of allowed features", log)
