"""What the model of every built-in task offers: a step from one corpus to another."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from slpy.base.arrays import Doubles
from slpy.data.column import Column
from slpy.data.confidence import Confidences
from slpy.data.corpus import Answers, Corpus
from slpy.data.diagnostics.inputs import warn_of_untagged
from slpy.data.kinds import PREDICTED, Naming, Unit
from slpy.data.schema import Schema, as_unit
from slpy.tasks.embedding import embedded, encoding_with, locate_encoder
from slpy.tasks.metrics import Evaluation
from slpy.tasks.options import Options
from slpy.tasks.registry import TASKS, TaskEntry
from slpy.tasks.stored import StoredModel

if TYPE_CHECKING:  # prediction has no use for the solvers, which are slow to import
    from slpy.learn.trainer import Trainer

OptionsType = TypeVar("OptionsType", bound=Options)


@dataclass(frozen=True)
class TrainingData:
    """What a task's `train` learns from, and any held-out data that chooses its best pass."""

    corpus: Corpus
    dev: Corpus | None = None
    # [group of the corpus]
    example_weights: Doubles | None = None

    def embedded(self, schema: Schema, trainer: "Trainer") -> "TrainingData":
        """With the embeddings that the schema reads, if any."""
        with encoding_with(trainer.settings.n_jobs, trainer.observer.verbose):
            dev = self.dev and embedded(self.dev, schema)
            return replace(self, corpus=embedded(self.corpus, schema), dev=dev)


class Candidate(NamedTuple):
    """One of an example's best answers, as JSON values."""

    labels: Any
    score: float


class Model(StoredModel, Generic[OptionsType]):
    """A trained model of a built-in task. A subclass sees only the inputs that `schema` names."""

    schema: Schema
    # False if it tokenises even sentences afresh, from their text.
    keeps_tokens = True

    def annotate(self, corpus: Corpus, options: OptionsType | None = None) -> Corpus:
        """A new corpus, with the answers put in, and their confidences if the options ask."""
        confidences: Confidences
        corpus = embedded(corpus, self.schema)  # the result keeps them, for the next model
        if options is None or not getattr(options, "confidence", None):
            answers, confidences = self.predict(corpus, options), {}
        elif corpus.n_rows:
            inputs = self.inputs_of(corpus, options)
            answers, confidences = self.decode_with_confidence(inputs, options)
        else:
            answers = self.predict(corpus, options)
            confidences = {name: np.empty(0) for name in answers}
        return with_answers(TASKS[self.task], self.schema.bound(corpus), answers, confidences)

    def keeps_annotation(self, options: Options) -> bool:
        """Whether `annotate` leaves the columns that it does not fill as they are."""
        return self.keeps_tokens

    def given(self, corpus: Corpus, options: Options) -> Corpus:
        """The corpus as the options of `predict` or `evaluate` say that it is laid out."""
        locate_encoder(self.schema, options)
        return self.schema.given(corpus, getattr(options, "use", None))

    def predict(self, corpus: Corpus, options: OptionsType | None = None) -> Answers:
        if not corpus.n_rows:
            return {name: Column(np.empty(0, np.int32), []) for name in self.answer_names}
        options = options or self.default_options
        return self.decode(self.inputs_of(corpus, options), options)

    def candidates(self, corpus: Corpus, count: int, options: OptionsType) -> list[list[Candidate]]:
        """The best answers for each group, best first."""
        if not corpus.n_rows:
            return []
        return self.decode_nbest(self.inputs_of(corpus, options), count, options)

    def inputs_of(self, corpus: Corpus, options: OptionsType) -> Corpus:
        inputs = self.schema.select(embedded(corpus, self.schema))
        warn_of_untagged(inputs, self)
        return inputs

    @abstractmethod
    def decode(self, inputs: Corpus, options: OptionsType) -> Answers:
        """A column for each of `answer_names`. There is at least one row."""

    def decode_with_confidence(
        self, inputs: Corpus, options: OptionsType
    ) -> tuple[Answers, Confidences]:
        """For a task whose options have `confidence`: what `decode` gives, and how sure it is."""
        raise NotImplementedError

    def decode_nbest(
        self, inputs: Corpus, count: int, options: OptionsType
    ) -> list[list[Candidate]]:
        """For a task whose options have `nbest`."""
        raise NotImplementedError

    @abstractmethod
    def evaluate(self, gold: Corpus, options: OptionsType) -> Evaluation:
        """Predict, and score the answers."""

    @property
    def runs_encoder(self) -> bool:
        return self.schema.encoder is not None

    @property
    def answer_names(self) -> tuple[str, ...]:
        return self.schema.targets

    @property
    def default_options(self) -> Any:
        return TASKS[self.task].options()

    # What the checks in data/diagnostics/inputs.py go by.

    @property
    def label_sets(self) -> Mapping[str, Sequence[str]]:
        return {}

    @property
    def feature_names(self) -> Collection[str]:
        return ()

    def seen(self, name: str) -> Collection[str]:
        return ()


def with_answers(
    task: TaskEntry, corpus: Corpus, answers: Answers, confidences: Confidences | None = None
) -> Corpus:
    corpus = as_unit(corpus, task.unit)
    origin = replace(corpus.origin, output_format=answers_format(task, corpus))
    column = PREDICTED if corpus.naming is Naming.HEADER else task.answer_column
    return replace(corpus, origin=origin).with_answers(answers, column, confidences)


def answers_format(task: TaskEntry, corpus: Corpus) -> str:
    """The format in which the task answers input like this."""
    return task.outputs.get(corpus.format, corpus.origin.output_format)


def tokenised(corpus: Corpus, tokeniser: Model[Any] | None = None) -> Corpus:
    """Raw text as sentences, by Unicode's rules if there is no tokeniser."""
    if corpus.unit is not Unit.TEXT:
        return corpus
    if tokeniser is not None:
        return tokeniser.annotate(corpus)
    from slpy.data import unicode_rules

    return unicode_rules.tokenised(corpus)
