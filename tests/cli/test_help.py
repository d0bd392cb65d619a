"""What --help says of a task is what its commands do."""

import json
import re
from pathlib import Path

import pytest

from slpy.cli import app
from slpy.io.registry import FORMATS, OUTPUT_FORMATS
from slpy.tasks.registry import TASKS

VECTORS = "1 qid:1 1:1\n2 qid:1 2:1\n2 qid:2 2:1\n1 qid:2 1:1 3:1\n"
WORDS = {"form": ["Dogs", "barked"], "lemma": ["dog", "bark"], "label": ["N", "V"], "head": [2, 0]}
FILES = {
    "conllu": "1\tDogs\tdog\tN\tN\t_\t0\troot\t_\tSpaceAfter=No\n2\t!\t!\tP\tP\t_\t1\tp\t_\t_\n\n",
    "jsonl": json.dumps(WORDS) + "\n",
    "nbest": "2 a\n0 x\n1:1\n1 y\n2:1\n",
    "svmlight": VECTORS,
    "ptb": "(S (NP (NNS Dogs)) (VP (VBP bark)))\n",
    "ptb-pos": "[ Dogs/NNS ]\nbark/VBP ./.\n",
    "slash": "Dogs/N bark/V\n",
    "crfsuite": "N\tw=dogs\nV\tw=bark\n\n",
    "two-line": "Dogs bark\nN V\n",
    "columns": "Dogs\tN\t2\nbark\tV\t0\n\n",
    "table": "text,label\nno parcel,late\nmy fee,bill\n",
    "documents": "late\tno parcel\nbill\tmy fee\n",
    **dict.fromkeys(("text", "raw", "raw-lines"), "Dogs bark\n"),
}
DOCUMENTS = '{"text": "no parcel", "label": "late"}\n{"text": "my fee", "label": "bill"}\n'


def help_of(task, command, flag):
    options = app.slpy.commands[task].get_command(None, command).params
    return next(option.help for option in options if flag in option.opts)


def listed(task, command, flag):
    return set(help_of(task, command, flag).partition(": ")[2].rstrip(".").split(", "))


@pytest.mark.parametrize("task", TASKS)
def test_training_takes_just_the_formats_listed(attempt, task):
    taken = set()
    for name in FORMATS:
        is_documents = (task, name) == ("multiclass", "jsonl")
        Path(name).write_text(DOCUMENTS if is_documents else FILES[name])
        if attempt(task, "train", name, "--format", name, "-m", "model", "--epochs", 1)[0] == 0:
            taken.add(name)
    assert taken == listed(task, "train", "--format")


@pytest.mark.parametrize("task", TASKS)
def test_crf_is_listed_where_it_trains(attempt, task):
    name = min(listed(task, "train", "--format") & {"conllu", "nbest", "documents"})
    Path(name).write_text(FILES[name])
    status, _ = attempt(task, "train", name, "--format", name, "-m", "model", "--solver", "crf")
    assert (status == 0) == ("crf" in help_of(task, "train", "--solver").partition("[")[0])


def test_prediction_writes_just_the_formats_listed(attempt, each):
    command = each.task, "predict", "-m", each.model, each.test, "--output-format"
    written = {name for name in OUTPUT_FORMATS if attempt(*command, name)[0] == 0}
    lacks_spans = {"spans"} if each.task == "pos" else set()  # as the sample's tags name none
    assert written == listed(each.task, "predict", "--output-format") - lacks_spans


@pytest.mark.parametrize(
    ("task", "file", "shown", "used"),
    [
        ("dep", "test.conllu", "0.005 for heads and first-order heads, 0.05 for", [0.005, 0.05]),
        ("multiclass", "topics.test.tsv", "3 for text,", [3]),
        ("rerank", "rerank.test.txt", "0.1]", [0.1]),
    ],
)
def test_the_default_C_is_the_one_shown(slpy, samples, task, file, shown, used):
    slpy(task, "train", samples / file, "-m", "model")
    reports = json.loads(slpy("inspect", "model", "--json").out)["training"]
    assert [report["C"] for report in reports] == used
    assert f"[default: {shown}" in help_of(task, "train", "-C")


@pytest.mark.parametrize("task", ["seq", "multiclass", "rerank"])
def test_a_score_looks_the_same_wherever_it_is_shown(slpy, trained, task):
    _, _, train, test = trained(task)
    progress = slpy(task, "train", train, "--dev", test, "-m", "model", "-C", 0.1).err
    score = re.findall(r"dev ([\d.]+)", progress)[-1]
    assert score in slpy(task, "evaluate", "-m", "model", test).out.split()
    assert f"dev {score}" in slpy("inspect", "model").out
    tuning = slpy(task, "tune", train, "--dev", test, "-m", "model", "-C", 0.1)
    assert score in tuning.out.split()
    assert score in tuning.err.split()
