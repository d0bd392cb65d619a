"""Users' text stays text."""

import csv
import json
from pathlib import Path


def test_escape_sequences_never_reach_the_terminal(slpy):
    label = "\x1b[2Jred\x9b"
    Path("d.tsv").write_text(f"{label}\tan \x1b[1m apple\ncar\tan engine\n" * 2)
    printed = [
        *slpy("multiclass", "train", "d.tsv", "-m", "m"),
        *slpy("multiclass", "evaluate", "-m", "m", "d.tsv"),
        *slpy("inspect", "m", "--top", 50),
        *slpy("inspect", label, status=1),
        report := slpy("multiclass", "evaluate", "-m", "m", "d.tsv", "--json").out,
    ]
    assert not {"\x1b", "\x9b"} & set("".join(printed))
    assert r"\u001b[2Jred\u009b" in printed[2]
    assert json.loads(report)["classes"][label]["f1"] == 1


def test_a_label_is_no_formula_and_is_still_matched(slpy):
    cells = {"=1+1": "'=1+1", "@a": "'@a", "-x": "'-x", "'=b": "''=b", "-1": "-1", "'c": "'c"}
    rows = [f"{label},{word * 5}\n" for label, word in zip(cells, "uvwxyz", strict=True)]
    Path("d.csv").write_text("label,text\n" + "".join(rows * 3))
    slpy("multiclass", "train", "d.csv", "-m", "m")
    slpy("multiclass", "predict", "-m", "m", "d.csv", "-o", "out.csv")
    written = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert {row["label"]: row["predicted"] for row in written} == cells
    scores = slpy("multiclass", "evaluate", "d.csv", "out.csv", "--json").out
    assert json.loads(scores)["accuracy"] == 1
