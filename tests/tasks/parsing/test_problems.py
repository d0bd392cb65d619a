"""The features that the solvers are given must be the ones that the decoders maximise."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from slpy._ext.decode.tree_decoder import TreeDecoder
from slpy._ext.problems.trees import FirstOrderProblem
from slpy.base.arrays import places_in_groups
from slpy.tasks.parsing.heads import HeadFinder
from slpy.tasks.parsing.relations import Labeller
from slpy.tasks.parsing.treebank import Treebank
from tests.trees import is_projective, is_tree

USE = ("upos", "xpos")


def random_weights(problem, seed):
    return np.random.default_rng(seed).normal(0, 0.05, problem.n_weights).astype(np.float32)


def head_problem(data, order, projective):
    finder = HeadFinder.untrained(data.words, USE, order, projective)
    gold = data.projective_heads(True)
    # With few words, and a pruner that knows nothing, every head is a candidate.
    return finder._problem(data.words, gold)


@pytest.fixture(scope="module")
def short(treebank):
    return Treebank.of(treebank.take(np.flatnonzero(np.diff(treebank.offsets) <= 8)[:12]))


@pytest.mark.parametrize("kind", [(1, False), (1, True), (2, True), "relations"], ids=str)
def test_no_other_output_beats_the_decoded_one(short, kind):
    if kind == "relations":
        labeller = Labeller.untrained(short.words, USE).with_room_for(short)
        gold = short.relations.ids_in(labeller.labels)
        problem = labeller._problem(short.words, short.heads, gold)
    else:
        problem = head_problem(short, *kind)
    w = random_weights(problem, 0)
    rivals = [w + np.float32(0.3) * random_weights(problem, seed) for seed in range(1, 7)]
    copy, n_different = pickle.loads(pickle.dumps(problem)), 0
    for example in range(12):
        loss, d = problem.probe(example, w)
        best = loss - d @ w
        assert best >= 0
        for rival in rivals:
            loss, d = copy.probe(example, rival)
            assert loss - d @ w <= best + 1e-3
            n_different += loss - d @ w < best - 1e-3
    assert n_different > 10


def test_crossing_features_are_those_that_the_search_scores(short):
    """Each move of the non-projective search is a gain, so the features must show one too."""
    free, projective = head_problem(short, 2, False), head_problem(short, 2, True)
    gains = []
    for seed in range(10):
        w = random_weights(free, seed)
        for example in range(12):
            gains.append((projective.probe(example, w, 0)[1] - free.probe(example, w, 0)[1]) @ w)
    assert min(gains) > -1e-3
    assert np.count_nonzero(gains) > 10


def test_the_pruner_keeps_the_word_before_and_the_best_within_reach(model, held_out):
    words, pruner = Treebank.of(held_out).words, model.finder.pruner
    places = places_in_groups(held_out.offsets)[:, None]
    scorer = FirstOrderProblem(pruner.table.templates.bind(words), None, TreeDecoder())
    candidates = replace(pruner, count=2).candidates(words)
    assert (candidates[:, :1] == places - 1).all()
    assert (candidates[:, 2:] == -1).all()
    assert (candidates == scorer.parse(pruner.table.weights)[:, None]).any(axis=1).all()
    near = replace(pruner, reach=2, margin=1e5).candidates(words)
    assert np.abs(near - places)[near > 0].max() == 2
    assert (near == 0).any(axis=1).all()


def test_a_crossing_arc_is_lifted_to_the_grandparent(corpus_of):
    data = Treebank.of(corpus_of("A/X/2 hearing/X/3 is/X/0 due/X/3 on/X/6 it/X/2", "a/X/2 b/X/0"))
    assert not is_projective(data.heads[:6])
    assert data.projective_heads(True).tolist() == [2, 3, 0, 3, 6, 3, 2, 0]


def test_a_larger_table_gives_the_same_trees(model, held_out):
    words, finder = Treebank.of(held_out).words, model.finder
    table = finder.table.grown(finder.table.templates.table_bits + 2)
    assert len(table.weights) == 4 * len(finder.table.weights)
    heads = replace(finder, table=table).heads(words)
    assert (heads == finder.heads(words)).all()
    assert is_tree(heads[: held_out.offsets[1]])
