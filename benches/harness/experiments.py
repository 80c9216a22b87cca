"""What each experiment sets side by side."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .build import DRIVER, Recipe
from .catalog import Kernel
from .machine import openblas_environment
from .results import C_VERSION, ONEDNN, OPENBLAS, PLAIN, POLLY_RS, PORTABLE, TWO_THREADS

BLAS_SIZE = 1000
# Work grows with up to the fourth power of the size.
MAX_TIMES_DEFAULT_SIZE = 2


@dataclass(frozen=True)
class Contender:
    recipe: Recipe
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """One row of the result, with a contender for each column."""

    name: str
    group: str
    size: int
    contenders: dict[str, Contender]


def plugin_options(*more: str) -> str:
    return ";".join(filter(None, [os.environ.get("POLLY_RS_OPTIONS"), *more]))


def _recipe(kernel: Kernel, compiler: str, *flags: str) -> Recipe:
    options = plugin_options()
    libraries = ("-lgomp",) if "parallel" in options else ()
    return Recipe(kernel.source, kernel.source, compiler, flags, libraries, options)


def _contenders(kernel: Kernel, compilers: list[str], *flags: str) -> dict[str, Contender]:
    return {compiler: Contender(_recipe(kernel, compiler, *flags)) for compiler in compilers}


def default_sizes(kernels: list[Kernel], compilers: list[str]) -> Iterator[Case]:
    for kernel in kernels:
        yield Case(kernel.name, kernel.group, kernel.default_size, _contenders(kernel, compilers))


def size_sweep(kernels: list[Kernel], compilers: list[str], sizes: list[int]) -> Iterator[Case]:
    for kernel in kernels:
        for size in sizes:
            if size <= MAX_TIMES_DEFAULT_SIZE * kernel.default_size:
                yield Case(kernel.name, kernel.group, size, _contenders(kernel, compilers))


def against_blas(kernels: list[Kernel], compilers: list[str]) -> Iterator[Case]:
    source = DRIVER / "openblas.c"
    for element in ("float", "double"):
        define = f"-DREAL={element}"
        recipe = Recipe(source, source, PLAIN, (define,), ("-lopenblas",))
        openblas = {OPENBLAS: Contender(recipe, openblas_environment())}
        for kernel in kernels:
            if kernel.is_matrix_product:
                contenders = _contenders(kernel, compilers, define) | openblas
                yield Case(f"{kernel.name} ({element})", kernel.group, BLAS_SIZE, contenders)


def against_onednn(kernels: list[Kernel], compilers: list[str]) -> Iterator[Case]:
    for kernel in kernels:
        source = DRIVER / "onednn" / kernel.source.name
        if source.exists():
            recipe = Recipe(kernel.source, source, PLAIN, libraries=("-ldnnl",))
            onednn = {ONEDNN: Contender(recipe, {"OMP_NUM_THREADS": "1"})}
            contenders = _contenders(kernel, compilers) | onednn
            yield Case(kernel.name, kernel.group, kernel.default_size, contenders)


def two_threads(kernels: list[Kernel]) -> Iterator[Case]:
    for kernel in kernels:
        parallel = replace(
            _recipe(kernel, POLLY_RS),
            libraries=("-lgomp",),
            plugin_options=plugin_options("parallel"),
        )
        contenders = _contenders(kernel, [PLAIN]) | {
            POLLY_RS: Contender(parallel, {"OMP_NUM_THREADS": "1"}),
            TWO_THREADS: Contender(parallel, {"OMP_NUM_THREADS": "2"}),
        }
        yield Case(kernel.name, kernel.group, kernel.default_size, contenders)


def other_languages(kernels: list[Kernel]) -> Iterator[Case]:
    # Rust never fuses a multiplication with an addition, so the others must not.
    unfused = "-ffp-contract=off"
    for kernel in kernels:
        for source in kernel.translations():
            contenders = {
                compiler: Contender(replace(_recipe(kernel, compiler, unfused), source=source))
                for compiler in (PLAIN, POLLY_RS)
            }
            contenders[C_VERSION] = Contender(_recipe(kernel, POLLY_RS, unfused))
            name = f"{source.parent.name}/{source.stem}"
            yield Case(name, kernel.group, kernel.default_size, contenders)


def many_processors(kernels: list[Kernel]) -> Iterator[Case]:
    """A portable build with `cpus` against a native one, which must not fuse either."""
    for kernel in kernels:
        for source in (kernel.source, *kernel.translations()):
            native = replace(_recipe(kernel, POLLY_RS, "-ffp-contract=off"), source=source)
            plain = replace(_recipe(kernel, PLAIN), source=source, is_portable=True)
            options = plugin_options("cpus=x86-64-v3,x86-64-v4")
            portable = replace(plain, compiler=POLLY_RS, plugin_options=options)
            recipes = {PLAIN: plain, POLLY_RS: native, PORTABLE: portable}
            contenders = {column: Contender(recipe) for column, recipe in recipes.items()}
            yield Case(source.name, kernel.group, kernel.default_size, contenders)
