"""From a treebank to a tokeniser: three problems, each learned from the right answers before it."""

from slpy.base.messages import warn
from slpy.base.wording import flag
from slpy.learn.trainer import Trainer
from slpy.tasks.base import TrainingData
from slpy.tasks.tokenising.model import TokeniserModel
from slpy.tasks.tokenising.options import TokeniserOptions
from slpy.tasks.tokenising.treebank import GoldText


def train(
    data: TrainingData, trainer: Trainer, options: TokeniserOptions, init: TokeniserModel | None
) -> TokeniserModel:
    start = init or TokeniserModel.untrained()
    gold = GoldText.of(data.corpus, data.example_weights).as_written(data.corpus.name)
    if gold.hides_sentences:
        warn(
            f"{data.corpus.name}: no punctuation, capitals or paragraphs mark its sentences, so few"
            f" will be found; give the model a sentence a line, with {flag('format', 'raw-lines')}"
        )
    dev = None if data.dev is None else GoldText.of(data.dev)
    atomiser = start.atomiser.extended(gold.text, gold.tokens.ends)
    tokens = start.tokens.trained(
        trainer,
        gold.token_ends(atomiser.atoms(gold.text)),
        dev.token_ends(atomiser.atoms(dev.text)) if dev else None,
    )
    sentences = start.sentences.trained(
        trainer, gold.sentence_ends(), dev.sentence_ends() if dev else None
    )
    splitter = start.splitter.trained(trainer, gold.analysed(), dev.analysed() if dev else None)
    return TokeniserModel(atomiser, tokens, sentences, splitter)
