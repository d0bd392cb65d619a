"""Sentences and words from raw text, beside UDPipe's tokeniser."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import bench as tools
from benchmarks import inputs
from benchmarks import targets as t
from benchmarks.bench import Bench
from benchmarks.tables import Table
from benchmarks.targets import PERCENT, SECONDS, Beside, Row

TOK = tools.slpy("tok")
UDPIPE = tools.peer("UDPipe 1's tokeniser", "tok", "udpipe_tokeniser")
# Words and Sentences, from the model pages of UDPipe 1 for UD 2.5.
_PUBLISHED = {
    "ud-2.5/French-Sequoia": (99.1, 87.5),
    "ud-2.5/Turkish-IMST": (98.3, 97.0),
    "ud/Wolof-WTB": (99.2, 92.0),
}
# The part to train on, and the passes that UDPipe makes in under a minute.
_WITHOUT_WORD_SPACES = {"ud-2.5/Chinese-GSDSimp": ("dev", 9), "ud/Vietnamese-VTB": ("train", 9)}


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("Tokenising EWT", [*_english(bench)])
    if bench.full:
        yield Table("Tokenising other treebanks", [*_published(bench), *_trained_alike(bench)])


def _english(bench: Bench) -> Iterator[Row]:
    train, _, test = bench.ewt
    model = bench.model(TOK, train)
    scores = bench.scores(model, test)
    for name, floor in ("Words", 99.0), ("Sentences", 86):
        yield t.alone(name, PERCENT, 100 * scores[name.lower()], t.at_least(floor))
    yield t.alone("training", SECONDS, bench.trained(model).seconds)
    copies = 40
    (runs,) = bench.runner.time(bench.prediction(model, _raw(bench, test, copies)))
    words = copies * inputs.count_words(test)
    yield t.alone(f"tokenising {words:,} words", t.PER_SECOND, words / runs.seconds)


def _published(bench: Bench) -> Iterator[Row]:
    row, splits = Beside("UDPipe 1, published").row, map(bench.treebank, _PUBLISHED)
    scores = [bench.scores(bench.model(TOK, train), test) for train, _, test in splits]
    for k, (name, allowed) in enumerate([("Words", 0.1), ("Sentences", 1)]):
        ours = [100 * each[name.lower()] for each in scores]
        theirs = [figures[k] for figures in _PUBLISHED.values()]
        for folder, *figures in zip(_PUBLISHED, ours, theirs, strict=True):
            yield row(f"{Path(folder).name}: {name}", PERCENT, *figures)
        means = sum(ours) / len(ours), sum(theirs) / len(theirs)
        yield row(f"mean: {name}", PERCENT, *means, t.behind_by_at_most(allowed))


def _trained_alike(bench: Bench) -> Iterator[Row]:
    for folder, (part, epochs) in _WITHOUT_WORD_SPACES.items():
        train, test = getattr(bench.treebank(folder), part), bench.treebank(folder).test
        models = bench.model(TOK, train), bench.model(UDPIPE, train, "--epochs", epochs)
        outputs = (bench.predicted(model, _raw(bench, test)) for model in models)
        ours, theirs = (100 * bench.evaluate("tok", test, output)["words"] for output in outputs)
        row = Beside(f"{UDPIPE.name}, {epochs} passes").row
        yield row(f"{Path(folder).name}: Words", PERCENT, ours, theirs, t.AHEAD)


def _raw(bench: Bench, treebank: Path, copies: int = 1) -> Path:
    path = bench.scratch / f"{treebank.parent.name}-{copies}.txt"
    inputs.raw_text([treebank], path, copies)
    return path
