"""Trains and scores with an encoder, which reads each file once; prints scores and CPU seconds.

Usage: python -m benchmarks.encoded_run TASK TRAIN TEST [ENCODER]
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import slpy

_ESTIMATORS = {"pipeline": "Pipeline", "seq": "Tagger", "multiclass": "Classifier"}


def main(task: str, train_file: str, test_file: str, encoder: str | None = None) -> None:
    seconds = {"encode_train": 0.0, "encode_test": 0.0}

    def timed(name: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start = process_time()
        result = work(*arguments)
        seconds[name] = process_time() - start
        return result

    train, test = (slpy.read(file, task=task) for file in (train_file, test_file))
    if encoder:
        slpy.encode(test[:1], encoder)  # loading it is not timed
        encode = partial(slpy.encode, n_jobs=0)  # the threads' CPU times add up
        train = timed("encode_train", encode, train, encoder)
        test = timed("encode_test", encode, test, encoder)
    estimator = getattr(slpy, _ESTIMATORS[task])(encoder=encoder)
    timed("learn", estimator.fit, train)
    predicted = timed("decode", estimator.annotate, test)
    scores = dict(slpy.evaluate(test, predicted, task=task))
    print(json.dumps({"scores": scores, "rows": test.n_rows, **seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
