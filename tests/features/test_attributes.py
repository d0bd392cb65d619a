"""The table of attributes, whose names saved models rely on."""

import pytest

from slpy._ext.features.attribute_hashes import AttributeHasher
from slpy.features.attributes import ATTRIBUTES

WORDS = ["B52s", "b17s", "NATO", "a", "A", "Éa", "東a", "🙂a", "Case=Nom|Mood=Ind", "Case=Nom"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lower", ["b52s", "b17s", "nato", "a"]),
        ("normalised", ["b00s", "b00s", "nato", "a"]),
        ("shape", ["Xdx", "xdx", "X", "x"]),
        ("initial", ["A", "a", "AA", "a"]),
        ("suffix2", ["2s", "7s", "to", ""]),
        ("last2", ["2s", "7s", "to", "a"]),
    ],
)
def test_meanings(name, expected):
    assert ATTRIBUTES[name].of(WORDS[:4]) == expected


def test_an_infix_lies_inside_the_word():
    assert ATTRIBUTES["infix2"].of(["Yapılmadı", "abcdef", "abcde"]) == ["lma", "bcd", ""]


def test_hashes_are_equal_just_where_the_texts_are():
    hashes = AttributeHasher(list(ATTRIBUTES.values())).hashes(WORDS).ravel().tolist()
    texts = [
        None if attribute.size and not text else text
        for attribute in ATTRIBUTES.values()
        for text in attribute.of(WORDS)
    ]
    assert len(set(zip(texts, hashes, strict=True))) == len(set(texts)) == len(set(hashes))
    assert [text is None for text in texts] == [value == 0 for value in hashes]
