"""What the estimators of the built-in tasks share: training on a corpus, and annotating one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import Any, Self, TypeVar

from numpy.typing import ArrayLike

from slpy.api.estimators.base import Estimator
from slpy.api.interrupts import InterruptGuard
from slpy.api.tokenising import input_for, tokeniser_model
from slpy.base.errors import UsageError
from slpy.base.messages import printing_notes
from slpy.base.paths import FilePath
from slpy.base.wording import flag
from slpy.data.corpus import Corpus
from slpy.data.diagnostics.inputs import check_input
from slpy.data.from_python.arguments import (
    AsGold,
    as_corpus,
    checked_corpus,
    checked_weights,
    dev_corpus,
    nested_lists,
    refuse_labels,
)
from slpy.data.kinds import Unit
from slpy.data.passages import text_corpus
from slpy.data.schema import as_unit
from slpy.reports.progress import Progress
from slpy.tasks.base import Candidate, Model, TrainingData
from slpy.tasks.embedding import embedded, encoding_with
from slpy.tasks.metrics import Evaluation
from slpy.tasks.registry import TASKS, TaskEntry
from slpy.tasks.stored import NamedWeights
from slpy.tasks.training import Recipe, check_rereadable

ModelType = TypeVar("ModelType", bound=Model[Any])

# As `top`, more weights than any model has.
_ALL = 2**62


class BuiltIn(Estimator[ModelType], ABC):
    """What every estimator but `StructuredModel` can do, beside what an `Estimator` can.

    X is a `Corpus`, which needs no y, or the Python objects that the subclass names.
    """

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: ArrayLike | None = None,
        *,
        dev: Any = None,
        init: Self | FilePath | None = None,
        log: FilePath | None = None,
        survive_interrupt: bool = False,
    ) -> Self:
        """Learn a model, and return this estimator.

        X, y: a Corpus alone, or inputs and their answers.
        sample_weight: one for each sentence, example or list.
        dev: a Corpus or (X, y). The pass that scores best on it is kept.
        init: a trained estimator, or its file, to continue from.
        log: a file that gets a line of JSON for each pass.
        survive_interrupt: on Ctrl-C, keep the weights so far before raising KeyboardInterrupt.
        """
        start = self._initial(init)
        if (corpus := as_corpus(X)) is None:
            data = self._training_data(X, y, sample_weight, dev, start)
        else:
            refuse_labels(y)
            held_out = None if dev is None else checked_corpus(dev, "dev")
            data = TrainingData(corpus, held_out, checked_weights(sample_weight, len(corpus)))
        observer = (InterruptGuard if survive_interrupt else Progress)(log, self.verbose)
        with printing_notes(self.verbose), closing(observer):
            recipe = self._recipe(data.corpus, data.dev is not None, start)
            model: Any = recipe.train(data, observer, survive_interrupt)
            self._hold(model, from_corpus=corpus is not None)
        if self._model.interrupted:
            raise KeyboardInterrupt
        return self

    def annotate(self, X: Any, *, tokenizer: Any = None, **options: Any) -> Corpus:
        """Return a new `Corpus` with the answers put in.

        X: what to annotate. For a task on sentences, a string is running text.
        tokenizer: a trained one, or its file, that splits running text. By default the model's own
            does, or else Unicode's rules.
        options: the task's flags of `predict`, such as `keep_labels`.
        """
        if "nbest" in options:
            raise UsageError("a corpus holds one answer; call predict with nbest")
        model = self._model
        if isinstance(X, str) and model.schema.unit in (Unit.SENTENCE, Unit.TEXT):
            X = text_corpus(X)
        if isinstance(X, Corpus) or tokenizer is not None:
            X = input_for(model, checked_corpus(X, "X"), tokeniser_model(tokenizer))
        checked = TASKS[model.task].options.given_to("predict", **options)
        if (corpus := as_corpus(X)) is not None:
            X = model.given(corpus, checked)
        elif options.get("use"):
            raise UsageError(f"{flag('use')} names the columns of a Corpus")
        with self._encoding():
            annotated = model.annotate(self._checked(X), checked)
        given = corpus.embeddings if corpus and corpus.unit is annotated.unit else None
        if given and not given.is_cache and model.runs_encoder:
            return replace(annotated, embeddings=given)  # the user's own outlast the model's
        return annotated

    def describe(self) -> dict[str, Any]:
        facts = super().describe()
        if source := self._model.schema.embeddings:
            facts["summary"] += f", and {source}"
            facts |= {"dimensions": source.dimensions, "encoder": source.state()["encoder"]}
        return facts

    def weights(self, target: str | None = None, top: int | None = None) -> dict[Any, float]:
        """The weight of each (feature, label), highest first. The others are 0.

        target: one of a tagger's, by default the first.
        top: only so many of each label's highest, and of its lowest.
        """
        return self._named(self._model.strongest, target, top)

    def _shown_parameters(self) -> dict[str, Any]:
        encoder = self._model.schema.encoder
        named = {"encoder": encoder.name, "encoder_layer": encoder.layer} if encoder else {}
        return super()._shown_parameters() | named

    def _named(self, strongest: Any, target: str | None, top: int | None) -> dict[Any, float]:
        tables: list[NamedWeights] = [strongest(top or _ALL, sign) for sign in (1, -1)]
        if (name := target or next(iter(tables[0]))) not in tables[0]:
            raise UsageError(f"target must be one of this model's: {', '.join(tables[0])}")
        labels = (item for table in tables for item in table.get(name, {}).items())
        found = (((feature, label), weight) for label, row in labels for feature, weight in row)
        return dict(sorted(found, key=lambda item: -item[1]))

    def _recipe(self, corpus: Corpus, has_dev: bool, init: Self | None) -> Recipe:
        task = self._task(corpus, init)
        options = task.options.given_to("train", **self._training_options(task))
        return Recipe(task, self._settings(has_dev), options, init._model if init else None)

    def _part_recipe(self, corpus: Corpus, has_dev: bool, init: Any) -> Recipe:
        """For one of many trainings that run side by side, each in one process."""
        alone = copy(self).set_params(n_jobs=1)
        recipe = alone._recipe(corpus, has_dev, self._initial(init))
        check_rereadable(recipe.options)
        return replace(recipe, options=recipe.options.with_real_paths())

    def _training_options(self, task: TaskEntry) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in task.options.fields_for("train")}

    def _task(self, corpus: Corpus, init: Self | None) -> TaskEntry:
        names = [kind.__name__ for kind in type(self).__mro__]
        return next(task for task in TASKS.values() if task.estimator in names)

    def _checked(self, X: Any) -> Corpus:
        """X as a corpus that holds what the model reads."""
        model, corpus = self._model, as_corpus(X)
        corpus = self._inputs(X) if corpus is None else as_unit(corpus, model.schema.unit)
        check_input(corpus, model)
        with self._encoding():
            return embedded(corpus, model.schema)

    @contextmanager
    def _encoding(self) -> Iterator[None]:
        with printing_notes(self.verbose), encoding_with(self.n_jobs, self.verbose):
            yield

    def _nbest(self, corpus: Corpus, count: int, **options: Any) -> list[list[Candidate]]:
        checked = TASKS[self._model.task].options.given_to("predict", nbest=count, **options)
        return self._model.candidates(corpus, count, checked)

    def _evaluate(self, gold: Corpus, **options: Any) -> Evaluation:
        model = self._model
        checked = TASKS[model.task].options.given_to("evaluate", **options)
        gold.check_not_empty("score")
        gold = model.given(gold, checked)
        check_input(gold, model, is_labelled=True)
        with self._encoding():
            return model.evaluate(as_unit(gold, model.schema.unit), checked)

    @abstractmethod
    def _inputs(self, X: Any) -> Corpus:
        """Python objects as a corpus for the trained model."""

    @abstractmethod
    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        """Python objects as corpora with their labels."""


def labelled_sentences(
    as_gold: AsGold, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any
) -> TrainingData:
    """The arguments of `fit`, for a task on sentences. A corpus leaves the empty ones out."""
    sentences = nested_lists(X, "X")
    weights = checked_weights(sample_weight, len(sentences))
    kept = None if weights is None else weights[list(map(bool, sentences))]
    return TrainingData(as_gold(sentences, y), dev_corpus(dev, as_gold), kept)


def by_sentence(values: Iterable[Any], sentences: Iterable[Sized]) -> list[list[Any]]:
    """From a value for each token to a list for each sentence, empty ones included."""
    remaining = iter(values)
    return [list(islice(remaining, len(sentence))) for sentence in sentences]
