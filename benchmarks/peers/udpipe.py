"""UDPipe 1's parser with its default options, but for one pass out of ten.

It reads the file's own words, UPOS and FEATS.
"""

import sys
from argparse import Namespace
from pathlib import Path

from ufal import udpipe

from benchmarks.peers.program import main, training_call


def treebank(path: str) -> udpipe.Sentences:
    reader, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError()
    reader.setText(Path(path).read_text(encoding="utf-8"))
    sentences, sentence = udpipe.Sentences(), udpipe.Sentence()
    while reader.nextSentence(sentence, error):
        sentences.push_back(sentence)
    check(error)
    return sentences


def train(arguments: Namespace) -> None:
    sentences, error = treebank(arguments.file), udpipe.ProcessingError()
    none, held_out = udpipe.Trainer.NONE, udpipe.Sentences()
    with training_call(arguments.log):
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, held_out, none, none, "iterations=1", error
        )
    check(error)
    Path(arguments.model).write_bytes(model)


def predict(arguments: Namespace) -> None:
    model, error = udpipe.Model.load(arguments.model), udpipe.ProcessingError()
    tagger, parser = udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(model, "conllu", tagger, parser, "conllu")
    parsed = pipeline.process(Path(arguments.file).read_text(encoding="utf-8"), error)
    check(error)
    Path(arguments.output).write_text(parsed, encoding="utf-8")


def check(error: udpipe.ProcessingError) -> None:
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    main(train, predict)
