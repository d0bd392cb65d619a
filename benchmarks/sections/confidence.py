"""How far confidences can be trusted, and what partly labelled data is worth."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import slpy
from benchmarks import inputs
from benchmarks import targets as t
from benchmarks.bench import DEP, POS, SEQ, Bench, Model, Tool
from benchmarks.models import parser, parsing_treebank, tagger
from benchmarks.reliability import auc, calibration_error
from benchmarks.tables import Table
from benchmarks.targets import PERCENT, Beside, Row, Target
from slpy.data.column import BLANK, Column

SHARE = t.Unit("{:.3f}", "lead")
_WHOLE, _PARTIAL, _SHARE_KEPT = 200, 300, 0.3


def tables(bench: Bench) -> Iterator[Table]:
    yield Table("Confidence, on test files", [*_tags(bench), *_entities(bench), *_heads(bench)])
    yield Table("Tagging with `--confidence`", [*_speed(bench)])
    yield Table(
        f"{_WHOLE} whole sentences of EWT, and {_PARTIAL} with {_SHARE_KEPT:.0%} of their labels",
        [
            _partial_labels(bench, POS, ("upos", "xpos"), "upos"),
            _partial_labels(bench, DEP, ("head", "deprel"), "las"),
        ],
    )


def _tags(bench: Bench) -> Iterator[Row]:
    model, test = bench.model(POS, bench.ewt.train), bench.ewt.test
    for name in "upos", "xpos":
        yield from _reliability(f"EWT {name.upper()}", model, bench, test, name, t.at_most(0.02))


def _entities(bench: Bench) -> Iterator[Row]:
    model = bench.model(SEQ, bench.data / "conll2002/esp.train")
    bench.trained(model)
    gold = slpy.read(bench.data / "conll2002/esp.testb")
    found = slpy.load(model.path).annotate(gold, confidence=True)
    scored = [
        (span.confidence, span in wanted.spans)
        for wanted, sentence in zip(gold, found, strict=True)
        for span in sentence.spans
    ]
    sure, is_right = map(np.array, zip(*scored, strict=True))
    yield t.alone("Spanish entities: calibration error", SHARE, calibration_error(sure, is_right))
    yield t.alone("Spanish entities: AUC", SHARE, auc(sure, is_right), t.at_least(0.83))


def _speed(bench: Bench) -> Iterator[Row]:
    path, row = bench.scratch / "confidence.conllu", Beside("without it").row
    words = inputs.repeated(bench.ewt, 4, path)
    for name, model in (
        ("XPOS", tagger(bench)),
        ("UPOS and XPOS", bench.model(POS, bench.ewt.train)),
    ):
        commands = bench.prediction(model, path, "--confidence"), bench.prediction(model, path)
        ours, plain = (words / runs.seconds for runs in bench.runner.time(*commands))
        yield row(name, t.PER_SECOND, ours, plain, t.times_as_fast(0.33))


def _heads(bench: Bench) -> Iterator[Row]:
    name, (_, dev, test) = parsing_treebank(bench)
    error, area = (t.at_most(0.03), t.at_least(0.87)) if bench.full else (None, None)
    yield from _reliability(f"{name} heads", parser(bench), bench, test, "head", error, area)
    yield from _reliability(f"{name} labelled arcs", parser(bench), bench, test, "deprel")
    model = parser(bench, "--dev", dev)
    yield from _reliability(f"{name} heads, with `--dev`", model, bench, test, "head", error, area)


def _reliability(
    what: str,
    model: Model,
    bench: Bench,
    test: Path,
    column: str,
    error: Target | None = None,
    area: Target | None = None,
) -> Iterator[Row]:
    bench.trained(model)
    gold = slpy.read(test)
    found = slpy.load(model.path).annotate(gold, confidence=True)
    names = ("head", column) if column == "deprel" else (column,)
    matches = [np.array(found.answers[n].cells()) == gold.columns[n].cells() for n in names]
    sure, is_right = found.confidences[column], np.all(matches, axis=0)
    yield t.alone(f"{what}: calibration error", SHARE, calibration_error(sure, is_right), error)
    yield t.alone(f"{what}: AUC", SHARE, auc(sure, is_right), area)


def _partial_labels(bench: Bench, tool: Tool, columns: Sequence[str], score: str) -> Row:
    rng, train = np.random.default_rng(0), slpy.read(bench.ewt.train)
    chosen = train[rng.permutation(len(train))[: _WHOLE + _PARTIAL]]
    is_blank = rng.random(chosen.n_rows) >= _SHARE_KEPT
    is_blank[: chosen.offsets[_WHOLE]] = False
    cells = {name: np.where(is_blank, BLANK, chosen.columns[name].cells()) for name in columns}
    blanked = {name: Column.of(column.tolist()) for name, column in cells.items()}
    scores = []
    for name, corpus in ("partial", chosen.with_answers(blanked, "")), ("whole", chosen[:_WHOLE]):
        path = bench.scratch / f"{tool.task}-{name}.conllu"
        path.unlink(missing_ok=True)
        slpy.write(corpus, path)
        scores.append(100 * bench.scores(bench.model(tool, path), bench.ewt.test)[score])
    row = Beside(f"the {_WHOLE} alone").row
    return row(f"`{tool.task}`: {score}", PERCENT, scores[0], scores[1], t.AHEAD)
