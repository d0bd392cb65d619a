"""The parts of the benchmark that could be wrong unnoticed. No peer is needed."""

import json
import sys

import numpy as np
import pytest

import slpy
from benchmarks import inputs, runner
from benchmarks import targets as t
from benchmarks.bench import POS, Bench
from benchmarks.peers.crfsuite_files import READERS
from benchmarks.processes import CommandFailed, Run, measure, summed_pss
from benchmarks.runner import Runner, python
from benchmarks.slow_task import SlowTagging
from benchmarks.tables import Table
from examples.pos_tagger import Tagging

row = t.Beside("peer").row

# A parent with 100 MB, and two children that share them and have 50 MB each of their own.
FAMILY = """
import os, time
shared = b"x" * 100_000_000
for _ in range(2):
    if not os.fork():
        own = b"y" * 50_000_000
        time.sleep(1)
        os._exit(0)
os.wait(), os.wait()
"""


def test_a_peak_is_the_commands_own():
    ballast = b"x" * 200_000_000
    small = measure(python("-c", "pass"))
    large = measure(python("-c", "b'x' * int(1e8); print('freed')"))
    assert small.peak_mb < len(ballast) / 4e6
    assert large.peak_mb - small.peak_mb == pytest.approx(100, abs=10)
    assert large.stdout == "freed\n"


def test_time_is_wall_time():
    assert measure(python("-c", "import time; time.sleep(0.2)")).seconds >= 0.2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has PSS")
def test_pss_counts_children_and_a_shared_page_once():
    assert 200 < summed_pss(python("-c", FAMILY)) < 260


@pytest.mark.parametrize("way", [measure, summed_pss] if sys.platform == "linux" else [measure])
@pytest.mark.parametrize("ending", ["sys.exit(3)", "os.kill(os.getpid(), 9)"])
def test_a_failed_command_gives_no_figure(way, ending):
    with pytest.raises(CommandFailed, match="\nCAUSE"):
        way(python("-c", f"import os, sys; os.write(2, b'CAUSE'); {ending}"))


def test_commands_take_turns_and_only_short_ones_repeat(monkeypatch):
    times = {"a": [0.5, 9, 0.1, 0.3, 0.2], "b": [2, 1, 6], "c": [60, 70]}
    monkeypatch.setattr(runner, "measure", lambda c: Run(times[c[0]].pop(0), 0, "", ""))
    order = []
    commands = Runner(lambda command, _: order.extend(command))
    results = commands.time(("a",), ("b",), ("c",))
    assert [runs.seconds for runs in results] == [0.3, 2, 60]
    assert commands.once(("c",)) is results[2]
    assert "".join(order) == "abcababaa"
    assert commands.time(("c",), runs=2)[0].seconds == 65


@pytest.mark.parametrize(
    ("unit", "target", "other", "enough", "short"),
    [
        (t.PERCENT, t.at_least(94.8), 99, 100 * 0.948, 94.799),
        (t.MB, t.at_most(400), 1, 400, 400.1),
        (t.SECONDS, t.times_as_fast(3), 12, 4, 4.01),
        (t.PER_SECOND, t.times_as_fast(3), 12, 36, 35.9),
        (t.SECONDS, t.FASTER, 2, 1.99, 2),
        (t.SECONDS, t.at_most_times(12), 2, 24, 24.1),
        (t.MB, t.at_most_times(1.1), 50, 55, 55.1),
        (t.PERCENT, t.AHEAD, 94.25, 94.26, 94.25),
        (t.PERCENT, t.behind_by_at_most(0.1), 95, 94.9, 94.89),
    ],
)
def test_both_sides_of_each_kind_of_target(unit, target, other, enough, short):
    assert row("", unit, enough, other, target).is_met is True
    assert row("", unit, short, other, target).is_met is False
    assert row("", unit, enough, other, target, counts=False).is_met is False


