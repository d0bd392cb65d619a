"""Span schemes, against seqeval and against each scheme's own definition."""

import itertools
import random
import re

import pytest
from seqeval.metrics import classification_report

import slpy
from slpy.base.arrays import offsets_of
from slpy.data.column import Column
from slpy.data.spans import SpanLabels, mark_spans
from slpy.tasks.tagging.metrics import score_tags

# A well-formed sentence, as two letters a token.
GRAMMARS = {
    "IOB2": r"(OO|B(.)(I\2)*)*",
    "IOB1": r"(OO|I(.)([IB]\2)*)*",
    "IOBES": r"(OO|S.|B(.)(I\2)*E\2)*",
    "BILOU": r"(OO|U.|B(.)(I\2)*L\2)*",
}
ROLES = {"IOB2": "BI", "IOB1": "BI", "IOBES": "BIES", "BILOU": "BILU"}


def labels_of(scheme):
    return ["O", *(f"{role}-{kind}" for role in ROLES[scheme] for kind in "xy")]


def is_well_formed(scheme, tags):
    return bool(re.fullmatch(GRAMMARS[scheme], "".join(tag[0] + tag[-1] for tag in tags)))


def well_formed(scheme, length=4):
    every = itertools.product(labels_of(scheme), repeat=length)
    return [list(tags) for tags in every if is_well_formed(scheme, tags)]


@pytest.mark.parametrize("scheme", GRAMMARS)
def test_allowed_steps_are_the_schemes_grammar(scheme):
    labels = labels_of(scheme)
    allowed = SpanLabels.of(labels).allowed(scheme)
    for path in itertools.product(range(len(labels)), repeat=3):
        expected = is_well_formed(scheme, [labels[k] for k in path])
        assert allowed[[-1, *path], [*path, -1]].all() == expected


def telling_words(tags):
    """Each word says what its label should be."""
    return [[tag.lower() for tag in sentence] for sentence in tags]


@pytest.mark.parametrize("scheme", GRAMMARS)
def test_predictions_keep_to_the_training_scheme(scheme):
    rng = random.Random(0)
    tags = rng.choices(well_formed(scheme), k=80)
    tagger = slpy.Tagger().fit(telling_words(tags), tags)
    assert tagger.model_.describe()["targets"]["2"]["scheme"] == scheme
    jumbled = [rng.choices(labels_of(scheme), k=rng.randint(1, 6)) for _ in range(300)]
    assert all(is_well_formed(scheme, found) for found in tagger.predict(telling_words(jumbled)))
    assert tagger.predict(telling_words(tags)) == tags


@pytest.mark.parametrize("scheme", GRAMMARS)
def test_scores_equal_seqevals_on_any_sequences(scheme):
    rng = random.Random(1)
    gold = [rng.choices(labels_of(scheme), k=rng.randint(1, 7)) for _ in range(200)]
    found = [[t if rng.random() < 0.8 else rng.choice(labels_of(scheme)) for t in s] for s in gold]
    columns = tuple(Column.of(itertools.chain(*tags)) for tags in (gold, found))
    values = score_tags({"2": columns}, offsets_of(list(map(len, gold))))
    as_iobes = [
        [[tag.replace("L", "E").replace("U", "S") for tag in tags] for tags in side]
        for side in (gold, found)
    ]
    report = classification_report(*as_iobes, output_dict=True)
    for ours, theirs in (values, "micro avg"), *((values["types"][k], k) for k in "xy"):
        expected = [report[theirs][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [ours[k] for k in ("precision", "recall", "f1", "support")] == pytest.approx(
            expected
        )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["B-NP", "I-NP", "O"], True),
        (["B", "I", "O"], True),
        (["I-PER", "O"], True),
        (["B-NP", "I-NP", "NOUN"], False),
        (["S", "E"], False),
        (["O"], False),
    ],
)
def test_the_whole_label_set_decides(labels, expected):
    assert mark_spans(labels) == expected


def test_data_in_no_known_scheme_is_not_forced_into_one():
    tags = [["I-x", "E-x", "O", "E-x"]] * 5
    assert slpy.Tagger().fit(telling_words(tags), tags).predict(telling_words(tags)) == tags
