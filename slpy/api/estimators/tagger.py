"""Sequence labelling from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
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
from slpy.base.errors import DataError, UsageError
from slpy.base.state import FilePath
from slpy.data.checks import check_corpus
from slpy.data.column import BLANK, Column
from slpy.data.conllu_tokens import is_conllu_token, token_cells
from slpy.data.corpus import Corpus
from slpy.data.python_vectors import sequence_vectors
from slpy.data.spans import mark_spans
from slpy.io.options import ReadOptions
from slpy.tasks.base import TrainingData
from slpy.tasks.tagging.model import PosModel, SeqModel, TaggerModel

Sentences = Iterable[Iterable[Any]]
Tags = Iterable[Iterable[str]]

_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


class Tagger(Estimator[TaggerModel]):
    """Labels each token of a sentence. `Estimator` lists the solver's keywords.

    A token is a word; or a tuple of a word and further columns, such as its tag; or its own
    features, as a dict or a list of names. A dict with "form" and only CoNLL-U's keys is a word.

    templates: a CRF++ template file, in place of the built-in features.
    no_scale: use the values of a token's own features as they are, for the textbook objective.
    """

    def __init__(
        self, *, templates: FilePath | None = None, no_scale: bool = False, **settings: Any
    ) -> None:
        super().__init__(**settings)
        self.templates = templates
        self.no_scale = no_scale

    def fit(
        self,
        X: Sentences,
        y: Tags,
        sample_weight: ArrayLike | None = None,
        *,
        dev: tuple[Sentences, Tags] | None = None,
        init: Self | None = None,
    ) -> Self:
        """Keep the pass that does best on `dev`, if given; continue from `init`, if given."""
        start = self._initial_model(init)
        sentences, tags = _checked(X, y)
        weights = checked_weights(sample_weight, len(sentences))
        if weights is not None:
            weights = weights[[bool(sentence) for sentence in sentences]]
        if start:
            model, inputs = type(start), start.input_columns
            target = start.closest_target(tags.strings)
        else:
            model, inputs, target = _columns_for(sentences, tags.strings)
        corpus, dev_corpus = _corpus(sentences, inputs, {target: tags}), None
        if dev is not None:
            dev_sentences, dev_tags = _checked(*checked_pair(dev))
            dev_corpus = _corpus(dev_sentences, inputs, {target: dev_tags})
        data, trainer = TrainingData(corpus, dev_corpus, weights), self._trainer(dev is not None)
        self.model_ = model.train(
            data, trainer, start, templates=self.templates, no_scale=self.no_scale
        )
        return self

    def predict(self, X: Sentences, *, target: str | None = None) -> list[list[str]]:
        """A model of several targets predicts the first, unless `target` names another."""
        sentences, model = _sentences(X), self._model
        name = next(iter(model.chains)) if target is None else target
        if name not in model.chains:
            raise UsageError(f"target must be one of this model's: {', '.join(model.chains)}")
        corpus = _corpus(sentences, model.input_columns, {})
        if corpus.n_rows:
            model.check_input(corpus)
        tags = iter(model.predict(corpus)[name].cells())
        return [list(islice(tags, len(sentence))) for sentence in sentences]

    def score(self, X: Sentences, y: Tags) -> float:
        """The share of tokens whose label is right."""
        sentences, tags = _checked(X, y)
        if not len(tags.ids):
            raise DataError("there are no tokens to score")
        predicted = self.predict(sentences, target=self._model.closest_target(tags.strings))
        found = Column.of(tag for sentence in predicted for tag in sentence)
        return float((found.ids_in(tags.strings) == tags.ids).mean())

    @property
    def classes_(self) -> list[str]:
        """The labels of the first target."""
        if not hasattr(self, "model_"):
            raise AttributeError("classes_ is set by fit")
        return list(next(iter(self.model_.chains.values())).labels)


def _sentences(X: Sentences) -> list[list[Any]]:
    return [checked_list(tokens, f"sentence {k}") for k, tokens in enumerate(checked_list(X, "X"))]


def _checked(X: Sentences, y: Tags) -> tuple[list[list[Any]], Column]:
    sentences = _sentences(X)
    tags = [
        checked_list(row, f"the labels of sentence {k}")
        for k, row in enumerate(checked_list(y, "y"))
    ]
    check_same_length(len(sentences), len(tags))
    for k, (tokens, row) in enumerate(zip(sentences, tags, strict=True)):
        if len(tokens) != len(row):
            raise DataError(f"sentence {k} has {len(tokens)} tokens but {len(row)} labels")
    return sentences, sentence_corpus({"tags": _texts(tags, "label")}).columns["tags"]


def _texts(rows: list[list[Any]], what: str) -> list[list[str]]:
    for k, row in enumerate(rows):
        if not set(map(type, row)) <= {str}:
            for cell in row:
                if not isinstance(cell, str):
                    raise DataError(f"sentence {k}: a {what} must be a string, not {cell!r:.40}")
    return rows


def _columns_for(
    sentences: list[list[Any]], labels: list[str]
) -> tuple[type[TaggerModel], list[str], str]:
    """The task, and the names under which the commands will find the inputs and the target."""
    token = next((sentence[0] for sentence in sentences if sentence), "")
    if isinstance(token, tuple) and token:
        return SeqModel, [str(k + 1) for k in range(len(token))], str(len(token) + 1)
    if not isinstance(token, str) and not _are_conllu(sentences):
        return SeqModel, [], "label"
    if mark_spans(labels):
        return SeqModel, ["1"], "2"
    return PosModel, ["form"], "upos" if _UPOS.issuperset(labels) else "xpos"


def _are_conllu(sentences: list[list[Any]]) -> bool:
    return all(is_conllu_token(token) for sentence in sentences for token in sentence)


def _conllu_column(sentences: list[list[Any]], name: str) -> list[list[str]]:
    key = "form" if name == "1" else name
    cells = [
        [token_cells(token, [key], k).get(key, BLANK) for token in sentence]
        for k, sentence in enumerate(sentences)
    ]
    return _texts(cells, key)


def _corpus(sentences: list[list[Any]], inputs: list[str], gold: Mapping[str, Column]) -> Corpus:
    if not inputs:
        corpus = sequence_vectors(filter(None, sentences))
    elif _are_conllu(sentences):
        corpus = sentence_corpus({name: _conllu_column(sentences, name) for name in inputs})
    elif len(inputs) == 1 and not any(s and isinstance(s[0], tuple) for s in sentences):
        corpus = sentence_corpus({inputs[0]: _texts(sentences, "word")})
    else:
        for k, sentence in enumerate(sentences):
            if not all(isinstance(t, tuple | list) and len(t) == len(inputs) for t in sentence):
                raise DataError(
                    f"sentence {k}: each token must be a tuple of {len(inputs)} strings"
                )
        corpus = sentence_corpus(
            {
                name: _texts([[token[k] for token in sentence] for sentence in sentences], "cell")
                for k, name in enumerate(inputs)
            }
        )
    check_corpus(corpus, ReadOptions("seq"))
    return replace(corpus, columns={**corpus.columns, **gold})
