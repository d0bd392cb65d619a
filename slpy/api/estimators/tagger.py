"""Sequence labelling from Python."""

import re
from collections.abc import Sequence
from typing import Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn, by_sentence
from slpy.base.errors import DataError, UsageError
from slpy.base.paths import FilePath
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import (
    as_corpus,
    checked_weights,
    dev_corpus,
    refuse_labels,
)
from slpy.data.from_python.sentences import (
    Sentences,
    are_conllu,
    label_column,
    token_corpus,
    token_lists,
    typed_label_column,
)
from slpy.data.from_python.token_embeddings import split_embeddings
from slpy.data.kinds import LABEL, Naming
from slpy.data.labels import match_labels
from slpy.data.spans import mark_spans
from slpy.data.unknown_tags import UNKNOWN
from slpy.tasks.base import Candidate, TrainingData
from slpy.tasks.registry import TASKS, TaskEntry
from slpy.tasks.tagging.model import TaggerModel
from slpy.tasks.tagging.options import TaggerOptions

Columns = str | int | Sequence[str | int]

_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
_UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)


class Tagger(BuiltIn[TaggerModel]):
    """Labels each token of a sentence.

    X is a Corpus, or a list of sentences with a list of labels for each in y. A token is a word;
    or a tuple of a word and further columns, such as its tag; or its own features, as a dict or a
    list of names. A dict with "form" and only CoNLL-U's keys is a word. A NumPy array, last in
    a tuple or as a value in a dict, is the token's dense vector. Labels are strings or integers.

    target: the columns to learn, such as ["upos", "feats"] or 3.
    use: the columns to read.
    task: "pos" or "seq", the command whose default columns apply. By default "seq" for numbered
        columns, own features and span labels.
    templates: a CRF++ template file, in place of the built-in features.
    no_scale: use the values of a token's own features as they are, for the textbook objective.
    partial: the label "_" means that a token is not annotated. CoNLL-U needs no keyword.
    lexicon: a gazetteer or word clusters, as a file or `{entry: class}`; or a list of them.
    encoder, encoder_layer: a pretrained encoder, by its name on Hugging Face or its folder, whose
        vectors become features; and the layer to read.
    The other keywords are those of every `Estimator`.
    """

    # Whether the labels that `fit` was last given were integers.
    _got_integers = False

    def __init__(
        self,
        *,
        target: Columns | None = None,
        use: Columns | None = None,
        task: str | None = None,
        templates: FilePath | None = None,
        no_scale: bool = False,
        partial: bool = False,
        lexicon: Any = None,
        encoder: FilePath | None = None,
        encoder_layer: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(**settings)
        self.target = target
        self.use = use
        self.task = task
        self.templates = templates
        self.no_scale = no_scale
        self.partial = partial
        self.lexicon = lexicon
        self.encoder = encoder
        self.encoder_layer = encoder_layer

    def predict(
        self,
        X: Corpus | Sentences,
        *,
        target: str | None = None,
        nbest: int | None = None,
        keep_labels: bool | Sentences = False,
    ) -> list[list[Any]]:
        """For each sentence, a list of labels.

        target: one of the model's, by default the first.
        nbest: for each sentence, list instead so many (labels, score) pairs, best first.
        keep_labels: labels to hold fixed, with "_" for those to fill in. True takes the corpus's.
        """
        found = self._predict_texts(X, target, nbest, keep_labels)
        if not self._model.has_integer_labels:
            return found
        if nbest is None:
            return [list(map(int, labels)) for labels in found]
        return [[x._replace(labels=list(map(int, x.labels))) for x in best] for best in found]

    def predict_marginals(
        self,
        X: Corpus | Sentences,
        *,
        target: str | None = None,
        keep_labels: bool | Sentences = False,
    ) -> list[list[dict[Any, float]]]:
        """For each token, every label's probability, as in sklearn-crfsuite.

        The keywords are those of `predict`.
        """
        options = TaggerOptions(target=target, keep_labels=keep_labels is not False)  # type: ignore[arg-type]
        name = self._model.chosen_target(options.target)
        sentences, corpus = self._with_kept_labels(X, name, keep_labels)
        if not corpus.n_rows:
            return [[] for _ in sentences]
        names, found = self._model.marginals(corpus, options)
        labels: list[Any] = list(map(int, names)) if self._model.has_integer_labels else names
        rows = (dict(zip(labels, row.tolist(), strict=True)) for row in found)
        return by_sentence(rows, sentences)

    def _with_kept_labels(
        self, X: Any, target: str, keep_labels: bool | Sentences
    ) -> tuple[Any, Corpus]:
        """X as sentences and as a corpus. Lists of labels stand in for all that the corpus has."""
        sentences: Any = X if as_corpus(X) is not None else token_lists(X)
        corpus = self._checked(sentences)
        if isinstance(keep_labels, bool):
            return sentences, corpus
        kept = label_column(sentences, keep_labels)
        none = Column.repeat(UNKNOWN, len(kept.ids))
        others = {name: none for name in self._model.schema.targets if name in corpus.columns}
        kept = kept.put(kept.matches(BLANK.__eq__), UNKNOWN)
        return sentences, corpus.with_columns({**others, target: kept})

    def _predict_texts(
        self, X: Any, target: str | None, nbest: int | None, keep_labels: bool | Sentences
    ) -> list[list[Any]]:
        model = self._model
        name = model.schema.targets[0]
        if target is not None:
            name = model.chosen_target(TaggerOptions(target=target).target)  # type: ignore[arg-type]
        is_plain = nbest is None and keep_labels is False and isinstance(X, list)
        if is_plain and (found := model.label_lists(X, name)) is not None:
            return found
        sentences, corpus = self._with_kept_labels(X, name, keep_labels)
        kept = keep_labels is not False
        if nbest is not None:
            lists = iter(self._nbest(corpus, nbest, target=name, keep_labels=kept))
            return [next(lists) if len(s) else [Candidate([], 0.0)] for s in sentences]
        tags = model.predict(corpus, TaggerOptions(keep_labels=kept))[name]
        return by_sentence(tags.cells(), sentences)

    def score(self, X: Corpus | Sentences, y: Sentences | None = None) -> float:
        """The share of tokens whose label is right."""
        if (corpus := as_corpus(X)) is not None:
            refuse_labels(y)
            return float(self._evaluate(corpus)["accuracy"])
        sentences = token_lists(X)
        tags = label_column(sentences, y)  # type: ignore[arg-type]
        if not len(tags.ids):
            raise DataError("there are no tokens to score")
        found = self._model.predict(self._checked(sentences))[self._target_for(tags)]
        is_right = found.ids_in(tags.strings) == tags.ids
        return float(is_right[tags.matches(BLANK.__ne__) | (not self.partial)].mean())

    def transitions(self, target: str | None = None) -> dict[tuple[str, str], float]:
        """The weight of each (label before, label), highest first. The first is "<start>"."""
        return self._named(self._model.transitions, target, None)

    @property
    def classes_(self) -> list[Any]:
        """The labels of the first target."""
        if not hasattr(self, "model_"):
            raise AttributeError("classes_ is set by fit")
        labels = next(iter(self.model_.label_sets.values()))
        return sorted(map(int, labels)) if self.model_.has_integer_labels else list(labels)

    def _hold(self, model: TaggerModel, from_corpus: bool = True) -> None:
        self.model_ = model
        if not from_corpus:
            labels = (label for labels in model.label_sets.values() for label in labels)
            model.has_integer_labels = self._got_integers and all(map(_INTEGER.fullmatch, labels))

    def _shown_parameters(self) -> dict[str, Any]:
        schema = self._model.schema
        columns = {"target": schema.targets, "use": schema.inputs} if schema.inputs else {}
        return super()._shown_parameters() | columns | {"task": self._model.task}

    def _task(self, corpus: Corpus, init: Self | None) -> TaskEntry:
        if self.task not in (None, "pos", "seq"):
            raise UsageError(f"task must be 'pos' or 'seq', not {self.task!r}")
        usual = "seq" if corpus.vectors or corpus.naming is Naming.NUMBERS else "pos"
        return TASKS[self.task or (init._model.task if init else usual)]

    def _inputs(self, X: Any) -> Corpus:
        return token_corpus(token_lists(X), self._model.schema.inputs)

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        sentences = token_lists(X)
        tags, self._got_integers = typed_label_column(sentences, y)
        weights = checked_weights(sample_weight, len(sentences))
        if init:
            inputs, target = init._model.schema.inputs, init._target_for(tags)
        else:
            inputs, target = self._column_names(split_embeddings(sentences)[0], tags.strings)

        def as_gold(X: Any, y: Any) -> Corpus:
            labels = label_column(lists := token_lists(X), y)
            return token_corpus(lists, inputs).with_columns({target: labels})

        held_out = dev_corpus(dev, as_gold)
        corpus = token_corpus(sentences, inputs).with_columns({target: tags})
        kept = None if weights is None else weights[list(map(bool, sentences))]
        return TrainingData(corpus, held_out, kept)

    def _target_for(self, tags: Column) -> str:
        return match_labels({"": tags}, self._model.label_sets, by_name=False)[""]

    def _column_names(
        self, sentences: list[list[Any]], labels: list[str]
    ) -> tuple[tuple[str, ...], str]:
        """The names under which the commands will find the inputs and the target."""
        given = TaggerOptions(target=self.target, use=self.use)  # type: ignore[arg-type]
        token = next((sentence[0] for sentence in sentences if sentence), "")
        if isinstance(token, tuple) and token:
            return tuple(str(k + 1) for k in range(len(token))), str(len(token) + 1)
        if not isinstance(token, str) and not are_conllu(sentences):
            return (), LABEL
        if given.target and given.use and all(map(str.isdigit, given.named_columns)):
            return given.use, given.target[0]
        if mark_spans(labels) and not (given.target or given.use):
            return ("1",), "2"
        target = given.target or ["upos" if _UPOS.issuperset({*labels} - {BLANK}) else "xpos"]
        return tuple(dict.fromkeys(["form", *(given.use or ())])), target[0]
