"""A tokeniser learns what its treebank shows, and takes any text."""

import json
import pickle
import random
from pathlib import Path
from unicodedata import normalize

import pytest
from udtools import udeval

import slpy as api
from slpy.io import reading
from slpy.io.formats.conllu import Conllu
from slpy.learn.settings import SOLVERS
from slpy.tasks.registry import TASKS

pytestmark = pytest.mark.usefixtures("scratch")

NOUNS = ["kalem", "masa", "kitap", "deniz", "orman", "yol", "bulut", "çiçek"]
# Tokens are split at |. A ~ stands for no space after, and = comes before a token's words.
SENTENCES = [
    *(f"Mr.|Lee|saw|{noun}~|,|too~|." for noun in NOUNS),
    *(f"It|is|{noun}dır={noun}+dır|au=à+le|{noun}~|!" for noun in NOUNS),
    *(f"We|can~|not|see|wa{noun}=wa+{noun}|in|New York~|." for noun in NOUNS),
    *(f"So|{noun[:2]}՞{noun[2:]}={noun}+՞|it|is~|." for noun in NOUNS),
    *["我们~|喜欢~|猫~|。", "猫~|喜欢~|我们~|。"] * 4,
]


def treebank(sentences, path="train.conllu"):
    lines, rest = [], "\t_" * 7
    for sentence in sentences:
        count = 0
        for token in sentence.split("|"):
            form, _, words = token.rstrip("~").partition("=")
            words, misc = words.split("+"), "SpaceAfter=No" if token[-1] == "~" else "_"
            if len(words) > 1:
                lines.append(f"{count + 1}-{count + len(words)}\t{form}{rest}\t{misc}")
                lines += [f"{count + k}\t{word}{rest}\t_" for k, word in enumerate(words, 1)]
            else:
                lines.append(f"{count + 1}\t{form}{rest}\t{misc}")
            count += len(words)
        lines.append("")
    Path(path).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return api.read(path)


@pytest.fixture
def gold():
    return treebank(random.Random(0).sample(SENTENCES * 3, 3 * len(SENTENCES)))


@pytest.fixture
def tokenizer(gold):
    return api.Tokenizer().fit(gold)


def found(tokenizer, text):
    return ["|".join(words) for words in tokenizer.predict(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Lee saw it, too. We cannot see.", ["Mr.|Lee|saw|it|,|too|.", "We|can|not|see|."]),
        ("It is tahtadır au yol!", ["It|is|tahta|dır|à|le|yol|!"]),
        ("Au yol", ["À|le|yol"]),
        ("We see watahta in New\nYork.", ["We|see|wa|tahta|in|New York|."]),
        ("So ta՞hta it is.", ["So|tahta|՞|it|is|."]),
        ("我们喜欢猫。", ["我们|喜欢|猫|。"]),
        ("(https://a.org/b_(c)?d=1, a.b@c.de)", ["(|https://a.org/b_(c)?d=1|,|a.b@c.de|)"]),
        ("see👩‍👩‍👧👍🏽 🇫🇷", ["see|👩‍👩‍👧|👍🏽|🇫🇷"]),
        ("Привет, мир. नमस्ते", ["Привет|,|мир|.", "नमस्ते"]),
        (normalize("NFD", "It is çiçekdır"), ["It|is|çiçek|dır"]),
        (" \n", []),
        ([], []),
        (["We see", "it"], ["We|see", "it"]),
    ],
)
def test_what_is_found(tokenizer, text, expected):
    assert found(tokenizer, text) == expected


@pytest.mark.parametrize("solver", TASKS["tok"].solvers)
def test_every_solver(gold, solver):
    jobs = 2 if SOLVERS[solver].is_parallel else None
    assert api.Tokenizer(solver=solver, n_jobs=jobs).fit(gold, dev=gold).score(gold) > 0.97


def test_init_keeps_what_the_new_treebank_lacks(tokenizer):
    more = api.Tokenizer().fit(treebank(["Go|zum=zu+dem|yol~|."] * 5, "b.conllu"), init=tokenizer)
    assert found(more, "It is yoldır zum yol") == ["It|is|yol|dır|zu|dem|yol"]
    assert found(pickle.loads(pickle.dumps(more)), "猫喜欢我们") == ["猫|喜欢|我们"]


def test_a_flood_of_marks_is_refused(tokenizer):
    with pytest.raises(api.DataError, match="combining marks"):
        tokenizer.annotate("a" + "\u0301\u0323" * 5000)


