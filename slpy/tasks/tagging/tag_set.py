"""The combinations of labels that several columns may take, and the parts that these share.

A model stores only its tags, so how parts and classes are named and numbered may never change.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self, TypeVar

import numpy as np

from slpy._ext.features.rows import row_width
from slpy.base.arrays import Ids, Offsets, offsets_of
from slpy.data.column import BLANK, Column

FEATS = "feats"
# A part is a kind and a value. Besides a column's name, the kind may be one of these.
ATTRIBUTE, WHOLE = "feats:", ""

# A label for each column.
Tag = tuple[str, ...]
Part = tuple[str, str]
# What a transition sees of a tag: columns, and attributes such as "feats:Case".
View = tuple[str, ...]
Key = TypeVar("Key")


@dataclass(frozen=True)
class TagSet:
    """Joint tags. Their parts are each label, each attribute of FEATS, and the whole.

    Parts lie in a dense block, whose weights any feature may have. With FEATS, whose values are
    many and mostly rare, a sparse block has those values and the whole tags.
    """

    columns: tuple[str, ...]
    tags: list[Tag]

    @classmethod
    def of(
        cls, columns: Sequence[str], cells: Sequence[Column], old: Iterable[Tag] = ()
    ) -> tuple[Self, Ids]:
        """The old tags and then the data's, commonest first; and [token] positions among them."""
        ids = np.zeros(len(cells[0].ids), np.int64)
        for column in cells:
            _, firsts, ids = np.unique(ids * len(column.strings) + column.ids, True, True)
        found = list(zip(*(column.take(firsts).cells() for column in cells), strict=True))
        by_count = np.argsort(-np.bincount(ids), kind="stable").tolist()
        numbers = _numbered(chain(old, (found[k] for k in by_count)))
        positions = np.array([numbers[tag] for tag in found], np.int32)
        return cls(tuple(columns), list(numbers)), positions[ids]

    def __len__(self) -> int:
        return len(self.tags)

    @cached_property
    def label_sets(self) -> list[list[str]]:
        return [list(dict.fromkeys(labels)) for labels in zip(*self.tags, strict=True)]

    @cached_property
    def labels(self) -> Ids:
        """[tag, column]: a position in the column's label set."""
        return np.stack([self.classes((name,))[0] for name in self.columns], axis=1)

    def by_label(self, column: int) -> tuple[Offsets, Offsets]:
        """The tags in the order of one column's labels, and where each label's begin."""
        labels = self.labels[:, column]
        return np.argsort(labels, kind="stable"), offsets_of(np.bincount(labels))[:-1]

    @cached_property
    def attributes(self) -> list[dict[str, str]]:
        """For each tag, its pairs such as "Case=Nom", by their names as a view has them."""
        if FEATS not in self.columns:
            return [{} for _ in self.tags]
        cells = (tag[self.columns.index(FEATS)] for tag in self.tags)
        return [
            {ATTRIBUTE + pair.partition("=")[0]: pair for pair in cell.split("|") if pair != BLANK}
            for cell in cells
        ]

    def classes(self, view: View) -> tuple[Ids, list[Tag]]:
        """[tag]: its class among those that a view tells apart; and what each class looks like."""
        fields = [
            [tag[self.columns.index(name)] for tag in self.tags]
            if name in self.columns
            else [attributes.get(name, BLANK) for attributes in self.attributes]
            for name in view
        ]
        seen = list(zip(*fields, strict=True))
        numbers = _numbered(seen)
        return np.array([numbers[value] for value in seen], np.int32), list(numbers)

    @cached_property
    def blocks(self) -> list[dict[Part, int]]:
        """The numbered parts of each block."""
        return [_numbered(chain.from_iterable(parts)) for parts in self._named_parts]

    def parts_in(self, block: int) -> tuple[Offsets, Ids]:
        """Each tag's parts in one block: offsets, parts."""
        numbers = self.blocks[block]
        return _flat([[numbers[part] for part in parts] for parts in self._named_parts[block]])

    @cached_property
    def block_starts(self) -> list[int]:
        """Where each block's parts begin when all are numbered together, and where they end."""
        starts: list[int] = offsets_of([row_width(len(parts)) for parts in self.blocks]).tolist()
        return starts

    @cached_property
    def sums(self) -> tuple[Offsets, Ids, Ids, Ids]:
        """How a TagScorer adds parts up: each tag's parts, and each node's parent and part."""
        lists: list[list[int]] = [[] for _ in self.tags]
        blocks = zip(self.block_starts, self.blocks, self._named_parts, strict=False)
        for start, numbers, named in blocks:
            for found, parts in zip(lists, named, strict=True):
                found += sorted(start + numbers[part] for part in parts)
        # Depth by depth, so that no addition waits for the one before it.
        nodes, reached = {(0, -1): 0}, [0] * len(lists)
        for depth in range(max(map(len, lists)) - 1):
            for tag, found in enumerate(lists):
                if depth + 1 < len(found):
                    reached[tag] = nodes.setdefault((reached[tag], found[depth]), len(nodes))
        leaves = zip(reached, (found[-1] for found in lists), strict=True)
        parents, last_parts = np.array([*nodes, *leaves], np.int32).T.copy()
        return *_flat(lists), parents, last_parts

    @cached_property
    def _named_parts(self) -> list[list[list[Part]]]:
        """[block][tag]"""
        dense, sparse = [], []
        for tag, attributes in zip(self.tags, self.attributes, strict=True):
            labels = list(zip(self.columns, tag, strict=True))
            pairs = [(ATTRIBUTE, pair) for pair in attributes.values()]
            dense.append([part for part in labels if part[0] != FEATS] + pairs)
            sparse.append([part for part in labels if part[0] == FEATS] + [(WHOLE, "\t".join(tag))])
        return [dense, sparse] if FEATS in self.columns else [dense]


def _numbered(values: Iterable[Key]) -> dict[Key, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}


def _flat(lists: list[list[int]]) -> tuple[Offsets, Ids]:
    return offsets_of(list(map(len, lists))), np.fromiter(chain.from_iterable(lists), np.int32)
