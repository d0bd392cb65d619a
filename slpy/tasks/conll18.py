"""The table of the CoNLL 2018 shared task (Zeman et al. 2018), across different tokenisations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slpy.base.arrays import Doubles, Mask, Offsets
from slpy.data.alignment import Alignment, Segmentation
from slpy.data.checks import checked_heads
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.reports.tables import percent, table
from slpy.tasks.metrics import (
    Evaluation,
    Ratio,
    fraction,
    precision_recall,
    universal_features,
    without_subtype,
)

SEGMENTATION = ("tokens", "sentences", "words")
_TITLES = {
    **{name: name.title() for name in SEGMENTATION},
    "upos": "UPOS",
    "xpos": "XPOS",
    "ufeats": "UFeats",
    "alltags": "AllTags",
    "lemmas": "Lemmas",
    **{name: name.upper() for name in ("uas", "las", "clas", "mlas", "blex")},
}
METRICS = tuple(_TITLES)
# The first of these that is scored is the main score.
_MAIN = ("las", "upos", "words")

_CONTENT_RELATIONS = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed"  # noqa: SIM905
    " flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative"
    " xcomp".split()
)
_FUNCTION_RELATIONS = frozenset(("aux", "case", "cc", "clf", "cop", "det", "mark"))


class _Items(NamedTuple):
    """What one metric counts, each item as the place in the text where it starts."""

    right: Offsets
    predicted: Offsets
    gold: Offsets
    n_aligned: int | None = None


def compare(gold: Corpus, predicted: Corpus, names: Sequence[str] = METRICS) -> Evaluation:
    """The F1 of each named metric, and its other figures under "metrics".

    The corpora must hold the same text. If the gold one has no trees, their scores are None.
    """
    gold.check_not_empty("score")
    alignment = Alignment.of(Segmentation.of(gold), Segmentation.of(predicted))
    items = _segmentation_items(alignment)
    if not items.keys() >= {*names}:
        items |= _annotation_items(alignment)
    scored = {name: items[name] for name in names if name in items}
    rows = {name: _figures(found) for name, found in scored.items()}
    f1 = {name: rows[name]["f1"] if name in rows else None for name in names}
    bounds = alignment.gold.sentence_bounds
    main = next((name for name in _MAIN if name in scored), None)
    order = sorted(scored, key=lambda name: name != main)
    ratios = {name: _by_sentence(scored[name], bounds) for name in order}
    return Evaluation({**f1, "metrics": rows}, _table(rows), ratios)


def _segmentation_items(alignment: Alignment) -> dict[str, _Items]:
    gold, predicted = alignment.gold, alignment.predicted
    return {
        "tokens": _same_pieces(gold.token_bounds, predicted.token_bounds),
        "sentences": _same_pieces(gold.sentence_bounds, predicted.sentence_bounds),
        "words": _Items(gold.starts[alignment.gold_rows], predicted.starts, gold.starts),
    }


def _same_pieces(gold: Offsets, predicted: Offsets) -> _Items:
    """From the bounds at which each corpus cuts the text."""
    _, ours, theirs = np.intersect1d(gold[:-1], predicted[:-1], return_indices=True)
    right = ours[gold[ours + 1] == predicted[theirs + 1]]
    return _Items(gold[right], predicted[:-1], gold[:-1])


def _annotation_items(alignment: Alignment) -> dict[str, _Items]:
    corpora = alignment.gold.corpus, alignment.predicted.corpus
    upos, xpos, lemmas = (
        alignment.agree(*(_column(corpus, name) for corpus in corpora))
        for name in ("upos", "xpos", "lemma")
    )
    feats = alignment.agree(*(_column(c, "feats").map(universal_features) for c in corpora))
    lemmas |= _column(corpora[0], "lemma").matches(BLANK.__eq__)[alignment.gold_rows]
    of_all = {"upos": upos, "xpos": xpos, "ufeats": feats, "alltags": upos & xpos & feats}
    items = _word_items(alignment, {**of_all, "lemmas": lemmas})
    if corpora[0].filled("head"):
        checked_heads(corpora[0])
        items |= _tree_items(alignment, upos & feats, lemmas)
    return items


def _tree_items(alignment: Alignment, tags: Mask, lemmas: Mask) -> dict[str, _Items]:
    relations = [
        _column(side.corpus, "deprel").map(without_subtype)
        for side in (alignment.gold, alignment.predicted)
    ]
    content, function = (
        [column.matches(kind.__contains__) for column in relations]
        for kind in (_CONTENT_RELATIONS, _FUNCTION_RELATIONS)
    )
    uas = alignment.has_right_head
    las = uas & alignment.agree(*relations)
    mlas = las & tags & _has_right_function_words(alignment, las & tags, *function)
    return {
        **_word_items(alignment, {"uas": uas, "las": las}),
        **_word_items(alignment, {"clas": las, "mlas": mlas, "blex": las & lemmas}, *content),
    }


def _has_right_function_words(
    alignment: Alignment, is_right: Mask, in_gold: Mask, in_predicted: Mask
) -> Mask:
    """[pair]: whether every function word under the gold word is right, and none is added."""

    def children(heads: Offsets, chosen: Mask) -> Offsets:
        return np.bincount(heads[chosen & (heads >= 0)], minlength=len(heads))

    rows, heads = alignment.gold_rows, alignment.gold.heads
    is_found = np.zeros_like(in_gold)
    is_found[rows] = is_right
    wanted, right = children(heads, in_gold)[rows], children(heads, in_gold & is_found)[rows]
    found = children(alignment.predicted.heads, in_predicted)[alignment.predicted_rows]
    return np.equal(right, wanted) & np.equal(right, found)


def _word_items(
    alignment: Alignment,
    tests: dict[str, Mask],
    in_gold: Mask | None = None,
    in_predicted: Mask | None = None,
) -> dict[str, _Items]:
    """`tests` say which pairs are right. The masks say which words count; by default, all."""
    gold, predicted, rows = alignment.gold.starts, alignment.predicted.starts, alignment.gold_rows
    counts = np.ones(len(rows), np.bool_) if in_gold is None else in_gold[rows]
    wanted = gold if in_gold is None else gold[in_gold]
    found = predicted if in_predicted is None else predicted[in_predicted]
    return {
        name: _Items(gold[rows[is_right & counts]], found, wanted, int(counts.sum()))
        for name, is_right in tests.items()
    }


def _column(corpus: Corpus, name: str) -> Column:
    return corpus.filled(name) or Column.repeat(BLANK, corpus.n_rows)


def _figures(items: _Items) -> dict[str, float]:
    figures = precision_recall(len(items.right), len(items.predicted), len(items.gold))
    if items.n_aligned is not None:
        figures["aligned_accuracy"] = fraction(len(items.right), items.n_aligned)
    return figures


def _by_sentence(items: _Items, bounds: Offsets) -> Ratio:
    """F1, with each item in the gold sentence where it starts, so that systems can be paired."""

    def count(places: Offsets) -> Doubles:
        before = np.searchsorted(places, bounds[:-1])
        return np.diff(before, append=len(places)).astype(np.float64)

    return Ratio(2 * count(items.right), count(items.predicted) + count(items.gold))


def _table(rows: dict[str, dict[str, float]]) -> str:
    keys = ("precision", "recall", "f1", "aligned_accuracy")
    shown = [key for key in keys if any(key in row for row in rows.values())]
    return table(
        ["metric", *(key.replace("_", " ") for key in shown)],
        (
            [_TITLES[name], *(percent(row[key]) if key in row else "" for key in shown)]
            for name, row in rows.items()
        ),
    )
