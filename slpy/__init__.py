"""Fast structured prediction on a CPU. Everything outside `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from slpy.base.errors import (
    DataError,
    ModelError,
    RunError,
    SlpyError,
    SlpyWarning,
    TaskError,
    UsageError,
)

if TYPE_CHECKING:
    from slpy.api.estimators.base import load
    from slpy.api.estimators.classifier import Classifier
    from slpy.api.estimators.parser import Parser
    from slpy.api.estimators.reranker import Reranker
    from slpy.api.estimators.structured import StructuredModel, check_task
    from slpy.api.estimators.tagger import Tagger
    from slpy.tasks.custom.lexicon import Lexicon
    from slpy.tasks.custom.task import Task

__version__ = "0.1.0"

__all__ = [
    "Classifier",
    "DataError",
    "Lexicon",
    "ModelError",
    "Parser",
    "Reranker",
    "RunError",
    "SlpyError",
    "SlpyWarning",
    "StructuredModel",
    "Tagger",
    "Task",
    "TaskError",
    "UsageError",
    "check_task",
    "load",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "Classifier": "slpy.api.estimators.classifier",
    "Lexicon": "slpy.tasks.custom.lexicon",
    "Parser": "slpy.api.estimators.parser",
    "Reranker": "slpy.api.estimators.reranker",
    "StructuredModel": "slpy.api.estimators.structured",
    "Tagger": "slpy.api.estimators.tagger",
    "Task": "slpy.tasks.custom.task",
    "check_task": "slpy.api.estimators.structured",
    "load": "slpy.api.estimators.base",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'slpy' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
