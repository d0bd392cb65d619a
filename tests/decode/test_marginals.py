"""Partition functions and marginals of chains, against enumeration."""

from itertools import product

import numpy as np
import pytest

from slpy._ext.decode.candidate_marginals import CandidateMarginals
from slpy._ext.decode.candidate_viterbi import CandidateViterbi, transition_tables
from slpy._ext.decode.forward_backward import ForwardBackward
from slpy._ext.decode.viterbi import FORBIDDEN
from slpy.base.arrays import offsets_of


def transitions(rng, n_labels, shares):
    """The listed cells, their scores, and the whole matrix. Each row lists one of the shares."""
    is_listed = rng.random((n_labels + 1, n_labels)) < rng.choice(shares, (n_labels + 1, 1))
    matrix = np.where(is_listed, rng.normal(0, 2, is_listed.shape), 0).astype(np.float32)
    listed = offsets_of(is_listed.sum(axis=1)), np.nonzero(is_listed)[1].astype(np.uint16)
    return listed, matrix[is_listed], matrix.astype(float)


def enumerated(scores, matrix, scale, ends=None):
    """The log of the partition function, every path, and each one's probability."""
    length, n_labels = scores.shape
    paths = np.array(list(product(range(n_labels), repeat=length)))
    before = np.column_stack([np.full(len(paths), n_labels), paths[:, :-1]])
    totals = (scores[np.arange(length), paths] + matrix[before, paths]).sum(axis=1)
    totals = scale * (totals + (0 if ends is None else ends[paths[:, -1]]))
    log_partition = np.logaddexp.reduce(totals)
    return log_partition, paths, np.exp(totals - log_partition)


def marginals_of(paths, probabilities, n_labels):
    return np.array([np.bincount(labels, probabilities, n_labels) for labels in paths.T])


@pytest.mark.parametrize(("n_labels", "length"), [(1, 3), (2, 1), (3, 6), (9, 4), (41, 3)])
@pytest.mark.parametrize("shares", [[1], [0], [0.05, 0.5, 1]])
@pytest.mark.parametrize("is_constrained", [False, True])
def test_all_labels(n_labels, length, shares, is_constrained):
    rng = np.random.default_rng(n_labels)
    listed, values, matrix = transitions(rng, n_labels, shares)
    scores = rng.normal(0, 3, (length, n_labels)).astype(np.float32)
    penalties = ends = None
    if is_constrained:
        penalties = (FORBIDDEN * (rng.random((n_labels + 1,) * 2) < 0.3)).astype(np.float32)
        penalties[0] = penalties[:, 0] = 0
        matrix, ends = matrix + penalties[:, :-1], penalties[:-1, -1]
        scores[length // 2, 2:] = -np.inf
    chain = ForwardBackward(*listed, penalties)
    for scale in 1, 0.3, 4:
        chain.set_transitions(values, scale)
        log_partition, paths, probabilities = enumerated(scores, matrix, scale, ends)
        found, marginals = chain.infer(scores)
        assert found == pytest.approx(log_partition, abs=1e-6)
        assert marginals == pytest.approx(marginals_of(paths, probabilities, n_labels), abs=1e-6)
        assert not marginals[scores == -np.inf].any()
        for position in range(1, length):
            steps = paths[:, position - 1] * n_labels + paths[:, position]
            pairs = np.bincount(steps, probabilities, n_labels**2)
            assert chain.pairs(position).ravel() == pytest.approx(pairs, abs=1e-6)


@pytest.mark.parametrize("size", [1, 10, 1e4])
@pytest.mark.parametrize("shares", [[1], [0.05]])
def test_nothing_overflows_on_a_long_sentence(size, shares):
    rng = np.random.default_rng(0)
    listed, values, matrix = transitions(rng, 20, shares)
    scores = (size * rng.normal(50, 3, (3000, 20))).astype(np.float32)
    chain = ForwardBackward(*listed)
    chain.set_transitions(values)
    log_partition, marginals = chain.infer(scores)
    forward = matrix[-1] + scores[0]
    for row in scores[1:]:
        forward = np.logaddexp.reduce(forward[:, None] + matrix[:-1], axis=0) + row
    assert log_partition == pytest.approx(np.logaddexp.reduce(forward), rel=1e-9)
    assert marginals.sum(axis=1) == pytest.approx(1)
    chain.set_transitions(values, 1e6)
    assert chain.infer(scores)[1].sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_fixed_labels_that_allow_no_path_are_certain():
    listed, values, _ = transitions(np.random.default_rng(0), 2, [1])
    penalties = np.zeros((3, 3), np.float32)
    penalties[0, 1] = FORBIDDEN
    chain = ForwardBackward(*listed, penalties)
    chain.set_transitions(values)
    fixed = np.eye(2)[[0, 1] * 20]
    assert chain.infer(np.where(fixed, 0, -np.inf).astype(np.float32))[1] == pytest.approx(fixed)


@pytest.mark.parametrize("seed", range(6))
def test_a_few_candidates(seed):
    rng = np.random.default_rng(seed)
    n_labels, length, scale = 9, 1 + seed % 4, 0.5 + seed
    listed, values, matrix = transitions(rng, n_labels, [0.3, 1])
    labels = np.array([rng.permutation(n_labels)[:7] for _ in range(length)], np.int32)
    labels[np.arange(7) > rng.integers(0, 7, (length, 1))] = -1
    scores = rng.normal(0, 3, labels.shape).astype(np.float32)
    places = np.nonzero(labels >= 0)[0], labels[labels >= 0]
    full = np.full((length, n_labels), -np.inf)
    full[places] = scores[labels >= 0]
    viterbi = CandidateViterbi(*transition_tables([(np.arange(n_labels), *listed)], n_labels))
    weights = np.append(values, np.float32(0))
    found, marginals = CandidateMarginals(viterbi).infer(labels, scores, weights, scale)
    log_partition, paths, probabilities = enumerated(full, matrix, scale)
    assert found == pytest.approx(log_partition)
    expected = marginals_of(paths, probabilities, n_labels)[places]
    assert marginals[labels >= 0] == pytest.approx(expected, abs=1e-9)
