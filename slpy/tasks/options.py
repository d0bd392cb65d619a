"""How a task declares its own options. The CLI's help reads them, so this imports no NumPy."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from enum import Enum, auto
from numbers import Integral
from typing import Any, ClassVar, Self

from slpy.base.errors import UsageError
from slpy.base.paths import FilePath, is_path
from slpy.base.wording import flag
from slpy.learn.settings import Defaults

LONGEST_NBEST = 1000


class Kind(Enum):
    """What an option's value is, which decides its flag and its checks."""

    COLUMNS = auto()
    FILE = auto()
    # Any number of files, or in Python of mappings.
    LEXICONS = auto()
    SWITCH = auto()
    NBEST = auto()
    # On Hugging Face, or a folder.
    ENCODER = auto()
    LAYER = auto()


def option(kind: Kind | tuple[Any, ...], **help: str) -> Any:
    """A field that is None unless given. `kind` may list the choices.

    The other keywords name the commands that take it (train, predict, evaluate), with their help.
    """
    return field(default=None, metadata={"kind": kind, "help": help})


def nbest_option() -> Any:
    return option(Kind.NBEST, predict="Write the K best answers with their scores, as JSON Lines.")


def confidence_option() -> Any:
    return option(Kind.SWITCH, predict="Write the probability of each answer beside it.")


def lexicon_option() -> Any:
    help = "Lines of `entry TAB class`, such as a gazetteer or word clusters; may be repeated."
    return option(Kind.LEXICONS, train=help)


def no_scale_option() -> Any:
    return option(Kind.SWITCH, train="Use feature values as they are: the textbook objective.")


@dataclass(frozen=True)
class Options:
    """Each field of a subclass is a flag in the shell, and a keyword of that name in Python."""

    # What training takes and --help shows where the user chooses nothing, by problem or by input.
    defaults: ClassVar[Mapping[str, Defaults]] = {}

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not None:
                object.__setattr__(self, each.name, _checked(each, value))

    @classmethod
    def fields_for(cls, command: str) -> "list[Field[Any]]":
        return [each for each in fields(cls) if command in each.metadata["help"]]

    @classmethod
    def given_to(cls, command: str, **keywords: Any) -> Self:
        """A keyword that is None or False counts as not given."""
        known = [each.name for each in cls.fields_for(command)]
        given = {name: x for name, x in keywords.items() if x is not None and x is not False}
        if unknown := [name for name in given if name not in known]:
            others = f"; it takes {', '.join(map(flag, known))}" * bool(known)
            raise UsageError(f"{flag(unknown[0])} does not apply to this task's {command}{others}")
        return cls(**{name: value for name, value in keywords.items() if name in known})

    @property
    def files(self) -> list[tuple[str, str]]:
        """The paths among the options, each after its option's name."""
        return [
            (name, os.fspath(x))
            for name, value in self._file_options.items()
            for x in (value if isinstance(value, tuple) else [value])
            if is_path(x)
        ]

    @property
    def _file_options(self) -> dict[str, Any]:
        own = (f for f in fields(self) if _is(f, Kind.FILE) or _is(f, Kind.LEXICONS))
        return {each.name: getattr(self, each.name) for each in own}

    @property
    def named_columns(self) -> tuple[str, ...]:
        lists = (getattr(self, f.name) for f in fields(self) if _is(f, Kind.COLUMNS))
        return tuple(name for names in lists for name in names or ())

    @property
    def switches(self) -> dict[str, bool]:
        """Those that are on."""
        return {f.name: True for f in fields(self) if _is(f, Kind.SWITCH) and getattr(self, f.name)}

    def with_real_paths(self) -> Self:
        """For processes that may have another directory."""
        return replace(self, **{name: _real(x) for name, x in self._file_options.items()})


_MOVED = "Where the model's encoder is now, if not where it was in training."


@dataclass(frozen=True)
class EncoderOptions(Options):
    """For a task that can read a pretrained encoder's vectors."""

    encoder: FilePath | None = option(
        Kind.ENCODER,
        train="A pretrained encoder, from Hugging Face or a folder, whose vectors become features.",
        predict=_MOVED,
        evaluate=_MOVED,
    )
    encoder_layer: int | None = option(
        Kind.LAYER,
        train="The encoder's layer to read.  [default: two thirds up; for documents, the last]",
    )


def checked_use(use: Iterable[str], usable: tuple[str, ...], reader: str) -> tuple[str, ...]:
    """The names in a fixed order. The word is always read, so "form" alone means no others."""
    names = set(" ".join(use).lower().split())
    if unknown := sorted(names - {"form", *usable}):
        raise UsageError(
            f"the {reader} cannot use {unknown[0]!r}; it can use form, {', '.join(usable)}"
        )
    return tuple(name for name in usable if name in names)


def _real(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_real, value))
    return os.path.realpath(value) if is_path(value) else value


def _is(each: "Field[Any]", kind: Kind) -> bool:
    return each.metadata["kind"] is kind


def _checked(each: "Field[Any]", value: Any) -> Any:
    kind, name = each.metadata["kind"], flag(each.name)
    if kind is Kind.COLUMNS:
        names = value.split(",") if isinstance(value, str) else value
        return tuple(str(x).strip() for x in (names if isinstance(names, Iterable) else [names]))
    if kind is Kind.NBEST and not (
        isinstance(value, Integral) and 1 <= int(value) <= LONGEST_NBEST
    ):
        raise UsageError(f"{name} must be a whole number from 1 to {LONGEST_NBEST}, not {value!r}")
    if kind is Kind.LEXICONS:
        sources = tuple(value) if isinstance(value, list | tuple) else (value,)
        if not all(isinstance(x, str | os.PathLike | Mapping) for x in sources):
            raise UsageError(f"{name} must be a file, a dict of entries, or a list of those")
        return sources
    if kind is Kind.ENCODER and not (is_path(value) and os.fspath(value)):
        raise UsageError(f"{name} must be a name on Hugging Face or a folder, not {value!r}")
    if kind is Kind.LAYER:
        if isinstance(value, bool) or not (isinstance(value, Integral) and int(value) >= 0):
            raise UsageError(f"{name} must be a whole number from 0 up, not {value!r}")
        return int(value)
    choices = (False, True) if kind is Kind.SWITCH else kind
    if isinstance(choices, tuple) and value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    return value
