"""What default options make of long documents, stray numbers and very wide tables."""

import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from slpy import Classifier, load
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.numbers import NumberFeatures
from slpy.io.reading import stream_all
from tests import models


def documents(name):
    if "SLPY_DATA" not in os.environ or not (path := Path(os.environ["SLPY_DATA"], name)).exists():
        pytest.skip(f"SLPY_DATA has no {name}")
    with path.open(encoding="utf-8") as file:
        labels, texts = zip(*(line.rstrip("\n").split("\t", 1) for line in file), strict=True)
    return list(texts), list(labels)


def numbers(*cells):
    return Corpus(np.arange(len(cells) + 1), {"n": Column.of(map(str, cells))})


def test_news_stories_are_level_with_linear_svc():
    texts, labels = documents("reuters/train.tsv")
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(random_state=0))
    ours, theirs = (
        model.fit(texts[:3000], labels[:3000]).score(texts[3000:], labels[3000:])
        for model in (Classifier(), peer)
    )
    assert ours >= theirs


def test_the_model_of_movie_reviews_is_small(tmp_path):
    Classifier().fit(*documents("movie-reviews/train.tsv")).save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size <= 4e6
    assert load(tmp_path / "model").score(*documents("movie-reviews/test.tsv")) >= 0.88


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_a_stray_number_does_not_outvote_the_text(distribution):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=900)
    topics = np.where(rng.random(900) < 0.8, labels, rng.integers(4, size=900))
    noise = getattr(rng, distribution)(0, 1.5, 900)
    rows = [{"text": f"topic{k}", "n": n} for k, n in zip(topics, noise.tolist(), strict=True)]
    model = Classifier().fit(rows[:600], labels[:600])
    clean = model.score(rows[600:], labels[600:])
    assert clean > 0.8
    for stray in -1e9, 1e9:
        assert model.score([{**row, "n": stray} for row in rows[600:]], labels[600:]) > clean - 0.02


def test_numbers_keep_their_order_and_stop_at_the_training_range():
    # The mean is 1 and the deviation 3.
    learned, _ = NumberFeatures().extended(numbers(*[0] * 9, 10), "n")
    features = NumberFeatures.from_state(learned.state())
    values = features.items(numbers(-1e9, 0, 4, 7, 10, 1e9), "n").values
    np.testing.assert_allclose(values, [-1 / 3, -1 / 3, 1, 2, 2.5, 2.5], rtol=1e-6)
    _, items = features.extended(numbers(-2, 16), "n")
    np.testing.assert_allclose(items.values, [-1, 2.75])


def test_a_wide_table_is_not_streamed_a_few_rows_at_a_time(write):
    header = ",".join(f"c{k}" for k in range(5000)) + ",label\n"
    path = write(header + ("0.12345," * 5000 + "a\n") * 40, ".csv")
    assert [chunk.corpus.n_rows for chunk in stream_all([path], models.reading("multiclass"))] == [
        40
    ]
