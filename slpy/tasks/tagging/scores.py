"""Each token's score for each label, with a word's own share worked out once and kept.

Most templates look at a single word. Their weights are summed for each distinct word and each
distance from which it is seen, so a token costs a few rows and the lookups of its word pairs.
"""

from collections.abc import Callable

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy._ext.features.rows import row_width
from slpy._ext.features.window_scorer import Target, WindowScorer
from slpy._ext.problems.joint_search import WordTagger
from slpy._ext.problems.labelling import WordLabeller
from slpy.base import limits
from slpy.base.errors import DataError
from slpy.data.corpus import Corpus
from slpy.features.window import OUTSIDE, WindowFeatures
from slpy.features.window_templates import Template
from slpy.tasks.tagging.chain import Chain
from slpy.tasks.tagging.joint_chain import Chains, Group

# When more strings than this have come by, the table starts afresh, so memory stays bounded.
KEPT_STRINGS = 2**15
# With more scores than this for a string, the table would outgrow the cache and the model.
MOST_SCORES = 512


class TokenScores:
    """Scores a model's tokens, and keeps the sums of the words that it has met.

    Not to be shared between threads.
    """

    def __init__(self, features: WindowFeatures, chains: Chains) -> None:
        self.features, self.chains = features, chains
        groups = _by_distance(features)
        blocks = {columns: chain.blocks() for columns, chain in chains.items()}
        width = sum(row_width(layout.n_labels) for own in blocks.values() for layout, _ in own)
        if len(groups) * width > MOST_SCORES:
            groups = {}
        summed = {template for group in groups.values() for template in group}
        self._targets = {
            columns: [Target(w, layout.emissions(), layout.emissions()) for layout, w in own]
            for columns, own in blocks.items()
        }
        self._scorer = WindowScorer(
            features.hasher(),
            features.hashes([]),
            [features.index_for(list(map(_centred, group))) for group in groups.values()],
            np.array(list(groups), np.int64),
            features.index_for([t for t in features.templates if t not in summed]),
            [target for targets in self._targets.values() for target in targets],
            KEPT_STRINGS,
        )

    def emissions(self, corpus: Corpus) -> dict[Group, list[Emissions]]:
        """Scores, [token, label], for each chain's blocks. The next call overwrites them."""
        strings, cells = self.features.cells(corpus)
        if (len(OUTSIDE) + len(strings)) * MOST_SCORES > limits.WEIGHTS:
            raise DataError(f"{len(strings):,} different words are too many to tag in one call")
        self._scorer.bind(strings, corpus.offsets, cells)
        return {key: [t.emissions for t in targets] for key, targets in self._targets.items()}

    def word_labeller(self, name: str) -> Callable[[list[str]], list[str]]:
        """Labels a sentence for one target, in a model that reads nothing but the words."""
        (_,) = self.features.columns
        (columns,) = (columns for columns in self.chains if name in columns)
        chain, targets = self.chains[columns], self._targets[columns]
        if isinstance(chain, Chain):
            return WordLabeller(self._scorer, targets[0], chain.decoder(), chain.labels).label
        search, column = chain.search([t.emissions for t in targets]), columns.index(name)
        labels = [tag[column] for tag in chain.tags.tags]
        return WordTagger(self._scorer, search, chain.w, labels).label


def _by_distance(features: WindowFeatures) -> dict[int, list[Template]]:
    """The templates that look at one word, or at nothing, where there are several to sum."""
    groups: dict[int, list[Template]] = {}
    for template in features.templates:
        (column, distance), *others = {part[:2] for part in template.parts} or {(0, 0)}
        if not column and not others:
            groups.setdefault(distance, []).append(template)
    return {distance: group for distance, group in sorted(groups.items()) if len(group) > 1}


def _centred(template: Template) -> Template:
    return template._replace(parts=tuple(part._replace(distance=0) for part in template.parts))
