"""The log loss beside CRFsuite's L-BFGS, and decisions under costs beside logistic regression."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import slpy
from benchmarks import targets as t
from benchmarks.bench import SEQ, Bench, peer
from benchmarks.peers.crfsuite_features import tutorial_features
from benchmarks.peers.crfsuite_files import columns
from benchmarks.reliability import calibration_error
from benchmarks.tables import Table
from benchmarks.targets import COST, MB, PERCENT, SECONDS, Beside, Row

_CRF = "--solver", "crf"


def tables(bench: Bench) -> Iterator[Table]:
    ewt = [bench.data / "ewt-svmhmm" / f"{part}.txt.gz" for part in ("train", "test")]
    spanish = [_with_tutorial_features(bench, name) for name in ("esp.train", "esp.testb")]
    yield Table(
        "`--solver crf` on CRFsuite's features, beside 100 iterations of its L-BFGS",
        [
            *_contest(bench, "EWT XPOS", "svmhmm", "accuracy", ewt),
            *_contest(bench, "Spanish entities", "attributes", "F1", spanish),
            _tutorial(bench, *spanish),
        ],
    )
    yield Table("The classifier's probabilities, default options", [*_classes(bench)])


def _contest(
    bench: Bench, name: str, features: str, metric: str, files: list[Path]
) -> Iterator[Row]:
    (train, test), row = files, Beside("CRFsuite").row
    lbfgs = peer("CRFsuite", "seq", "crfsuite_lbfgs", "--features", features)
    models = bench.model(SEQ, train, *_CRF), bench.model(lbfgs, train)
    ours, theirs = bench.time_training(*models)
    score, goal = (bench.scores(model, test)[metric.lower()] for model in models)
    yield row(f"{name}: {metric}", PERCENT, 100 * score, 100 * goal)
    yield row("solver alone", SECONDS, ours.solver_seconds, theirs.solver_seconds)
    # The test file is only watched here, to tell when the peer's score is reached.
    log = bench.trained(bench.model(SEQ, train, *_CRF, "--dev", test)).logs[0]
    first = next((entry for entry in log if entry["dev"] >= goal), log[-1])
    times = first["seconds"], theirs.solver_seconds
    yield row(f"to its {metric}", SECONDS, *times, t.times_as_fast(10), first["dev"] >= goal)
    yield row("peak memory", MB, ours.peak_mb, theirs.peak_mb)


def _tutorial(bench: Bench, train: Path, test: Path) -> Row:
    model = bench.model(SEQ, train, *_CRF, "-C", 5, "--epochs", 100)
    score = 100 * bench.scores(model, test)["f1"]
    return t.alone("sklearn-crfsuite's tutorial, ported: F1", PERCENT, score, t.at_least(78.6))


def _with_tutorial_features(bench: Bench, name: str) -> Path:
    path = bench.scratch / f"{name}.crfsuite"
    with path.open("w", encoding="utf-8") as file:
        for sentence in columns(str(bench.data / "conll2002" / name), tutorial_features):
            for label, item in zip(sentence.labels, sentence.items, strict=True):
                line = "\t".join([label, *item])
                print(line.replace("\\", "\\\\").replace(":", "\\:"), file=file)
            print(file=file)
    return path


def _classes(bench: Bench) -> Iterator[Row]:
    trec = [slpy.read(bench.data / "trec" / f"{part}.tsv") for part in ("train", "test")]
    found = slpy.Classifier().fit(trec[0]).annotate(trec[1], confidence=True)
    is_right = np.array(found.answers["label"].cells()) == trec[1].columns["label"].cells()
    error = calibration_error(found.confidences["label"], is_right)
    yield t.alone("TREC: calibration error", COST, error, t.at_most(0.05))
    yield from _mean_costs("TREC, questions about entities", trec, "ENTY")
    reviews = [slpy.read(bench.data / "movie-reviews" / f"{p}.tsv") for p in ("train", "test")]
    yield from _mean_costs("negative reviews", reviews, "neg")


def _mean_costs(name: str, corpora: list[slpy.Corpus], dear_label: str) -> Iterator[Row]:
    """The peer has its C by cross-validation, and gives the answer of least expected cost."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    texts, test = (corpus.columns["text"].cells() for corpus in corpora)
    y, gold = (c.columns["label"].matches(lambda s: s.startswith(dear_label)) for c in corpora)
    search = GridSearchCV(LogisticRegression(), {"C": [1, 10, 100]}, scoring="neg_log_loss", cv=3)
    regression = make_pipeline(TfidfVectorizer(sublinear_tf=True), search).fit(texts, y)
    for dear in 10, 100:
        ours = slpy.Classifier(costs={(True, False): dear}).fit(texts, y).predict(test)
        theirs = regression.predict_proba(test)[:, 1] > 1 / (1 + dear)
        cost, its_cost = (float(np.where(x, ~gold, dear * gold).mean()) for x in (ours, theirs))
        what, row = f"{name}: mean cost at {dear} to 1", Beside("logistic regression").row
        yield row(what, COST, cost, its_cost, t.Target("lead", "at most", 0))
