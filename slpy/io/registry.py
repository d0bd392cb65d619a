"""The table of formats. The CLI's help reads it, so it imports no NumPy."""

from typing import NamedTuple

from slpy.data.kinds import Annotation, Unit

_SENTENCES = (Unit.SENTENCE,)
_TEXTS = (Unit.SENTENCE, Unit.TEXT)
_TREES = Annotation.LABELS | Annotation.TREES


class Entry(NamedTuple):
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
    "conllu": Entry(
        "conllu:Conllu",
        _TEXTS,
        ".conllu",
        (".conllu", ".conllx", ".conllup", ".cupt"),
        Annotation.ALL,
    ),
    "jsonl": Entry(
        "jsonl:Jsonl",
        (Unit.SENTENCE, Unit.EXAMPLE),
        ".jsonl",
        (".jsonl", ".ndjson"),
        _TREES | Annotation.LEMMAS,
    ),
    "nbest": Entry("nbest:Nbest", (Unit.LIST,), suffixes=(".nbest",), has_vectors=True),
    "svmlight": Entry(
        "svmlight:Svmlight",
        (Unit.SENTENCE, Unit.EXAMPLE, Unit.LIST),
        suffixes=(".svm", ".svmlight", ".libsvm"),
        has_vectors=True,
    ),
    "ptb": Entry("ptb:Ptb", _SENTENCES, suffixes=(".mrg",), holds=_TREES),
    "ptb-pos": Entry("ptb_pos:PtbPos", _SENTENCES),
    "slash": Entry("slash:Slash", _SENTENCES),
    "crfsuite": Entry("crfsuite:Crfsuite", _SENTENCES, suffixes=(".crfsuite",), has_vectors=True),
    "two-line": Entry("two_line:TwoLine", _SENTENCES),
    "columns": Entry("columns:Columns", _SENTENCES, holds=_TREES),
    "table": Entry("table:Table", (Unit.EXAMPLE,), ".csv", (".csv",)),
    "documents": Entry("documents:Documents", (Unit.EXAMPLE,)),
    "text": Entry("text:Text", (Unit.SENTENCE, Unit.EXAMPLE), holds=Annotation.NONE),
    "raw": Entry("raw:Raw", _TEXTS, holds=Annotation.NONE),
    "raw-lines": Entry("raw:RawLines", _TEXTS, holds=Annotation.NONE),
    # What `predict` writes for vectors and documents. It is asked for by name only.
    "labels": Entry("labels:LabelLines", tuple(Unit)),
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
