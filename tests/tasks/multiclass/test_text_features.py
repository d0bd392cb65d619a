import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features import alphabet
from slpy.features import ngrams as text_features
from slpy.features.ngrams import Sizes, TextFeatures

NOTHING = Sizes(0, 0, 0, 0, 0, 0)


def texts(*cells):
    return Corpus(np.arange(len(cells) + 1), {"text": Column.of(cells)})


def learn(*cells, sizes=None):
    start = TextFeatures.empty()
    start.sizes = sizes or start.sizes
    return start.extended(texts(*cells), "text")


def names(text, **sizes):
    features, items = learn(text, sizes=NOTHING._replace(**sizes))
    return [features.name(feature) for feature in items.features]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Don’t pay $5.20!", "don ' t pay $ 5 . 20 !"),
        ("STRASSE Straße ΟΔΟΣ οδος İzmir", "strasse οδοσ izmir"),
        ("Привет,\xa0мир\u2028\x00да", "привет , мир да"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("مَرْحَبًا بك", "مَرْحَبًا بك"),
        ("안녕 하세요", "안녕 하세요"),
        ("我用ｉＰｈｏｎｅ１５。", "我 用 iphone15 。"),
        ("コーヒが好き", "コ ー ヒ が 好 き"),
        ("กินข้าว๒๕", "กิ น ข้ า ว ๒๕"),
        ("co\xadop cafe\u0301 ❤\ufe0f😀", "coop café ❤ 😀"),
        ("\u0301a \ud800", "\u0301 a \ufffd"),
        (" \t", ""),
    ],
)
def test_tokens(text, tokens):
    assert names(text, words=1) == tokens.split()


def test_scripts_without_spaces_get_longer_ngrams():
    found = names("a b c 北京市", words=2, unspaced=3)
    assert [name for name in found if name.count(" ") > 1] == ["北 京 市"]


def test_pieces_count_characters():
    assert names("да ёжик", shortest_piece=4, longest_piece=4) == ["ёжи…", "…ёжик…", "…жик"]


def test_shapes_and_early_words():
    assert names("Ask ООН 2x ++", shapes=1) == ["<Capital>", "<CAPITALS>", "<number>"]
    assert names("one two three", early=2) == ["<early> one", "<early> two"]


def reference_ngrams(text):
    """The default features of ASCII text, spelled as the model stores them."""
    words = re.findall(r"[A-Za-z0-9]+|\S", text)
    tokens = ["^^", *map(str.lower, words), "$$"]
    patterns = {"##": r"\d.*", "++": "[A-Z].*[A-Z0-9]", "+-": "[A-Z].*"}
    shapes = [
        next((sign for sign, shape in patterns.items() if re.fullmatch(shape, word)), word.lower())
        for word in ["^^", *words, "$$"]
    ]
    found = {f" ~~ {token} " for token in tokens[1:-1][:5]}
    for row in tokens, shapes:
        found |= {f" {token} " for token in row[1:-1]}
        found |= {f" {row[k]} {row[k + 1]} " for k in range(len(row) - 1)}
    return found | {f" {t} "[k : k + 4] for t in tokens[1:-1] for k in range(len(t) - 1)}


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.text("abAB1 ^$+-#", max_size=40), min_size=1, max_size=8))
def test_vectors_equal_a_plain_implementation(cells):
    features, items = learn(*cells)
    stored = features.vocabulary.names().tobytes().decode().split("\n")
    expected = [reference_ngrams(cell) for cell in cells]
    for row, ngrams in enumerate(expected):
        span = slice(*items.offsets[row : row + 2])
        found = [stored[feature] for feature in items.features[span]]
        assert sorted(found) == sorted(ngrams)
        counts = np.array([sum(ngram in other for other in expected) for ngram in found])
        values = 1 + np.log((1 + len(cells)) / (1 + counts))
        values *= [1 if ngram[0] == ngram[-1] == " " else 0.5 for ngram in found]
        np.testing.assert_allclose(items.values[span], values / np.linalg.norm(values), rtol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.text(st.characters()), min_size=1, max_size=5))
