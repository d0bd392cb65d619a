"""Given features, chunks and entities beside CRFsuite; large tag sets beside EWT's small one."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks import targets as t
from benchmarks.bench import POS, SEQ, Bench
from benchmarks.models import crfsuite, tagger
from benchmarks.tables import Table
from benchmarks.targets import MB, PERCENT, SECONDS, Beside, Row, Target


class _Contest(NamedTuple):
    name: str
    train: str
    test: str
    crfsuite_features: str
    metric: str
    score: Target
    time: Target | None


class _LargeSet(NamedTuple):
    name: str
    train: str
    test: str
    flags: tuple[str, ...]
    time: Target
    memory: Target


_CONTESTS = (
    _Contest(
        "EWT XPOS, CRFsuite's features",
        "ewt-svmhmm/train.txt.gz",
        "ewt-svmhmm/test.txt.gz",
        "svmhmm",
        "accuracy",
        score=t.at_least(94.5),
        time=t.times_as_fast(3),
    ),
    _Contest(
        "CoNLL-2000 chunks",
        "conll2000/train.txt",
        "conll2000/test.txt",
        "chunks",
        "F1",
        score=t.at_least(93.8),
        time=t.times_as_fast(3),
    ),
    _Contest(
        "CoNLL-2002 Spanish entities",
        "conll2002/esp.train",
        "conll2002/esp.testb",
        "entities",
        "F1",
        score=t.AHEAD,
        time=None,
    ),
)
_LARGE_SETS = (
    _LargeSet(
        "Brown",
        "brown/train.txt",
        "brown/test.txt",
        (),
        time=t.at_most_times(9),
        memory=t.at_most(2000),
    ),
    _LargeSet(
        "Latin-CIRCSE FEATS",
        "ud/Latin-CIRCSE/train.conllu",
        "ud/Latin-CIRCSE/test.conllu",
        ("--target", "feats"),
        time=t.at_most_times(10),
        memory=t.at_most(1000),
    ),
)


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("Sequence labelling", [row for c in _CONTESTS for row in _contest(bench, c)])
    yield Table("Large tag sets", [row for s in _LARGE_SETS for row in _large_set(bench, s)])


def _contest(bench: Bench, contest: _Contest) -> Iterator[Row]:
    row, test = Beside("CRFsuite").row, bench.data / contest.test
    tools = SEQ, crfsuite("seq", contest.crfsuite_features)
    models = [bench.model(tool, bench.data / contest.train) for tool in tools]
    ours, theirs = bench.time_training(*models)
    score, peer_score = (100 * bench.scores(m, test)[contest.metric.lower()] for m in models)
    yield row(f"{contest.name}: {contest.metric}", PERCENT, score, peer_score, contest.score)
    yield row("training time", SECONDS, ours.seconds, theirs.seconds, contest.time)
    yield row("solver alone", SECONDS, ours.solver_seconds, theirs.solver_seconds)
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb)


def _large_set(bench: Bench, tags: _LargeSet) -> Iterator[Row]:
    model = bench.model(POS, bench.data / tags.train, *tags.flags)
    large, small = bench.time_training(model, tagger(bench))
    scores = bench.scores(model, bench.data / tags.test, *tags.flags)
    yield t.alone(f"{tags.name}: accuracy", PERCENT, 100 * scores["accuracy"])
    row = Beside("EWT XPOS").row
    yield row("training time", SECONDS, large.seconds, small.seconds, tags.time)
    yield row("peak memory", MB, large.peak_mb, small.peak_mb, tags.memory)
