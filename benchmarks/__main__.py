"""Runs the sections, and prints and saves the tables of each as it ends."""

import json
import os
import sys
from compileall import compile_dir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import click

from benchmarks import machine
from benchmarks.bench import Bench
from benchmarks.processes import CommandFailed, Run
from benchmarks.runner import Command, Runner
from benchmarks.sections import SECTIONS


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--full", is_flag=True, help="Parse EWT and four more treebanks, and repeat more.")
@click.option("--only", multiple=True, type=click.Choice(SECTIONS), help="A section; repeat it.")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="build/benchmarks",
    show_default=True,
    help="The folder for each section's Markdown and JSON, and for the picture.",
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="A folder that keeps UDPipe's and spaCy's trained models for later runs.",
)
def main(data: Path, full: bool, only: tuple[str, ...], output: Path, cache: Path | None) -> None:
    """Measure slpy beside its peers. Run it from the checkout, on an idle Linux machine.

    DATA is the folder of corpora that benchmarks/README.md describes. A missed target is marked
    in its table; only a command that fails gives exit status 1.
    """
    output.mkdir(parents=True, exist_ok=True)
    _cache_bytecode()
    print(machine.description(), end="\n\n", flush=True)
    failed = []
    with TemporaryDirectory(prefix="slpy-bench-") as scratch:
        bench = Bench(data.resolve(), Path(scratch), output, full, Runner(_show_progress), cache)
        for name in (name for name in SECTIONS if name in only or not only):
            try:
                _run_section(name, bench)
            except (CommandFailed, FileNotFoundError) as error:
                print(f"{name}: {error}", file=sys.stderr)
                failed.append(name)
    if failed:
        sys.exit(f"these sections failed: {', '.join(failed)}")


def _cache_bytecode() -> None:
    """An installed package has its bytecode. Without it, each start would time the compiler."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for package in "slpy", "benchmarks":
        compile_dir(Path(__file__).parents[1] / package, quiet=1)


def _run_section(name: str, bench: Bench) -> None:
    started = perf_counter()
    bench.runner.used.clear()
    tables, markdown = [], ""
    for table in import_module(f"benchmarks.sections.{name}").tables(bench):
        print(table.markdown(), flush=True)
        tables.append(table.data())
        markdown += table.markdown() + "\n"
        results = {
            "machine": machine.description(),
            "full": bench.full,
            "seconds": perf_counter() - started,
            "tables": tables,
            "commands": [
                {"command": command, "runs": [run._asdict() for run in runs]}
                for command, runs in bench.runner.used.items()
            ],
        }
        (bench.output / f"{name}.json").write_text(json.dumps(results, indent=1))
        (bench.output / f"{name}.md").write_text(markdown, encoding="utf-8")
    print(f"{name} took {perf_counter() - started:.0f} s", file=sys.stderr)


def _show_progress(command: Command, run: Run) -> None:
    short = " ".join(Path(argument).name for argument in command[1:])
    print(f"{run.seconds:7.2f} s {run.peak_mb:5.0f} MB  {short[:140]}", file=sys.stderr)


if __name__ == "__main__":
    main()
