"""The k best paths through a chain, exactly.

Every path but the best leaves a better one at some position, going backwards, and from there
takes the best way to the start. The forward scores say what each such turn costs.
"""

import heapq
from collections.abc import Callable
from itertools import count as counter

import numpy as np

from slpy._ext.decode.viterbi import FORBIDDEN, Viterbi
from slpy.base.arrays import Doubles, Floats, Ids


def best_paths(
    viterbi: Viterbi, transitions: Floats, scores: Floats, count: int
) -> list[tuple[Ids, float]]:
    """Paths with their scores, best first. There are fewer than `count` if no more are allowed."""
    path, total, forward = viterbi.decode(scores)
    if total < FORBIDDEN / 2:
        total = _score_of_allowed_steps(path, transitions, scores)
    return _ranked(
        path,
        total,
        lambda path, free: _turn_costs(path, free, forward, transitions[:-1, path[1 : free + 1]].T),
        viterbi.complete,
        count,
    )


def best_paths_among(
    labels: Ids, scores: Floats, steps: Callable[[Ids, Ids], Floats], count: int
) -> list[tuple[Ids, float]]:
    """The same where each position has labels of its own; both arrays are [position, choice].

    `steps` scores transitions, from -1 at the start. The first choices are a path that a pruned
    search found. It comes first, and a better one, which that search missed, is given its score.
    """
    positions, start = np.arange(len(labels)), np.array([-1], np.int32)
    forward, before = scores.astype(np.float64), np.zeros(labels.shape, np.int32)
    forward[0] += steps(start, labels[0])
    for k in positions[1:].tolist():
        reached = forward[k - 1, :, None] + steps(labels[k - 1, :, None], labels[k])
        before[k] = reached.argmax(axis=0)
        forward[k] += reached.max(axis=0)

    def complete(path: Ids, position: int) -> None:
        for k in range(position, 0, -1):
            path[k - 1] = before[k, path[k]]

    def turn_costs(path: Ids, free: int) -> Floats:
        following = labels[positions, path][1 : free + 1, None]
        return _turn_costs(path, free, forward, steps(labels[: len(following)], following))

    best = np.full(len(labels), forward[-1].argmax(), np.int32)
    complete(best, len(best) - 1)
    paths = _ranked(best, float(forward[-1].max()), turn_costs, complete, count)
    first = labels[:, 0]
    total = float((scores[:, 0] + steps(np.append(start, first[:-1]), first)).sum(dtype=float))
    others = [(labels[positions, path], min(score, total)) for path, score in paths if path.any()]
    return [(first, total), *others][:count]


def _ranked(
    path: Ids,
    total: float,
    turn_costs: Callable[[Ids, int], Floats],
    complete: Callable[[Ids, int], None],
    count: int,
) -> list[tuple[Ids, float]]:
    """From the best path. `complete` gives a path the best labels before a position."""
    found = [(path, total)]
    turns: list[tuple[float, int, Ids, int, int]] = []
    order = counter()
    free = len(path)
    while len(found) < count:
        costs = turn_costs(path, free)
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
        complete(path, free)
        found.append((path, total))
    return found


def _turn_costs(path: Ids, free: int, forward: Floats | Doubles, onward: Floats) -> Floats:
    """[position, label]: the cost of another label at one of the first `free` positions.

    `onward` is [position, label]: the transition to the path's next label.
    """
    reached = forward[:free].copy()
    reached[: len(onward)] += onward
    own = np.arange(free), path[:free]
    costs: Floats = np.maximum(reached[own][:, None] - reached, 0)
    costs[own] = np.inf
    return costs


def _score_of_allowed_steps(path: Ids, transitions: Floats, scores: Floats) -> float:
    """Fixed labels may force a step that the scheme forbids, which then counts for nothing."""
    steps = transitions[np.append(-1, path[:-1]), path]
    return float(scores[np.arange(len(path)), path].sum() + steps[steps > FORBIDDEN / 2].sum())
