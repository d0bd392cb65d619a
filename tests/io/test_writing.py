import json
import subprocess
import sys

import pytest

from slpy.base.errors import DataError, UsageError
from tests import models


def validate(path, level):
    pytest.importorskip("udtools")
    command = [sys.executable, "-m", "udtools.cli", "--lang=ud", f"--level={level}", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "PASSED" in result.stderr


def test_created_conllu_is_valid_across_chunks_and_files(files, tiny_chunks):
    path = files.write("Hà Nội\tđẹp\n" * 30)
    options = models.reading("dep", "text", labelled=False)
    validate(files.write(files.render([path, path], options, upos="X"), "tags.conllu"), 1)
    path = files.write("Go\n" * 30)
    trees = files.render([path, path], options, upos="VERB", head="0", deprel="root")
    validate(files.write(trees, "trees.conllu"), 2)
    assert b"# sent_id = 60\n" in trees


def test_convert(files):
    text = files.conllu("Dogs NOUN 2, bark VERB 0")
    assert files.convert(text, "conllu") == text
    assert files.convert(text, "columns") == "Dogs\tNOUN\t2\tdep\nbark\tVERB\t0\troot\n\n"
    assert files.convert(text, "slash") == "Dogs/NOUN bark/VERB\n"
    assert files.convert(text, "text") == "Dogs bark\n"
    assert json.loads(files.convert(text, "jsonl"))["head"] == [2, 0]
    assert files.convert("a X B-NP\nb Y O\n\n", "slash") == "a/B-NP b/O\n"
    assert files.convert("x\tOne two\ny\tThree four\n", "text") == "One two\nThree four\n"


def test_answers_as_json_lines(files):
    output = files.predict("a\u2028b/X c/Y\n", "pos", "jsonl", upos=["P", "Q"])
    assert output == '{"form": ["a\\u2028b", "c"], "upos": ["P", "Q"]}\n'
    assert files.predict("1 1:1\n", "multiclass", "jsonl", label="+1") == '{"label": "+1"}\n'
    assert files.predict("1 qid:1 1:1\n", "rerank", "jsonl", chosen="1") == '{"label": 0}\n'


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [
        ("a\tX\nNew York\tY\n\n", "slash", "2: the word 'New York' cannot be written as slash"),
        ("a\tX\nb\tA/B\n\n", "slash", "2: the label 'A/B' cannot be written as slash"),
        ("a\tX\nb\tX\n\nNew York\tY\n\n", "text", "4: the word 'New York' cannot be written"),
        ("Dogs bark .\n", "slash", "1: there are no tags to write"),
    ],
)
def test_what_a_format_cannot_hold(files, text, output, cause):
    with pytest.raises(DataError, match=f"in.txt:{cause}"):
        files.convert(text, output)


@pytest.mark.parametrize(
    ("text", "task", "output", "answer"),
    [
        ("a/X\n", "dep", "slash", "head"),
        ("a/X\n", "pos", "text", "xpos"),
        ("1 qid:1 1:1\n", "seq", "conllu", "label"),
        ("x\tsome text\n", "multiclass", "columns", "label"),
    ],
)
def test_meaningless_outputs(files, text, task, output, answer):
    with pytest.raises(UsageError, match=r"cannot write output_format=.* it can write .*jsonl"):
        files.predict(text, task, output, **{answer: "0"})
