"""From raw text to trees: accuracy by `udeval`, and speed beside UDPipe and spaCy."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from udtools import udeval

from benchmarks import bench as tools
from benchmarks import inputs
from benchmarks import targets as t
from benchmarks.bench import Bench
from benchmarks.models import UDPIPE
from benchmarks.tables import Table
from benchmarks.targets import MB, PERCENT, SECONDS, Beside, Row

PIPELINE = tools.slpy("pipeline")
UDPIPE_PIPELINE = tools.peer("UDPipe 1, 1 pass a stage", "pipeline", "udpipe_pipeline")
SPACY = tools.peer("spaCy, 1 pass", "pipeline", "spacy_pipeline")

_METRICS = ("Words", "Sentences", "UPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS")
# From the model pages of UDPipe 1 for UD 2.5.
_PUBLISHED_EWT = (98.9, 77.4, 93.3, 94.2, 91.3, 95.5, 80.2, 77.0)
_PUBLISHED = {
    "ud-2.5/French-Sequoia": (99.1, 87.5, 96.1, 95.0, 94.1, 96.9, 84.8, 82.1),
    "ud-2.5/Turkish-IMST": (98.3, 97.0, 91.6, 88.5, 86.1, 90.0, 62.2, 55.1),
    "ud/Wolof-WTB": (99.2, 92.0, 91.7, 91.0, 88.7, 93.2, 77.0, 70.9),
}
_EWT_FLOORS = {"Words": 99.0, "Sentences": 86, "UPOS": 94.7, "Lemmas": 96.3, "LAS": 81.5}
_MEAN_LEADS = {
    "Words": -0.1,
    "Sentences": -1,
    "UPOS": 1,
    "UFeats": 1.5,
    "AllTags": 1.5,
    "Lemmas": 1,
    "LAS": 4,
}


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("From raw text: French, Turkish and Wolof test", [*_other_treebanks(bench)])
    if bench.full:
        yield Table("From raw text: EWT test", [*_english(bench)])
        yield Table("The pipeline's speed on EWT, one process", [*_speed(bench)])


def _other_treebanks(bench: Bench) -> Iterator[Row]:
    row = Beside("UDPipe 1, published").row
    scores = [_scores(bench, folder) for folder in _PUBLISHED]
    for (folder, published), own in zip(_PUBLISHED.items(), scores, strict=True):
        for name, *figures in zip(_METRICS, own, published, strict=True):
            yield row(f"{Path(folder).name}: {name}", PERCENT, *figures)
    for k, name in enumerate(_METRICS):
        ours, theirs = (mean(each[k] for each in side) for side in (scores, _PUBLISHED.values()))
        target = t.Target("lead", "at least", _MEAN_LEADS[name]) if name in _MEAN_LEADS else None
        yield row(f"mean: {name}", PERCENT, ours, theirs, target)


def _english(bench: Bench) -> Iterator[Row]:
    row = Beside("UDPipe 1, published for UD 2.5").row
    for name, ours, theirs in zip(_METRICS, _scores(bench, "ewt"), _PUBLISHED_EWT, strict=True):
        target = t.at_least(_EWT_FLOORS[name]) if name in _EWT_FLOORS else None
        yield row(name, PERCENT, ours, theirs, target)


def _scores(bench: Bench, folder: str) -> list[float]:
    train, _, test = bench.treebank(folder)
    inputs.raw_text([test], text := bench.scratch / f"{test.parent.name}.txt")
    predicted = bench.predicted(bench.model(PIPELINE, train), text)
    scores = udeval.evaluate(*(udeval.load_conllu_file(str(file)) for file in (test, predicted)))
    return [100 * scores[name].f1 for name in _METRICS]


def _speed(bench: Bench) -> Iterator[Row]:
    train = bench.ewt.train
    model, parser = bench.model(PIPELINE, train), bench.kept(UDPIPE, train)
    ours, theirs = bench.time_training(model, parser)
    row = Beside("UDPipe's parser alone, 1 pass of 10").row
    yield row("all training", SECONDS, ours.seconds, theirs.seconds, t.times_as_fast(4))
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb, t.at_most(1000))

    words = inputs.raw_text(bench.ewt, text := bench.scratch / "ewt-whole.txt")
    udpipe, spacy = (bench.kept(tool, train, "--epochs", 1) for tool in (UDPIPE_PIPELINE, SPACY))
    ours, *others = bench.runner.time(
        bench.prediction(model, text),
        bench.prediction(udpipe, text, "--parser", str(parser.path)),
        bench.prediction(spacy, text),
    )
    for parts, runs, times in zip([[udpipe, parser], [spacy]], others, (10, 5), strict=True):
        spent = sum(bench.trained(part).seconds for part in parts)
        row = Beside(f"{parts[0].tool.name} ({spent:.0f} s of training)").row
        speeds = words / ours.seconds, words / runs.seconds
        yield row(f"annotating {words:,} words", t.PER_SECOND, *speeds, t.times_as_fast(times))
        yield row("peak memory", MB, ours.peak_mb, runs.peak_mb)
