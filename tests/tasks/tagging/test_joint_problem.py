"""The compiled joint chain against exhaustive search over its features, written out in Python."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from slpy.base.arrays import offsets_of
from slpy.features.weights import Items
from slpy.tasks.tagging import joint_training
from slpy.tasks.tagging.joint_training import JointTraining, joined
from slpy.tasks.tagging.tag_set import ATTRIBUTE, WHOLE, TagSet

COLUMNS = "upos", "xpos", "feats"
TAGS = [
    ("NOUN", "N", "Case=Nom|Number=Sing"),
    ("NOUN", "N", "Case=Acc|Number=Sing"),
    ("ADJ", "N", "Case=Nom|Number=Sing"),
    ("VERB", "V", "Number=Plur"),
    ("VERB", "W", "_"),
]
VIEWS = [("upos",), ("xpos",), ("feats",), ("upos", "feats:Case")]
N_FEATURES = 12


@cache
def parts(tag):
    pairs = [(ATTRIBUTE, pair) for pair in tag[2].split("|") if pair != "_"]
    return [*zip(COLUMNS, tag, strict=True), *pairs, (WHOLE, "\t".join(tag))]


@cache
def seen_as(tag):
    case = tag[2].split("|")[0] if "Case" in tag[2] else "_"
    return [*zip(tag), (tag[0], case)]


def features(sentence, tags):
    found, before = Counter(tags), [None] * len(VIEWS)
    for token, tag in zip(sentence, tags, strict=True):
        found.update(itertools.product(token, parts(tag)))
        found.update(("step", *step) for step in zip(VIEWS, before, seen_as(tag), strict=True))
        before = seen_as(tag)
    return found


def loss(gold, tags):
    costs = {"feats": joint_training.FEATS_COST, ATTRIBUTE: joint_training.ATTRIBUTE_COST, WHOLE: 0}
    missed = [{*parts(a)} - {*parts(b)} for a, b in zip(gold, tags, strict=True)]
    return sum(costs.get(kind, joint_training.LABEL_COST) for own in missed for kind, _ in own)


def named(chain):
    """Its weights, under the names that `features` gives."""

    def cells(weights):
        rows = np.repeat(np.arange(weights.n_features), np.diff(weights.offsets))
        return zip(rows.tolist(), weights.labels.tolist(), weights.values.tolist(), strict=True)

    found = dict(zip(TAGS, chain.biases.tolist(), strict=True))
    for names, weights in zip(map(list, chain.tags.blocks), chain.emissions, strict=True):
        found |= {(feature, names[k]): value for feature, k, value in cells(weights)}
    for view, weights in chain.transitions.items():
        names = [*chain.tags.classes(view)[1], None]
        found |= {("step", view, names[a], names[b]): value for a, b, value in cells(weights)}
    return found


class Case:
    def __init__(self, seed, margin=1e6):
        rng = np.random.default_rng(seed)
        self.X = [[rng.choice(N_FEATURES, 2, False).tolist() for _ in range(n)] for n in (1, 3, 4)]
        gold = rng.integers(0, len(TAGS), 8).astype(np.int32)
        self.offsets = offsets_of([1, 3, 4])
        self.Y = [[TAGS[k] for k in own] for own in np.split(gold, self.offsets[1:-1])]
        self.items = Items(np.arange(9) * 2, np.concatenate(self.X).astype(np.int32).ravel())
        start = replace(joined(TagSet(COLUMNS, TAGS), {}, N_FEATURES, VIEWS), margin=margin)
        self.training = JointTraining(start, self.items, self.offsets, gold, True)
        self.w = rng.normal(size=self.training.problem.n_weights).astype(np.float32)
        self.w[-1] = 0
        self.chain = self.training.chain(self.w)
        self.blocks = [layout.bind(self.items) for layout in self.chain.layouts]
        self.weights = named(self.chain)

    def score(self, sentence, tags):
        return sum(self.weights.get(key, 0) * n for key, n in features(sentence, tags).items())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scale", [0, 1, 3])
def test_loss_augmented_decoding_equals_exhaustive_search(seed, scale):
    case = Case(seed)
    for example, (x, gold) in enumerate(zip(case.X, case.Y, strict=True)):
        best = max(
            itertools.product(TAGS, repeat=len(x)),
            key=lambda y: case.score(x, y) + scale * loss(gold, y),
        )
        found, d = case.training.problem.probe(example, case.w, scale)
        expected = features(x, gold)
        expected.subtract(features(x, best))
        assert found == pytest.approx(loss(gold, best))
        assert {key: n for key, n in named(case.training.chain(d)).items() if n} == {
            key: n for key, n in expected.items() if n and key in case.weights
        }
        assert d[-1] == 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("margin", [1e6, 3])
@pytest.mark.parametrize("keeps", [False, True])
def test_prediction_is_the_best_path_through_the_candidates(seed, margin, keeps):
    case = Case(seed, margin)
    fixed = np.full((8, 3), -1, np.int32)
    fixed[::2, 0] = case.chain.label_sets[0].index("NOUN") if keeps else -1
    found = case.chain.predict(case.blocks, case.offsets, fixed)
    tags = [tuple(map(list.__getitem__, case.chain.label_sets, row)) for row in found.tolist()]
    for x, start in zip(case.X, case.offsets.tolist(), strict=False):
        choices = []
        for position, token in enumerate(x, start):
            own = {
                tag: sum(
                    case.weights.get(k, 0) for k in [tag, *itertools.product(token, parts(tag))]
                )
                for tag in TAGS
                if fixed[position, 0] < 0 or tag[0] == "NOUN"
            }
            choices.append([tag for tag in own if own[tag] >= max(own.values()) - margin])
        best = max(itertools.product(*choices), key=lambda y: case.score(x, y))
        assert tags[start : start + len(x)] == list(best)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("margin", [1e6, 0.1])
def test_nbest_has_every_sequence_of_a_column_once(seed, column, margin):
    case = Case(seed, margin)
    labels = case.chain.label_sets[column]
    predicted = np.split(case.chain.predict(case.blocks, case.offsets)[:, column], [1, 4])
    lists = case.chain.best(case.blocks, case.offsets, column, 999, None, np.zeros(8, bool))
    for x, first, found in zip(case.X, predicted, lists, strict=True):
        paths, scores = [tuple(path.tolist()) for path, _ in found], [score for _, score in found]
        assert sorted(paths) == list(itertools.product(range(len(labels)), repeat=len(x)))
        assert paths[0] == tuple(first.tolist())
        assert scores == sorted(scores, reverse=True)
        for path, score in list(zip(paths, scores, strict=True))[:20] if margin > 1 else ():
            fitting = ([tag for tag in TAGS if tag[column] == labels[k]] for k in path)
            possible = [case.score(x, y) for y in itertools.product(*fitting)]
            assert np.isclose(score, possible, atol=1e-3).any()


@pytest.mark.parametrize("seed", range(3))
def test_the_log_loss_and_its_gradient_equal_enumeration(seed):
    def alone(token, tag):
        return Counter([tag, *itertools.product(token, parts(tag))])

    case = Case(seed)
    for example, (x, gold) in enumerate(zip(case.X, case.Y, strict=True)):
        taggings = list(itertools.product(TAGS, repeat=len(x)))
        choices = [([features(x, y) for y in taggings], features(x, gold))]
        choices += [
            ([alone(token, tag) for tag in TAGS], alone(token, right))
            for token, right in zip(x, gold, strict=True)
        ]
        total, expected = 0, Counter()
        for outputs, right in choices:
            *scores, own = (
                sum(case.weights.get(key, 0) * n for key, n in output.items())
                for output in (*outputs, right)
            )
            log_partition = np.logaddexp.reduce(scores)
            total += log_partition - own
            expected.update(right)
            for output, share in zip(outputs, np.exp(scores - log_partition), strict=True):
                expected.subtract({key: share * n for key, n in output.items()})
        found, entropy, d = case.training.problem.probe_log_loss(example, case.w)
        assert found == pytest.approx(total, abs=1e-4)
        assert entropy - case.w @ d == pytest.approx(found, abs=1e-4)
        gradient = named(case.training.chain(d))
        for key in case.weights:  # a chain drops its smallest weights
            assert gradient.get(key, 0) == pytest.approx(expected[key], abs=0.05)
