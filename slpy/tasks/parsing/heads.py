"""The first stage of a parser, which finds the unlabelled tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Self

import numpy as np

from slpy._ext.decode.eisner import Eisner
from slpy._ext.decode.spanning_tree import ChuLiuEdmonds
from slpy._ext.decode.tree_search import TreeSearch
from slpy._ext.features.part_features import TREE_FAMILIES
from slpy._ext.problems.trees import FirstOrderProblem, SecondOrderProblem, TreeProblem
from slpy.base.arrays import Ids
from slpy.base.state import State, stored_count
from slpy.features.tree_templates import HashedWeights
from slpy.learn.calibration import Calibration
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.parsing import features
from slpy.tasks.parsing.marginals import ScoredTree
from slpy.tasks.parsing.options import ParserOptions
from slpy.tasks.parsing.pruning import Pruner
from slpy.tasks.parsing.sentences import Sentences
from slpy.tasks.parsing.treebank import Treebank

_WEIGHTS_PER_WORD = 256
# Two or three are usual. The bound is for ties that rounding makes look like gains.
_MAX_SWEEPS = 10


@dataclass(frozen=True)
class HeadFinder:
    """Hashed weights for the parts of a tree, and the search for the best tree under them."""

    table: HashedWeights
    # None for the first order, which scores every arc.
    pruner: Pruner | None
    projective: bool
    single_root: bool
    # Of the second-order search for crossing arcs.
    max_sweeps: int
    calibration: Calibration

    @classmethod
    def untrained(
        cls, words: Sentences, use: tuple[str, ...], order: int, projective: bool
    ) -> Self:
        chosen = features.FIRST_ORDER if order == 1 else features.SECOND_ORDER
        bits = features.table_bits_for(words, _WEIGHTS_PER_WORD)
        table = HashedWeights.zero(features.built_in(chosen, TREE_FAMILIES, words, use, bits))
        pruner = None if order == 1 else Pruner.untrained(words, use)
        return cls(table, pruner, projective, True, _MAX_SWEEPS, Calibration())

    @property
    def order(self) -> int:
        return 2 if self.pruner else 1

    def heads(self, words: Sentences, given: Ids | None = None) -> Ids:
        """given: heads to keep, as a TreeProblem's gold. They must allow a tree."""
        return self._problem(words, given).parse(self.table.weights)

    def scored_trees(self, words: Sentences, given: Ids | None = None) -> Iterator[ScoredTree]:
        """The same trees, a sentence at a time."""
        problem, kind = self._problem(words, given), (self.projective, self.single_root)
        for sentence in range(problem.n_examples):
            yield ScoredTree(*problem.parse_with_scores(sentence, self.table.weights), *kind)

    def trained(self, data: Treebank, dev: Treebank | None, trainer: Trainer) -> Self:
        single_root = self.single_root and data.has_single_roots
        pruner, candidates, started = None, None, perf_counter()
        try:
            # A tree that the decoder cannot reach would draw updates for ever.
            gold = data.projective_heads(single_root) if self.projective else data.heads
            if self.pruner:
                pruner, candidates = self.pruner.trained(data, gold, trainer)
        except KeyboardInterrupt:
            if not trainer.survive_interrupt:
                raise
            trainer.interrupted = True
            return self
        trainer.seconds += perf_counter() - started
        table = self.table.grown(features.table_bits_for(data.words, _WEIGHTS_PER_WORD))
        start = replace(self, table=table, pruner=pruner, single_root=single_root)
        case = "heads" if data.words.votes is None else "heads with embeddings"
        weights = trainer.solve(
            start._problem(data.words, gold, candidates),
            "heads",
            ParserOptions.defaults["first-order heads" if self.order == 1 else case],
            prior=table.prior(),
            example_weights=data.weights,
            dev=start._attachment_score(dev) if dev else None,
        )
        return replace(start, table=HashedWeights(table.templates, weights))

    def _problem(
        self, words: Sentences, gold: Ids | None = None, candidates: Ids | None = None
    ) -> TreeProblem:
        hasher = words.hasher(self.table.templates)
        decoder = (Eisner if self.projective else ChuLiuEdmonds)(self.single_root)
        if self.pruner is None:
            return FirstOrderProblem(hasher, gold, decoder)
        if candidates is None:
            candidates = self.pruner.candidates(words)
        whole = None if gold is None else self.pruner.completed(words, gold, candidates, decoder)
        search = TreeSearch(self.single_root, 0 if self.projective else self.max_sweeps)
        return SecondOrderProblem(hasher, gold, whole, candidates, search)

    def _attachment_score(self, dev: Treebank) -> Dev:
        problem, is_known = self._problem(dev.words), dev.heads >= 0
        return Dev(lambda w: float(np.mean(problem.parse(w) == dev.heads, where=is_known)))

    def state(self) -> State:
        return {
            "table": self.table.state(),
            "pruner": self.pruner and self.pruner.state(),
            "projective": self.projective,
            "single_root": self.single_root,
            "max_sweeps": self.max_sweeps,
            "calibration": self.calibration.state(),
        }

    @classmethod
    def from_state(cls, state: State, use: tuple[str, ...]) -> Self:
        return cls(
            HashedWeights.from_state(state["table"], TREE_FAMILIES, use),
            None if state["pruner"] is None else Pruner.from_state(state["pruner"], use),
            bool(state["projective"]),
            bool(state["single_root"]),
            stored_count(state["max_sweeps"], 0, 100),
            Calibration.from_state(state["calibration"]),
        )
