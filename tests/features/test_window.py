"""Compiled feature extraction, against templates expanded as text."""

import random
import re

import numpy as np
import pytest

from slpy import DataError
from slpy.data.from_python.sentences import corpus_of_cells
from slpy.features.template_file import read_templates
from slpy.features.window import WindowFeatures
from slpy.features.window_templates import built_in

TEMPLATES = [
    "U",
    "U00:%x[0,0]",
    "U01:%x[-2,1]",
    "U02:%x[-1,0]/%x[0,1]/%x[3,0]",
    "U03:%x[-16,0]",
    "Ubag:%x[-1,0]",
    "Ubag:%x[+1,0]",
]


def expand(template, rows, token):
    def cell(match):
        place = token + int(match[1])
        if 0 <= place < len(rows):
            return rows[place][int(match[2])]
        return f"_B{place}" if place < 0 else f"_B+{place - len(rows) + 1}"

    return re.sub(r"%x\[(.*?),(.*?)\]", cell, template)


def random_text(seed, n_words):
    rng = random.Random(seed)
    words = [f"w{k}é" for k in range(n_words)]
    sentences = [
        [(rng.choice(words), rng.choice("AB")) for _ in range(rng.randint(1, 40))]
        for _ in range(60)
    ]
    columns = {name: [[t[k] for t in rows] for rows in sentences] for k, name in enumerate("12")}
    names = [expand(t, rows, k) for rows in sentences for k in range(len(rows)) for t in TEMPLATES]
    return corpus_of_cells(columns), names


def template_file(tmp_path, text):
    (tmp_path / "template").write_text(text, encoding="utf-8")
    return read_templates(tmp_path / "template", lambda number: str(number + 1))


def test_features_are_the_expanded_templates(tmp_path):
    file = template_file(tmp_path, "\ufeff# words\r\n" + " \r\n".join(TEMPLATES) + "\r\n\r\nB")
    assert file.has_transitions
    corpus, names = random_text(0, 300)
    features, items = WindowFeatures(file.columns, file.templates).extended(corpus)
    assert list(map(features.name, items.features)) == names
    assert len(features) == len(set(names))

    kept = np.arange(len(features)) % 3 > 0
    known = set(map(features.name, np.flatnonzero(kept)))
    loaded = WindowFeatures.from_state(features.take(kept).state())
    corpus, names = random_text(1, 400)
    found = [loaded.name(k) if k >= 0 else None for k in loaded.items(corpus).features]
    assert found == [name if name in known else None for name in names]

    grown, items = loaded.extended(corpus)
    assert list(map(grown.name, items.features)) == names
    assert len(grown) == len(known | set(names))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("McDonald's", {"shape[0]=XxXx'x", "prefix2[0]=mc", "suffix3[0]=d's"}),
        ("3.50", {"shape[0]=d.d"}),
        ("Москва-2", {"shape[0]=Xx-d", "lower[0]=москва-2", "suffix1[0]=2"}),
        ("हिन्दी", {"shape[0]=a", "suffix2[0]=दी"}),
        ("東京٢٠", {"shape[0]=ad", "prefix1[0]=東"}),
        ("🙂", {"shape[0]=🙂", "prefix1[0]=🙂"}),
    ],
)
def test_built_in_features_in_any_script(word, expected):
    start = WindowFeatures(["form"], built_in(["form"]))
    features, _ = start.extended(corpus_of_cells({"form": [[word]]}))
    assert expected <= set(map(features.name, range(len(features))))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("B01:%x[0,0]", "B template with macros"),
        ("U01:%t[0,0,'a']", "only macro"),
        ("U01:%x[0]", "only macro"),
        ("U01:%x[17,0]", "within 16"),
        ("*01:%x[0,0]", "start with U or B"),
    ],
)
def test_unsupported_templates_are_refused_by_line(tmp_path, line, cause):
    with pytest.raises(DataError, match=f"template:2: .*{cause}"):
        template_file(tmp_path, f"U00:%x[0,0]\n{line}\n")
