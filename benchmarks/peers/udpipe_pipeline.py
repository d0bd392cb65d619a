"""UDPipe 1 from raw text, with its default options, but for `--epochs` passes.

Training makes the tokeniser and the tagger, which also lemmatises. The parser is that of udpipe.py,
given as `--parser`, so that the one dear training serves two sections.
"""

from argparse import Namespace
from pathlib import Path

from ufal import udpipe

from benchmarks.peers.program import main, training_call
from benchmarks.peers.udpipe import check, treebank


def train(arguments: Namespace) -> None:
    sentences, error = treebank(arguments.file), udpipe.ProcessingError()
    stages = f"epochs={arguments.epochs}", f"iterations={arguments.epochs}", udpipe.Trainer.NONE
    with training_call(arguments.log):
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), *stages, error
        )
    check(error)
    Path(arguments.model).write_bytes(model)


def predict(arguments: Namespace) -> None:
    tagger, parser = map(udpipe.Model.load, (arguments.model, arguments.parser))
    reader, writer = (
        tagger.newTokenizer(tagger.DEFAULT),
        udpipe.OutputFormat.newConlluOutputFormat(),
    )
    reader.setText(Path(arguments.file).read_text(encoding="utf-8"))
    sentence, error = udpipe.Sentence(), udpipe.ProcessingError()
    with open(arguments.output, "w", encoding="utf-8") as output:
        while reader.nextSentence(sentence, error):
            tagger.tag(sentence, tagger.DEFAULT, error)
            parser.parse(sentence, parser.DEFAULT, error)
            check(error)
            output.write(writer.writeSentence(sentence))
    check(error)


if __name__ == "__main__":
    main(train, predict)
