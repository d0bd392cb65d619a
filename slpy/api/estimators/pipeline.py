"""From a treebank to annotated raw text, in Python."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import ArrayLike

from slpy.api.estimators.built_in import BuiltIn
from slpy.base.errors import UsageError
from slpy.data.corpus import Corpus
from slpy.data.from_python.arguments import checked_corpus, nested_lists
from slpy.data.from_python.sentences import Sentences
from slpy.data.from_python.trees import tree_corpus
from slpy.tasks.base import TrainingData
from slpy.tasks.pipeline.model import PipelineModel
from slpy.tasks.pipeline.options import PipelineOptions
from slpy.tasks.registry import TASKS

if TYPE_CHECKING:
    from slpy.api.estimators.lemmatizer import Lemmatizer
    from slpy.api.estimators.parser import Parser
    from slpy.api.estimators.tagger import Tagger
    from slpy.api.estimators.tokenizer import Tokenizer

_OPTIONS = [each.name for each in PipelineOptions.fields_for("train")]


class Pipeline(BuiltIn[PipelineModel]):
    """A tokeniser, a tagger, a lemmatiser and a parser, as far as a treebank can teach them.

    It is fitted on a treebank's Corpus. `annotate` takes a string of running text, or else a
    Corpus or lists of words, whose tokens it keeps.

    target: the columns to learn, of upos, xpos, feats, lemma and head. By default the filled ones.
    use: the columns that the parser reads. By default the tags and lemmas that are learned.
    A keyword of a stage, such as the parser's `order`, goes to each stage that has it. Those of
    every `Estimator` go to all.
    """

    def __init__(self, **settings: Any) -> None:
        vars(self).update({name: settings.pop(name, None) for name in _OPTIONS})
        super().__init__(**settings)

    @classmethod
    def _parameter_defaults(cls) -> dict[str, Any]:
        return dict.fromkeys(_OPTIONS) | super()._parameter_defaults()

    def predict(self, X: str | Corpus | Sentences) -> list[list[dict[str, Any]]]:
        """For each sentence, a dict for each word, with its form and what was predicted."""
        names = ("form", *self._model.schema.targets)
        found = (
            [{name: word.head if name == "head" else word[name] for name in names} for word in s]
            for s in self.annotate(X)
        )
        return _with_empty(X, found)

    def predict_marginals(
        self, X: str | Corpus | Sentences, *, target: str | None = None
    ) -> list[list[dict[Any, float]]]:
        """For each word, every answer's probability, given the answers of the earlier stages.

        target: "upos", "xpos", "feats", "head" or "deprel". By default the first that was learned.
        """
        stages: list[Any] = [stage for stage in (self.tagger_, self.parser_) if stage]
        owners = {name: stage for stage in stages for name in stage.model_.answer_names}
        if (name := target or next(iter(owners), "")) not in owners:
            raise UsageError(f"target must be one of this model's: {', '.join(owners)}")
        return _with_empty(X, owners[name].predict_marginals(self.annotate(X), target=name))

    def score(self, X: Corpus, y: None = None) -> float:
        """From a treebank's raw text, the F1 of LAS; or of UPOS, if the treebank has no trees."""
        return self._evaluate(checked_corpus(X, "X")).main[1].value

    @property
    def tokenizer_(self) -> "Tokenizer | None":
        """That stage as a trained `Tokenizer`, or None if the treebank could not teach it."""
        return self._stage("tok")  # type: ignore[no-any-return]

    @property
    def tagger_(self) -> "Tagger | None":
        """That stage as a trained `Tagger`, or None if the treebank could not teach it."""
        return self._stage("pos")  # type: ignore[no-any-return]

    @property
    def lemmatizer_(self) -> "Lemmatizer | None":
        """That stage as a trained `Lemmatizer`, or None if the treebank could not teach it."""
        return self._stage("lemma")  # type: ignore[no-any-return]

    @property
    def parser_(self) -> "Parser | None":
        """That stage as a trained `Parser`, or None if the treebank could not teach it."""
        return self._stage("dep")  # type: ignore[no-any-return]

    def _stage(self, task: str) -> Any:
        if not hasattr(self, "model_"):
            raise AttributeError("the stages are set by fit")
        stage = self.model_.stages.get(task)
        return stage and resolve_name(f"slpy:{TASKS[task].estimator}")._holding(stage)

    def _shown_parameters(self) -> dict[str, Any]:
        """What any stage shows of the options. Each problem has its own default C."""
        stages = [self._stage(task).get_params() for task in self._model.stages]
        shown = {
            n: x for each in stages for n, x in each.items() if n in _OPTIONS and x is not None
        }
        return shown | {
            "target": self._model.schema.targets or None,
            "use": shown["use"] if self.parser_ else None,
            "solver": super()._shown_parameters().get("solver"),
        }

    def _inputs(self, X: Any) -> Corpus:
        return tree_corpus(nested_lists(X, "X"), "upos")

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None, dev: Any, init: Self | None
    ) -> TrainingData:
        raise UsageError("a pipeline learns from a treebank; give it slpy.read('train.conllu')")


def _with_empty(X: Any, sentences: Iterable[list[Any]]) -> list[list[Any]]:
    """A corpus has no empty sentences, where a list may."""
    found = iter(sentences)
    return [next(found) if len(each) else [] for each in X] if isinstance(X, list) else [*found]
