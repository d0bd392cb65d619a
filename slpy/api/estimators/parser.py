"""The estimator for dependency parsing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Integral
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.base import (
    Estimator,
    check_same_length,
    checked_list,
    checked_pair,
    checked_weights,
    sentence_corpus,
)
from slpy.base.arrays import offsets_of
from slpy.base.errors import DataError
from slpy.data.checks import check_corpus
from slpy.data.column import BLANK
from slpy.data.conllu_tokens import token_cells
from slpy.data.corpus import Corpus
from slpy.io.options import ReadOptions
from slpy.tasks.base import TrainingData
from slpy.tasks.parsing.columns import USABLE
from slpy.tasks.parsing.model import ParserModel

Sentences = Iterable[Iterable[Any]]


class Parser(Estimator[ParserModel]):
    """A dependency parser.

    A sentence is a list of tokens. A token is a dict with "form" and any of "lemma", "upos",
    "xpos" and "feats"; or a (word, tag) pair; or a word. A tree is a list with a (head, relation)
    pair for each token, or the heads alone. Words are numbered from 1, and 0 is the root.

    use: the columns to read beside the word. By default the filled ones of upos and xpos.
    order: 2, the default, scores siblings and grandparents too; 1 scores arcs alone, and is faster.
    projective: whether to rule out crossing arcs. By default they are allowed.
    The other keywords are those of every estimator: solver, C, slack, tol, epochs,
    learning_rate, n_jobs, seed and patience.
    """

    def __init__(
        self,
        *,
        use: str | Sequence[str] | None = None,
        order: int | None = None,
        projective: bool | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.use = use
        self.order = order
        self.projective = projective

    def fit(
        self,
        X: Sentences,
        y: Sentences,
        sample_weight: ArrayLike | None = None,
        *,
        dev: tuple[Sentences, Sentences] | None = None,
        init: Self | None = None,
    ) -> Self:
        """With `dev`, keep the pass that scores best on it. With `init`, continue from it."""
        trainer, start = self._trainer(dev is not None), self._initial_model(init)
        use = None if self.use is None else _names(self.use)
        tag = _column_of_pairs(start.columns.use if start else use or ())
        sentences = _lists(X, "X")
        weights = checked_weights(sample_weight, len(sentences))
        data = TrainingData(
            _corpus(sentences, tag, _lists(y, "y")),
            None if dev is None else _gold_corpus(*checked_pair(dev), tag),
            None if weights is None else weights[list(map(bool, sentences))],
        )
        self.model_ = ParserModel.train(
            data, trainer, start, use=use, order=self.order, projective=self.projective
        )
        return self

    def predict(self, X: Sentences) -> list[list[Any]]:
        """A tree for each sentence: (head, relation) pairs, or heads if training had no more."""
        model, sentences = self._model, _lists(X, "X")
        corpus = _corpus(sentences, _column_of_pairs(model.columns.use))
        model.check_input(corpus)
        heads, relations = model.parse(corpus)
        numbers = heads.tolist()
        arcs = iter(zip(numbers, relations.cells(), strict=True) if relations else numbers)
        return [list(islice(arcs, len(sentence))) for sentence in sentences]

    def score(self, X: Sentences, y: Sentences) -> float:
        """LAS, or UAS if the model or `y` has no relations; as `slpy dep evaluate` scores them."""
        model = self._model
        gold = _gold_corpus(X, y, _column_of_pairs(model.columns.use))
        if not model.labeller:
            gold = replace(gold, columns={k: v for k, v in gold.columns.items() if k != "deprel"})
        return model.evaluate(gold).main[1].value

    @classmethod
    def _holding(cls, model: ParserModel) -> Self:
        # The last problem's default C is not the first's, so only the solver carries over.
        parser = cls(solver=model.training[-1].get("solver") if model.training else None)
        parser.model_ = model
        return parser.set_params(**model.options)


def _names(use: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(
        use.replace(",", " ").split() if isinstance(use, str) else checked_list(use, "use")
    )


def _column_of_pairs(use: tuple[str, ...]) -> str:
    """A pair's tag is XPOS, as in Malt-TAB, unless the parser reads UPOS instead."""
    return "upos" if "upos" in use and "xpos" not in use else "xpos"


def _lists(sentences: Sentences, name: str) -> list[list[Any]]:
    return [
        checked_list(sentence, f"example {number} of {name}")
        for number, sentence in enumerate(checked_list(sentences, name))
    ]


def _gold_corpus(X: Sentences, y: Sentences, tag: str) -> Corpus:
    return _corpus(_lists(X, "X"), tag, _lists(y, "y"))


def _corpus(sentences: list[list[Any]], tag: str, trees: list[list[Any]] | None = None) -> Corpus:
    tokens = [[_token(item, tag, k) for item in sentence] for k, sentence in enumerate(sentences)]
    names = ["form", *USABLE]
    if trees is not None:
        check_same_length(len(sentences), len(trees))
        names += ["head", "deprel"]
        for number, (sentence, tree) in enumerate(zip(tokens, trees, strict=True)):
            if len(sentence) != len(tree):
                raise DataError(f"example {number}: {len(sentence)} words but {len(tree)} heads")
            for token, arc in zip(sentence, tree, strict=True):
                token |= _arc(arc, number)
    corpus = sentence_corpus(
        {name: [[token.get(name, BLANK) for token in s] for s in tokens] for name in names}
    )
    if not all(sentences):
        # The corpus leaves empty sentences out, but a message must count them as the caller does.
        as_given = replace(corpus, offsets=offsets_of(list(map(len, sentences))))
        check_corpus(as_given, ReadOptions("dep", labelled=trees is not None))
    return corpus


def _token(token: Any, tag: str, number: int) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    if isinstance(token, str):
        cells = {"form": token}
    elif isinstance(token, Mapping):
        cells = token_cells(token, ("form", *USABLE), number)
    elif isinstance(token, tuple | list) and len(token) == 2:
        cells = {"form": token[0], tag: token[1]}
    if "form" not in cells or not all(isinstance(cell, str) for cell in cells.values()):
        raise DataError(
            f"example {number}: a token must be a word, a (word, tag) pair or a dict of strings"
            f" with 'form', not {token!r:.60}"
        )
    return cells


def _arc(arc: Any, number: int) -> dict[str, str]:
    head, relation = arc if isinstance(arc, tuple | list) and len(arc) == 2 else (arc, BLANK)
    if not isinstance(head, Integral) or not isinstance(relation, str):
        raise DataError(
            f"example {number}: expected a head or a (head, relation) pair, with the head as a"
            f" whole number, not {arc!r:.60}"
        )
    return {"head": str(head), "deprel": relation or BLANK}
