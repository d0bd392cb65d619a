"""What every command has: -q, examples in its help, and a guard against stray wildcards."""

import gc
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

import click

from slpy.base.messages import listening
from slpy.cli.console import Console
from slpy.cli.flags import QUIET, Flag
from slpy.cli.wildcards import check_wildcards
from slpy.tasks.registry import TaskEntry

Paths = tuple[str, ...]


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        arguments = [*args]  # click uses up its list
        rest = super().parse_args(ctx, args)
        check_wildcards(self, ctx, arguments)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        console = Console(quiet := ctx.params.pop("quiet"))
        ctx.meta["verbose"] = not quiet
        if not gc.isenabled():  # as `main` leaves it
            import_module("slpy.api.estimators.built_in")
            gc.freeze()
            gc.enable()
        with listening(console.show):
            return super().invoke(ctx)


def command(*flags: Flag, examples: Iterable[str]) -> Callable[[Callable[..., None]], Command]:
    """Makes a command of a function. Every command has -q, and examples in its help."""

    def decorate(function: Callable[..., None]) -> Command:
        for flag in reversed((*flags, QUIET)):
            function = flag(function)
        return click.command(cls=Command, epilog=example_text(examples))(function)

    return decorate


def example_text(examples: Iterable[str]) -> str:
    return "\b\nExample:" + "".join(f"\n  slpy {example}" for example in examples)


def task_examples(task: TaskEntry, *examples: str) -> list[str]:
    return [example.format(task=task.name, ext=task.extension) for example in examples]


def is_verbose() -> bool:
    return bool(click.get_current_context().meta["verbose"])
