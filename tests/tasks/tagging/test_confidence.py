"""A tagger's probabilities, against enumeration and as users meet them."""

import itertools
import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import slpy
from benchmarks.reliability import auc, calibration_error
from slpy.base.arrays import offsets_of
from slpy.data.spans import SpanLabels
from slpy.features.weights import Items, Weights
from slpy.learn.calibration import Calibration
from slpy.tasks.tagging.chain import Chain

SCHEMES = {
    "IOB2": ["O", "B-X", "I-X", "B-Y", "I-Y"],
    "IOB1": ["O", "B-X", "I-X", "I-Y"],
    "IOBES": ["O", "B-X", "I-X", "E-X", "S-X"],
    None: ["O", "B-X", "I-X", "I-Y"],
}
LENGTH, SCALE = 4, 0.7


def as_weights(matrix):
    n_rows, n_labels = matrix.shape
    labels = np.tile(np.arange(n_labels, dtype=np.uint16), n_rows)
    return Weights(n_labels, offsets_of([n_labels] * n_rows), labels, matrix.ravel())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scheme", SCHEMES)
def test_labels_and_spans_have_the_probabilities_of_enumeration(scheme, seed):
    rng, labels = np.random.default_rng(seed), SCHEMES[scheme]
    table, offsets = SpanLabels.of(labels), offsets_of([LENGTH])
    scores = rng.normal(size=(LENGTH, len(labels))).astype(np.float32)
    steps = rng.normal(size=(len(labels) + 1, len(labels))).astype(np.float32)
    chain = Chain(labels, as_weights(scores), as_weights(steps), scheme, (Calibration(SCALE),))
    blocks = [chain.layout.bind(Items(np.arange(LENGTH + 1), np.arange(LENGTH, dtype=np.int32)))]
    fixed = np.array([[-1], [-1], [-1], [seed % 2 - 1]], np.int32)

    paths = np.array(list(itertools.product(range(len(labels)), repeat=LENGTH)), np.int32)
    edged = np.pad(paths, ((0, 0), (1, 1)), constant_values=-1)
    totals = (scores[np.arange(LENGTH), paths] + steps[edged[:, :-2], paths]).sum(axis=1)
    shares = np.exp(SCALE * totals) * ((fixed.T < 0) | (paths == fixed.T)).all(axis=1)
    if scheme:
        shares *= table.allowed(scheme)[edged[:, :-1], edged[:, 1:]].all(axis=1)
    shares /= shares.sum()
    marginals = np.array([np.bincount(column, shares, len(labels)) for column in paths.T])
    of_spans = Counter()
    found = table.spans(paths.ravel(), np.arange(len(paths) + 1) * LENGTH)
    for start, end, kind in zip(*found, strict=True):
        of_spans[start % LENGTH, end % LENGTH, kind] += shares[start // LENGTH]

    best, (sure,), spans = chain.assess(blocks, offsets, fixed, {0: SCALE})
    assert best[:, 0].tolist() == paths[shares.argmax()].tolist()
    assert chain.marginals(blocks, offsets, 0, fixed) == pytest.approx(marginals, abs=1e-5)
    expected = marginals[np.arange(LENGTH), best[:, 0]]
    assert sure == pytest.approx(expected, abs=1e-5)
    for start, end, kind in zip(*table.spans(best[:, 0], offsets), strict=True):
        expected[start : end + 1] = of_spans[start, end, kind]
    assert spans == pytest.approx(expected, abs=1e-5)


@pytest.fixture(scope="module")
def train(samples):
    return slpy.read(samples / "train.conllu")


@pytest.fixture(scope="module")
def held_out(samples):
    return slpy.read(samples / "test.conllu")


@pytest.mark.parametrize("target", [["upos"], ["upos", "xpos", "feats"]])
def test_marginals_and_confidences_agree_and_change_no_answer(train, held_out, target, tmp_path):
    tagger = slpy.Tagger(target=target).fit(train[:5])
    tagger.save(tmp_path / "model")
    plain, sure = tagger.annotate(held_out), tagger.annotate(held_out, confidence=True)
    for name in target:
        answers = plain.columns[name].cells()
        assert sure.columns[name].cells() == answers
        found = slpy.load(tmp_path / "model").predict_marginals(held_out, target=name)
        rows = [row for sentence in found for row in sentence]
        assert [sum(row.values()) for row in rows] == pytest.approx([1] * len(rows))
        assert list(map(dict.get, rows, answers)) == pytest.approx(sure.confidences[name])
        is_right = np.array(answers) == held_out.columns[name].cells()
        assert auc(sure.confidences[name], is_right) > 0.7


@pytest.mark.filterwarnings("ignore:.*different labels")
def test_a_crowd_of_labels_takes_no_share(tmp_path):
    """A word has one of two labels, out of 300."""
    rng = np.random.default_rng(0)
    words = rng.integers(0, 150, (1200, 5))
    X, y = words.astype(str).tolist(), (2 * words + (rng.random(words.shape) < 0.05)).tolist()
    tagger = slpy.Tagger().fit(X[:1000], y[:1000])
    tagger.save(tmp_path / "model")
    rows = [row for s in slpy.load(tmp_path / "model").predict_marginals(X[1000:]) for row in s]
    answers = np.ravel(tagger.predict(X[1000:]))
    sure = np.array(list(map(dict.get, rows, answers)))
    assert max(np.count_nonzero([*row.values()]) for row in rows) == 7
    assert [sum(row.values()) for row in rows] == pytest.approx([1] * len(rows))
    assert calibration_error(sure, answers == np.ravel(y[1000:])) < 0.06


def test_the_size_of_the_scores_makes_no_difference():
    X, y = [["a", "b"], ["b", "c"], ["c", "a"]], [[1, 2], [2, 3], [3, 1]]
    taggers = (slpy.Tagger(solver="perceptron", learning_rate=r).fit(X, y) for r in (2**10, 2**20))
    first, second = (tagger.predict_marginals([[], ["d"]]) for tagger in taggers)
    assert first == [[], [pytest.approx(second[1][0], abs=1e-3)]]
    assert min(first[1][0][k] for k in (1, 2, 3)) > 0.01


@pytest.mark.parametrize("target", [["upos"], ["upos", "feats"]])
def test_dev_labels_that_are_often_wrong_make_a_model_less_sure(train, target):
    is_spoiled = np.random.default_rng(0).random(train.n_rows) < 0.3
    dev = train.with_columns({"upos": train.columns["upos"].put(is_spoiled, "PUNCT")})
    errors = []
    for given in None, dev:
        found = slpy.Tagger(target=target).fit(train, dev=given).annotate(dev, confidence=True)
        is_right = np.array(found.columns["upos"].cells()) == dev.columns["upos"].cells()
        errors.append(calibration_error(found.confidences["upos"], is_right))
    assert errors[1] < 0.8 * errors[0]


def test_a_kept_label_is_certain(train):
    tagger, kept = slpy.Tagger(target="upos").fit(train), [["NEW", "NOUN", "_"]]
    ((new, noun, free),) = tagger.predict_marginals([["The", "barks", "zz"]], keep_labels=kept)
    assert (new["NEW"], noun["NOUN"], free["NEW"]) == (1, 1, 0)
    assert max(free.values()) < 1


def test_spans_carry_their_probability_in_python_and_in_files(samples, tmp_path):
    tagger = slpy.Tagger().fit(slpy.read(samples / "entities.train.txt"))
    test = samples / "entities.test.txt"
    slpy.predict(tagger, test, tmp_path / "out", output_format="spans", confidence=True)
    lines = map(json.loads, (tmp_path / "out").read_text().splitlines())
    written = [span["confidence"] for line in lines for span in line["spans"]]
    found = tagger.annotate(slpy.read(test), confidence=True)
    assert len({*written}) > 1
    assert [span.confidence for s in found for span in s.spans] == pytest.approx(written, abs=1e-4)


def test_a_model_of_format_1_has_confidences(held_out):
    tagger = slpy.load(Path(__file__).parents[2] / "saved_models" / "0.1-pos" / "model.slpy")
    found = tagger.annotate(held_out, confidence=True)
    is_right = np.array(found.columns["upos"].cells()) == held_out.columns["upos"].cells()
    assert calibration_error(found.confidences["upos"], is_right) < 0.15


def test_a_corrected_prediction_teaches_its_labels_and_not_its_confidences(tmp_path):
    (tmp_path / "corrected").write_text("Ann\tB-PER\t0.5763\nran\tO\t0.9110\n\n")
    assert [*slpy.Tagger().fit(slpy.read(tmp_path / "corrected")).classes_] == ["B-PER", "O"]
