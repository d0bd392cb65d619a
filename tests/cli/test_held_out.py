"""Dev data is never trained on, however a shell spreads its files over the command line."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _corpus(scratch, pos):
    for folder, source in ("train", pos.train), ("dev", pos.test):
        Path(folder).mkdir()
        for name in "12":
            shutil.copy(source, f"{folder}/{name}.conllu")


@pytest.mark.parametrize("command", ["train", "tune"])
@pytest.mark.parametrize(
    "text",
    [
        "train/1.conllu --dev dev/1.conllu dev/2.conllu",
        "--dev dev/1.conllu dev/2.conllu train/1.conllu",
        "--dev=dev/1.conllu dev/2.conllu -q train/1.conllu",
        "--dev dev/1.conllu dev/2.conllu",
        "train/1.conllu --dev dev/1.conllu dev/not-train.conllu",
        "train/1.conllu dev/2.conllu --dev dev",
        "train/1.conllu ./dev/1.conllu --dev dev/1.conllu",
    ],
)
def test_dev_files_are_not_training_files(refused, command, text):
    assert "--dev" in refused("pos", command, "-m", "m", *text.split(), status=2)


def test_a_dev_folder_is_its_files(slpy):
    Path("dev/.DS_Store").write_bytes(b"\0")
    command = ["pos", "train", "--epochs", 2, "-m"]
    slpy(*command, "a", "train/1.conllu", "--dev", "dev")
    slpy(*command, "b", "--dev", "dev/1.conllu", "--dev", "dev/2.conllu", "train/1.conllu")
    assert Path("a").read_bytes() == Path("b").read_bytes()


@pytest.mark.parametrize("flag", ["--costs", "--config", "--log"])
def test_other_options_take_one_file(refused, flag):
    command = ["multiclass", "train", "-m", "m", "data.tsv", flag, "a.txt", "b.txt"]
    assert f"{flag} takes one file" in refused(*command, status=2)
