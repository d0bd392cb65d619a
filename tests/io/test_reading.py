import bz2
import gzip
import lzma
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from unicodedata import normalize

import pytest

from slpy.base import limits
from slpy.base.errors import DataError, UsageError
from slpy.base.messages import SlpyWarning
from slpy.data.kinds import Unit
from slpy.io.reading import read, stream_all
from slpy.io.source import read_lines
from tests import models

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n\n\n") + "\n\n").encode(),
    "spaces on blank lines": lambda text: text.replace("\n\n", "\n \t \n").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").replace("note  ", "note").encode(),
    "gz": lambda text: gzip.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_result(files, clean, form):
    name, text, options = clean
    paths = [files.write(text)], [files.write(FORMS[form](text), f"other.{form}")]
    expected, found = (read(path, options) for path in paths)
    assert found.format == name
    assert found.n_groups >= 2
    assert files.content(found) == files.content(expected)
    outputs = [files.answered(path, options) for path in paths]
    if form == "blank lines" and options.unit is Unit.EXAMPLE:  # each has a blank answer
        outputs = [output.split() for output in outputs]
    assert outputs[1] == outputs[0]


def test_decomposed_accents_are_compared_composed_and_written_untouched(files, clean):
    name, text, options = clean
    path = files.write(normalize("NFD", text), "decomposed")
    assert files.content(read(path, options)) == files.content(read(files.write(text), options))
    if name not in ("svmlight", "crfsuite", "documents", "nbest"):
        assert "cafe\u0301" in files.render([path], options, label="0").decode()


@pytest.mark.parametrize("character", "\u2028\x85\f\xa0")
def test_other_white_space_is_part_of_a_token(files, clean, character):
    name, text, options = clean
    if (name, character) == ("jsonl", "\f"):
        pytest.skip("JSON has no bare control characters")
    odd = files.write(text.replace("café", f"caf{character}é"), "odd")
    expected = repr(files.content(read(files.write(text), options)))
    found = repr(files.content(read(odd, options)))
    assert found == expected.replace("café", repr(f"caf{character}é")[1:-1])


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(files, clean, encoding):
    _, text, options = clean
    path = files.write(text.encode(encoding), "other")
    line = text[: text.index("é")].count("\n") + 1 if encoding == "latin-1" else 1
    with pytest.raises(DataError, match=f"other:{line}: .*encoding"):
        read(path, options)
    named = read(path, replace(options, encoding=encoding))
    assert files.content(named) == files.content(read(files.write(text), options))


def test_a_wrong_or_unknown_encoding_is_reported(files):
    with pytest.raises(DataError, match=r"in.txt:2: the bytes are not ASCII"):
        files.read("a/B\né/C\n", "pos", encoding="ascii")
    for encoding in ("klingon", "hex"):
        with pytest.raises(UsageError, match="unknown encoding"):
            files.read("a/B\n", "pos", encoding=encoding)


def test_a_spreadsheet_must_be_exported(files):
    with pytest.raises(DataError, match=r"a.xlsx:1: found a zero byte.* as text or CSV"):
        files.read(b"PK\x03\x04\x14\x00\x06\x00", "multiclass", "a.xlsx")


def test_a_bad_byte_far_down_is_found(files):
    with pytest.raises(DataError, match=r"in.txt:400001: .*encoding"):
        files.read("é/A ü/B\n".encode() * 400_000 + b"\xe9/A\n", "pos")


def test_several_files_are_one_corpus(files, clean):
    _, text, options = clean
    paths = [files.write(text, "a"), files.write("", "empty"), files.write(text, "b")]
    one, both = read(paths[:1], options), read(paths, options)
    assert files.content(both) == {key: 2 * cells for key, cells in files.content(one).items()}
    assert both.where(one.n_rows) == one.where(0).replace("/a:", "/b:")


def test_files_must_agree(files):
    two, three = files.write("a X\nb Y\n\n", "two"), files.write("a X P\nb Y Q\n\n", "three")
    with pytest.raises(DataError, match=r"three:1: found 3 columns .* expected 2 .*two"):
        read([two, three], models.reading("seq"))
    with pytest.raises(DataError, match=r"slash:1: the format is slash, but .* is columns"):
        read([two, files.write("a/X b/Y\n", "slash")], models.reading("seq"))


def test_files_joined_with_their_byte_order_marks(files):
    corpus = files.read("\ufeffa/X\n\ufeffb/Y\n", "pos")
    assert corpus.columns["form"].cells() == ["a", "b"]


@pytest.mark.parametrize("text", ["", "\n \n", "\ufeff"])
def test_empty_input_has_no_groups(files, clean, text):
    name, _, options = clean
    for chosen in (options, replace(options, format=name)):
        assert read(files.write(text), chosen).n_groups == 0
        chunks = list(stream_all([files.write(text)], chosen))
        assert not any(chunk.corpus.n_groups for chunk in chunks)
        assert not chunks or options.unit is Unit.EXAMPLE


