"""More data, and more processes."""

from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from benchmarks import inputs
from benchmarks import targets as t
from benchmarks.bench import DEP, POS, Bench, Tool
from benchmarks.models import parsing_treebank, tagger
from benchmarks.pairs import run_pairs, speed_ups
from benchmarks.processes import summed_pss
from benchmarks.tables import Table
from benchmarks.targets import MB, SECONDS, Beside, Row


def tables(bench: Bench) -> Iterator[Table]:
    short, long = bench.scratch / "short.txt", bench.scratch / "long.txt"
    words = inputs.ever_new_text(bench.ewt.train, 10, short)
    inputs.ever_new_text(bench.ewt.train, 100, long)
    yield Table("Ten times the data", [*_training(bench), *_streaming(bench, short, long, words)])
    yield Table("Several processes", [*_shared_memory(bench, short), *_two_jobs(bench, long)])
    yield Table("Whole trainings with `-j 2`", [*_whole_trainings(bench)])


def _trainings(bench: Bench) -> Iterator[tuple[str, Tool, list[str], str, Path]]:
    """The passes are fixed: `--tol 0` never stops early."""
    for tool, flags, (corpus, files) in (
        (POS, "--target xpos --epochs 3", ("EWT", bench.ewt)),
        (DEP, "--epochs 2", parsing_treebank(bench)),
    ):
        name = f"`{tool.task} train {flags}`"
        yield name, tool, [*flags.split(), "--tol", "0"], corpus, files.train


def _training(bench: Bench) -> Iterator[Row]:
    for name, tool, flags, corpus, train in _trainings(bench):
        row, path = Beside(corpus).row, bench.scratch / f"tenfold-{corpus}.conllu"
        inputs.repeated([train], 10, path)
        models = (bench.model(tool, file, *flags) for file in (path, train))
        ten, one = bench.time_training(*models)
        what = f"{name} on ten copies of {corpus}: time"
        yield row(what, SECONDS, ten.seconds, one.seconds, t.at_most_times(12))
        yield row("peak memory", MB, ten.peak_mb, one.peak_mb, t.at_most_times(12))


def _streaming(bench: Bench, short: Path, long: Path, words: int) -> Iterator[Row]:
    ten, one = bench.runner.time(*(bench.prediction(tagger(bench), f) for f in (long, short)))
    what = f"`pos predict` on {10 * words / 1e6:.0f}M tokens, a tenth of them new: peak memory"
    row = Beside(f"{words / 1e6:.0f}M tokens").row
    yield row(what, MB, ten.peak_mb, one.peak_mb, t.at_most_times(1.1))


def _shared_memory(bench: Bench, text: Path) -> Iterator[Row]:
    row = Beside("`-j 1`").row
    for name, tool, flags, _, train in _trainings(bench):
        models = (bench.model(tool, train, *flags, "-j", jobs) for jobs in (4, 1))
        four, one = (summed_pss(model.training) for model in models)
        yield row(f"{name} with `-j 4`: summed PSS", MB, four, one, t.at_most_times(1.5))
    four, one = (summed_pss(bench.prediction(tagger(bench), text, "-j", jobs)) for jobs in "41")
    yield row("`pos predict -j 4`: summed PSS", MB, four, one, t.at_most_times(1.5))


def _two_jobs(bench: Bench, text: Path) -> Iterator[Row]:
    train, dev, _ = map(str, bench.ewt)
    tuned = str(bench.scratch / "tuned.model")
    tune = (*POS.command, "tune", train, "--target", "xpos", "--dev", dev, "-m", tuned)
    for name, command, runs in (
        ("`pos predict -j 2` on the longer text", bench.prediction(tagger(bench), text), 1),
        ("`pos tune -j 2` on EWT XPOS, with `--dev`", tune, bench.careful_runs),
    ):
        two, one = bench.runner.time((*command, "-j", "2"), command, runs=runs)
        yield Beside("`-j 1`").row(name, SECONDS, two.seconds, one.seconds, t.times_as_fast(1.7))


def _whole_trainings(bench: Bench) -> Iterator[Row]:
    corpus, files = parsing_treebank(bench)
    for tool, name, train, target in (
        (POS, "EWT", bench.ewt.train, 1.55),
        (DEP, corpus, files.train, 1.85),
    ):
        one, two = (bench.model(tool, train, "-j", jobs).training for jobs in (1, 2))
        pairs = run_pairs(one, two, 2 * bench.careful_runs)
        yield from speed_ups(f"`{tool.task} train` on {name}", pairs, attrgetter("seconds"), target)
