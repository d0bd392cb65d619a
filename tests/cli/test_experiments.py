import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from slpy.api.tuning import Trial, _Trials

GRID = ["-C", 0.0001, "-C", 0.1, "--epochs", 3]


def test_tuning_on_dev_saves_what_train_would(slpy, tunable):
    task, _, train, dev = tunable
    command = [task, "tune", train, "--dev", dev, "-m", "m", *GRID, "-j", 2, "--json"]
    report = json.loads(slpy(*command).out)
    scores = {row["C"]: row["score"] for row in report["results"]}
    assert scores[report["C"]] == (max if report["higher_is_better"] else min)(scores.values())
    slpy(task, "train", train, "--dev", dev, "-m", "plain", "-C", report["C"], "--epochs", 3)
    assert Path("m").read_bytes() == Path("plain").read_bytes()
    evaluation = json.loads(slpy(task, "evaluate", "-m", "m", dev, "--json").out)
    assert evaluation[report["metric"]] == pytest.approx(report["score"])


def test_cross_validation_is_the_same_in_parallel_and_ends_on_all_the_data(slpy, pos):
    command = ["pos", "tune", pos.train, "--folds", 3, *GRID]
    table = slpy(*command, "-m", "one").out
    assert slpy(*command, "-m", "two", "-j", 2).out == table
    C, score, _ = next(line for line in table.splitlines() if line.endswith("best")).split()
    assert 70 < float(score) < 97  # on its own training data a tagger is almost perfect
    slpy("pos", "train", pos.train, "-m", "plain", "-C", C, "--epochs", 3)
    assert Path("one").read_bytes() == Path("two").read_bytes() == Path("plain").read_bytes()


def interrupt_at(monkeypatch, last):
    train = _Trials.train

    def interrupted(self, trial):
        if trial == last:
            signal.raise_signal(signal.SIGINT)
        return train(self, trial)

    monkeypatch.setattr(_Trials, "train", interrupted)


def test_an_interrupt_keeps_the_finished_trials_and_their_best_model(slpy, pos, monkeypatch):
    command = ["pos", "tune", pos.train, "--dev", pos.test, *GRID, "--json"]
    expected = json.loads(slpy(*command, "-m", "whole").out)
    interrupt_at(monkeypatch, Trial(1e-6))
    out, err = slpy(*command, "-C", 1e-6, "-m", "m", status=130)
    assert json.loads(out) == expected | {"interrupted": True}
    assert "2 of 3 values of C; the model with C 0.1 is in m.partial" in err
    assert sorted(os.listdir()) == ["m.partial", "whole"]
    assert Path("m.partial").read_bytes() == Path("whole").read_bytes()


@pytest.mark.parametrize(
    ("last", "kept"), [(Trial(0.0001, 1), ["0.1"]), (Trial(0.1), ["0.0001", "0.1"])]
)
def test_an_interrupt_keeps_each_c_with_all_its_folds(slpy, pos, monkeypatch, last, kept):
    interrupt_at(monkeypatch, last)
    out, err = slpy("pos", "tune", pos.train, "--folds", 2, *GRID, "-m", "m", status=130)
    assert [line.split()[0] for line in out.splitlines()[1:]] == kept
    assert "train -C 0.1" in err
    assert os.listdir() == []


def test_an_interrupt_keeps_a_trial_that_overtook_a_slower_one(start, pos):
    grid = ["-C", 1e9, "-C", 0.0001, "--epochs", 10**9, "--tol", 0.001]
    process = start("pos", "tune", pos.train, "--folds", 2, *grid, "-m", "m", "-j", 3, "--json")
    assert any(line.startswith(b"C 0.0001: ") for line in process.stderr)
    os.killpg(process.pid, signal.SIGINT)
    report = json.loads(process.communicate(timeout=60)[0])
    assert ([row["C"] for row in report["results"]], process.returncode) == ([0.0001], 130)


def test_tuning_refuses_to_put_a_partial_model_over_data(refused, pos):
    Path("m.partial").write_bytes(pos.test.read_bytes())
    assert "m.partial" in refused("pos", "tune", pos.train, "--dev", pos.test, "-m", "m", status=2)


def test_too_many_folds(refused, pos):
    assert "lower --folds" in refused("pos", "jackknife", pos.test, "--folds", 1000, status=1)


def test_jackknife_tags_each_half_by_the_other(slpy, pos):
    sentences = [text + "\n\n" for text in pos.train.read_text().strip().split("\n\n")]
    Path("a.conllu").write_text("".join(sentences[:50]))
    Path("b.conllu").write_text("".join(sentences[50:]))
    expected = ""
    for train, held_out in ("b.conllu", "a.conllu"), ("a.conllu", "b.conllu"):
        slpy("pos", "train", train, "-m", "m")
        expected += slpy("pos", "predict", "-m", "m", held_out).out
    assert expected != pos.train.read_text()
    assert slpy("pos", "jackknife", pos.train, "--folds", 2).out == expected
    assert slpy("pos", "jackknife", "a.conllu", "b.conllu", "--folds", 2, "-j", 2).out == expected


def test_the_treebank_makefile(samples):
    makefile = samples.parent / "examples/treebank/Makefile"
    make = ["make", "-f", makefile, f"SLPY={sys.executable} -m slpy"]
    result = subprocess.run([*make, "-j", "4"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "LAS" in Path("results/dep.scores.txt").read_text()
    assert "perceptron" in Path("results/curves.svg").read_text()
    train, dev = (Path(f"results/{name}.conllu").read_text() for name in ("train", "dev"))
    assert (train.count("\n\n"), dev.count("\n\n")) == (90, 10)
    assert subprocess.run([*make, "--question"]).returncode == 0
