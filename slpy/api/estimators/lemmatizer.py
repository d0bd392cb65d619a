"""Lemmatising from Python."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn, by_sentence, labelled_sentences
from slpy.base.errors import DataError
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import (
    as_corpus,
    check_same_length,
    labelled_corpus,
    nested_lists,
)
from slpy.data.from_python.sentences import Sentences
from slpy.data.from_python.trees import tree_corpus
from slpy.tasks.base import TrainingData
from slpy.tasks.lemmatising.model import LemmatizerModel
from slpy.tasks.lemmatising.options import LemmatizerOptions


class Lemmatizer(BuiltIn[LemmatizerModel]):
    """Gives each word its dictionary form.

    X is a Corpus, or a list of sentences with a list of lemmas for each in y, where None or "_"
    is a lemma that is not known. A token is a dict with "form" and any of "upos", "xpos" and
    "feats"; or a (word, tag) pair; or a word.

    use: the columns to read beside the word. By default the filled ones of upos, xpos and feats.
    The other keywords are those of every `Estimator`.
    """

    def __init__(self, *, use: str | Sequence[str] | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.use = use

    def predict(self, X: Corpus | Sentences) -> list[list[str]]:
        """The lemmas of each sentence."""
        sentences: Any = X if as_corpus(X) is not None else nested_lists(X, "X")
        lemmas = self._model.predict(self._checked(sentences))["lemma"]
        return by_sentence(lemmas.cells(), sentences)

    def score(self, X: Corpus | Sentences, y: Sentences | None = None) -> float:
        """The share of right lemmas, as `slpy lemma evaluate` scores them."""
        gold = labelled_corpus(X, y, partial(_gold_corpus, use=self._model.schema.inputs))
        return self._evaluate(gold).main[1].value

    def _shown_parameters(self) -> dict[str, Any]:
        return super()._shown_parameters() | {"use": self._model.schema.inputs}

    def _inputs(self, X: Any) -> Corpus:
        return _corpus(nested_lists(X, "X"), self._model.schema.inputs)

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        given = LemmatizerOptions.given_to("train", use=self.use).use or ()
        use = init._model.schema.inputs if init else given
        return labelled_sentences(partial(_gold_corpus, use=use), X, y, sample_weight, dev)


def _corpus(sentences: list[list[Any]], use: Sequence[str]) -> Corpus:
    """A pair's tag is UPOS, unless the lemmatiser reads XPOS instead."""
    return tree_corpus(sentences, "xpos" if "xpos" in use and "upos" not in use else "upos")


def _gold_corpus(X: Any, y: Any, use: Sequence[str]) -> Corpus:
    sentences, lemmas = nested_lists(X, "X"), nested_lists(y, "y")
    check_same_length(len(sentences), len(lemmas))
    for number, (sentence, cells) in enumerate(zip(sentences, lemmas, strict=True)):
        if len(sentence) != len(cells):
            raise DataError(f"example {number}: {len(sentence)} words but {len(cells)} lemmas")
        if wrong := [cell for cell in cells if not isinstance(cell, str | None)]:
            raise DataError(f"example {number}: a lemma must be a string, not {wrong[0]!r:.60}")
    column = Column.of(cell or BLANK for cells in lemmas for cell in cells)
    return _corpus(sentences, use).with_columns({"lemma": column})
