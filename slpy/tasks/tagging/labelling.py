"""A chain's answers for a corpus, around any labels that the input already has."""

from collections.abc import Sequence

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Ids
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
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
                    self.names[k] = list(dict.fromkeys([*self.names[k], *cells.strings]))
                    ids = cells.ids_in(self.names[k])
                    self.given[:, k] = np.where(cells.matches(BLANK.__eq__), -1, ids)
            self.fixed = np.where(self.given < list(map(len, chain.label_sets)), self.given, -1)

    def answers(self) -> dict[str, Column]:
        ids = self.chain.predict(self.blocks, self.corpus.offsets, self.fixed)
        if self.given is not None:
            ids = np.where(self.given >= 0, self.given, ids)
        found = zip(self.columns, np.ascontiguousarray(ids.T), self.names, strict=True)
        return {name: Column(labels, names) for name, labels, names in found}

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
