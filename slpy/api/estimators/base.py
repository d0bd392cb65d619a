"""What the estimators share: parameters, training settings, and model files."""

import inspect
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from slpy.base.arrays import Doubles, offsets_of
from slpy.base.errors import DataError, ModelError, UsageError
from slpy.base.state import FilePath
from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.io.output_kinds import MODEL
from slpy.io.overwriting import check_output
from slpy.learn.settings import Settings
from slpy.learn.trainer import Trainer
from slpy.tasks.base import StoredModel, load_model

ModelType = TypeVar("ModelType", bound=StoredModel)

_ESTIMATORS = {
    "pos": "slpy:Tagger",
    "seq": "slpy:Tagger",
    "dep": "slpy:Parser",
    "multiclass": "slpy:Classifier",
    "rerank": "slpy:Reranker",
    "custom": "slpy:StructuredModel",
}


class Estimator(Generic[ModelType]):
    """Every estimator takes these keywords. None leaves a value to the task.

    solver: dcd, demi-dcd, parallel-dcd, perceptron, perceptron-ipm or sgd. By default dcd, or
        demi-dcd when `n_jobs` is not 1.
    C, slack: the SVM's trade-off, and its penalty, "l2" or "l1".
    tol: stop at this relative duality gap.
    epochs: at most this many decoding passes.
    learning_rate: for the perceptrons and SGD.
    n_jobs: processes; 0 or -1 for all CPUs.
    seed: fixes the order of the examples.
    patience: with `dev` given to `fit`, stop after this many passes with no gain.
    """

    model_: ModelType

    def __init__(
        self,
        *,
        solver: str | None = None,
        C: float | None = None,
        slack: str | None = None,
        tol: float | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        n_jobs: int = 1,
        seed: int = 0,
        patience: int | None = None,
    ) -> None:
        self.solver = solver
        self.C = C
        self.slack = slack
        self.tol = tol
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.n_jobs = n_jobs
        self.seed = seed
        self.patience = patience

    @classmethod
    def _parameter_defaults(cls) -> dict[str, Any]:
        """A subclass names its own parameters, and passes the rest on as `**settings`."""
        return {
            parameter.name: parameter.default
            for owner in cls.__mro__
            if issubclass(owner, Estimator)
            for parameter in list(inspect.signature(owner.__init__).parameters.values())[1:]
            if parameter.kind is not parameter.VAR_KEYWORD
        }

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._parameter_defaults()}

    def set_params(self, **params: Any) -> Self:
        known = self._parameter_defaults()
        if unknown := sorted(params.keys() - known.keys()):
            raise UsageError(f"no parameter {unknown[0]!r}; there are {', '.join(known)}")
        vars(self).update(params)
        return self

    def save(self, path: FilePath) -> None:
        """Write a model file, which `slpy.load` and the commands can open."""
        model = self._model
        check_output(path, MODEL)
        model.save(path)

    @property
    def training_(self) -> list[dict[str, Any]]:
        """The solver's report on each problem, as `slpy inspect` shows it."""
        if not hasattr(self, "model_"):
            raise AttributeError("training_ is set by fit")
        return list(self.model_.training)

    @property
    def primal_(self) -> float | None:
        """The SVM's objective on the last problem solved; None for a perceptron."""
        return self.training_[-1].get("primal")

    @property
    def dual_(self) -> float | None:
        """A lower bound on the best possible `primal_`."""
        return self.training_[-1].get("dual")

    def __repr__(self) -> str:
        defaults = self._parameter_defaults()
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if v is not defaults[k])
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=True))

    @classmethod
    def _holding(cls, model: ModelType) -> Self:
        """An estimator around a loaded model."""
        estimator = cls()
        estimator.model_ = model
        last = model.training[-1] if model.training else {}
        kept = ("solver", "C", "slack", "learning_rate")
        return estimator.set_params(**{name: last[name] for name in kept if name in last})

    @property
    def _model(self) -> ModelType:
        if not hasattr(self, "model_"):
            raise ModelError(f"this {type(self).__name__} is not trained; call fit first")
        return self.model_

    def _trainer(self, has_dev: bool) -> Trainer:
        if self.patience is not None and not has_dev:
            raise UsageError("patience needs held-out data: pass dev=(X, y) to fit")
        return Trainer(Settings(**{f.name: getattr(self, f.name) for f in fields(Settings)}))

    def _initial_model(self, init: "Self | None") -> ModelType | None:
        if init is not None and not isinstance(init, type(self)):
            raise UsageError(f"init must be a trained {type(self).__name__}")
        return None if init is None else init._model


def load(path: FilePath) -> Any:
    """Open a model file, made by an estimator or a command, as the estimator of its task."""
    model = load_model(path)
    return resolve_name(_ESTIMATORS[model.task])._holding(model)


def checked_weights(sample_weight: ArrayLike | None, n_examples: int) -> Doubles | None:
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError("sample_weight must hold numbers") from error
    if weights.shape != (n_examples,):
        raise DataError(f"sample_weight has shape {weights.shape} for {n_examples} examples")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise DataError("sample_weight must be finite, not negative, and not all 0")
    return weights


def checked_list(value: Any, name: str) -> list[Any]:
    """The items of a sequence. A string is refused, as its items would be its letters."""
    if isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Iterable):
        raise DataError(f"{name} must be a list, not {type(value).__name__}")
    return list(value)


def checked_pair(dev: Any) -> tuple[Any, Any]:
    if not isinstance(dev, tuple | list) or len(dev) != 2:
        raise UsageError("dev must be a pair, (X, y)")
    return dev[0], dev[1]


def check_same_length(inputs: int, outputs: int) -> None:
    if inputs != outputs:
        raise DataError(f"there are {inputs} inputs but {outputs} outputs")


def sentence_corpus(sentences: Mapping[str, list[list[str]]]) -> Corpus:
    """A corpus from each column's cells, sentence by sentence. Empty sentences are left out."""
    lengths = [len(sentence) for sentence in next(iter(sentences.values()))]
    columns = {
        name: Column.of(cell for sentence in cells for cell in sentence)
        for name, cells in sentences.items()
    }
    return Corpus(offsets_of([length for length in lengths if length]), columns)
