"""`slpy TASK jackknife`."""

from typing import Any

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command, task_examples
from slpy.tasks.registry import JACKKNIFE_FOLDS, TaskEntry


def for_task(task: TaskEntry) -> click.Command:
    @command(
        flags.FILES,
        flags.OUTPUT,
        flags.output_format(task),
        flags.folds(JACKKNIFE_FOLDS),
        *flags.of_task(task, "train"),
        *flags.reading_for(task),
        flags.jobs("Trainings side by side"),
        flags.SCHEDULER,
        flags.trade_off(task),
        *flags.solving(task),
        examples=task_examples(task, "{task} jackknife train.{ext} -o retagged.{ext} -j 4"),
    )
    def jackknife(files: Paths, output: str | None, **given: Any) -> None:
        """Retag training files, each part by a model trained on the others."""
        from slpy.api.jackknifing import jackknife_files

        jackknife_files(task, files or ("-",), output or "-", **given)

    return jackknife
