"""What `--keep-labels` fixes of each tree, and whether a tree can keep it."""

import numpy as np

from slpy._ext.problems.trees import ANY_HEAD, ANY_WORD
from slpy.base.arrays import Ids, first_true, run_sums
from slpy.base.errors import DataError
from slpy.data.checks import checked_heads
from slpy.data.corpus import Corpus
from slpy.tasks.parsing.relations import Labeller


def given_heads(corpus: Corpus, labeller: Labeller | None, single_root: bool) -> Ids:
    """A head, ANY_HEAD or ANY_WORD for each word. A relation alone may say if it is a root."""
    heads = np.full(corpus.n_rows, ANY_HEAD, np.int32)
    if corpus.filled("head"):
        heads = checked_heads(corpus, partial=True)
    if labeller and (relations := corpus.filled("deprel")):
        labels = relations.ids_in(labeller.labels)
        is_open = (heads == ANY_HEAD) & (labels >= 0)
        heads[is_open & (labeller.allowed[0, labels] == 0)] = 0
        heads[is_open & (labeller.allowed[1, labels] == 0)] = ANY_WORD
    n_roots, n_open = (run_sums(heads == head, corpus.offsets) for head in (0, ANY_HEAD))
    for is_faulty, fault in (
        (n_roots + n_open == 0, "no word can be the root"),
        ((n_roots > 1) & single_root, "there are several roots, where the model has one"),
    ):
        if (group := first_true(is_faulty)) is not None:
            raise DataError(
                f"{corpus.where(int(corpus.offsets[group]))}: the heads and relations given in"
                f" this sentence form no tree, as {fault}; correct one, or set it to _"
            )
    return heads
