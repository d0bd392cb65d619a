"""The public decoders against exhaustive search."""

import re
from functools import cache
from itertools import product

import numpy as np
import pytest

import slpy
from tests.trees import is_projective, is_tree


def scores_of(rng, shape, forbidden):
    """Small whole numbers, so that sums are exact and ties common."""
    return np.where(rng.random(shape) < forbidden, -np.inf, rng.integers(-9, 10, shape))


def check_best(decode, totals):
    if max(totals.values()) == -np.inf:
        with pytest.raises(slpy.DataError, match="has a score of -inf"):
            decode()
    else:
        assert totals[tuple(decode())] == max(totals.values())


@pytest.mark.parametrize("forbidden", [0, 0.2, 0.5])
def test_viterbi(forbidden):
    rng = np.random.default_rng(0)
    for _ in range(100):
        length, n = rng.integers(1, 5, 2)
        given = [scores_of(rng, shape, forbidden) for shape in [(length, n), (n, n), n, n]]
        given[1] = np.asfortranarray(given[1])
        given = given[: rng.integers(2, 5)]
        emissions, transitions, start, end = [*given, np.zeros(n), np.zeros(n)][:4]
        totals = {
            path: emissions[range(length), path].sum()
            + transitions[path[:-1], path[1:]].sum()
            + start[path[0]]
            + end[path[-1]]
            for path in product(range(n), repeat=length)
        }
        check_best(lambda given=given: slpy.viterbi(*given), totals)


@cache
def trees(n, single_root, projective):
    every = (heads for heads in product(range(n + 1), repeat=n) if is_tree(heads, single_root))
    return np.array([heads for heads in every if not projective or is_projective(heads)])


@pytest.mark.parametrize("decoder", ["chu_liu_edmonds", "eisner"])
@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("forbidden", [0, 0.3, 0.6])
def test_trees(decoder, single_root, forbidden):
    rng, decode = np.random.default_rng(0), getattr(slpy, decoder)
    for n in rng.integers(1, 6, 200):
        scores = scores_of(rng, (n + 1, n + 1), forbidden)
        scores[0] = scores[range(n + 1), range(n + 1)] = np.nan
        every = trees(n, single_root, decoder == "eisner")
        sums = scores[np.arange(1, n + 1), every].sum(axis=1)
        totals = dict(zip(map(tuple, every.tolist()), sums, strict=True))
        check_best(lambda scores=scores: decode(scores, single_root=single_root), totals)


def test_the_arguments_are_left_alone_and_may_be_empty():
    scores = np.array([[7, -np.inf], [1, 7]], np.float32)
    slpy.eisner(scores), slpy.viterbi(scores, scores, scores[1], scores[1])
    assert scores.tolist() == [[7, -np.inf], [1, 7]]
    assert slpy.viterbi(np.zeros((0, 2)), scores).tolist() == slpy.eisner([[0]]).tolist() == []


@pytest.mark.parametrize(
    ("decoder", "arguments", "message"),
    [
        ("viterbi", ([1, 2], [[0]]), "emissions has shape (2,)"),
        ("viterbi", ([[1, 2]], [[0]]), "transitions has shape (1, 1), but there are 2 labels"),
        ("viterbi", ([[1]], [[0]], [1, 2]), "start has shape (2,)"),
        ("viterbi", ([[1]], [[0]], None, [np.inf]), "end holds inf"),
        ("viterbi", ([[np.nan]], [[0]]), "emissions holds nan"),
        ("viterbi", ([[1], [1, 2]], [[0]]), "rows of emissions differ"),
        ("viterbi", ([["1"]], [[0]]), "must hold real numbers"),
        ("viterbi", (np.zeros((1, 5000)), [[0]]), "the limits are 4,096 labels"),
        ("eisner", ([[0, 1]],), "must be square"),
        ("eisner", (np.broadcast_to(0, (3002, 3002)),), "the limit is 3,000"),
        ("chu_liu_edmonds", ([[0, 0], [1e30, 0]],), "scores holds 1e+30"),
    ],
)
def test_bad_scores_are_refused(decoder, arguments, message):
    with pytest.raises(slpy.DataError, match=re.escape(message)):
        getattr(slpy, decoder)(*arguments)
