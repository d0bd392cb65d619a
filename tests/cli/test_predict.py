import gzip
import json
import os
import select
import shutil
from pathlib import Path

import pytest

from slpy.api import predictor

TREE = "( (S (NP (DT The) (NN dog)) (VP (VBZ barks)) (. .)) )\n"


def test_processes_write_the_same_bytes(slpy, pos, large):
    command = ["pos", "predict", "-m", pos.model, large, pos.test]
    alone = slpy(*command).out
    assert alone.count("\n") == (large.read_text() + pos.test.read_text()).count("\n")
    assert slpy(*command, "-j", 3).out == alone


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_late_error_comes_after_the_answers_before_it(slpy, pos, large, jobs):
    text = large.read_text()
    Path("bad.conllu").write_text(text + "1\tbroken\n")
    out, err = slpy("pos", "predict", "-m", pos.model, large, "absent", "-j", jobs, status=1)
    assert out.count("\n") == text.count("\n")
    assert err.startswith("absent: cannot be read")
    shutil.copy(pos.test, "out")
    flags = ["-o", "out", "-j", jobs]
    err = slpy("pos", "predict", "-m", pos.model, "bad.conllu", *flags, status=1).err
    assert err.startswith(f"bad.conllu:{text.count(chr(10)) + 1}: ")
    assert Path("out").read_text() == pos.test.read_text()
    assert sorted(os.listdir()) == ["bad.conllu", "out"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_co_process_gets_each_answer_at_once(start, pos, jobs):
    process = start("pos", "predict", "-m", pos.model, "--output-format", "jsonl", "-j", jobs)
    for sentence in "The dog barks .", "It rains .", "Yes":
        process.stdin.write(f"{sentence}\n".encode())
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 60)[0]
        assert json.loads(process.stdout.readline())["form"] == sentence.split()
    assert process.communicate()[0] == b""
    assert process.returncode == 0


def test_empty_input_gives_empty_output(slpy, each):
    Path("empty").touch()
    assert slpy(each.task, "predict", "-m", each.model, "empty", "-q") == ("", "")


def test_every_file_is_checked_for_what_the_model_reads(slpy, trained):
    dep = trained("dep")
    Path("raw.conllu").write_text("1\tHello" + "\t_" * 8 + "\n")
    err = slpy("dep", "predict", "-m", dep.model, dep.test, "raw.conllu", status=1).err
    assert err.startswith("raw.conllu")
    assert "slpy pos predict" in err


def test_stale_deps_are_mentioned_once(slpy, trained, large):
    Path("deps.conllu").write_text(large.read_text()[:1_500_000].rpartition("\n\n")[0] + "\n")
    command = ["dep", "predict", "-m", trained("dep").model, "deps.conllu", "-j", 2]
    assert "DEPS" not in slpy(*command).err
    text = Path("deps.conllu").read_text()
    Path("deps.conllu").write_text(text.replace("\troot\t_\t", "\troot\t0:root\t"))
    assert slpy(*command).err.count("DEPS") == 1


def test_files_that_need_different_outputs_are_not_joined(slpy, trained):
    seq = trained("seq")
    Path("a.txt").write_text("The/DT dog/NN\nIt/PRP rains/VBZ\n")
    command = ["pos", "predict", "-m", trained("pos").model, "a.txt", seq.test]
    assert "its own output" in slpy(*command, status=1).err
    slpy(*command, "--output-format", "conllu")


@pytest.mark.parametrize("task", ["pos", "seq", "multiclass", "rerank"])
def test_nbest_lists_are_sorted_and_distinct(slpy, trained, task):
    _, model, _, test = trained(task)
    command = [task, "predict", "-m", model, test]
    lines = slpy(*command, "--nbest", 2).out.splitlines()
    assert len(lines) == slpy(*command, "--output-format", "jsonl").out.count("\n")
    for first, second in (json.loads(line)["candidates"] for line in lines):
        assert first["score"] >= second["score"]
        assert first["labels"] != second["labels"]


@pytest.mark.parametrize(("flags", "column"), [([], "upos"), (["--target", "xpos"], "xpos")])
def test_the_best_of_nbest_is_the_prediction(slpy, pos, flags, column):
    command = ["pos", "predict", "-m", pos.model, pos.test]
    lists = map(json.loads, slpy(*command, "--nbest", 3, *flags).out.splitlines())
    plain = map(json.loads, slpy(*command, "--output-format", "jsonl").out.splitlines())
    assert [one["candidates"][0]["labels"] for one in lists] == [one[column] for one in plain]


@pytest.mark.parametrize(
    ("task", "name", "text", "expected"),
    [
        ("pos", "in.txt", "A dog\n\nHi\n", [{"form": ["A", "dog"]}, {"form": ["Hi"]}]),
        (
            "pos",
            "in.conllu",
            "# newdoc\n# sent_id = a 1\n1\tHi{0}\n\n1\tHo{0}\n\n".format("\t_" * 8),
            [{"form": ["Hi"], "sent_id": "a 1"}, {"form": ["Ho"]}],
        ),
        (
            "pos",
            "in.jsonl",
            '{"id": 7, "tokens": ["Hi"]}\n\n{"id": 8, "tokens": ["Ho"]}\n',
            [{"id": 7, "tokens": ["Hi"]}, {"id": 8, "tokens": ["Ho"]}],
        ),
        ("multiclass", "in.csv", 'id,text\n07,"a, b"\n', [{"id": "07", "text": "a, b"}]),
    ],
)
def test_nbest_lists_say_what_they_are_about(slpy, pos, task, name, text, expected):
    Path(name).write_text(text)
    Path("train.csv").write_text("text,label\na,x\nb,y\n")
    slpy("multiclass", "train", "train.csv", "-m", "classes.slpy")
    flags = ["--format", "text"] * name.endswith("txt")
    model = pos.model if task == "pos" else "classes.slpy"
    command = [task, "predict", "-m", model, name, "--nbest", 2, *flags, "-o", "out.jsonl"]
    slpy(*command)
    slpy(*command)
    lines = Path("out.jsonl").read_text().splitlines()
    assert [json.loads(line)["input"] for line in lines] == expected
    Path("out.jsonl").write_text('{"input": "mine", "label": "x"}\n')
    slpy(*command, status=2)


