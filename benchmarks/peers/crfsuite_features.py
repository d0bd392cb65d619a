"""CRFsuite's features, as lists of strings. What depends on one word is worked out once."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import add

Items = list[list[str]]

_PAD = ["<pad>"] * 2


def spelling_in_context(words: list[str]) -> Items:
    """Each word's spelling, the words up to two away, and the neighbours' endings."""
    windows = _windows([word.lower() for word in words])
    return [
        [*_spelling(word), f"-2={a}", f"-1={b}", f"+1={d}", f"+2={e}", f"<{b[-3:]}", f">{d[-3:]}"]
        for word, (a, b, _, d, e) in zip(words, windows, strict=True)
    ]


def chunk_features(words: list[str], tags: list[str]) -> Items:
    """Word and tag n-grams in a window of five."""
    return list(map(add, _word_ngrams(words), _tag_ngrams(tags)))


def entity_features(words: list[str], tags: list[str]) -> Items:
    """The tagger's, and tag n-grams in a window of three, which beats five on the dev file."""
    return [
        [*item, f"t-1={b}", f"t={c}", f"t+1={d}", f"2t-1={b}|{c}", f"2t={c}|{d}"]
        for item, (_, b, c, d, _) in zip(spelling_in_context(words), _windows(tags), strict=True)
    ]


def tutorial_features(words: list[str], tags: list[str]) -> Items:
    """What sklearn-crfsuite's tutorial on CoNLL-2002 reads of each word and its neighbours."""
    shared = [
        [f"w={word.lower()}", f"t={tag}", f"t2={tag[:2]}"]
        + ["title"] * word.istitle()
        + ["upper"] * word.isupper()
        for word, tag in zip(words, tags, strict=True)
    ]
    before = [["BOS"], *([f"-{name}" for name in names] for names in shared[:-1])]
    after = [*([f"+{name}" for name in names] for names in shared[1:]), ["EOS"]]
    return [
        ["bias", f"s3={word[-3:]}", f"s2={word[-2:]}", *["digit"] * word.isdigit(), *a, *b, *c]
        for word, a, b, c in zip(words, shared, before, after, strict=True)
    ]


def _word_ngrams(words: list[str]) -> Items:
    return [
        [f"w-2={a}", f"w-1={b}", f"w={c}", f"w+1={d}", f"w+2={e}", f"w-1w={b}|{c}", f"ww+1={c}|{d}"]
        for a, b, c, d, e in _windows(words)
    ]


def _tag_ngrams(tags: list[str]) -> Items:
    return [
        [
            f"t-2={a}", f"t-1={b}", f"t={c}", f"t+1={d}", f"t+2={e}",
            f"2t-2={a}|{b}", f"2t-1={b}|{c}", f"2t={c}|{d}", f"2t+1={d}|{e}",
            f"3t-2={a}|{b}|{c}", f"3t-1={b}|{c}|{d}", f"3t={c}|{d}|{e}",
        ]
        for a, b, c, d, e in _windows(tags)
    ]  # fmt: skip


def _windows(cells: list[str]) -> Iterator[tuple[str, ...]]:
    padded = [*_PAD, *cells, *_PAD]
    return zip(*(padded[start:] for start in range(5)), strict=False)


@cache
def _spelling(word: str) -> list[str]:
    lower = word.lower()
    shape = "".join(kind for kind, _ in groupby(map(_kind, word)))
    features = ["bias", "w=" + word, "l=" + lower, "shape=" + shape]
    for n in range(1, min(4, len(word)) + 1):
        features += ["p=" + lower[:n], "s=" + lower[-n:]]
    # Has a digit, a hyphen, a capital.
    return features + [flag for flag in "d-X" if flag in shape]


def _kind(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    return "d" if character.isdigit() else character
