"""Tasks small enough to list every output, and their optima as SciPy finds them."""

import itertools
from collections import Counter

import numpy as np
from scipy.optimize import LinearConstraint, minimize

import slpy


class Listed(slpy.Task):
    """Decodes by trying each of `outputs(x)`."""

    def decode(self, x, w):
        return max(self.outputs(x), key=lambda y: self.dense(x, y) @ w)

    def decode_with_loss(self, x, gold, w):
        return max(self.outputs(x), key=lambda y: self.dense(x, y) @ w + self.loss(gold, y))

    def expected_features(self, x, w):
        vectors = np.array([self.dense(x, y) for y in self.outputs(x)], float)
        log_partition = np.logaddexp.reduce(vectors @ w)
        return log_partition, np.exp(vectors @ w - log_partition) @ vectors

    def dense(self, x, y):
        return self.features(x, y)


class Choice(Listed):
    """x has a row of features for each candidate, and y is a row's number."""

    n_features = 5

    def outputs(self, x):
        return range(len(x))

    def features(self, x, y):
        return x[y]

    def loss(self, gold, y):
        return abs(gold - y)


class Chain(Listed):
    """x is a tuple of symbols below 4, and y a tuple of labels below 3."""

    n_features = 4 * 3 + 3 * 3

    def outputs(self, x):
        return itertools.product(range(3), repeat=len(x))

    def features(self, x, y):
        emissions = [3 * symbol + label for symbol, label in zip(x, y, strict=True)]
        return Counter(emissions + [12 + 3 * a + b for a, b in itertools.pairwise(y)])

    def loss(self, gold, y):
        return sum(a != b for a, b in zip(gold, y, strict=True))

    def dense(self, x, y):
        return np.bincount(list(Chain.features(self, x, y).elements()), minlength=self.n_features)


class LatentChoice(Choice):
    """Rows 0 and 1 are one class, and rows 2 and 3 the other. The row within a class is hidden."""

    def loss(self, gold, y):
        return gold // 2 != y // 2

    def complete(self, x, gold, w):
        return max((gold, gold ^ 1), key=lambda y: x[y] @ w)


def choices(count=12, seed=0):
    """Noisy enough that many examples have slack."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 4, Choice.n_features))
    Y = (X @ [2, -1, 1, 0, 0.5] + 2 * rng.normal(size=(count, 4))).argmax(axis=1)
    return list(X), Y.tolist()


def chains(count=6, seed=0):
    rng = np.random.default_rng(seed)
    X, Y = rng.integers(4, size=(count, 3)).tolist(), rng.integers(3, size=(count, 3)).tolist()
    return list(map(tuple, X)), list(map(tuple, Y))


class Objective:
    """The SVM's primal with all its constraints written out. It shares no code with slpy."""

    def __init__(self, task, X, Y, C, slack="l2", sample_weight=1, prior=0):
        rows = [
            (i, task.loss(gold, y), task.dense(x, gold) - task.dense(x, y))
            for i, (x, gold) in enumerate(zip(X, Y, strict=True))
            for y in task.outputs(x)
        ]
        self.owners, self.losses, self.d = map(np.array, zip(*rows, strict=True))
        self.costs = C * np.ones(len(X)) * sample_weight
        self.power = {"l1": 1, "l2": 2}[slack]
        self.prior = prior

    def __call__(self, w):
        return self._value(w, self._slacks(w))

    def optimum(self):
        n = self.d.shape[1]
        matrix = np.hstack([self.d, np.eye(len(self.costs))[self.owners]])
        result = minimize(
            lambda v: self._value(v[:n], v[n:]),
            np.concatenate([np.zeros(n), self._slacks(np.zeros(n))]),
            jac=lambda v: np.concatenate(
                [v[:n] - self.prior, self.costs * self.power * v[n:] ** (self.power - 1)]
            ),
            constraints=LinearConstraint(matrix, self.losses.astype(float)),
            method="SLSQP",
            options={"ftol": 1e-9, "maxiter": 500},
        )
        assert result.success, result.message
        return self(result.x[:n])

    def _slacks(self, w):
        slacks = np.zeros(len(self.costs))
        np.maximum.at(slacks, self.owners, self.losses - self.d @ w)
        return slacks

    def _value(self, w, slacks):
        return np.sum((w - self.prior) ** 2) / 2 + self.costs @ slacks**self.power
