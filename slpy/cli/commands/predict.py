"""`slpy TASK predict`."""

from typing import Any

import click

from slpy.cli import flags
from slpy.cli.command import Paths, command, is_verbose, task_examples
from slpy.data.kinds import Unit
from slpy.tasks.registry import TaskEntry


def for_task(task: TaskEntry) -> click.Command:
    @command(
        flags.FILES,
        flags.model("The model to use."),
        flags.OUTPUT,
        *flags.OUTPUT_DIR,
        flags.output_format(task),
        *flags.of_task(task, "predict"),
        *flags.reading_for(task, labelled=False),
        *[flags.TOKENIZER] * (task.unit is Unit.SENTENCE),
        flags.jobs("Processes"),
        flags.SCHEDULER,
        examples=task_examples(
            task,
            "{task} predict -m {task}.slpy test.{ext} > out",
            "{task} predict -m {task}.slpy corpus/*.{ext} --output-dir done -j 4",
        ),
    )
    def predict(files: Paths, **given: Any) -> None:
        """Label files, or standard input as it arrives."""
        from slpy.api.prediction import predict

        predict(files=files or "-", task=task.name, verbose=is_verbose(), **given)

    return predict
