"""The Python reference, from the signatures and docstrings of the names in `slpy.__all__`.

In a docstring, a line that starts with `name: ` or `name, name: ` describes those arguments, and
indented lines continue it.
"""

import inspect
import re
from collections.abc import Iterator
from textwrap import fill
from typing import Any

import slpy
from slpy.api.estimators.base import Estimator
from slpy.api.estimators.built_in import BuiltIn
from slpy.api.tuning import Tuning
from slpy.data.rows import Row, Sentence
from slpy.tasks.metrics import Evaluation

_INTRODUCTION = """\
# Python reference

This page lists every public name of `slpy`. [slpy in Python](python.md) shows how they fit
together. `Estimator`, `BuiltIn`, `Sentence`, `Row`, `Evaluation` and `Tuning` describe objects that
slpy gives you, and are not for importing."""
_RESULTS = (slpy.Corpus, Sentence, Row, Evaluation, Tuning)
_ARGUMENTS = re.compile(r"([a-zXYC_]+(?:, [a-zXYC_]+)*): (.*)")
# Arrays' shapes, operators and names that Markdown would take for links, emphasis or tags.
_LITERAL = re.compile(r'`[^`]*`|(\[[^\]]*\]|\{[^}]*\}|"[^"]*")')
_WIDTH = 100


def page() -> str:
    public = [getattr(slpy, name) for name in slpy.__all__ if not name.startswith("_")]
    classes = [each for each in public if inspect.isclass(each)]
    errors = [each for each in classes if issubclass(each, Exception)]
    estimators = [Estimator, BuiltIn, *(each for each in classes if issubclass(each, Estimator))]
    groups = {
        "Functions": [each for each in public if each not in classes],
        "Estimators": estimators,
        "Results": _RESULTS,
        "Your own structures": [x for x in classes if x not in (*errors, *estimators, *_RESULTS)],
    }
    parts = [_INTRODUCTION]
    for title, members in groups.items():
        links = (f"[`{each.__name__}`](#{each.__name__.lower()})" for each in members)
        parts += [f"## {title}", _filled(", ".join(links))]
        parts += [part for each in members for part in _entry(each)]
    return "\n\n".join([*parts, "## Exceptions and warnings", _error_table(errors)])


def _entry(item: Any) -> Iterator[str]:
    name = item.__name__
    yield f"### {name}"
    if item not in (*_RESULTS, BuiltIn, slpy.Task):
        yield _signature("slpy." * (name in slpy.__all__) + name, item)
    yield _markdown(item.__doc__)
    # The methods of these two are for slpy's own use.
    if not inspect.isclass(item) or item in (slpy.Corpus, Evaluation):
        return
    for key, member in vars(item).items():
        is_method = inspect.isfunction(member)
        if not key.startswith("_") and (is_method or isinstance(member, property)):
            if not member.__doc__:
                if hasattr(item.__base__, key):
                    continue  # it stands under the base class
                raise ValueError(f"{name}.{key} is public, and needs a docstring")
            yield f"#### {name}.{key}"
            if is_method:
                yield _signature(key, member)
            yield _markdown(member.__doc__)


def _signature(name: str, item: Any) -> str:
    signature = inspect.signature(item)
    parameters = [x.replace(annotation=x.empty) for x in signature.parameters.values()]
    hidden = {"self"}
    if inspect.isclass(item) and issubclass(item, Estimator) and item is not Estimator:
        hidden |= {*Estimator._parameter_defaults(), "settings"}
        parameters.append(inspect.Parameter("others", inspect.Parameter.VAR_KEYWORD))
    shown = inspect.Signature([x for x in parameters if x.name not in hidden])
    return f"```py\n{fill(f'{name}{shown}', 80, subsequent_indent='    ')}\n```"


def _markdown(docstring: str) -> str:
    # Paragraphs, and items of a list.
    blocks: list[str] = []
    is_open = False
    for line in inspect.cleandoc(docstring).splitlines():
        if arguments := _ARGUMENTS.fullmatch(line):
            names = ", ".join(f"`{name}`" for name in arguments[1].split(", "))
            blocks.append(f"- {names}: {arguments[2]}")
        elif line and is_open and line.startswith(" ") == blocks[-1].startswith("- "):
            blocks[-1] += f" {line.strip()}"
        elif line:
            blocks.append(line)
        is_open = bool(line)
    text = "\n\n".join(_filled(_marked(block)) for block in blocks)
    return re.sub(r"(?m)^((?:- |  ).*\n)\n(?=- )", r"\1", text)


def _marked(text: str) -> str:
    text = _LITERAL.sub(lambda match: f"`{match[1]}`" if match[1] else match[0], text)
    return text.replace("`Estimator`", "[`Estimator`](#estimator)")


def _filled(text: str) -> str:
    indent = "  " * text.startswith("- ")
    return fill(
        text, _WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def _error_table(errors: list[type]) -> str:
    lines = ["| class | is also | meaning |", "| --- | --- | --- |"]
    for error in sorted(errors, key=lambda each: bool(set(each.__bases__) & set(errors))):
        bases = ", ".join(f"`{base.__name__}`" for base in error.__bases__)
        lines.append(f"| `slpy.{error.__name__}` | {bases} | {' '.join(error.__doc__.split())} |")
    return "\n".join(lines)
