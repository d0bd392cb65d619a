"""From scores to answers: the best label, or the answer with the least expected cost."""

from collections.abc import Sequence

import numpy as np

from slpy.base.arrays import Doubles, Floats
from slpy.learn.calibration import Calibration
from slpy.tasks.multiclass.costs import Costs


class ExpectedCosts:
    """Rates the labels, and then the costs' other answers, by what they would cost on average."""

    def __init__(self, costs: Costs, labels: Sequence[str], calibration: Calibration) -> None:
        answers = [*labels, *costs.other_answers]
        offsets, answer_ids, values = costs.rows(answers)
        self._calibration, self._n_answers = calibration, len(answers)
        # Only the listed cells are read, as there may be thousands of labels.
        order = np.argsort(answer_ids[: offsets[len(labels)]], kind="stable")
        self._golds = np.repeat(np.arange(len(answers)), np.diff(offsets))[order]
        self._surcharges = values[order] - 1
        self._listed, self._starts = np.unique(answer_ids[order], return_index=True)

    def __call__(self, scores: Floats) -> Doubles:
        """[example, answer], from the scores of [example, label]."""
        probabilities = self._calibration.probabilities(scores)
        expected = np.ones((len(scores), self._n_answers))
        expected[:, : scores.shape[1]] -= probabilities
        if len(self._listed):
            extra = probabilities[:, self._golds] * self._surcharges
            expected[:, self._listed] += np.add.reduceat(extra, self._starts, axis=1)
        return expected


def merits(scores: Floats, expected_costs: ExpectedCosts | None) -> Floats | Doubles:
    """[example, answer]: the highest is the one to give."""
    return scores if expected_costs is None else -expected_costs(scores)
