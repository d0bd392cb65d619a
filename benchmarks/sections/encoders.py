"""Accuracy against speed with frozen encoders. Those of BERT's size run only with --full."""

import json
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

from benchmarks import targets as t
from benchmarks.bench import Bench
from benchmarks.runner import python
from benchmarks.tables import Listing, Table

_ENCODERS = {
    "MiniLM": "sentence-transformers/all-MiniLM-L6-v2",
    "BERT": "google-bert/bert-base-cased",
    "multilingual BERT": "google-bert/bert-base-multilingual-cased",
}
_TREEBANK = {"UPOS": "upos", "XPOS": "xpos", "UAS": "uas", "LAS": "las"}
_NO_XPOS = {"UPOS": "upos", "features": "ufeats", "UAS": "uas", "LAS": "las"}


class Data(NamedTuple):
    name: str
    task: str
    train: str
    test: str
    # By their names in the table, the keys of the scores.
    scores: dict[str, str]
    # By encoder, the least that each score should be.
    targets: dict[str, tuple[float, ...]]


def _treebank(name: str, folder: str, *rest: Any) -> Data:
    return Data(name, "pipeline", f"{folder}/train.conllu", f"{folder}/test.conllu", *rest)


_DATA = (
    _treebank(
        "EWT",
        "ewt",
        _TREEBANK,
        {"MiniLM": (96.6, 96.0, 89.3, 86.8), "BERT": (97.1, 96.6, 91.3, 89.0)},
    ),
    _treebank("French-Sequoia", "ud-2.5/French-Sequoia", _NO_XPOS, {"multilingual BERT": ()}),
    _treebank("Turkish-IMST", "ud-2.5/Turkish-IMST", _NO_XPOS, {"multilingual BERT": ()}),
    Data(
        "Spanish entities",
        "seq",
        "conll2002/esp.train",
        "conll2002/esp.testb",
        {"F1": "f1"},
        {"multilingual BERT": (85,)},
    ),
    Data(
        "TREC",
        "multiclass",
        "trec/train.tsv",
        "trec/test.tsv",
        {"accuracy": "accuracy"},
        {"MiniLM": (88,)},
    ),
)
# On EWT, the most that training and prediction may take, over the time of encoding.
_MOST_TIMES = {"MiniLM": (3, 1.2), "BERT": (1.5, 1.1)}


def tables(bench: Bench) -> Iterator[Listing | Table]:
    if not find_spec("transformers"):
        yield Listing("Encoders", ["not measured"], [["pip install 'slpy[encoder]'"]])
        return
    cells, rows = [], []
    for data in _DATA:
        encoders = [name for name in data.targets if bench.full or name == "MiniLM"]
        for encoder in ["none", *encoders] if encoders else []:
            result = _measured(bench, data, encoder)
            cells.append(_cells(data, encoder, result))
            rows += _against_targets(data, encoder, result)
    header = "corpus", "encoder", "scores on the test file", "training", "prediction"
    yield Listing("Accuracy against speed, in CPU time", header, cells)
    yield Table("Encoders beside their targets", rows)


def _measured(bench: Bench, data: Data, encoder: str) -> dict[str, Any]:
    files = bench.data / data.train, bench.data / data.test
    named = [_ENCODERS[encoder]] if encoder in _ENCODERS else []
    runs = bench.runner.once(python("-m", "benchmarks.encoded_run", data.task, *files, *named))
    result: dict[str, Any] = json.loads(runs[0].stdout)
    return result | {
        "scores": {name: 100 * result["scores"][key] for name, key in data.scores.items()},
        "training": result["encode_train"] + result["learn"],
        "prediction": result["encode_test"] + result["decode"],
        "peak_mb": runs.peak_mb,
    }


def _cells(data: Data, encoder: str, result: dict[str, Any]) -> list[str]:
    scores = ", ".join(f"{name} {score:.1f}" for name, score in result["scores"].items())
    unit = "texts" if data.task == "multiclass" else "words"
    speed = f"{result['rows'] / result['prediction']:,.0f} {unit}/s"
    return [data.name, encoder, scores, f"{result['training']:,.1f} s", speed]


def _against_targets(data: Data, encoder: str, result: dict[str, Any]) -> Iterator[t.Row]:
    what, row = f"{data.name}, {encoder}", t.Beside("encoding alone").row
    scores = result["scores"].items()
    for (name, score), least in zip(scores, data.targets.get(encoder, ()), strict=False):
        yield t.alone(f"{what}: {name}", t.PERCENT, score, t.at_least(least))
    if data.name == "EWT" and encoder in _MOST_TIMES:
        steps = ("training", "encode_train"), ("prediction", "encode_test")
        for (step, encoding), most in zip(steps, _MOST_TIMES[encoder], strict=True):
            times = result[step], result[encoding]
            yield row(f"{what}: {step}", t.SECONDS, *times, t.at_most_times(most))
        yield t.alone(f"{what}: peak memory", t.MB, result["peak_mb"], t.at_most(3000))
