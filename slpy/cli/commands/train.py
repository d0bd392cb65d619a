"""`slpy TASK train`."""

from typing import Any

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command, is_verbose, task_examples
from slpy.tasks.registry import TaskEntry


def for_task(task: TaskEntry) -> click.Command:
    @command(
        flags.FILES,
        flags.model("Write the model here."),
        *flags.of_task(task, "train"),
        *flags.reading_for(task),
        *flags.HELD_OUT,
        flags.INIT,
        flags.LOG,
        flags.jobs("Processes"),
        flags.trade_off(task),
        *flags.solving(task, shares_processes=True),
        examples=task_examples(task, "{task} train train.{ext} -m {task}.slpy --dev dev.{ext}"),
    )
    def train(files: Paths, **given: Any) -> None:
        """Learn a model from labelled files."""
        from slpy.api.training import train_files

        train_files(task, files or ("-",), verbose=is_verbose(), **given)

    return train
