"""`slpy TASK tune`."""

from typing import Any

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command, task_examples
from slpy.tasks.registry import TUNING_FOLDS, TaskEntry


def for_task(task: TaskEntry) -> click.Command:
    @command(
        flags.FILES,
        flags.model("Write the model with the best C here."),
        flags.grid(task),
        flags.folds(TUNING_FOLDS),
        *flags.HELD_OUT,
        flags.JSON,
        *flags.of_task(task, "train"),
        *flags.reading_for(task),
        flags.INIT,
        flags.jobs("Trainings side by side"),
        flags.SCHEDULER,
        *flags.solving(task),
        examples=task_examples(
            task,
            "{task} tune train.{ext} -m {task}.slpy --dev dev.{ext} -j 4",
            "{task} tune train.{ext} -m {task}.slpy --folds 10 -C 0.01 -C 0.1 -C 1",
        ),
    )
    def tune(files: Paths, **given: Any) -> None:
        """Choose C on --dev or by cross-validation, and save the best model."""
        from slpy.api.tuning import tune_files

        tune_files(task, files or ("-",), **given)

    return tune
