"""Relations that the treebank keeps apart stay apart."""

import numpy as np

import slpy
from slpy.tasks.parsing.exclusion import exclusive_pairs

NONE = np.zeros((0, 0), np.uint8)


def pairs(families, old=NONE):
    parents = np.repeat(np.arange(len(families)), list(map(len, families)))
    found = exclusive_pairs(parents, np.concatenate(families).astype(np.int32), 5, old)
    assert (found == found.T).all()
    return found, {(a, b) for a, b in np.argwhere(found).tolist() if a <= b}


def test_what_is_learned():
    # 0 and 1 are rival subjects, 2 an object, 3 repeats and 4 is too rare to tell.
    families = [[0, 2, 3, 3], [1, 2, -1, -1], [0]] * 30 + [[4]]
    first, found = pairs(families)
    assert found == {(0, 0), (1, 1), (2, 2), (0, 1)}
    assert pairs([*families, [0, 0]])[1] == {(1, 1), (2, 2)}
    assert pairs([*families * 20, [0, 0]])[1] >= found
    assert pairs([[2, 2], [3]] * 30, first)[1] == found - {(2, 2)}


def test_a_verb_gets_one_subject(scratch):
    dog, barks, loudly = ("dog", "N"), ("barks", "V"), ("loudly", "R")
    sentences = [[dog, barks], [barks, dog], [loudly, loudly, barks]] * 25
    trees = [
        [(2, "subject"), (0, "top")],
        [(0, "top"), (1, "subject")],
        [(3, "other"), (3, "other"), (0, "top")],
    ] * 25
    slpy.Parser(order=1).fit(sentences, trees).save("model")
    parser, sentence = slpy.load("model"), [dog, barks, dog]
    for tree in parser.predict([sentence] * 2):
        assert sorted(tree) == [(0, "top"), (2, "other"), (2, "subject")]
    parser.model_.labeller.exclusive[:] = 0
    assert parser.predict([sentence]) == [[(2, "subject"), (0, "top"), (2, "subject")]]
