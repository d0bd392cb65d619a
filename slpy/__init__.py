"""Fast structured prediction on a CPU. Everything outside `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from slpy.base.errors import DataError, ModelError, RunError, SlpyError, TaskError, UsageError
from slpy.base.messages import SlpyWarning
from slpy.base.version import __version__

if TYPE_CHECKING:
    from slpy.api.conversion import convert
    from slpy.api.corpora import read, write
    from slpy.api.decoders import chu_liu_edmonds, eisner, viterbi
    from slpy.api.encoding import encode
    from slpy.api.estimators.base import load
    from slpy.api.estimators.classifier import Classifier
    from slpy.api.estimators.lemmatizer import Lemmatizer
    from slpy.api.estimators.parser import Parser
    from slpy.api.estimators.pipeline import Pipeline
    from slpy.api.estimators.reranker import Reranker
    from slpy.api.estimators.structured import StructuredModel, check_task
    from slpy.api.estimators.tagger import Tagger
    from slpy.api.estimators.tokenizer import Tokenizer
    from slpy.api.evaluation import evaluate
    from slpy.api.jackknifing import jackknife
    from slpy.api.prediction import predict
    from slpy.api.tuning import tune
    from slpy.api.viewing import view
    from slpy.data.corpus import Corpus
    from slpy.tasks.custom.lexicon import Lexicon
    from slpy.tasks.custom.task import Task

__all__ = [
    "Classifier",
    "Corpus",
    "DataError",
    "Lemmatizer",
    "Lexicon",
    "ModelError",
    "Parser",
    "Pipeline",
    "Reranker",
    "RunError",
    "SlpyError",
    "SlpyWarning",
    "StructuredModel",
    "Tagger",
    "Task",
    "TaskError",
    "Tokenizer",
    "UsageError",
    "__version__",
    "check_task",
    "chu_liu_edmonds",
    "convert",
    "eisner",
    "encode",
    "evaluate",
    "jackknife",
    "load",
    "predict",
    "read",
    "tune",
    "view",
    "viterbi",
    "write",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "Classifier": "slpy.api.estimators.classifier",
    "Corpus": "slpy.data.corpus",
    "Lemmatizer": "slpy.api.estimators.lemmatizer",
    "Lexicon": "slpy.tasks.custom.lexicon",
    "Parser": "slpy.api.estimators.parser",
    "Pipeline": "slpy.api.estimators.pipeline",
    "Reranker": "slpy.api.estimators.reranker",
    "StructuredModel": "slpy.api.estimators.structured",
    "Tagger": "slpy.api.estimators.tagger",
    "Task": "slpy.tasks.custom.task",
    "Tokenizer": "slpy.api.estimators.tokenizer",
    "check_task": "slpy.api.estimators.structured",
    "chu_liu_edmonds": "slpy.api.decoders",
    "convert": "slpy.api.conversion",
    "eisner": "slpy.api.decoders",
    "encode": "slpy.api.encoding",
    "evaluate": "slpy.api.evaluation",
    "jackknife": "slpy.api.jackknifing",
    "load": "slpy.api.estimators.base",
    "predict": "slpy.api.prediction",
    "read": "slpy.api.corpora",
    "tune": "slpy.api.tuning",
    "view": "slpy.api.viewing",
    "viterbi": "slpy.api.decoders",
    "write": "slpy.api.corpora",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'slpy' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
