"""Builds every module in cython_ext/; the rest of the packaging is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("cython_ext/slpy/_ext")
# Cython's support code, which is larger than most modules, is compiled once into this one.
SUPPORT = "slpy._ext._support"
JOBS = min(os.cpu_count() or 1, 8)

# `make sanitize` sets this, to check every memory access.
CHECKED = bool(os.environ.get("SLPY_SANITIZE"))
SANITIZER = ["-fsanitize=address", "-fno-omit-frame-pointer"] if CHECKED else []

# Without fused multiply-adds, every CPU computes the same weights.
FLAGS = ["-ffp-contract=off", *(["-O1", "-g"] if CHECKED else ["-O3", "-g0"]), *SANITIZER]


def extension(name, source):
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(SOURCES / "base")],
        depends=sorted(str(header) for header in SOURCES.rglob("*.h")),
        extra_compile_args=FLAGS,
        extra_link_args=SANITIZER,
    )


def extensions():
    # The Makefile compiles in a step of its own, which unlike pip's redoes only what has changed.
    if os.environ.get("SLPY_SKIP_EXTENSIONS"):
        return []
    modules = [
        extension(f"slpy._ext.{path.parent.name}.{path.stem}", path)
        for path in sorted(SOURCES.glob("*/*.pyx"))
    ]
    return cythonize(
        [extension(SUPPORT, SOURCES / "_support.c"), *modules],
        shared_utility_qualified_name=SUPPORT,
        include_path=["cython_ext"],
        build_dir="build/checked" if CHECKED else "build/cython",
        nthreads=JOBS,
        quiet=True,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "binding": False,
            "show_performance_hints": not CHECKED,
        },
    )


if __name__ == "__main__":  # cythonize's workers may import this file
    setup(ext_modules=extensions(), options={"build_ext": {"parallel": JOBS}})
