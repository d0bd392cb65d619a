"""Tags one sentence a call from Python; prints the microseconds that each way takes a sentence.

Usage: python -m benchmarks.one_sentence TRAIN.conllu TEST.conllu
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import pycrfsuite

import slpy
from benchmarks.peers.crfsuite_features import spelling_in_context

# A model of feature dicts learns from so many sentences, to keep the run short.
DICT_SENTENCES = 3000
ROUNDS = 5


def read(path: str) -> tuple[list[list[str]], list[list[str]]]:
    """Each sentence's words, and its XPOS tags."""
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    lines = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    rows = [[cells for cells in block if cells[0].isdigit()] for block in lines]
    return [[row[1] for row in s] for s in rows], [[row[4] for row in s] for s in rows]


def as_dicts(words: list[str]) -> list[dict[str, Any]]:
    """The features of the CRFsuite peer, with text values as sklearn-crfsuite's users give them."""
    return [
        {
            f"{name}{len(value)}" if name in ("p", "s") else name: value or True
            for name, _, value in (feature.partition("=") for feature in features)
        }
        for features in spelling_in_context(words)
    ]


def microseconds(ways: dict[str, Callable[[], object]], count: int) -> dict[str, float]:
    """The ways take turns, and each one's best round counts."""
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(ROUNDS):
        for name, way in ways.items():
            start = process_time()
            way()
            best[name] = min(best[name], 1e6 * (process_time() - start) / count)
    return best


def train_crfsuite(X: Sequence[Any], y: Sequence[list[str]], path: str) -> None:
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
    for tokens, tags in zip(X, y, strict=True):
        trainer.append(tokens, tags)
    trainer.train(path)


def main(train: str, test: str) -> None:
    (X, y), (words, _) = read(train), read(test)
    few = list(map(as_dicts, X[:DICT_SENTENCES])), y[:DICT_SENTENCES]
    dicts = list(map(as_dicts, words))
    by_words, by_dicts, peer = slpy.Tagger().fit(X, y), slpy.Tagger().fit(*few), pycrfsuite.Tagger()
    with TemporaryDirectory() as folder:
        train_crfsuite(*few, f"{folder}/model")
        peer.open(f"{folder}/model")
    ways: dict[str, Callable[[], object]] = {
        "batch": lambda: by_words.predict(words),
        "words": lambda: [by_words.predict([sentence]) for sentence in words],
        "dicts": lambda: [by_dicts.predict([sentence]) for sentence in dicts],
        "crfsuite": lambda: [peer.tag(sentence) for sentence in dicts],
    }
    print(json.dumps(microseconds(ways, len(words))))


if __name__ == "__main__":
    main(*sys.argv[1:])
