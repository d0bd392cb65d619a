"""CRFsuite's L-BFGS for 100 iterations: its defaults, or on `attributes` the tutorial's options."""

from argparse import Namespace

import pycrfsuite

from benchmarks.peers.crfsuite import predict
from benchmarks.peers.crfsuite_files import READERS
from benchmarks.peers.program import main, training_call

# Those of sklearn-crfsuite's tutorial on CoNLL-2002.
_TUTORIAL = {"c1": 0.1, "c2": 0.1, "feature.possible_transitions": True}


def train(arguments: Namespace) -> None:
    options = _TUTORIAL if arguments.features == "attributes" else {}
    trainer = pycrfsuite.Trainer("lbfgs", {"max_iterations": 100, **options}, verbose=False)
    for sentence in READERS[arguments.features](arguments.file):
        trainer.append(sentence.items, sentence.labels)
    with training_call(arguments.log):
        trainer.train(arguments.model)


if __name__ == "__main__":
    main(train, predict)
