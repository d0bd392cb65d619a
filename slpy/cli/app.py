"""The tree of commands, and the one place where exceptions become a line and an exit status."""

import sys
from collections.abc import Sequence
from pkgutil import resolve_name

import click

from slpy.base.errors import SlpyError, UsageError
from slpy.base.messages import print_line
from slpy.base.version import __version__
from slpy.base.wording import in_shell
from slpy.cli.command import example_text, task_examples
from slpy.cli.commands.convert import convert
from slpy.cli.commands.inspect import inspect
from slpy.cli.commands.plot import plot
from slpy.cli.commands.view import view
from slpy.cli.signals import Interrupts
from slpy.tasks.registry import TASKS, TaskEntry

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130
PIPE_CLOSED = 141  # what a shell reports of any filter whose reader has left


class TaskGroup(click.Group):
    """A task's commands. It builds only the one that is asked for."""

    def __init__(self, task: TaskEntry) -> None:
        self._task = task
        examples = task_examples(
            task,
            "{task} train train.{ext} -m {task}.slpy",
            "{task} predict -m {task}.slpy test.{ext} | slpy {task} evaluate test.{ext} -",
        )
        super().__init__(task.name, help=task.summary, epilog=example_text(examples))

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._task.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._task.commands:
            return None
        command: click.Command = resolve_name(f"slpy.cli.commands.{cmd_name}:for_task")(self._task)
        return command


@click.group(
    commands=[*map(TaskGroup, TASKS.values()), convert, inspect, plot, view],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="slpy")
def slpy() -> None:
    """Fast structured prediction on a CPU.

    \b
    Example:
      slpy pipeline train train.conllu -m en.slpy -j 4
      slpy pipeline predict -m en.slpy book.txt > book.conllu
      slpy pipeline evaluate -m en.slpy test.conllu
    """


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    try:
        with slpy.make_context("slpy", [*arguments]) as root:
            slpy.invoke(root)
    except click.exceptions.Exit as request:
        return request.exit_code
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        return _report(error)
    return 0


def _report(error: Exception) -> int:
    if Interrupts.last_time is not None:
        return INTERRUPTED  # an interrupted import raises ImportError, and workers die of SIGTERM
    match error:
        case BrokenPipeError():
            return PIPE_CLOSED
        case click.exceptions.NoArgsIsHelpError():
            error.show()
        case click.UsageError():
            command = error.ctx.command_path if error.ctx else "slpy"
            cause = " ".join(error.format_message().split())
            print_line(f"{command}: {cause} (see `{command} --help`)")
        case SlpyError():
            print_line(in_shell(error.wording))
        case MemoryError():
            print_line("slpy: out of memory")
        case OSError():
            print_line(f"{error.filename or 'slpy'}: {error.strerror or error}")
        case _ if sys.flags.dev_mode:
            raise error
        case _:
            print_line(f"slpy: internal error: {error!r}; PYTHONDEVMODE=1 shows where it arose")
    return BAD_USAGE if isinstance(error, click.UsageError | UsageError) else FAILED
