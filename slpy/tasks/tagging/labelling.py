"""A chain's answers for a corpus, around any labels that the input already has."""

from collections.abc import Sequence

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Doubles, Ids
from slpy.data.column import Column
from slpy.data.confidence import SPAN
from slpy.data.corpus import Corpus
from slpy.data.unknown_tags import known_part
from slpy.tasks.base import Candidate
from slpy.tasks.tagging.chain import check_lattice
from slpy.tasks.tagging.joint_chain import AnyChain


class Labelling:
    """One chain at work on a corpus, in which any column named as a target has labels to keep."""

    def __init__(
        self, columns: Sequence[str], chain: AnyChain, corpus: Corpus, blocks: Sequence[Emissions]
    ) -> None:
        check_lattice(corpus, max(map(len, chain.label_sets)))
        self.columns, self.chain, self.corpus, self.blocks = columns, chain, corpus, blocks
        # For each column, the chain's labels and then the input's new ones.
        self.names = list(chain.label_sets)
        # [token, column]: the given label, or -1; and the same without those that are new.
        self.given: Ids | None = None
        self.fixed: Ids | None = None
        if any(name in corpus.columns for name in columns):
            self.given = np.full((corpus.n_rows, len(columns)), -1, np.int32)
            for k, name in enumerate(columns):
                if (cells := corpus.columns.get(name)) is not None:
                    self.names[k] = list(
                        dict.fromkeys([*self.names[k], *known_part(cells).strings])
                    )
                    self.given[:, k] = cells.ids_in(self.names[k])
            self.fixed = np.where(self.given < list(map(len, chain.label_sets)), self.given, -1)

    def answers(self) -> dict[str, Column]:
        return self._as_columns(self.chain.predict(self.blocks, self.corpus.offsets, self.fixed))

    def answers_with_confidence(self) -> tuple[dict[str, Column], dict[str, Doubles]]:
        """A label that is kept is certain."""
        check_lattice(self.corpus, self.chain.n_labels, for_marginals=True)
        scales = dict(enumerate(calibration.scale for calibration in self.chain.calibrations))
        ids, sure, spans = self.chain.assess(self.blocks, self.corpus.offsets, self.fixed, scales)
        if self.given is not None:
            sure = list(np.where(self.given.T >= 0, 1, sure))
        confidences = dict(zip(self.columns, sure, strict=True))
        return self._as_columns(ids), confidences | ({} if spans is None else {SPAN: spans})

    def marginals(self, target: str) -> tuple[list[str], Doubles]:
        """Its labels, and [token, label] probabilities."""
        check_lattice(self.corpus, self.chain.n_labels, for_marginals=True)
        column = self.columns.index(target)
        found = self.chain.marginals(self.blocks, self.corpus.offsets, column, self.fixed)
        if self.given is not None:
            found = np.pad(found, ((0, 0), (0, len(self.names[column]) - found.shape[1])))
            rows = np.flatnonzero(self.given[:, column] >= 0)
            found[rows] = 0
            found[rows, self.given[rows, column]] = 1
        return self.names[column], found

    def best(self, target: str, count: int) -> list[list[Candidate]]:
        check_lattice(self.corpus, self.chain.n_labels)
        column, offsets = self.columns.index(target), self.corpus.offsets
        shown = np.full(self.corpus.n_rows, -1) if self.given is None else self.given[:, column]
        found = self.chain.best(self.blocks, offsets, column, count, self.fixed, shown >= 0)
        names = self.names[column]
        return [
            [
                Candidate([names[k] for k in np.where(kept >= 0, kept, path).tolist()], score)
                for path, score in paths
            ]
            for kept, paths in zip(np.split(shown, offsets[1:-1]), found, strict=True)
        ]

    def _as_columns(self, ids: Ids) -> dict[str, Column]:
        if self.given is not None:
            ids = np.where(self.given >= 0, self.given, ids)
        found = zip(self.columns, np.ascontiguousarray(ids.T), self.names, strict=True)
        return {name: Column(labels, names) for name, labels, names in found}
