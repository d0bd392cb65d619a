"""Each search against an enumeration of all trees, or against networkx."""

from functools import cache
from itertools import pairwise, product

import networkx
import numpy as np
import pytest

from slpy._ext.decode.candidate_graph import MAX_CANDIDATES, PartTables
from slpy._ext.decode.eisner import Eisner
from slpy._ext.decode.spanning_tree import ChuLiuEdmonds
from slpy._ext.decode.tree_search import TreeSearch
from tests.trees import escapes, is_projective, is_tree


@cache
def all_trees(n, single_root, projective):
    return [
        heads
        for heads in product(range(n + 1), repeat=n)
        if is_tree(heads, single_root) and (not projective or is_projective(heads))
    ]


def whole_scores(rng, *shape):
    """They add up exactly, and a narrow range makes many ties."""
    spread = rng.choice([1, 3, 100])
    return (rng.integers(-spread, spread + 1, shape) - rng.choice([0, 200])).astype(np.float32)


def arc_total(scores, heads):
    return scores[np.arange(1, len(scores)), heads].sum(axis=-1)


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("decoder_class", [ChuLiuEdmonds, Eisner])
def test_first_order_equals_exhaustive_search(decoder_class, single_root):
    rng, decoder = np.random.default_rng(0), decoder_class(single_root)
    for n in range(1, 7):
        trees = all_trees(n, single_root, decoder_class is Eisner)
        table, known = np.array(trees), set(trees)
        for _ in range(100):
            scores = whole_scores(rng, n + 1, n + 1)
            before = scores.copy()
            heads = decoder.best_heads(scores)
            assert tuple(heads) in known
            assert arc_total(scores, heads) == arc_total(scores, table).max()
            assert (scores == before).all()


@pytest.mark.parametrize("single_root", [True, False])
def test_chu_liu_edmonds_equals_networkx(single_root):
    rng = np.random.default_rng(1)
    for n in 8, 13, 21, 30, 40:
        scores = whole_scores(rng, n + 1, n + 1)
        graph = networkx.DiGraph()
        for word, head in product(range(1, n + 1), range(n + 1)):
            toll = 100_000 * (single_root and head == 0)
            if head != word:
                graph.add_edge(head, word, weight=int(scores[word, head]) - toll)
        best = networkx.maximum_spanning_arborescence(graph)
        heads = ChuLiuEdmonds(single_root).best_heads(scores)
        assert is_tree(heads, single_root)
        assert arc_total(scores, heads) == sum(scores[word, head] for head, word in best.edges)


def test_cycles_nested_a_thousand_deep():
    places = np.arange(1001, dtype=np.float32)
    scores = -np.abs(places[:, None] - places)
    scores[:, 0] = -5000
    heads = ChuLiuEdmonds(True).best_heads(scores)
    assert is_tree(heads)
    assert arc_total(scores, heads) == -5000 - 999


def second_order_total(parts, heads):
    arcs, grandparents, siblings, crossings = parts
    n, head_of, total = len(heads), dict(enumerate(heads, 1)), 0
    for word, head in head_of.items():
        total += arcs[head, word] + (grandparents[head_of[head], head, word] if head else 0)
    for head, rightward in product(range(n + 1), (0, 1)):
        side = range(head + 1, n + 1) if rightward else range(head - 1, 0, -1)
        children = [n + 1, *(word for word in side if head_of[word] == head), n + 1]
        total += sum(siblings[head, rightward, a, b] for a, b in pairwise(children))
    for cover, word in escapes(heads):
        total += crossings[head_of[cover], cover, 0] + crossings[head_of[word], word, 1]
    return total


def second_order_case(rng, n):
    candidates = np.full((n, MAX_CANDIDATES), -1, np.int32)
    for word in range(1, n + 1):
        others = rng.permutation([h for h in range(n + 1) if h not in (word, word - 1)])
        chosen = [word - 1, *others[: rng.integers(1, MAX_CANDIDATES)]]
        candidates[word - 1, : len(chosen)] = chosen
    m = n + 2
    shapes = (m, m), (m, m, m), (m, 2, m, m), (m, m, 2)
    parts = [rng.integers(-9, 10, shape).astype(np.float32) for shape in shapes]
    parts[3] = -np.abs(parts[3]) // 4
    return candidates, parts


def is_among(candidates, heads):
    return all(head in row for head, row in zip(heads, candidates.tolist(), strict=True))


@pytest.mark.parametrize("single_root", [True, False])
def test_projective_second_order_equals_exhaustive_search(single_root):
    rng, search = np.random.default_rng(2), TreeSearch(single_root, 0)
    for n in [*range(1, 7)] * 12:
        candidates, parts = second_order_case(rng, n)
        trees = [tree for tree in all_trees(n, single_root, True) if is_among(candidates, tree)]
        heads = tuple(search.best_heads(candidates, PartTables(*parts)))
        assert heads in trees
        assert second_order_total(parts, heads) == max(second_order_total(parts, t) for t in trees)


@pytest.mark.parametrize("single_root", [True, False])
def test_no_one_word_can_improve_a_non_projective_tree(single_root):
    rng, n_crossing = np.random.default_rng(3), 0
    for n in [*range(2, 14)] * 4:
        candidates, parts = second_order_case(rng, n)
        start, heads = (
            TreeSearch(single_root, sweeps).best_heads(candidates, PartTables(*parts)).tolist()
            for sweeps in (0, 10)
        )
        assert is_tree(heads, single_root)
        assert is_among(candidates, heads)
        total = second_order_total(parts, heads)
        assert total >= second_order_total(parts, start)
        n_crossing += not is_projective(heads)
        for (k, _), head in np.ndenumerate(candidates):
            moved = [*heads[:k], head, *heads[k + 1 :]]
            if head >= 0 and is_tree(moved, single_root):
                assert second_order_total(parts, moved) <= total
    assert n_crossing > 10
