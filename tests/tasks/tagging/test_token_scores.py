"""Scores from words' kept sums, against adding up every feature's weights."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from slpy.io.reading import read
from slpy.tasks.tagging import scores as token_scores
from slpy.tasks.tagging.scores import TokenScores
from tests import models

TEMPLATES = {
    "only words": "U\nU1:%x[0,0]\nUbag:%x[-3,0]\nUbag:%x[1,0]\nB",
    "no single word": "U1:%x[0,1]\nU2:%x[-1,0]/%x[0,1]",
}


@pytest.fixture(params=["pos", "seq", *TEMPLATES])
def model_and_text(request, samples, tmp_path):
    model, name, options = "seq", "entities.{}.txt", {}
    if request.param == "pos":
        model, name = "pos", "{}.conllu"
        options = {"target": ["upos", "xpos", "feats"]}
    elif request.param in TEMPLATES:
        (tmp_path / "templates").write_text(TEMPLATES[request.param])
        options = {"templates": tmp_path / "templates"}
    train, test = (read(samples / name.format(p), models.reading("seq")) for p in ("train", "test"))
    return models.train(model, train, **options), test


def sentences_of(corpus, chosen):
    """With no strings but their own, as a stream brings them."""
    part = corpus.take(np.array(chosen))
    return replace(part, columns={name: cells.compact() for name, cells in part.columns.items()})


def plain_scores(weights, items):
    dense = np.zeros((weights.n_features + 1, weights.n_labels))
    rows = np.repeat(np.arange(weights.n_features), np.diff(weights.offsets))
    dense[rows, weights.labels] = weights.values
    return np.add.reduceat(dense[items.features], items.offsets[:-1])


@pytest.mark.parametrize(("kept", "most_scores"), [(10_000, 512), (12, 512), (10_000, 0)])
def test_scores_do_not_depend_on_what_is_kept(model_and_text, monkeypatch, kept, most_scores):
    model, text = model_and_text
    monkeypatch.setattr(token_scores, "KEPT_STRINGS", kept)
    monkeypatch.setattr(token_scores, "MOST_SCORES", most_scores)
    scores = TokenScores(model.features, model.chains)
    for chosen in [0], [1, 2], [0], [3], range(text.n_groups), [2]:
        part = sentences_of(text, chosen)
        for columns, blocks in scores.emissions(part).items():
            chain = model.chains[columns]
            weights = chain.emissions if len(columns) > 1 else [chain.emissions]
            for emissions, (_, w), own in zip(blocks, chain.blocks(), weights, strict=True):
                expected = plain_scores(own, model.items(part))
                assert emissions.scores(w, 0, part.n_rows) == pytest.approx(expected, abs=1e-5)


def test_threads_may_share_a_model(model_and_text, monkeypatch):
    model, text = model_and_text
    monkeypatch.setattr(token_scores, "KEPT_STRINGS", 12)

    def labels(sentence):
        answers = model.predict(sentences_of(text, [sentence]))
        return [column.cells() for column in answers.values()]

    sentences = [*range(text.n_groups)] * 5
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(labels, sentences)) == list(map(labels, sentences))


def test_a_list_of_words_gets_the_labels_of_its_corpus(samples, monkeypatch):
    monkeypatch.setattr(token_scores, "KEPT_STRINGS", 12)
    train, test = (read(samples / f"{p}.conllu", models.reading("pos")) for p in ("train", "test"))
    model = models.train("pos", train)
    scores, words = TokenScores(model.features, model.chains), test.columns["form"].cells()
    for name, expected in model.predict(test).items():
        label = scores.word_labeller(name)
        found = [label(words[start:stop]) for start, stop in pairwise(test.offsets)]
        assert [tag for tags in found for tag in tags] == expected.cells()
        assert label([]) == []
