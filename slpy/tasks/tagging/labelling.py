"""A chain's answers for a corpus, around any labels that the input already has."""

import numpy as np

from slpy._ext.features.emission import Emissions
from slpy.base.arrays import Ids
from slpy.data.column import BLANK, Column
from slpy.data.corpus import Corpus
from slpy.tasks.base import Candidate
from slpy.tasks.tagging.chain import Chain, check_lattice


def label(chain: Chain, corpus: Corpus, emissions: Emissions, given: Column | None) -> Column:
    check_lattice(corpus, len(chain.labels))
    if given is None:
        return Column(chain.predict(emissions, corpus.offsets), chain.labels)
    fixed, names = _fixed_labels(chain, given)
    is_new = fixed >= len(chain.labels)
    ids = chain.predict(emissions, corpus.offsets, np.where(is_new, -1, fixed))
    return Column(np.where(is_new, fixed, ids), names)


def best_labels(
    chain: Chain, corpus: Corpus, emissions: Emissions, given: Column | None, count: int
) -> list[list[Candidate]]:
    check_lattice(corpus, len(chain.labels))
    shown, names, fixed = np.full(corpus.n_rows, -1), chain.labels, None
    if given is not None:
        shown, names = _fixed_labels(chain, given)
        # A label that is new to the model is scored as the best that it knows for that place.
        known = np.where(shown < len(chain.labels), shown, -1)
        fixed = np.where(shown >= 0, chain.predict(emissions, corpus.offsets, known), -1)
    found = chain.best(emissions, corpus.offsets, count, fixed)
    return [
        [
            Candidate([names[k] for k in np.where(kept >= 0, kept, path).tolist()], score)
            for path, score in paths
        ]
        for kept, paths in zip(np.split(shown, corpus.offsets[1:-1]), found, strict=True)
    ]


def _fixed_labels(chain: Chain, given: Column) -> tuple[Ids, list[str]]:
    """Each token's label, or -1 for `_`, among the chain's labels and then the new ones."""
    names = list(dict.fromkeys([*chain.labels, *given.strings]))
    return np.where(given.matches(BLANK.__eq__), -1, given.ids_in(names)), names
