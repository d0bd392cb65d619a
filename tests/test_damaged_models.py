"""Whatever is done to a model file, a command answers or fails in one line."""

import json
import random
import warnings
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from slpy import Classifier, Lexicon, ModelError, SlpyError, StructuredModel, load
from slpy.io.model_file import FORMAT_VERSION, read_model, write_model
from tests.toy import Choice, choices

pytestmark = pytest.mark.usefixtures("scratch")

TREES = "".join(
    "".join(
        f"{i}\t{form}\t{form}\t{tag}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for i, (form, tag, head, relation) in enumerate(map(str.split, sentence.split(",")), 1)
    )
    + "\n"
    for sentence in (
        "The DET 2 det, dog NOUN 3 nsubj, saw VERB 0 root, me PRON 3 obj",
        "Cats NOUN 2 nsubj, sleep VERB 0 root, . PUNCT 2 punct",
    )
)
SPACED = 3 * "".join(
    "".join(f"{i}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for i, form, misc in map(str.split, s))
    + "\n"
    for s in (
        ["1-2 Don't _", "1 Do _", "2 not _", "3 can SpaceAfter=No", "4 not SpaceAfter=No", "5 . _"],
        ["1 Mr. _", "2 Lee SpaceAfter=No", "3 . _"],
    )
)
SPANS = "Ann NNP B-PER\nLee NNP I-PER\nleft VBD O\n\nIn IN O\nRome NNP B-LOC\n"
SIDE_FILES = {"templates": "U0:%x[0,0]\nU1:%x[-1,1]/%x[0,1]\nB\n", "costs": "a b 3\n"}
# The command that trains each kind of model, and its data.
KINDS = {
    "tok": ("tok", SPACED),
    "pos": ("pos", TREES),
    "spans": ("seq", SPANS),
    "templates": ("seq --templates templates", SPANS),
    "own features": ("seq", "a qid:1 1:1 2:0.5\nb qid:1 2:1\nc qid:2 3:1\n"),
    "lemmas": ("lemma", TREES),
    "first order": ("dep --order 1 --projective", TREES),
    "second order": ("dep", TREES),
    "table": ("multiclass --target y --costs costs", "note,n,y\nRed 玫瑰,1,a\nblue sky,5,b\n"),
    "vectors": ("multiclass", "1 1:1\n2 2:1 4:2\n3 3:1\n"),
    "lists": ("rerank", "0 qid:1 1:1\n1 qid:1 2:1\n0.5 qid:1 3:1\n"),
}
# Of each kind's changed files that load, so many go through the commands.
SURVIVORS_TRIED = 40


@pytest.fixture(params=KINDS)
def task(request, slpy):
    """Leaves the files `data` and `model` of one kind."""
    command, text = KINDS[request.param]
    task, *flags = command.split()
    for name, content in {"data": text, "dev": text, **SIDE_FILES}.items():
        Path(name).write_text(content, encoding="utf-8")
    slpy(task, "train", "data", "-m", "model", "--epochs", 2, "--dev", "dev", *flags)
    return task


def places(node, path=()):
    """The path to every value. Of a list's items, the first and the last will do."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else {0, len(node) - 1} if node else ():
            yield (*path, key)
            yield from places(node[key], (*path, key))


def replacements(value, rng):
    yield from (None, -1, 0, 3, 2**31, 10**400, 0.5, float("nan"), "", "x", [], {}, [[]])
    if isinstance(value, str):
        yield from (value + "9", value[1:], "a\tb\n", "\ud800")
    if isinstance(value, list) and value:
        yield from (value[1:], value[::-1], value * 40, value[:1] * len(value))
    if isinstance(value, np.ndarray):
        yield from (value[:-1], value[::-1], value[:0], value[None], value.astype(np.int8))
        yield np.concatenate([value, value])
        is_float = value.dtype.kind == "f"
        extremes = (np.nan, np.inf, -3e38, 3e38) if is_float else (np.iinfo(value.dtype).max, 2)
        for extreme in (0, 1, *extremes) if value.size else ():
            yield np.full_like(value, extreme)
            spotted = value.copy()
            spotted.flat[rng.randrange(value.size)] = extreme
            yield spotted


def changed_states(path, rng):
    """The model's state with one value replaced or left out, in every way, with what was done."""
    state, _ = read_model(path)
    for *route, last in list(places(state)):
        parent = reduce(getitem, route, state)
        original = parent[last]
        for parent[last] in replacements(original, rng):
            yield state, f"{[*route, last]} = {parent[last]!r:.80}"
        if isinstance(parent, dict):
            del parent[last]
            yield state, f"{[*route, last]} is missing"
        parent[last] = original


def files_that_load(path, rng):
    """Writes each changed state with a checksum that fits it, and keeps those that load."""
    for number, (state, change) in enumerate(changed_states(path, rng)):
        changed = Path(f"changed{number}")
        write_model(changed, state)
        try:
            with warnings.catch_warnings(action="ignore"):
                load(changed)
        except ModelError:
            changed.unlink()
        else:
            yield changed, change


def test_changed_parts(attempt, task):
    rng = random.Random(0)
    survivors = list(files_that_load("model", rng))
    answered, has_lists = 0, task not in ("dep", "lemma")
    for model, change in rng.sample(survivors, min(SURVIVORS_TRIED, len(survivors))):
        for command in (
            ["inspect", model, *["--top", 2] * has_lists],
            [task, "predict", "-m", model, "data"],
            [task, "predict", "-m", model, "data", "-o", "out", *["--nbest", 2] * has_lists],
            [task, "evaluate", "-m", model, "data", "--json"],
            [task, "train", "--init", model, "data", "-m", "continued", "--epochs", 1],
        ):
            status, (_, err) = attempt(*command, "-q")
            errors = [line for line in err.splitlines() if not line.startswith("warning: ")]
            assert len(errors) == bool(status), (change, err)
            answered += not status
    assert answered


def test_a_label_that_is_not_text(refused):
    Classifier().fit(["red", "blue"], ["caf\udce9", "b"]).save("model")
    Path("data").write_text("red\n")
    assert "UTF-8" in refused("multiclass", "predict", "-m", "model", "data", status=1)


def test_truncated_and_flipped_bytes(refused, task):
    rng, whole = random.Random(0), Path("model").read_bytes()
    header = 8 + int.from_bytes(whole[:8], "little")
    spots = [*range(9), *rng.sample(range(header), 60), *rng.sample(range(header, len(whole)), 30)]
    for spot in spots:
        flipped = bytearray(whole)
        flipped[spot] ^= 1 << rng.randrange(8)
        for damaged in whole[:spot], flipped:
            Path("damaged").write_bytes(damaged)
            with pytest.raises(ModelError, match=r"^damaged: "):
                load("damaged")
    assert refused(task, "predict", "-m", "damaged", "data", status=1).startswith("damaged: ")


def test_changed_models_from_python():
    X, Y = choices()
    task, rows = Choice(), np.eye(3)
    task.names = Lexicon([("a", 1), "b"])
    StructuredModel(task, epochs=1).fit(X, Y).save("library")
    Classifier().fit(rows, [1, 2, 3]).save("classifier")
    answered = 0
    for path, inputs in ("library", X), ("classifier", rows):
        for changed, change in files_that_load(path, random.Random(0)):
            with suppress(SlpyError), warnings.catch_warnings(action="ignore"):
                model = load(changed)
                model.task = task
                assert len(model.predict(inputs)) == len(inputs), change
                answered += 1
    assert answered


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        (None, "not an slpy model"),
        ({"slpy": "[" * 100_000}, "not an slpy model"),
        ({"slpy": json.dumps({"format_version": FORMAT_VERSION + 1})}, "upgrade slpy"),
    ],
    ids=["foreign", "nested", "newer"],
)
def test_other_safetensors_files(refused, metadata, cause):
    save_file({"weights": np.zeros(3)}, "model", metadata)
    assert cause in refused("inspect", "model", status=1)
