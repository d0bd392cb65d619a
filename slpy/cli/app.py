"""The tree of commands, and the one place where exceptions become a line and an exit status."""

import sys
from collections.abc import Sequence

import click

from slpy import __version__
from slpy.base.errors import SlpyError, UsageError
from slpy.base.messages import listening
from slpy.cli import tools
from slpy.cli.console import Console, print_line
from slpy.cli.signals import Interrupts
from slpy.cli.task_commands import TaskGroup
from slpy.cli.task_table import TASK_TABLE

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130
PIPE_CLOSED = 141  # what a shell reports of any filter whose reader has left


@click.group(
    commands=[*map(TaskGroup, TASK_TABLE), tools.convert, tools.inspect, tools.plot],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="slpy")
def slpy() -> None:
    """Fast structured prediction on a CPU.

    \b
    Example:
      slpy pos train train.conllu -m pos.slpy
      slpy dep train train.conllu -m dep.slpy -j 4
      slpy pos predict -m pos.slpy test.conllu | slpy dep predict -m dep.slpy > out.conllu
      slpy dep evaluate test.conllu out.conllu
    """


def run(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    try:
        with listening(Console().show), slpy.make_context("slpy", [*arguments]) as root:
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
            print_line(str(error))
        case MemoryError():
            print_line("slpy: out of memory")
        case OSError():
            print_line(f"{error.filename or 'slpy'}: {error.strerror or error}")
        case _ if sys.flags.dev_mode:
            raise error
        case _:
            print_line(f"slpy: internal error: {error!r}; PYTHONDEVMODE=1 shows where it arose")
    return BAD_USAGE if isinstance(error, click.UsageError | UsageError) else FAILED
