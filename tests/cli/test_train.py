import json
import os
import pty
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest


def test_training_again_gives_the_same_bytes(slpy, each):
    out, err = slpy(each.task, "train", each.train, "-m", "again")
    assert Path("again").read_bytes() == each.model.read_bytes()
    assert not out
    assert f"read {each.train}: " in err
    assert ": pass 1, " in err


def test_the_log_agrees_with_the_model(slpy, pos):
    flags = ["--dev", pos.test, "--epochs", 3, "--tol", 0, "--log", "log", "-q"]
    assert slpy("pos", "train", pos.train, "-m", "m", *flags) == ("", "")
    log = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert [(e["name"], e["epoch"]) for e in log] == [("upos+xpos", epoch) for epoch in (1, 2, 3)]
    assert sorted(log, key=lambda entry: entry["seconds"]) == log
    scores = json.loads(slpy("pos", "evaluate", "-m", "m", pos.test, "--json").out)
    assert (scores["upos"] + scores["xpos"]) / 2 == pytest.approx(max(e["dev"] for e in log))


def test_a_terminal_gets_a_bar(start, pos):
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    start("pos", "train", pos.train, "-m", "m", stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while block := terminal.read(4096):
            shown += block
    assert b"%|" in shown
    assert b": pass 1," not in shown
    assert b"wrote m" in shown


@pytest.mark.parametrize("command", ["train", "tune"])
@pytest.mark.parametrize("path", ["missing/m", "."])
def test_an_unwritable_model_fails_before_reading(refused, command, path):
    line = refused("pos", command, "absent.conllu", "-m", path, status=1)
    assert line.startswith(f"{path}: cannot be written")


@pytest.mark.parametrize("flags", ["-m data.conllu", "-m m --log ./data.conllu", "-m m --log m"])
def test_outputs_never_replace_the_data_or_each_other(refused, pos, flags):
    shutil.copy(pos.train, "data.conllu")
    assert "would overwrite" in refused("pos", "train", "data.conllu", *flags.split(), status=2)
    assert Path("data.conllu").read_bytes() == pos.train.read_bytes()


@pytest.mark.parametrize("command", ["train", "tune"])
def test_a_model_never_replaces_a_treebank(refused, pos, command):
    shutil.copy(pos.train, "data.conllu")
    assert "would overwrite" in refused("pos", command, "-m", "data.conllu", pos.test, status=2)


def test_bad_data_spares_the_old_model_and_log(slpy, refused, pos):
    slpy("pos", "train", pos.train, "-m", "m", "--log", "log", "--epochs", 1)
    old = Path("m").read_bytes(), Path("log").read_bytes()
    Path("bad.conllu").write_text("1\tonly\ttwo\n")
    line = refused("pos", "train", "bad.conllu", "-m", "m", "--log", "log", status=1)
    assert line.startswith("bad.conllu:1: ")
    assert (Path("m").read_bytes(), Path("log").read_bytes()) == old


def test_a_config_file_is_its_flags_and_flags_override_it(slpy, pos):
    Path("c").write_text(
        "L2_LOSS_SSVM_SOLVER_TYPE = DCDSolver\nC_FOR_STRUCTURE = 0.5\n"
        "MAX_NUM_ITER = 2\nSTOP_CONDITION = 0.1\n"
    )
    err = slpy("pos", "train", pos.train, "-m", "a", "--config", "c", "-C", 0.25).err
    assert "--solver dcd -C 0.5 --epochs 2" in err
    assert err.count("STOP_CONDITION") == 1
    slpy("pos", "train", pos.train, "-m", "b", "-C", 0.25, "--epochs", 2)
    assert Path("a").read_bytes() == Path("b").read_bytes()


def test_init_with_a_tiny_c_keeps_the_old_answers(slpy, each):
    shutil.copy(each.model, "m")
    slpy(each.task, "train", each.train, "--init", "m", "-m", "m", "-C", 1e-9, "--epochs", 1)
    old, new = (slpy(each.task, "predict", "-m", m, each.test).out for m in (each.model, "m"))
    if each.task == "pipeline":  # its lexicon grows whatever C is, as the folds' tags are new
        old, new = (re.sub(r"(?m)^(\d+\t.*?\t).*?\t", r"\1", out) for out in (old, new))
    assert new == old


def test_continuing_beats_both_the_old_model_and_the_new_data_alone(slpy, data):
    sentences = (data / "ewt/dev.conllu").read_text().strip().split("\n\n")
    Path("old.conllu").write_text("\n\n".join(sentences[:900]))
    Path("new.conllu").write_text("\n\n".join(sentences[900:]))

    def accuracy(model, *flags):
        slpy("pos", "train", *flags, "--target", "upos", "-m", model)
        scores = slpy("pos", "evaluate", "-m", model, data / "ewt/test.conllu", "--json").out
        return json.loads(scores)["accuracy"]

    apart = accuracy("old", "old.conllu"), accuracy("new", "new.conllu")
    assert accuracy("both", "new.conllu", "--init", "old") > max(apart) + 0.005


def test_inspect(slpy, each):
    facts = json.loads(slpy("inspect", each.model, "--json").out)
    assert (facts["task"], facts["format_version"]) == (each.task, 2)
    text = slpy("inspect", each.model).out
    for report in facts["training"]:
        assert f"{report['name']}: {report['solver']}" in text
        assert report["epochs"] > 0
    assert facts["training"][-1]["primal"] >= facts["training"][-1]["dual"] > 0


def test_inspect_shows_the_strongest_features(slpy):
    Path("d.tsv").write_text("fruit\tan apple\nfruit\tone apple\ncar\tan engine\ncar\tone engine\n")
    slpy("multiclass", "train", "d.tsv", "-m", "m")
    (top,) = json.loads(slpy("inspect", "m", "--top", 1, "--json").out)["top"].values()
    assert [len(features) for features in top.values()] == [1, 1]
    assert top["car"][0][0] in slpy("inspect", "m", "--top", 1).out
    assert any(part in top["fruit"][0][0] for part in ("ap", "pl"))
