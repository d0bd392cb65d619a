"""Options that meet: whatever trained a model, its ways of answering agree with each other."""

import numpy as np
import pytest

import slpy

ALL = ["upos", "xpos", "feats"]


def with_gaps(corpus, seed):
    rng = np.random.default_rng(seed)
    gaps = {n: corpus.columns[n].put(rng.random(corpus.n_rows) < 0.3, "_") for n in ALL[:2]}
    return corpus.with_columns(gaps)


def check_agreement(tagger, corpus, target, kept):
    options = {"target": target, "keep_labels": kept}
    answers = tagger.predict(corpus, **options)
    for best, candidates in zip(answers, tagger.predict(corpus, nbest=3, **options), strict=True):
        scores = [score for _, score in candidates]
        assert candidates[0][0] == best
        assert len({tuple(labels) for labels, _ in candidates}) == len(candidates)
        assert np.isfinite(scores).all()
        assert scores == sorted(scores, reverse=True)
    rows = [row for sentence in tagger.predict_marginals(corpus, **options) for row in sentence]
    assert [sum(row.values()) for row in rows] == pytest.approx([1] * len(rows))
    flat = [label for labels in answers for label in labels]
    return flat, list(map(dict.get, rows, flat))


@pytest.mark.filterwarnings("ignore::slpy.SlpyWarning")
@pytest.mark.parametrize(
    ("before", "now", "settings"),
    [
        (ALL, ALL, {"n_jobs": 2}),
        (["upos"], ALL, {"solver": "crf"}),
        (ALL, ["feats", "upos"], {"solver": "perceptron"}),
        (ALL, ["xpos"], {}),
    ],
)
def test_a_continued_model_of_partial_labels_and_vectors(samples, tmp_path, before, now, settings):
    corpus, rng = slpy.read(samples / "train.conllu")[:50], np.random.default_rng(0)
    corpus = corpus.with_embeddings(rng.normal(size=(corpus.n_rows, 4)))
    old = slpy.Tagger(target=before).fit(corpus[:10])
    train, dev, test = (with_gaps(corpus[k : k + 20], k) for k in (0, 20, 30))
    tagger = slpy.Tagger(target=now, **settings)
    tagger.fit(train, None, np.arange(20) % 3, dev=dev, init=old).save(tmp_path / "model")
    tagger = slpy.load(tmp_path / "model")
    for kept in False, True:
        sure = tagger.annotate(test, confidence=True, keep_labels=kept)
        for name in now:
            answers, shares = check_agreement(tagger, test, name, kept)
            assert answers == sure.columns[name].cells()
            assert shares == pytest.approx(sure.confidences[name])
            pairs = zip(test.columns[name].cells(), answers, strict=True)
            assert all(given in ("_", answer) for given, answer in pairs) == kept


def test_kept_labels_that_break_the_scheme():
    X = [["New", "York", "is", "big"]] * 5
    tagger = slpy.Tagger().fit(X, [["B-LOC", "I-LOC", "O", "O"]] * 5)
    answers, shares = check_agreement(tagger, X[:1], None, [["O", "I-LOC", "_", "_"]])
    assert answers == ["O", "I-LOC", "O", "O"]
    assert min(shares) > 0.5
