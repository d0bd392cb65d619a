"""`slpy TASK evaluate`."""

from typing import Any

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command, is_verbose, task_examples
from slpy.tasks.registry import TaskEntry


def for_task(task: TaskEntry) -> click.Command:
    @command(
        click.argument("files", nargs=-1, metavar="GOLD [PREDICTED]"),
        flags.model("Score this model on the files, which are then all gold.", required=False),
        flags.OUTPUT,
        flags.JSON,
        *flags.of_task(task, "evaluate"),
        *flags.reading_for(task),
        *flags.COMPARING,
        examples=task_examples(
            task,
            "{task} evaluate test.{ext} out",
            "{task} evaluate test.{ext} out --compare baseline",
            "{task} evaluate -m {task}.slpy test.{ext} --json",
        ),
    )
    def evaluate(files: Paths, output: str | None, **given: Any) -> None:
        """Score predictions, or a model, against gold answers."""
        from slpy.api.evaluation import evaluate_files

        evaluate_files(task, files or ("-",), output=output or "-", verbose=is_verbose(), **given)

    return evaluate
