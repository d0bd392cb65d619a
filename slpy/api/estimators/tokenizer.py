"""Tokenising from Python."""

from collections.abc import Iterable
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn
from slpy.base.errors import DataError, UsageError
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus, checked_list
from slpy.data.passages import text_corpus
from slpy.tasks.base import TrainingData
from slpy.tasks.tokenising.model import TokeniserModel


class Tokenizer(BuiltIn[TokeniserModel]):
    """Finds the sentences, tokens and multiword tokens of raw text.

    It is fitted on a treebank's Corpus. `annotate` takes a string, a list of strings that are each
    a document, or a Corpus, which is tokenised afresh from its text.
    The keywords are those of every `Estimator`.
    """

    def predict(self, X: str | Iterable[str] | Corpus) -> list[list[str]]:
        """The words of each sentence."""
        return [[word.form for word in sentence] for sentence in self.annotate(X)]

    def score(self, X: Corpus, y: None = None) -> float:
        """The F1 of the words that are found in a treebank's text."""
        return float(self._evaluate(checked_corpus(X, "X"))["words"])

    def _shown_parameters(self) -> dict[str, Any]:
        # Each problem has its own default C, so only the solver carries over.
        return {"solver": super()._shown_parameters().get("solver")}

    def _inputs(self, X: Any) -> Corpus:
        texts = checked_list(X, "X")
        if not all(isinstance(text, str) for text in texts):
            raise DataError("a tokeniser takes a string, a list of strings or a Corpus")
        return Corpus.join([text_corpus(text) for text in texts or [""]])

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        raise UsageError("a tokeniser learns from a treebank; give it slpy.read('train.conllu')")
