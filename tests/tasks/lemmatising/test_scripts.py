"""Edit scripts and the choice among them, against plain enumeration."""

import random

import numpy as np
import pytest

from slpy._ext.features.edit_scripts import EditIndex, lowered, text_hashes
from slpy._ext.problems.choices import ChoiceProblem
from slpy.base.arrays import offsets_of
from slpy.tasks.lemmatising.edits import IDENTITIES, Edit, edit_between


def random_words(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices("aabAİıßΣς𐐀中", k=rng.randint(1, 5))) for _ in range(count)]


def applies(edit, word):
    lower = lowered(word)
    if edit.is_whole:
        return lower == edit.cut_suffix
    has_stem = len(lower) > len(edit.cut_prefix + edit.cut_suffix)
    return has_stem and lower.startswith(edit.cut_prefix) and lower.endswith(edit.cut_suffix)


@pytest.mark.parametrize(
    ("word", "lemma", "edit"),
    [
        ("Cities", "city", Edit("", "", "ies", "y")),
        ("gespielt", "spielen", Edit("ge", "", "t", "en")),
        ("İzmir'de", "İzmir", Edit("", "", "'de", "")),
        ("went", "go", Edit("", "", "went", "go", True)),
    ],
)
def test_known_edits(word, lemma, edit):
    assert edit_between(word, lemma) == edit


def test_the_candidates_are_the_scripts_that_apply():
    words, lemmas = random_words(0, 200), random_words(1, 200)
    edits = [*IDENTITIES, *map(edit_between, words, lemmas)]
    offsets, found = EditIndex(edits).candidates(words)
    for k, word in enumerate(words):
        own = found[offsets[k] : offsets[k + 1]]
        spelled = [edits[edit].apply(word, casing // 2) for _, edit, casing in own.tolist()]
        expected = {e.apply(word, case) for e in edits if applies(e, word) for case in range(4)}
        assert sorted(spelled) == sorted(expected)
        assert lemmas[k] in spelled
        assert (text_hashes(spelled) == own["lemma"]).all()


def test_the_decoder_finds_the_most_violated_candidate():
    rng, size, parts = np.random.default_rng(0), 64, np.array([0, 3, 5])
    offsets = offsets_of(rng.integers(1, 7, 100))
    features = rng.integers(2**32, size=(100, 5), dtype=np.uint32)
    codes = rng.choice(rng.integers(2**32, size=4, dtype=np.uint32), (offsets[-1], 2))
    gold, w = rng.integers(offsets[:-1], offsets[1:]), rng.normal(size=size).astype(np.float32)
    problem = ChoiceProblem(size, features, parts, offsets, codes, gold)
    for k, chosen in enumerate(problem.choose(w)):
        rows = np.arange(offsets[k], offsets[k + 1])
        places = (features[k] + codes[rows].repeat(np.diff(parts), axis=1)) % size
        phi = np.array([np.bincount(row, minlength=size) for row in places])
        assert phi[chosen - rows[0]] @ w == pytest.approx(max(phi @ w), abs=1e-4)
        loss, d = problem.probe(k, w, 2)
        violations = 2 * (rows != gold[k]) - (phi[gold[k] - rows[0]] - phi) @ w
        assert 2 * loss - d @ w == pytest.approx(max(violations), abs=1e-4)
