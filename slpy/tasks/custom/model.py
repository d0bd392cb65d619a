"""What is kept of a user's task: its weights and its lexicons, and none of its code."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.errors import ModelError
from slpy.base.state import State, require, stored_array
from slpy.tasks.custom.checked import CheckedTask
from slpy.tasks.custom.lexicon import Lexicon
from slpy.tasks.stored import StoredModel


@dataclass(eq=False)
class CustomModel(StoredModel):
    task = "custom"

    # The name of the task's class, for people to read. It is never imported.
    class_name: str
    weights: Floats
    lexicons: dict[str, Lexicon]

    def check_fits(self, task: CheckedTask) -> None:
        """Refuse a task whose indices would mean other features than they did in training."""
        if task.n_features != len(self.weights):
            raise ModelError(
                f"the task has {task.n_features} features, but the model was trained with"
                f" {len(self.weights)}"
            )
        for name, lexicon in task.lexicons.items():
            trained = self.lexicons.get(name, lexicon)
            if lexicon is not trained and lexicon.names != trained.names:
                raise ModelError(
                    f"the task's lexicon {name!r} differs from the one that the model was trained"
                    f" with; use the model's lexicons_[{name!r}]"
                )

    def state(self) -> State:
        lexicons = {name: list(lexicon) for name, lexicon in self.lexicons.items()}
        return {"class_name": self.class_name, "weights": self.weights, "lexicons": lexicons}

    @classmethod
    def from_state(cls, state: State) -> Self:
        weights = stored_array(state["weights"], np.float32)
        require(np.isfinite(weights).all())
        lexicons = {name: Lexicon(names) for name, names in state["lexicons"].items()}
        return cls(str(state["class_name"]), weights, lexicons)

    def describe(self) -> dict[str, Any]:
        sizes = {name: len(lexicon) for name, lexicon in self.lexicons.items()}
        return {"class": self.class_name, "weights": len(self.weights), "lexicons": sizes}


MODEL = CustomModel
