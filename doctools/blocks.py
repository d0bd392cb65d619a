"""Runs the `sh`, `console` and `python` blocks of a page in order, as a reader would."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
# A command after its prompt, with any lines that continue it, and then its output.
_EXCHANGE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# Lines that fetch, install or build. The blocks run in what these have made.
_SET_UP = re.compile(
    r"^(git|pip|python3? -m (pip|venv)|cd slpy|make \w+)\b.*",
    re.MULTILINE,
)
_TIME = re.compile(r"\d+\.\d+ s\b")


def run_blocks(page: Path, directory: Path) -> str:
    """Return the page with today's output in its `console` blocks. Raise if any block fails."""
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}

    def run(block: re.Match[str]) -> str:
        indent, language, code = block[1], block[2], re.sub(rf"(?m)^{block[1]}", "", block[3])
        if language == "console" and not indent:
            return f"```console\n{_EXCHANGE.sub(_repeat, code)}```"
        if language == "sh":
            _shell(_SET_UP.sub("", code.replace("\\\n", "")))
        elif language == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(3))
            exec(compile(lines_before + code, page, "exec"), names)
        return block[0]

    with (
        chdir(directory),
        patch.dict(os.environ, _checkout(directory)),
        patch.object(sys, "path", [str(directory), *sys.path]),
    ):
        return BLOCK.sub(run, text)


def _checkout(directory: Path) -> dict[str, str]:
    """Lay out what a reader has after `make demo`, and return the environment of its .venv."""
    for name in "data_samples", "examples":
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("results"))
    programs = directory / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "activate").touch()
    for name, arguments in ("python", ""), ("slpy", "-m slpy"):
        script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n'
        (programs / name).write_text(script)
        (programs / name).chmod(0o755)
    return {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}


def _repeat(exchange: re.Match[str]) -> str:
    """Output that differs only in how long it took stays as it is."""
    command, shown = exchange.groups()
    printed = _shell(command).rstrip("\n")
    printed += "\n" * bool(printed)
    is_same = _TIME.sub("", printed) == _TIME.sub("", shown)
    return f"$ {command}\n{shown if is_same else printed}"


def _shell(script: str) -> str:
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=200,
    )
    if result.returncode:
        raise RuntimeError(f"{script}\nexited with {result.returncode}:\n{result.stdout}")
    return result.stdout