def test_treebanks_without_space_after():
    with pytest.raises(api.DataError, match="no SpaceAfter=No"):
        api.Tokenizer().fit(treebank(["We|see|it|."] * 9))
    tokenizer = api.Tokenizer().fit(treebank(["In|New York|,|we|see|it|."] * 20))
    assert found(tokenizer, "In New York, we see it.") == ["In|New York|,|we|see|it|."]


def test_any_text_can_be_rebuilt_wherever_chunks_end(tokenizer, monkeypatch):
    pieces = [
        *"我们猫.,՞|\\\u0301\u200d👍  \n\xa0",
        "New",
        "York",
        "au",
        "dır",
        "İ",
        "\n\n",
        "www.a",
    ]
    text = "".join(random.Random(1).choices(pieces, k=20_000)) + "\n"
    Path("in.txt").write_text(text, encoding="utf-8")
    api.write(tokenizer.annotate(text), "whole.conllu")
    monkeypatch.setattr(reading, "BLOCK_BYTES", 500)
    monkeypatch.setattr("slpy.io.source.BLOCK_BYTES", 500)
    api.predict(tokenizer, "in.txt", "cut.conllu", n_jobs=2)
    assert Path("cut.conllu").read_bytes() == Path("whole.conllu").read_bytes()
    assert api.read("cut.conllu").surface.text == text


def test_a_treebank_is_tokenised_afresh(tokenizer, gold, monkeypatch):
    api.write(tokenizer.annotate(gold.surface.raw_text()), "whole.conllu")
    monkeypatch.setattr(Conllu, "chunk_blocks", 1)
    monkeypatch.setattr(reading, "BLOCK_BYTES", 500)
    monkeypatch.setattr("slpy.io.source.BLOCK_BYTES", 500)
    api.predict(tokenizer, "train.conllu", "cut.conllu")
    assert Path("cut.conllu").read_bytes() == Path("whole.conllu").read_bytes()
    with pytest.raises(api.UsageError):
        api.predict(tokenizer, "train.conllu", "train.conllu")


def test_the_commands(slpy, refused, trained, gold, tokenizer):
    slpy("tok", "train", "train.conllu", "-m", "tok")
    tokenizer.save("python")
    assert Path("tok").read_bytes() == Path("python").read_bytes()
    slpy("tok", "tune", "train.conllu", "-m", "tuned", "-C", 0.1, "-C", 1, "--folds", 2)
    slpy("tok", "predict", "-m", "tok", "train.conllu", "--output-dir", "out")
    scores = slpy("tok", "evaluate", "train.conllu", "out/train.conllu", "--json").out
    assert json.loads(scores)["words"] == tokenizer.score(gold) == 1
    Path("in.txt").write_text("Mr. Lee saw it. We cannot\nsee\n")
    tag = ("pos", "predict", "-m", trained("pos").model, "--tokenizer", "tok")
    assert slpy(*tag, "in.txt").out.count("# text") == 2
    lines = slpy(*tag, "in.txt", "--format", "raw-lines", "--output-format", "slash").out
    assert [len(line.split()) for line in lines.splitlines()] == [8, 1]
    assert "already tokenised" in refused(*tag, "train.conllu", status=2)
    assert "raw text" in refused("tok", "train", "in.txt", "-m", "other", status=1)


def test_a_real_treebank_by_the_official_scorer(data):
    folder = data / "ud-2.5" / "Turkish-IMST"
    tokenizer = api.Tokenizer().fit(api.read(folder / "train.conllu"))
    gold = api.read(folder / "dev.conllu")
    api.write(tokenizer.annotate(gold), "out.conllu")
    # The scorer wants trees, so each word hangs from the one before.
    rows = [line.split("\t") for line in Path("out.conllu").read_text().split("\n")]
    for row in rows:
        row[6:7] = [str(int(row[0]) - 1)] if row[0].isdigit() else row[6:7]
    Path("trees.conllu").write_text("\n".join(map("\t".join, rows)))
    files = (udeval.load_conllu_file(str(path)) for path in (folder / "dev.conllu", "trees.conllu"))
    official = udeval.evaluate(*files)
    assert tokenizer.score(gold) == pytest.approx(official["Words"].f1)
    assert official["Words"].f1 > 0.985
    assert official["Sentences"].f1 > 0.97
