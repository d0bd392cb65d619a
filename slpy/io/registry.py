"""The table of formats. It stands outside their package so that `--help` need not import NumPy."""

from typing import NamedTuple

_SENTENCES = ("pos", "seq", "dep", "convert")


class Entry(NamedTuple):
    # A module of slpy.io.formats, and the class in it.
    path: str
    tasks: tuple[str, ...]
    # The extension of what is written in this format.
    extension: str = ".txt"
    # Extensions that settle the format whatever the first lines hold.
    suffixes: tuple[str, ...] = ()


# The first that fits a file is taken, so each comes before the looser ones that would fit too.
TABLE = {
    "conllu": Entry("conllu:Conllu", _SENTENCES, ".conllu", (".conllu", ".conllx")),
    "nbest": Entry("nbest:Nbest", ("rerank",), suffixes=(".nbest",)),
    "svmlight": Entry(
        "svmlight:Svmlight",
        ("pos", "seq", "multiclass", "rerank"),
        suffixes=(".svm", ".svmlight", ".libsvm"),
    ),
    "ptb": Entry("ptb:Ptb", _SENTENCES, suffixes=(".mrg",)),
    "ptb-pos": Entry("ptb_pos:PtbPos", _SENTENCES),
    "slash": Entry("slash:Slash", _SENTENCES),
    "crfsuite": Entry("crfsuite:Crfsuite", ("pos", "seq"), suffixes=(".crfsuite",)),
    "two-line": Entry("two_line:TwoLine", _SENTENCES),
    "columns": Entry("columns:Columns", _SENTENCES),
    "table": Entry("table:Table", ("multiclass", "convert"), ".csv", (".csv",)),
    "documents": Entry("documents:Documents", ("multiclass", "convert")),
    "text": Entry("text:Text", (*_SENTENCES, "multiclass")),
    # What `predict` writes for vectors and documents. It is asked for by name only.
    "labels": Entry("labels:LabelLines", (*_SENTENCES, "multiclass", "rerank")),
}
FORMATS = tuple(name for name in TABLE if name != "labels")
OUTPUT_FORMATS = ("conllu", "columns", "slash", "text", "jsonl")
