"""DCD in which every process decodes and learns, each on its own shard of the examples.

Each process logs its steps, and replays the others' on its own copies, in rounds that rounds.pyx
describes. The weights that are shared instead take no lock (Hsieh, Yu and Dhillon 2015), so once in
a while one step overwrites another. They are summed afresh before a true gap is measured.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from slpy._ext.base.system import Heartbeat, Shuffler
from slpy._ext.learn.rounds import PROGRESS_COUNTERS, Rounds
from slpy.base.arrays import Floats, Ids
from slpy.learn.objectives import Objectives
from slpy.learn.solvers.base import Setup
from slpy.learn.solvers.replicas import Replicas
from slpy.learn.solvers.replicated_dcd import ReplicatedDcd
from slpy.learn.solvers.shard import Shard
from slpy.parallel.shared_memory import SharedArray
from slpy.parallel.workers import Workers

# More rounds keep the copies fresher, and move more counters between cores.
ROUNDS_PER_PASS = 800
ROUNDS_PER_SWEEP = 200
# A shard gets runs of neighbouring examples, whose rare features then stay in its own cache.
RUNS_PER_SHARD = 128

# Each example's working set, as `WorkingSets.dump` gives it.
_Dump = dict[int, tuple[bytes, float]]


class LinkedShard(Shard):
    """A shard whose steps reach the other shards' weights."""

    def __init__(self, group: "_Group", number: int, w: Floats, heartbeat: Heartbeat) -> None:
        setup, count = group.setup, group.setup.processes
        examples = np.array_split(group.examples, count)[number].copy()
        super().__init__(setup, examples, w, Shuffler(setup.seed + number), heartbeat)
        self.own_weights = _share(range(len(w)), number, count)
        self._own_shared = _share(group.replicas.shared, number, count)
        self.sets.link(group.replicas.log_for(number), group.replicas.shared)
        self.rounds = self.learner.rounds = Rounds(
            self.sets, group.progress.array, heartbeat, group.in_lockstep
        )
        self._smallest_shard = len(group.examples) // count
        self._exact_weights, self._shared_sum = group.exact_weights, group.shared_sum

    def learn(self) -> float:
        self.rounds.n_rounds = min(ROUNDS_PER_PASS, self._smallest_shard)
        return super().learn()

    def sweep(self, floor: float) -> float:
        self.rounds.n_rounds = min(ROUNDS_PER_SWEEP, self._smallest_shard)
        return super().sweep(floor)

    def begin_shared_sum(self) -> None:
        prior, own = self.setup.prior, self._own_shared
        self._shared_sum.array[own] = 0 if prior is None else prior[own]

    def add_shared_support(self) -> None:
        self.sets.add_shared_support(self._shared_sum.array)

    def take_shared_sum(self) -> None:
        self.w[self._own_shared] = self._shared_sum.array[self._own_shared]

    def add_support(self) -> None:
        self.sets.add_support(self._exact_weights.array, self.examples)

    def take_exact_weights(self) -> None:
        self.take_weights(self._exact_weights.array)

    def dump(self) -> _Dump:
        return {example: self.sets.dump(example) for example in self.examples.tolist()}

    def load(self, dump: _Dump) -> None:
        for example, working_set in dump.items():
            self.sets.load(example, *working_set)


def _share(weights: range, number: int, count: int) -> slice:
    start, stop = (weights.start + len(weights) * k // count for k in (number, number + 1))
    return slice(start, stop)


@dataclass
class _Group:
    """All that a worker is given. Calling it runs a method of that worker's shard."""

    setup: Setup
    # int32 [example], the shards' end to end.
    examples: Ids
    replicas: Replicas
    progress: SharedArray
    # float64 [weight], in which the weights are summed afresh. Until then it is not touched.
    exact_weights: SharedArray
    # float32 [weight], the same for the shared ones alone, which takes far less time.
    shared_sum: SharedArray
    in_lockstep: bool
    shard_type: type[LinkedShard]
    _shard: LinkedShard | None = field(default=None, init=False)

    def __call__(self, number: int, method: str, *arguments: Any) -> Any:
        if self._shard is None:
            w = self.replicas.starting_weights()
            self._shard = self.shard_type(self, number, w, Heartbeat(lambda: None))
        return getattr(self._shard, method)(*arguments)


class ShardedDcd(ReplicatedDcd):
    """This process has shard 0, and worker k has shard k + 1."""

    linked_shard_type: type[LinkedShard] = LinkedShard
    # For measuring and testing many processes on few cores; see Rounds.
    in_lockstep = False

    def run_pass(self) -> Objectives:
        self.deal_out()
        return super().run_pass()

    def deal_out(self) -> None:
        """Start the workers, unless they run already or none is wanted."""
        if self.setup.processes > 1 and self.workers is None:
            n_runs = min(RUNS_PER_SHARD * self.setup.processes, len(self.examples))
            runs, order = np.array_split(self.examples, n_runs), np.arange(n_runs, dtype=np.int32)
            self.shuffler.shuffle(order)
            self._dealt = np.concatenate([runs[k] for k in order])
            self._start_workers()

    def _start_workers(self) -> None:
        count = self.setup.processes
        self.replicas.start_logs(n_writers=count)
        self._group = _Group(
            self.setup,
            self._dealt,
            self.replicas,
            SharedArray((count, PROGRESS_COUNTERS), np.int64),
            SharedArray(len(self.w), np.float64),
            SharedArray(len(self.w), np.float32),
            self.in_lockstep,
            self.linked_shard_type,
        )
        self.workers = Workers(count - 1, self._group)
        self.shard = self.linked_shard_type(self._group, 0, self.w, self.heartbeat)

    def on_shards(self, method: str, *arguments: Any) -> list[Any]:
        if self.workers is None:
            return super().on_shards(method, *arguments)
        for k in range(self.workers.count):
            self.workers.send(k, k + 1, method, *arguments)
        own = super().on_shards(method, *arguments)
        return [*own, *map(self.workers.receive, range(self.workers.count))]

    def _on_shard(self, number: int, method: str, *arguments: Any) -> None:
        if number and self.workers:
            self.workers.send(number - 1, number, method, *arguments)
            self.workers.receive(number - 1)
        else:
            getattr(self.shard, method)(*arguments)

    def measure(self, weights: Floats | None = None) -> Objectives:
        if self.workers and self.replicas.shared and self.setup.problem.exact:
            # Not in place, or an interrupt could leave the weights half summed.
            for method in "begin_shared_sum", "add_shared_support", "take_shared_sum":
                self.on_shards(method)
        return super().measure(weights)

    def rebuild_weights(self) -> None:
        if self.workers is None:
            return super().rebuild_weights()
        self._group.exact_weights.array[:] = 0 if self.setup.prior is None else self.setup.prior
        for number in range(self.setup.processes):
            self._on_shard(number, "add_support")
        self.on_shards("take_exact_weights")
        return None

    def gold_changed(self, examples: list[int]) -> None:
        if self.workers is None:
            return super().gold_changed(examples)
        dumps, changed = self.on_shards("dump"), set(examples)
        self.close()
        self._start_workers()  # which see the new outputs
        for number, dump in enumerate(dumps):
            self._on_shard(number, "load", {k: dump[k] for k in dump.keys() - changed})
        return self.rebuild_weights()
