"""The command reference, from the declarations that --help reads.

The tasks share most flags, so each command has one table, whose rows say where tasks differ.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import click

from slpy.cli.app import slpy
from slpy.tasks.registry import TASKS

_INTRODUCTION = """\
# Command reference

This page lists every command and flag, as `--help` does. [Using the commands](commands.md) explains
what they have in common."""
# What is typed: a flag, a list of columns, or a file's extension.
_LITERAL = re.compile(r"`[^`]*`|(?<![\w-])(--?[a-zA-Z][\w-]*|\w+(?:,\w+)+|\.[a-z]\w+|_|\*)(?!\w)")


def page() -> str:
    context = click.Context(slpy)
    # By the command's name, then by task.
    shared: dict[str, dict[str, click.Command]] = {}
    for task in TASKS.values():
        for name in task.commands:
            command = slpy.commands[task.name].get_command(context, name)
            shared.setdefault(name, {})[task.name] = command
    tasks = _table(["`TASK`", "does"], ([f"`{t.name}`", t.summary] for t in TASKS.values()))
    sections = [_section(name, commands) for name, commands in shared.items()]
    sections += [_section(name, {"": x}) for name, x in slpy.commands.items() if name not in TASKS]
    return "\n\n".join([_INTRODUCTION, tasks, *sections])


def _section(name: str, commands: Mapping[str, click.Command]) -> str:
    task, command = next(iter(commands.items()))
    is_shared = len(commands) > 1
    usage = " ".join(command.collect_usage_pieces(click.Context(command)))
    line = " ".join(filter(None, ["slpy", "TASK" if is_shared else task, name, usage]))
    lacking = [each for each in TASKS if each not in commands] * is_shared
    summary = command.help + f" It is not for {_listed(lacking)}." * bool(lacking)
    header = ["flag", *["tasks"] * is_shared, "meaning", "default"]
    examples = "\n".join(re.findall(r"slpy .*", commands.get("pos", command).epilog))
    return "\n\n".join(
        [
            f"## {name}",
            summary,
            f"```text\n{line}\n```",
            _table(header, _rows(commands)),
            f"For example:\n\n```text\n{examples}\n```",
        ]
    )


def _rows(commands: Mapping[str, click.Command]) -> Iterator[list[str]]:
    # By flag, then by its help: the tasks that word it so.
    flags: dict[str, dict[str, list[str]]] = {}
    order: list[str] = []
    for task, command in commands.items():
        context, place = click.Context(command), 0
        for option in command.params:
            if isinstance(option, click.Option):
                flag, help = option.get_help_record(context)
                flags.setdefault(flag, {}).setdefault(help, []).append(task)
                if flag not in order:
                    order.insert(place, flag)
                place = order.index(flag) + 1
    for flag in order:
        last_meaning = None
        for help, tasks in flags[flag].items():
            meaning, *notes = re.split(r"  \[", help)
            notes = [note.removesuffix("]").removeprefix("default: ") for note in notes]
            default = "; ".join(note for note in notes if not re.search(r"x[<>]=", note))
            whose = "all" if len(tasks) == len(commands) else _listed(tasks)
            yield [
                f"`{flag}`" if last_meaning is None else "",
                *[whose] * (len(commands) > 1),
                _marked(meaning) if meaning != last_meaning else "The same.",
                _marked(default),
            ]
            last_meaning = meaning


def _marked(text: str) -> str:
    return _LITERAL.sub(lambda match: f"`{match[1]}`" if match[1] else match[0], text)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
