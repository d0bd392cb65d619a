"""The built-in features. A model stores its own copy, so these may change between releases.

They are written with names such as `tag`, which stand for whatever the columns in use can offer.
A template that needs a column which is not in use is left out.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from slpy._ext.features.tree_templates import MAX_CLASSES
from slpy.features.attributes import Words
from slpy.features.tree_templates import Templates

# The first attribute whose column is in use.
_MEANINGS = {
    "word": ("form:normalised",),
    "stem": ("lemma:normalised", "form:first4"),
    "end": ("form:last2",),
    "letter": ("form:last1",),
    "suffix": ("form:last3",),
    "shape": ("form:initial",),
    "pos": ("upos", "xpos:first2", "form:last2"),
    "tag": ("xpos", "upos", "form:last3"),
    "feats": ("feats",),
    "case": ("feats:case",),
    "kind": ("feats:kind",),
    "agreement": ("feats:agreement",),
    "person": ("feats:person",),
}

PRUNER = {
    "arc": """
        , h.pos, d.pos, h.word, d.word, h.end h.pos, d.end d.pos,
        h-1.pos h.pos, h.pos h+1.pos, d-1.pos d.pos, d.pos d+1.pos,
        h.pos d.pos, h.tag d.tag, h.pos d.word, h.letter h.pos d.letter d.pos,
        h.pos h+1.pos d-1.pos d.pos, h-1.pos h.pos d.pos d+1.pos, h.pos h.kind d.pos d.kind
    """,
    "between": "h.pos, d.pos, h.pos d.pos",
}

FIRST_ORDER = {
    "arc": """
        h.word h.pos, d.word, h-1.pos h.pos, h.pos h+1.pos, d-1.pos d.pos, d.pos d+1.pos,
        h.pos d.pos, h.tag d.tag, h.word d.pos, h.pos d.word, h.word d.word,
        h.word h.tag d.tag, h.tag d.word d.tag, h.stem d.stem, h.shape h.pos d.shape d.pos,
        h.end h.pos d.pos, h.pos d.end d.pos, h.letter h.pos d.letter d.pos,
        h.pos h+1.pos d-1.pos d.pos, h-1.pos h.pos d-1.pos d.pos,
        h.pos h+1.pos d.pos d+1.pos, h-1.pos h.pos d.pos d+1.pos,
        h.tag h+1.tag d.tag, h-1.tag h.tag d.tag, h.tag d-1.tag d.tag, h.tag d.tag d+1.tag,
        h.pos d-1.word d.pos, h-1.word h.pos d.pos, h.pos h+1.word d.pos, h.pos d.pos d+1.word,
        h.word d-1.word d.pos, h.pos d-2.word d.pos,
        h.pos d-2.pos d-1.pos d.pos, h-2.pos h-1.pos h.pos d.pos, h.pos d.pos d+1.pos d+2.pos,
        h.pos h.kind d.pos d.kind, h.pos h.agreement d.pos d.agreement
    """,
    "between": "h.pos d.pos, h.pos d.word",
}

SECOND_ORDER = {
    "arc": FIRST_ORDER["arc"]
    + """,
        h.pos, d.pos, h.stem d.pos, h.pos d.stem, h.end h.pos d.end d.pos,
        h.letter h.pos d.pos, h.pos d.letter d.pos, h.suffix h.pos d.pos, h.pos d.suffix d.pos,
        h.pos h.feats d.pos, h.pos d.pos d.feats, h.pos h.person d.pos d.person,
        h.pos d.pos d.kind, h.pos h.kind d.pos, h.agreement d.agreement,
        h.pos h.case d.pos d.case, h.stem d.pos d.case
    """,
    "between": "h.pos d.pos, h.tag d.tag, h.pos d.word",
    "siblings": """
        h.pos x.pos d.pos, h.tag x.tag d.tag, x.tag d.tag,
        h.word x.pos d.pos, h.pos x.word d.pos, h.pos x.pos d.word, x.word d.word,
        h.end h.pos x.pos d.pos, h.pos x.end x.pos d.pos, h.pos x.pos d.end d.pos,
        h.pos x.letter x.pos d.letter d.pos, h.pos x.pos x.kind d.pos d.kind,
        h.pos x.case d.case, h.pos x.pos d.pos d.kind, h.pos h.kind x.pos d.pos
    """,
    "gap": "x.pos d.pos",
    "grandparent": """
        x.pos h.pos d.pos, x.tag h.tag d.tag, x.tag d.tag,
        x.word h.pos d.pos, x.pos h.word d.pos, x.pos h.pos d.word, x.word d.word,
        x.end x.pos h.pos d.pos, x.pos h.end h.pos d.pos, x.pos x.kind h.pos h.kind d.pos,
        x.pos h.pos h.kind d.pos, x.pos h.case d.word
    """,
    "crossing": ", h.pos, d.pos, d.word, h.pos d.pos, h.letter d.letter, h.agreement d.agreement",
}

RELATIONS = {
    "arc": """
        d.word, d.tag, h.pos, h.word, d.stem d.pos, d.shape d.pos, h.word d.pos, h.stem d.pos,
        h.pos d.word, h.tag d.tag, h.word d.word,
        d.letter d.pos, d.end d.pos, d.suffix d.pos, h.end h.pos d.pos, h.pos d.end d.pos,
        h.letter h.pos d.letter d.pos,
        d-1.pos d.pos d+1.pos, d-1.word d.pos, d.pos d+1.word, h-1.pos h.pos h+1.pos d.pos,
        d.pos d.feats, h.pos h.kind d.pos d.kind, h.pos h.agreement d.pos d.agreement
    """,
    "distance": "h.pos d.pos",
    "grandparent": "x.pos h.pos d.pos",
    "child": "x.word, x.tag d.pos, x.word h.pos d.pos, x.word d.word",
    "edge": "x.tag h.pos d.pos, x.word h.stem",
    "neighbour": "x.tag h.pos d.pos, x.word d.pos",
    "sibling": "x.tag h.pos d.pos",
}

_NAME = re.compile(r"(?<=\.)[a-z]+")


def built_in(
    features: Mapping[str, str],
    families: Sequence[str],
    words: Words,
    use: tuple[str, ...],
    table_bits: int,
) -> Templates:
    meanings = {
        name: attribute
        for name, choices in _MEANINGS.items()
        for attribute in reversed(choices)
        if attribute.partition(":")[0] in ("form", *use)
    }
    templates = {
        family: _spell_out(features[family], meanings) if family in features else []
        for family in families
    }
    return Templates(templates, table_bits, meanings["pos"], _commonest(words, meanings["pos"]))


def table_bits_for(words: Words, weights_per_word: int) -> int:
    """Collisions cost accuracy and size costs speed, so tables grow with the vocabulary.

    A small one gets up to four times its share, as its table still fits the cache.
    """
    n_words = max(words.n_distinct, min(4 * words.n_distinct, 16_384))
    return round(float(np.log2(np.clip(n_words, 256, 32_768) * weights_per_word)))


def _spell_out(text: str, meanings: Mapping[str, str]) -> list[str]:
    usable = (t for t in text.split(",") if meanings.keys() >= set(_NAME.findall(t)))
    spelled = (_NAME.sub(lambda name: meanings[name[0]], template) for template in usable)
    # With one tag column, `pos` and `tag` may be the same.
    return list(dict.fromkeys(" ".join(sorted(set(t.split()))) for t in spelled))


def _commonest(words: Words, attribute: str) -> list[str]:
    column = words.values(attribute)
    counts: Counter[str] = Counter()
    for value, count in zip(column.strings, np.bincount(column.ids).tolist(), strict=False):
        counts[value] += count
    return sorted(+counts, key=lambda value: (-counts[value], value))[: MAX_CLASSES - 1]
