import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import slpy


def noisy(seed):
    return make_classification(
        6000,
        10,
        n_informative=5,
        n_classes=4,
        n_clusters_per_class=1,
        weights=[0.7, 0.2, 0.07, 0.03],
        flip_y=0.1,
        class_sep=0.8,
        random_state=seed,
    )


@pytest.mark.parametrize("cost", [10, 100])
def test_default_decisions_cost_as_little_as_those_of_logistic_regression(cost):
    charges, ours, theirs = 1 - np.eye(4), [], []
    charges[3, :3] = cost
    for X, y in map(noisy, range(4)):
        model = slpy.Classifier(costs={(3, k): cost for k in range(3)}).fit(X[:3000], y[:3000])
        ours.append(charges[y[3000:], model.predict(X[3000:])])
        found = LogisticRegression().fit(X[:3000], y[:3000]).predict_proba(X[3000:])
        theirs.append(charges[y[3000:], (found @ charges).argmin(axis=1)])
    assert np.mean(ours) < 1.03 * np.mean(theirs)


@pytest.mark.parametrize(("cost", "seed"), [(10, 1), (100, 2)])
def test_the_default_gap_suits_the_costs(cost, seed):
    X, y = noisy(seed)

    def mean_cost(tol):
        model = slpy.Classifier(costs={(3, k): cost for k in range(3)}, solver="dcd", tol=tol)
        is_wrong = model.fit(X[:1500], y[:1500]).predict(X[1500:]) != y[1500:]
        return np.mean(is_wrong * np.where(y[1500:] == 3, cost, 1))

    assert mean_cost(None) == pytest.approx(mean_cost(0.001), rel=0.05)
