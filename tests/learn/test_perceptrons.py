import numpy as np
import pytest

import slpy
from tests.toy import Choice, choices


class Noted(Choice):
    """Notes the order in which examples are decoded."""

    def __init__(self):
        self.visited = []

    def decode_with_loss(self, x, gold, w):
        self.visited.append(id(x))
        return super().decode_with_loss(x, gold, w)


class NotedWithoutLoss(Noted):
    decode_with_loss = None

    def decode(self, x, w):
        self.visited.append(id(x))
        return super().decode(x, w)


def iterates(w, examples, rate, with_loss=True):
    for x, gold, weight in examples:
        y = Choice().decode_with_loss(x, gold, w) if with_loss else Choice().decode(x, w)
        w = w + rate * weight * (x[gold] - x[y])
        yield w


@pytest.mark.parametrize("task_class", [Noted, NotedWithoutLoss])
@pytest.mark.parametrize("has_init", [False, True])
def test_the_average_is_the_mean_of_all_iterates(task_class, has_init):
    task, (X, Y) = task_class(), choices()
    weights = np.resize([1, 2, 0, 0.5], len(X))
    init = slpy.StructuredModel(Choice()).fit(*choices(seed=1)) if has_init else None
    model = slpy.StructuredModel(task, solver="perceptron", epochs=4, learning_rate=0.3)
    model.fit(X, Y, weights, init=init)

    assert sorted(task.visited) == sorted(4 * [id(X[i]) for i in np.flatnonzero(weights)])
    examples = {id(x): (x, y, weight) for x, y, weight in zip(X, Y, weights, strict=True)}
    start = init.coef_ if has_init else np.zeros(task.n_features)
    naive = list(iterates(start, map(examples.get, task.visited), 0.3, task_class is Noted))
    assert model.coef_ == pytest.approx(np.mean(naive, axis=0), abs=1e-5)
    assert model.primal_ is model.dual_ is None


def test_mixing_averages_the_shards_after_each_pass():
    X, Y = choices(count=3)  # one example a shard, so their order cannot matter
    model = slpy.StructuredModel(
        Choice(), solver="perceptron-ipm", n_jobs=3, epochs=5, learning_rate=0.3
    ).fit(X, Y)
    mixed = [np.zeros(Choice.n_features)]
    for _ in range(5):
        shards = [next(iterates(mixed[-1], [(x, y, 1)], 0.3)) for x, y in zip(X, Y, strict=True)]
        mixed.append(np.mean(shards, axis=0))
    assert model.coef_ == pytest.approx(np.mean(mixed[1:], axis=0), abs=1e-5)


def test_mixing_one_shard_is_the_perceptron():
    plain, mixed = (
        slpy.StructuredModel(Choice(), solver=solver).fit(*choices())
        for solver in ("perceptron", "perceptron-ipm")
    )
    assert np.array_equal(plain.coef_, mixed.coef_)
