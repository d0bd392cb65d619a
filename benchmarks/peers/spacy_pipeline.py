"""spaCy's CPU pipeline as `spacy init config --optimize efficiency` makes it.

It trains for `--epochs` passes. English rules find its tokens, and its parser the sentences.
"""

import random
from argparse import Namespace
from pathlib import Path

import spacy
from spacy.tokens import Span

from benchmarks.peers.program import main, training_call

_COMPONENTS = ["tagger", "morphologizer", "trainable_lemmatizer", "parser"]
_BATCH_WORDS = 500


def train(arguments: Namespace) -> None:
    from spacy.cli.init_config import init_config
    from spacy.training import Example, converters, minibatch_by_words

    spacy.util.fix_random_seed(0)
    config = init_config(lang="en", pipeline=_COMPONENTS, optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    treebank = Path(arguments.file).read_text(encoding="utf-8")
    documents = converters.conllu_to_docs(treebank, n_sents=10, no_print=True)
    examples = [Example(nlp.make_doc(gold.text), gold) for gold in documents]
    with training_call(arguments.log):
        optimizer = nlp.initialize(lambda: examples)
        for _ in range(int(arguments.epochs)):
            random.shuffle(examples)
            for batch in minibatch_by_words(examples, _BATCH_WORDS):
                nlp.update(batch, drop=config["training"]["dropout"], sgd=optimizer)
    nlp.to_disk(arguments.model)


def predict(arguments: Namespace) -> None:
    nlp, text = spacy.load(arguments.model), Path(arguments.file).read_text(encoding="utf-8")
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    with open(arguments.output, "w", encoding="utf-8") as output:
        for document in nlp.pipe(paragraphs, batch_size=64):
            output.writelines(map(_conllu, document.sents))


def _conllu(sentence: Span) -> str:
    lines = []
    for number, word in enumerate(sentence, 1):
        head = 0 if word.head == word else word.head.i - sentence.start + 1
        tags = word.lemma_, word.pos_, word.tag_, str(word.morph)
        cells = str(number), word.text, *tags, str(head), word.dep_.lower(), "", ""
        lines.append("\t".join(cell or "_" for cell in cells) + "\n")
    return "".join(lines) + "\n"


if __name__ == "__main__":
    main(train, predict)
