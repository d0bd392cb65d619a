"""A pipeline's scores: the CoNLL 2018 table."""

from slpy.data.corpus import Corpus
from slpy.data.diagnostics.predictions import warn_if_trees_copied
from slpy.tasks import conll18
from slpy.tasks.metrics import Evaluation
from slpy.tasks.options import Options


def compare(gold: Corpus, predicted: Corpus, options: Options) -> Evaluation:
    scores = conll18.compare(gold, predicted)
    if gold.n_rows == predicted.n_rows:
        warn_if_trees_copied(gold, predicted)
    return scores
