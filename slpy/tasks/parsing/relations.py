"""The second stage of a parser, which names each arc's relation with the whole tree in view.

A feature's weights for the labels lie side by side from its place in the table, so the last rows
run on past the table's end by a row's length.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from slpy._ext.features.relation_features import RELATION_FAMILIES, relation_features
from slpy._ext.features.rows import row_width
from slpy._ext.problems.relations import RelationProblem
from slpy.base import limits
from slpy.base.arrays import Floats, Ids
from slpy.base.errors import DataError
from slpy.base.state import State, require, stored_array, stored_count, stored_strings
from slpy.data.column import BLANK, Column
from slpy.features.tree_templates import LARGEST_WEIGHT, HashedWeights
from slpy.learn.calibration import Calibration
from slpy.learn.settings import Settings
from slpy.learn.trainer import Dev, Trainer
from slpy.tasks.parsing import features
from slpy.tasks.parsing.exclusion import exclusive_pairs, parents_of
from slpy.tasks.parsing.options import ParserOptions
from slpy.tasks.parsing.sentences import Sentences
from slpy.tasks.parsing.treebank import Treebank

_WEIGHTS_PER_WORD = 128
_SAMPLE_WORDS = 20_000
_SIBLINGS = 4
# UD's names, for an arc from a word or from the root where the training data showed none.
_VAGUEST = ("dep", "root")


@dataclass(frozen=True)
class Labeller:
    """Weights for each feature and relation, and the rules on which relations may go where."""

    table: HashedWeights
    # [the dependent's dense features and then the head's, padded label]
    dense: Floats
    labels: list[str]
    # [whether the head is the root, label]: whether the training data had such an arc.
    allowed: NDArray[np.uint8]
    # How many of a head's children on each side count as siblings. It keeps the work linear.
    n_siblings: int
    # [label, label]: whether no head may have children with both.
    exclusive: NDArray[np.uint8]
    calibration: Calibration

    @classmethod
    def untrained(cls, words: Sentences, use: tuple[str, ...]) -> Self:
        bits = features.table_bits_for(words, _WEIGHTS_PER_WORD)
        templates = features.built_in(features.RELATIONS, RELATION_FAMILIES, words, use, bits)
        allowed, exclusive = np.zeros((2, 0), np.uint8), np.zeros((0, 0), np.uint8)
        table, dense = HashedWeights.zero(templates), np.zeros((0, 0), np.float32)
        return cls(table, dense, [], allowed, _SIBLINGS, exclusive, Calibration())

    @cached_property
    def weights(self) -> Floats:
        """As a RelationProblem lays them out."""
        return np.append(self.table.weights, self.dense) if self.dense.size else self.table.weights

    def relations(self, words: Sentences, heads: Ids, given: Ids | None = None) -> Column:
        """given: for each word, a label to keep or -1."""
        problem = self._problem(words, heads, given)
        parents = parents_of(heads, words.corpus.offsets)
        found = problem.label_jointly(self.weights, parents, self.exclusive)
        return Column(found, self.labels)

    def scores(self, words: Sentences, heads: Ids, given: Ids | None = None) -> Floats:
        """[word, label], with -inf for a label that is ruled out."""
        return self._problem(words, heads, given).scores(self.weights)

    def trained(self, data: Treebank, dev: tuple[Treebank, Ids] | None, trainer: Trainer) -> Self:
        """Call `with_room_for` first, and fill in the data's heads.

        `dev` comes with the heads that were predicted for it.
        """
        gold = data.corpus.columns["deprel"].ids_in(self.labels)
        # A head that was filled in may not suit its word's relation.
        gold[self.allowed[(data.heads == 0).astype(np.intp), gold] == 0] = -1
        weights = trainer.solve(
            self._problem(data.words, data.heads, gold),
            "relations",
            ParserOptions.defaults["relations with embeddings" if self.dense.size else "relations"],
            prior=self.weights if self.weights.any() else None,
            example_weights=np.repeat(data.weights, np.diff(data.corpus.offsets)) * (gold >= 0),
            dev=dev and self._labelled_score(*dev),
        )
        sparse, dense = np.split(weights, [len(self.table.weights)])
        table = HashedWeights(self.table.templates, sparse)
        return replace(self, table=table, dense=dense.reshape(self.dense.shape))

    def trained_on_sample(self, data: Treebank) -> Self:
        """For a run that was interrupted before this stage, whose model should still be of use."""
        if self.table.weights.any():
            return self
        step = 1 + data.corpus.n_rows // _SAMPLE_WORDS
        sample = data.take(np.arange(0, data.corpus.n_groups, step))
        return self.trained(sample, None, Trainer(Settings(solver="perceptron", epochs=2)))

    def with_room_for(self, data: Treebank) -> Self:
        """Add the data's labels. A relation of _ is none, and its arc teaches nothing."""
        column = data.corpus.columns["deprel"]
        seen = [
            {*column.take(data.heads == 0 if from_root else data.heads > 0).compact().strings}
            - {BLANK}
            | {self.labels[k] for k in np.flatnonzero(self.allowed[from_root])}
            or {_VAGUEST[from_root]}
            for from_root in (0, 1)
        ]
        labels = [*self.labels, *sorted((seen[0] | seen[1]) - set(self.labels))]
        if len(labels) > limits.RELATIONS:
            raise DataError(
                f"{data.corpus.where(0)}: there are {len(labels):,} different relations, past the"
                f" limit of {limits.RELATIONS:,}; are they in the right column?"
            )
        allowed = np.array([[label in kind for label in labels] for kind in seen], np.uint8)
        bits = features.table_bits_for(data.words, _WEIGHTS_PER_WORD)
        # Rows are summed in whole vectors, so a row's width must follow the table's end.
        table = self.table.grown(bits, row_width(len(labels)))
        dense = np.zeros((len(self.dense), row_width(len(labels))), np.float32)
        dense[:, : self.dense.shape[1]] = self.dense
        parents = parents_of(data.heads, data.corpus.offsets)
        known = np.where(data.heads < 0, -1, column.ids_in(labels))
        exclusive = exclusive_pairs(parents, known, len(labels), self.exclusive)
        return replace(
            self, table=table, dense=dense, labels=labels, allowed=allowed, exclusive=exclusive
        )

    def with_dense(self, count: int) -> Self:
        """With weights for so many dense features of a word, unless it has them."""
        zeros = np.zeros((2 * count, self.dense.shape[1]), np.float32)
        return self if len(self.dense) else replace(self, dense=zeros)

    def _problem(self, words: Sentences, heads: Ids, gold: Ids | None = None) -> RelationProblem:
        templates = self.table.templates
        gold = np.full(len(heads), -1, np.int32) if gold is None else gold
        offsets, found = relation_features(templates.bind(words), heads, self.n_siblings)
        sparse, head_rows = (offsets, found, templates.table_size), None
        if words.dense is not None:
            bounds = words.corpus.offsets
            head_rows = np.where(heads > 0, np.repeat(bounds[:-1], np.diff(bounds)) + heads - 1, -1)
        return RelationProblem(*sparse, heads, self.allowed, gold, words.dense, head_rows)

    def _labelled_score(self, dev: Treebank, heads: Ids) -> Dev:
        problem = self._problem(dev.words, heads)
        gold = np.where(heads == dev.heads, dev.corpus.columns["deprel"].ids_in(self.labels), -1)
        parents, exclusive = parents_of(heads, dev.corpus.offsets), self.exclusive
        is_known = (dev.heads >= 0) & dev.has_relation

        def score(w: Floats) -> float:
            is_right = problem.label_jointly(w, parents, exclusive) == gold
            return float(is_right[is_known].sum() / max(1, is_known.sum()))

        return Dev(score)

    def state(self) -> State:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {"table": self.table.state(), "calibration": self.calibration.state()}

    @classmethod
    def from_state(cls, state: State, use: tuple[str, ...], n_dense: int) -> Self:
        labels = stored_strings(state["labels"])
        allowed = stored_array(state["allowed"], np.uint8, (2, len(labels)))
        require(allowed.any(axis=1).all() and len(set(labels)) == len(labels) <= limits.RELATIONS)
        table = HashedWeights.from_state(
            state["table"], RELATION_FAMILIES, use, row_width(len(labels))
        )
        exclusive = stored_array(state["exclusive"], np.uint8, (len(labels), len(labels)))
        n_siblings = stored_count(state["n_siblings"], 0, 64)
        calibration = Calibration.from_state(state["calibration"])
        dense = stored_array(state["dense"], np.float32, (2 * n_dense, row_width(len(labels))))
        require(np.abs(dense).max(initial=0) < LARGEST_WEIGHT)
        return cls(table, dense, labels, allowed, n_siblings, exclusive, calibration)
