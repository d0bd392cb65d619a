"""Scores every arc from its two words' embeddings, as a vote for the other stages to weigh.

    score(d, h) = d'Wh + d'U[distance] + h'V[distance]

d and h are the words' dense features with a constant 1, and the distance has a direction. This is
linear in its weights, and is fitted by the log loss of each word's head. A step for one example
would touch every weight, so it learns from batches, on BLAS, and not through the solvers.

Like the pruner, it is too sure of its own training data. So each half of that data gets its votes
from a model of the other half, and the model that is kept is the mean of the two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Self

import numpy as np

from slpy.base.arrays import Doubles, Floats, Ids, Offsets
from slpy.base.state import State, require, stored_array
from slpy.data.corpus import Corpus
from slpy.data.embeddings import EmbeddingSource
from slpy.features.dense import DenseFeatures
from slpy.learn.reports import PassReport, ProblemReport, plain
from slpy.learn.trainer import Trainer
from slpy.tasks.parsing.sentences import Sentences, arc_offsets
from slpy.tasks.parsing.treebank import Treebank

# Model files depend on these. Distances fall into classes that start here, leftward and rightward;
# the last class is the root's.
_DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])
_N_CLASSES = 2 * len(_DISTANCES) + 2
# A vote is a log-probability, with this floor, times this.
_LOWEST, _VOTE_SCALE = -12, 0.35

# Of a word's dense features. The labeller reads two words' beside about 45 sparse ones.
_SQUARED_LENGTH = 12
_EPOCHS = 3
_BATCH_WORDS = 500
# RMSprop's first step, for features of variance 1: over their number, and for the constant.
_RATE, _CONSTANT_RATE = 0.6, 0.045
# A step's size ignores the gradient's, so at the full rate a few sentences would undo a model.
_CONTINUED_RATE = 0.2
_MEMORY = 0.99
_DROPOUT = 0.1


@dataclass(frozen=True)
class Bilinear:
    features: DenseFeatures
    # [feature + 1, feature + 2 * class]: W, U and V side by side. The last row is the constant's.
    weights: Floats

    @classmethod
    def untrained(cls, corpus: Corpus) -> Self:
        features = DenseFeatures.fit(corpus, _SQUARED_LENGTH)
        return cls(features, np.zeros(_shape(features), np.float32))

    def read(self, corpus: Corpus) -> Sentences:
        words = self._without_votes(corpus)
        _vote(self.weights, words, np.arange(corpus.n_groups))
        return words

    def trained(self, data: Treebank, trainer: Trainer) -> tuple[Self, Treebank]:
        """The new model, and the data with its dense features and votes."""
        data = replace(data, words=self._without_votes(data.corpus))
        halves = [np.arange(half, data.corpus.n_groups, 2) for half in (0, 1)]
        jobs = [partial(self._fit, data, half, f"arcs-{k}") for k, half in enumerate(halves, 1)]
        first, second = trainer.side_by_side(jobs)
        _vote(first, data.words, halves[1])
        _vote(second, data.words, halves[0])
        mean = ((first + second) / 2).astype(np.float16)
        return replace(self, weights=mean.astype(np.float32)), data

    def _without_votes(self, corpus: Corpus) -> Sentences:
        votes = np.zeros(arc_offsets(corpus.offsets)[-1], np.float32)
        return Sentences(replace(corpus, embeddings=None), self.features.values(corpus), votes)

    def _fit(self, data: Treebank, groups: Offsets, name: str, trainer: Trainer) -> Floats:
        learner = _Learner(self.weights.copy(), data, trainer.settings.seed)
        if trainer.interrupted:
            return learner.weights
        report = ProblemReport(name, "rmsprop", stopped_by="epochs")
        try:
            trainer.observer.started(name, _EPOCHS)
            for epoch in range(_EPOCHS):
                started, batches = perf_counter(), learner.shuffled_batches(groups)
                for k, batch in enumerate(batches):
                    trainer.observer.heartbeat()
                    learner.step(batch, 1 - (epoch + k / len(batches)) / _EPOCHS)
                trainer.seconds += perf_counter() - started
                report.epochs += 1
                entry = PassReport(name, report.solver, report.epochs, trainer.seconds)
                trainer.observer.passed(plain(entry))
        except KeyboardInterrupt:
            if not trainer.survive_interrupt:
                raise
            trainer.interrupted, report.stopped_by = True, "interrupt"
        trainer.observer.finished(plain(report))
        return learner.weights

    def state(self) -> State:
        return {"features": self.features.state(), "weights": self.weights.astype(np.float16)}

    @classmethod
    def from_state(cls, state: State | None, source: EmbeddingSource | None) -> Self | None:
        features = DenseFeatures.from_state(state and state["features"], source)
        if state is None or features is None:
            return None
        weights = stored_array(state["weights"], np.float16, _shape(features))
        require(np.isfinite(weights).all())
        return cls(features, weights.astype(np.float32))


class _Learner:
    """RMSprop with dropout. A batch is some sentences of one length, so it needs no padding."""

    def __init__(self, weights: Floats, data: Treebank, seed: int) -> None:
        self.weights, self.data, self.rng = weights, data, np.random.default_rng(seed % 2**64)
        self.squares, self.n_steps = np.zeros_like(weights), 0
        size = len(weights) - 1
        gain = (size / _SQUARED_LENGTH) ** 0.5  # which would give a feature a variance of 1
        rows = np.append(np.full(size, gain * _RATE / size), _CONSTANT_RATE)
        columns = np.append(np.full(size, gain / size**0.5), np.ones(2 * _N_CLASSES))
        self.rates = np.outer(rows, columns).astype(np.float32)
        self.rates *= _CONTINUED_RATE if weights.any() else 1
        # Words share these, as drawing a mask for each is slow.
        self.masks = (self.rng.random((1024, size)) >= _DROPOUT) / np.float32(1 - _DROPOUT)
        self.sentence_weights: Doubles = data.weights / data.weights.mean()

    def shuffled_batches(self, groups: Offsets) -> list[Offsets]:
        batches = list(_batches(self.data.corpus.offsets, self.rng.permutation(groups)))
        return [batches[k] for k in self.rng.permutation(len(batches))]

    def step(self, groups: Offsets, rate: float) -> None:
        assert self.data.words.dense is not None
        rows = _rows(self.data.corpus.offsets, groups)
        dense = self.data.words.dense[rows]
        dense *= self.masks[self.rng.integers(len(self.masks), size=rows.shape)]
        change = gradient(self.weights, dense, self.data.heads[rows], self.sentence_weights[groups])
        self.n_steps += 1
        self.squares *= _MEMORY
        self.squares += np.square(change)
        change /= np.sqrt(self.squares + 1e-10)
        change *= self.rates
        change *= rate * ((1 - _MEMORY**self.n_steps) / (1 - _MEMORY)) ** 0.5
        self.weights -= change


def log_probabilities(weights: Floats, dense: Floats) -> Floats:
    """From [sentence, word, feature] to [sentence, dependent - 1, head]."""
    count, length, size = dense.shape
    mapped = (dense.reshape(-1, size) @ weights[:-1] + weights[-1]).reshape(count, length, -1)
    queries, of_dependents, of_heads = np.split(mapped, [size, size + _N_CLASSES], axis=2)
    places, classes = np.arange(length), _classes(length)
    scores: Floats = np.empty((count, length, length + 1), np.float32)
    scores[..., 0] = of_dependents[..., -1]
    scores[..., 1:] = queries @ dense.transpose(0, 2, 1)
    scores[..., 1:] += of_dependents[:, places[:, None], classes] + of_heads[:, places, classes]
    scores[:, places, places + 1] = -np.inf
    scores -= scores.max(axis=2, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=2, keepdims=True))
    return scores


def gradient(weights: Floats, dense: Floats, heads: Ids, sentence_weights: Doubles) -> Floats:
    """That of the log loss of heads[sentence, word], of which those below 0 are unknown."""
    count, length, size = dense.shape
    # The floor keeps subnormal numbers, which are slow, out of the products.
    errors = np.exp(log_probabilities(weights, dense).clip(-30))
    errors -= heads[..., None] == np.arange(length + 1)
    errors *= ((heads >= 0) * sentence_weights[:, None])[..., None]
    of_words, classes = errors[..., 1:], _classes(length)
    firsts = _N_CLASSES * np.arange(count * length).reshape(count, length)
    of_dependents, of_heads = (
        np.bincount((own + classes).ravel(), of_words.ravel(), firsts.size * _N_CLASSES)
        for own in (firsts[:, :, None], firsts[:, None, :])
    )
    of_dependents[_N_CLASSES - 1 :: _N_CLASSES] = errors[..., 0].ravel()
    parts = [part.reshape(firsts.size, -1) for part in (of_words @ dense, of_dependents, of_heads)]
    slopes = np.concatenate(parts, axis=1, dtype=np.float32)
    return np.vstack([dense.reshape(-1, size).T @ slopes, slopes.sum(axis=0)])


def _vote(weights: Floats, words: Sentences, groups: Offsets) -> None:
    """Set the votes of these sentences."""
    assert words.dense is not None
    assert words.votes is not None
    offsets, starts = words.corpus.offsets, arc_offsets(words.corpus.offsets)
    for batch in _batches(offsets, groups):
        found = log_probabilities(weights, words.dense[_rows(offsets, batch)])
        words.votes[_rows(starts, batch).ravel()] = _VOTE_SCALE * found.clip(_LOWEST).ravel()


def _shape(features: DenseFeatures) -> tuple[int, int]:
    return len(features) + 1, len(features) + 2 * _N_CLASSES


def _classes(length: int) -> Offsets:
    """[dependent - 1, head - 1]"""
    steps = np.arange(length) - np.arange(length)[:, None]
    classes: Offsets = np.searchsorted(_DISTANCES, np.abs(steps), "right")
    classes[steps > 0] += len(_DISTANCES)
    return classes


def _batches(offsets: Offsets, groups: Offsets) -> Iterator[Offsets]:
    lengths = np.diff(offsets)[groups]
    for length in np.unique(lengths).tolist():
        alike = groups[lengths == length]
        yield from np.array_split(alike, min(len(alike), -(-len(alike) * length // _BATCH_WORDS)))


def _rows(offsets: Offsets, groups: Offsets) -> Offsets:
    """[group, place], for groups of one length."""
    length = int(offsets[groups[0] + 1] - offsets[groups[0]])
    rows: Offsets = offsets[groups, None] + np.arange(length)
    return rows
