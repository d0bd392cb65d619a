"""How the state of a model in an older format version becomes that of today's.

A step edits plain dicts and imports no task, so it stays right however the tasks change.
"""

from collections.abc import Callable
from typing import Any


def migrate(state: dict[str, Any], version: int) -> None:
    """Bring a whole model's state, saved in `version`, up to date in place."""
    for step in _STEPS[version - 1 :]:
        step(state)


def _version_1_to_2(state: dict[str, Any]) -> None:
    model = state["model"]
    if state["task"] == "multiclass" and model["input"]["kind"] == "columns":
        for part in model["input"]["parts"]:
            if part["kind"] == "number":
                part.setdefault("marks_missing", False)


# Step k leads from version k + 1 to the next.
_STEPS: tuple[Callable[[dict[str, Any]], None], ...] = (_version_1_to_2,)