def test_unreadable_files(files, tmp_path):
    with pytest.raises(DataError, match="missing: cannot be read: No such file"):
        read(tmp_path / "missing", models.reading("pos"))
    with pytest.raises(DataError, match="Is a directory"):
        read(tmp_path, models.reading("pos"))
    for compress in (gzip.compress, bz2.compress, lzma.compress):
        with pytest.raises(DataError, match="cannot be read to its end"):
            files.read(compress(b"a/X b/Y\n" * 100)[:-9], "pos")


def test_where_chunks_end_changes_nothing(files, clean, request):
    name, text, options = clean
    head, body = text.split("\n", 1) if name == "table" else ("", text)
    path = files.write("\r\n".join([head, *[body.replace("\n", "\r\n")] * 60]))
    if name == "svmlight":
        path = files.write("".join(text.replace("qid:", f"qid:{i}") for i in range(60)))
    whole, output = read(path, options), files.answered([path], options)
    request.getfixturevalue("tiny_chunks")
    assert len(list(stream_all([path], options))) > 10
    pieces = read(path, options)
    assert files.content(pieces) == files.content(whole)
    assert pieces.origin.lines.tolist() == whole.origin.lines.tolist()
    assert files.answered([path], options) == output


def test_streamed_chunks_are_of_one_size(files):
    path = files.write("Dogs bark .\nCats sleep all day .\n" * 100_000)
    sizes = [len(chunk.data) for chunk in stream_all([path], models.reading("pos", labelled=False))]
    assert len(sizes) > 10
    assert max(sizes) < 1.01 * min(sizes[:-1])


def test_chunks_travel_unparsed(files, clean):
    _, text, options = clean
    (chunk,) = stream_all([files.write(text)], options)
    before = pickle.dumps(chunk)
    assert files.content(pickle.loads(before).corpus) == files.content(chunk.corpus)
    assert pickle.dumps(chunk) == before


def test_a_pause_gives_what_is_complete(files, clean, tmp_path):
    _, text, options = clean
    expected = read(files.write(text), options)
    os.mkfifo(tmp_path / "pipe")
    chunks = stream_all([tmp_path / "pipe"], options)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(next, chunks)
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(text.encode() + b"\n")
            assert files.content(first.result(20).corpus) == files.content(expected)
    assert list(chunks) == []


def test_a_pause_does_not_sway_the_guess_for_a_whole_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(read, tmp_path / "pipe", models.reading("pos", labelled=False))
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(b"Dogs NNS\n")
            wait([result], timeout=0.5)
            pipe.write(b"bark VBP\n\n" + b"Cats NNS\npurr VBP\n\n" * 10)
        corpus = result.result(20)
    assert (corpus.format, corpus.n_groups) == ("columns", 11)


def test_a_hurried_guess_is_owned_up_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    chunks = stream_all([tmp_path / "pipe"], models.reading("pos", labelled=False))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(next, chunks)
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(b"Dogs NNS\n")
            assert first.result(20).format == "text"
            pipe.write(b"bark VBP\n\n" + b"Cats NNS\npurr VBP\n\n" * 10)
    with pytest.warns(SlpyWarning, match="goes on like the columns format"):
        list(chunks)


@pytest.mark.parametrize("copies", [1_000, 5_000, 7_000])
def test_a_pause_after_a_long_request_is_noticed(tmp_path, copies):
    os.mkfifo(tmp_path / "pipe")
    chunks = stream_all([tmp_path / "pipe"], models.reading("pos"))

    def answer():
        words = 0
        while words < 2 * copies:
            words += next(chunks).corpus.n_rows
        return words

    with ThreadPoolExecutor(1) as pool:
        answered = pool.submit(answer)
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            pipe.write(b"a/X bb/Y\n" * copies)
            assert answered.result(20) == 2 * copies
    assert list(chunks) == []


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_in_any_locale(pack):
    code = (
        "from slpy.io.reading import *; corpus = read([], ReadOptions());"
        "print(corpus.where(1), ascii(corpus.columns['form'].cells()))"
    )
    result = subprocess.run(
        [sys.executable, "-c", code],
        input=pack("a/X\né/Y\n".encode()),
        env={**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
    )
    assert result.stdout == b"<stdin>:2 ['a', '\\xe9']\n", result.stderr


def test_read_lines(files):
    assert read_lines(files.write("\ufeffa\r\n\r\nb\u2028e\u0301")) == ["a", "", "b\u2028é"]


def test_the_limit_on_a_line(files):
    with pytest.raises(DataError, match=r"in.txt:2: the line is longer than the limit of 16 MB"):
        files.read(b"a/X\n" + b"x" * (limits.LINE_BYTES + 1), "pos")


def test_the_limit_on_a_sentence(files):
    for size in (limits.SENTENCE_TOKENS + 1, 3 * limits.SENTENCE_TOKENS):
        with pytest.raises(DataError, match=r"in.txt:1: .* limit of 1,000,000 tokens"):
            files.read("a X\n" * size, "seq")
