"""The accuracy of lemmas, as UD's `udeval` counts it."""

from typing import Any

import numpy as np

from slpy.base.arrays import Mask, run_sums
from slpy.base.errors import DataError
from slpy.base.messages import warn
from slpy.base.wording import either
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.predictions import check_aligned, warn_if_tags_copied
from slpy.reports.tables import percent, table
from slpy.tasks.lemmatising.options import LemmatizerOptions
from slpy.tasks.metrics import CONFUSIONS_SHOWN, Evaluation, Ratio, confusions

# With a larger share of gold lemmas missing, the score misleads.
_FEW_MISSING = 0.02


def gold_lemmas(corpus: Corpus, purpose: str) -> Column:
    if (lemmas := corpus.filled("lemma")) is None:
        cause = f"the {corpus.format} format has none, so use CoNLL-U"
        if "lemma" in corpus.columns:
            cause = "the LEMMA column is all _"
        raise DataError(f"{corpus.where(0)}: there are no lemmas to {purpose}; {cause}")
    return lemmas


def is_right(gold: Column, predicted: Column) -> Mask:
    """Where the gold lemma is `_`, any answer is right."""
    right: Mask = (predicted.ids_in(gold.strings) == gold.ids) | gold.matches(BLANK.__eq__)
    return right


def compare(gold: Corpus, predicted: Corpus, options: LemmatizerOptions) -> Evaluation:
    check_aligned(gold, predicted, gold.words, predicted.words)
    expected = gold_lemmas(gold, "score")
    if (found := predicted.filled("lemma")) is None:
        remedy = either("run `slpy lemma predict`", "annotate it with a Lemmatizer")
        raise DataError(f"{predicted.where(0)}: there are no lemmas; {remedy} first")
    warn_if_tags_copied(predicted, "lemma", expected, found)
    return score_lemmas(gold, expected, found)


def score_lemmas(
    gold: Corpus, expected: Column, found: Column, unseen: Mask | None = None
) -> Evaluation:
    right = is_right(expected, found)
    if (n_missing := int(expected.matches(BLANK.__eq__).sum())) > _FEW_MISSING * gold.n_rows:
        warn(f"{gold.name}: {n_missing:,} words have no lemma, and count as right, as in udeval")
    accuracy = Ratio(run_sums(right, gold.offsets), np.diff(gold.offsets).astype(np.float64))
    figures: dict[str, Any] = {"lemmas": accuracy.value}
    if unseen is not None and unseen.any():
        figures["unseen_lemmas"] = float(right[unseen].mean())
    names = {"lemmas": "lemmas", "unseen_lemmas": "of unseen words"}
    counts = {"words": gold.n_rows, "sentences": gold.n_groups}
    text = table([], [*((names[n], percent(x)) for n, x in figures.items()), *counts.items()])
    commonest = confusions(expected.take(~right), found.take(~right))[:CONFUSIONS_SHOWN]
    if commonest:
        text += "\n\n" + table(["gold lemma", "predicted", "count"], commonest, 2)
    return Evaluation(figures | counts, text, {"lemmas": accuracy})
