"""Running text: its surface, its formats, and the way back from CoNLL-U."""

import random
from pathlib import Path

import conllu
import pytest

import slpy
from slpy.base import limits
from slpy.io import reading, source

SAMPLES = Path(__file__).parents[2] / "data_samples"
PIECES = [
    *[
        "Dogs",
        "bark",
        "e\u0301te\u0301",
        "中文",
        "👩‍👩‍👧",
        "a|b",
        "\\n",
        "#",
        "_",
        ".",
        "?!",
        ". The",
    ],
    *[" ", " ", " ", "  ", "\n", "\t", "\xa0", "\u2028", "\n\n", "\n \n\n"],
]
TREEBANK = """\
# newdoc
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\t_\t_\t_\t_\t_\t_\t_\t_
2\tnot\t_\t_\t_\t_\t_\t_\t_\t_
3\tgo\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
4\t!\t_\t_\t_\t_\t_\t_\t_\t_

1\tÉh\t_\t_\t_\t_\t_\t_\t_\t_

# newpar id = 2
1\tNo\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No

"""


@pytest.fixture(scope="module")
def tagger():
    return slpy.Tagger(epochs=2).fit(slpy.read(SAMPLES / "train.conllu"))


def test_the_surface_of_a_treebank(tmp_path):
    (tmp_path / "a.conllu").write_text(TREEBANK)
    corpus = slpy.read(tmp_path / "a.conllu")
    assert corpus.surface.raw_text() == "Don't go! Éh\n\nNo"
    assert [(word.start, word.end) for word in corpus[0]] == [(0, 5), (0, 5), (6, 8), (8, 9)]
    assert [s.text for s in corpus[[2, 0]] + corpus[1:2]] == ["No", "Don't go!", "Éh"]


def test_a_range_that_misses_its_words(tmp_path):
    (tmp_path / "a.conllu").write_text(TREEBANK.replace("1-2", "1-5"))
    with pytest.raises(slpy.DataError, match=r"a\.conllu:2: the range 1-5"):
        slpy.read(tmp_path / "a.conllu").surface.raw_text()


def test_a_string_is_running_text(tagger):
    found = tagger.annotate("Dogs bark,\nI hear. Cats don't!\n\nThe end")
    assert [s.text for s in found] == ["Dogs bark,\nI hear.", "Cats don't!", "The end"]
    assert [word.form for word in found[0]] == ["Dogs", "bark", ",", "I", "hear", "."]
    assert all(s.text[w.start : w.end] == w.form and w.upos for s in found[1:] + found for w in s)
    assert len(tagger.annotate(" \n")) == 0
    (sentence,) = tagger.annotate("The U.S. is well-known - to me.")
    assert "|".join(word.form for word in sentence) == "The|U.S.|is|well-known|-|to|me|."


@pytest.mark.parametrize("format", ["raw", "raw-lines"])
@pytest.mark.parametrize("pieces", [PIECES, PIECES[:-2], PIECES[:11]], ids=["all", "lines", "one"])
def test_the_input_can_be_rebuilt_wherever_chunks_end(
    tagger, tmp_path, monkeypatch, format, pieces
):
    monkeypatch.setattr(limits, "PASSAGE_CHARACTERS", 200)
    text = " \n" + "".join(random.Random(0).choices(pieces, k=8000)) + "\n"
    (path := tmp_path / "in.txt").write_text(text)
    slpy.predict(tagger, path, tmp_path / "whole", format=format)
    for module in source, reading:
        monkeypatch.setattr(module, "BLOCK_BYTES", 1001)
    monkeypatch.setattr(limits, "LINE_BYTES", 4000)
    slpy.predict(tagger, path, tmp_path / "cut", format=format, n_jobs=2)
    monkeypatch.undo()
    written = (tmp_path / "whole").read_text()
    assert (tmp_path / "cut").read_text() == written
    assert slpy.read(tmp_path / "whole").surface.text == text
    ids = [sentence.metadata["sent_id"] for sentence in conllu.parse(written)]
    assert ids == [str(k + 1) for k in range(len(ids))]


def test_raw_text_teaches_nothing(tmp_path):
    (tmp_path / "in.txt").write_text("Dogs bark.\n")
    with pytest.raises(slpy.DataError, match="must be tokenised first"):
        slpy.Tagger().fit(slpy.read(tmp_path / "in.txt", format="raw"))
