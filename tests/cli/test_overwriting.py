"""What an output may replace: its own kind, or an input that it is a fuller version of."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from slpy.base.errors import UsageError
from slpy.io.output_kinds import MODEL
from slpy.io.overwriting import check_output


@pytest.fixture
def line(samples, trained):
    """Fills the directory with a user's files, and turns a command line into arguments."""
    copies = {
        "gold.conllu": "test.conllu",
        "train.conllu": "train.conllu",
        "ner.txt": "entities.test.txt",
        "topics.tsv": "topics.test.tsv",
        "lists.txt": "rerank.test.txt",
    }
    for name, sample in copies.items():
        shutil.copy(samples / sample, name)
    Path("gold.txt").write_text("The dog barks .\nIt rains in the north today .\n")
    Path("table.csv").write_text("label,text\nsport,a late goal\nfood,hot soup\n")
    Path("notes.svg").write_text("Monday  ask about the score\nTuesday  more examples, please\n")
    Path("gold.gz").write_bytes(gzip.compress(Path("gold.conllu").read_bytes()))
    os.link("ner.txt", "link")

    def line(text):
        return [trained(w[1:]).model if w.startswith("@") else w for w in text.split()]

    return line


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "text",
    [
        "pos predict -m @pos gold.txt --output-dir .",
        "pos predict -m @pos gold.txt -o gold.conllu",
        "pos predict -m @pos gold.txt -o gold.gz",
        "pos predict -m @pos gold.conllu -o notes.svg",
        "pos predict -m @pos gold.conllu train.conllu -o gold.conllu",
        "pos predict -m @pos gold.conllu --nbest 2 -o gold.conllu",
        "seq predict -m @seq ner.txt -o topics.tsv",
        "seq train -m ner.txt gold.conllu",
        "seq train ner.txt -m link",
        "seq tune -m ner.txt gold.conllu",
        "pos train --log gold.conllu train.conllu -m m",
        "pos train train.conllu -m m --log m.partial",
        "pos evaluate gold.conllu -m @pos -o gold.conllu",
        "pos evaluate gold.conllu -m @pos -o ner.txt",
        "pos evaluate gold.conllu -m @pos -o notes.svg",
        "pos jackknife train.conllu -o train.conllu",
        "pos jackknife train.conllu -o ner.txt",
        "multiclass predict -m @multiclass topics.tsv -o topics.tsv",
        "multiclass predict -m @multiclass gold.txt -o gold.txt",
        "multiclass predict -m @multiclass gold.txt -o table.csv",
        "rerank predict -m @rerank lists.txt -o lists.txt",
        "convert gold.conllu --output-format text -o gold.conllu",
        "convert ner.txt --output-format text -o gold.conllu",
        "convert /dev/null --output-format conllu -o gold.conllu",
        "plot log -o notes.svg",
    ],
)
def test_a_file_that_would_be_missed_is_kept(refused, line, text):
    arguments, before = line(text), contents()
    refused(*arguments, status=2)
    assert contents() == before


def test_a_partial_model_replaces_no_other_file(refused, line):
    shutil.copy("gold.txt", "m.partial")
    assert "m.partial" in refused(*line("pos train train.conllu -m m"), status=2)


@pytest.mark.parametrize(
    "text",
    [
        "seq train -m ner.txt < ner.txt",
        "convert gold.conllu --output-format conllu >> gold.conllu",
        "convert --output-format text -o /dev/stdout < ner.txt >> link",
    ],
)
def test_redirections_count(line, text):
    before = contents()
    command = ["sh", "-c", f'ulimit -f 9999; "$0" -m slpy {text}', sys.executable]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, "the input" in result.stderr) == (2, True)
    assert contents() == before


@pytest.mark.parametrize(
    "text",
    [
        "pos train train.conllu --epochs 1 -m m --log out",
        "pos train train.conllu --epochs 1 -m out",
        "pos jackknife train.conllu --epochs 1 --folds 2 -o out",
        "pos jackknife ner.txt --target 2 --use 1 --epochs 1 --folds 2 -o out",
        "pos predict -m @pos gold.txt -o out.zst",
        "pos predict -m @pos gold.conllu --nbest 2 -o out",
        "dep predict -m @dep gold.conllu -o out",
        "seq predict -m @seq ner.txt -o out",
        "multiclass predict -m @multiclass topics.tsv -o out",
        "multiclass predict -m @multiclass table.csv -o out",
        "rerank predict -m @rerank lists.txt -o out",
        "pos evaluate -m @pos gold.conllu -o out",
        "pos evaluate -m @pos gold.conllu --json -o out",
        "pos evaluate gold.conllu gold.conllu --compare gold.conllu -o out",
        "seq evaluate -m @seq ner.txt -o out",
        "dep evaluate -m @dep gold.conllu -o out",
        "dep evaluate -m @dep gold.conllu --json -o out",
        "multiclass evaluate -m @multiclass topics.tsv -o out",
        "rerank evaluate -m @rerank lists.txt -o out",
        *(
            f"convert gold.conllu --output-format {name} -o out"
            for name in ("conllu", "columns", "slash", "text", "jsonl")
        ),
    ],
)
def test_a_rerun_on_changed_data_replaces_its_output_and_keeps_its_mode(slpy, line, text):
    arguments = line(text)
    slpy(*arguments)
    out = Path(arguments[-1])
    out.chmod(0o600)
    os.utime(out, (0, 0))
    for name, separator in ("gold.conllu", "\n\n"), ("ner.txt", "\n\n"), ("gold.txt", "\n"):
        Path(name).write_text(Path(name).read_text().split(separator, 1)[1])
    slpy(*arguments)
    assert out.stat().st_mtime > 0
    assert out.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_picture_replaces_a_picture(slpy, line, suffix):
    slpy(*line("pos train train.conllu --target upos --epochs 2 -m m --log log"))
    for _ in range(2):
        slpy("plot", "log", "-o", f"out.{suffix}")


def test_a_rerun_on_input_that_is_now_empty(slpy, line):
    slpy(*line("pos predict -m @pos gold.txt -o out"))
    slpy(*line("pos predict -m @pos /dev/null -o out"))
    assert not Path("out").read_bytes()


def test_a_table_may_gain_its_answers_in_place(slpy, line):
    slpy(*line("multiclass predict -m @multiclass table.csv -o table.csv"))
    assert Path("table.csv").read_text().startswith("label,text,predicted\nsport,a late goal,")


@pytest.mark.parametrize("newer", ["gold.txt", "m"])
def test_skip_existing_redoes_a_stale_output(slpy, line, pos, newer):
    shutil.copy(pos.model, "m")
    command = line("pos predict -m m gold.txt --output-dir out --skip-existing")
    slpy(*command)
    out = Path("out/gold.conllu")
    out.chmod(0o600)
    for time, name in enumerate(["gold.txt", "m", out]):
        os.utime(name, (time, time))
    assert "skipped 1 file" in slpy(*command).err
    os.utime(newer, (3, 3))
    assert "skipped 0 files" in slpy(*command).err
    assert out.stat().st_mtime > 3
    assert out.stat().st_mode & 0o777 == 0o600


def test_the_rule_needs_no_command(line, pos):
    check_output(pos.model, MODEL)
    with pytest.raises(UsageError, match="holds something else"):
        check_output(Path("gold.conllu"), MODEL)
