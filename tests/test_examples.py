"""The programs in examples/."""

import re
import subprocess
import sys
from pathlib import Path

import conllu

ROOT = Path(__file__).parents[1]
TAGGER = ROOT / "examples" / "pos_tagger.py"


def output_of(name, *arguments):
    command = [sys.executable, "-W", "error", ROOT / "examples" / name, *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def tagger_accuracy(train, test):
    return float(output_of(TAGGER.name, train, test).removeprefix("accuracy "))


def test_the_tagger_on_the_samples(samples, tmp_path):
    for part in "train", "test":
        sentences = conllu.parse((samples / f"{part}.conllu").read_text(encoding="utf-8"))
        words = [sentence.filter(id=lambda id: isinstance(id, int)) for sentence in sentences]
        lines = (" ".join(w[key] for w in ws) for ws in words for key in ("form", "upos"))
        (tmp_path / part).write_text("\n".join(lines), encoding="utf-8")
    assert tagger_accuracy(tmp_path / "train", tmp_path / "test") > 75


def test_the_tagger_matches_illinois_tutorial(data):
    folder = data / "illinois-sl"
    assert tagger_accuracy(folder / "big.train", folder / "big.test") >= 86.5


def test_the_tutorial_quotes_the_tagger():
    source = TAGGER.read_text(encoding="utf-8")
    assert source.count("\n") < 100
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    quoted = re.findall(r"```py\n(.*?)```", page, re.DOTALL)
    assert quoted
    for block in quoted:
        assert " ".join(block.split()) in " ".join(source.split())


def test_word_alignment():
    lines = output_of("word_alignment.py").splitlines()
    assert "natural=natural color=color" in lines[0]
    assert lines[1] == "observe=observamos the=el planet=planeta"


def test_the_latent_motif_is_found():
    guessed, latent = output_of("latent_motif.py").splitlines()
    assert "motif GATTAC" in latent
    assert float(latent.split()[-1]) > max(97, float(guessed.split()[-1]))


def test_label_pairs_get_more_whole_sets_right():
    alone, paired = (float(line.split()[-1]) for line in output_of("multi_label.py").splitlines())
    assert paired > alone + 5
