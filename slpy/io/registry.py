"""The table of formats. The CLI's help reads it, so it imports no NumPy."""

from typing import NamedTuple

from slpy.data.kinds import Annotation, Unit

_SENTENCES = (Unit.SENTENCE,)
_TEXTS = (Unit.SENTENCE, Unit.TEXT)
_TREES = Annotation.LABELS | Annotation.TREES


class FormatEntry(NamedTuple):
    # A module of slpy.io.formats, and the class in it.
    path: str
    units: tuple[Unit, ...]
    # The extension of what is written in this format.
    extension: str = ".txt"
    # Extensions that settle the format whatever the first lines hold.
    suffixes: tuple[str, ...] = ()
    holds: Annotation = Annotation.LABELS
    # Whether it has feature vectors in place of text.
    has_vectors: bool = False


# The first that fits a file is taken, so each comes before the looser ones that would fit too.
TABLE = {
    "conllu": FormatEntry(
        "conllu:Conllu",
        _TEXTS,
        ".conllu",
        (".conllu", ".conllx", ".conllup", ".cupt"),
        Annotation.ALL,
    ),
    "jsonl": FormatEntry(
        "jsonl:Jsonl",
        (Unit.SENTENCE, Unit.EXAMPLE),
        ".jsonl",
        (".jsonl", ".ndjson"),
        _TREES | Annotation.LEMMAS,
    ),
    "nbest": FormatEntry("nbest:Nbest", (Unit.LIST,), suffixes=(".nbest",), has_vectors=True),
    "svmlight": FormatEntry(
        "svmlight:Svmlight",
        (Unit.SENTENCE, Unit.EXAMPLE, Unit.LIST),
        suffixes=(".svm", ".svmlight", ".libsvm"),
        has_vectors=True,
    ),
    "ptb": FormatEntry("ptb:Ptb", _SENTENCES, suffixes=(".mrg",), holds=_TREES),
    "ptb-pos": FormatEntry("ptb_pos:PtbPos", _SENTENCES),
    "slash": FormatEntry("slash:Slash", _SENTENCES),
    "crfsuite": FormatEntry(
        "crfsuite:Crfsuite", _SENTENCES, suffixes=(".crfsuite",), has_vectors=True
    ),
    "two-line": FormatEntry("two_line:TwoLine", _SENTENCES),
    "columns": FormatEntry("columns:Columns", _SENTENCES, holds=_TREES),
    "table": FormatEntry("table:Table", (Unit.EXAMPLE,), ".csv", (".csv",)),
    "documents": FormatEntry("documents:Documents", (Unit.EXAMPLE,)),
    "text": FormatEntry("text:Text", (Unit.SENTENCE, Unit.EXAMPLE), holds=Annotation.NONE),
    "raw": FormatEntry("raw:Raw", _TEXTS, holds=Annotation.NONE),
    "raw-lines": FormatEntry("raw:RawLines", _TEXTS, holds=Annotation.NONE),
    # What `predict` writes for vectors and documents. It is asked for by name only.
    "labels": FormatEntry("labels:LabelLines", tuple(Unit)),
}
FORMATS = tuple(name for name in TABLE if name != "labels")
# Each with the answers about sentences that it has room for. Other answers go into jsonl alone.
OUTPUT_FORMATS = {
    "conllu": Annotation.ALL,
    "columns": Annotation.ALL,
    "slash": Annotation.LABELS | Annotation.LEMMAS,
    "text": Annotation.TOKENS,
    "jsonl": Annotation.ALL,
    "spans": Annotation.LABELS,
}


def formats_for(unit: Unit | None) -> list[str]:
    return [name for name in FORMATS if unit in (None, *TABLE[name].units)]


def text_formats(unit: Unit | None) -> list[str]:
    """Those that hold words or documents as they are: no feature vectors, and no raw text."""
    names = (name for name in formats_for(unit) if not name.startswith("raw"))
    return [name for name in names if not TABLE[name].has_vectors]
