"""The table of formats. The CLI's help reads it, so it imports no NumPy."""

from typing import NamedTuple

from slpy.data.kinds import Unit

_SENTENCES = (Unit.SENTENCE,)
_TEXTS = (Unit.SENTENCE, Unit.TEXT)


class Entry(NamedTuple):
    # A module of slpy.io.formats, and the class in it.
    path: str
    units: tuple[Unit, ...]
    # The extension of what is written in this format.
    extension: str = ".txt"
    # Extensions that settle the format whatever the first lines hold.
    suffixes: tuple[str, ...] = ()


# The first that fits a file is taken, so each comes before the looser ones that would fit too.
TABLE = {
    "conllu": Entry(
        "conllu:Conllu", _TEXTS, ".conllu", (".conllu", ".conllx", ".conllup", ".cupt")
    ),
    "jsonl": Entry("jsonl:Jsonl", (Unit.SENTENCE, Unit.EXAMPLE), ".jsonl", (".jsonl", ".ndjson")),
    "nbest": Entry("nbest:Nbest", (Unit.LIST,), suffixes=(".nbest",)),
    "svmlight": Entry(
        "svmlight:Svmlight",
        (Unit.SENTENCE, Unit.EXAMPLE, Unit.LIST),
        suffixes=(".svm", ".svmlight", ".libsvm"),
    ),
    "ptb": Entry("ptb:Ptb", _SENTENCES, suffixes=(".mrg",)),
    "ptb-pos": Entry("ptb_pos:PtbPos", _SENTENCES),
    "slash": Entry("slash:Slash", _SENTENCES),
    "crfsuite": Entry("crfsuite:Crfsuite", _SENTENCES, suffixes=(".crfsuite",)),
    "two-line": Entry("two_line:TwoLine", _SENTENCES),
    "columns": Entry("columns:Columns", _SENTENCES),
    "table": Entry("table:Table", (Unit.EXAMPLE,), ".csv", (".csv",)),
    "documents": Entry("documents:Documents", (Unit.EXAMPLE,)),
    "text": Entry("text:Text", (Unit.SENTENCE, Unit.EXAMPLE)),
    "raw": Entry("raw:Raw", _TEXTS),
    "raw-lines": Entry("raw:RawLines", _TEXTS),
    # What `predict` writes for vectors and documents. It is asked for by name only.
    "labels": Entry("labels:LabelLines", tuple(Unit)),
}
FORMATS = tuple(name for name in TABLE if name != "labels")
OUTPUT_FORMATS = ("conllu", "columns", "slash", "text", "jsonl", "spans")


def formats_for(unit: Unit | None) -> list[str]:
    return [name for name in FORMATS if unit in (None, *TABLE[name].units)]
