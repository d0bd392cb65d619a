"""The line that says where and with what a run was made."""

import platform
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

import slpy

_PACKAGES = (
    "numpy",
    "python-crfsuite",
    "ufal.udpipe",
    "vowpalwabbit",
    "liblinear-official",
    "scikit-learn",
)


def description() -> str:
    memory = psutil.virtual_memory().total / 1e9
    hardware = f"{_processor()}, {psutil.cpu_count()} CPUs, {memory:.0f} GB, {platform.system()}"
    versions = [f"Python {platform.python_version()}", f"slpy {slpy.__version__}"]
    return f"{hardware}; {', '.join([*versions, *map(_named_version, _PACKAGES)])}"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    found = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return found[1] if found else platform.machine()


def _named_version(package: str) -> str:
    try:
        return f"{package} {version(package)}"
    except PackageNotFoundError:
        return f"no {package}"
