import numpy as np
import pytest
from scipy import stats

from slpy.data.column import Column
from slpy.data.corpus import Corpus
from slpy.data.folds import Folds
from slpy.tasks.bootstrap import paired_bootstrap
from slpy.tasks.metrics import Ratio


def test_the_bootstrap_agrees_with_scipys():
    random = np.random.default_rng(1)
    lengths = random.integers(1, 30, 400)
    ours = random.binomial(lengths, 0.9)
    theirs = np.clip(ours + random.choice([-1, 0, 1], 400, p=[0.22, 0.6, 0.18]), 0, None)
    reference = stats.bootstrap(
        (ours, theirs, lengths),
        lambda a, b, n, axis: (a.sum(axis) - b.sum(axis)) / n.sum(axis),
        paired=True,
        method="percentile",
        random_state=random,
    )
    ratios = Ratio(ours, lengths), Ratio(theirs, lengths)
    test = paired_bootstrap(*ratios, seed=0)
    interval = pytest.approx(reference.confidence_interval, abs=0.2 * reference.standard_error)
    assert (test["low"], test["high"]) == interval
    differences = reference.bootstrap_distribution
    p = 2 * min((differences <= 0).mean(), (differences >= 0).mean())
    assert test["p"] == pytest.approx(p, abs=0.04)
    assert test == paired_bootstrap(*ratios, seed=0) != paired_bootstrap(*ratios, seed=-1)


def test_a_resample_with_nothing_to_score_counts_as_zero():
    wholes = np.array([1.0, 0.0])
    test = paired_bootstrap(Ratio(wholes, wholes), Ratio(0 * wholes, wholes), seed=0)
    assert (test["low"], test["high"]) == (0, 1)


@pytest.mark.parametrize("count", [2, 5, 23])
def test_folds_share_no_sentence_and_leave_none_out(count):
    lengths = np.arange(23) % 3 + 1
    numbers = Column.of(map(str, np.repeat(np.arange(23), lengths)))
    corpus = Corpus(np.append(0, lengths.cumsum()), {"sentence": numbers})
    for folds in Folds.in_order(corpus, count), Folds.shuffled(corpus, count, seed=3):
        held_out = [folds.held_out(k).columns["sentence"].cells() for k in range(count)]
        assert sorted((cell for cells in held_out for cell in cells), key=int) == numbers.cells()
        assert {len(set(cells)) - 23 // count for cells in held_out} <= {0, 1}
        for k, cells in enumerate(held_out):
            rest = set(folds.rest(k).columns["sentence"].cells())
            assert rest == set(numbers.strings) - set(cells)
