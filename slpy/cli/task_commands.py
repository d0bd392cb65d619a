"""The commands under `slpy TASK`, written once for all tasks.

Each imports its workflow only when it runs, so that --help needs no NumPy.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from slpy.cli import options
from slpy.cli.options import Flags, command, given, pop_reading, pop_settings
from slpy.cli.task_table import TaskEntry

if TYPE_CHECKING:
    from slpy.api.recipe import Request

Paths = tuple[str, ...]

_TUNING_FOLDS = 5
_JACKKNIFE_FOLDS = 10


class TaskGroup(click.Group):
    """Builds only the command that is asked for."""

    def __init__(self, task: TaskEntry) -> None:
        self._task = task
        examples = [
            "{task} train train.{ext} -m {task}.slpy",
            "{task} predict -m {task}.slpy test.{ext} | slpy {task} evaluate test.{ext} -",
        ]
        epilog = options.example_text(_fill(task, *examples))
        super().__init__(task.name, help=task.summary, epilog=epilog)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["train", "predict", "evaluate", "tune", *self._task.extra_commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _BUILDERS[cmd_name](self._task) if cmd_name in self.list_commands(ctx) else None


def _train(task: TaskEntry) -> click.Command:
    @command(
        options.FILES,
        options.model("Write the model here."),
        *task.train,
        *task.reading,
        *options.HELD_OUT,
        options.INIT,
        options.LOG,
        options.jobs("Processes, which make demi-dcd the default solver"),
        options.C,
        *options.SOLVING,
        examples=_fill(task, "{task} train train.{ext} -m {task}.slpy --dev dev.{ext}"),
    )
    def train(files: Paths, model: str, log: str | None, **flags: Any) -> None:
        """Learn a model from labelled files."""
        from slpy.api.train import train

        train(_request(task, files, flags), model, log)

    return train


def _predict(task: TaskEntry) -> click.Command:
    @command(
        options.FILES,
        options.model("The model to use."),
        options.OUTPUT,
        *options.OUTPUT_DIR,
        options.output_format(),
        *task.predict,
        *task.reading,
        options.jobs("Processes"),
        options.SCHEDULER,
        examples=_fill(
            task,
            "{task} predict -m {task}.slpy test.{ext} > out",
            "{task} predict -m {task}.slpy corpus/*.{ext} --output-dir done -j 4",
        ),
    )
    def predict(files: Paths, model: str, output_format: str | None, **flags: Any) -> None:
        """Label files, or standard input as it arrives."""
        from slpy.api.destination import Destination
        from slpy.api.predict import predict
        from slpy.parallel.executor import Executor

        predict(
            model,
            files or ("-",),
            pop_reading(task.name, flags),
            Destination(*map(flags.pop, ("output", "output_dir", "skip_existing"))),
            Executor(flags.pop("n_jobs"), flags.pop("scheduler")),
            output_format=output_format,
            nbest=flags.pop("nbest", None),
            options=given(flags),
        )

    return predict


def _evaluate(task: TaskEntry) -> click.Command:
    @command(
        click.argument("files", nargs=-1, metavar="GOLD [PREDICTED]"),
        options.model("Score this model on the files, which are then all gold.", required=False),
        options.OUTPUT,
        options.JSON,
        *task.evaluate,
        *task.reading,
        *options.COMPARING,
        examples=_fill(
            task,
            "{task} evaluate test.{ext} out",
            "{task} evaluate test.{ext} out --compare baseline",
            "{task} evaluate -m {task}.slpy test.{ext} --json",
        ),
    )
    def evaluate(
        files: Paths, model: str | None, output: str | None, as_json: bool, **flags: Any
    ) -> None:
        """Score predictions, or a model, against gold answers."""
        from slpy.api.evaluate import Comparing, evaluate

        comparing = Comparing(*map(flags.pop, Comparing._fields))
        reading = pop_reading(task.name, flags)
        evaluate(files or ("-",), model, reading, comparing, given(flags), output or "-", as_json)

    return evaluate


def _tune(task: TaskEntry) -> click.Command:
    @command(
        options.FILES,
        options.model("Write the model with the best C here."),
        options.grid(task.grid),
        options.folds(_TUNING_FOLDS),
        *options.HELD_OUT,
        options.JSON,
        *task.train,
        *task.reading,
        options.INIT,
        options.jobs("Trainings side by side"),
        options.SCHEDULER,
        *options.SOLVING,
        examples=_fill(
            task,
            "{task} tune train.{ext} -m {task}.slpy --dev dev.{ext} -j 4",
            "{task} tune train.{ext} -m {task}.slpy --folds 10 -C 0.01 -C 0.1 -C 1",
        ),
    )
    def tune(files: Paths, model: str, grid: tuple[float, ...], **flags: Any) -> None:
        """Choose C on --dev or by cross-validation, and save the best model."""
        from slpy.api.tune import tune
        from slpy.parallel.executor import Executor

        executor = Executor(flags.pop("n_jobs"), flags.pop("scheduler"))
        folds, as_json = flags.pop("folds"), flags.pop("as_json")
        if not flags["dev"]:
            folds = folds or _TUNING_FOLDS
        tune(_request(task, files, flags), model, grid, folds, executor, as_json)

    return tune


def _jackknife(task: TaskEntry) -> click.Command:
    @command(
        options.FILES,
        options.OUTPUT,
        options.output_format(),
        options.folds(_JACKKNIFE_FOLDS),
        *task.train,
        *task.reading,
        options.jobs("Trainings side by side"),
        options.SCHEDULER,
        options.C,
        *options.SOLVING,
        examples=_fill(task, "{task} jackknife train.{ext} -o retagged.{ext} -j 4"),
    )
    def jackknife(files: Paths, output: str | None, **flags: Any) -> None:
        """Retag training files, each part by a model trained on the others."""
        from slpy.api.jackknife import jackknife
        from slpy.parallel.executor import Executor

        executor = Executor(flags.pop("n_jobs"), flags.pop("scheduler"))
        folds, output_format = flags.pop("folds") or _JACKKNIFE_FOLDS, flags.pop("output_format")
        jackknife(_request(task, files, flags), output or "-", output_format, folds, executor)

    return jackknife


def _request(task: TaskEntry, files: Paths, flags: Flags) -> "Request":
    from slpy.api.recipe import Request

    return Request(
        files=files or ("-",),
        dev=flags.pop("dev", ()),
        init=flags.pop("init", None),
        config=flags.pop("config"),
        reading=pop_reading(task.name, flags),
        settings=pop_settings(flags),
        options=given(flags),
    )


def _fill(task: TaskEntry, *examples: str) -> list[str]:
    return [example.format(task=task.name, ext=task.extension) for example in examples]


_BUILDERS: dict[str, Callable[[TaskEntry], click.Command]] = {
    "train": _train,
    "predict": _predict,
    "evaluate": _evaluate,
    "tune": _tune,
    "jackknife": _jackknife,
}
