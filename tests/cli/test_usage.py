import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from slpy.cli import app


def command_tree(command=app.slpy, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from command_tree(command.get_command(context, name), (*path, name))


COMMANDS = dict(command_tree())


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_help_has_examples_that_parse(slpy, path):
    examples = slpy(*path, "--help").out.partition("Example:")[2]
    lines = re.findall(r"slpy ([^|>\n]+)", re.sub(r"\.slpy", "", examples))
    assert lines
    for words in map(shlex.split, lines):
        depth = 2 if tuple(words[:2]) in COMMANDS else 1
        COMMANDS[tuple(words[:depth])].make_context("slpy", words[depth:])


@pytest.mark.parametrize("words", [["--help"], ["dep", "train", "--help"]])
def test_help_imports_no_numpy(words):
    command = [sys.executable, "-X", "importtime", "-m", "slpy", *words]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " click\n" in imports
    assert "numpy" not in imports


def test_tagging_imports_nothing_heavy_and_starts_no_thread(pos, start, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    with open("imports", "w") as imports:
        process = start("pos", "predict", "-m", pos.model, "--format", "text", stderr=imports)
    process.stdin.write(b"Dogs bark .\n")
    process.stdin.flush()
    assert process.stdout.readline()
    assert process.num_threads() == 1
    assert not re.search("scipy|tqdm|loky|multiprocessing", Path("imports").read_text())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train DATA -m new --solver perceptron -C 1", "-C has no effect on solver perceptron"),
        ("train DATA -m new --learning-rate 1", "--learning-rate has no effect on solver dcd"),
        ("train DATA -m new --solver dcd -j 2", "-j has no effect on solver dcd"),
        ("train DATA -m new --patience 2", "without --dev"),
        ("train DATA -m new -C nan", "-C must be"),
        ("train DATA -m new --learning-rate 0 --solver sgd", "--learning-rate must be"),
        ("train DATA -m new --order 1", "No such option"),
        ("train DATA -m new -m other", "given twice"),
        ("train - --dev - -m new", "only once"),
        ("tune DATA -m -", "must be a file"),
        ("train DATA", "Missing option"),
        ("predict -m MODEL DATA --skip-existing", "without --output-dir"),
        ("predict -m MODEL DATA -o new --output-dir new", "either"),
        ("predict -m MODEL DATA --nbest 2 --output-format slash", "JSON Lines"),
        ("predict -m MODEL DATA --output-format text", "cannot write"),
        ("predict -m MODEL DATA --target xpos", "without --nbest"),
        ("predict -m MODEL --output-dir new", "plain files"),
        ("evaluate DATA", "two files"),
        ("evaluate DATA DATA --seed 1", "without --compare"),
        ("evaluate -m MODEL DATA --predicted-format conllu", "with -m"),
        ("tune DATA -m new --dev DATA --folds 2", "either"),
        ("tune DATA -m new --solver perceptron", "-C has no effect"),
        ("tune DATA -m new -C 1 -C -1", "-C must be"),
    ],
)
def test_bad_usage_gets_one_line_and_writes_nothing(refused, pos, tmp_path, line, cause):
    words = [{"DATA": pos.test, "MODEL": pos.model}.get(word, word) for word in line.split()]
    assert cause in refused("pos", *words, status=2)
    assert not list(tmp_path.iterdir())


def test_a_model_of_another_task_is_refused(refused, pos):
    assert "use `slpy pos`" in refused("dep", "predict", "-m", pos.model, pos.test, status=1)
