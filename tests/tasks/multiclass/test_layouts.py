"""Files as people have them: each gives the clean file's result, or a message that works."""

import csv
import io
import json
import random
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from slpy import Classifier, DataError, load, read

ROWS = [("1", "goal team"), ("2", "soup bread"), ("3", "bank loan")] * 4
CLEAN = "".join(f"{label}\t{text}\n" for label, text in ROWS)


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def laid_out(name, layout, header=""):
    return saved(name, header + "".join(layout.format(*row) + "\n" for row in ROWS))


@pytest.fixture
def multiclass(scratch, slpy):
    slpy("multiclass", "train", saved("clean.tsv", CLEAN), "-m", "clean")
    return lambda *arguments: slpy("multiclass", *arguments).out


@pytest.mark.parametrize(
    ("name", "layout", "header", "flags"),
    [
        ("a.txt", "{1} __label__{0}", "", []),
        ("a.txt", "__label__{0} {1}\t__label__{0}", "", []),
        ("a.tsv", "{1}\t{0}", "sentence\tlabel\n", []),
        ("a.tsv", "{1};{0}", "sentence;label\n", []),
        ("a.txt", "{0}\t{1}", "label\tsentence\n", []),
        ("a.csv", "{0},{1},so on,,", "v1,v2,,,\n", ["--target", "v1"]),
        ("a.tsv", "{0}\t{1}\tso on\t", "v1\tv2\t\t\n", ["--target", "v1"]),
        ("a.txt", "{0},{1}", "", ["--no-header", "--target", 1]),
        ("a.tsv", "{1}\t{0}", "", ["--no-header", "--target", 2]),
    ],
)
def test_layouts_give_the_clean_model(multiclass, name, layout, header, flags):
    multiclass("train", laid_out(name, layout, header), "-m", "m", *flags)
    assert load("m").weights() == load("clean").weights()
    for _ in range(2):
        multiclass("predict", "-m", "m", name, "-o", "out", *{"--no-header"}.intersection(flags))
    scores = json.loads(multiclass("evaluate", name, "out", "--json", *flags))
    assert (scores["accuracy"], scores["examples"]) == (1, len(ROWS))


@pytest.mark.parametrize(
    ("name", "layout", "header", "flags", "message"),
    [
        ("a.txt", "__label__{0},__label__x {1}", "", [], "several labels"),
        ("a.txt", "__label__{0} {1} __label__x", "", [], "several labels"),
        ("a.csv", "{0},{1}", "", [], "--no-header --target 1"),
        ("a.csv", "{0},{1}", "", ["--target", 1], "--no-header"),
        ("a.csv", "x{0},{1}", "", ["--target", 1], "--no-header"),
        ("a.tsv", "{0}\t{1}", "class\tquestion\n", [], "if this line is a header"),
        ("a.tsv", "{0}\t{1}", "Survey\t2024\nlabel\ttext\n", [], "a.tsv:2: if this line is a"),
        ("a.csv", "{0},{1}", "label,text\n" * 2, [], "a.csv:2: the header is repeated"),
        ("a.csv", "{0},{0}7 611", "label,sum\n", [], "'17 611' in the column of numbers"),
        ("a.csv", "{0},{0}7\u202f611", "label,sum\n", [], "in the column of numbers"),
        ("a.csv", "x{0},{1},x{0}", "label,text,copy\n", [], "copy is identical to the labels"),
    ],
)
def test_doubt_is_refused(scratch, refused, name, layout, header, flags, message):
    data = laid_out(name, layout, header)
    assert message in refused("multiclass", "train", data, "-m", "m", *flags, status=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ngoal\n \nsoup\n\n", "\n1\n\n2\n\n"),
        ("\n\n", "\n\n"),
        ('1\t"goal\n\n""team"""\n\n2\t"soup\n3\tbank"\n', "1\n\n2\n3\n"),
        ("goal __label__2\n\nsoup\n", "1\n\n2\n"),
        ("id,text\n7,goal\n,\n8,soup\n", "id,text,predicted\n7,goal,1\n\n8,soup,2\n"),
        ('id,text,,\n7,"goal, ""x""","a,b",\n', 'id,text,predicted,,\n7,"goal, ""x""",1,"a,b",\n'),
    ],
)
def test_one_answer_for_each_line(multiclass, text, expected):
    assert multiclass("predict", "-m", "clean", saved("in", text)) == expected


