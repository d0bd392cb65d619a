"""The F1 of tokens, sentences and words, as in the CoNLL 2018 shared task."""

from slpy.data.corpus import Corpus
from slpy.tasks import conll18
from slpy.tasks.metrics import Evaluation
from slpy.tasks.tokenising.options import TokeniserOptions


def compare(gold: Corpus, predicted: Corpus, options: TokeniserOptions) -> Evaluation:
    return conll18.compare(gold, predicted, conll18.SEGMENTATION)
