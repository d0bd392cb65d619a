"""Marginals and partition functions against an enumeration of all trees."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp

from slpy._ext.decode.candidate_graph import MAX_CANDIDATES, PartTables
from slpy._ext.decode.sibling_marginals import crossing_arcs, graph_of, sibling_marginals
from slpy._ext.decode.tree_marginals import projective_marginals, spanning_marginals
from tests.decode.test_trees import all_trees, arc_total


def check(found, trees, totals):
    log_z, n = logsumexp(totals), len(trees[0])
    expected = np.zeros((n + 1, n + 1))
    for heads, total in zip(trees, totals, strict=True):
        expected[np.arange(1, n + 1), heads] += np.exp(total - log_z)
    assert found[0] == pytest.approx(log_z, abs=1e-4)
    assert np.allclose(found[1], expected, atol=1e-5)


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("marginals", [spanning_marginals, projective_marginals])
def test_first_order(marginals, single_root):
    rng = np.random.default_rng(0)
    for n in range(1, 6):
        trees = all_trees(n, single_root, marginals is projective_marginals)
        for spread in 0.1, 1, 5, 30:
            scores = rng.normal(1000, spread, (n + 1, n + 1))
            scores[2:, 0][rng.random(n - 1) < 0.3] = -np.inf
            check(marginals(scores, single_root), trees, arc_total(scores, trees))


def second_order_total(heads, arcs, grandparents, siblings):
    none, total = len(heads) + 1, 0.0
    for word, head in enumerate(heads, 1):
        total += arcs[head, word] + (grandparents[heads[head - 1], head, word] if head else 0)
    for head in range(none):
        for side, words in enumerate([range(head - 1, 0, -1), range(head + 1, none)]):
            chain = [none, *(word for word in words if heads[word - 1] == head), none]
            total += sum(siblings[head, side, *pair] for pair in pairwise(chain))
            total -= siblings[head, side, none, none]
    return total


@pytest.mark.parametrize("single_root", [True, False])
def test_second_order(single_root):
    rng = np.random.default_rng(0)
    for n in [1, 2, 3, 4, 5, 5, 5]:
        m = n + 2
        shapes = (m, m), (m, m, m), (m, 2, m, m), (m, m, 2)
        tables = [rng.normal(size=shape).astype(np.float32) for shape in shapes]
        candidates = np.full((n, MAX_CANDIDATES), -1, np.int32)
        for word in range(1, n + 1):
            others = [h for h in range(n + 1) if h not in (word, word - 1) and rng.random() < 0.8]
            candidates[word - 1, : len(others) + 1] = [word - 1, *others]
        trees = [t for t in all_trees(n, single_root, True) if (t == candidates.T).any(0).all()]
        graph = graph_of(candidates, PartTables(*tables))
        totals = [1.5 * second_order_total(tree, *tables[:3]) for tree in trees]
        check(sibling_marginals(graph, 1.5, single_root), trees, totals)
        spans = [sorted(arc) for arc in enumerate(trees[-1], 1)]
        found = crossing_arcs(graph, np.array(trees[-1], np.int32))
        for word, slot in np.argwhere(candidates >= 0):
            low, high = sorted([word + 1, head := candidates[word, slot]])
            crosses = any(a < low < b < high or low < a < high < b for a, b in spans)
            assert found[word + 1, head] == crosses


@pytest.mark.parametrize("spread", [0, 3, 1e6])
@pytest.mark.parametrize(
    ("marginals", "n"), [(spanning_marginals, 400), (projective_marginals, 150)]
)
def test_nothing_overflows_on_a_long_sentence(marginals, n, spread):
    log_z, found = marginals(np.random.default_rng(0).normal(0, spread, (n + 1, n + 1)), True)
    assert np.isfinite(log_z)
    assert np.allclose([*found[1:].sum(axis=1), found[:, 0].sum()], 1, atol=1e-4)
