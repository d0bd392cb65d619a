"""What the estimators share: parameters, training settings, and model files."""

import inspect
from dataclasses import fields, replace
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any, BinaryIO, Generic, Self, TypeVar

from slpy.api.estimators.routing import MetadataRouting
from slpy.base.errors import ModelError, UsageError
from slpy.base.messages import note, warn
from slpy.base.paths import FilePath, is_path
from slpy.base.wording import flag
from slpy.io.output_kinds import MODEL
from slpy.io.overwriting import check_output
from slpy.learn.settings import Settings
from slpy.tasks.registry import CUSTOM, TASKS
from slpy.tasks.stored import StoredModel, check_keeps_stages, load_model

ModelType = TypeVar("ModelType", bound=StoredModel)


class Estimator(MetadataRouting, Generic[ModelType]):
    """Every estimator takes these keywords. None leaves a value to the task.

    solver: dcd, sharded-dcd, demi-dcd, parallel-dcd, perceptron, perceptron-ipm, sgd or crf. By
        default dcd, or sharded-dcd when `n_jobs` is not 1.
    C, slack: the trade-off between fit and small weights, and the SVM's penalty, "l2" or "l1".
    tol: stop at this relative duality gap.
    epochs: at most this many decoding passes.
    learning_rate: for the perceptrons and SGD.
    n_jobs: processes; None is 1, and 0 or -1 all CPUs.
    seed: fixes the order of the examples.
    patience: with `dev` given to `fit`, stop after this many passes with no gain.
    config: an IllinoisSL .config file. The other keywords override it.
    verbose: show progress on standard error.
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
        n_jobs: int | None = None,
        seed: int = 0,
        patience: int | None = None,
        config: FilePath | None = None,
        verbose: bool = False,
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
        self.config = config
        self.verbose = verbose

    def __init_subclass__(cls) -> None:
        """Spell `**settings` out, for `help` and for tools that read the signature."""
        super().__init_subclass__()
        if "__init__" not in vars(cls):
            return
        signature = inspect.signature(cls.__init__)
        *own, last = signature.parameters.values()
        if last.kind is last.VAR_KEYWORD:
            shared = [
                inspect.Parameter(name, last.KEYWORD_ONLY, default=default)
                for name, default in cls._parameter_defaults().items()
                if name not in signature.parameters
            ]
            vars(cls)["__init__"].__signature__ = signature.replace(parameters=own + shared)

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
        """Return the keywords as a dict. `deep` is for scikit-learn, and changes nothing."""
        return {name: getattr(self, name) for name in self._parameter_defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change these keywords for the next `fit`, and return this estimator."""
        known = self._parameter_defaults()
        if unknown := sorted(params.keys() - known.keys()):
            raise UsageError(f"no parameter {unknown[0]!r}; there are {', '.join(known)}")
        vars(self).update(params)
        return self

    def save(self, path: FilePath | BinaryIO) -> None:
        """Write a model, for `slpy.load` and the commands, to a path or a binary file object."""
        model = self._model
        if is_path(path):
            check_output(path, MODEL)
            check_keeps_stages(path, model.task)
        model.save(path)

    def describe(self) -> dict[str, Any]:
        """A dict of what the model holds and how it was trained, as in `slpy inspect --json`."""
        model = self._model
        return {
            "task": model.task,
            "format_version": model.format_version,
            "training_format": model.format,
            "interrupted": model.interrupted,
            **model.describe(),
            "training": list(model.training),
        }

    @property
    def training_(self) -> list[dict[str, Any]]:
        """The solver's report on each problem, as `slpy inspect` shows it."""
        if not hasattr(self, "model_"):
            raise AttributeError("training_ is set by fit")
        return list(self.model_.training)

    @property
    def primal_(self) -> float | None:
        """The objective on the last problem solved; None for a perceptron."""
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
        """An estimator around a loaded model, with the parameters that would train it again."""
        estimator = cls()
        estimator._hold(model)
        known = cls._parameter_defaults()
        found = {**estimator._shown_parameters(), **model.parameters}
        return estimator.set_params(**{name: x for name, x in found.items() if name in known})

    def _shown_parameters(self) -> dict[str, Any]:
        """Those that can be read off the model, whether they were given or chosen by default."""
        last = self._model.training[-1] if self._model.training else {}
        kept = ("solver", "C", "slack", "learning_rate")
        return {name: last[name] for name in kept if name in last}

    def _hold(self, model: ModelType, from_corpus: bool = True) -> None:
        """`from_corpus` is False if `fit` has just trained it on Python objects."""
        self.model_ = model

    @property
    def _model(self) -> ModelType:
        if not hasattr(self, "model_"):
            message = f"this {type(self).__name__} is not trained; call fit first"
            if find_spec("sklearn") is None:
                raise ModelError(message)
            from slpy.api.estimators.not_fitted import NotFittedError

            raise NotFittedError(message)
        return self.model_

    def _settings(self, has_dev: bool, strict: bool = False) -> Settings:
        given = {f.name: getattr(self, f.name) for f in fields(Settings)}
        given = {name: value for name, value in given.items() if value is not None}
        settings = Settings(**given)
        if self.config is not None:
            from slpy.learn.illinois_config import read_config

            config = read_config(self.config, settings.solver)
            settings = replace(config.settings, **given)
            own = " ".join(flag(name, x) for name, x in given.items() if (name, x) != ("seed", 0))
            note(f"{self.config}: stands for {config.flags}" + f"; you set {own}" * bool(own))
            for line in config.notes:
                note(line)
        if settings.patience is not None and not has_dev:
            raise UsageError(f"{flag('patience')} has no effect without {flag('dev')}")
        for message in settings.without_effect():
            if strict:  # only the shell is: a grid search or a loaded model may well have both
                raise UsageError(message)
            warn(message)
        return settings

    def _initial(self, init: "Self | FilePath | None") -> "Self | None":
        start = load(init) if is_path(init) else init
        if start is not None and not isinstance(start, type(self)):
            raise UsageError(f"{flag('init')} must be a trained {type(self).__name__}")
        return start


def load(path: FilePath | BinaryIO, task: str | None = None) -> Any:
    """Open a model file, made by an estimator or a command, and return its task's estimator.

    path: the file's name, or a binary file object.
    task: refuse a model of any other. Of a pipeline, return its stage for this task.
    """
    model = load_model(path, task)
    name = "StructuredModel" if model.task == CUSTOM else TASKS[model.task].estimator
    return resolve_name(f"slpy:{name}")._holding(model)
