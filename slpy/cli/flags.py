"""The flags, each declared once, so that it means the same under every command."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from slpy.base.wording import flag, in_shell
from slpy.cli import defaults
from slpy.data.kinds import Unit
from slpy.io.registry import FORMATS, OUTPUT_FORMATS, formats_for
from slpy.learn.settings import SLACKS, SOLVERS
from slpy.reports.view import DEFAULT_LIMIT
from slpy.tasks.options import LONGEST_NBEST, Kind
from slpy.tasks.registry import TaskEntry

Flag = Callable[[Any], Any]


class _Whole(click.IntRange):
    name = "whole number"


def _value(*names: str, metavar: str, help: str, **more: Any) -> Flag:
    return click.option(*names, metavar=metavar, help=help, **more)


def _switch(*names: str, help: str) -> Flag:
    return click.option(*names, is_flag=True, default=None, help=help)


def _choice(name: str, choices: Iterable[str], help: str, **more: Any) -> Flag:
    """The help may list fewer: the others get an error that says why they do not suit the task."""
    return _value(name, metavar="NAME", help=help, type=click.Choice(list(choices)), **more)


def _file(*names: str, help: str, metavar: str = "FILE", **more: Any) -> Flag:
    """A file option. click would keep the last of two, and drop the other in silence."""

    def only(ctx: click.Context, _: click.Parameter, paths: tuple[str, ...]) -> str | None:
        if len(paths) > 1:
            raise click.BadParameter("it takes one file, and was given twice")
        if "" in paths:
            raise click.BadParameter("the file's name is empty")
        if "-" in paths and metavar == "MODEL":
            raise click.BadParameter("a model must be a file, not -")
        return paths[0] if paths else None

    return _value(*names, metavar=metavar, help=help, multiple=True, callback=only, **more)


def _columns(name: str, help: str) -> Flag:
    def split(ctx: click.Context, _: click.Parameter, lists: tuple[str, ...]) -> Any:
        names = tuple(name.strip() for text in lists for name in text.split(","))
        if "" in names:
            raise click.BadParameter("a column's name is empty")
        return names or None

    return _value(name, metavar="COLS", help=help, multiple=True, callback=split)


def model(help: str, required: bool = True) -> Flag:
    return _file("-m", "--model", metavar="MODEL", help=help, required=required)


def jobs(help: str) -> Flag:
    help += "; 0 for all CPUs.  [default: 1]"
    return _value("-j", "--jobs", "n_jobs", metavar="N", help=help, type=_Whole(0, 1024))


def folds(default: int) -> Flag:
    help = f"Split the data into K parts.  [default: {default}]"
    return _value("--folds", metavar="K", help=help, type=_Whole(2))


def grid(task: TaskEntry) -> Flag:
    usual, crf = (", ".join(map(str, task.grid_for(solver))) for solver in ("dcd", "crf"))
    others = f"; with crf, {crf}" * ("crf" in task.solvers)
    help = f"A value to try; repeat it.  [default: {usual}{others}]"
    return _value("-C", "grid", metavar="X", help=help, type=float, multiple=True)


def output_format(task: TaskEntry | None = None, **more: Any) -> Flag:
    help = f"Write this format: {', '.join(task.output_formats if task else OUTPUT_FORMATS)}."
    return _choice("--output-format", OUTPUT_FORMATS, help, **more)


def reading_for(task: TaskEntry, labelled: bool = True) -> list[Flag]:
    return reading(task.unit, task.input_formats(labelled))


def reading(unit: Unit | None, shown: Iterable[str]) -> list[Flag]:
    help = f"The input's format, if in doubt: {', '.join(shown)}."
    encoding = _value("--encoding", metavar="NAME", help="The input's encoding.  [default: utf-8]")
    delimiter = _value("--delimiter", metavar="CHAR", help="What separates a table's cells.")
    no_header = _switch("--no-header", help="A table has no header row; its columns go by number.")
    has_tables = "table" in formats_for(unit)
    return [
        _choice("--format", formats_for(unit), help),
        encoding,
        *[delimiter, no_header] * has_tables,
    ]


def trade_off(task: TaskEntry) -> Flag:
    help = f"The trade-off between fit and small weights; larger fits closer.  {defaults.C(task)}"
    return _value("-C", "C", metavar="X", help=help, type=float)


def solving(task: TaskEntry, shares_processes: bool = False) -> list[Flag]:
    """With `shares_processes`, -j may give one problem several, which changes the solver."""
    solver = f"One of {', '.join(task.solvers)}.  {defaults.solver(shares_processes)}"
    slack = f"The SVM's penalty: {', '.join(SLACKS)}.  [default: {SLACKS[0]}]"
    tol = f"Stop at this relative duality gap.  {defaults.tol(task)}"
    epochs = f"At most N decoding passes.  {defaults.epochs(task)}"
    rate = f"The step size of the perceptrons and SGD.  {defaults.learning_rate(task)}"
    return [
        _choice("--solver", SOLVERS, solver),
        _choice("--slack", SLACKS, slack),
        _value("--tol", metavar="X", help=tol, type=float),
        _value("--epochs", metavar="N", help=epochs, type=int),
        _value("--learning-rate", metavar="X", help=rate, type=float),
        SEED,
        _file("--config", help="An IllinoisSL .config file; flags override it."),
    ]


def of_task(task: TaskEntry, command: str) -> list[Flag]:
    """The flags for the task's own options."""
    own = task.options.fields_for(command)
    return [_for_option(f.name, f.metadata["kind"], f.metadata["help"][command]) for f in own]


