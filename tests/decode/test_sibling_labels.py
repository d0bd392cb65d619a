"""The labels of a head's children, against exhaustive search."""

from itertools import combinations, product

import numpy as np
import pytest

from slpy._ext.decode.sibling_labels import SiblingDecoder


def test_the_best_labels_that_do_not_clash():
    rng, constrained = np.random.default_rng(0), 0
    for _ in range(300):
        n, n_labels = rng.integers(1, 6), rng.integers(2, 6)
        exclusive = np.triu(rng.random((n_labels, n_labels)) < 0.4)
        exclusive |= exclusive.T
        scores = rng.normal(size=(n, n_labels)).astype(np.float32)
        scores[:, 1:][rng.random((n, n_labels - 1)) < 0.1] = -np.inf
        totals = {
            labels: scores[range(n), labels].sum()
            for labels in product(range(n_labels), repeat=n)
            if not any(exclusive[pair] for pair in combinations(labels, 2))
        }
        found = tuple(SiblingDecoder(exclusive.astype(np.uint8)).best_labels(scores))
        assert np.isfinite(scores[range(n), found]).all()
        if np.isfinite(best := max(totals.values(), default=-np.inf)):
            assert totals[found] == pytest.approx(best, abs=1e-5)
            constrained += found != tuple(scores.argmax(axis=1))
    assert constrained > 50


@pytest.mark.parametrize("n", [30, 3000])
def test_many_children_that_want_the_same_labels(n):
    scores = np.random.default_rng(0).random((n, 20), np.float32)
    scores[:, 0] = -5
    found = SiblingDecoder(np.diag(np.arange(20) > 0).astype(np.uint8)).best_labels(scores)
    assert sorted(filter(None, found)) == list(range(1, 20))
