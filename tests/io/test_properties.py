"""Generated inputs, from fixed seeds."""

import json
import random
import re
import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from slpy._ext.text import scan
from slpy.base.errors import SlpyError
from slpy.data.column import Column
from slpy.io.lines import split_line
from slpy.io.reading import read
from slpy.io.registry import OUTPUT_FORMATS
from slpy.io.slices import Slices, weave
from tests import models

LETTERS = [*'ab#_/\\|:=(".-1é語😀\xa0\u2028\x85\f', "e\u0301"]
PIECES = [bytes([byte]) for byte in b'\t\n\r ()[]/:#_.-,"019\0\xff\xc3']
PIECES += [b"\n\n", b"qid:", b"====", b"9" * 5000, b"-DOCSTART-", b"__label__", b"*x*"]
PIECES += [b"{", b"}", b"null", b"[]", b"\\ud800", b"-X-", b"@weight:", b" cost:", b"# a = "]


def word(rng, spaces=False):
    parts = ["".join(rng.choices(LETTERS, k=rng.randint(1, 6))) for _ in range(1 + spaces)]
    return " ".join(parts)


def treebank(rng):
    lines = []
    for _ in range(rng.randint(1, 5)):
        lines += ["#" + word(rng, True) for _ in range(rng.randint(0, 2))]
        for i in range(1, rng.randint(2, 12)):
            for name, chance in ((f"{i}-{i + 1}", 0.1), (str(i), 1), (f"{i}.1", 0.1)):
                if rng.random() < chance:
                    cells = [word(rng, rng.random() < 0.1) for _ in range(9)]
                    lines.append("\t".join([name, *cells]))
        lines.append("")
    return "\n".join(lines) + "\n"


def test_conllu_comes_back_byte_for_byte(files):
    rng = random.Random(1)
    for _ in range(100):
        text = treebank(rng)
        assert files.convert(text, "conllu") == text
        tagged = re.sub(r"(?m)^([0-9]+\t(?:[^\t]*\t){3})[^\t]*", r"\1T", text)
        assert files.predict(text, "pos", xpos="T") == tagged


def test_convert_keeps_words_and_labels(files):
    rng = random.Random(2)
    for _ in range(50):
        text = "".join(
            " ".join(f"{word(rng)}/{rng.choice(['NN', '.', '#', 'é'])}" for _ in range(size)) + "\n"
            for size in rng.choices(range(1, 6), k=4)
        )
        converted, format = text, "slash"
        for output in [*rng.choices(["conllu", "columns", "slash"], k=4), "slash"]:
            converted, format = files.convert(converted, output, format=format), output
        assert converted == text
        assert files.convert(text, "text") == re.sub(r"/[^/ \n]+(?=[ \n])", "", text)


def mutate(rng, data):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = start + rng.choice([0, 1, 1, 3, 10, 1000])
        data = data[:start] + rng.choice([b"", data[start:end] * 2, *PIECES]) + data[end:]
    return data


@pytest.mark.parametrize("in_pieces", [False, True])
def test_damaged_input_gives_only_our_errors(files, clean, in_pieces, request):
    name, text, options = clean
    if in_pieces:
        request.getfixturevalue("tiny_chunks")
    rng = random.Random(name)
    accepted = 0
    for _ in range(40 if in_pieces else 200):
        copies = (text.replace("qid:", f"qid:{k}") for k in range(6 if in_pieces else 1))
        path = files.write(mutate(rng, "".join(copies).encode()))
        chosen = replace(options, format=rng.choice([name, None]), labelled=rng.random() < 0.5)
        with suppress(SlpyError), warnings.catch_warnings(action="ignore"):
            corpus = read(path, chosen)
            assert (np.diff(corpus.offsets) > 0).all()
            assert all(len(column.cells()) == corpus.n_rows for column in corpus.columns.values())
            accepted += 1
            files.answered([path], chosen, rng.choice([None, None, *OUTPUT_FORMATS]))
        with suppress(SlpyError):
            files.render(
                [path], replace(chosen, unit=None, malt_tab=None), rng.choice([*OUTPUT_FORMATS])
            )
    assert accepted