def _for_option(keyword: str, kind: Kind | tuple[Any, ...], help: str) -> Flag:
    name = in_shell(flag(keyword))
    match kind:
        case Kind.COLUMNS:
            return _columns(name, help)
        case Kind.FILE:
            return _file(name, help=help)
        case Kind.LEXICONS:
            return _value(name, metavar="FILE", help=help, multiple=True)
        case Kind.SWITCH:
            return _switch(name, help=help)
        case Kind.ENCODER:
            return _file(name, metavar="NAME", help=help)
        case Kind.LAYER:
            return _value(name, metavar="N", help=help, type=_Whole(0))
        case Kind.NBEST:
            return _value(name, metavar="K", help=help, type=_Whole(1, LONGEST_NBEST))
    return click.option(name, type=click.Choice(kind), help=help)


FILES = click.argument("files", nargs=-1, metavar="[FILE]...")
QUIET = click.option("-q", "--quiet", is_flag=True, help="No progress and no summary.")
JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
SEED = _value("--seed", metavar="N", help="Fixes every random choice.  [default: 0]", type=int)
TOKENIZER = _file(
    "--tokenizer",
    metavar="MODEL",
    help="Read raw text, and split it with this model.  [default: a pipeline's own tokeniser, or"
    " else Unicode's rules]",
)
SCHEDULER = _value("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

OUTPUT = _file(
    "-o", "--output", help="Write here, atomically; .gz, .bz2, .xz and .zst are compressed."
)
PICTURE = _file("-o", "--output", metavar="PICTURE", help="A .png, .svg or .pdf.", required=True)
OUTPUT_DIR = (
    _file("--output-dir", metavar="DIR", help="Write a file here for each input."),
    _switch("--skip-existing", help="Pass over inputs whose file in --output-dir is up to date."),
)

HELD_OUT = (
    _value(
        "--dev",
        metavar="FILE",
        help="Score each pass on this file or folder, and keep the best; may be repeated.",
        multiple=True,
    ),
    _value("--patience", metavar="N", help="Stop after N passes with no gain on --dev.", type=int),
)
INIT = _file("--init", metavar="MODEL", help="Continue from this model.")
LOG = _file("--log", help="Write a line of JSON for each pass, for `slpy plot`.")

COMPARING = (
    _choice("--predicted-format", FORMATS, "The predictions' format, where it is in doubt."),
    _value(
        "--predicted-encoding", metavar="NAME", help="The predictions' encoding.  [default: utf-8]"
    ),
    _file("--compare", metavar="OTHER", help="Test the difference from these predictions."),
    SEED,
)
VIEWING = (
    _file("-o", "--output", metavar="PAGE", help="A .html page, or a .svg.", required=True),
    _file("--gold", metavar="GOLD", help="Mark the errors against this file, worst first."),
    _value("--sentence", metavar="N", help="Draw only sentence N, from 1.", type=_Whole(1)),
    _value(
        "--limit",
        metavar="N",
        help=f"Draw at most N sentences; 0 for all.  [default: {DEFAULT_LIMIT}]",
        type=_Whole(0),
    ),
)
TOP = _value(
    "--top", metavar="N", help="Show each label's N highest and N lowest weights.", type=_Whole(1)
)
