"""Whether predictions belong to the gold data that they are scored against."""

from collections.abc import Iterable

import numpy as np

from slpy.base.errors import DataError
from slpy.base.messages import note, warn
from slpy.data.column import Column
from slpy.data.corpus import Corpus

# With so many tokens, a tagger that makes no mistake is suspect.
_SUSPECT_TOKENS = 2


def check_aligned(
    gold: Corpus, predicted: Corpus, ours: Column | None = None, theirs: Column | None = None
) -> None:
    """Name the first place where two files differ in where groups end, or in the given words."""
    gold.check_not_empty("score")
    unit = gold.unit.value[0]
    shared = min(gold.n_groups, predicted.n_groups) + 1
    uneven = np.flatnonzero(gold.offsets[:shared] != predicted.offsets[:shared])
    last = int(uneven[0]) if len(uneven) else shared - 1
    rows = min(gold.offsets[last], predicted.offsets[last])
    if ours and theirs:
        for row in np.flatnonzero(theirs.ids_in(ours.strings)[:rows] != ours.ids[:rows])[:1]:
            raise DataError(
                f"{predicted.where(row)}: found {theirs.cell(row)!r} where {gold.where(row)}"
                f" has {ours.cell(row)!r}; the files must hold the same text"
            )
    if len(uneven):
        start = int(gold.offsets[last - 1])
        raise DataError(
            f"{predicted.where(start)}: this {unit} has {predicted.offsets[last] - start} tokens,"
            f" but the one at {gold.where(start)} has {gold.offsets[last] - start}"
        )
    if gold.n_groups != predicted.n_groups:
        shorter, longer = sorted((gold, predicted), key=lambda corpus: corpus.n_groups)
        raise DataError(
            f"{longer.where(rows)}: {shorter.name} ends before this {unit};"
            f" it has {shorter.n_groups} and this file has {longer.n_groups}"
        )


def warn_if_tags_copied(predicted: Corpus, name: str, gold: Column, found: Column) -> None:
    if not predicted.answers and len(gold.ids) >= _SUSPECT_TOKENS and gold.equals(found):
        warn(
            f"{predicted.name}: column {name} is identical to the gold one;"
            " it was probably copied, not predicted"
        )


def warn_if_trees_copied(gold: Corpus, predicted: Corpus) -> None:
    def identical(names: Iterable[str]) -> str:
        pairs = ((n, gold.filled(n), predicted.columns.get(n)) for n in names)
        same = (name for name, ours, theirs in pairs if ours and theirs and ours.equals(theirs))
        return " and ".join(name.upper() for name in same if name not in predicted.answers)

    if copied := identical(("head", "deprel")):
        warn(f"{predicted.name}: identical to the gold file in {copied}; probably copied")
    elif copied := identical(("upos", "xpos")):
        note(
            f"{predicted.name}: identical to the gold file in {copied}; these are probably scores"
            " with gold tags"
        )