DIALECTS = [
    ("seq", "# a = b\n1\tLe\tO\n2\t \tO\n3\tOslo\tB-X\n-X-\n1\t#\tO\n\n"),
    ("seq", "O\tLe\nO\t\nB-X\tOslo\nI-X\tS\n\n"),
    ("pos", "# global.columns = FORM ID X:Y\n#\t1\t*\nb\t2\t1:V\n\n"),
    ("seq", "@weight:2\nA\tw=a\tb\\:c:2\n\n@weight:0.5\n\\:\tw=b\n"),
    ("seq", "1 qid:1 cost:2 1:1\n2 cost:2 qid:1 2:1\n1 qid:2 1:1\n"),
    ("seq", '{"text": "To Oslo.", "label": [[3, 7, "X"]]}\n{"text": "", "label": []}\n'),
    (
        "seq",
        '{"text": "a b", "tokens": [{"text": "a"}, {"text": "b"}],'
        ' "spans": [{"start": 2, "end": 3, "label": "X"}]}\n',
    ),
    ("multiclass", '{"text": "a b", "label": 1}\n{"text": "c", "label": ["x"]}\n'),
]


@pytest.mark.parametrize(("task", "text"), DIALECTS, ids=range(len(DIALECTS)))
def test_damaged_dialects_give_only_our_errors(files, task, text):
    rng = random.Random(text)
    assert files.read(text, task).n_rows
    for _ in range(150):
        path = files.write(mutate(rng, text.encode()))
        options = models.reading(task, labelled=rng.random() < 0.5)
        with suppress(SlpyError), warnings.catch_warnings(action="ignore"):
            corpus = read(path, options)
            assert (np.diff(corpus.offsets) > 0).all()
            assert all(len(column.cells()) == corpus.n_rows for column in corpus.columns.values())
            files.answered([path], options, rng.choice([None, None, *OUTPUT_FORMATS]))


def test_spans_come_back_from_any_text(files):
    rng = random.Random(6)
    for _ in range(30):
        words = [f"a{word(rng)}z" for _ in range(rng.randint(1, 8))]
        text, spans = "", []
        for each in words:
            text += rng.choice([" ", "  ", "\n"])
            spans += [[len(text), len(text + each), "X"]] * (rng.random() < 0.5)
            text += each
        written = files.convert(json.dumps({"text": text, "label": spans}) + "\n", "spans")
        found = [{"start": s, "end": e, "label": x, "text": text[s:e]} for s, e, x in spans]
        assert json.loads(written) == {"text": text, "spans": found}


def test_numbers_agree_with_python():
    rng = random.Random(3)
    texts = ["".join(rng.choices("0123456789.-+eE", k=rng.randint(0, 6))) for _ in range(5000)]
    texts += [
        f"{rng.gauss(0, 1) * 10 ** rng.randint(-30, 30):.{i % 30}{'ef'[i % 2]}}" for i in range(999)
    ]

    def number(text):
        try:
            return float(text)
        except ValueError:
            return np.nan

    found = Slices.of(Column.of(texts)).numbers()
    np.testing.assert_allclose(found, list(map(number, texts)), rtol=1e-14, atol=1e-300)


def test_interning_agrees_with_a_dict():
    rng = random.Random(4)
    cells = ["".join(rng.choices("ab", k=rng.randint(0, 20))) for _ in range(30_000)]
    expected = Column.of(cells)
    found = Slices.of(expected).column()
    assert found.strings == expected.strings
    assert found.cells() == cells


def test_scanning_agrees_with_string_methods():
    rng = random.Random(5)
    for _ in range(300):
        weights = [rng.random() for _ in range(4)]
        texts = ["".join(rng.choices("aé \t", weights, k=rng.randint(0, 100))) for _ in range(4)]
        lines = Slices.lines("".join(text + "\n" for text in texts).encode())
        assert lines.count("\t").tolist() == [text.count("\t") for text in texts]
        index = rng.randrange(12)
        fields = [(text.split("\t") + [""] * 12)[index] for text in texts]
        assert lines.field(index).column().cells() == fields
        for at_spaces in (False, True):
            cells = [cell for text in texts for cell in split_line(text, not at_spaces)]
            assert lines.split(at_spaces)[0].column().cells() == cells
        woven = weave(lines.field(index), b"|", lines, tail=b"end").data.decode()
        assert woven == "".join(map("{}|{}".format, fields, texts)) + "end"


def test_contains_agrees_with_in():
    rng = np.random.default_rng(0)
    for size in range(120):
        data = bytes(rng.integers(97, 100, size).tolist())
        for part in b"a", b"abc", b"cabca", data[-7:] or b"b", data + b"a":
            assert scan.contains(data, part) == (part in data)
