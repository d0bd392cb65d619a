"""The decoder against exhaustive search, and against a plain dynamic program on many labels."""

import itertools

import numpy as np
import pytest

from slpy._ext.decode.viterbi import FORBIDDEN, Viterbi
from slpy.base.arrays import offsets_of
from slpy.tasks.tagging.nbest import best_paths


def decoder(listed, transitions, penalties=None):
    labels = np.nonzero(listed)[1].astype(np.uint16)
    viterbi = Viterbi(offsets_of(listed.sum(axis=1)), labels, penalties)
    # What an earlier load leaves behind must not matter.
    viterbi.set_transitions(np.full(len(labels), 7, np.float32))
    return viterbi, viterbi.set_transitions(transitions[listed])


def case(seed, n_labels, length, density):
    """Small whole numbers, so that sums are exact and ties common."""
    rng = np.random.default_rng(seed)
    listed = rng.random((n_labels + 1, n_labels)) < rng.choice(density, (n_labels + 1, 1))
    transitions = (rng.integers(-6, 7, listed.shape) * listed).astype(np.float32)
    return listed, transitions, rng.integers(-4, 4, (length, n_labels)).astype(np.float32)


def score(path, transitions, scores):
    return scores[np.arange(len(path)), path].sum() + transitions[[-1, *path[:-1]], path].sum()


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("constrained", [False, True])
def test_best_paths_equal_exhaustive_search(seed, constrained):
    n_labels, length = 1 + seed % 4, 1 + seed % 5
    listed, transitions, scores = case(seed, n_labels, length, [0, 0.5, 1, 1])
    refused = np.random.default_rng(seed).random((n_labels + 1,) * 2) < 0.3 * constrained
    refused[[0, 0, -1], [0, -1, 0]] = False
    penalties = np.where(refused, FORBIDDEN, 0).astype(np.float32) if constrained else None
    allowed = {
        path: score(list(path), transitions, scores)
        for path in itertools.product(range(n_labels), repeat=length)
        if not refused[[-1, *path], [*path, -1]].any()
    }
    found = best_paths(*decoder(listed, transitions, penalties), scores, 25)
    assert [total for _, total in found] == sorted(allowed.values(), reverse=True)[:25]
    assert [allowed[tuple(path)] for path, _ in found] == [total for _, total in found]
    assert len({tuple(path) for path, _ in found}) == len(found)


@pytest.mark.parametrize("n_labels", [7, 8, 9, 33, 64, 65, 130, 300])
@pytest.mark.parametrize("density", [[1], [0.02], [0, 0.01, 0.04, 0.5, 1]])
def test_skipping_predecessors_loses_nothing(n_labels, density):
    for seed in range(5):
        listed, transitions, scores = case(seed, n_labels, 12, density)
        scores += np.random.default_rng(seed).integers(0, 64, scores.shape) / 64
        expected = [transitions[-1] + scores[0]]
        for row in scores[1:]:
            expected.append((expected[-1][:, None] + transitions[:-1]).max(axis=0) + row)
        path, total, forward = decoder(listed, transitions)[0].decode(scores)
        assert total == expected[-1].max() == score(path, transitions, scores)
        relative = expected - np.max(expected, axis=1, keepdims=True)
        assert (forward - forward.max(axis=1, keepdims=True) == relative).all()


def test_a_long_chain_keeps_its_precision():
    scores = np.full((100_000, 2), 1000, np.float32)
    scores[1::2, 1] += 0.01
    scores[::2, 0] += 0.01
    viterbi, _ = decoder(np.ones((3, 2), bool), np.zeros((3, 2), np.float32))
    assert (viterbi.decode(scores)[0] == np.arange(len(scores)) % 2).all()


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_overflowed_scores_still_give_labels(value):
    listed, transitions, scores = case(0, 5, 6, [0, 1])
    scores[2] = value
    assert set(decoder(listed, transitions)[0].decode(scores)[0]) <= set(range(5))