def test_stored_features_give_the_items_of_training(cells):
    features, items = learn(*cells)
    again = TextFeatures.from_state(features.state()).items(texts(*cells), "text")
    for found, expected in zip(again, items, strict=True):
        np.testing.assert_array_equal(found, expected)


def test_long_texts_count_repeats_and_drop_rare_phrases():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdef"), 5)) for _ in range(300)]
    rows = [[*rng.choice(words, 150), *["the"] * 300] for _ in range(6)]
    features, items = learn(*map(" ".join, rows))
    expected = []
    for row in rows:
        pairs = pairwise(["^^", *row, "$$"])
        ngrams = [f" {a} {b} " for a, b in pairs] + [f" ~~ {word} " for word in row[:5]]
        ngrams += [f" {word} "[k : k + 4] for word in row for k in range(len(word) - 1)]
        expected.append(Counter(ngrams + [f" {word} " for word in row]))
    n_texts = Counter(ngram for counts in expected for ngram in counts)
    stored = features.vocabulary.names().tobytes().decode().split("\n")
    for row, counts in enumerate(expected):
        values = {
            ngram: (1 + np.log(min(count, 255))) * (1 + np.log(7 / (1 + n_texts[ngram]))) * scale
            for ngram, count in counts.items()
            if (scale := {1: 0.25, 0: 0.25, 2: 1, 3: 0.5}[ngram.count(" ")]) == 1
            or n_texts[ngram] > 2
        }
        length = np.linalg.norm(list(values.values()))
        span = slice(*items.offsets[row : row + 2])
        found = dict(
            zip([stored[k] for k in items.features[span]], items.values[span], strict=True)
        )
        assert found == pytest.approx({k: value / length for k, value in values.items()}, rel=1e-5)

    # Short texts later on change neither the weighting nor the n-grams that are known.
    grown, _ = TextFeatures.from_state(features.state()).extended(texts("new words"), "text")
    for found, before in zip(grown.items(texts(*map(" ".join, rows)), "text"), items, strict=True):
        np.testing.assert_array_equal(found, before)


def test_an_alphabets_table_is_small_and_has_every_entry():
    letters = alphabet.Alphabet.common().extended(["北京 ёж \U0010ffff"])
    pages, entries = letters.table
    codes = np.arange(0x110000)
    expected = np.tile(entries[0], (len(codes), 1))
    expected[letters.codes] = letters.entries
    np.testing.assert_array_equal(entries[pages[codes // 64] * 64 + codes % 64], expected)
    assert entries[0, 3:6].tobytes().decode() == "\ufffd"
    assert pages.nbytes + entries.nbytes < 50_000


def test_a_long_text_with_many_ngrams():
    features, items = learn(" ".join(map(str, range(50_000))), sizes=NOTHING._replace(words=1))
    assert items.features.tolist() == list(range(50_000))
    assert features.name(49_999) == "49999"


def test_unseen_characters_leave_their_neighbours_known():
    features, _ = learn("hello ёж", sizes=NOTHING._replace(words=1))
    items = features.items(texts("𐍈«HELLO»🙂ЁЖ", "𐍈"), "text")
    assert items.offsets.tolist() == [0, 2, 2]


def test_an_old_model_ignores_new_rules(monkeypatch):
    features, items = learn("Words über 北京")
    monkeypatch.setattr(text_features, "_SHORT_TEXTS", text_features.Weighting(9, 9, 9, 1))
    monkeypatch.setattr(Sizes.__new__, "__defaults__", (1,) * 6)
    monkeypatch.setattr(alphabet, "_role_and_spelling", lambda _: (alphabet.Role.SYMBOL, b"?"))
    old = TextFeatures.from_state(features.state())
    np.testing.assert_array_equal(old.items(texts("Words über 北京"), "text").values, items.values)
    assert len(learn("Words über 北京")[0]) < len(old)