def test_keep_labels(slpy, pos):
    Path("in.conllu").write_text("1\tthe\t_\tVERB" + "\t_" * 6 + "\n2\t." + "\t_" * 8 + "\n")
    for flags, expected in ([], "DET"), (["--keep-labels"], "VERB"):
        command = ["pos", "predict", "-m", pos.model, "in.conllu", "--output-format", "jsonl"]
        assert json.loads(slpy(*command, *flags).out)["upos"] == [expected, "PUNCT"]


def test_labels_that_replace_xpos_are_pointed_out(slpy, pos, trained):
    note = "the labels replace XPOS"
    slpy("seq", "train", trained("seq").train, "--use", 1, "-m", "m")
    assert note in slpy("seq", "predict", "-m", "m", pos.test).err
    assert note not in slpy("pos", "predict", "-m", pos.model, pos.test).err


def test_the_output_may_replace_the_input_but_not_the_model(slpy, refused, pos):
    shutil.copy(pos.test, "a.conllu")
    shutil.copy(pos.model, "m")
    expected = slpy("pos", "predict", "-m", "m", "a.conllu").out
    slpy("pos", "predict", "-m", "m", "a.conllu", "-o", "a.conllu")
    assert Path("a.conllu").read_text() == expected
    assert "would overwrite" in refused("pos", "predict", "-m", "m", pos.test, "-o", "m", status=2)


@pytest.mark.parametrize("jobs", [1, 2, 8])
def test_output_dir_names_files_by_their_format(slpy, pos, jobs):
    shutil.copy(pos.test, "a.dev")
    Path("b.txt.gz").write_bytes(gzip.compress(b"The dog barks .\n"))
    Path("c.mrg").write_text(TREE)
    Path("d.txt").touch()
    names = {"a.dev": "a.dev", "b.txt.gz": "b.conllu.gz", "c.mrg": "c.conllu", "d.txt": "d.conllu"}
    slpy("pos", "predict", "-m", pos.model, *names, "--output-dir", "x/y", "-j", jobs)
    assert sorted(os.listdir("x/y")) == list(names.values())
    for source, name in names.items():
        data = Path("x/y", name).read_bytes()
        text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
        assert text == slpy("pos", "predict", "-m", pos.model, source).out


def test_output_dir_refuses_clashes_at_the_start(refused, pos):
    shutil.copy(pos.test, "a.conllu")
    Path("a.mrg").write_text(TREE)
    command = ["pos", "predict", "-m", pos.model, "a.conllu"]
    assert "would both be" in refused(*command, "a.mrg", "--output-dir", "out", status=2)
    assert "overwrite the input" in refused(*command, "--output-dir", ".", status=2)
    assert "it is a file" in refused(*command, "--output-dir", "a.mrg", status=1)
    assert sorted(os.listdir()) == ["a.conllu", "a.mrg"]


def test_skip_existing_resumes_after_a_bad_file(slpy, pos, large):
    Path("bad.conllu").write_text(large.read_text() + "1\tbroken\n")
    command = ["pos", "predict", "-m", pos.model, pos.test, "bad.conllu", "--output-dir", "out"]
    slpy(*command, status=1)
    assert os.listdir("out") == ["test.conllu"]
    Path("out/test.conllu").write_text("done")
    shutil.copy(pos.test, "bad.conllu")
    assert "skipped 1 file" in slpy(*command, "--skip-existing").err
    assert Path("out/test.conllu").read_text() == "done"
    assert Path("out/bad.conllu").read_text().count("\n") == pos.test.read_text().count("\n")


def test_convert(slpy):
    Path("a.mrg").write_text(TREE)
    slpy("convert", "a.mrg", "a.mrg", "--output-format", "conllu", "-o", "a.conllu.xz")
    slash = slpy("convert", "a.conllu.xz", "--output-format", "slash").out
    assert slash == "The/DT dog/NN barks/VBZ ./.\n" * 2
    columns = slpy("convert", "a.conllu.xz", "--output-format", "columns").out
    assert [line.split("\t")[2] for line in columns.splitlines()[:4]] == ["2", "3", "0", "3"]


@pytest.mark.parametrize("task", ["pos", "seq", "multiclass"])
def test_nbest_answers_a_chunk_in_small_pieces(slpy, trained, monkeypatch, task):
    _, model, _, test = trained(task)
    command = [task, "predict", "-m", model, test, "--nbest", 3]
    whole = slpy(*command).out
    monkeypatch.setattr(predictor, "_PIECE_LABELS", 30)
    assert slpy(*command, "-j", 2).out == whole
    sizes = []
    monkeypatch.setattr(predictor, "json_lines", lambda lists: sizes.append(len([*lists])) or b"")
    slpy(*command)
    assert sum(sizes) == whole.count("\n") > 10 >= max(sizes)


def test_nbest_refuses_a_sentence_whose_answers_would_not_fit(refused, pos):
    Path("long.txt").write_text("dog " * 20_000)
    line = refused("pos", "predict", "-m", pos.model, "long.txt", "--nbest", 1000, status=1)
    assert line == "long.txt:1: a sentence of 20,000 tokens allows at most --nbest 838\n"
