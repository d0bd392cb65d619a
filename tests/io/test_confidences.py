"""Each format writes confidences, and its output can still be scored and written again."""

import json
from pathlib import Path

import numpy as np
import pytest

from slpy import UsageError, read, write
from slpy.data.column import Column
from slpy.io.writing import render
from slpy.tasks.base import with_answers
from slpy.tasks.registry import TASKS

pytestmark = pytest.mark.usefixtures("scratch")

TREE = (
    "1\tCats\t_\tNOUN\t_\t_\t2\tnsubj\t_\tConfHead=0.1|Gloss=cat\n"
    "2\tnap\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"
)
ARCS = {"head": ["2", "0"], "deprel": ["nsubj", "root"]}
TAGS, CLASSES = {"2": ["B-X", "O"]}, {"label": ["a b", "c"]}
# The task, the input, the answers, the output format, and how the output starts.
CASES = [
    (
        "dep",
        "a.conllu",
        TREE,
        ARCS,
        "conllu",
        TREE.split("Conf")[0] + "ConfHead=0.2500|Gloss=cat|ConfDeprel=0.2500\n",
    ),
    ("dep", "a.conllu", TREE, ARCS, "columns", "Cats\tNOUN\t2\tnsubj\t0.2500\t0.2500\n"),
    (
        "dep",
        "a.conllu",
        TREE,
        ARCS,
        "jsonl",
        '{"form": ["Cats", "nap"], "head": [2, 0], "deprel": ["nsubj", "root"],'
        ' "confidence": {"head": [0.25, 1.0], ',
    ),
    ("seq", "a.txt", "Al B-X\nran O\n\n", TAGS, "columns", "Al B-X B-X 0.2500\nran O O 1.0000\n"),
    (
        "seq",
        "a.jsonl",
        '{"tokens": ["Al", "ran"], "tags": ["B-X", "O"]}\n',
        {"tags": TAGS["2"]},
        "jsonl",
        '{"tokens": ["Al", "ran"], "tags": ["B-X", "O"], "confidence": [0.25, 1.0]}',
    ),
    (
        "multiclass",
        "a.csv",
        "text,label\nx y,a b\nz,c\n",
        CLASSES,
        "table",
        "text,label,predicted,confidence\nx y,a b,a b,0.2500\n",
    ),
    ("multiclass", "a.tsv", "a b\tx y\nc\tz z\n", CLASSES, "labels", "a b\t0.2500\nc\t1.0000\n"),
    (
        "multiclass",
        "a.tsv",
        "a b\tx y\nc\tz z\n",
        CLASSES,
        "jsonl",
        '{"label": "a b", "confidence": 0.25}',
    ),
]


def answered(task, name, text, answers, values=(0.25, 0.99999), extra=()):
    Path(name).write_text(text, encoding="utf-8")
    columns = {key: Column.of(cells) for key, cells in answers.items()}
    sure = {key: np.array(values) for key in (*answers, *extra)} if values else None
    return with_answers(TASKS[task], read(name, task=task), columns, sure)


@pytest.mark.filterwarnings("ignore:.*copied")
@pytest.mark.parametrize(("task", "name", "text", "answers", "format", "start"), CASES)
def test_written_scored_and_rewritten(slpy, task, name, text, answers, format, start):
    for values in (0.5, 0.75), None, (0.25, 0.99999):
        write(answered(task, name, text, answers, values), "out", output_format=format)
    assert Path("out").read_text(encoding="utf-8").startswith(start)
    flags = ["--predicted-format", format] * (format == "jsonl")
    slpy(task, "evaluate", name, "out", *flags, "--json", "-o", "scores")
    scores = json.loads(Path("scores").read_text(encoding="utf-8"))
    assert scores["las" if task == "dep" else "accuracy"] == 1


def test_a_new_answer_removes_the_old_confidence():
    assert b"nsubj\t_\tGloss=cat\n" in render(answered("dep", "a.conllu", TREE, ARCS, None))
    corpus = answered("dep", "a.conllu", TREE, ARCS)
    assert (corpus + corpus)[1:][0][0].confidences == {"head": 0.25, "deprel": 0.25}
    for name, kept in ("deprel", ["head"]), ("head", []):
        assert list(corpus.with_answers({name: corpus.answers[name]}, "").confidences) == kept


def test_a_span_has_its_own_and_slash_has_no_room():
    corpus = answered("seq", "a.txt", "Al B-X\nran O\n\n", TAGS, extra=["span"])
    assert json.loads(render(corpus, "spans"))["spans"][0]["confidence"] == 0.25
    with pytest.raises(UsageError, match="no room"):
        render(corpus, "slash")
