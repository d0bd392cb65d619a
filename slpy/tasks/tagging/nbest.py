"""The k best paths through a chain, exactly.

Every path but the best leaves a better one at some position, going backwards, and from there
takes the best way to the start. The forward scores say what each such turn costs.
"""

import heapq
from itertools import count as counter

import numpy as np

from slpy._ext.decode.viterbi import FORBIDDEN, Viterbi
from slpy.base.arrays import Floats, Ids


def best_paths(
    viterbi: Viterbi, transitions: Floats, scores: Floats, count: int
) -> list[tuple[Ids, float]]:
    """Paths with their scores, best first. There are fewer than `count` if no more are allowed."""
    path, total, forward = viterbi.decode(scores)
    if total < FORBIDDEN / 2:
        total = _score_of_allowed_steps(path, transitions, scores)
    found = [(path, total)]
    turns: list[tuple[float, int, Ids, int, int]] = []
    order = counter()
    free = len(path)
    while len(found) < count:
        costs = _turn_costs(path, free, forward, transitions)
        wanted = min(count - len(found), costs.size)
        cheapest = np.argpartition(costs, wanted - 1, axis=None)[:wanted] if wanted else path[:0]
        for cell in sorted(cheapest.tolist()):
            if (cost := float(costs.flat[cell])) < -FORBIDDEN / 2:
                position, label = divmod(int(cell), costs.shape[1])
                heapq.heappush(turns, (cost - total, next(order), path, position, label))
        if not turns:
            break
        loss, _, path, free, label = heapq.heappop(turns)
        path, total = path.copy(), -loss
        path[free] = label
        viterbi.complete(path, free)
        found.append((path, total))
    return found


def _turn_costs(path: Ids, free: int, forward: Floats, transitions: Floats) -> Floats:
    """[position, label]: the cost of another label at one of the first `free` positions."""
    reached = forward[:free].copy()
    following = path[1 : free + 1]
    reached[: len(following)] += transitions[:-1, following].T
    own = np.arange(free), path[:free]
    costs: Floats = np.maximum(reached[own][:, None] - reached, 0)
    costs[own] = np.inf
    return costs


def _score_of_allowed_steps(path: Ids, transitions: Floats, scores: Floats) -> float:
    """Fixed labels may force a step that the scheme forbids, which then counts for nothing."""
    steps = transitions[np.append(-1, path[:-1]), path]
    return float(scores[np.arange(len(path)), path].sum() + steps[steps > FORBIDDEN / 2].sum())
