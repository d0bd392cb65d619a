"""Part-of-speech tagging on EWT, beside CRFsuite."""

import json
from collections.abc import Iterator

from benchmarks import inputs
from benchmarks import targets as t
from benchmarks.bench import POS, Bench, Model
from benchmarks.models import (
    crfsuite_tagger,
    solver_flags,
    tagger,
    tagger_with_dev,
    tagging_accuracy,
)
from benchmarks.runner import python
from benchmarks.tables import Table
from benchmarks.targets import MB, PERCENT, SECONDS, Beside, Row

row = Beside("CRFsuite").row
_MICROSECONDS = t.Unit("{:.3g} µs", "multiple")


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("Training a tagger on EWT XPOS", [*_default(bench), *_fast(bench)])
    yield Table("Tagging accuracy on EWT test, default options", [*_accuracy(bench)])
    yield Table("Running a tagger", [*_throughput(bench), *_start_up(bench)])
    yield Table("Tagging one sentence a call in Python", [*_one_sentence(bench)])


def _default(bench: Bench) -> Iterator[Row]:
    model, peer = tagger(bench), crfsuite_tagger(bench)
    ours, theirs = bench.time_training(model, peer, runs=bench.careful_runs)
    yield row("default options: time", SECONDS, ours.seconds, theirs.seconds, t.times_as_fast(8))
    yield row("solver alone", SECONDS, ours.solver_seconds, theirs.solver_seconds)
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb, t.at_most(400))
    yield row("model file", MB, model.megabytes, peer.megabytes, t.at_most(7))
    scores = tagging_accuracy(bench, model), tagging_accuracy(bench, peer)
    yield row("accuracy", PERCENT, *scores, t.at_least(94.8))


def _fast(bench: Bench) -> Iterator[Row]:
    flags = "--solver perceptron --epochs 4"
    yield from _race(bench, f"`{flags}`", tagger(bench, *flags.split()), t.times_as_fast(10))
    flags, model = _first_past_crfsuite(bench)
    yield from _race(bench, f"to pass CRFsuite, `{flags}`", model, t.times_as_fast(20))


def _race(bench: Bench, name: str, model: Model, target: t.Target) -> Iterator[Row]:
    """A time counts only if the model is the more accurate one."""
    peer = crfsuite_tagger(bench)
    ours, theirs = bench.time_training(model, peer)
    scores = tagging_accuracy(bench, model), tagging_accuracy(bench, peer)
    accuracy = row("accuracy", PERCENT, *scores, t.AHEAD)
    yield row(f"{name}: time", SECONDS, ours.seconds, theirs.seconds, target, bool(accuracy.is_met))
    yield row("solver alone", SECONDS, ours.solver_seconds, theirs.solver_seconds)
    yield accuracy


def _first_past_crfsuite(bench: Bench) -> tuple[str, Model]:
    """The solver and the passes that beat CRFsuite soonest on the dev file, in one process."""
    goal = tagging_accuracy(bench, crfsuite_tagger(bench), part="dev") / 100
    passes = [
        entry
        for solver in ("perceptron", "dcd")
        for entry in bench.trained(tagger_with_dev(bench, solver)).logs[0]
    ]
    best = max(passes, key=lambda entry: entry["dev"])
    past = (entry for entry in passes if entry["dev"] > goal)
    first = min(past, key=lambda entry: entry["seconds"], default=best)
    flags = [*solver_flags(first["solver"]), "--epochs", str(first["epoch"])]
    return " ".join(flags), tagger(bench, *flags)


def _accuracy(bench: Bench) -> Iterator[Row]:
    both = bench.model(POS, bench.ewt.train)
    for column, target in ("upos", t.at_least(95.3)), ("xpos", t.at_least(94.8)):
        peer = crfsuite_tagger(bench, target=column)
        ours, theirs = (tagging_accuracy(bench, model, column) for model in (both, peer))
        yield row(column.upper(), PERCENT, ours, theirs, target)


def _throughput(bench: Bench) -> Iterator[Row]:
    path = bench.scratch / "tagging.conllu"
    words = inputs.repeated(bench.ewt, 8, path)
    commands = (bench.prediction(model, path) for model in (tagger(bench), crfsuite_tagger(bench)))
    ours, theirs = bench.runner.time(*commands)
    what = f"{words / 1e6:.1f}M tokens of CoNLL-U"
    speeds = words / ours.seconds, words / theirs.seconds
    yield row(what, t.PER_SECOND, *speeds, t.times_as_fast(20))
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb, t.at_most(100))


def _one_sentence(bench: Bench) -> Iterator[Row]:
    command = python("-m", "benchmarks.one_sentence", bench.ewt.train, bench.ewt.test)
    (run,) = bench.runner.once(command)
    times = json.loads(run.stdout)
    yield Beside("its share of a batch").row(
        "words", _MICROSECONDS, times["words"], times["batch"], t.at_most_times(3)
    )
    yield row("feature dicts", _MICROSECONDS, times["dicts"], times["crfsuite"], t.at_most_times(1))


def _start_up(bench: Bench) -> Iterator[Row]:
    path = bench.scratch / "sentence.txt"
    path.write_text("The old dog barks at every passing car .\n")
    imports = "import numpy, click"
    command = bench.prediction(tagger(bench), path, "--format", "text")
    ours, floor = bench.runner.time(command, python("-c", imports), runs=15)
    yield Beside(f"`{imports}`").row(
        "load and tag one sentence", SECONDS, ours.seconds, floor.seconds, t.at_most_times(2)
    )
    (run,) = bench.runner.once(python("-X", "importtime", "-m", "slpy", "--help"))
    modules = [line.split("|")[-1].strip() for line in run.stderr.splitlines()]
    count = sum(module.split(".")[0] == "numpy" for module in modules)
    yield t.alone("NumPy modules that `slpy --help` imports", t.COUNT, count, t.at_most(0))
