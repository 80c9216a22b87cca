"""The lit suite. README.md in this directory explains the substitutions."""

import ctypes.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

suite = Path(__file__).resolve().parent
target = Path(os.environ.get("CARGO_TARGET_DIR", suite.parent / "target")).resolve()
llvm_bin = Path(lit_config.params.get("llvm_bin", "/usr/lib/llvm-22/bin")).absolute()
plugin = Path(lit_config.params.get("plugin", target / "release/libpolly_rs.so")).absolute()
for needed in plugin, llvm_bin / "opt", llvm_bin / "clang", llvm_bin / "FileCheck":
    if not needed.exists():
        lit_config.fatal(f"{needed} is missing; scripts/test lit installs and builds what it needs")


def opt_says(flag: str) -> str:
    return subprocess.run([llvm_bin / "opt", flag], capture_output=True, text=True).stdout


def rustc_says(flag: str) -> str:
    if shutil.which("rustc") is None:
        return ""
    return subprocess.run(["rustc", flag], capture_output=True, text=True).stdout


def command(*words: object) -> str:
    return shlex.join(str(word) for word in words)


version = int(opt_says("--version").split("LLVM version ")[1].split(".")[0])

config.name = "polly-rs"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".c", ".cpp", ".f90", ".rs", ".test"]
config.excludes = ["support", "Inputs"]
config.test_source_root = str(suite)
config.test_exec_root = str(target / f"lit{version}")
config.environment["PATH"] = f"{llvm_bin}{os.pathsep}{os.environ['PATH']}"
for name in os.environ.keys() & {"HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"}:
    config.environment[name] = os.environ[name]
config.environment["CPATH"] = str(suite / "support")

libomp = llvm_bin.parent / "lib/libomp.so"
features = {
    f"llvm{version}": True,
    "polly": version == 22 and "--polly-print-scops" in opt_says("--help-hidden"),
    "flang": (llvm_bin / "flang").exists(),
    "libgomp": ctypes.util.find_library("gomp") is not None,
    "libmvec": ctypes.util.find_library("mvec") is not None,
    "libomp": libomp.exists(),
    "rustc": f"LLVM version: {version}." in rustc_says("-vV"),
    "qemu": shutil.which("qemu-x86_64") is not None,
    "graphviz": shutil.which("dot") is not None,
    "avx2": "avx2" in Path("/proc/cpuinfo").read_text().split(),
    "x86": "x86_64" in opt_says("--version").split("Default target: ")[1],
}
config.available_features.update(name for name, present in features.items() if present)

python = [sys.executable, "-B"]
opt = ["opt", f"-load-pass-plugin={plugin}"]
compare = [*python, suite / "support/compare.py", f"--plugin={plugin}"]
# A name comes before those that it starts with.
config.substitutions += [
    ("%plugin", command(plugin)),
    ("%opt", command(*opt)),
    ("%clang", command("clang", f"-fplugin={plugin}", f"-fpass-plugin={plugin}")),
    ("%libomp", command(libomp, f"-Wl,-rpath,{libomp.parent}")),
    ("%to-ssa", command(suite / "support/to-ssa")),
    ("%detect", command(*opt, "-disable-output", "-passes=print<polly-detect>")),
    ("%model", command(*opt, "-disable-output", "-passes=print<polly-function-scops>")),
    ("%regenerate", command(*opt, "-S", "-passes=polly-codegen<force;no-opt>")),
    ("%remarks", "-pass-remarks=polly-rs -pass-remarks-missed=polly-rs"),
    ("%compare-bare", command(*compare, "--bare")),
    ("%compare", command(*compare)),
    ("%new-symbols", command(*python, suite / "support/new_symbols.py", f"--plugin={plugin}")),
    ("%edit-jscop", command(*python, suite / "support/edit_jscop.py")),
]
