"""Each token's score for each label, with a word's own share worked out once and kept.

Most templates look at a single word. Their weights are summed for each distinct word and each
distance from which it is seen, so a token costs a few rows and the lookups of its word pairs.
"""

from collections.abc import Mapping
from itertools import compress, repeat

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy._ext.features.rows import row_width
from slpy._ext.features.window_index import strings_around
from slpy.base import limits
from slpy.base.arrays import Ids, zero_weights
from slpy.base.errors import DataError
from slpy.data.corpus import Corpus
from slpy.features.window import OUTSIDE, Hashes, WindowFeatures
from slpy.features.window_templates import Template
from slpy.tasks.tagging.chain import Chain

# When more strings than this have come by, the table starts afresh, so memory stays bounded.
KEPT_STRINGS = 2**15
# With more scores than this for a string, the table would outgrow the cache and the model.
MOST_SCORES = 512


class TokenScores:
    """Not to be shared between threads."""

    def __init__(self, features: WindowFeatures, chains: Mapping[str, Chain]) -> None:
        self.features, self.chains = features, chains
        self.widths = {name: row_width(len(chain.labels)) for name, chain in chains.items()}
        groups = _by_distance(features)
        if len(groups) * sum(self.widths.values()) > MOST_SCORES:
            groups = {}
        summed = {template for group in groups.values() for template in group}
        self.find_others = features.finder([t for t in features.templates if t not in summed])
        self.find_own = [features.finder(list(map(_centred, group))) for group in groups.values()]
        self.distances = np.array(list(groups), np.int64)
        self.rows: dict[str, int] = {}
        self.hashes = features.hashes([])[:, :0]

    def emissions(self, corpus: Corpus) -> dict[str, Emissions]:
        """For each target. They hold until the next call."""
        strings, cells = self.features.cells(corpus)
        cells = np.append(np.zeros(len(OUTSIDE), np.int32), self._rows_of(strings)).take(cells)
        items = self.find_others(corpus.offsets, cells, self.hashes)
        rows = strings_around(corpus.offsets, cells[0], self.distances)
        rows *= len(self.distances)
        rows += np.arange(len(self.distances), dtype=np.int32)
        result = {name: chain.bind(items) for name, chain in self.chains.items()}
        for name, emissions in result.items():
            emissions.start_from(self.tables[name].reshape(-1), rows * self.widths[name])
        return result

    def _rows_of(self, strings: list[str]) -> Ids:
        rows = np.fromiter(map(self.rows.get, strings, repeat(-1)), np.int32, len(strings))
        is_new = rows < 0
        new = list(compress(strings, is_new.tolist()))
        if len(OUTSIDE) + len(self.rows) + len(new) > self.hashes.shape[1]:
            self._start_afresh(len(OUTSIDE) + max(KEPT_STRINGS, len(strings)))
            return self._rows_of(strings)
        if new:
            self._add(list(dict.fromkeys(new)))
            rows[is_new] = list(map(self.rows.__getitem__, new))
        return rows

    def _start_afresh(self, capacity: int) -> None:
        if capacity * MOST_SCORES > limits.WEIGHTS:
            raise DataError(f"{capacity:,} different words are too many to tag in one call")
        self.rows = {}
        if capacity > self.hashes.shape[1]:
            self.hashes = np.zeros((len(self.hashes), capacity), np.uint64)
            shape = capacity, len(self.distances)
            self.tables = {
                name: zero_weights(shape[0] * shape[1] * width).reshape(*shape, width)
                for name, width in self.widths.items()
            }
            self._fill(0, self.features.hashes([]))

    def _add(self, strings: list[str]) -> None:
        start = len(OUTSIDE) + len(self.rows)
        self._fill(start, self.features.hashes(strings)[:, len(OUTSIDE) :])
        self.rows.update(zip(strings, range(start, start + len(strings)), strict=True))

    def _fill(self, start: int, hashes: Hashes) -> None:
        count = hashes.shape[1]
        self.hashes[:, start : start + count] = hashes
        text = np.array([0, count]), np.arange(count, dtype=np.int32)[None], hashes.copy()
        for k, find in enumerate(self.find_own):
            items = find(*text)
            for name, chain in self.chains.items():
                scores = chain.bind(items).scores(chain.w, 0, count)
                self.tables[name][start : start + count, k, : len(chain.labels)] = scores


def _by_distance(features: WindowFeatures) -> dict[int, list[Template]]:
    """The templates that look at one word, or at nothing."""
    groups: dict[int, list[Template]] = {}
    for template in features.templates:
        (column, distance), *others = {part[:2] for part in template.parts} or {(0, 0)}
        if not column and not others:
            groups.setdefault(distance, []).append(template)
    return dict(sorted(groups.items()))


def _centred(template: Template) -> Template:
    return template._replace(parts=tuple(part._replace(distance=0) for part in template.parts))
