"""Questions, news stories and reviews, beside Vowpal Wabbit, LIBLINEAR and LinearSVC."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import targets as t
from benchmarks.bench import MULTICLASS, Bench, peer
from benchmarks.tables import Table
from benchmarks.targets import COST, MB, PERCENT, SECONDS, Beside, Figure, Row

_VOWPAL_WABBIT = peer("Vowpal Wabbit", "multiclass", "vowpal_wabbit")
_LIBLINEAR = peer("LIBLINEAR", "multiclass", "liblinear")
_LINEAR_SVC = peer("LinearSVC", "multiclass", "linear_svc")


def tables(bench: Bench) -> Iterator[Table]:
    folder = bench.data / "trec"
    train, test = folder / "trec.train", folder / "trec.test"
    costs = "--costs", str(folder / "trec.cost")
    tuned = bench.scratch / "tuned.model"
    C = bench.ask("multiclass", "tune", train, *costs, "-m", tuned, "-j", 2)["C"]
    title = f"TREC vectors with costs, C = {C:g} by cross-validation on the training file"
    yield Table(title, [*_vectors(bench, train, test, costs, C)])
    yield Table("TREC from text, default options", [*_text(bench, folder)])
    title = "Reuters from text, default options; the last 30% of the stories are held out"
    yield Table(title, [*_reuters(bench)])
    yield Table("Movie reviews from text, default options", [*_reviews(bench)])


def _vectors(
    bench: Bench, train: Path, test: Path, costs: tuple[str, str], C: float
) -> Iterator[Row]:
    def converted(file: Path) -> Path:
        path = bench.scratch / f"{file.name}.vw"
        bench.runner.once((*_VOWPAL_WABBIT.command, "convert", str(file), *costs, "-o", str(path)))
        return path

    model = bench.model(MULTICLASS, train, *costs, "-C", C)
    scores = bench.scores(model, test, *costs)
    for other, its_test, cost_target, time_target in (
        (bench.model(_VOWPAL_WABBIT, converted(train)), converted(test), t.at_most(0.41), t.FASTER),
        (bench.model(_LIBLINEAR, train), test, None, None),
    ):
        row = Beside(other.tool.name).row
        ours, theirs = bench.time_training(model, other, runs=5)
        its = bench.evaluate("multiclass", test, bench.predicted(other, its_test), *costs)
        name = "mean cost ± standard error"
        yield Row(COST, _cost(name, scores), _cost(other.tool.name, its), cost_target)
        yield row("accuracy", PERCENT, 100 * scores["accuracy"], 100 * its["accuracy"])
        yield row("training time", SECONDS, ours.seconds, theirs.seconds, time_target)
        yield row("solver alone", SECONDS, ours.solver_seconds, theirs.solver_seconds)
        yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb)


def _cost(name: str, scores: dict[str, Any]) -> Figure:
    return Figure(name, scores["mean_cost"], scores["mean_cost_error"])


def _text(bench: Bench, folder: Path) -> Iterator[Row]:
    model = bench.model(MULTICLASS, folder / "train.tsv")
    (runs,) = bench.time_training(model)
    accuracy = 100 * bench.scores(model, folder / "test.tsv")["accuracy"]
    yield t.alone("accuracy", PERCENT, accuracy, t.at_least(83))
    yield t.alone("training time", SECONDS, runs.seconds)


def _reuters(bench: Bench) -> Iterator[Row]:
    stories = (bench.data / "reuters" / "train.tsv").read_bytes().splitlines(keepends=True)
    train, test = bench.scratch / "reuters.train.tsv", bench.scratch / "reuters.test.tsv"
    cut = len(stories) * 7 // 10
    train.write_bytes(b"".join(stories[:cut]))
    test.write_bytes(b"".join(stories[cut:]))
    models = bench.model(MULTICLASS, train), bench.model(_LINEAR_SVC, train)
    ours, theirs = bench.time_training(*models)
    accuracy, its_accuracy = (100 * bench.scores(model, test)["accuracy"] for model in models)
    row = Beside(_LINEAR_SVC.name).row
    yield row("accuracy", PERCENT, accuracy, its_accuracy, t.behind_by_at_most(0))
    yield row("training time", SECONDS, ours.seconds, theirs.seconds)
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb)


def _reviews(bench: Bench) -> Iterator[Row]:
    folder = bench.data / "movie-reviews"
    model = bench.model(MULTICLASS, folder / "train.tsv")
    yield t.alone("accuracy", PERCENT, 100 * bench.scores(model, folder / "test.tsv")["accuracy"])
    yield t.alone("model file", MB, model.megabytes, t.at_most(4))
