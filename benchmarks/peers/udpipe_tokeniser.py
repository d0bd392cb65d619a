"""UDPipe 1's tokeniser with its default options, but for `--epochs` passes out of 100."""

from argparse import Namespace
from pathlib import Path

from ufal import udpipe

from benchmarks.peers.program import main, training_call
from benchmarks.peers.udpipe import check, treebank


def train(arguments: Namespace) -> None:
    sentences, error = treebank(arguments.file), udpipe.ProcessingError()
    options, none = f"epochs={arguments.epochs}", udpipe.Trainer.NONE
    with training_call(arguments.log):
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), options, none, none, error
        )
    check(error)
    Path(arguments.model).write_bytes(model)


def predict(arguments: Namespace) -> None:
    model, error = udpipe.Model.load(arguments.model), udpipe.ProcessingError()
    none = udpipe.Pipeline.NONE
    pipeline = udpipe.Pipeline(model, "tokenize", none, none, "conllu")
    tokenised = pipeline.process(Path(arguments.file).read_text(encoding="utf-8"), error)
    check(error)
    Path(arguments.output).write_text(tokenised, encoding="utf-8")


if __name__ == "__main__":
    main(train, predict)
