"""Every model that an earlier version saved opens, and predicts as it did then."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from slpy import UsageError, load, read, write
from slpy.io.model_file import FORMAT_VERSION, read_model
from slpy.tasks.stored import load_model
from tests.encoders import require_extra

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("saved_models/*/model.slpy"))


def each_with(name):
    folders = [folder for folder in FOLDERS if any(folder.glob(name))]
    assert folders
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@pytest.fixture
def predict(slpy, folder):
    model, (source,) = folder / "model.slpy", folder.glob("input.*")
    task = json.loads(slpy("inspect", model, "--json").out)["task"]
    return lambda *flags: slpy(task, "predict", "-m", model, source, *flags).out


def candidates(text):
    return [one for line in text.splitlines() for one in json.loads(line)["candidates"]]


@each_with("predicted")
def test_predictions(predict, folder):
    assert predict() == (folder / "predicted").read_text(encoding="utf-8")


@each_with("nbest.jsonl")
def test_scores(predict, folder):
    """A changed feature shows in the scores long before it changes an answer."""
    now, then = map(candidates, (predict("--nbest", 2), (folder / "nbest.jsonl").read_text()))
    assert [one["labels"] for one in now] == [one["labels"] for one in then]
    assert [one["score"] for one in now] == pytest.approx([one["score"] for one in then], abs=1e-4)


@each_with("task.py")
def test_library_models(folder):
    model = load(folder / "model.slpy")
    model.task = runpy.run_path(folder / "task.py")["Topics"](**model.lexicons_)
    expected = json.loads((folder / "predicted.json").read_text(encoding="utf-8"))
    assert model.predict(list(expected)) == list(expected.values())


@each_with("predicted")
def test_saved_again_in_the_current_format(slpy, folder, tmp_path):
    old, new, (source,) = folder / "model.slpy", tmp_path / "model.slpy", folder.glob("input.*")
    model = load_model(old)
    model.save(new)
    assert read_model(new)[1] == FORMAT_VERSION
    answers = slpy(model.task, "predict", "-m", new, source).out
    assert answers == (folder / "predicted").read_text(encoding="utf-8")


@each_with("embeddings.npy")
def test_models_that_read_embeddings(folder, tmp_path):
    corpus = read(folder / "input.conllu").with_embeddings(np.load(folder / "embeddings.npy"))
    write(load(folder / "model.slpy").annotate(corpus), tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == (folder / "predicted.conllu").read_bytes()


@pytest.mark.encoder
@each_with("encoder")
def test_models_that_run_an_encoder(predict, folder):
    require_extra()
    expected = (folder / "predicted.conllu").read_text(encoding="utf-8")
    assert predict("--encoder", folder / "encoder") == expected


def test_a_stage_does_not_replace_its_pipeline(slpy, tmp_path):
    folder = Path(__file__).parent / "saved_models" / "0.2-pipeline"
    model = Path(shutil.copy(folder / "model.slpy", tmp_path))
    result = slpy("pos", "train", folder / "predicted", "-m", model, status=2)
    assert "other stages would be lost" in result.err
    with pytest.raises(UsageError, match="other stages would be lost"):
        load(model, "pos").save(model)
    assert model.read_bytes() == (folder / "model.slpy").read_bytes()
