"""What a classifier reads of a corpus: its vectors, or columns of text and numbers."""

import logging
import re
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Offsets, offsets_of, run_of
from slpy.base.errors import DataError, UsageError
from slpy.base.state import State, require, stored_strings
from slpy.data.checks import quote, whole_numbers
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.features.named import NamedFeatures
from slpy.features.ngrams import TextFeatures
from slpy.features.numbers import NumberFeatures, holds_numbers
from slpy.features.weights import Items, Weights
from slpy.tasks.multiclass.labels import PREDICTED, check_column
from slpy.tasks.multiclass.vector_input import VectorInput

Features = TextFeatures | NumberFeatures

_KINDS: dict[str, type[Features]] = {"text": TextFeatures, "number": NumberFeatures}
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z]I[dD]")
# Fewer rows than this may differ, or count up, by chance.
_ROWS_TO_TELL_IDS = 10
_MOST_NAMED = 50


class ColumnInput:
    """Each column has features of its own, which are numbered one column after another."""

    kind = "columns"

    def __init__(self, parts: dict[str, Features]) -> None:
        self.parts = parts
        self.columns = tuple(parts)
        self.is_text = all(part.kind == "text" for part in parts.values())
        self._firsts = list(accumulate(map(len, parts.values()), initial=0))

    def __len__(self) -> int:
        return self._firsts[-1]

    def check(self, corpus: Corpus) -> None:
        self._sources(corpus)

    def items(self, corpus: Corpus) -> Items:
        parts = zip(self.parts.values(), self._sources(corpus), strict=True)
        return self._side_by_side([part.items(corpus, source) for part, source in parts])

    def extended(self, corpus: Corpus) -> tuple[Self, Items, Offsets]:
        parts = zip(self.parts.values(), self._sources(corpus), strict=True)
        results = [part.extended(corpus, source) for part, source in parts]
        grown = type(self)(dict(zip(self.columns, [part for part, _ in results], strict=True)))
        shifts = np.subtract(grown._firsts, self._firsts)[:-1]
        new_ids = np.arange(len(self)) + np.repeat(shifts, np.diff(self._firsts))
        return grown, grown._side_by_side([items for _, items in results]), new_ids

    def pruned(self, weights: Weights) -> tuple[Self, Weights]:
        return self, weights  # an n-gram with no weight still counts in its text's length

    def name(self, feature: int) -> str:
        k = run_of(self._firsts, feature)
        name = self.parts[self.columns[k]].name(feature - self._firsts[k])
        return name if len(self.parts) == 1 else f"{self.columns[k]}: {name}"

    def describe(self) -> dict[str, Any]:
        return {"input": self.kind, "use": {name: part.kind for name, part in self.parts.items()}}

    def state(self) -> State:
        parts = [{"kind": part.kind, **part.state()} for part in self.parts.values()]
        return {"kind": self.kind, "columns": list(self.columns), "parts": parts}

    def _sources(self, corpus: Corpus) -> tuple[str, ...]:
        """The corpus's name for each of the model's columns."""
        if corpus.vectors:
            raise DataError(
                f"{corpus.start}: these are vectors, but the model was trained on text;"
                " give it text, or train a model on vectors"
            )
        if corpus.format == "table":
            if len(corpus.columns) == 1 and self.columns == ("text",):
                return tuple(corpus.columns)
            for name in self.columns:
                check_column(corpus, name, "which the model reads")
            return self.columns
        if len(self.columns) > 1 or not self.is_text:
            raise DataError(
                f"{corpus.start}: this is plain text, but the model reads a table; give it one"
                f" whose header names {', '.join(map(quote, self.columns))}"
            )
        return ("text",)

    def _side_by_side(self, parts: list[Items]) -> Items:
        if len(parts) == 1:
            return parts[0]
        offsets = offsets_of(np.sum([np.diff(part.offsets) for part in parts], axis=0))
        features, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
        ends = offsets[:-1].copy()
        for part, first in zip(parts, self._firsts, strict=False):
            sizes = np.diff(part.offsets)
            places = np.arange(len(part.features)) + np.repeat(ends - part.offsets[:-1], sizes)
            features[places], values[places] = part.features + first, part.values
            ends += sizes
        return Items(offsets, features, values)


Input = VectorInput | ColumnInput


def input_for(corpus: Corpus, target: str, use: Sequence[str] | None) -> Input:
    """An input with no features yet, of the kind that this training corpus calls for."""
    if corpus.vectors:
        return VectorInput(NamedFeatures([]))
    if corpus.format != "table":
        return ColumnInput({"text": TextFeatures.empty()})
    parts: dict[str, Features] = {}
    for name in use or _likely_inputs(corpus, target):
        check_column(corpus, name, "which --use names")
        if name == target:
            raise UsageError(f"--use names {quote(name)}, which is the column to predict")
        parts[name] = (
            NumberFeatures() if holds_numbers(corpus.columns[name]) else TextFeatures.empty()
        )
    named = islice(parts.items(), _MOST_NAMED)
    read = ", ".join(f"{quote(name)} ({part.kind})" for name, part in named)
    if len(parts) > _MOST_NAMED:
        read += f" and {len(parts) - _MOST_NAMED:,} more, which `slpy inspect` lists"
    logging.getLogger("slpy").info(f"predicting {quote(target)} from {read}")
    return ColumnInput(parts)


def input_from_state(state: State) -> Input:
    if state["kind"] == VectorInput.kind:
        return VectorInput(NamedFeatures.from_state(state))
    parts = [_KINDS[part["kind"]].from_state(part) for part in state["parts"]]
    require(state["kind"] == ColumnInput.kind and parts)
    return ColumnInput(dict(zip(stored_strings(state["columns"]), parts, strict=True)))


def _likely_inputs(corpus: Corpus, target: str) -> list[str]:
    others = [name for name in corpus.columns if name not in (target, PREDICTED)]
    ids = [name for name in others if len(others) > 1 and _holds_ids(name, corpus.columns[name])]
    names = [name for name in others if name not in ids and any(corpus.columns[name].strings)]
    if not names:
        raise DataError(
            f"{corpus.name}:1: the table has nothing to learn from beside {quote(target)};"
            " name the columns to read with --use"
        )
    for name in ids:
        logging.getLogger("slpy").info(f"leaving out {quote(name)}, which holds ids (see --use)")
    return names


def _holds_ids(name: str, column: Column) -> bool:
    """In a file that is sorted by label, row numbers would give the answer away."""
    if len(column.strings) < len(column.ids):
        return False
    if _ID_NAME.fullmatch(name):
        return True
    numbers = whole_numbers(column)
    if len(numbers) < _ROWS_TO_TELL_IDS or numbers[0] < 0:
        return False
    # Rows may have been taken out, as for a fold.
    return bool((np.diff(numbers) > 0).all() and np.ptp(numbers) < 4 * len(numbers))
