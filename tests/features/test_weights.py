"""Making weights small, and storing them."""

import numpy as np
import pytest

from slpy.features import weights as weights_module
from slpy.features.weights import DROPPED_SHARE, Weights, compacted


def one_label(values):
    return Weights(1, np.arange(len(values) + 1), np.zeros(len(values), np.uint16), values)


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_many_weights_lose_the_smallest_and_half_their_bits(monkeypatch, scale):
    monkeypatch.setattr(weights_module, "FEW_WEIGHTS", 1000)
    rng = np.random.default_rng(0)
    w = (scale * rng.normal(size=20_003) * (rng.random(20_003) < 0.5)).astype(np.float32)
    small = compacted(w)
    kept, squares = small != 0, w.astype(float) ** 2
    assert 0.9 * DROPPED_SHARE < squares[~kept].sum() / squares.sum() < 1.01 * DROPPED_SHARE
    assert squares[~kept].max() < squares[kept].min()
    np.testing.assert_allclose(small[kept], w[kept], rtol=2**-8)
    assert one_label(small).state()["values"].nbytes == 2 * len(w)
    for values in w, small:
        loaded = Weights.from_state(one_label(values).state(), len(w), 1)
        np.testing.assert_array_equal(loaded.values, values)


def test_few_weights_stay_as_they_are():
    w = np.array([1e-9, 0, 0.1234567, -5], np.float32)
    np.testing.assert_array_equal(compacted(w), w)
