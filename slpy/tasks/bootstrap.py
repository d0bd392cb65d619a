"""The paired bootstrap behind `evaluate --compare`: both systems are scored on each resample."""

from dataclasses import replace
from functools import partial

import numpy as np

from slpy.base.arrays import Doubles
from slpy.base.errors import DataError
from slpy.base.wording import flag
from slpy.reports.tables import table
from slpy.tasks.metrics import Evaluation, Ratio, shown_score

RESAMPLES = 2_000
CONFIDENCE = 0.95
# Resamples are drawn in batches of about this many counts, to bound memory.
_BATCH_CELLS = 2**20


def compare_scores(ours: Evaluation, theirs: Evaluation, other: str, seed: int) -> Evaluation:
    """`ours`, with the test of each score that both have."""
    if ours.get("target") != theirs.get("target"):
        raise DataError(
            f"{other}: it predicts another column; name the one to test with {flag('target')}"
        )
    tests = {
        name: paired_bootstrap(ratio, theirs.ratios[name], seed)
        for name, ratio in ours.ratios.items()
        if name in theirs.ratios
    }
    comparison = {"resamples": RESAMPLES, "confidence": CONFIDENCE, "scores": tests}
    header = ["", "predicted", "other", "difference", f"{CONFIDENCE:.0%} interval", "p"]
    text = table(header, (_row(name, test) for name, test in tests.items()))
    return replace(
        ours,
        figures={**ours, "compare": comparison},
        text=f"{ours.text.rstrip()}\n\nPaired bootstrap against {other}\n{text}",
    )


def paired_bootstrap(ours: Ratio, theirs: Ratio, seed: int) -> dict[str, float]:
    """The difference, its percentile interval, and the two-sided p-value of there being none."""
    differences = _resampled_differences(ours, theirs, seed)
    low, high = np.quantile(differences, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    beyond_zero = int(min((differences <= 0).sum(), (differences >= 0).sum()))
    return {
        "predicted": ours.value,
        "other": theirs.value,
        "difference": ours.value - theirs.value,
        "low": low,
        "high": high,
        "p": min(1.0, 2 * (beyond_zero + 1) / (RESAMPLES + 1)),
    }


def _resampled_differences(ours: Ratio, theirs: Ratio, seed: int) -> Doubles:
    # Groups with equal terms are interchangeable, so it is enough to draw how many of each kind.
    terms = np.column_stack([*ours, *theirs]).astype(np.float64)
    kinds, counts = np.unique(terms, axis=0, return_counts=True)
    random = np.random.default_rng(seed % 2**64)
    batch = max(1, _BATCH_CELLS // len(kinds))
    sums = np.empty((RESAMPLES, 4))
    for part in np.split(sums, range(batch, RESAMPLES, batch)):
        drawn = random.multinomial(len(terms), counts / len(terms), len(part))
        # Not a matrix product, which may round two equal columns differently.
        part[:] = np.column_stack([(drawn * column).sum(axis=1) for column in kinds.T])
    parts, wholes = sums[:, ::2], sums[:, 1::2]
    scores = np.divide(parts, wholes, out=np.zeros_like(parts), where=wholes != 0)
    return scores[:, 0] - scores[:, 1]


def _row(name: str, test: dict[str, float]) -> list[str]:
    show = partial(shown_score, name)
    figures = [show(test[key]) for key in ("predicted", "other", "difference")]
    return [name, *figures, f"{show(test['low'])} to {show(test['high'])}", f"{test['p']:.3f}"]