def test_blank_lines_in_json_lines_and_in_scores(multiclass):
    gold = saved("gold.tsv", "1\tgoal\n\n2\tsoup\n")
    lines = multiclass("predict", "-m", "clean", gold, "--nbest", 2).splitlines()
    assert [len(json.loads(line)["candidates"]) for line in lines] == [2, 0, 2]
    lines = multiclass("predict", "-m", "clean", gold, "--output-format", "jsonl").splitlines()
    assert [json.loads(line)["label"] for line in lines] == ["1", None, "2"]
    multiclass("predict", "-m", "clean", gold, "-o", "out")
    assert json.loads(multiclass("evaluate", gold, "out", "--json"))["accuracy"] == 1


def test_a_table_with_no_header_can_be_answered_again(multiclass):
    flags = ["--no-header", laid_out("a.csv", "{0},{1}")]
    multiclass("train", "-m", "m", "--target", 1, *flags)
    multiclass("predict", "-m", "m", "-o", saved("out.csv", "1,goal team,3\n"), *flags)
    assert Path("out.csv").read_text().startswith("1,goal team,1\n2,soup bread,2\n")


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        ("TK-{0}a7", None),
        ("2024-03-{0:02}T10:00:00Z", None),
        ("Tue, March {0} 2024 10:15 PM", None),
        ("user{0}@example.org", None),
        ("{0} Old Mill Road, Leeds", None),
        ("my order {0} is late", "text"),
        ("Acme Phone {0} Pro", "text"),
        ("第{0}个包裹", "text"),
        ("{0}.5", "number"),
        ("0{1}134", "category"),
    ],
)
def test_what_a_column_is_taken_for(cell, kind):
    rows = [{"body": text, "x": cell.format(k, k % 2)} for k, (_, text) in enumerate(ROWS * 2)]
    labels = [label for label, _ in ROWS * 2]
    assert Classifier().fit(rows, labels).describe()["use"].get("x") == kind
    assert "x" in Classifier(use="x").fit(rows, labels).describe()["use"]


def test_numbers_as_categories(multiclass):
    data = saved("a.csv", "label,ward\n" + "a,10\nb,20\na,30\n" * 4)
    multiclass("train", data, "-m", "m", "--categories", "ward")
    assert load("m").predict([{"ward": x} for x in (10, 20.0, "30", 7)]).tolist() == list("abaa")
    clone(load("m")).fit(read(data)).save("again")
    assert load("again").weights() == load("m").weights()


@pytest.mark.parametrize("classes", [2, 4])
def test_labels_left_among_the_features(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=40)
    X = np.column_stack([np.ones(40), rng.random(40), y])
    with pytest.raises(DataError, match="the feature '2' is identical to the labels"):
        Classifier().fit(X, y)
    with pytest.raises(DataError, match="column n is identical to the labels"):
        Classifier().fit([{"n": float(k), "t": "x"} for k in y], y)
    X[-1, 2] += 1
    Classifier().fit(X, y)


def test_generated_files_agree_with_csv_and_split(scratch):
    rng = random.Random(0)
    for _ in range(60):
        texts = ["x" + "".join(rng.choices('aé ,;"\n', k=6)) + "y" for _ in range(6)]
        for mark, options in (",", {"no_header": True}), ("\t", {"format": "documents"}):
            file = io.StringIO()
            cells = [text.replace(" \n", "\n") for text in texts]
            csv.writer(file, delimiter=mark).writerows(("a", text) for text in cells)
            corpus = read(saved("a.txt", file.getvalue()), task="multiclass", **options)
            found = list(corpus.columns.values())[1].cells()
            assert [text.split() for text in found] == [text.split() for text in texts]
        lines = [rng.sample(["__label__a", "x__label__b", "é", "_"], 4) for _ in range(4)]
        text = "".join(rng.choice(" \t").join(line) + "\n" for line in lines)
        for row, line in zip(read(saved("a.txt", text), task="multiclass"), lines, strict=True):
            line.remove("__label__a")
            assert (row["label"], row["text"].split()) == ("a", line)
