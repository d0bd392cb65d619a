import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.reliability import auc, calibration_error
from slpy.learn.calibration import Calibration, top_margins


def test_a_fit_finds_the_scale_that_drew_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20_000, 4))
    gold = (3 * scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    is_right = scores.argmax(axis=1) == gold
    found = Calibration().fitted(lambda c: c.probabilities(scores).max(axis=1), is_right)
    assert found.scale == pytest.approx(3, rel=0.05)
    assert calibration_error(found.probabilities(scores).max(axis=1), is_right) < 0.01


def test_the_first_guess_does_not_depend_on_the_size_of_the_scores():
    scores = np.array([[1, 3, -np.inf], [2, 1, 0], [0, 5, 1]])
    small, large = (Calibration.from_margins(top_margins(k * scores), 4) for k in (1, 1e6))
    assert small.scale == 2
    assert np.allclose(small.probabilities(scores), large.probabilities(1e6 * scores))


def test_the_measures():
    rng = np.random.default_rng(0)
    confidences = rng.integers(0, 11, 200) / 10
    is_right = rng.random(200) < confidences
    assert auc(confidences, is_right) == pytest.approx(roc_auc_score(is_right, confidences))
    error = calibration_error(np.array([0.25, 0.25, 0.95, 1]), np.array([1, 0, 1, 0], bool))
    assert error == pytest.approx((0.5 + 0.95) / 4)