def test_a_table_shows_what_it_saves():
    table = Table(
        "Title",
        [
            row("time", t.SECONDS, 2, 9, t.times_as_fast(6)),
            row("accuracy", t.PERCENT, 95, 94.25, t.at_least(94.8)),
            t.alone("memory", t.MB, 1200),
        ],
    )
    assert table.markdown().splitlines()[4:] == [
        "| time | 2 s | peer | 9 s | 4.5× as fast | at least 6× as fast | **no** |",
        "| accuracy | 95.00 | peer | 94.25 | +0.75 | at least 94.80 | yes |",
        "| memory | 1,200.0 MB |  |  |  |  |  |",
    ]
    saved = json.loads(json.dumps(table.data()))["rows"]
    assert [(r["slpy"]["value"], r["met"]) for r in saved] == [(2, False), (95, True), (1200, None)]


def test_a_model_is_trained_once_and_scored_like_slpy_does(samples, tmp_path, run):
    commands = []
    bench = Bench(samples, tmp_path, tmp_path, False, Runner(lambda c, _: commands.append(c)))
    test, arguments = samples / "test.conllu", (POS, samples / "train.conllu", "--epochs", 2)
    model = bench.model(*arguments)
    expected = bench.scores(model, test)["accuracy"]
    assert bench.scores(bench.model(*arguments), test)["accuracy"] == expected
    assert sum("train" in command for command in commands) == 1
    assert bench.model(*arguments, "-C", 1).path != model.path
    direct = run("pos", "evaluate", "-m", model.path, test, "--json").stdout
    assert json.loads(direct)["accuracy"] == expected < 1
    runs = bench.trained(model)
    assert 0 < runs.solver_seconds < runs.seconds


def test_a_kept_model_is_trained_again_only_for_other_data(samples, tmp_path):
    commands, found = [], []
    for name in "train.conllu", "train.conllu", "test.conllu":
        runs = Runner(lambda command, _: commands.append(command))
        bench = Bench(samples, tmp_path, tmp_path, False, runs, tmp_path / "cache")
        model = bench.kept(POS, samples / name, "--epochs", 1)
        found.append((model.path.read_bytes(), bench.time_training(model)[0].seconds))
    assert len(commands) == 2
    assert found[0] == found[1] != found[2]
    assert found[0][1] > 0


def test_large_inputs_have_the_words_that_they_claim(samples, tmp_path):
    conllu = pytest.importorskip("conllu")
    source, path = samples / "train.conllu", tmp_path / "large"
    claimed = inputs.repeated([source, samples / "test.conllu"], 3, path)
    sentences = conllu.parse(path.read_text(encoding="utf-8"))
    assert claimed == sum(isinstance(word["id"], int) for words in sentences for word in words)

    claimed = inputs.ever_new_text(source, 30, path)
    words = path.read_text(encoding="utf-8").split()
    assert claimed == len(words)
    assert len(set(words)) > len(words) / 10


def test_crfsuite_writes_its_labels_and_never_sees_the_gold_ones(samples, tmp_path):
    gold = samples / "test.conllu"
    sentences = list(READERS["xpos"](gold))
    assert "".join(s.render(s.labels) for s in sentences) == gold.read_text(encoding="utf-8")
    blank = tmp_path / "blank"
    blank.write_text("".join(s.render(["?"] * len(s.labels)) for s in sentences), encoding="utf-8")
    again = list(READERS["xpos"](blank))
    assert {label for s in again for label in s.labels} == {"?"}
    assert [s.items for s in again] == [s.items for s in sentences]


def test_the_slow_decoder_is_the_tutorials_decoder():
    lexicons = slpy.Lexicon(list("abcdef")), slpy.Lexicon(list("WXYZ"))
    slow, fast = SlowTagging(*lexicons), Tagging(*lexicons)
    rng = np.random.default_rng(0)
    for length in range(1, 12):
        x, gold = list(rng.choice(list("abcdefg"), length)), list(rng.choice(list("WXYZ"), length))
        w = rng.normal(size=fast.n_features)
        assert slow.decode_with_loss(x, gold, w) == fast.decode_with_loss(x, gold, w)
