"""Testing a task's decoders against its features, with no way to list all outputs.

An output found under some weights is a rival under all others. Nearby weights give nearly best
outputs, which are the ones that expose a decoder that is only slightly wrong.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from slpy.base.arrays import Floats
from slpy.base.errors import TaskError
from slpy.tasks.custom.checked import CheckedTask, FeaturedOutput, in_example

# The size of the weights, from where the loss decides everything to where it decides little.
_SCALES = (0.0, 0.001, 0.03, 0.1, 0.2, 0.4, 0.7, 1.0, 2.0, 4.0, 30.0)
# How far they stray from one direction, which leans toward the gold output.
_SPREADS = (0.2, 2.0)

_GOALS = {
    "decode": "w . features",
    "decode_with_loss": "w . features + loss",
    "complete": "w . features over the hidden part",
}


def audit(task: CheckedTask, inputs: list[Any], outputs: list[Any]) -> None:
    noise = np.random.default_rng(0).standard_normal(task.n_features, np.float32)
    first_miss, heeds_loss = "", False
    for number, (x, y) in enumerate(zip(inputs, outputs, strict=True)):
        with in_example(number):
            trials = _Decodings(task, x, y, np.roll(noise, number))
            for method in "decode", "complete":
                if task.exact and (miss := trials.miss(method)):
                    raise TaskError(miss)
            if task.exact and task.has_marginals:
                _check_expectation(task, x, y, np.roll(noise, number))
        heeds_loss = heeds_loss or trials.heeds_loss()
        if not first_miss and (miss := trials.miss("decode_with_loss")):
            first_miss = f"example {number}: {miss}"
        if first_miss and heeds_loss and task.exact:
            raise TaskError(first_miss)
    if first_miss and not heeds_loss:
        raise TaskError(
            "decode_with_loss ignores the loss: it always answered as decode did, but must"
            " maximise w . features + loss(gold, y)"
        )


def _check_expectation(task: CheckedTask, x: Any, y: Any, noise: Floats) -> None:
    """log Z is at least any output's score. It is convex, and the mean is its gradient."""
    for scale in _SCALES[1:]:
        w = noise * np.float32(scale)
        log_partition, mean = task.expected_features(x, w)
        best = task.decode(x, y, w).features
        rounding = 1e-4 * (1 + abs(log_partition) + mean.magnitude(w))
        if (lead := best.dot(w) - log_partition) > rounding:
            raise TaskError(f"expected_features gave a log Z {lead:.4g} below one output's score")
        for step in 0.3, -0.3, 0.03, -0.03:
            near = w + np.float32(step) * np.roll(noise, 1)
            promised = log_partition + mean.dot(near) - mean.dot(w)
            if task.expected_features(x, near)[0] < promised - rounding:
                raise TaskError("expected_features gave a mean that is not the gradient of log Z")


class _Decodings:
    """What each of the task's decoders returns for one example, under a series of weights."""

    def __init__(self, task: CheckedTask, x: Any, y: Any, noise: Floats) -> None:
        self.gold = task.gold(x, y)
        self.noise = noise
        self.found = {
            "decode": self._run(partial(task.decode, x, y), True),
            "decode_with_loss": self._run(
                partial(task.decode_with_loss, x, y), task.decodes_with_loss
            ),
            "complete": self._run(partial(task.complete, x, y), task.is_latent),
        }
        if not task.gold(x, y).features.equals(self.gold.features):
            raise TaskError(
                "features gave two different vectors for the gold output; it must depend on x and"
                " y alone, and no method may change them"
            )

    def miss(self, method: str) -> str:
        """Describe a case in which a known output beats the method's, if there is one."""
        sources = [method] if method == "complete" else self.found
        rivals = [self.gold, *(output for source in sources for output in self.found[source])]
        for output, w in zip(self.found[method], self._weights(), strict=False):
            for rival in rivals:
                lead = rival.lead_over(output, w, with_loss=method == "decode_with_loss")
                if lead > 0:
                    better = "the gold output" if rival is self.gold else _shown(rival.y)
                    return (
                        f"{method} does not maximise {_GOALS[method]}: it returned"
                        f" {_shown(output.y)}, but {better} scores {lead:.4g} more; if its search"
                        " is inexact by design, set approximate = True on the task"
                    )
        return ""

    def heeds_loss(self) -> bool:
        found = self.found["decode"], self.found["decode_with_loss"], self._weights()
        return any(plain.lead_over(other, w) for plain, other, w in zip(*found, strict=False))

    def _run(
        self, decoder: Callable[[Floats], FeaturedOutput], is_defined: bool
    ) -> list[FeaturedOutput]:
        return [decoder(w) for w in self._weights()] if is_defined else []

    def _weights(self) -> Iterator[Floats]:
        """The same series each time, made afresh since it could fill the memory."""
        direction = self.noise.copy()
        direction[self.gold.features.indices] += np.sign(self.gold.features.values)
        shifts = np.random.default_rng(0)
        for spread in _SPREADS:
            for scale in _SCALES:
                stray = np.roll(self.noise, shifts.integers(len(direction)))
                yield np.asarray(scale * (direction + spread * stray), np.float32)


def _shown(y: Any) -> str:
    text = " ".join(repr(y).split())
    return text if len(text) <= 60 else text[:57] + "..."
